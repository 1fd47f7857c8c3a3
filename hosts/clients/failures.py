"""Why a client's process failed, from what it printed."""

import re
from collections.abc import Mapping
from datetime import datetime

from attrs import frozen

from batonpass.formats.wire import Cause
from batonpass.hosts.clients.resets import OPENING, reset_time

LINE_CHARS = 1000
_RESET_BELOW = re.compile(
    rf"\n[ \t·∙•]{{0,20}}(?=(?:please |or |it |(?:your |the )?(?:\w+ )?(?:limit|quota) )?(?:will )?{OPENING}"
    r"(?: at| on| in| after)?:? (?:\d|an? |about |to(?:day|morrow)|\w{3,9},? (?:at )?\d))",
    re.I,
)


@frozen
class Failure:
    cause: Cause
    error: str
    resets_at: datetime | None = None

    def fields(self) -> dict[str, str]:
        """For `client_ended` and `launch_failed`."""
        reset = {"resets_at": self.resets_at.isoformat()} if self.resets_at else {}
        return {"cause": self.cause.value, "error": self.error, **reset}


def last_lines(output: str) -> list[str]:
    """The last first, without colours or empty ones. One that gives the time of a reset belongs to the one above."""
    plain = (line.strip() for line in re.sub(r"\x1b\[[\d;]*m", "", output).splitlines())
    lines = _RESET_BELOW.sub(" · ", "\n".join(filter(None, plain))).splitlines()
    return [line[:LINE_CHARS] for line in reversed(lines)]


def classify(error: str, patterns: Mapping[Cause, str], now: datetime) -> Failure | None:
    """The first pattern that is found gives the cause."""
    cause = next((cause for cause, pattern in patterns.items() if re.search(pattern, error, re.I)), None)
    if cause is None:
        return None
    return Failure(cause, error, reset_time(error, now) if cause is Cause.USAGE_LIMIT else None)
