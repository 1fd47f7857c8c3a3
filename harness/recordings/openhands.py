"""OpenHands' event streams, and the lines of an evaluation's `output.jsonl`, which hold one each."""

from collections.abc import Iterator

from batonpass.harness.recordings.reader import Event, Reader, Row, rows_in
from batonpass.harness.recordings.tools import HARMLESS, WAIT, editor_call
from batonpass.runtime.dialects.common import Fields, count, mapping, other, shell, string
from batonpass.runtime.dialects.outcomes import Outcome, exited, refused, unfinished

_BOOKKEEPING = ("system", "recall", "think", "null", "change_agent_state", "task_tracking", "condensation_request")
_OTHER_TOOLS = ("run_ipython", "browse", "browse_interactive", "delegate", "call_tool_mcp")


class OpenHands(Reader):
    format = "openhands"
    tools = HARMLESS | {"browse": "read"}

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
            self.skip(None)
        elif (call := str(row.get("cause"))) in self._open:
            self._open.remove(call)
            status = mapping(mapping(row.get("extras")).get("metadata")) or mapping(row.get("extras"))
            self.see_root(string(status, "working_dir"))
            yield self.returned(call, _outcome(row, status))

    def _action(self, row: Row, given: Row) -> Iterator[Event]:
        response = mapping(mapping(row.get("tool_call_metadata")).get("model_response"))
        yield from self.used(count(mapping(response.get("usage")), "prompt_tokens"))
        action = row["action"]
        if action == "message" and row.get("source") == "user":
            yield from self.heard(string(given, "content"))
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
            self.skip(action)


class OpenHandsOutput(OpenHands):
    row_is_a_run = True

    @staticmethod
    def recognises(row: Row) -> bool:
        return "trajectory" not in row and "history" in row and ("instance_id" in row or bool(_events(row)))

    def read(self, row: Row) -> Iterator[Event]:
        for event in _events(row):
            yield from super().read(event)


def _events(row: Row) -> list[Row]:
    """Older versions give pairs of an action and its observation."""
    history = row["history"] if isinstance(row.get("history"), list) else []
    return [event for item in history for event in rows_in(item if isinstance(item, list) else [item])]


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
    if type(code := status.get("exit_code")) is int:
        return unfinished(text) if code == -1 else exited(code, text)  # -1: still running.
    return Outcome(kind != "error" and not text.startswith("ERROR:"), text)
