"""Gemini CLI prints the agent's words too, so only its very last message counts as its error."""

import re
from datetime import datetime

from batonpass.formats.wire import Cause
from batonpass.hosts.clients.failures import LINE_CHARS, Failure, classify, last_lines

_PATTERNS = {
    Cause.LOGIN: r"Status: (401|UNAUTHENTICATED)|API key (not valid|expired)",
    Cause.BALANCE: r"credits are depleted|Status: 402",
    Cause.USAGE_LIMIT: r"Status: (429|RESOURCE_EXHAUSTED)|exhausted your|exceeded your current quota",
    Cause.SERVER_ERROR: r"Status: (5\d\d|UNAVAILABLE|INTERNAL)|fetch failed",
}
_NOT_LOGGED_IN = 41
_OPENING = re.compile(r"An unexpected critical error occurred: ?|\[API Error: ")
_CLOSING = re.compile(r"\(Status: \w+\)\]?$")
_MOST_LINES = 8  # A quota's message lists each limit on a line of its own.


def read(output: str, code: int, now: datetime) -> Failure | None:
    lines = last_lines(output)
    if code == _NOT_LOGGED_IN:
        return Failure(Cause.LOGIN, "".join(lines[:1]))
    for count, line in enumerate(lines[: _MOST_LINES if lines and _CLOSING.search(lines[0]) else 1]):
        if opening := _OPENING.match(line):
            error = " ".join(reversed(lines[: count + 1]))[opening.end() :]
            return classify(error[: 2 * LINE_CHARS], _PATTERNS, now)
    return None
