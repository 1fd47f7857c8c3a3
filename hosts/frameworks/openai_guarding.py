"""Copies of OpenAI agents and tools that answer to a guard. The application's own objects stay as they are."""

import copy
import dataclasses
import inspect
import warnings
from asyncio import to_thread
from typing import Any

from agents import (
    Agent,
    AgentHooks,
    FunctionTool,
    Handoff,
    ItemHelpers,
    ModelResponse,
    RunContextWrapper,
    Tool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    ToolOutputFileContent,
    ToolOutputImage,
    ToolOutputText,
)
from agents.tool import maybe_invoke_function_tool_failure_error_function, set_function_tool_failure_error_function
from agents.tool_context import ToolContext

from batonpass.hosts.frameworks.calls import ToolCall
from batonpass.hosts.frameworks.guard import Guard
from batonpass.hosts.moments import paragraphs
from batonpass.runtime.core import ActionSchema, Engine

_RICH = (ToolOutputText, ToolOutputImage, ToolOutputFileContent)
_RICH_TYPES = ("text", "image", "file")
# The attributes under which the other kinds of tool hold code that runs on this machine.
_LOCAL_CODE = ("executor", "editor", "computer", "on_invoke_tool")


class Guarding:
    def __init__(self, guard: Guard, engine: Engine) -> None:
        self._guard = guard
        self._instructions = engine.instructions()
        self._actions = [_action_tool(action) for action in engine.actions()]
        # By the id of the original, which is kept so that the id stays its own.
        self._agents: dict[int, tuple[Agent[Any], Agent[Any]]] = {}

    def agent(self, agent: Agent[Any]) -> Agent[Any]:
        if known := self._agents.get(id(agent)):
            return known[1]

        async def instructions(context: RunContextWrapper[Any], _: Agent[Any]) -> str:
            return paragraphs(await agent.get_system_prompt(context) or "", self._instructions)

        async def all_tools(context: RunContextWrapper[Any]) -> list[Tool]:
            # MCP servers list their tools only now.
            tools = await type(agent).get_all_tools(guarded, context)
            return [tool if any(tool is own for own in guarded.tools) else self._tool(tool) for tool in tools]

        tools = [self._tool(tool) for tool in (*agent.tools, *self._actions)]
        guarded = agent.clone(instructions=instructions, tools=tools, hooks=_Hooks(self._guard, agent.hooks))
        guarded.get_all_tools = all_tools  # type: ignore[method-assign, assignment]
        self._agents[id(agent)] = agent, guarded
        guarded.handoffs = [self._handoff(handoff) for handoff in agent.handoffs]
        return guarded

    def _handoff(self, handoff: Agent[Any] | Handoff[Any, Any]) -> Agent[Any] | Handoff[Any, Any]:
        if isinstance(handoff, Agent):
            return self.agent(handoff)

        async def invoke(context: RunContextWrapper[Any], arguments: str) -> Agent[Any]:
            return self.agent(await handoff.on_invoke_handoff(context, arguments))

        return dataclasses.replace(handoff, on_invoke_handoff=invoke)

    def _tool(self, tool: Tool) -> Tool:
        if isinstance(tool, FunctionTool):
            return _GuardedTool(self._guard, tool).tool
        if any(getattr(tool, name, None) for name in _LOCAL_CODE):
            warnings.warn(f"batonpass checks function and MCP tools only: it cannot see {tool.name}", stacklevel=2)
        return tool


class _GuardedTool:
    """The SDK asks in this order: whether the call needs approval, its input guardrails, the tool."""

    def __init__(self, guard: Guard, original: FunctionTool) -> None:
        self._guard, self._original = guard, original
        self._errors: dict[str, Exception] = {}
        self.tool = tool = copy.copy(original)
        self._invoke = tool.on_invoke_tool
        tool.needs_approval, tool.on_invoke_tool = self._needs_approval, self._run
        tool.tool_input_guardrails = [*(tool.tool_input_guardrails or ()), ToolInputGuardrail(self._veto, "batonpass")]
        set_function_tool_failure_error_function(tool, self._note_error)

    async def _needs_approval(self, context: RunContextWrapper[Any], arguments: dict[str, Any], id: str) -> bool:
        own = self._original.needs_approval
        wanted: Any = own(context, arguments, id) if callable(own) else own
        if await wanted if inspect.isawaitable(wanted) else wanted:
            return True
        ruling = await to_thread(self._guard.check, ToolCall(id, self.tool.name, arguments))
        return bool(ruling.question)

    async def _veto(self, data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        ruling = await to_thread(self._guard.check, self._call(data.context))
        if ruling.run or ruling.question:
            return ToolGuardrailFunctionOutput.allow()
        return ToolGuardrailFunctionOutput.reject_content(paragraphs(ruling.answer, self._guard.take_notes()))

    async def _run(self, context: ToolContext[Any], arguments: str) -> Any:
        call = self._call(context)
        # A call that had a question gets this far only with the user's approval.
        ruling = await to_thread(self._guard.check, call, approved=True)
        if not ruling.run:
            return paragraphs(ruling.answer, self._guard.take_notes())
        async with self._guard.arunning(call):
            output = await self._invoke(context, arguments)
        await to_thread(self._guard.report, call, self._errors.pop(call.id, output))
        # An output with a schema has no room for notes. They wait for the next one.
        return output if self.tool.output_json_schema else _with_notes(output, self._guard.take_notes())

    async def _note_error(self, context: RunContextWrapper[Any], error: Exception) -> Any:
        """The SDK turns an exception into ordinary output, which would pass for a success."""
        text = await maybe_invoke_function_tool_failure_error_function(
            function_tool=self._original, context=context, error=error
        )
        if text is not None and isinstance(context, ToolContext):
            self._errors[context.tool_call_id] = error
        return text

    def _call(self, context: ToolContext[Any]) -> ToolCall:
        return ToolCall(context.tool_call_id, self.tool.name, context.tool_arguments)


class _Hooks(AgentHooks[Any]):
    """Reports each model reply, and passes everything on to the agent's own hooks."""

    def __init__(self, guard: Guard, own: AgentHooks[Any] | None) -> None:
        self._guard, self._own = guard, own or AgentHooks()
        for name in ("on_start", "on_end", "on_handoff", "on_tool_start", "on_tool_end"):
            setattr(self, name, getattr(self._own, name))

    async def on_llm_start(self, *arguments: Any, **keywords: Any) -> None:
        await to_thread(self._guard.next_request)
        await self._own.on_llm_start(*arguments, **keywords)

    async def on_llm_end(self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse) -> None:
        goes_on = any(item.type == "function_call" for item in response.output)
        said = paragraphs(*(ItemHelpers.extract_last_text(item) or "" for item in response.output)) if goes_on else ""
        await to_thread(self._guard.replied, said, response.usage.input_tokens)  # Cached tokens are among them.
        await self._own.on_llm_end(context, agent, response)


def _action_tool(action: ActionSchema) -> FunctionTool:
    async def answered_by_the_guard(_: ToolContext[Any], __: str) -> None: ...

    # A strict schema would make every optional argument required.
    return FunctionTool(
        action.name, action.description, action.parameters, answered_by_the_guard, strict_json_schema=False
    )


def _with_notes(output: Any, notes: str) -> Any:
    if not notes:
        return output
    parts = list(output) if isinstance(output, list | tuple) else [output]
    if parts and all(isinstance(p, _RICH) or (isinstance(p, dict) and p.get("type") in _RICH_TYPES) for p in parts):
        return [*parts, ToolOutputText(text=notes)]
    return paragraphs(str(output), notes)
