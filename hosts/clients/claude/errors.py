"""Claude Code prints an error in place of the agent's answer, and exits with 1.

That answer may be about errors too, so a line counts only if it begins as one does.
"""

import re
from datetime import datetime

from attrs import evolve

from batonpass.formats.wire import Cause
from batonpass.hosts.clients.failures import Failure, classify, last_lines

_ENDS = r"(?=$|[.!|:,]| ?[·∙•(—–-]| for (this|your|the)\b)"  # Where a sentence of the agent's would go on.
_PATTERNS = {
    Cause.LOGIN: r"^(Invalid API key|Invalid auth token|Not logged in|Failed to authenticate|API Error: 40[13]\b)"
    r"|^(OAuth token|Login expired|(Your s|S)ession (has )?expired)|· Please run /login$"
    r"|^API Error: .*\bauthentication_error",
    Cause.BALANCE: r"^(API Error: .*|Your )?credit balance is too low|^API Error: (402\b|.*\bbilling_error)"
    r"|^You(['’]re out of|(['’]ve| have) hit your .{0,20}spend limit)(?!.*resets)",
    Cause.USAGE_LIMIT: r"^You((['’]ve| have) (hit|reached) your|['’]re out of)"
    rf"|^(?!.{{0,20}}(context|token|turn|size|time) limit)(\w[\w-]* ){{1,3}}limit (reached|exceeded){_ENDS}"
    r"|^API Error: (429\b|Request rejected \(429\)|Rate limit|Server is temporarily limiting)"
    r"|^API Error: .*(\brate_limit_error|reached your .{0,30}usage limit|usage limit (reached|exceeded))",
    Cause.SERVER_ERROR: r"^(API Error: (?!4\d\d)|Request timed out|Unable to connect|Repeated 529)",
}
# The API's own answer: a status or a type of error, and then no sentence about it.
_FROM_THE_API = re.compile(
    rf"([45]\d\d|(rate_limit|overloaded|api|authentication|billing)_error)({_ENDS}| \{{| \w+_error{_ENDS}"
    rf"| (Too Many Requests|Rate limit\w*( exceeded| reached)?|Overloaded|Unauthorized|Internal Server Error){_ENDS})",
    re.I,
)
_WARNINGS = 3  # So many lines may follow it, such as one about a hook that failed.


def read(output: str, _code: int, now: datetime) -> Failure | None:
    for line in last_lines(output)[: _WARNINGS + 1]:
        error = line.removeprefix("Error: ")
        if error != line and _FROM_THE_API.match(error):
            error = f"API Error: {error}"
        if failure := classify(error, _PATTERNS, now):
            return evolve(failure, error=line)
    return None
