"""Whether a call failed, in formats that record no status."""

import re

from batonpass.hosts.clients.common import Fields
from batonpass.hosts.clients.outcomes import Outcome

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
