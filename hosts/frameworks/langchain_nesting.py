"""Guards the agents that a tool runs, such as deepagents' subagents. They inherit callbacks, but no middleware."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from langchain_core.tracers.context import register_configure_hook
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt.tool_node import ToolInvocationError

from batonpass.hosts.frameworks.calls import ToolCall
from batonpass.hosts.frameworks.guard import Guard
from batonpass.hosts.frameworks.langchain_calls import report, rule, tool_call
from batonpass.hosts.output import paragraphs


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
