"""Small private files that the adapters keep beside the store."""

import contextlib
import hashlib
import os
import stat
import threading
import time
from pathlib import Path
from typing import NamedTuple

from batonpass.runtime.home import state_folder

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
    return state_folder().joinpath("hosts", kind)


def state_file(kind: str, *key: str) -> Path:
    """The file for a key, which may be any text. Its folder exists, and only the user can enter it."""
    folder = folder_of(kind)
    if not os.path.isdir(folder):
        for each in (state_folder(), folder):
            each.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / hashlib.sha256("\0".join(key).encode(errors="backslashreplace")).hexdigest()[:32]


def replace_file(path: Path, content: bytes) -> None:
    """Readers see the old content or the new, never a part."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    try:
        draft.write_bytes(content)
        with contextlib.suppress(FileNotFoundError):
            draft.chmod(stat.S_IMODE(path.stat().st_mode))
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise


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
    for kind in kinds:
        for path in folder_of(kind).glob("*"):
            with contextlib.suppress(OSError):
                if time.time() - path.stat().st_mtime > KEEP_SECONDS:
                    path.unlink()
