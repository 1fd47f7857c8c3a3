"""Codex's rollout files."""

import re
from collections.abc import Iterator

from batonpass.engine.text import clip
from batonpass.harness.recordings.reader import Event, Reader, Row, content_text, exit_code_of, unpacked
from batonpass.harness.recordings.tools import WAIT
from batonpass.hosts.clients.codex import tools as dialect
from batonpass.hosts.clients.common import Outcome, count, exited, mapping, refused, string, unfinished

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
_REFUSAL = re.compile(
    r"rejected by (?:the )?user|blocked by \w+ hook|^(?:patch |exec command )?rejected", re.IGNORECASE
)
_FAILURE = re.compile(rf"{dialect.PATCH_FAILED}|failed to |\w+ failed: |unsupported call|Script failed")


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
        self._delegated = False  # Its prompts are written by the client or by another agent.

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
                self.skip(kind, row)

    def _begin(self, meta: Row) -> None:
        subagent = mapping(meta.get("source")).get("subagent")
        parent = string(mapping(mapping(subagent).get("thread_spawn")), "parent_thread_id")
        if self.session == "run":  # A fork repeats the record of the session that it came from.
            self.session, self.agent = parent or string(meta, "id") or "run", string(meta, "id") if parent else ""
            self._delegated = bool(subagent)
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
            yield from self.heard(text, human=not (self._delegated or dialect.is_host_notice(text)))
        elif kind in _CALLS:
            self._spoke_last = False
            yield self._call(item)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from self._result(string(item, "call_id"), content_text(item.get("output")))
        elif kind not in ("message", *_BOOKKEEPING):
            self.skip(kind, item)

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
        result = dialect.command_result(text)
        if call not in self._polls:
            if result.process:
                self._processes[result.process] = (call, result.output)
            else:
                yield self.returned(call, Outcome(False, text) if call in self._failed else _outcome(text, result))
            return
        # A command that outlasts its call ends in the output of a later poll.
        process = self._polls.pop(call)
        yield self.returned(call, unfinished(result.output))
        if process in self._processes:
            first, earlier = self._processes.pop(process)
            output, code = clip(earlier + result.output, KEPT_OUTPUT_CHARS), result.exit_code
            if result.process:
                self._processes[process] = (first, output)
            else:
                yield self.returned(first, unfinished(output) if code is None else exited(code, output))


def _outcome(text: str, result: dialect.CommandResult) -> Outcome:
    wrapped = unpacked(text) if text.startswith("{") else {}
    if (code := exit_code_of(mapping(wrapped.get("metadata")).get("exit_code"))) is not None:
        return exited(code, string(wrapped, "output"))
    if result.exit_code is not None and result.head != text:
        return exited(result.exit_code, result.output)
    if _REFUSAL.search(result.head[:400].partition("\n")[0]):
        return refused(text)
    return unfinished(text) if "aborted by user" in result.head[:100] else Outcome(not _FAILURE.match(text), text)
