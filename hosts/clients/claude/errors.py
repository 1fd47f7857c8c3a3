"""Claude Code prints an error in place of the agent's answer, and exits with 1."""

from datetime import datetime

from batonpass.formats.wire import Cause
from batonpass.hosts.clients.failures import Failure, classify, last_lines

_PATTERNS = {
    Cause.LOGIN: r"^(Invalid API key|Invalid auth token|Not logged in|Failed to authenticate|API Error: 40[13]\b)"
    r"|^(OAuth token|Login expired|(Your s|S)ession (has )?expired)|· Please run /login$",
    Cause.BALANCE: r"^Credit balance is too low|^You['’](re out of|ve hit your .{0,20}spend limit)(?!.*resets)",
    Cause.USAGE_LIMIT: r"^You['’](ve hit your|ve reached your|re out of)|^[\w -]{0,20} limit reached"
    r"|^API Error: (429\b|Request rejected \(429\)|Rate limit|Server is temporarily limiting)",
    Cause.SERVER_ERROR: r"^(API Error: (?!4\d\d)|Request timed out|Unable to connect|Repeated 529)",
}
_WARNINGS = 3  # So many lines may follow it, such as one about a hook that failed.


def read(output: str, _code: int, now: datetime) -> Failure | None:
    return next(filter(None, (classify(line, _PATTERNS, now) for line in last_lines(output)[: _WARNINGS + 1])), None)
