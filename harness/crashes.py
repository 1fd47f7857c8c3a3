"""Kills the engine's process at a chosen point: just before, or just after, a commit or a write to a file."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from attrs import define, frozen

from batonpass.engine.store import Commit, Entry, Scope, Snapshot, Store
from batonpass.harness.virtual import VirtualWorkspace

T = TypeVar("T")


class Crash(BaseException):
    """Like a kill, no handler of errors catches it."""


@define
class CrashPoints:
    """Counts the points at which the process could die, and at the point numbered `crash_at` it does."""

    crash_at: int = 0  # With 0 it never dies.
    # To die before an event's first commit is the same as not to have heard it, so a search leaves that point out.
    before_first_commit: bool = True
    meanwhile: Callable[[], object] | None = None  # What other processes do at the first point.
    passed: int = 0
    crashes: int = 0
    decisions: int = 0  # Those committed so far.
    has_committed: bool = False  # In the present event.

    def arm(self, crash_at: int) -> None:
        self.crash_at, self.passed = crash_at, 0

    def pass_point(self) -> None:
        self.passed += 1
        if self.meanwhile and self.passed == 1:
            self.meanwhile()
        if self.passed == self.crash_at:
            self.crashes += 1
            raise Crash


@frozen
class CrashingStore:
    store: Store
    points: CrashPoints

    def transact(self, scope: Scope, work: Callable[[Snapshot], tuple[Commit | None, T]]) -> T:
        points = self.points

        def watched(snapshot: Snapshot) -> tuple[Commit | None, tuple[Commit | None, T]]:
            commit, value = work(snapshot)
            if commit and (points.before_first_commit or points.has_committed):
                points.pass_point()
            return commit, (commit, value)

        commit, value = self.store.transact(scope, watched)
        if commit:
            points.has_committed = True
            points.decisions += commit.entry is not None
            points.pass_point()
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


class CrashingWorkspace(VirtualWorkspace):
    points: CrashPoints  # Whoever drives the engine sets it.

    def write(self, path: str, data: bytes) -> None:
        self.points.pass_point()
        super().write(path, data)
        self.points.pass_point()

    def remove(self, path: str) -> None:
        self.points.pass_point()
        super().remove(path)
        self.points.pass_point()
