"""How a call ended, as the fields of a `tool_result`."""

import re

from batonpass.runtime.dialects.common import Fields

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


def ended(ok: bool, output: str) -> Fields:
    return {"ok": ok, "output": output}


def exited(code: int, output: str) -> Fields:
    return {"ok": code == 0, "output": output, "exit_code": code}


def unfinished(output: str) -> Fields:
    """Interrupted, or still running: neither evidence nor a failure."""
    return {"ok": False, "output": output, "interrupted": True}


def refused(output: str) -> Fields:
    return {"ok": False, "output": output, "refused": True}


def guessed(call: Fields, output: str) -> Fields:
    """For formats that record no status. An error in a file that is being shown is not the call's."""
    shows_files = call["kind"] in ("read", "search") or _LISTING.match(call.get("command", ""))
    return ended(bool(shows_files) or not _FAILURE.search(output[-TAIL_CHARS:]), output)
