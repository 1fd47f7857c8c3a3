"""A store and a workspace whose process can die just before, or just after, any commit or write."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from attrs import define, frozen

from batonpass.engine.store import Commit, Entry, Scope, Snapshot, Store
from batonpass.harness.virtual import VirtualWorkspace

T = TypeVar("T")


class Crash(BaseException):
    """Like a kill, no handler of errors catches it."""


@define
class Fuse:
    boundaries_left: int = 0  # With none, it never blows.
    decisions: int = 0  # Those committed so far.

    def cross(self) -> None:
        if self.boundaries_left:
            self.boundaries_left -= 1
            if not self.boundaries_left:
                raise Crash


@frozen
class MortalStore:
    store: Store
    fuse: Fuse

    def transact(self, scope: Scope, work: Callable[[Snapshot], tuple[Commit | None, T]]) -> T:
        def watched(snapshot: Snapshot) -> tuple[Commit | None, tuple[Commit | None, T]]:
            commit, value = work(snapshot)
            if commit:
                self.fuse.cross()
            return commit, (commit, value)

        commit, value = self.store.transact(scope, watched)
        if commit:
            self.fuse.decisions += commit.entry is not None
            self.fuse.cross()
        return value

    def journal(
        self, scope: Scope, *, session: str | None = None, after: int = 0, last: int | None = None
    ) -> Iterator[Entry]:
        return self.store.journal(scope, session=session, after=after, last=last)

    def scopes(self) -> list[Scope]:
        return self.store.scopes()

    def prune(self, scope: Scope, before: float) -> int:
        return self.store.prune(scope, before)

    def forget(self, scope: Scope) -> None:
        self.store.forget(scope)

    def close(self) -> None:
        self.store.close()


class MortalWorkspace(VirtualWorkspace):
    fuse: Fuse

    def write(self, path: str, data: bytes) -> None:
        self.fuse.cross()
        super().write(path, data)
        self.fuse.cross()

    def remove(self, path: str) -> None:
        self.fuse.cross()
        super().remove(path)
        self.fuse.cross()
