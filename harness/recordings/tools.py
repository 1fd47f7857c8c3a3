"""Tool calls in formats that any agent may write: their names, and whether one without a status failed."""

import re

from batonpass.harness.recordings.reader import Row
from batonpass.hosts import all_hosts
from batonpass.hosts.clients.common import WAIT, Fields, Outcome, count, edit, other, shell, string

_OWN = "finish mark_task_complete submit task_tracker think wait"
DIALECTS = [host.dialect for host in all_hosts()]
HARMLESS = dict.fromkeys([*_OWN.split(), *(tool for dialect in DIALECTS for tool in dialect.TOOLS)], "read")

_SHELLS = ("bash", "bash_command", "execute_bash", "run_command", "terminal")
_EDITORS = ("str_replace_editor", "str_replace_based_edit_tool", "file_editor")


def call_fields(tool: str, given: Row) -> Fields:
    if tool in _SHELLS:
        command = string(given, "command", "keystrokes", "cmd").strip()
        return shell(command) if command else WAIT
    if tool in _EDITORS and string(given, "path"):
        return editor_call(given)
    known = (dialect.call_fields(tool, given) for dialect in DIALECTS)
    return next((fields for fields in known if fields["kind"] != "other"), other(tool, given))


def editor_call(given: Row) -> Fields:
    path = string(given, "path")
    match given.get("command"):
        case "view":
            return {"kind": "read", "path": path}
        case "create":
            return {"kind": "write", "path": path, "content": string(given, "file_text")}
        case "insert":
            return edit(path, "", string(given, "new_str", "insert_text")) | {
                "lines": [count(given, "insert_line")] * 2
            }
    return edit(path, string(given, "old_str"), string(given, "new_str", "content"))


TAIL_CHARS = 4_000
# Only what nothing but a failure prints, so that a doubt never becomes an alarm.
_FAILURE = re.compile(
    r"^(?:Traceback \(most recent call last\):|\w*(?:Error|Exception): |fatal: |FAILED |npm (?:ERR!|error) "
    r"|make(?:\[\d+\])?: \*\*\* |\S{1,200}:\d+:(?:\d+:)? (?:fatal )?error: |error(?:\[E\d+\])?: "
    r"|Your proposed edit has introduced new syntax error|No replacement was performed)"
    r"|: (?:command not found|No such file or directory|Permission denied)\r?$",
    re.MULTILINE,
)
_LISTING = re.compile(r"\s*(?:cat|head|tail|less|more|grep|rg|sed|nl|git (?:diff|log|show))\b")


def guessed(call: Fields, output: str) -> Outcome:
    """An error in a file that is being shown is not the call's."""
    shows_files = call["kind"] in ("read", "search") or _LISTING.match(call.get("command", ""))
    return Outcome(bool(shows_files) or not _FAILURE.search(output[-TAIL_CHARS:]), output)
