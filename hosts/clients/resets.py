"""When a usage limit ends, from the words of a client's error."""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_UNITS = {"ms": 0.001, "w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
# Hours from UTC. CST, IST and BST each name several zones, so they are read only as this machine's own.
_OFFSETS = {"Z": 0, "UTC": 0, "GMT": 0, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CDT": -5, "EST": -5, "EDT": -4}
_OFFSETS |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
_REGIONS = {"PT": "America/Los_Angeles", "MT": "America/Denver", "CT": "America/Chicago", "ET": "America/New_York"}

OPENING = r"(?:resets?|retry|try again)"
_SPAN = r"(\d{1,6}(?:\.\d{1,12})?|\ban?\b) ?(ms|milli|[wdhms])(?!onth)[a-z]{0,7},? ?(?:and )?"
_AFTER = re.compile(rf"{OPENING} (?:in|after) (?:about |~)?((?:{_SPAN}){{1,5}})", re.I)
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DATE = (
    r"(?P<relative>today|tomorrow)|(?P<iso>\d{4}-\d\d-\d\d)"
    rf"|(?:(?P<month>{_MONTH}) (?P<day>\d\d?)(?:st|nd|rd|th)?\b|(?P<day_first>\d\d?)[a-z]{{0,2}} (?P<then>{_MONTH}))"
    r"(?:,? (?P<year>\d{4}))?"
)
_CLOCK = (
    r"(?P<hour>2[0-3]|[01]?\d)(?=:[0-5]\d|\s?[ap]\.?m\b)(?::(?P<minute>[0-5]\d))?(?::[0-5]\d(?:\.\d+)?)?"
    r"(?:\s?(?P<half>[ap])\.?m\b(?:\.(?= \())?)?"
)
_OFFSET = r"(?:UTC|GMT)? ?([+-])(\d\d?)(?::?([0-5]\d))?"
_ZONE = (
    r" ?\((?P<bracketed>[\w/+: -]{1,40})\)"
    r"| ?(?P<bare>(?:(?:UTC|GMT) ?)?[+-]\d[\d:]{0,4}|[a-z]+/[\w/+-]{1,40}|utc\b|(?-i:Z|[A-Z]{1,4}T)\b)"
)
_AT = re.compile(
    rf"{OPENING}(?: at| on| after)?:? (?:(?P<weekday>{'|'.join(_DAYS)})[a-z]*,? )?(?:(?:{_DATE})(?:,? |T))?(?:at )?"
    rf"{_CLOCK}(?P<early> tomorrow)?(?:{_ZONE})?(?P<late>,? tomorrow)?",
    re.I,
)
# A limit can outlast its stated end by a little. That time then means today, and not tomorrow.
_JUST_PAST = timedelta(minutes=30)


def reset_time(error: str, now: datetime) -> datetime | None:
    """A time without a zone is this machine's. None if it states none that can be read."""
    if found := re.search(r"\|(\d{10})$", error):
        return datetime.fromtimestamp(int(found[1]), now.tzinfo)
    if found := _AFTER.search(error):
        spans = re.findall(_SPAN, found[1].lower())
        seconds = sum((1 if count[0] == "a" else float(count)) * _UNITS.get(unit, 0.001) for count, unit in spans)
        return now + timedelta(seconds=min(seconds, 366 * 86_400))
    if not (found := _AT.search(error)):
        return None
    try:
        return _next_time(found, now, _zone(found["bracketed"] or found["bare"], now))
    except (LookupError, ValueError, OverflowError, OSError):  # No such zone, or no such day.
        return None


def _zone(name: str | None, now: datetime) -> tzinfo | None:
    if not name:
        return None
    if offset := re.fullmatch(_OFFSET, name, re.I):
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(ahead if offset[1] == "+" else -ahead)
    if name.upper() in _OFFSETS:
        return timezone(timedelta(hours=_OFFSETS[name.upper()]))
    return None if name == now.astimezone().tzname() else ZoneInfo(_REGIONS.get(name, name))


def _next_time(found: re.Match[str], now: datetime, zone: tzinfo | None) -> datetime | None:
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].lower() == "p")
    # The seconds are seldom shown, so it may be the minute's last.
    clock, today = time(hour, int(found["minute"] or 0), 59, tzinfo=zone), now.astimezone(zone).date()

    def on(day: date) -> datetime:
        return datetime.combine(day, clock).astimezone(now.tzinfo)

    if stated := _stated_day(found, today):
        return on(stated)
    month_and_day, weekday = _month_and_day(found), (found["weekday"] or "").lower()
    for day in (today + timedelta(days) for days in range(-1, 330)):
        fits = (day.month, day.day) == month_and_day if month_and_day else weekday in ("", _DAYS[day.weekday()])
        if fits and on(day) > now - _JUST_PAST:
            return on(day)
    return None


def _stated_day(found: re.Match[str], today: date) -> date | None:
    """None where the words fit several days."""
    if found["iso"]:
        return date.fromisoformat(found["iso"])
    if found["year"] and (month_and_day := _month_and_day(found)):
        return date(int(found["year"]), *month_and_day)
    relative = (found["relative"] or found["early"] or found["late"] or "").lower()
    return today + timedelta(days="tomorrow" in relative) if relative else None


def _month_and_day(found: re.Match[str]) -> tuple[int, int] | None:
    month = found["month"] or found["then"]
    return (_MONTHS.index(month[:3].lower()) + 1, int(found["day"] or found["day_first"])) if month else None
