"""Finds the runs in files and folders, and tells their format by what they hold."""

import os
import re
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

from batonpass.engine.decoding import load_json, to_text
from batonpass.engine.errors import InputError
from batonpass.formats.jsonlines import MAX_LINE_BYTES, read_json_lines
from batonpass.harness.recordings.atif import Atif
from batonpass.harness.recordings.clients import reader_for
from batonpass.harness.recordings.mini_swe_agent import MiniSweAgent
from batonpass.harness.recordings.openhands import EVENT_FILE, OpenHands, OpenHandsOutput, OpenHandsSdk
from batonpass.harness.recordings.reader import Events, Reader, holds_calls
from batonpass.harness.recordings.recording import CONVERT, Numbered, Recording
from batonpass.harness.recordings.swe_agent import SweAgent
from batonpass.hosts import all_hosts
from batonpass.hosts.clients.common import string

READERS: tuple[type[Reader], ...] = (
    *(reader_for(host, host.decoder) for host in all_hosts() if host.decoder),
    Atif,
    MiniSweAgent,
    SweAgent,
    OpenHandsOutput,
    OpenHandsSdk,
    OpenHands,
    Events,
)
SUFFIXES = (".jsonl", ".ndjson", ".json", ".traj")
SNIFFED_RECORDS = 200
_PRINTED_JOURNAL = ({"seq", "summary", "verdict", "moves"}, {"type", "namespace", "workspace", "key", "value"})


class NotARun(InputError):
    """The file is well-formed, but holds something else."""


def files_under(folder: Path) -> Iterator[Path | OSError]:
    """A folder that has a file for each event of one run is given in place of those."""
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(set(folders) - {".git", "node_modules", "__MACOSX"})
        yield from [Path(parent)] * any(map(EVENT_FILE.fullmatch, names))
        yield from (Path(parent, name) for name in sorted(names) if _may_be_run(name))
    yield from errors


def _may_be_run(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) and not name.startswith("._") and not EVENT_FILE.fullmatch(name)


def open_runs(path: Path) -> Generator[Recording, None, None]:
    """The file is open until this ends, so read each run before asking for the next."""
    with closing(_event_files(path) if os.path.isdir(path) else read_records(path)) as records:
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


def _event_files(folder: Path) -> Generator[Numbered, None, None]:
    numbered = ((int(found[1]), path) for path in folder.iterdir() if (found := EVENT_FILE.fullmatch(path.name)))
    for _, path in sorted(numbered):
        try:
            rows = [row for _, row in read_records(path)]
        except InputError as error:
            rows = [error]
        yield from ((None, InputError(f"{path.name}: {row}") if isinstance(row, InputError) else row) for row in rows)


def _detect(records: Iterator[Numbered]) -> tuple[type[Reader], Iterator[Numbered]]:
    head: list[Numbered] = []
    for line, row in islice(records, SNIFFED_RECORDS):
        head.append((line, row))
        if isinstance(row, Mapping) and any(row.keys() >= keys for keys in _PRINTED_JOURNAL):
            raise InputError(
                "this is a journal as `batonpass log` or `store export` prints it, which cannot be replayed. "
                "Check the store itself: `batonpass check --journal`, or `batonpass check STORE`."
            )
        if isinstance(row, Mapping) and (reader := next((each for each in READERS if each.recognises(row)), None)):
            return reader, chain(head, records)
    for line, row in head:
        if isinstance(row, InputError):
            raise InputError(f"line {line}: {row}" if line else str(row))
    formats = ", ".join(dict.fromkeys(reader.format for reader in READERS))
    if any(holds_calls(row) for _, row in head):
        raise InputError(f"it has tool calls, but in no known format ({formats}). {CONVERT}")
    raise NotARun(f"no run in a known format ({formats})" if head else "the file is empty")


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
        text, joins = _BETWEEN_RECORDS.subn("},", to_text(data, ""))
        return _load(f"[{text}]" if joins and not text.lstrip().startswith("[") else text, "")
    except InputError as error:
        raise InputError(str(error).removeprefix(": ")) from None


def _items(value: object) -> Iterable[Numbered]:
    return ((None, item) for item in (value if isinstance(value, list) else [value]))
