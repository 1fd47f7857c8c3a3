"""Files that are written whole or not at all, and folders that only the user can enter."""

import os
import stat
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from batonpass.engine.text import digest
from batonpass.runtime.home import state_folder

DRAFT_PREFIX = ".batonpass-tmp-"
SYNC_THREADS = 32
IN_USE_SECONDS = 2.0
_IN_USE = (5, 32)  # Windows' "access denied" and "sharing violation".


def replace_file(
    path: Path,
    content: bytes,
    *,
    private: bool = False,
    locked: bool = False,
    mode: int | None = None,
    sync: bool = True,
) -> None:
    """Readers see the old content or the new, never a part.

    Without a `mode` the file keeps its own, and a `private` one starts as 0600.
    If the caller has `locked` the file, the draft's name is fixed, so that the next write clears what a crash left.
    """
    writer = () if locked else (str(os.getpid()), str(threading.get_ident()))
    draft = path.with_name(DRAFT_PREFIX + digest(path.name, *writer))
    if mode is None:
        with suppress(FileNotFoundError):
            mode = stat.S_IMODE(path.stat().st_mode)
    # A draft must not show what its file hides.
    first_mode = 0o600 if private or mode is not None else 0o666
    try:
        remove_file(draft)
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, first_mode)) as file:
            file.write(content)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        if mode is not None:
            draft.chmod(mode)
        _despite_windows(lambda: draft.replace(path), path)
    except OSError:
        with suppress(OSError):
            remove_file(draft)
        raise


def remove_file(path: Path) -> None:
    _despite_windows(lambda: path.unlink(missing_ok=True), path)


def _despite_windows(change: Callable[[], object], path: Path) -> None:
    """It neither replaces nor deletes a file that is read-only, or that a reader or a virus scanner has open."""
    deadline, mode = time.monotonic() + IN_USE_SECONDS, None
    while True:
        try:
            change()
            return
        except PermissionError as error:
            if getattr(error, "winerror", 0) not in _IN_USE or path.is_dir() or time.monotonic() > deadline:
                if mode is not None:
                    path.chmod(mode)
                raise
        with suppress(OSError):
            if not (found := path.stat().st_mode) & stat.S_IWRITE:
                path.chmod(found | stat.S_IWRITE)
                mode = found
        time.sleep(0.005)


def sync_files(paths: Iterable[str]) -> None:
    """Side by side, since a disk commits many files in the time of one."""
    from concurrent.futures import ThreadPoolExecutor

    def sync(path: str) -> None:
        with suppress(OSError), open(path, "r+b" if os.name == "nt" else "rb") as file:
            os.fsync(file.fileno())

    with ThreadPoolExecutor(SYNC_THREADS) as pool:
        pool.map(sync, paths)


def private_folder(*names: str) -> Path:
    """A folder in the state folder, made if it is missing."""
    state = state_folder()
    folder = state.joinpath(*names)
    if not os.path.isdir(folder):
        for each in (state, folder):
            each.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
