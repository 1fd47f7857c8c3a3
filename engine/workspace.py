"""The ports through which facts look at the world and effects change it."""

from collections.abc import Callable, Mapping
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
