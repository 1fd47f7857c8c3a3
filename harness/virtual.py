"""A workspace that lives in memory, for simulations and searches."""

import errno
import posixpath
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Self

from batonpass.analysis.paths import covers, is_glob
from batonpass.engine.text import digest, md5
from batonpass.engine.workspace import (
    ABSENT,
    FOLDER,
    NOMINAL_ROOT,
    NOTHING,
    Baseline,
    PathEntry,
    Sight,
    Unversioned,
    folders_above,
)

Files = dict[str, bytes]


class VirtualWorkspace(Unversioned):
    """Files and commits. It starts with `files` committed.

    The engine's writes fail at and under the paths in `unwritable`. `put` stands for everybody else's, and never fails.
    """

    on_disk = True

    def __init__(self, files: Mapping[str, str | bytes] | None = None, root: str = NOMINAL_ROOT) -> None:
        self.root = root
        self.files: Files = {}
        self.unwritable: set[str] = set()
        self._commits: tuple[tuple[str, Files], ...] = ()
        for path, content in (files or {}).items():
            self.put(path, content)
        self.commit()

    def copy(self) -> Self:
        """An independent twin. The two share contents and commits, which never change."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), files=self.files.copy(), unwritable=self.unwritable.copy())
        return twin

    def put(self, path: str, content: str | bytes | None) -> None:
        """None deletes the file."""
        if content is None:
            self.files.pop(self._relative(path), None)
        else:
            self.files[self._relative(path)] = content.encode() if isinstance(content, str) else content

    def text(self, path: str) -> str | None:
        data = self.files.get(self._relative(path))
        return None if data is None else data.decode(errors="replace")

    def commit(self) -> str:
        """Commit all that git would not ignore."""
        tree = self._tracked()
        name = md5(digest(str(len(self._commits)), *(f"{path} {md5(tree[path])}" for path in sorted(tree))).encode())
        self._commits += ((name, tree),)
        return name

    # The port

    def resolve(self, absolute: str) -> str:
        return absolute

    def digest(self, path: str) -> str:
        path = self._relative(path)
        if path in self.files:
            return md5(self.files[path])
        return FOLDER if path == "." or any(name.startswith(f"{path}/") for name in self.files) else ABSENT

    def stamp(self, path: str) -> str:
        data = self.files.get(self._relative(path))
        return ABSENT if data is None else md5(data)

    def read(self, path: str, most_bytes: int) -> bytes | None:
        data = self.files.get(self._relative(path))
        if data is None and self.digest(path) == FOLDER:
            raise OSError("it is not a regular file")
        return None if data is None else data[:most_bytes]

    def glob(self, folder: str, pattern: str) -> list[str]:
        inside = "" if self._relative(folder) == "." else f"{self._relative(folder)}/"
        below = [path.removeprefix(inside).split("/") for path in self.files if path.startswith(inside)]
        paths = {tuple(parts[:depth]) for parts in below for depth in range(1, len(parts) + 1)}
        wanted = tuple(pattern.split("/"))
        return sorted(posixpath.normpath(posixpath.join(folder, *parts)) for parts in paths if _matches(parts, wanted))

    def write(self, path: str, data: bytes) -> None:
        self.files[self._writable(path)] = data

    def remove(self, path: str) -> None:
        self.files.pop(self._writable(path), None)

    def look(self, paths: Iterable[str], patterns: Iterable[str] = (), *, related: bool = False) -> Sight:
        """There are no links, and all modes are 0."""
        named = [
            path for pattern in patterns for path in (pattern, *(self.glob(".", pattern) if is_glob(pattern) else ()))
        ]
        inner = [path for folder in named if self.digest(folder) == FOLDER for path in self.glob(folder, "**")]
        found = [*paths, *named, *inner]
        found += [folder for path in found for folder in folders_above(path) if related]
        return Sight({path: PathEntry(self.digest(path)) for path in found if path != "."})

    def place(self, path: str, entry: PathEntry, source: bytes | str | None = None) -> None:
        if entry == NOTHING:
            self.remove(path)
        elif isinstance(source, bytes):
            self.write(path, source)

    def move(self, path: str, to: str) -> None:
        self.write(to, self.files[self._writable(path)])
        self.remove(path)

    def baseline(self) -> Baseline:
        return Baseline(self._commits[-1][0])

    def changes(self, commit: str, known: Mapping[str, str]) -> dict[str, str] | None:
        then = dict(self._commits).get(commit) if commit else {}
        return None if then is None else {path: self.stamp(path) for path in _differing(then, self._tracked())}

    def committed(self, paths: Mapping[str, tuple[str, str]]) -> set[str]:
        trees, head = dict(self._commits), self._commits[-1][1]
        return {path for path, (_, commit) in paths.items() if trees.get(commit, {}).get(path) != head.get(path)}

    def committed_text(self, path: str, commit: str) -> str | None:
        data = dict(self._commits).get(commit, {}).get(path)
        return None if data is None else data.decode(errors="replace")

    def tracked(self, path: str) -> list[str]:
        return [name for name in self._commits[-1][1] if covers(path, name)]

    def _relative(self, path: str) -> str:
        if path in self.files:
            return path
        path = posixpath.normpath(path)
        return "." if path == self.root else path.removeprefix(f"{self.root}/")

    def _writable(self, path: str) -> str:
        path = self._relative(path)
        if path.startswith(("/", "../")):
            raise PermissionError(f"it leads outside the workspace, to {path}")
        if any(locked in (".", path) or path.startswith(f"{locked}/") for locked in self.unwritable):
            raise PermissionError(errno.EACCES, "Permission denied")
        return path

    def _tracked(self) -> Files:
        ignored = ("/", "../", ".batonpass/", ".marathon-")
        return {path: data for path, data in self.files.items() if not path.startswith(ignored)}


def _differing(one: Files, other: Files) -> list[str]:
    return sorted(path for path in one.keys() | other.keys() if one.get(path) != other.get(path))


def _matches(parts: tuple[str, ...], pattern: tuple[str, ...]) -> bool:
    """`*` stays within one name; `**` stands for any number of them."""
    if not pattern:
        return not parts
    if pattern[0] == "**":
        return any(_matches(parts[skipped:], pattern[1:]) for skipped in range(len(parts) + 1))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])
