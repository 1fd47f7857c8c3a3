"""A store whose process can die just before, or just after, any commit."""

from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar

from attrs import frozen

from batonpass.engine.store import Commit, Entry, Scope, Snapshot, Store

T = TypeVar("T")


class Crash(BaseException):
    """Like a kill, no handler of errors catches it."""


class CommitHooks(Protocol):
    """Either may raise `Crash`."""

    def before_commit(self) -> None: ...

    def after_commit(self, commit: Commit) -> None: ...


@frozen
class CrashingStore:
    store: Store
    hooks: CommitHooks

    def transact(self, scope: Scope, work: Callable[[Snapshot], tuple[Commit | None, T]]) -> T:
        def watched(snapshot: Snapshot) -> tuple[Commit | None, tuple[Commit | None, T]]:
            commit, value = work(snapshot)
            if commit:
                self.hooks.before_commit()
            return commit, (commit, value)

        commit, value = self.store.transact(scope, watched)
        if commit:
            self.hooks.after_commit(commit)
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
