"""Pydantic AI: `Agent(model, capabilities=[Batonpass(engine)])`."""

import copy
from asyncio import to_thread
from collections.abc import Awaitable, Callable
from typing import Any, Self, Unpack

from batonpass.engine.extras import needs
from batonpass.hosts.frameworks.calls import ToolCall
from batonpass.hosts.frameworks.guard import Guard, Options
from batonpass.hosts.frameworks.guards import Guards
from batonpass.hosts.frameworks.relaying import Ask, Context, RelayResult, own_approval, relay
from batonpass.runtime.core import ActionSchema, Engine

with needs("pydantic-ai"):
    from pydantic_ai import Agent, DeferredToolRequests, FunctionToolset, RunContext, Tool, ToolDefinition, UsageLimits
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.exceptions import ApprovalRequired, CallDeferred, ToolFailed
    from pydantic_ai.messages import ModelMessage, ModelResponse, ToolCallPart, ToolReturn
    from pydantic_ai.models import ModelRequestContext
    from pydantic_graph import End

__all__ = ["Batonpass"]


class Batonpass(AbstractCapability[Any]):
    """The session is the run's `conversation_id`, unless you name one. The other keywords are those of `Guard`."""

    def __init__(self, engine: Engine, *, session: str = "", **options: Unpack[Options]) -> None:
        self._guards = Guards(engine, session, options)
        self._instructions = engine.instructions()
        self._toolset: FunctionToolset[Any] = FunctionToolset([_action_tool(each) for each in engine.actions()])
        self._prompt_heard = False
        self._last_words = ""

    @classmethod
    def get_serialization_name(cls) -> None:
        """An engine cannot be written in an agent spec."""

    def get_instructions(self) -> str:
        return self._instructions

    def get_toolset(self) -> FunctionToolset[Any]:
        return self._toolset

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        return copy.copy(self)

    async def before_node_run(self, ctx: RunContext[Any], *, node: Any) -> Any:
        if Agent.is_model_request_node(node):
            guard = self._guard(ctx)
            if not self._prompt_heard:
                self._prompt_heard = True
                await to_thread(guard.hear, _prompt(ctx))
            if notes := await to_thread(guard.notes):
                ctx.enqueue(notes)
        return node

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        text = response.text or ""
        said, self._last_words = (text, "") if response.tool_calls else ("", text)
        # Pydantic AI's input tokens include the cached ones.
        window = request_context.model.context_window
        await to_thread(self._guard(ctx).replied, said, response.usage.input_tokens, window)
        return response

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: Callable[[dict[str, Any]], Awaitable[Any]],
    ) -> Any:
        # The validated arguments have the tool's defaults, and any change that the user made when approving.
        guard, ours = self._guard(ctx), ToolCall(call.tool_call_id, call.tool_name, call.args_as_dict() | args)
        ruling = await to_thread(guard.check, ours, approved=ctx.tool_call_approved)
        if ruling.question:
            raise ApprovalRequired({"batonpass": ruling.question})
        if ruling.refused:
            raise ToolFailed(ruling.answer)
        if not ruling.run:
            return ruling.answer
        async with guard.arunning(ours, pauses=(ApprovalRequired, CallDeferred)):
            result = await handler(args)
        await to_thread(guard.report, ours, result.return_value if isinstance(result, ToolReturn) else result)
        return result

    async def after_node_run(self, ctx: RunContext[Any], *, node: Any, result: Any) -> Any:
        stopping = isinstance(result, End) and not isinstance(result.data.output, DeferredToolRequests)
        if stopping and (refusal := await to_thread(self._guard(ctx).stop, self._last_words)):
            ctx.enqueue(refusal)
        return result

    async def relay(
        self, agent: Agent[Any, Any], task: str, *, name: str, ask: Ask | None = None, **run_options: Any
    ) -> RelayResult:
        """Run a task to its end with an agent that has this capability. See `frameworks.relay`."""
        run_options.setdefault("usage_limits", UsageLimits(request_limit=None))  # The protocols' budgets apply.

        def open_context(guard: Guard) -> Context:
            conversation = self._guards.conversation_for(guard)
            history: list[ModelMessage] = []

            async def send(text: str) -> str:
                result = await agent.run(text, message_history=history, conversation_id=conversation, **run_options)
                if isinstance(result.output, DeferredToolRequests):
                    raise own_approval()
                history[:] = result.all_messages()
                return str(result.output)

            return send

        return await relay(self._guards.engine, open_context, task, name=name, ask=ask, **self._guards.options)

    def _guard(self, ctx: RunContext[Any]) -> Guard:
        return self._guards.of(ctx.conversation_id or ctx.run_id or "")


def _action_tool(action: ActionSchema) -> Tool[Any]:
    def answered_by_the_guard(**_: object) -> None: ...

    tool: Tool[Any] = Tool.from_schema(answered_by_the_guard, action.name, action.description, action.parameters)
    return tool


def _prompt(ctx: RunContext[Any]) -> str:
    parts = [ctx.prompt] if isinstance(ctx.prompt, str) else ctx.prompt or []
    return "\n".join(part for part in parts if isinstance(part, str))
