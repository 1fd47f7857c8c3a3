"""Keeps people's text from being taken for a document's structure.

A value is written as it is, unless that could be misread: then it is written as a JSON string.
Separators count only outside quotes and backticks.
"""

import json
import re

from batonpass.engine.patterns import regex
from batonpass.engine.text import Text

NONE = Text("none", "无")

# Line breaks, terminal controls, no-break spaces, direction overrides and half characters.
_UNPRINTABLE = regex(r"[\x00-\x08\x0a-\x1f\x7f-\xa0\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
_SPAN = regex(r'"(?:[^"\\]|\\.)*+(")?|`[^`]*+(`)?')
_CODE = regex(r"`([^`]+)`|`` (.+) ``")
_NOTHING = regex(r"[(（]?(?:无|暂无|没有|none|n/a|-|—+)[)）]?[。.]?", re.IGNORECASE)
# What Windows' "Copy as path" gives: its backslashes are not escapes.
_WINDOWS_PATH = regex(r'"([A-Za-z]:\\(?!\\)[^"]*)"')


def as_string(value: str) -> str:
    """The value as a JSON string on one printable line."""
    string = _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))
    return string.replace(":", "\\u003a", 1) if _WINDOWS_PATH.fullmatch(string) else string


def printable(value: str) -> str:
    """The value, safe for one line of a card or a terminal."""
    return as_string(value) if _UNPRINTABLE.search(value) else value


def quote(value: str, *separators: re.Pattern[str]) -> str:
    """Write a value so that `unquote` gives it back, also after a `split` at any of the separators."""
    # The spaces stand for the neighbours that it will have in the line.
    bare = f" {mask(value)} "
    misread = (
        not value
        or unquote(value) != value
        or _UNPRINTABLE.search(value)
        or '"' in bare
        or "`" in bare
        or any(separator.search(bare) for separator in separators)
    )
    return as_string(value) if misread else value


def unquote(written: str) -> str:
    """The value that was meant: without its quotes or backticks, and empty for "none"."""
    written = written.strip()
    if _NOTHING.fullmatch(written):
        return ""
    if match := _CODE.fullmatch(written) or _WINDOWS_PATH.fullmatch(written):
        return match[match.lastindex or 0]
    if written.startswith('"'):
        try:
            return str(json.loads(written)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        except ValueError:
            pass  # It only starts with a quoted word.
    return written


def mask(line: str) -> str:
    """The line at the same length, with whatever is in quotes or backticks replaced by filler."""
    return _SPAN.sub(lambda span: "\ufffc" * len(span[0]) if span.lastindex else span[0], line)


def split(line: str, separator: re.Pattern[str]) -> list[str]:
    """The pieces between separators, still quoted."""
    pieces, start = [], 0
    for match in separator.finditer(mask(line)):
        pieces.append(line[start : match.start()])
        start = match.end()
    return [*pieces, line[start:]]


def cut(line: str, separator: re.Pattern[str]) -> tuple[str, str]:
    """What is before and after the first separator, still quoted."""
    match = separator.search(mask(line))
    return (line[: match.start()], line[match.end() :]) if match else (line, "")


def file_name_part(text: str) -> str:
    """The text with `_` for each character that a file system or a shell would trip over."""
    return "".join(c if c.isalnum() or c in "-_." or (not c.isascii() and c.isprintable()) else "_" for c in text)
