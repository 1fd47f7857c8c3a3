"""Copies of the OpenAI Agents SDK's tools that answer to a guard.

The SDK first asks whether a call needs approval, and reaches the tool's own code only if it needs none or has it.
"""

import copy
import inspect
import json
from abc import ABC, abstractmethod
from asyncio import to_thread
from collections.abc import Callable
from functools import partial
from typing import Any

from agents import (
    Agent,
    ApplyPatchOperation,
    ApplyPatchResult,
    ApplyPatchTool,
    CustomTool,
    FunctionTool,
    LocalShellCommandRequest,
    LocalShellTool,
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
from agents.sandbox.capabilities.tools import ExecCommandTool, SandboxApplyPatchTool, ViewImageTool, WriteStdinTool
from agents.tool import maybe_invoke_function_tool_failure_error_function, set_function_tool_failure_error_function
from agents.tool_context import ToolContext
from attrs import define, field

from batonpass.hosts.clients.codex import tools as codex
from batonpass.hosts.clients.common import Fields, Outcome, decoded, mapping, search, shell, unfinished
from batonpass.hosts.frameworks.calls import SANDBOX_HEAD, ToolCall, exit_code, output_text
from batonpass.hosts.frameworks.guard import Guard, Ruling
from batonpass.hosts.frameworks.openai_agents import sandbox
from batonpass.hosts.frameworks.openai_agents.indirect import adopting, hosted_tool
from batonpass.hosts.frameworks.openai_agents.sandbox import Mount
from batonpass.hosts.messages import paragraphs

_RICH = (ToolOutputText, ToolOutputImage, ToolOutputFileContent)
_RICH_TYPES = ("text", "image", "file")
_NO_STDIN = "\nOutput:\nstdin is not available for this process."
_PATCH_VERBS = {"create_file": "Add", "update_file": "Update", "delete_file": "Delete"}


@define
class Toolbox:
    """What the tools of one agent share."""

    guard: Guard
    # The guarded copy of an agent that a tool runs. The flag says whether the SDK passes its interruptions on.
    subagent: Callable[[Agent[Any], bool], Agent[Any]]
    mount: Mount = Mount()
    processes: dict[str, ToolCall] = field(factory=dict)  # The sandbox's commands that are still running.

    def guarded(self, tool: Tool) -> Tool:
        match tool:
            case ExecCommandTool() | WriteStdinTool() | ViewImageTool():
                return _Sandboxed(self, tool).tool
            case FunctionTool():
                return _Function(self, tool).tool
            case SandboxApplyPatchTool():
                return _SandboxPatch(self, tool).tool
            case CustomTool():
                return _Custom(self, tool).tool
            case ShellTool() if tool.executor:
                return _Shell(self, tool).tool
            case ApplyPatchTool():
                return _Patch(self, tool).tool
            case LocalShellTool():
                return LocalShellTool(partial(_run_local_shell, self.guard, tool))
        return hosted_tool(self.guard, tool)


class _Guarded(ABC):
    def __init__(self, box: Toolbox, original: Any) -> None:
        self._box, self._guard, self._original = box, box.guard, original
        self.tool: Tool = copy.copy(original)
        self._install(self.tool)
        if not self._guard.ask_in_chat:
            self.tool.needs_approval = self._needs_approval

    @abstractmethod
    def _install(self, tool: Any) -> None: ...

    @abstractmethod
    def _call(self, id: str, arguments: Any) -> ToolCall: ...

    async def _needs_approval(self, context: RunContextWrapper[Any], arguments: Any, id: str) -> bool:
        original = self._original
        own = original.runtime_needs_approval() if isinstance(original, CustomTool) else original.needs_approval
        if await _value(own(context, arguments, id) if callable(own) else own):
            return True
        return bool((await to_thread(self._guard.check, self._call(id, arguments))).question)

    async def _cleared(self, call: ToolCall) -> Ruling:
        # In the chat the SDK has asked nobody.
        return await to_thread(self._guard.check, call, approved=not self._guard.ask_in_chat)

    def _noted(self, text: str) -> str:
        return paragraphs(text, self._box.mount.outward(self._guard.take_notes()))

    def _answer(self, ruling: Ruling) -> str:
        return self._noted(self._box.mount.outward(ruling.answer))

    async def _invoked(self, call: ToolCall, code: Callable[..., Any], *arguments: Any) -> Any:
        as_tool = getattr(self._original, "_agent_instance", None)
        with adopting(lambda agent: self._box.subagent(agent, agent is as_tool)):
            async with self._guard.arunning(call):
                return await _value(code(*arguments))


class _Function(_Guarded):
    def _install(self, tool: FunctionTool) -> None:
        self._errors: dict[str, Exception] = {}
        self._invoke, tool.on_invoke_tool = tool.on_invoke_tool, self._run
        tool.tool_input_guardrails = [*(tool.tool_input_guardrails or ()), ToolInputGuardrail(self._veto, "batonpass")]
        set_function_tool_failure_error_function(tool, self._note_error)
        if tool._agent_instance:
            # A restored state takes the nested run's agent from here.
            tool._agent_instance = self._box.subagent(tool._agent_instance, True)

    def _call(self, id: str, arguments: Any) -> ToolCall:
        # Running an agent changes nothing by itself: its own calls are judged.
        fields = search(self.tool.name, str(decoded(arguments))) if self._original._agent_instance else None
        return ToolCall(id, self.tool.name, self._box.mount.inward(decoded(arguments)), fields=fields)

    async def _needs_approval(self, context: RunContextWrapper[Any], arguments: Any, id: str) -> bool:
        # The SDK trusts a tool's own predicate only with arguments that validation leaves as they are.
        prepare = getattr(self._invoke, "prepare_arguments", None) if callable(self._original.needs_approval) else None
        prepared = prepare and prepare(json.dumps(arguments), self.tool.name)
        return bool(prepared and not prepared.unchanged) or await super()._needs_approval(context, arguments, id)

    async def _veto(self, data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        """A guardrail's answer need not fit the tool's output schema."""
        ruling = await to_thread(self._guard.check, self._call(data.context.tool_call_id, data.context.tool_arguments))
        if ruling.refused:
            return ToolGuardrailFunctionOutput.reject_content(self._answer(ruling))
        return ToolGuardrailFunctionOutput.allow()

    async def _run(self, context: ToolContext[Any], arguments: str) -> Any:
        call = self._call(context.tool_call_id, arguments)
        if not (ruling := await self._cleared(call)).run:
            return self._answer(ruling)
        output = await self._invoked(call, self._invoke, context, arguments)
        await to_thread(self._report, call, self._errors.pop(call.id, output))
        # An output with a schema has no room for notes. They wait for the next one.
        return output if self._original.output_json_schema else _with_notes(output, self._noted(""))

    def _report(self, call: ToolCall, output: object) -> None:
        self._guard.report(call, output)

    async def _note_error(self, context: RunContextWrapper[Any], error: Exception) -> Any:
        """The SDK turns an exception into ordinary output, which would pass for a success."""
        text = await maybe_invoke_function_tool_failure_error_function(
            function_tool=self._original, context=context, error=error
        )
        if text is not None and isinstance(context, ToolContext):
            self._errors[context.tool_call_id] = error
        return text


class _Sandboxed(_Function):
    def _call(self, id: str, arguments: Any) -> ToolCall:
        fields = sandbox.call_fields(self.tool.name, arguments, self._box.mount)
        return ToolCall(id, self.tool.name, arguments, fields=fields)

    def _report(self, call: ToolCall, output: object) -> None:
        """A slow command's status comes with a later `write_stdin`."""
        head = SANDBOX_HEAD.match(output) if isinstance(output, str) else None
        if head is None:
            self._guard.report(call, output, failed=not isinstance(self._original, ViewImageTool))
        elif isinstance(self._original, WriteStdinTool):
            process = str(mapping(call.arguments).get("session_id"))
            self._guard.finished(call.id, unfinished(""))
            # The tool also gives a status of its own when it cannot write.
            if head["status"] and process in self._box.processes and _NO_STDIN not in str(output):
                self._guard.report(self._box.processes.pop(process), output)
        elif head["process"] and not head["status"]:
            self._box.processes[head["process"]] = call
        else:
            self._guard.report(call, output, failed=not head["status"])  # Without one, it has timed out.


class _Custom(_Guarded):
    def _install(self, tool: Any) -> None:
        tool.on_invoke_tool = self._run
        if not self._guard.ask_in_chat:
            tool.runtime_needs_approval = lambda: self._needs_approval

    def _call(self, id: str, text: str) -> ToolCall:
        return ToolCall(id, self.tool.name, {"input": text})

    async def _run(self, context: ToolContext[Any], text: str) -> str:
        call = self._call(context.tool_call_id, text)
        if not (ruling := await self._cleared(call)).run:
            return self._answer(ruling)
        output = await self._invoked(call, self._original.on_invoke_tool, context, text)
        await to_thread(self._report, call, output)
        return self._noted(str(output))

    def _report(self, call: ToolCall, output: object) -> None:
        self._guard.report(call, output)


class _SandboxPatch(_Custom):
    def _call(self, id: str, text: str) -> ToolCall:
        try:
            fields = _patch_fields(self._original.parse_custom_input(text), self._box.mount)
        except ValueError:
            fields = search(self.tool.name, text)  # The tool will fail as we did, and change nothing.
        return ToolCall(id, self.tool.name, text, fields=fields)

    def _report(self, call: ToolCall, output: object) -> None:
        self._guard.finished(call.id, Outcome(True, output_text(output)))  # It raises when it fails.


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
            refusal = ShellCommandOutput(stderr=self._answer(ruling), outcome=ShellCallOutcome("exit", 1))
            return ShellResult([refusal])
        result: str | ShellResult = await self._invoked(call, self._original.executor, request)
        parts: list[Any] = [result] if isinstance(result, str) else result.output
        statuses = [exit_code(part, str(call.arguments)) for part in parts]
        passed = set(statuses) == {0}
        status = 0 if passed else next(filter(None, statuses), None)
        record = {"output": "\n".join(map(output_text, parts)), "exit_code": status}
        timed_out = any(getattr(part, "status", "") == "timeout" for part in parts)
        await to_thread(self._guard.report, call, record, failed=timed_out)
        if isinstance(result, str):
            return self._noted(result)
        for last in result.output[-1:]:
            last.stderr = self._noted(last.stderr)
        return result


class _Patch(_Guarded):
    def _install(self, tool: ApplyPatchTool) -> None:
        tool.editor = self

    def _call(self, id: str, operation: ApplyPatchOperation) -> ToolCall:
        fields = _patch_fields([operation], self._box.mount)
        id = f"{id} {operation.path[-200:]}"  # One of several.
        return ToolCall(id, self.tool.name, fields["command"], fields=fields)

    async def _run(self, operation: ApplyPatchOperation) -> ApplyPatchResult:
        call = self._call(operation.call_id or "", operation)
        if not (ruling := await self._cleared(call)).run:
            return ApplyPatchResult("failed", self._answer(ruling))
        result = await self._invoked(call, getattr(self._original.editor, operation.type), operation)
        result = result if isinstance(result, ApplyPatchResult) else ApplyPatchResult(output=result)
        await to_thread(self._guard.finished, call.id, Outcome(result.status != "failed", output_text(result.output)))
        return ApplyPatchResult(result.status, self._noted(output_text(result.output)))

    create_file = update_file = delete_file = _run


async def _run_local_shell(guard: Guard, tool: LocalShellTool, request: LocalShellCommandRequest) -> str:
    """The SDK has no approvals for this tool."""
    action = request.data.action
    fields = codex.call_fields(tool.name, {"command": action.command, "workdir": action.working_directory})
    call = ToolCall(request.data.call_id, tool.name, action.command, fields=fields)
    if not (ruling := await to_thread(guard.check_in_chat, call)).run:
        return paragraphs(ruling.answer, guard.take_notes())
    async with guard.arunning(call):
        output = await _value(tool.executor(request))
    await to_thread(guard.report, call, output)
    return paragraphs(str(output), guard.take_notes())


def _patch_fields(operations: list[ApplyPatchOperation], mount: Mount) -> Fields:
    lines = []
    for operation in operations:
        lines += [f"*** {_PATCH_VERBS[operation.type]} File: {mount.inward(operation.path)}"]
        lines += [f"*** Move to: {mount.inward(operation.move_to)}"] if operation.move_to else []
        lines += (operation.diff or "").splitlines()
    patch = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    return codex.call_fields("apply_patch", {"command": patch}) | {"cwd": mount.cwd}


async def _value(maybe_awaitable: Any) -> Any:
    return await maybe_awaitable if inspect.isawaitable(maybe_awaitable) else maybe_awaitable


def _with_notes(output: Any, notes: str) -> Any:
    if not notes:
        return output
    parts = list(output) if isinstance(output, list | tuple) else [output]
    if parts and all(isinstance(p, _RICH) or (isinstance(p, dict) and p.get("type") in _RICH_TYPES) for p in parts):
        return [*parts, ToolOutputText(text=notes)]
    return paragraphs(str(output), notes)
