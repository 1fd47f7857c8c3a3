"""Copies of the OpenAI Agents SDK's tools that answer to a guard.

The SDK first asks whether a call needs approval, and reaches the tool's own code only if it needs none or has it.
"""

import copy
import inspect
import json
import warnings
from abc import ABC, abstractmethod
from asyncio import to_thread
from typing import Any

from agents import (
    ApplyPatchOperation,
    ApplyPatchResult,
    ApplyPatchTool,
    FunctionTool,
    RunContextWrapper,
    ShellActionRequest,
    ShellCallOutcome,
    ShellCommandOutput,
    ShellCommandRequest,
    ShellResult,
    ShellTool,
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

from batonpass.hosts.frameworks.calls import ToolCall, exit_code, output_text
from batonpass.hosts.frameworks.guard import Guard, Ruling
from batonpass.hosts.output import paragraphs
from batonpass.runtime.dialects import codex
from batonpass.runtime.dialects.common import shell
from batonpass.runtime.dialects.outcomes import Outcome

_RICH = (ToolOutputText, ToolOutputImage, ToolOutputFileContent)
_RICH_TYPES = ("text", "image", "file")
_PATCH_VERBS = {"create_file": "Add", "update_file": "Update", "delete_file": "Delete"}
# Where the remaining kinds of tool hold code that runs on this machine.
_LOCAL_CODE = ("executor", "computer", "on_invoke_tool")


def guarded_tool(guard: Guard, tool: Tool) -> Tool:
    match tool:
        case FunctionTool():
            return _Function(guard, tool).tool
        case ShellTool() if tool.executor:
            return _Shell(guard, tool).tool
        case ApplyPatchTool():
            return _Patch(guard, tool).tool
    if any(getattr(tool, name, None) for name in _LOCAL_CODE):
        warnings.warn(f"batonpass cannot check the calls of a {type(tool).__name__}", stacklevel=2)
    return tool


class _Guarded(ABC):
    def __init__(self, guard: Guard, original: Any) -> None:
        self._guard, self._original = guard, original
        self.tool: Tool = copy.copy(original)
        self._install(self.tool)
        if not guard.ask_in_chat:
            self.tool.needs_approval = self._needs_approval

    @abstractmethod
    def _install(self, tool: Any) -> None: ...

    @abstractmethod
    def _call(self, id: str, arguments: Any) -> ToolCall: ...

    async def _needs_approval(self, context: RunContextWrapper[Any], arguments: Any, id: str) -> bool:
        own = self._original.needs_approval
        if await _value(own(context, arguments, id) if callable(own) else own):
            return True
        return bool((await to_thread(self._guard.check, self._call(id, arguments))).question)

    async def _cleared(self, call: ToolCall) -> Ruling:
        return await to_thread(self._guard.check, call, approved=True)

    def _noted(self, text: str) -> str:
        return paragraphs(text, self._guard.take_notes())


class _Function(_Guarded):
    def _install(self, tool: FunctionTool) -> None:
        self._errors: dict[str, Exception] = {}
        self._invoke, tool.on_invoke_tool = tool.on_invoke_tool, self._run
        tool.tool_input_guardrails = [*(tool.tool_input_guardrails or ()), ToolInputGuardrail(self._veto, "batonpass")]
        set_function_tool_failure_error_function(tool, self._note_error)

    def _call(self, id: str, arguments: Any) -> ToolCall:
        return ToolCall(id, self.tool.name, arguments)

    async def _needs_approval(self, context: RunContextWrapper[Any], arguments: Any, id: str) -> bool:
        # The SDK trusts a tool's own predicate only with arguments that validation leaves as they are.
        prepare = getattr(self._invoke, "prepare_arguments", None) if callable(self._original.needs_approval) else None
        prepared = prepare and prepare(json.dumps(arguments), self.tool.name)
        return bool(prepared and not prepared.unchanged) or await super()._needs_approval(context, arguments, id)

    async def _veto(self, data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        """A guardrail's answer need not fit the tool's output schema."""
        ruling = await to_thread(self._guard.check, self._call(data.context.tool_call_id, data.context.tool_arguments))
        if ruling.refused:
            return ToolGuardrailFunctionOutput.reject_content(self._noted(ruling.answer))
        return ToolGuardrailFunctionOutput.allow()

    async def _run(self, context: ToolContext[Any], arguments: str) -> Any:
        call = self._call(context.tool_call_id, arguments)
        if not (ruling := await self._cleared(call)).run:
            return self._noted(ruling.answer)
        async with self._guard.arunning(call):
            output = await self._invoke(context, arguments)
        await to_thread(self._guard.report, call, self._errors.pop(call.id, output))
        # An output with a schema has no room for notes. They wait for the next one.
        return output if self._original.output_json_schema else _with_notes(output, self._guard.take_notes())

    async def _note_error(self, context: RunContextWrapper[Any], error: Exception) -> Any:
        """The SDK turns an exception into ordinary output, which would pass for a success."""
        text = await maybe_invoke_function_tool_failure_error_function(
            function_tool=self._original, context=context, error=error
        )
        if text is not None and isinstance(context, ToolContext):
            self._errors[context.tool_call_id] = error
        return text


class _Shell(_Guarded):
    def _install(self, tool: ShellTool) -> None:
        tool.executor = self._run

    def _call(self, id: str, action: ShellActionRequest) -> ToolCall:
        # It counts as a success only if each command is one.
        commands = action.commands
        line = commands[0] if len(commands) == 1 else " && ".join(f"(\n{command}\n)" for command in commands)
        return ToolCall(id, self.tool.name, commands, fields=shell(line))

    async def _run(self, request: ShellCommandRequest) -> str | ShellResult:
        call = self._call(request.data.call_id, request.data.action)
        if not (ruling := await self._cleared(call)).run:
            refusal = ShellCommandOutput(stderr=self._noted(ruling.answer), outcome=ShellCallOutcome("exit", 1))
            return ShellResult([refusal])
        async with self._guard.arunning(call):
            result: str | ShellResult = await _value(self._original.executor(request))
        parts: list[Any] = [result] if isinstance(result, str) else result.output
        status = next(filter(None, map(exit_code, parts)), None)
        timed_out = any(getattr(part, "status", "") == "timeout" for part in parts)
        outcome = Outcome(not (status or timed_out), "\n".join(map(output_text, parts)), status)
        await to_thread(self._guard.finished, call.id, outcome)
        if isinstance(result, str):
            return self._noted(result)
        for last in result.output[-1:]:
            last.stderr = self._noted(last.stderr)
        return result


class _Patch(_Guarded):
    def _install(self, tool: ApplyPatchTool) -> None:
        tool.editor = self

    def _call(self, id: str, operation: ApplyPatchOperation) -> ToolCall:
        head = [f"*** {_PATCH_VERBS[operation.type]} File: {operation.path}"]
        head += [f"*** Move to: {operation.move_to}"] if operation.move_to else []
        patch = "\n".join(["*** Begin Patch", *head, *(operation.diff or "").splitlines(), "*** End Patch"])
        fields = codex.call_fields("apply_patch", {"command": patch})
        return ToolCall(f"{id} {operation.path[-200:]}", self.tool.name, patch, fields=fields)  # One of several.

    async def _run(self, operation: ApplyPatchOperation) -> ApplyPatchResult:
        call = self._call(operation.call_id or "", operation)
        if not (ruling := await self._cleared(call)).run:
            return ApplyPatchResult("failed", self._noted(ruling.answer))
        async with self._guard.arunning(call):
            result = await _value(getattr(self._original.editor, operation.type)(operation))
        result = result if isinstance(result, ApplyPatchResult) else ApplyPatchResult(output=result)
        await to_thread(self._guard.report, call, result.output, failed=result.status == "failed")
        return ApplyPatchResult(result.status, self._noted(output_text(result.output)))

    create_file = update_file = delete_file = _run


async def _value(maybe_awaitable: Any) -> Any:
    return await maybe_awaitable if inspect.isawaitable(maybe_awaitable) else maybe_awaitable


def _with_notes(output: Any, notes: str) -> Any:
    if not notes:
        return output
    parts = list(output) if isinstance(output, list | tuple) else [output]
    if parts and all(isinstance(p, _RICH) or (isinstance(p, dict) and p.get("type") in _RICH_TYPES) for p in parts):
        return [*parts, ToolOutputText(text=notes)]
    return paragraphs(str(output), notes)
