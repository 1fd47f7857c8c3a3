"""Turns files, however they were saved, into text and JSON values."""

import codecs
import json
import math
import re
from collections import Counter
from typing import Any

from batonpass.engine.errors import InputError

MAX_DOCUMENT_BYTES = 16 * 1024 * 1024
MAX_JSON_DEPTH = 100

# The mark of UTF-32 LE starts with that of UTF-16 LE, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_BINARY = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
# Accented letters come alone or in pairs inside words; Chinese characters are pairs that follow each other.
_DOUBLE_BYTE_RUN = re.compile(rb"[\x81-\xfe]{4}")
_DOUBLE_BYTE_ALONE = re.compile(rb"(?<![A-Za-z\x80-\xff])[\xa1-\xfe]{2}(?![A-Za-z\x80-\xff])")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_STRING = r'"(?:[^"\\]|\\.)*+"?'


def decode_text(data: bytes, name: str) -> str:
    """Read UTF-8, UTF-16, UTF-32, GB18030 or Windows-1252, with every line end as `\\n`."""
    if len(data) > MAX_DOCUMENT_BYTES:
        raise InputError(f"{name}: larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MiB for a document")
    text = _decode(data, name)
    if "\x00" in text:
        raise _not_text(name)
    return text.lstrip("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes, name: str) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return _decode_strictly(data, encoding, name)
    if b"\x00" in data:
        text = _decode_wide(data)
    elif (text := _attempt(data, "utf-8")) is not None:
        return text
    elif _is_mostly_utf8(data):
        return _decode_strictly(data, "utf-8", name)
    else:
        text = _decode_legacy(data)
    if text is None or _BINARY.search(text):
        raise _not_text(name)
    return text


def _not_text(name: str) -> InputError:
    return InputError(f"{name}: binary data (such as a NUL byte), or text in an unknown encoding; save it as UTF-8")


def _attempt(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return None


def _decode_strictly(data: bytes, encoding: str, name: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding).count("\n") + 1
        raise InputError(f"{name}: line {line}: damaged or cut-off {encoding.upper()} text") from None


def _count(text: str, encoding: str) -> int:
    """How many of the characters the encoding has."""
    return len(text.encode(encoding, "ignore").decode(encoding))


def _decode_wide(data: bytes) -> str | None:
    # Almost any bytes are valid UTF-16, but only the right reading has line ends, digits and punctuation.
    readings = (text for encoding in _WIDE if (text := _attempt(data, encoding)) and "\x00" not in text)
    best = max(readings, key=lambda text: _count(text, "ascii"), default=None)
    return best if best and _count(best, "ascii") * 20 >= len(best) else None


def _is_mostly_utf8(data: bytes) -> bool:
    text = data.decode("utf-8", "replace")
    damaged = text.count("\ufffd")
    return len(text) - _count(text, "ascii") - damaged > 2 * damaged


def _decode_legacy(data: bytes) -> str | None:
    chinese = _attempt(data, "gb18030")
    if _DOUBLE_BYTE_RUN.search(data):
        return chinese if chinese and _is_everyday_chinese(chinese) else None
    if chinese and _DOUBLE_BYTE_ALONE.search(data):
        return chinese
    return _attempt(data, "cp1252") or chinese


def _is_everyday_chinese(text: str) -> bool:
    # Other double-byte encodings also decode as GB18030, into rare characters.
    plain = _count(text, "ascii")
    return (_count(text, "gb2312") - plain) * 2 >= len(text) - plain


class _Refused(ValueError):
    """Python reads it, but it cannot be written back as the same JSON."""

    def __init__(self, token: str, reason: str) -> None:
        super().__init__(reason)
        self.token = token


def _finite(token: str) -> float:
    number = float(token)
    if not math.isfinite(number):
        raise _Refused(token, f"{token[:40]} is not a number that JSON can hold")
    return number


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise _Refused("", f"the key {key[:40]!r} is given twice in one object")
    return members


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)
_UNIQUE_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite, object_pairs_hook=_unique)


def load_json(text: str, name: str, *, unique_keys: bool = False) -> Any:
    """Parse JSON into a value that can be stored and printed: finite, shallow, and without half characters.

    Give `unique_keys` for a file that will be rewritten, where a repeated key would lose data.
    """
    text = text.removeprefix("\ufeff")
    too_deep = f"{name}: JSON nested deeper than the limit of {MAX_JSON_DEPTH} levels"
    try:
        value = (_UNIQUE_DECODER if unique_keys else _DECODER).decode(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}: line {error.lineno}: not valid JSON: {_explain(error)}") from None
    except _Refused as error:
        raise InputError(f"{name}: {_place_of(error.token, text)}{error}") from None
    except RecursionError:
        raise InputError(too_deep) from None
    except ValueError:
        raise InputError(f"{name}: a number has too many digits") from None
    if text.count("[") + text.count("{") > MAX_JSON_DEPTH and _is_too_deep(value):
        raise InputError(too_deep)
    if _ESCAPED_SURROGATE.search(text) or (not text.isascii() and _SURROGATE.search(text)):
        return json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    return value


def _explain(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].lstrip()
    if not after:
        return "it ends too early" if before else "it is empty"
    if (before.endswith(",") and after[0] in "]}") or "trailing comma" in error.msg:
        return "remove the comma before the closing bracket"
    if after.startswith(("//", "/*", "#")):
        return "comments are not allowed"
    if after.startswith("```"):
        return "remove the Markdown fence around it"
    if after[0] in "“”‘’'：，":
        return f"{after[0]} at column {error.colno}; use plain double quotes, colons and commas"
    if "escape" in error.msg:
        return f"a lone backslash at column {error.colno}; write \\\\ or /"
    return f"{error.msg.removesuffix(' at')} at column {error.colno}"


def _place_of(token: str, text: str) -> str:
    if token:
        for match in re.finditer(rf"{_STRING}|[-+.\w]+", text):
            if match[0] == token:
                line = text.count("\n", 0, match.start()) + 1
                return f"line {line}: "
    return ""


def _is_too_deep(value: object) -> bool:
    level: list[Any] = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_JSON_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return False
    return True
