"""The events of the OpenHands SDK (V1)."""

import re
from collections.abc import Iterator

from batonpass.harness.recordings.openhands import NUDGES, OpenHands, command_outcome
from batonpass.harness.recordings.reader import Event, Reader, Row, content_text, exit_code_of, unpacked
from batonpass.harness.recordings.tools import WAIT, call_fields
from batonpass.hosts.clients.common import Fields, mapping, other, string
from batonpass.hosts.clients.outcomes import Outcome, refused

# A conversation is saved as a folder with a file for each event.
EVENT_FILE = re.compile(r"event-(\d{5,})-[0-9a-fA-F-]{8,}\.json")

_OTHER_EVENTS = """
    CondensationRequest CondensationSummaryEvent ConversationStateUpdateEvent HookExecutionEvent LLMCompletionLogEvent
    StreamingDeltaEvent SystemPromptEvent TokenEvent
"""
_BOOKKEEPING = _OTHER_EVENTS.split()
_READS = "browser_get_content browser_get_state browser_navigate browser_scroll delegate invoke_skill switch_llm task"
# Tools that take the same arguments as one that is known by another name.
_SAME_AS = {"edit": "replace", "grep": "grep_search", "planning_file_editor": "file_editor"}
_ACP_TOOLS = {"execute": "terminal", "read": "Read", "search": "Grep"}


class OpenHandsSdk(Reader):
    format = "openhands"
    tools = OpenHands.tools | dict.fromkeys(_READS.split(), "read")
    knows_every_call = True

    def __init__(self) -> None:
        super().__init__()
        self._open: set[str] = set()
        self._relayed: dict[str, Row] = {}  # Calls of an agent behind ACP that have not ended yet.

    @staticmethod
    def recognises(row: Row) -> bool:
        return "source" in row and string(row, "kind").endswith(("Event", "Observation", "Condensation"))

    def read(self, row: Row) -> Iterator[Event]:
        self.see_time(row.get("timestamp"))
        call = string(row, "tool_call_id", "action_id", "id")
        match row.get("kind"):
            case "MessageEvent":
                yield from self._message(row)
            case "ActionEvent":
                yield from self._act(row, call)
            case "ObservationEvent" | "AgentErrorEvent" | "UserRejectObservation":
                self.see_root(string(mapping(mapping(row.get("observation")).get("metadata")), "working_dir"))
                if call in self._open:
                    self._open.remove(call)
                    yield self.returned(call, _outcome(row))
                elif row.get("tool_name") not in ("finish", "think"):
                    self.skip("a result without its call", row)
            case "ACPToolCallEvent":
                yield from self._relay(row, call)
            case "Condensation":
                yield from self.compacted()
            case "PauseEvent" | "InterruptEvent" | "ConversationErrorEvent":
                yield self.event("stop", interrupted=True)
            case kind if kind not in _BOOKKEEPING:
                self.skip(kind, row)

    def finish(self) -> Iterator[Event]:
        return (self.called(call, _relayed_fields(row)) for call, row in self._relayed.items())

    def _message(self, row: Row) -> Iterator[Event]:
        text = content_text(mapping(row.get("llm_message")).get("content"))
        if row.get("source") == "agent":
            yield from self.said(text)
            yield from [self.event("stop")] * bool(text.strip())
        else:  # A sender is the agent that delegated the task.
            typed = row.get("source") == "user" and not row.get("sender") and not text.startswith(NUDGES)
            yield from self.heard(text, human=typed)

    def _act(self, row: Row, call: str) -> Iterator[Event]:
        # A call with bad arguments has no action.
        action = {name: value for name, value in mapping(row.get("action")).items() if name != "kind"}
        given = mapping(action.get("data")) or action or unpacked(mapping(row.get("tool_call")).get("arguments"))
        yield from self.said(content_text(row.get("thought")))
        match string(row, "tool_name"):
            case "":
                self.skip("an action without a tool", row)
            case "finish":
                yield from self.said(string(given, "message"))
                yield self.event("stop")
            case tool if tool != "think":
                self._open.add(call)
                yield self.called(call, _call_fields(tool, given))

    def _relay(self, row: Row, call: str) -> Iterator[Event]:
        """Such a call is written again as it goes on."""
        self._relayed[call] = row
        if row.get("status") in ("completed", "failed"):
            yield self.called(call, _relayed_fields(self._relayed.pop(call)))
            failed = row.get("status") == "failed" or bool(row.get("is_error"))
            yield self.returned(call, Outcome(not failed, content_text(row.get("raw_output"))))


def _call_fields(tool: str, given: Row) -> Fields:
    if given.get("is_input"):
        return WAIT
    fields = call_fields(_SAME_AS.get(tool, tool), {"input": given.get("patch")} if tool == "apply_patch" else given)
    return other(tool, given) if fields["kind"] == "other" and fields is not WAIT else fields


def _relayed_fields(row: Row) -> Fields:
    kind, given = string(row, "tool_kind"), unpacked(row.get("raw_input"))
    tool = ("Write" if "content" in given else "Edit") if kind == "edit" else _ACP_TOOLS.get(kind, "")
    fields = call_fields(tool, given)
    return other(string(row, "title", "tool_kind") or "acp", given) if fields["kind"] == "other" else fields


def _outcome(row: Row) -> Outcome:
    if row["kind"] == "UserRejectObservation":
        return refused(string(row, "rejection_reason"))
    if row["kind"] == "AgentErrorEvent":
        return Outcome(False, string(row, "error"))
    seen = mapping(row.get("observation"))
    text = content_text(seen.get("content") or seen.get("output") or seen.get("error"))
    if seen.get("is_error") or seen.get("error"):
        code = exit_code_of(seen.get("exit_code"))
        return Outcome(False, text, code if code and code > 0 else None)
    return command_outcome(seen, text) or command_outcome(mapping(seen.get("metadata")), text) or Outcome(True, text)
