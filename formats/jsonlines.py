"""Streams JSON values, one a line, however the file was saved."""

import io
from collections.abc import Callable, Iterator
from typing import IO, Any

from batonpass.engine.decoding import encoding_of, load_json, to_text
from batonpass.engine.errors import InputError
from batonpass.engine.patterns import regex

MAX_LINE_BYTES = 64 * 1024 * 1024
_LOCATION = regex(r"^: (line \d+: )?")


def read_json_lines(stream: IO[bytes], load: Callable[[str, str], Any] = load_json) -> Iterator[tuple[int, Any]]:
    """Each line's number, and its value or the `InputError` that it gave. Blank lines are passed over.

    It never waits for more than the line that it yields, so the other end may be a program that waits for a reply.
    """
    for number, line in enumerate(_lines(stream), 1):
        if line is None:
            yield number, InputError(f"longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
            continue
        try:
            text = line if isinstance(line, str) else to_text(line, "")
            if text.strip(" \t\r\n\ufeff\u3000\xa0\x1a"):
                yield number, load(text, "")
        except InputError as error:
            yield number, InputError(_LOCATION.sub("", str(error)))


def _lines(stream: IO[bytes]) -> Iterator[bytes | str | None]:
    buffered: Any = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
    # A line end takes several bytes in UTF-16 and UTF-32, so those are decoded before they are split.
    encoding = encoding_of(buffered.peek(4)[:4])
    wide = encoding in ("utf-16", "utf-32")
    source: Any = io.TextIOWrapper(buffered, encoding, errors="replace") if wide else buffered
    end = "\n" if wide else b"\n"
    while line := source.readline(MAX_LINE_BYTES + 1):
        if len(line) <= MAX_LINE_BYTES or line.endswith(end):
            # No JSON string holds a raw carriage return, so these are lines that end with nothing else.
            yield from line.splitlines() if not wide and b"}\r{" in line else (line,)
            continue
        while line and not line.endswith(end):
            line = source.readline(1 << 20)
        yield None
