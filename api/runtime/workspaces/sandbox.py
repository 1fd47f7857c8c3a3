"""A remote workspace with file access. It has no links, modes, dates or commits, and what fails is unknown."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import count, takewhile
from typing import TypeVar

from batonpass.analysis.paths import is_cache, is_glob, is_outside
from batonpass.analysis.secrets import excerpt
from batonpass.engine.log import logger
from batonpass.engine.patterns import regex
from batonpass.engine.text import md5
from batonpass.engine.workspace import (
    ABSENT,
    FOLDER,
    NOTHING,
    UNOPENED,
    UNREADABLE,
    PathEntry,
    Sight,
    Unreachable,
    Unversioned,
    folders_above,
)
from batonpass.runtime.workspaces import git
from batonpass.runtime.workspaces.remote import Files, RemoteWorkspace

T = TypeVar("T")

MAX_READS = 500  # For one answer, of files that were listed without their md5.
MAX_LISTINGS = 8  # For one answer. After that many, the root is listed once.
_EXCLUDE_FILE = ".git/info/exclude"
_MD5 = regex(r"([0-9a-fA-F]{32})?")


class SandboxWorkspace(Unversioned):
    on_disk = True

    def __init__(self, remote: RemoteWorkspace, namespace: str) -> None:
        self.root = remote.root
        self.remote, self._namespace = remote, namespace
        self._stamps: dict[str, str] = {}

    def resolve(self, absolute: str) -> str:
        return absolute

    def digest(self, path: str) -> str | None:
        with suppress(OSError):
            return _Listing(self).content(self._relative(path))
        return None

    def stamp(self, path: str) -> str:
        if (found := self.digest(path)) is not None:
            self._stamps[path] = found
        return self._stamps.get(path, ABSENT)  # An outage is no edit.

    def read(self, path: str, most_bytes: int) -> bytes | None:
        data = self.whole(path)
        return None if data is None else data[:most_bytes]

    def glob(self, folder: str, pattern: str) -> list[str]:
        with suppress(OSError):
            inside = self._relative(folder)
            found = _Listing(self).matching(inside, pattern)
            return sorted(posixpath.normpath(f"{folder}/{_below(inside, path)}") for path in found)
        return []

    def has_match(self, pattern: str) -> bool | None:
        with suppress(OSError):
            return bool(_Listing(self).matching(".", self._relative(pattern)))
        return None

    def write(self, path: str, data: bytes) -> None:
        self._ask("write", path, lambda files, full: files.write(full, data))

    def remove(self, path: str) -> None:
        self._ask("remove", path, lambda files, full: files.remove(full))

    def look(self, paths: Iterable[str], patterns: Iterable[str] = (), *, related: bool = False) -> Sight:
        listing, named, unlisted = _Listing(self), list(paths), []
        for pattern in patterns:
            named.append(pattern)
            try:
                named += listing.named_by(self._relative(pattern))
            except OSError:
                unlisted.append(pattern)
        named += [folder for path in named for folder in folders_above(path) if related]
        entries = dict.fromkeys((path for path in named if path != "."), PathEntry(UNREADABLE))
        # The deepest come first, since a file that is there answers for the folders above it.
        for path in sorted(entries, key=len, reverse=True):
            with suppress(OSError):
                entries[path] = PathEntry(listing.content(self._relative(path)))
        return Sight(entries, tuple(unlisted))

    def place(self, path: str, entry: PathEntry, source: bytes | str | None = None) -> None:
        """A folder is there for as long as it holds a file."""
        if isinstance(source, bytes):
            self.write(path, source)
        elif entry == NOTHING and _Listing(self).content(self._relative(path)) != ABSENT:
            self.remove(path)

    def move(self, path: str, to: str) -> None:
        if (data := self.whole(path)) is None:
            raise FileNotFoundError(path)
        names = (f"{to}.{number}" if number else to for number in count())
        listing = _Listing(self)
        self.write(next(name for name in names if listing.content(self._relative(name)) == ABSENT), data)
        self.remove(path)

    def changes(self, commit: str, known: Mapping[str, str]) -> dict[str, str] | None:
        with suppress(OSError):
            listing = _Listing(self)
            return {path: listing.content(path) for path in listing.files(".") if _is_work(path)}
        return None

    def older(self, path: str, than: float, *, ignored: bool) -> Iterable[str]:
        """Without dates, any file may be the user's. What a build made is told by its name."""
        if is_outside(path):
            return ()
        with suppress(OSError):
            listing = _Listing(self)
            tops = listing.matching(".", path) if is_glob(path) else [path]
            return [name for top in tops for name in listing.files(top) if ignored]
        return [path]

    def exclude(self, paths: Iterable[str]) -> None:
        with suppress(OSError):
            known = self.whole(_EXCLUDE_FILE)
            more = git.exclusions(known or b"", self.root, self.root, paths)
            if more and (known is not None or self.whole(".git/HEAD") is not None):
                self.write(_EXCLUDE_FILE, (known or b"") + more)

    def include(self, path: str) -> None:
        self.exclude(())  # This comes before each write of a document.
        with suppress(OSError):
            known = self.whole(_EXCLUDE_FILE) or b""
            if (kept := git.without_exclusion(known, self.root, self.root, path)) != known:
                self.write(_EXCLUDE_FILE, kept)

    # The calls to the sandbox

    def whole(self, path: str) -> bytes | None:
        def read(files: Files, full: str) -> bytes:
            if not isinstance(data := files.read(full), bytes | bytearray):
                raise TypeError(f"it gave {type(data).__name__}, not bytes")
            return bytes(data)

        return self._ask("read", path, read, absent=True)

    def listed(self, path: str) -> dict[str, str]:
        def ask(files: Files, full: str) -> dict[str, str]:
            found = {}
            for name, digest in files.list(full).items():
                if not (f"{name}/".startswith(f"{full.rstrip('/')}/") and _MD5.fullmatch(digest)):
                    raise ValueError(f"it gave {name!r}: {digest!r}, not an absolute path there and an md5")
                found[self._relative(name.encode(errors="replace").decode())] = digest.lower()
            return found

        return self._ask("list", path, ask) or {}

    def _ask(self, method: str, path: str, call: Callable[[Files, str], T], *, absent: bool = False) -> T | None:
        """With `absent`, a file that is not there gives None. A sandbox that is not there never does."""
        full = posixpath.normpath(posixpath.join(self.root, self._relative(path)))
        try:
            files = self.remote.files_of(self._namespace)
            with suppress(*[FileNotFoundError] * absent):
                return call(files, full)
        except Exception as error:
            cause = excerpt(f"{type(error).__name__}: {error}", 200)
            logger(namespace=self._namespace).warning("sandbox failed", method=method, path=full, error=cause)
            raise Unreachable(f"the sandbox's {method} failed ({cause})") from error
        return None

    def _relative(self, path: str) -> str:
        full = posixpath.normpath(path if is_outside(path) else posixpath.join(self.root, path))
        prefix = f"{self.root.rstrip('/')}/"
        if "\0" in path or not f"{full}/".startswith(prefix):
            raise PermissionError("it lies outside the workspace")
        return full[len(prefix) :] or "."


class _Listing:
    """What one answer has learnt of the files. Paths are relative. It raises OSError for what it cannot know."""

    def __init__(self, workspace: SandboxWorkspace) -> None:
        self._workspace = workspace
        self._files: dict[str, str] = {}
        self._folders: set[str] = set()
        self._listed: set[str] = set()
        self._reads = 0
        self._fault: Unreachable | None = None

    def content(self, path: str) -> str:
        if path not in self._folders:
            self._list(path)
        if path not in self._files:
            return FOLDER if path in self._folders or path == "." else ABSENT
        if not self._files[path]:
            self._reads += 1
            if self._reads > MAX_READS:
                raise OSError("too many files were listed without their md5")
            data = self._once(self._workspace.whole, path)
            if data is None:
                return ABSENT
            self._files[path] = md5(data)
        return self._files[path]

    def files(self, top: str) -> list[str]:
        self._list(top)
        return [path for path in self._files if top in (".", path) or path.startswith(f"{top}/")]

    def matching(self, folder: str, pattern: str) -> list[str]:
        wanted = pattern.split("/")
        fixed = posixpath.normpath("/".join([folder, *takewhile(lambda name: not is_glob(name), wanted)]))
        paths = (path for path in _with_folders(self.files(fixed)) if folder == "." or path.startswith(f"{folder}/"))
        return [path for path in paths if _matches(_below(folder, path).split("/"), wanted)]

    def named_by(self, pattern: str) -> list[str]:
        """The files and folders that a file, folder or glob names, caches aside."""
        matches = [path for path in self.matching(".", pattern) if _is_work(path)] if is_glob(pattern) else []
        tops = [pattern, *(path for path in matches if path in self._folders)]
        inner = [path for top in tops for path in self.files(top) if _is_work(path)]
        above = {folder for top in tops for folder in folders_above(top)} - set(tops)
        return [*matches, *(path for path in _with_folders(inner) if path not in above)]

    def _list(self, path: str) -> None:
        if self._listed.isdisjoint((".", path, *folders_above(path))):
            path = path if len(self._listed) < MAX_LISTINGS else "."
            found = self._once(self._workspace.listed, path)
            self._files = found | self._files
            self._folders.update(folder for name in found for folder in folders_above(name))
            self._listed.add(path)

    def _once(self, call: Callable[[str], T], path: str) -> T:
        """A sandbox that has failed is not waited for again, path after path."""
        if self._fault is None:
            try:
                return call(path)
            except Unreachable as fault:
                self._fault = fault
        raise self._fault


def _with_folders(files: list[str]) -> Iterator[str]:
    return iter(dict.fromkeys(path for name in files for path in (name, *folders_above(name))))


def _below(folder: str, path: str) -> str:
    return path if folder == "." else path[len(folder) + 1 :]


def _is_work(path: str) -> bool:
    return not (is_cache(path) or UNOPENED.intersection(path.split("/")[:-1]))


def _matches(names: list[str], pattern: list[str]) -> bool:
    """`*` stays within one name; `**` stands for any number of them."""
    if not pattern:
        return not names
    if pattern[0] == "**":
        return any(_matches(names[skipped:], pattern[1:]) for skipped in range(len(names) + 1))
    return bool(names) and fnmatchcase(names[0], pattern[0]) and _matches(names[1:], pattern[1:])
