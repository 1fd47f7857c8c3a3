"""Small helpers for the text of commands and reports."""

import re

from batonpass.engine.patterns import regex

# Control characters, Unicode's own line ends, and those that turn the direction of text.
_STEERING = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069"
STEERING = regex(f"[{_STEERING}]")
_STEERING_OR_INVALID = regex(rf"[{_STEERING}\ud800-\udfff\ufffe\uffff]")


def escaped(text: str, characters: re.Pattern[str]) -> str:
    """With those characters as escapes, which JSON also reads."""
    return characters.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def visible(text: str) -> str:
    """With nothing raw that would steer a terminal, or make XML or UTF-8 invalid."""
    return escaped(text, _STEERING_OR_INVALID)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
