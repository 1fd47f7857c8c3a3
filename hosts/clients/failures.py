"""Why a client's process failed, and when a usage limit ends, from what it printed."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from attrs import frozen

from batonpass.formats.wire import Cause

LINE_CHARS = 1000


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
    """The last first, without colours or empty ones."""
    lines = re.sub(r"\x1b\[[\d;]*m", "", output).splitlines()
    return [line.strip()[:LINE_CHARS] for line in reversed(lines) if line.strip()]


def classify(error: str, patterns: Mapping[Cause, str], now: datetime) -> Failure | None:
    """The first pattern that is found gives the cause."""
    cause = next((cause for cause, pattern in patterns.items() if re.search(pattern, error, re.I)), None)
    if cause is None:
        return None
    return Failure(cause, error, reset_time(error, now) if cause is Cause.USAGE_LIMIT else None)


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_UNITS = {"ms": 0.001, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_SPAN = r"(\d{1,6}(?:\.\d{1,12})?) ?(ms|[dhms])[a-z]{0,6},? ?"
_AFTER = re.compile(rf"(?:resets?|retry|try again) (?:in|after) ((?:{_SPAN}){{1,4}})", re.I)
_AT = re.compile(
    rf"(?:resets?|try again)(?: at| on)? (?:(?P<weekday>{'|'.join(_DAYS)})[a-z]*,? )?"
    rf"(?:(?P<month>{'|'.join(_MONTHS)})[a-z]* (?P<day>\d\d?)[a-z]{{0,2}},? (?:\d{{4}},? )?)?(?:at )?"
    r"(?P<hour>1[0-2]|0?[1-9])(?::(?P<minute>[0-5]\d))?\s?(?P<half>[ap])m(?: \((?P<zone>[\w/+-]{1,40})\))?",
    re.I,
)
# A limit can outlast its stated end by a little. That time then means today, and not tomorrow.
_JUST_PAST = timedelta(minutes=30)


def reset_time(error: str, now: datetime) -> datetime | None:
    """A time without a zone is this machine's. None if it states none that can be read."""
    if found := re.search(r"\|(\d{10})$", error):
        return datetime.fromtimestamp(int(found[1]), now.tzinfo)
    if found := _AFTER.search(error):
        seconds = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_SPAN, found[1].lower()))
        return now + timedelta(seconds=min(seconds, 366 * 86_400))
    if not (found := _AT.search(error)):
        return None
    try:
        zone = ZoneInfo(found["zone"]) if found["zone"] else None
    except (LookupError, ValueError, OSError):
        return None
    return _next_time(found, now, zone)


def _next_time(found: re.Match[str], now: datetime, zone: tzinfo | None) -> datetime | None:
    hour = int(found["hour"]) % 12 + 12 * (found["half"].lower() == "p")
    # The seconds are not shown, so it may be the minute's last.
    today = now.astimezone(zone).replace(hour=hour, minute=int(found["minute"] or 0), second=59, tzinfo=zone)
    for day in (today + timedelta(days) for days in range(-1, 330)):
        if found["month"]:
            fits = (_MONTHS[day.month - 1], day.day) == (found["month"].lower(), int(found["day"]))
        else:
            fits = (found["weekday"] or "").lower() in ("", _DAYS[day.weekday()])
        if fits and (at := day.astimezone(now.tzinfo)) > now - _JUST_PAST:
            return at.replace(microsecond=0)
    return None
