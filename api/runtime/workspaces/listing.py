"""Lists a folder's files for a comparison, within a time that a hook can afford however large the folder is."""

import hashlib
import os
import stat
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from batonpass.analysis.paths import is_cache
from batonpass.engine.workspace import ABSENT, FOLDER, UNOPENED, UNREADABLE
from batonpass.runtime.workspaces.entries import MAX_HASHED_BYTES

LIST_SECONDS = 5  # For sizes and times. A folder that takes longer is not compared.
READ_SECONDS = 2  # For contents, smallest file first. The others are known by size and time.
MAX_READ_BYTES = 256 * 1024 * 1024
MAX_FILES = 300_000
SETTLED_NS = 2 * 10**9  # The coarsest file times: a file changed more lately can change again and keep its time.


class _Version(NamedTuple):
    """Stored as one text, the parts joined by spaces."""

    content: str  # The id that git would give the file; for one that was not read, its stamp.
    stamp: str = ""  # Its size and time.
    settled: str = ""  # Its status time, which no program can set back, if the content can be trusted while that stays.


def walk(root: str) -> Iterator[str]:
    pending = [""]
    while pending:
        folder = pending.pop()
        with suppress(OSError), os.scandir(os.path.join(root, folder)) as items:
            for item in items:
                if not item.is_dir():
                    yield (folder + item.name).encode(errors="replace").decode()
                elif not (item.is_symlink() or item.name in UNOPENED or is_cache(item.name)):
                    pending.append(f"{folder}{item.name}/")


def versions(
    root: str, blobs: Iterable[tuple[str, str]], known: Mapping[str, str], algorithm: str
) -> dict[str, str] | None:
    """Of the files that differ from their committed blob. A file with the content that is `known` keeps that text."""
    deadline, settled_before = time.monotonic() + LIST_SECONDS, time.time_ns() - SETTLED_NS
    found: dict[str, str] = {}
    committed: dict[str, str] = {}
    unread: list[tuple[int, str, str, str]] = []
    for path, blob in blobs:
        if time.monotonic() > deadline or len(committed) == MAX_FILES:
            return None
        if is_cache(path):
            continue
        committed[path] = blob if blob.strip("0") else ABSENT
        status = _status(f"{root}/{path}")
        if isinstance(status, str):
            found[path] = status
            continue
        stamp = f"{status.st_size}-{status.st_mtime_ns}"
        settled = str(status.st_ctime_ns) if status.st_ctime_ns < settled_before else ""
        earlier = _Version(*known.get(path, "").split(" "))
        found[path] = known[path] if earlier.stamp == stamp else f"{stamp} {stamp}"
        unchanged = earlier.stamp == stamp and (earlier.content == stamp or (settled and earlier.settled == settled))
        if not unchanged:
            unread.append((status.st_size, path, stamp, settled))
    deadline, bytes_left = time.monotonic() + READ_SECONDS, MAX_READ_BYTES
    for size, path, stamp, settled in sorted(unread):
        bytes_left -= size
        if size > MAX_HASHED_BYTES or bytes_left < 0 or time.monotonic() > deadline:
            break
        content = _blob_id(f"{root}/{path}", algorithm)
        same = path in known and known[path].partition(" ")[0] == content
        found[path] = known[path] if same else f"{content} {stamp} {settled}"
    return {path: version for path, version in found.items() if version.partition(" ")[0] != committed[path]}


def _status(full: str) -> os.stat_result | str:
    try:
        found = os.stat(full)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return ABSENT
    except OSError:
        return UNREADABLE
    if stat.S_ISREG(found.st_mode):
        return found
    return FOLDER if stat.S_ISDIR(found.st_mode) else UNREADABLE


def _blob_id(full: str, algorithm: str) -> str:
    try:
        with open(full, "rb") as file:
            data = file.read()
    except OSError:
        return UNREADABLE
    return hashlib.new(algorithm, b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
