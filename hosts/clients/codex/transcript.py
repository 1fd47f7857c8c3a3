"""Decodes Codex's rollout files. Its hooks lack exit codes, failed patches and tokens, so those come from here.

Most things are written twice: as a response item for the model, and as an event for the screen. Hooks go by the events.
A replay goes by the response items, since the files of older versions lack some events.
"""

import re
from typing import ClassVar

from batonpass.hosts.clients.codex import tools
from batonpass.hosts.clients.common import (
    WAIT,
    Json,
    Outcome,
    content_text,
    count,
    exit_code_of,
    exited,
    mapping,
    refused,
    string,
    text_of,
    unfinished,
    unknown,
    unpacked,
)
from batonpass.hosts.clients.hook_events import Finished, PlanAnswered
from batonpass.hosts.clients.tasks import Printed, Task
from batonpass.hosts.clients.transcripts import (
    Answered,
    Backgrounded,
    Called,
    Compacted,
    Decoder,
    Entries,
    ForkedFrom,
    Heard,
    MayStop,
    PlanMode,
    Position,
    Proposed,
    Reading,
    Result,
    Said,
    TurnOver,
    Unknown,
)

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
_NO_PROCESS = re.compile(r"unknown (?:process|session) id", re.IGNORECASE)
_FAILURE = re.compile(rf"{tools.PATCH_FAILED}|failed to |\w+ failed: |unsupported call|Script failed")


class CodexDecoder(Decoder):
    format = "codex"
    marks = (b'"token_', b'"task_started"', b'"item_completed"', b'_call_output"', b'"compacted"', b'"forked_from_id"')
    extra_tools: ClassVar = {WAIT["name"]: "read"}

    def __init__(self) -> None:
        self._named = False
        self._tokens: int | None = None
        self._polls: dict[str, str] = {}  # The process that each open call looks at.
        self._dialogs: dict[str, Json] = {}  # The input of each open call that asks the user.
        self._processes: dict[str, str] = {}  # The call that started each.
        self._ended: dict[str, Outcome] = {}  # By an event, which has more of the output than the model gets.
        self._failed: set[str] = set()  # MCP calls, whose output does not say so.
        self._spoke_last = False
        self._plan = ""  # Proposed since the user last spoke.
        self._delegated = False  # Its prompts are written by the client or by another agent.

    @staticmethod
    def recognises(row: Json) -> bool:
        return row.get("type") in _ROWS and "payload" in row

    def decode(self, row: Json) -> Entries:
        yield Position(time=row.get("timestamp"))
        payload = mapping(row.get("payload"))
        match row.get("type"):
            case "session_meta":
                yield from self._begin(payload)
            case "turn_context":
                yield Position(folder=string(payload, "cwd"))
            case "response_item":
                yield from self._item(payload)
            case "event_msg":
                yield from self._event(payload)
            case "token_usage_record":
                yield self._reading(payload.get("usage"), live=True)
            case "compacted":
                yield Compacted()
            case kind if kind != "world_state":
                yield Unknown(kind, row)

    def _begin(self, meta: Json) -> Entries:
        subagent, id = mapping(meta.get("source")).get("subagent"), string(meta, "id")
        parent = string(mapping(mapping(subagent).get("thread_spawn")), "parent_thread_id")
        if not self._named:  # A fork repeats this row of the session that it came from.
            self._named, self._delegated = bool(parent or id), bool(subagent)
            yield Position(session=parent or id, agent=id if parent else "")
        yield Position(folder=string(meta, "cwd"))
        if original := string(meta, "forked_from_id"):
            yield ForkedFrom(original)

    def _event(self, payload: Json) -> Entries:
        info, item = mapping(payload.get("info")), mapping(payload.get("item"))
        if window := count(info or payload, "model_context_window"):
            yield Reading(window=window)
        match payload.get("type"):
            case "task_started":
                yield PlanMode(payload.get("collaboration_mode_kind") == "plan")
            case "item_completed" if item.get("type") == "Plan":
                self._plan = string(item, "text")
                yield Proposed(self._plan)
            case "token_count":
                yield self._reading(info.get("last_token_usage"), live=False)
            case "task_complete" | "turn_complete":
                yield from self._stop(interrupted=not self._spoke_last)
            case "turn_aborted":
                yield from self._stop(interrupted=True)
            case "item_completed":
                if item.get("type") == "McpToolCall" and item.get("status") == "failed":
                    self._failed.add(string(item, "id"))
                for entry in _completed(item):
                    if isinstance(entry, Finished) and item.get("type") == "CommandExecution":
                        self._note_end(entry)
                    yield entry

    def _note_end(self, end: Finished) -> None:
        if end.id in self._processes.values():
            self._processes = {process: call for process, call in self._processes.items() if call != end.id}
        elif end.outcome and end.outcome.status_known:
            self._ended[end.id] = end.outcome

    def _stop(self, *, interrupted: bool = False) -> Entries:
        self._spoke_last = False
        yield MayStop(interrupted)
        yield TurnOver(bool(self._processes))

    def _reading(self, usage: object, *, live: bool) -> Reading:
        tokens, before = tools.context_tokens(usage), self._tokens
        self._tokens = tokens or before
        return Reading(tokens, live=live, replayed=tokens != before)

    def _item(self, item: Json) -> Entries:
        kind, text = item.get("type"), content_text(item.get("content"))
        if kind == "message" and item.get("role") == "assistant":
            self._spoke_last = True
            yield Said("", text, live=False)
        elif kind == "message" and item.get("role") == "user":
            if self._spoke_last:  # Older versions do not record the end of a turn.
                yield from self._stop()
            human, approved = not (self._delegated or tools.is_host_notice(text)), tools.approved_plan(text)
            if human and approved is not None and (plan := approved or self._plan):
                yield PlanAnswered(True, plan)
            else:
                yield Heard(text, human)
            self._plan = "" if human else self._plan
        elif kind in _CALLS:
            self._spoke_last = False
            yield self._call(item)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from self._output(string(item, "call_id"), content_text(item.get("output")))
        elif kind not in ("message", *_BOOKKEEPING):
            yield Unknown(kind, item)

    def _call(self, item: Json) -> Called:
        call, space = string(item, "call_id", "id"), string(item, "namespace")
        name = string(item, "name") or "local_shell"
        tool = f"{space.removesuffix('__')}__{name}" if space.startswith("mcp") else name
        arguments = unpacked(item.get("arguments") or item.get("action"))
        if tool == "request_user_input":
            self._dialogs[call] = arguments
        if tool == "write_stdin":
            self._polls[call] = str(arguments.get("session_id"))
            if not arguments.get("chars"):
                return Called(call, WAIT["name"], {})
        return Called(call, tool, item.get("input") or arguments)

    def _output(self, call: str, text: str) -> Entries:
        result = tools.command_result(text)
        if text.startswith(tools.PATCH_FAILED):
            yield Finished(call, Outcome(False, text))
        if call in self._polls:
            yield Result(call, unfinished(result.output))
            yield from self._polled(self._polls.pop(call), result)
        elif call in self._ended:
            yield Result(call, self._ended.pop(call))
        elif result.process:
            self._processes[result.process] = call
            yield Backgrounded(call, Task(result.process))
            yield Printed(result.process, result.output)
        else:
            yield Result(call, Outcome(False, text) if call in self._failed else _outcome(text, result))
        if call in self._dialogs:
            yield Answered(self._dialogs.pop(call), tools.answers_in(text))

    def _polled(self, process: str, result: tools.CommandResult) -> Entries:
        """A poll that failed or was aborted leaves the command running."""
        yield Printed(process, result.output, only_new=True)
        if process in self._processes and (result.exit_code is not None or _NO_PROCESS.search(result.head)):
            end = unknown() if result.exit_code is None else exited(result.exit_code, "")
            yield Finished(self._processes.pop(process), end)


def _completed(item: Json) -> Entries:
    call, status, code = string(item, "id"), item.get("status"), item.get("exit_code")
    match item.get("type"):
        case "AgentMessage":
            yield Said(call, text_of(item.get("content")), replayed=False)
        case "CommandExecution" | "FileChange" if status == "declined":
            yield Finished(call, None)
        case "CommandExecution" if isinstance(code, int):
            yield Finished(call, exited(code, string(item, "aggregated_output")))
        case "CommandExecution":
            yield Finished(call, unknown(string(item, "aggregated_output")))
        case "FileChange":
            yield Finished(call, Outcome(status == "completed", string(item, "stderr", "stdout")))
        case "McpToolCall":
            yield Finished(call, Outcome(status == "completed", text_of(item.get("error") or item.get("result"))))


def _outcome(text: str, result: tools.CommandResult) -> Outcome:
    wrapped = unpacked(text) if text.startswith("{") else {}
    if (code := exit_code_of(mapping(wrapped.get("metadata")).get("exit_code"))) is not None:
        return exited(code, string(wrapped, "output"))
    if result.exit_code is not None and result.head != text:
        return exited(result.exit_code, result.output)
    if _REFUSAL.search(result.head[:400].partition("\n")[0]):
        return refused(text)
    return unfinished(text) if "aborted by user" in result.head[:100] else Outcome(not _FAILURE.match(text), text)
