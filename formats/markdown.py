"""Labels, headings and bullets as people type them.

These documents are only loosely Markdown: "•" is a bullet and "##目标" a heading, while the `*` in a command is no
emphasis. So they are read line by line, and values are never interpreted.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from batonpass.engine.errors import InputError
from batonpass.engine.patterns import regex
from batonpass.engine.text import Text

MAX_LINES = 200_000

_LONGEST_LABEL = 80
_BULLET = regex(r"\s*+(?:[-*+–—]\s+|-(?=[^\x00-\x7f])|[•·●○◦▪・－]\s*|\d{1,3}(?:[.)]\s+|[、）．]\s*))(?:\[[ xX]\]\s+)?")
_HEADING = regex(r"\s*+(#{1,6})(?!#)")
_FENCE = regex(r"\s*+(?:`{3,}+[^`]*|~{3,}.*)")
_RULE = regex(r"\s*+([-=*_])(?:\s*+\1){2,}+\s*")
_COLON = regex(r"[:：]")
_DECORATION = regex(r"\(.*?\)|^[\W\d_]*[一二三四五六七八九十]+[、.]|[\W\d_]")


def error_at(name: str, line: int, reason: str) -> InputError:
    return InputError(f"{name}: line {line}: {reason}")


def lines_of(text: str, name: str) -> list[str]:
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{name}: longer than the limit of {MAX_LINES:,} lines for a Markdown document")
    # Text pasted from a web page has no-break spaces, which would spoil a command unseen.
    return [line.rstrip() for line in text.removeprefix("\ufeff").replace("\xa0", " ").split("\n")]


def heading_level(line: str) -> int:
    """0 if the line is no heading."""
    match = _HEADING.match(line)
    return len(match[1]) if match else 0


def is_fence(line: str) -> bool:
    return bool(_FENCE.fullmatch(line))


def is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line))


def is_bullet(line: str) -> bool:
    return bool(_BULLET.match(line))


def without_bullet(line: str) -> str:
    match = _BULLET.match(line)
    return line[match.end() if match else 0 :].strip()


def indent_of(line: str) -> int:
    wide = line.expandtabs(4)
    return len(wide) - len(wide.lstrip())


@lru_cache(maxsize=1024)
def essence(label: str) -> str:
    """A label without its bullet, number, emphasis, emoji, remark in brackets, spaces and case."""
    return _DECORATION.sub("", unicodedata.normalize("NFKC", label)).casefold()


def either(text: Text, *more: str) -> str:
    """A pattern for the text in either language."""
    return "(?:{})".format("|".join(re.escape(form) for form in (text.en, text.zh, *more)))


def inline_label(text: Text, *more: str, after: str) -> re.Pattern[str]:
    """Finds a label in the middle of a line, with the punctuation (`after`, a pattern) that leads to it."""
    return regex(rf"(?:{after})\s{{0,8}}\**{either(text, *more)}\**\s?[:：=](?:\*\*(?=\s))?", re.IGNORECASE)


class Labels:
    """Recognises the lines that start with one of a document's labels, in either language."""

    def __init__(self, labels: Mapping[str, Text], **synonyms: tuple[str, ...]) -> None:
        self._fields = {
            essence(form): field
            for field, label in labels.items()
            for form in (label.en, label.zh, *synonyms.get(field, ()))
        }

    def read(self, line: str) -> tuple[str, str] | None:
        """The field, and what follows its colon. A label alone on its line needs no colon."""
        colon = _COLON.search(line, 0, _LONGEST_LABEL)
        label, value = (line[: colon.start()], line[colon.end() :]) if colon else (line, "")
        field = self._fields.get(essence(label)) if len(label) <= _LONGEST_LABEL else None
        if field is None:
            return None
        for emphasis in ("**", "__"):
            if label.count(emphasis) % 2:
                value = value.removeprefix(emphasis) if value.startswith(emphasis) else value.removesuffix(emphasis)
        return field, value.strip()
