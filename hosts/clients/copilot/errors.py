"""Copilot CLI prints the agent's words, then its error in a paragraph of its own, then the session's figures."""

import re
from datetime import datetime

from batonpass.formats.wire import Cause
from batonpass.hosts.clients.failures import LINE_CHARS, Failure, classify, last_lines

_PATTERNS = {
    Cause.LOGIN: r"^(Error: )?(Authentication failed|No authentication information)|(^|Last error: )401 ",
    Cause.BALANCE: r"^You've (run out of your included|reached (the spending|your additional usage))|^402 ",
    Cause.USAGE_LIMIT: r"(^|Last error: )(429 |(Sorry, )?You've (hit|reached) [\w ]{1,30} rate limit)",
    Cause.SERVER_ERROR: r"^Failed to get response from the AI model|^5\d\d |^Could not connect to",
}
# The session's figures, and the advice that follows a missing login.
_AFTER = re.compile(r"(?:Changes|Duration|Resume) {2,}\S|Copilot can be authenticated|To authenticate, you can")


def read(output: str, code: int, now: datetime) -> Failure | None:
    blocks = (" ".join(reversed(last_lines(block))) for block in re.split(r"\n\s*\n", output)[::-1])
    error = next((block for block in blocks if block and not _AFTER.match(block)), "")
    return classify(error[:LINE_CHARS], _PATTERNS, now) if code else None
