"""OpenHands: the event streams of V0, the events of its SDK (V1), and evaluation outputs that hold either."""

import re
from collections.abc import Iterator

from batonpass.harness.recordings.reader import Event, Reader, Row
from batonpass.harness.recordings.tools import HARMLESS, call_fields, editor_call
from batonpass.hosts.clients.common import (
    WAIT,
    Fields,
    Outcome,
    content_text,
    count,
    exit_code_of,
    exited,
    mapping,
    objects_in,
    other,
    refused,
    shell,
    string,
    unfinished,
    unpacked,
)

# The framework and its evaluation harness write these as the user.
_NUDGES = (
    "Please continue working on the task on whatever approach",
    "Your previous response was blocked by the model's content filter",
    "The task appears incomplete",
    "[Stop hook feedback]",
)
_BOOKKEEPING = ("system", "recall", "think", "null", "change_agent_state", "task_tracking", "condensation_request")
_OTHER_TOOLS = ("run_ipython", "browse", "browse_interactive", "delegate", "call_tool_mcp")


class OpenHands(Reader):
    format = "openhands"
    tools = HARMLESS | {"browse": "read"}
    knows_every_call = True

    def __init__(self) -> None:
        super().__init__()
        self._open: set[str] = set()

    @staticmethod
    def recognises(row: Row) -> bool:
        return "source" in row and ("action" in row or "observation" in row)

    def read(self, row: Row) -> Iterator[Event]:
        self.see_time(row.get("timestamp"))
        if "action" in row:
            yield from self._action(row, mapping(row.get("args")))
        elif "observation" not in row:
            self.skip(None, row)
        elif (call := str(row.get("cause"))) in self._open:
            self._open.remove(call)
            status = mapping(mapping(row.get("extras")).get("metadata")) or mapping(row.get("extras"))
            self.see_root(string(status, "working_dir"))
            yield self.returned(call, _outcome(row, status))
        elif row["observation"] in ("run", "read", "write", "edit"):
            self.skip("a result without its call", row)

    def _action(self, row: Row, given: Row) -> Iterator[Event]:
        response = mapping(mapping(row.get("tool_call_metadata")).get("model_response"))
        yield from self.used(count(mapping(response.get("usage")), "prompt_tokens"))
        action = row["action"]
        if action == "message" and row.get("source") == "user":
            yield from self.heard(text := string(given, "content"), human=not text.startswith(_NUDGES))
        elif action in ("message", "finish", "reject"):
            yield from self.said(string(given, "content", "final_thought", "thought"))
            if action != "message" or given.get("wait_for_response"):
                yield self.event("stop")
        elif action == "condensation":
            yield from self.compacted()
        elif fields := _call_fields(action, given):
            yield from self.said(string(given, "thought"))
            self._open.add(call := str(row.get("id")))
            yield self.called(call, fields)
        elif action not in _BOOKKEEPING:
            self.skip(action, row)


def _call_fields(action: object, given: Row) -> Fields | None:
    path, command = string(given, "path"), string(given, "command")
    match action:
        case "run":
            return shell(command, string(given, "cwd")) if command and not given.get("is_input") else WAIT
        case "read" if path:
            return {"kind": "read", "path": path}
        case "write" if path:
            return {"kind": "write", "path": path, "content": string(given, "content")}
        case "edit" if path:
            return editor_call(given)
        case "call_tool_mcp" if name := string(given, "name"):
            return other(name, given.get("arguments"))
        case str() if action in ("read", "write", "edit", *_OTHER_TOOLS):
            return other(action, {name: value for name, value in given.items() if name != "thought"})
    return None


def _outcome(row: Row, status: Row) -> Outcome:
    text, kind = string(row, "content"), row["observation"]
    if kind == "user_rejected":
        return refused(text)
    return _command_outcome(status, text) or Outcome(kind != "error" and not text.startswith("ERROR:"), text)


def _command_outcome(status: Row, text: str) -> Outcome | None:
    if (code := exit_code_of(status.get("exit_code"))) is None:
        return None
    return unfinished(text) if code == -1 else exited(code, text)  # -1: still running.


# A conversation is saved as a folder with a file for each event.
EVENT_FILE = re.compile(r"event-(\d{5,})-[0-9a-fA-F-]{8,}\.json")

_OTHER_EVENTS = """
    CondensationRequest CondensationSummaryEvent ConversationStateUpdateEvent HookExecutionEvent LLMCompletionLogEvent
    StreamingDeltaEvent SystemPromptEvent TokenEvent
"""
_SDK_BOOKKEEPING = _OTHER_EVENTS.split()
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
                    yield self.returned(call, _sdk_outcome(row))
                elif row.get("tool_name") not in ("finish", "think"):
                    self.skip("a result without its call", row)
            case "ACPToolCallEvent":
                yield from self._relay(row, call)
            case "Condensation":
                yield from self.compacted()
            case "PauseEvent" | "InterruptEvent" | "ConversationErrorEvent":
                yield self.event("stop", interrupted=True)
            case kind if kind not in _SDK_BOOKKEEPING:
                self.skip(kind, row)

    def finish(self) -> Iterator[Event]:
        return (self.called(call, _relayed_fields(row)) for call, row in self._relayed.items())

    def _message(self, row: Row) -> Iterator[Event]:
        text = content_text(mapping(row.get("llm_message")).get("content"))
        if row.get("source") == "agent":
            yield from self.said(text)
            yield from [self.event("stop")] * bool(text.strip())
        else:  # A sender is the agent that delegated the task.
            typed = row.get("source") == "user" and not row.get("sender") and not text.startswith(_NUDGES)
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
                yield self.called(call, _sdk_call_fields(tool, given))

    def _relay(self, row: Row, call: str) -> Iterator[Event]:
        """Such a call is written again as it goes on."""
        self._relayed[call] = row
        if row.get("status") in ("completed", "failed"):
            yield self.called(call, _relayed_fields(self._relayed.pop(call)))
            failed = row.get("status") == "failed" or bool(row.get("is_error"))
            yield self.returned(call, Outcome(not failed, content_text(row.get("raw_output"))))


def _sdk_call_fields(tool: str, given: Row) -> Fields:
    if given.get("is_input"):
        return WAIT
    fields = call_fields(_SAME_AS.get(tool, tool), {"input": given.get("patch")} if tool == "apply_patch" else given)
    return other(tool, given) if fields["kind"] == "other" and fields is not WAIT else fields


def _relayed_fields(row: Row) -> Fields:
    kind, given = string(row, "tool_kind"), unpacked(row.get("raw_input"))
    tool = ("Write" if "content" in given else "Edit") if kind == "edit" else _ACP_TOOLS.get(kind, "")
    fields = call_fields(tool, given)
    return other(string(row, "title", "tool_kind") or "acp", given) if fields["kind"] == "other" else fields


def _sdk_outcome(row: Row) -> Outcome:
    if row["kind"] == "UserRejectObservation":
        return refused(string(row, "rejection_reason"))
    if row["kind"] == "AgentErrorEvent":
        return Outcome(False, string(row, "error"))
    seen = mapping(row.get("observation"))
    text = content_text(seen.get("content") or seen.get("output") or seen.get("error"))
    if seen.get("is_error") or seen.get("error"):
        code = exit_code_of(seen.get("exit_code"))
        return Outcome(False, text, code if code and code > 0 else None)
    return _command_outcome(seen, text) or _command_outcome(mapping(seen.get("metadata")), text) or Outcome(True, text)


class OpenHandsOutput(OpenHandsSdk, OpenHands):
    """Each line of an evaluation's `output.jsonl` holds a run."""

    row_is_a_run = True

    @staticmethod
    def recognises(row: Row) -> bool:
        return "trajectory" not in row and "history" in row and ("instance_id" in row or bool(_events(row)))

    def read(self, row: Row) -> Iterator[Event]:
        events = _events(row)
        if row["history"] and not events:
            self.skip("a history that is no list of events", row["history"])
        for event in events:
            yield from (OpenHandsSdk if "kind" in event else OpenHands).read(self, event)


def _events(row: Row) -> list[Row]:
    """Older versions give pairs of an action and its observation."""
    history = row["history"] if isinstance(row.get("history"), list) else []
    return [event for item in history for event in objects_in(item if isinstance(item, list) else [item])]
