"""What is at a folder's paths, and putting something there. No link is ever followed."""

import os
import posixpath
import shutil
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path

from batonpass.analysis.paths import is_cache, is_glob, is_outside
from batonpass.engine.text import md5
from batonpass.engine.workspace import FOLDER, LINK, NOTHING, UNOPENED, UNREADABLE, PathEntry, Sight, folders_above
from batonpass.runtime.files import remove_file, replace_file

MAX_HASHED_BYTES = 64 * 1024 * 1024  # A larger file is known by its size and time.
MAX_MATCHES = 20_000
LOOK_SECONDS = 4
TWIN_SECONDS = 1
_INVALID_NAME = 123


class Look:
    """One look at the disk, within one allowance of time and of paths."""

    def __init__(self, root: str, ignores_case: bool = False) -> None:
        self._root = root
        self._fold = str.lower if ignores_case else str
        self._deadline = time.monotonic() + LOOK_SECONDS
        self._matches = 0
        self._read: dict[str, PathEntry] = {}

    def at(self, paths: Iterable[str], patterns: Iterable[str], *, related: bool) -> Sight:
        found, unlisted = {path: self._entry(path) for path in paths}, []
        for pattern in patterns:
            found[pattern] = self._entry(pattern)
            try:
                found |= {path: self._counted(path) for path in self._named_by(pattern, through_links=related)}
            except OSError:
                unlisted.append(pattern)
        if related:
            targets = (self._target(path) for path, entry in found.items() if entry.is_link)
            found |= {path: self._entry(path) for path in targets if not is_outside(path)}
            found |= self._twins(found)
            found |= {folder: self._entry(folder) for path in found for folder in folders_above(path)}
        found.pop(".", None)
        return Sight(found, tuple(unlisted))

    def _counted(self, path: str) -> PathEntry:
        self._matches += 1
        if self._matches > MAX_MATCHES or time.monotonic() > self._deadline:
            raise TimeoutError
        return self._entry(path)

    def _entry(self, path: str) -> PathEntry:
        if path not in self._read:
            folder = "" if is_outside(path) else posixpath.dirname(path)
            behind_link = folder and self._entry(folder).content != FOLDER
            self._read[path] = NOTHING if behind_link else _entry_at(os.path.join(self._root, path))
        return self._read[path]

    def _named_by(self, pattern: str, *, through_links: bool) -> Iterator[str]:
        if is_outside(pattern):
            if is_glob(pattern) or self._entry(pattern).content == FOLDER:
                raise PermissionError  # Nothing outside is rolled back, so it is not listed either.
            return
        matches = self._matching(".", pattern.split("/"), through_links) if is_glob(pattern) else ()
        for path in dict.fromkeys((pattern, *matches)):
            yield path
            if self._entry(path).content == FOLDER:
                yield from (inner for inner, _ in self._below(path))

    def _matching(self, folder: str, names: list[str], through_links: bool) -> Iterator[str]:
        if not names:
            yield folder
            return
        if through_links and self._entry(folder).is_link:
            folder = self._target(folder)
        if is_outside(folder) or self._entry(folder).content != FOLDER:
            return
        wanted, rest = names[0], names[1:]
        if wanted == "**":
            for path in (folder, *(inner for inner, item in self._below(folder) if _is_opened(item))):
                yield from self._matching(path, rest, through_links)
            return
        for path, item in self._children(folder):
            if item.name == wanted or fnmatchcase(self._fold(item.name), self._fold(wanted)):
                yield from self._matching(path, rest, through_links)

    def _below(self, folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
        pending = [] if posixpath.basename(folder) in UNOPENED else [folder]
        while pending:
            for path, item in self._children(pending.pop()):
                yield path, item
                if _is_opened(item):
                    pending.append(path)

    def _children(self, folder: str) -> list[tuple[str, os.DirEntry[str]]]:
        if time.monotonic() > self._deadline:
            raise TimeoutError
        inside = "" if folder == "." else f"{folder}/"
        with os.scandir(os.path.join(self._root, folder)) as items:
            return [(inside + item.name, item) for item in items if not is_cache(item.name)]

    def _target(self, link: str) -> str:
        target = Path(os.path.realpath(os.path.join(self._root, link)))
        return (target.relative_to(self._root) if target.is_relative_to(self._root) else target).as_posix()

    def _twins(self, found: dict[str, PathEntry]) -> dict[str, PathEntry]:
        """The other names of hard-linked files: a write to one changes them all."""
        linked = [entry for entry in found.values() if entry.names > 1]
        inodes = {entry.inode: entry.names for entry in linked}
        lacking, twins = sum(inodes.values()) - len(linked), {}
        self._deadline = time.monotonic() + TWIN_SECONDS
        with suppress(OSError):
            for path, item in self._below(".") if lacking > 0 else ():
                if item.inode() in inodes and path not in found:
                    twins[path] = self._entry(path)
                    if len(twins) == lacking:
                        break
        return twins


def _is_opened(item: os.DirEntry[str]) -> bool:
    return item.is_dir(follow_symlinks=False) and item.name not in UNOPENED


def means_absent(error: OSError | ValueError) -> bool:
    """Also for a name that no file can have: one with a NUL, or on Windows a glob."""
    is_invalid = getattr(error, "winerror", 0) == _INVALID_NAME
    return is_invalid or isinstance(error, FileNotFoundError | NotADirectoryError | ValueError)


def _entry_at(full: str) -> PathEntry:
    try:
        found = os.lstat(full)
        if stat.S_ISLNK(found.st_mode):
            return PathEntry(LINK + os.readlink(full))
    except (OSError, ValueError) as error:
        return NOTHING if means_absent(error) else PathEntry(UNREADABLE)
    mode = stat.S_IMODE(found.st_mode)
    if not stat.S_ISREG(found.st_mode):
        return PathEntry(FOLDER if stat.S_ISDIR(found.st_mode) else UNREADABLE, mode)
    try:
        content = digest_of(full, found)
    except OSError:
        content = UNREADABLE
    return PathEntry(content, mode, found.st_ino if found.st_nlink > 1 else 0, found.st_nlink)


def digest_of(full: str, found: os.stat_result) -> str:
    with open(full, "rb") as file:
        return f"{found.st_size}-{found.st_mtime_ns}" if found.st_size > MAX_HASHED_BYTES else md5(file.read())


def place(path: Path, entry: PathEntry, source: bytes | Path | None) -> None:
    if entry == NOTHING:
        (os.rmdir if stat.S_ISDIR(path.lstat().st_mode) else remove_file)(path)
    elif entry.is_link:
        os.symlink(entry.content.removeprefix(LINK), path)
    elif isinstance(source, Path):
        os.link(source, path)
    elif path.is_symlink():
        raise FileExistsError("a link is in the way")
    elif source is not None:
        replace_file(path, source, mode=entry.mode, locked=True, sync=False)
    else:
        if entry.content == FOLDER:
            path.mkdir(0o700, exist_ok=True)
        path.chmod(entry.mode)


def move(source: Path, target: Path) -> None:
    """Overwrites nothing: what is at `target` gets a number."""
    if os.path.lexists(target):
        numbered = (f"{target}.{number}" for number in count(1))
        target.rename(next(name for name in numbered if not os.path.lexists(name)))
    found = source.lstat()
    if stat.S_ISREG(found.st_mode) and found.st_nlink > 1:
        # Renamed, it would go on changing with its other names.
        shutil.copy2(source, target)
        source.unlink()
    else:
        shutil.move(source, target)
