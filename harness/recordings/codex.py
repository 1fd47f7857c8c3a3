"""Codex's rollout files."""

import re
from collections.abc import Iterator

from batonpass.engine.text import clip
from batonpass.harness.recordings.outcomes import ended, exited, refused, unfinished
from batonpass.harness.recordings.reader import Event, Reader, Row, content_text, unpacked
from batonpass.harness.recordings.tools import WAIT
from batonpass.runtime.dialects import codex as dialect
from batonpass.runtime.dialects.common import Fields, count, mapping, string

KEPT_OUTPUT_CHARS = 200_000
_ROWS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted", "token_usage_record")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_BOOKKEEPING = (
    "reasoning",
    "web_search_call",
    "tool_search_call",
    "tool_search_output",
    "ghost_snapshot",
    "compaction",
)
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,9})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_REFUSAL = re.compile(
    r"rejected by (?:the )?user|blocked by \w+ hook|^(?:patch |exec command )?rejected", re.IGNORECASE
)
_FAILURE = re.compile(r"apply_patch verification failed|failed to |\w+ failed: |unsupported call|Script failed")


class Codex(Reader):
    format = "codex"
    tools = dialect.TOOLS | {WAIT["name"]: "read"}
    shares_workspace = True

    def __init__(self) -> None:
        super().__init__()
        self._window: int | None = None
        self._tokens: int | None = None
        self._polls: dict[str, str] = {}  # The process that each open call looks at.
        self._processes: dict[str, tuple[str, str]] = {}  # The call that started each, and its output so far.
        self._failed: set[str] = set()  # MCP calls, whose output does not say so.
        self._spoke_last = False

    @staticmethod
    def recognises(row: Row) -> bool:
        return row.get("type") in _ROWS and "payload" in row

    def read(self, row: Row) -> Iterator[Event]:
        self.see_time(row.get("timestamp"))
        payload = mapping(row.get("payload"))
        match row.get("type"):
            case "session_meta":
                self._begin(payload)
            case "turn_context":
                self.see_root(string(payload, "cwd"))
            case "response_item":
                yield from self._item(payload)
            case "event_msg":
                yield from self._notice(payload)
            case "token_usage_record":
                yield from self._usage(payload.get("usage"))
            case "compacted":
                yield from self.compacted()
            case kind if kind != "world_state":
                self.skip(kind)

    def _begin(self, meta: Row) -> None:
        spawn = mapping(mapping(mapping(meta.get("source")).get("subagent")).get("thread_spawn"))
        parent = string(spawn, "parent_thread_id")
        if self.session == "run":  # A fork repeats the record of the session that it came from.
            self.session, self.agent = parent or string(meta, "id") or "run", string(meta, "id") if parent else ""
        self.see_root(string(meta, "cwd"))

    def _notice(self, payload: Row) -> Iterator[Event]:
        """Most of these repeat a response item for the screen."""
        info = mapping(payload.get("info"))
        self._window = count(info or payload, "model_context_window") or self._window
        match payload.get("type"):
            case "token_count":
                yield from self._usage(info.get("last_token_usage"))
            case "task_complete" | "turn_complete":
                yield self._stop(interrupted=not self._spoke_last)
            case "item_completed" if (item := mapping(payload.get("item"))).get("type") == "McpToolCall":
                self._failed.update([string(item, "id")] if item.get("status") == "failed" else [])
            case "turn_aborted":
                yield self._stop(interrupted=True)

    def _stop(self, *, interrupted: bool = False) -> Event:
        self._spoke_last = False
        return self.event("stop", interrupted=interrupted, background=bool(self._processes))

    def _usage(self, usage: object) -> Iterator[Event]:
        if (tokens := dialect.context_tokens(usage)) and tokens != self._tokens:
            self._tokens = tokens
            yield from self.used(tokens, self._window)

    def _item(self, item: Row) -> Iterator[Event]:
        kind, text = item.get("type"), content_text(item.get("content"))
        if kind == "message" and item.get("role") == "assistant":
            self._spoke_last = True
            yield from self.said(text)
        elif kind == "message" and item.get("role") == "user":
            if self._spoke_last:  # Older versions do not record the end of a turn.
                yield self._stop()
            yield from self.heard(text, human=not dialect.is_host_notice(text))
        elif kind in _CALLS:
            self._spoke_last = False
            yield self._call(item)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from self._result(string(item, "call_id"), content_text(item.get("output")))
        elif kind not in ("message", *_BOOKKEEPING):
            self.skip(kind)

    def _call(self, item: Row) -> Event:
        call, space = string(item, "call_id", "id"), string(item, "namespace")
        name = string(item, "name") or "local_shell"
        tool = f"{space.removesuffix('__')}__{name}" if space.startswith("mcp") else name
        arguments = unpacked(item.get("arguments") or item.get("action"))
        if tool == "write_stdin":
            self._polls[call] = str(arguments.get("session_id"))
            if not arguments.get("chars"):
                return self.called(call, WAIT)
        return self.called(call, dialect.call_fields(tool, item.get("input") or arguments))

    def _result(self, call: str, text: str) -> Iterator[Event]:
        head, _, output = text.partition("\nOutput:\n")
        running = _RUNNING.search(head)
        if call not in self._polls:
            if running:
                self._processes[running[1]] = (call, output)
            else:
                yield self.returned(call, ended(False, text) if call in self._failed else _outcome(text))
            return
        # A command that outlasts its call ends in the output of a later poll.
        process = self._polls.pop(call)
        yield self.returned(call, unfinished(output))
        if process in self._processes:
            first, earlier = self._processes.pop(process)
            output = clip(earlier + output, KEPT_OUTPUT_CHARS)
            if running:
                self._processes[process] = (first, output)
            else:
                status = _EXIT_CODE.search(head)
                yield self.returned(first, exited(int(status[1]), output) if status else unfinished(output))


def _outcome(text: str) -> Fields:
    wrapped = unpacked(text) if text.startswith("{") else {}
    if type(code := mapping(wrapped.get("metadata")).get("exit_code")) is int:
        return exited(code, string(wrapped, "output"))
    head, found, output = text.partition("\nOutput:\n")
    if found and (status := _EXIT_CODE.search(head)):
        return exited(int(status[1]), output)
    if _REFUSAL.search(head[:400].partition("\n")[0]):
        return refused(text)
    return unfinished(text) if "aborted by user" in head[:100] else ended(not _FAILURE.match(text), text)
