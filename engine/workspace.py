"""The ports through which facts look at the world and effects change it."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

from attrs import frozen

from batonpass.engine.codec import Record
from batonpass.engine.rows import Rows

T = TypeVar("T")

NOMINAL_ROOT = "/workspace"  # Of a workspace that is on no disk.

ABSENT = ""
FOLDER = "folder"
UNREADABLE = "unreadable"


@frozen
class Baseline:
    """Commit ids; empty where there is none."""

    head: str = ""
    remote: str = ""


class Workspace(Protocol):
    """Paths are relative to `root`, or absolute. An answer of None means that it cannot be known."""

    @property
    def root(self) -> str: ...

    @property
    def on_disk(self) -> bool:
        """Whether the agent's tools can see the documents."""

    def resolve(self, absolute: str) -> str:
        """Follow symlinks."""

    def digest(self, path: str) -> str | None:
        """The file's md5, or ABSENT, FOLDER or UNREADABLE."""

    def stamp(self, path: str) -> str:
        """A cheap token that changes when the file does; ABSENT if there is none."""

    def read(self, path: str, most_bytes: int) -> bytes | None:
        """At most that much of the file, None if there is none, or an OSError."""

    def glob(self, folder: str, pattern: str) -> list[str]: ...

    def write(self, path: str, data: bytes) -> None:
        """Whole or not at all, or an OSError."""

    def remove(self, path: str) -> None: ...

    def baseline(self) -> Baseline | None: ...

    def changes(self, commit: str) -> dict[str, str] | None:
        """Digests of the files, ignored ones aside, that differ from `commit`; without one, of all files."""

    def committed(self, since: str) -> list[str] | None:
        """The paths that commits after `since` changed."""

    def tracked(self, path: str) -> list[str]:
        """The files that git tracks, of those that a file, folder or glob names."""

    def older(self, path: str, than: float, *, ignored: bool) -> Iterable[str]:
        """The files there that were last changed before that `time`; those that git ignores only with `ignored`."""

    def time(self) -> float:
        """Now, by the clock that dates the files. It need not agree with the events' clock."""

    def repository(self) -> str:
        """A cheap token that changes when a repository is made around the workspace; empty without one."""

    def exclude(self, paths: Iterable[str]) -> None:
        """Keep these, and the engine's own files, out of `git add -A`."""

    def include(self, path: str) -> None:
        """Undo `exclude` for that path."""


class Unversioned:
    """The answers of a workspace that has no git, and whose files have no dates."""

    def baseline(self) -> Baseline | None:
        return None

    def changes(self, commit: str) -> dict[str, str] | None:
        return None

    def committed(self, since: str) -> list[str] | None:
        return None

    def tracked(self, path: str) -> list[str]:
        return []

    def older(self, path: str, than: float, *, ignored: bool) -> Iterable[str]:
        return ()

    def time(self) -> float:
        return 0

    def repository(self) -> str:
        return ""

    def exclude(self, paths: Iterable[str]) -> None:
        pass

    def include(self, path: str) -> None:
        pass


class Site(Protocol):
    """A workspace, with its store and its user. Used outside any transaction."""

    @property
    def workspace(self) -> Workspace: ...

    @property
    def payload(self) -> Mapping[str, Any]:
        """The event as it came, with the whole texts that the journal does not keep."""

    def read(self, query: Callable[[Rows], T]) -> T: ...

    def keep(self, rows: Mapping[str, Record | None]) -> None:
        """Store rows that are no machine's state. Their keys start with `site/`."""

    def lock(self, path: str) -> AbstractContextManager[object]: ...

    def notify(self, text: str) -> None: ...
