"""Finds the runs in files and folders, and tells their format by what they hold."""

import os
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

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
from batonpass.harness.recordings.records import read_records
from batonpass.harness.recordings.swe_agent import SweAgent
from batonpass.runtime.dialects.common import string

READERS = (Claude, Codex, Gemini, Atif, MiniSweAgent, SweAgent, OpenHandsOutput, OpenHands, Events)
SUFFIXES = (".jsonl", ".ndjson", ".json", ".traj")
SNIFFED_RECORDS = 200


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
    with closing(read_records(path)) as records:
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
