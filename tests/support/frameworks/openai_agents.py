import asyncio
import json

from agents import Agent, RunState, Usage, function_tool, set_tracing_disabled
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from openai.types.responses.response_usage import InputTokensDetails

from batonpass.hosts.frameworks.openai_agents import Batonpass
from support.frameworks.common import DECLARED, SYSTEM, Request, tools_in

set_tracing_disabled(True)


def scripted(model):
    def respond(call):
        sdk_model.enqueue(ModelStep.respond(respond))
        rendered = [str(item.get("output") or item.get("content") or json.dumps(item)) for item in call.input]
        answered = [item["call_id"] for item in call.input if item.get("type") == "function_call_output"]
        step, calls = model.answer(Request(call.system_instructions, rendered, answered, [t.name for t in call.tools]))
        said = [assistant_message(step.text, item_id=f"msg_{len(model.requests)}")] if step.text else []
        cached = InputTokensDetails.model_construct(cached_tokens=step.tokens - 10, cache_write_tokens=0)
        return ModelStep(
            output=said + [function_call(name, arguments, call_id=id) for id, name, arguments in calls],
            usage=Usage(requests=1, input_tokens=step.tokens, input_tokens_details=cached),
        )

    sdk_model = ScriptedModel([ModelStep.respond(respond)])
    return sdk_model


class Runtime:
    def __init__(self, engine, model, root, mode="sync", **options):
        tools = [function_tool(tool) for tool in tools_in(root)]
        self.agent = Agent("engineer", instructions=SYSTEM, model=scripted(model), tools=tools)
        self.batonpass = Batonpass(engine, tools=DECLARED, **options)
        self.mode, self.history = mode, []

    def turn(self, text, approves=None):
        runner = self.batonpass.runner(self.agent, "chat")
        result = self._run(runner, [*self.history, {"role": "user", "content": text}])
        while result.interruptions:
            runner = self.batonpass.runner(self.agent, "chat")
            state = asyncio.run(RunState.from_string(runner.agent, result.to_state().to_string()))
            for item in state.get_interruptions():
                (state.approve if approves(runner.question(item)) else state.reject)(item)
            result = self._run(runner, state)
        self.history = result.to_input_list()
        return result.final_output

    def _run(self, runner, input):
        async def streamed():
            assert [event async for event in runner.stream_events(input, max_turns=100)]
            return runner.streamed

        if self.mode == "sync":
            return runner.run_sync(input, max_turns=100)
        return asyncio.run(streamed() if self.mode == "stream" else runner.run(input, max_turns=100))

    def relay(self, task, **options):
        return asyncio.run(self.batonpass.relay(self.agent, task, **options))
