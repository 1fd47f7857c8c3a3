"""CodeBuddy prints its server's status and message as its last line, and exits with 0 all the same."""

import re
from datetime import datetime

from batonpass.formats.wire import Cause
from batonpass.hosts.clients.failures import Failure, classify, last_lines

_PATTERNS = {
    Cause.LOGIN: r"^401 |^Authentication required",
    Cause.BALANCE: r"^402 |^4\d\d .*(exceeded your current quota|insufficient.(balance|quota)|余额不足)",
    Cause.USAGE_LIMIT: r"^429 ",
    Cause.SERVER_ERROR: r"^5\d\d |^(Connection error|Request timed out)",
}
_REQUEST_IDS = re.compile(r" \([0-9a-f]{32}/[\w-]+\)$")


def read(output: str, _code: int, now: datetime) -> Failure | None:
    return classify(_REQUEST_IDS.sub("", next(iter(last_lines(output)), "")), _PATTERNS, now)
