"""What the SQLite and Postgres stores do alike, given a way to read and to write one scope's tables."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Protocol, TypeVar

from batonpass.engine.errors import StoreError
from batonpass.engine.store import Entry, Scope, Snapshot, Store
from batonpass.stores.common import PAGE_ENTRIES, Dump, Fence, StoredEntry, overtaken, pack, unpack_entry

T = TypeVar("T")

PRUNE_ENTRIES = 5000  # Per transaction, so that live sessions get their turn.


class Tables(Snapshot, Protocol):
    """One scope within one transaction. `after` and `until` are seqs; `after` is left out."""

    fence: Fence | None

    def first_seq(self, after: int) -> int | None: ...

    def last_seq(self) -> int:
        """The highest seq ever assigned, pruned or not."""

    def seq_before_last(self, session: bytes | None, after: int, last: int) -> int:
        """Where to start so that only the `last` newest entries follow."""

    def page(self, session: bytes | None, after: int, until: int) -> list[StoredEntry]: ...

    def prune(self, before: float, after: int, until: int) -> int: ...

    def load(self, contents: Dump) -> None: ...

    def set_fence(self, fence: Fence | None) -> None: ...

    def empty(self) -> None: ...

    def forget(self) -> None: ...


class SqlStore(Store, ABC):
    """A store that lasts, so that a scope can also be copied out of it and into it."""

    name: str  # Where it is, without a password.

    @abstractmethod
    def _read(self, scope: Scope, job: Callable[[Tables], T]) -> T:
        """Run `job` without holding up writers."""

    @abstractmethod
    def _write(self, scope: Scope, job: Callable[[Tables], T]) -> T:
        """Run `job` alone in its scope, fenced or not, and commit durably."""

    @abstractmethod
    def dump(self, scope: Scope) -> AbstractContextManager[Dump]:
        """Read the scope as of one moment, fenced or not, without holding up writers."""

    def journal(
        self, scope: Scope, *, session: str | None = None, after: int = 0, last: int | None = None
    ) -> Iterator[Entry]:
        wanted = None if session is None else pack(session)

        def bounds(tables: Tables) -> tuple[int, int]:
            return after if last is None else tables.seq_before_last(wanted, after, last), tables.last_seq()

        return self._stream(scope, wanted, *self._read(scope, bounds))

    def _stream(self, scope: Scope, session: bytes | None, after: int, until: int) -> Iterator[Entry]:
        # Nothing is locked between pages, so the reader may be slow, or write.
        def next_page(tables: Tables) -> list[StoredEntry]:
            return tables.page(session, after, until)

        while after < until:
            page = self._read(scope, next_page)
            yield from map(unpack_entry, page)
            after = page[-1][-1] if len(page) == PAGE_ENTRIES else until

    def prune(self, scope: Scope, before: float) -> int:
        def next_batch(tables: Tables) -> tuple[int, int] | None:
            if (first := tables.first_seq(done)) is None:
                return None
            return tables.prune(before, done, first + PRUNE_ENTRIES), first + PRUNE_ENTRIES

        pruned = done = 0
        while batch := self._write(scope, next_batch):
            count, done = batch
            pruned += count
        return pruned

    def forget(self, scope: Scope) -> None:
        self._write(scope, lambda tables: tables.forget())

    def check_vacant(self, scope: Scope) -> None:
        self._read(scope, lambda tables: self._check_vacant(scope, tables))

    def _check_vacant(self, scope: Scope, tables: Tables) -> None:
        left_by_unfinished_move = tables.fence is not None and tables.fence.stage == "arriving"
        if (tables.scan("", 1) or tables.first_seq(0)) and not left_by_unfinished_move:
            raise StoreError(f"{self.name} already holds the workspace {scope.workspace!r}. Nothing was changed.")

    def load(
        self, scope: Scope, contents: Dump, old: Fence | None, new: Fence | None, *, replace: bool = False
    ) -> None:
        """In one transaction, fill a vacant scope whose fence is `old`, or with `replace` any scope, and fence it."""
        unread = [contents]

        def fill(tables: Tables) -> None:
            if not unread:
                raise StoreError(f"The copy to {self.name} was interrupted, and none of it was kept. Try again.")
            if not replace:
                self._check_vacant(scope, tables)
                if tables.fence != old:
                    raise overtaken()
            tables.empty()
            tables.load(unread.pop())
            tables.set_fence(new)

        self._write(scope, fill)

    def fence(self, scope: Scope) -> Fence | None:
        return self._read(scope, lambda tables: tables.fence)

    def swap_fence(self, scope: Scope, old: Fence | None, new: Fence | None) -> bool:
        """Set the fence if it is still `old`, and say whether it was. A "moved" fence also empties the scope."""

        def swap(tables: Tables) -> bool:
            if tables.fence != old:
                return False
            if new and new.stage == "moved":
                tables.empty()
            tables.set_fence(new)
            return True

        return self._write(scope, swap)
