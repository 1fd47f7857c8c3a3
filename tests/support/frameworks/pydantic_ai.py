import asyncio
import json

from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, RequestUsage
from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from batonpass.hosts.frameworks.pydantic_ai import Batonpass
from support.frameworks.common import DECLARED, SYSTEM, Request, tools_in


def scripted(model):
    def answer(messages, info):
        parts = [part for message in messages for part in message.parts]
        rendered = [str(getattr(part, "content", None) or getattr(part, "args", "")) for part in parts]
        answered = [part.tool_call_id for part in parts if isinstance(part, ToolReturnPart)]
        return model.answer(Request(info.instructions, rendered, answered, [t.name for t in info.function_tools]))

    async def respond(messages, info):
        step, calls = answer(messages, info)
        parts = [TextPart(step.text)] if step.text else []
        parts += [ToolCallPart(name, arguments, id) for id, name, arguments in calls]
        return ModelResponse(parts, usage=RequestUsage(input_tokens=step.tokens, cache_read_tokens=step.tokens - 10))

    async def stream(messages, info):
        step, calls = answer(messages, info)
        if step.text:
            yield step.text
        for index, (id, name, arguments) in enumerate(calls):
            yield {index: DeltaToolCall(name, json.dumps(arguments), tool_call_id=id)}

    return FunctionModel(respond, stream_function=stream)


class Runtime:
    def __init__(self, engine, model, root, mode="sync", **options):
        self.batonpass = Batonpass(engine, tools=DECLARED, **options)
        self.agent = Agent(
            scripted(model),
            instructions=SYSTEM,
            tools=tools_in(root),
            output_type=[str, DeferredToolRequests],
            capabilities=[self.batonpass],
        )
        self.mode, self.history = mode, b"[]"

    def turn(self, text, approves=None):
        output = self._run(text)
        while isinstance(output, DeferredToolRequests):
            ids = [call.tool_call_id for call in output.approvals]
            answers = {id: approves(output.metadata[id]["batonpass"]) for id in ids}
            output = self._run(None, deferred_tool_results=DeferredToolResults(approvals=answers))
        return output

    def _run(self, text, **options):
        options |= {"message_history": ModelMessagesTypeAdapter.validate_json(self.history), "conversation_id": "chat"}

        async def streamed():
            async with self.agent.run_stream_events(text, **options) as events:
                return [event async for event in events][-1].result

        if self.mode == "sync":
            result = self.agent.run_sync(text, **options)
        else:
            result = asyncio.run(streamed() if self.mode == "stream" else self.agent.run(text, **options))
        self.history = result.all_messages_json()
        return result.output

    def relay(self, task, **options):
        return asyncio.run(self.batonpass.relay(self.agent, task, **options))
