"""Puts LangChain's tool calls before a guard, also those that a tool makes itself."""

import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import HumanMessage, ToolMessage, convert_to_messages
from langchain_core.tools import BaseTool
from langchain_core.tracers.context import register_configure_hook
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt.tool_node import ToolInvocationError
from langgraph.types import Command, interrupt

from batonpass.hosts.clients.common import Fields, mapping, search, shell, string, text_of
from batonpass.hosts.frameworks.calls import ToolCall, status_fields
from batonpass.hosts.frameworks.guard import Guard, Ruling
from batonpass.hosts.frameworks.langchain import deep_agents
from batonpass.hosts.messages import paragraphs

_FILES = "deepagents.middleware.filesystem"
_SHELL = "langchain.agents.middleware.shell_tool"
# Their tools change nothing. A subagent's own calls are judged.
_HARMLESS = (
    "deepagents.middleware.subagents",
    "deepagents.middleware.summarization",
    "langchain.agents.middleware.file_search",
    "langchain.agents.middleware.todo",
    "langchain.agents.middleware.tool_search",
)


def tool_call(
    guard: Guard, id: str, name: str, arguments: Any, tools: Mapping[str, BaseTool], message: str = ""
) -> ToolCall:
    if not guard.is_action(name):
        return ToolCall(id, name, arguments, message=message, fields=_fields(name, mapping(arguments), tools.get(name)))
    if files := next((tool for tool in tools.values() if _module(tool) == _FILES), None):
        arguments = deep_agents.action_arguments(_middleware(files).backend, arguments, guard.root)
    return ToolCall(id, name, arguments, message=message)


def rule(guard: Guard, call: ToolCall) -> Ruling:
    """The interrupt and its answers are those of `HumanInTheLoopMiddleware` in its `per_call` mode."""
    ruling = guard.check(call)
    if not ruling.question:
        return ruling
    request = {"type": "tool_approval", "tool_call_id": call.id, "name": call.name, "args": call.arguments}
    answer = interrupt(request | {"description": ruling.question})
    answer = answer if isinstance(answer, Mapping) else {"message": answer if isinstance(answer, str) else ""}
    if answer.get("type") == "approve":
        return guard.check(call, approved=True)
    return Ruling(answer=paragraphs("The user did not approve this call.", answer.get("message", "")), refused=True)


def report(guard: Guard, call: ToolCall, result: object) -> None:
    messages = [each for part in (result if isinstance(result, list) else [result]) for each in _messages(part)]
    message = next((each for each in messages if isinstance(each, ToolMessage)), ToolMessage("", tool_call_id=call.id))
    output: object = message.content
    stated = status_fields(message.artifact)
    # The shells that we know put the status only there. Their text is the command's own.
    if stated or (call.fields and call.fields["kind"] == "shell"):
        output = {"output": text_of(message.content), "exit_code": next(iter(stated), None)}
    guard.report(call, output, failed=message.status == "error")


def _messages(result: object) -> list[Any]:
    """Those that a tool adds to the history. One in the user's place is marked as no human's."""
    if not isinstance(result, Command):
        return [result]
    if not isinstance(result.update, dict) or not (given := result.update.get("messages")):
        return []
    messages = result.update["messages"] = convert_to_messages(given if isinstance(given, list) else [given])
    for message in messages:
        if isinstance(message, HumanMessage):
            message.additional_kwargs.setdefault("lc_source", "tool")
    return messages


def _fields(name: str, arguments: Mapping[str, Any], tool: BaseTool | None) -> Fields | None:
    """For the tools that the frameworks bring."""
    module = _module(tool)
    if module == _FILES:
        return deep_agents.call_fields(_middleware(tool).backend, name, arguments)
    if module == _SHELL and (command := string(arguments, "command")) and not arguments.get("restart"):
        folder = _middleware(tool)._workspace_root
        return shell(command, folder.absolute().as_posix() if folder else "")
    return search(name, str(dict(arguments))) if module in (_SHELL, *_HARMLESS) else None


def _module(tool: object) -> str:
    return str(getattr(getattr(tool, "func", None), "__module__", ""))


def _middleware(tool: Any) -> Any:
    """The one that made the tool. Nothing else leads to its folder."""
    return inspect.getclosurevars(tool.func).nonlocals["self"]


class CallRefused(ToolInvocationError):
    """The one kind of error that a tool node gives to its model by default."""

    def __init__(self, message: str) -> None:
        Exception.__init__(self, message)
        self.message = message


class _Watcher(BaseCallbackHandler):
    """Sees each tool that starts while one guarded call runs."""

    raise_error = True

    def __init__(self, guard: Guard, call: ToolCall, tools: Mapping[str, BaseTool]) -> None:
        self._guard, self._call, self._tools = guard.subagent(call.id), call, tools
        self._own_run: UUID | None = None
        self._running: dict[UUID, ToolCall] = {}

    def on_tool_start(self, serialized: dict[str, Any], input_str: str, *, run_id: UUID, **more: Any) -> None:
        id, name = more.get("tool_call_id"), serialized["name"]
        # Without an id no model asked for it. A subagent that has the middleware has a watcher of its own.
        if not id or _watcher.get() not in (self, None):
            return
        if self._own_run is None and id == self._call.id:
            self._own_run = run_id
            return
        call = tool_call(self._guard, id, name, more.get("inputs") or input_str, self._tools)
        if not (ruling := rule(self._guard, call)).run:
            raise CallRefused(ruling.answer)
        self._running[run_id] = call

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        if call := self._ended(run_id):
            report(self._guard, call, output)
            if isinstance(output, ToolMessage) and isinstance(output.content, str):
                output.content = paragraphs(output.content, self._guard.take_notes())

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if (call := self._ended(run_id)) and not isinstance(error, GraphBubbleUp):
            self._guard.report(call, error)

    def on_chat_model_start(self, *_: Any, **__: Any) -> None:
        if _watcher.get() in (self, None):
            self._guard.next_request()

    def _ended(self, run: UUID) -> ToolCall | None:
        if run == self._own_run:
            self._own_run = None  # A middleware may try the call again.
        return self._running.pop(run, None)


_watcher: ContextVar[_Watcher | None] = ContextVar("batonpass_watcher", default=None)
register_configure_hook(_watcher, inheritable=True)


@contextmanager
def watching(guard: Guard, call: ToolCall, tools: Mapping[str, BaseTool]) -> Iterator[None]:
    """A callback is told only a tool's name, so it is taken for the caller's tool of that name."""
    token = _watcher.set(_Watcher(guard, call, tools))
    try:
        yield
    finally:
        _watcher.reset(token)
