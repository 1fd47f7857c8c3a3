"""Reads what a transcript gained since the last hook, at a cost that does not grow with its length."""

import json
import os
from collections.abc import Iterator

from batonpass.hosts.clients.hook_events import Compacted, Entry, Interrupted
from batonpass.hosts.clients.host import Host

MAX_BYTES = 4 << 20
FIRST_LOOK_BYTES = 256 << 10


def new_entries(host: Host, path: str, offset: int | None) -> tuple[list[Entry], int]:
    """The entries of the whole rows after `offset`, and where to go on. A missing transcript has none."""
    if not os.path.isfile(path):
        return [], offset or 0
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            known = offset if offset is not None and offset <= size else None
            start = max(size - FIRST_LOOK_BYTES, 0) if known is None else max(size - MAX_BYTES, known)
            file.seek(start)
            rows, end, _unfinished = file.read(size - start).rpartition(b"\n")
    except OSError:
        return [], offset or 0
    entries = list(_entries(host, rows))
    if known is None:  # These rows may be old: nothing in them is happening now.
        entries = [each for each in entries if not isinstance(each, Interrupted)]
        entries = [Compacted() if isinstance(each, Compacted) else each for each in entries]
    return entries, start + len(rows) + len(end)


def _entries(host: Host, rows: bytes) -> Iterator[Entry]:
    for line in rows.split(b"\n"):
        if any(mark in line for mark in host.row_marks):
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):  # Such as the end of a row whose start was skipped.
                continue
            if isinstance(row, dict):
                yield from host.entries(row)
