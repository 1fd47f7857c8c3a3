"""Small private files that the adapters keep beside the store."""

import contextlib
import hashlib
import os
import time
from pathlib import Path
from typing import NamedTuple

from batonpass.runtime.files import private_folder, replace_file

KEEP_SECONDS = 90 * 24 * 3600


class Stamp(NamedTuple):
    inode: int
    modified_ns: int


def stamp_of(path: str | Path) -> Stamp | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return Stamp(found.st_ino, found.st_mtime_ns)


def folder_of(kind: str) -> Path:
    """It exists, and only the user can enter it."""
    return private_folder("hosts", kind)


def files_of(kind: str) -> list[Path]:
    """There are none where the state folder cannot be made."""
    with contextlib.suppress(OSError):
        return list(folder_of(kind).iterdir())
    return []


def state_file(kind: str, *key: str) -> Path:
    """The file for a key, which may be any text."""
    return folder_of(kind) / hashlib.sha256("\0".join(key).encode(errors="backslashreplace")).hexdigest()[:32]


def leave(kind: str, *key: str, value: str) -> None:
    replace_file(state_file(kind, *key), value.encode())


def take(kind: str, *key: str, max_age_seconds: float) -> str:
    """What `leave` left, once, if it is fresh."""
    with contextlib.suppress(OSError):
        path = state_file(kind, *key)
        value, age = path.read_bytes().decode(), time.time() - path.stat().st_mtime
        with contextlib.suppress(PermissionError):
            path.unlink()
        return value if age <= max_age_seconds else ""
    return ""


def sweep(*kinds: str) -> None:
    """Deletes the files that have long been unused."""
    for kind in kinds:
        for path in files_of(kind):
            with contextlib.suppress(OSError):
                if time.time() - path.stat().st_mtime > KEEP_SECONDS:
                    path.unlink()
