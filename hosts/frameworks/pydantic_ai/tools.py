"""Puts the tool calls of a Pydantic AI agent before a guard, and those of the agents that its tools run."""

import functools
from abc import abstractmethod
from asyncio import to_thread
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import TypeAdapter
from pydantic_ai import Agent, RunContext, ToolDefinition
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ApprovalRequired, CallDeferred, ModelRetry, ToolFailed
from pydantic_ai.messages import ToolCallPart, ToolReturn
from pydantic_ai.output import OutputContext

from batonpass.hosts.frameworks.calls import ToolCall
from batonpass.hosts.frameworks.guard import Guard, caller

_PLAIN: TypeAdapter[Any] = TypeAdapter(Any)  # Turns validated models back into tables, which conditions can read.


class Vetoing(AbstractCapability[Any]):
    @classmethod
    def get_serialization_name(cls) -> None:
        """An engine cannot be written in an agent spec."""

    @abstractmethod
    def _guard(self, ctx: RunContext[Any]) -> Guard | None: ...

    async def after_tool_validate(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any]
    ) -> dict[str, Any]:
        """An external tool's call leaves the run without being executed."""
        if tool_def.kind == "external" and (guard := self._guard(ctx)):
            ruling = await to_thread(guard.check_in_chat, ToolCall(call.tool_call_id, call.tool_name, args))
            if not ruling.run:
                raise ToolFailed(ruling.answer)
        return args

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: Callable[[dict[str, Any]], Awaitable[Any]],
    ) -> Any:
        if not (guard := self._guard(ctx)):
            return await handler(args)
        # The validated arguments have the tool's defaults, and any change that the user made when approving.
        ours = ToolCall(call.tool_call_id, call.tool_name, call.args_as_dict() | _PLAIN.dump_python(args))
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

    async def wrap_output_process(
        self, ctx: RunContext[Any], *, output_context: OutputContext, output: Any, handler: Callable[[Any], Any]
    ) -> Any:
        """An output function is a tool too, and the usual way to hand over to another agent."""
        if not (output_context.has_function and (guard := self._guard(ctx))):
            return await handler(output)
        part, name = output_context.tool_call, output_context.function_name or ""
        call = ToolCall(part.tool_call_id if part else "output", name, part.args_as_dict() if part else output)
        judged = guard.declares(name) and not ctx.partial_output
        if judged and not (ruling := await to_thread(guard.check_in_chat, call)).run:
            raise ModelRetry(ruling.answer)
        with guard.inside(call.id):
            result = await handler(output)
        if judged:
            await to_thread(guard.report, call, result)
        return result


class _Delegate(Vetoing):
    """For an agent that a guarded tool runs. It yields to an adapter of the agent's own."""

    def __init__(self, guard: Guard) -> None:
        self._subagent = guard

    async def before_node_run(self, ctx: RunContext[Any], *, node: Any) -> Any:
        if Agent.is_model_request_node(node) and (notes := await to_thread(self._subagent.notes)):
            ctx.enqueue(notes)
        return node

    def _guard(self, ctx: RunContext[Any]) -> Guard | None:
        has_own = any(isinstance(each, Vetoing) and each is not self for each in ctx.capabilities.values())
        return None if has_own else self._subagent


@functools.cache
def reach_delegates() -> None:
    """Pydantic AI passes no capability on to a nested run, so `Agent.iter`, where every run begins, adds ours."""
    begin = Agent.iter

    @functools.wraps(begin)
    def iter(self: Agent[Any, Any], *arguments: Any, **options: Any) -> Any:
        if running := caller():
            # The tool that runs it would not know what to do with a request for approval.
            guard = running[0].subagent(running[1], ask_in_chat=True)
            options["capabilities"] = [*(options.get("capabilities") or ()), _Delegate(guard)]
        return begin(self, *arguments, **options)

    Agent.iter = iter  # type: ignore[method-assign]
