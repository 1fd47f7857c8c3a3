"""The event streams of OpenHands before its SDK (V0)."""

from collections.abc import Iterator

from batonpass.harness.recordings.reader import Event, Reader, Row, exit_code_of
from batonpass.harness.recordings.tools import HARMLESS, WAIT, editor_call
from batonpass.hosts.clients.common import Fields, count, mapping, other, shell, string
from batonpass.hosts.clients.outcomes import Outcome, exited, refused, unfinished

# The framework and its evaluation harness write these as the user.
NUDGES = (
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
            yield from self.heard(text := string(given, "content"), human=not text.startswith(NUDGES))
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
    return command_outcome(status, text) or Outcome(kind != "error" and not text.startswith("ERROR:"), text)


def command_outcome(status: Row, text: str) -> Outcome | None:
    if (code := exit_code_of(status.get("exit_code"))) is None:
        return None
    return unfinished(text) if code == -1 else exited(code, text)  # -1: still running.
