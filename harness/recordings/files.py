"""Finds the runs in files and folders, and tells their format by what they hold."""

import os
import re
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

from batonpass.engine.decoding import decode_text, load_json
from batonpass.engine.errors import InputError
from batonpass.harness.recordings.atif import Atif
from batonpass.harness.recordings.claude import Claude
from batonpass.harness.recordings.codex import Codex
from batonpass.harness.recordings.events import Events
from batonpass.harness.recordings.gemini import Gemini
from batonpass.harness.recordings.mini_swe_agent import MiniSweAgent
from batonpass.harness.recordings.openhands import OpenHands, OpenHandsOutput
from batonpass.harness.recordings.reader import Reader
from batonpass.harness.recordings.recording import Numbered, Recording
from batonpass.harness.recordings.swe_agent import SweAgent
from batonpass.runtime.dialects.common import string
from batonpass.runtime.jsonlines import MAX_LINE_BYTES, read_json_lines

READERS = (Claude, Codex, Gemini, Atif, MiniSweAgent, SweAgent, OpenHandsOutput, OpenHands, Events)
SUFFIXES = (".jsonl", ".ndjson", ".json", ".traj")
SNIFFED_RECORDS = 200
_BETWEEN_RECORDS = re.compile(r"^\}(?=\s*\{)", re.MULTILINE)  # As `jq .` prints them.


class NotARun(InputError):
    """The file is well-formed, but holds something else."""


def files_under(folder: Path) -> Iterator[Path | OSError]:
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(set(folders) - {".git", "node_modules", "__MACOSX"})
        yield from (Path(parent, name) for name in sorted(names) if _may_be_run(name))
    yield from errors


def _may_be_run(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) and not name.startswith("._")


def open_runs(path: Path) -> Generator[Recording, None, None]:
    """The file is open until this ends, so read each run before asking for the next."""
    with closing(_records(path)) as records:
        reader, rows = _detect(records)
        if not reader.row_is_a_run:
            yield Recording(str(path), reader(), rows)
            return
        first = list(islice(rows, 2))
        for place, (line, row) in enumerate(chain(first, rows), 1):
            label = (isinstance(row, Mapping) and string(row, "instance_id")) or place
            if isinstance(row, Mapping) and not reader.recognises(row):
                row = InputError(f"not a run of {reader.format}")
            if len(first) == 1:
                yield Recording(str(path), reader(), [(None, row)])
            else:
                yield Recording(f"{path}#{label}", reader(), [(line, row)])


def _detect(records: Iterator[Numbered]) -> tuple[type[Reader], Iterator[Numbered]]:
    head: list[Numbered] = []
    for line, row in islice(records, SNIFFED_RECORDS):
        head.append((line, row))
        if isinstance(row, Mapping) and (reader := next((each for each in READERS if each.recognises(row)), None)):
            return reader, chain(head, records)
    for line, row in head:
        if isinstance(row, InputError):
            raise InputError(f"line {line}: {row}")
    formats = ", ".join(dict.fromkeys(reader.format for reader in READERS))
    raise NotARun(f"no run in a known format ({formats})" if head else "the file is empty")


def _records(path: Path) -> Generator[Numbered, None, None]:
    """A value a line; else one value over many lines. The items of a single array are its records."""
    try:
        if path.exists() and not path.is_file():
            raise InputError("not a regular file; save the run to one first")
        with path.open("rb") as stream:
            lines = read_json_lines(stream)
            head = list(islice(lines, 3))
            if not head:
                return
            if len(head) == 1 and isinstance(head[0][1], list):
                yield from _items(head[0][1])
            elif _spans_lines(head):
                yield from _items(_whole(path))
            else:
                yield from chain(head, lines)
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None


def _spans_lines(head: list[Numbered]) -> bool:
    """One damaged line at the top of a file of lines does not make it a single value."""
    first, *later = (row for _, row in head)
    if not isinstance(first, InputError) or "limit" in str(first):
        return False
    return not later or not all(isinstance(row, Mapping) for row in later)


def _whole(path: Path) -> Any:
    with path.open("rb") as stream:
        data = stream.read(MAX_LINE_BYTES + 1)
    if len(data) > MAX_LINE_BYTES:
        raise InputError(
            f"not one JSON value a line, and past the limit of {MAX_LINE_BYTES >> 20} MiB for a single one"
        )
    try:
        text = (data.decode() if _is_utf8(data) else decode_text(data, "")).removeprefix("\ufeff")
        text, joins = _BETWEEN_RECORDS.subn("},", text)
        return load_json(f"[{text}]" if joins and not text.lstrip().startswith("[") else text, "")
    except InputError as error:
        raise InputError(str(error).removeprefix(": ")) from None


def _is_utf8(data: bytes) -> bool:
    return b"\0" not in data and (data.isascii() or data.decode(errors="ignore").encode() == data)


def _items(value: object) -> Iterable[Numbered]:
    return ((None, item) for item in (value if isinstance(value, list) else [value]))
