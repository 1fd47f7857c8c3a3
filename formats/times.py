"""Dates and times as people spell them."""

import re
import unicodedata
from datetime import datetime

from batonpass.engine.patterns import regex

MINUTE_FORMAT = "%Y-%m-%d %H:%M"

_LONGEST_TIME = 60
_TO_THE_MINUTE = regex(r"\d{4}-\d\d-\d\d \d\d:\d\d")
_YEAR_FIRST = regex(r"\d{4}")
_RESPELLINGS = (
    (r"(\d+)\s*年\s*(\d+)\s*月\s*(\d+)\s*[日号]?", r"\1-\2-\3 "),
    (r"\(?(?:星期|周)[一二三四五六日天]\)?", ""),
    (r"(\d+)\s*[时点]\s*(\d+)\s*分?", r"\1:\2"),
    (r"(?:下午|晚上)\s*([\d:]+)", r"\1 PM"),
    (r"(?:上午|早上|凌晨)\s*([\d:]+)", r"\1 AM"),
    # dateutil follows POSIX, where UTC+8 is west of Greenwich.
    (r"(?:UTC|GMT)(?=[-+])", ""),
)


def read_time(written: str) -> datetime | None:
    """None unless it names one whole date: 01/02/2026 names two."""
    if len(written) > _LONGEST_TIME:
        return None
    text = unicodedata.normalize("NFKC", written).strip()
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    from dateutil import parser

    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)
    day_first = not _YEAR_FIRST.match(text)
    try:
        # A date that is partial or ambiguous comes out differently under different assumptions.
        one = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=_known_offset)
        other = parser.parse(text, default=datetime(2004, 3, 3), dayfirst=day_first, tzinfos=_known_offset)
        return one if one.isoformat() == other.isoformat() else None
    except (ValueError, OverflowError):
        return None


def _known_offset(_name: str | None, seconds: int | None) -> int | None:
    # An abbreviation such as CST names several zones, so only a numeric offset counts.
    return seconds


def to_the_minute(written: str) -> str:
    """As YYYY-MM-DD HH:MM, for times that are only shown; one that cannot be read stays as it was written."""
    moment = None if _TO_THE_MINUTE.match(written) else read_time(written)
    return moment.strftime(MINUTE_FORMAT) if moment else written
