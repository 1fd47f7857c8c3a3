"""The interfaces through which facts look at the world and effects change it."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

from attrs import field

from batonpass.engine.codec import Record
from batonpass.engine.records import Records
from batonpass.engine.store import Scope, Store
from batonpass.engine.values import frozen

T = TypeVar("T")

NOMINAL_ROOT = "/workspace"  # Of a workspace that is on no disk.

ABSENT = ""
FOLDER = "folder"
UNREADABLE = "unreadable"
LINK = "link:"  # Followed by the link's target.

UNOPENED = frozenset({".git", ".hg", ".svn", ".batonpass", "node_modules", ".venv", ".tox"})  # Folders never listed.


class Unreachable(OSError):
    """The machine that has the files did not answer. That says nothing about any of them."""


@frozen
class PathEntry:
    """What is at a path itself. A symlink is not followed."""

    content: str = ABSENT  # A file's md5, or LINK and a target, FOLDER or UNREADABLE.
    mode: int = 0
    inode: int = field(default=0, eq=False)  # Only of a file with several names,
    names: int = field(default=1, eq=False)  # and how many it has.

    @property
    def is_link(self) -> bool:
        return self.content.startswith(LINK)

    @property
    def is_file(self) -> bool:
        return self.content not in (ABSENT, FOLDER, UNREADABLE) and not self.is_link


NOTHING = PathEntry()


@frozen
class Sight:
    entries: dict[str, PathEntry]
    unlisted: tuple[str, ...] = ()  # Folders and globs that are too large to list, unreadable or outside.
    heads: dict[str, str] = field(factory=dict)  # Of the submodules and nested repositories among the entries.
    staged: dict[str, str] = field(factory=dict)  # Their modes and blobs in git's index, where not HEAD's.


def folders_above(path: str) -> Iterator[str]:
    """Those inside the workspace, the nearest first."""
    while not (path.startswith("/") or path[1:3] == ":/") and (path := posixpath.dirname(path)) not in ("", "."):
        yield path


@frozen
class Baseline:
    """Commit ids; empty where there is none."""

    head: str = ""
    remote: str = ""


class Workspace(Protocol):
    """Paths are relative to `root`, or absolute. An answer of None means that it cannot be known."""

    @property
    def root(self) -> str:
        """The workspace's absolute path."""

    @property
    def on_disk(self) -> bool:
        """Whether we and the agent's tools see the same files, here or in a sandbox. The documents are among them."""

    def resolve(self, absolute: str) -> str:
        """Follow symlinks."""

    def digest(self, path: str) -> str | None:
        """The file's md5, or ABSENT, FOLDER or UNREADABLE."""

    def stamp(self, path: str) -> str:
        """A cheap token that changes when the file does; ABSENT if there is none."""

    def read(self, path: str, most_bytes: int) -> bytes | None:
        """At most that much of the file, None if there is none, or an OSError."""

    def glob(self, folder: str, pattern: str) -> list[str]: ...

    def has_match(self, pattern: str) -> bool | None:
        """Whether the glob names anything."""

    def write(self, path: str, data: bytes) -> None:
        """Whole or not at all, or an OSError."""

    def remove(self, path: str) -> None: ...

    def look(self, paths: Iterable[str], patterns: Iterable[str] = (), *, related: bool = False) -> Sight | None:
        """The entries at `paths`, and at all that the files, folders and globs in `patterns` name, caches aside.

        `related` adds what a write to those may change too: links' targets, hard links, and the folders above.
        """

    def place(self, path: str, entry: PathEntry, source: bytes | str | None = None) -> None:
        """Make that entry, or raise an OSError. A file's `source` is its bytes, or a path to make a hard link to.

        Without one, a file only gets the mode. NOTHING removes an entry, and a folder only if it is empty.
        """

    def move(self, path: str, to: str) -> None:
        """Move an entry, or raise an OSError. Nothing is overwritten, and folders made on the way are private."""

    def sync(self, paths: Iterable[str]) -> None:
        """Make these files, which `place` wrote, outlast a power cut."""

    def baseline(self) -> Baseline | None: ...

    def changes(self, commit: str, known: Mapping[str, str]) -> dict[str, str] | None:
        """Versions of the files, ignored ones aside, that differ from `commit`; without one, of all files.

        A version's first word stands for the content. A file that is still as in `known` has that very version.
        """

    def committed(self, paths: Mapping[str, tuple[str, str]]) -> set[str]:
        """Those that later commits may have changed. Each comes with its nested repository, if any, and a commit."""

    def committed_text(self, path: str, commit: str) -> str | None:
        """The file in that commit; None if it was not there."""

    def line_changes(self, commit: str, paths: Iterable[str]) -> dict[str, tuple[int, int] | None] | None:
        """The lines added and removed since that commit, for those of the paths that it has; None for a binary file."""

    def restage(self, earlier: Mapping[str, str]) -> None:
        """Give these paths their earlier entries in git's index. An empty one stands for HEAD's."""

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


def present_files(workspace: Workspace) -> list[str] | None:
    """All that git does not ignore; None if they cannot be listed."""
    baseline = workspace.baseline()
    changed = workspace.changes(baseline.head if baseline else "", {})
    return (
        None
        if changed is None
        else [path for path in {*workspace.tracked("."), *changed} if changed.get(path) != ABSENT]
    )


class Unversioned:
    """The answers of a workspace that has no git, and whose files have no dates."""

    def glob(self, folder: str, pattern: str) -> list[str]:
        raise NotImplementedError

    def has_match(self, pattern: str) -> bool | None:
        return bool(self.glob(".", pattern))

    def baseline(self) -> Baseline | None:
        return None

    def look(self, paths: Iterable[str], patterns: Iterable[str] = (), *, related: bool = False) -> Sight | None:
        return None

    def place(self, path: str, entry: PathEntry, source: bytes | str | None = None) -> None:
        raise OSError("there is no folder")

    def move(self, path: str, to: str) -> None:
        raise OSError("there is no folder")

    def sync(self, paths: Iterable[str]) -> None:
        pass

    def changes(self, commit: str, known: Mapping[str, str]) -> dict[str, str] | None:
        return None

    def committed(self, paths: Mapping[str, tuple[str, str]]) -> set[str]:
        return set()

    def committed_text(self, path: str, commit: str) -> str | None:
        return None

    def line_changes(self, commit: str, paths: Iterable[str]) -> dict[str, tuple[int, int] | None] | None:
        return None

    def restage(self, earlier: Mapping[str, str]) -> None:
        pass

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


class EffectContext(Protocol):
    """What `Fact.fetch` and `Effect.run` are given. They run outside any transaction."""

    @property
    def workspace(self) -> Workspace:
        """Where the agent works."""

    @property
    def store(self) -> Store: ...

    @property
    def scope(self) -> Scope: ...

    def with_payload(self, payload: Mapping[str, Any]) -> "EffectContext": ...

    @property
    def payload(self) -> Mapping[str, Any]:
        """For a fact, the event as it was sent: unmasked, and with the whole texts that the journal does not keep."""

    def read(self, query: Callable[[Records], T]) -> T: ...

    def keep(self, records: Mapping[str, Record | None]) -> None:
        """Store records that are no machine's state. Their keys start with `site/`."""

    def lock(self, path: str) -> AbstractContextManager[object]: ...

    def notify(self, text: str) -> None:
        """Send the text to the user's `notify` command, if they have one."""
