"""Codex prints the agent's words and each command's output too, so only its very last line counts as its error."""

import re
from datetime import datetime
from itertools import dropwhile

from batonpass.formats.wire import Cause
from batonpass.hosts.clients.failures import Failure, classify, last_lines

_PATTERNS = {
    Cause.LOGIN: r"^unexpected status 401|sign in again|^Missing environment variable",
    Cause.BALANCE: r"^Quota exceeded|^unexpected status 402|out of credits|spend cap|^To use Codex with",
    Cause.USAGE_LIMIT: r"hit your usage limit|status:? 429|rate limit",
    Cause.SERVER_ERROR: r"status:? 5\d\d|high demand|at capacity|stream disconnected|connection failed|timed out",
}
# The count of tokens, the hook at the session's end, and lines of its own log.
_FOLLOWS = re.compile(r"tokens used|[\d,.\s]+|hook: SessionEnd.*|\d{4}-\d\d-\d\dT\S+ +[A-Z]+ codex.*")


def read(output: str, _code: int, now: datetime) -> Failure | None:
    last = next(dropwhile(_FOLLOWS.fullmatch, last_lines(output)), "")
    return classify(last.removeprefix("ERROR: "), _PATTERNS, now) if last.startswith("ERROR: ") else None
