"""The JSON records in a file, however they are laid out."""

import re
from collections.abc import Generator, Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from batonpass.engine.decoding import decode_text, load_json
from batonpass.engine.errors import InputError
from batonpass.formats.jsonlines import MAX_LINE_BYTES, read_json_lines
from batonpass.harness.recordings.recording import Numbered

SAMPLED_LINES = 12
_BETWEEN_RECORDS = re.compile(r"\}(?=[ \t]*[\r\n]\s*\{)")  # As `jq .` prints them.
_STRING_OR_NON_NUMBER = re.compile(r'("(?:[^"\\]|\\.)*+"?)|NaN|-?Infinity')


def read_records(path: Path) -> Generator[Numbered, None, None]:
    """A value a line, streamed; else values over many lines. The items of a single array are its records."""
    try:
        if path.exists() and not path.is_file():
            raise InputError("not a regular file; save the run to one first")
        with path.open("rb") as stream:
            lines = read_json_lines(stream, _load)
            head = list(islice(lines, 2))
            if head and isinstance(head[0][1], InputError) and "limit" not in str(head[0][1]):
                head += islice(lines, SAMPLED_LINES)
                yield from chain(head, lines) if _mostly_records(head[1:]) else _items(_whole(path))
            elif len(head) == 1 and isinstance(head[0][1], list):
                yield from _items(head[0][1])
            else:
                yield from chain(head, lines)
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None


def _mostly_records(lines: Sequence[Numbered]) -> bool:
    return 2 * sum(isinstance(row, dict) for _, row in lines) > len(lines)


def _load(text: str, name: str) -> Any:
    """Python's own writer leaves NaN and Infinity in statistics, which is no reason to lose a run."""
    try:
        return load_json(text, name)
    except InputError:
        if "NaN" not in text and "Infinity" not in text:
            raise
    return load_json(_STRING_OR_NON_NUMBER.sub(lambda found: found[1] or "null", text), name)


def _whole(path: Path) -> Any:
    with path.open("rb") as stream:
        data = stream.read(MAX_LINE_BYTES + 1)
    if len(data) > MAX_LINE_BYTES:
        raise InputError(
            f"not one JSON value a line, and past the limit of {MAX_LINE_BYTES >> 20} MiB for a whole file"
        )
    try:
        text, joins = _BETWEEN_RECORDS.subn("},", _decoded(data))
        return _load(f"[{text}]" if joins and not text.lstrip().startswith("[") else text, "")
    except InputError as error:
        raise InputError(str(error).removeprefix(": ")) from None


def _decoded(data: bytes) -> str:
    try:
        return decode_text(data, "") if b"\0" in data else data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return decode_text(data, "")


def _items(value: object) -> Iterable[Numbered]:
    return ((None, item) for item in (value if isinstance(value, list) else [value]))
