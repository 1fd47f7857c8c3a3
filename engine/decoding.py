"""Turns files, however they were saved, into text and JSON values."""

import json
import math
import re
from collections import Counter
from typing import Any

from batonpass.engine.errors import InputError
from batonpass.engine.patterns import regex

MAX_DOCUMENT_BYTES = 16 * 1024 * 1024
MAX_JSON_DEPTH = 100

# What the library may find, and the codec for each. Where a wide encoding or UTF-8 fits, it wins.
_UNICODE = {"utf_8": "utf-8", "utf_16": "utf-16", "utf_32": "utf-32"}
# Most damaged UTF-8 passes for GB18030 or Windows-1252, so only everyday Chinese is asked for and read.
# Windows-1252 is listed so that it is not taken for Chinese.
_LEGACY = {"gb2312": "gb18030", "cp1252": "utf-8"}
_SURROGATE = regex(r"[\ud800-\udfff]")
_ESCAPED_SURROGATE = regex(r"\\u[dD][89a-fA-F]")
_STRING = r'"(?:[^"\\]|\\.)*+"?'


def encoding_of(data: bytes) -> str:
    """The codec to read `data` with. What is in no supported encoding counts as UTF-8, and fails as such."""
    if data.isascii():
        return "utf-8"  # Nothing to tell apart. This spares `feed` a tenth of its time, and start-up an import.
    from charset_normalizer import from_bytes

    codecs = _UNICODE | _LEGACY
    # No threshold: text that looks odd is still text.
    matches = from_bytes(data, cp_isolation=list(codecs), threshold=math.inf, preemptive_behaviour=False)
    best = min(matches, key=lambda match: match.encoding not in _UNICODE, default=None)
    return codecs[best.encoding] if best else "utf-8"


def to_text(data: bytes, name: str) -> str:
    """Read UTF-8, UTF-16 or UTF-32 with a byte order mark, or simplified Chinese in GBK."""
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        cause = "binary data, damaged text or an unsupported encoding"
        raise InputError(f"{name}: line {line}: {cause}; save it as UTF-8") from None
    if "\x00" in text:
        raise InputError(f"{name}: binary data (a NUL byte), or UTF-16 without a byte order mark; save it as UTF-8")
    return text.lstrip("\ufeff")


def decode_text(data: bytes, name: str) -> str:
    """A document's text, with every line end as `\\n`."""
    if len(data) > MAX_DOCUMENT_BYTES:
        raise InputError(f"{name}: larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MiB for a document")
    return to_text(data, name).replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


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
