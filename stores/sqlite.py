"""The default store: one SQLite file, shared by every process of one user."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from sqlite3 import Connection
from typing import TypeVar

from batonpass.engine.store import Commit, Entry, Scope, Snapshot
from batonpass.stores.common import pack, paged
from batonpass.stores.portable import Contents, Fence, check_vacant
from batonpass.stores.sqlite_file import SqliteFile, synced
from batonpass.stores.sqlite_tables import MIGRATIONS, Tables, occupied_scopes

T = TypeVar("T")

_PRUNE_ENTRIES = 5000  # Per transaction, so that live sessions get their turn.


class SqliteStore:
    def __init__(self, path: str | os.PathLike[str], *, timeout_s: float = 10.0) -> None:
        self._file = SqliteFile(path, MIGRATIONS, timeout_s)
        self.name = self._file.path

    def transact(self, scope: Scope, work: Callable[[Snapshot], tuple[Commit | None, T]]) -> T:
        def begin(db: Connection) -> Tables:
            self._file.begin(db)
            tables = Tables(db, scope)
            if tables.fence:
                raise tables.fence.refusal()
            return tables

        def transaction(db: Connection) -> T:
            tables = begin(db)
            commit, value = work(tables)
            if commit is None:
                return value
            if not commit.durable:
                tables.apply(commit)
                db.execute("COMMIT")
                return value
            # Syncing has to be chosen before a transaction begins. Decide again only if someone got in between.
            seen = _writes_by_others(db)
            db.rollback()
            with synced(db):
                tables = begin(db)
                if _writes_by_others(db) != seen:
                    commit, value = work(tables)
                if commit is not None:
                    tables.apply(commit)
            return value

        return self._file.run(transaction)

    def journal(
        self, scope: Scope, *, session: str | None = None, after: int = 0, last: int | None = None
    ) -> Iterator[Entry]:
        wanted = None if session is None else pack(session)

        def bounds(tables: Tables) -> tuple[int, int]:
            return after if last is None else tables.seq_before_last(wanted, after, last), tables.last_seq()

        start, end = self._read(scope, bounds)
        return paged(lambda seq: self._read(scope, lambda tables: tables.page(wanted, seq, end)), start)

    def scopes(self) -> list[Scope]:
        return self._file.run(occupied_scopes)

    def prune(self, scope: Scope, before: float) -> int:
        pruned = done = 0
        while (first := self._read(scope, partial(Tables.first_seq, after=done))) is not None:
            done = first + _PRUNE_ENTRIES
            pruned += self._write(scope, partial(Tables.prune, before=before, after=first - 1, until=done))
        return pruned

    def forget(self, scope: Scope) -> None:
        self._write(scope, Tables.forget)

    def close(self) -> None:
        self._file.close()

    @contextmanager
    def dump(self, scope: Scope) -> Iterator[Contents]:
        with self._file.reader() as db:
            yield Tables(db, scope).dump()

    def load(self, scope: Scope, contents: Contents, *, fence: Fence | None = None, replace: bool = False) -> None:
        def fill(tables: Tables) -> None:
            check_vacant(self.name, scope, tables.occupied() and not replace, tables.fence)
            tables.load(contents)
            tables.set_fence(fence)

        self._write(scope, fill)

    def fence(self, scope: Scope) -> Fence | None:
        return self._read(scope, lambda tables: tables.fence)

    def swap_fence(self, scope: Scope, old: Fence | None, new: Fence | None) -> bool:
        def swap(tables: Tables) -> bool:
            if tables.fence != old:
                return tables.fence == new
            if new and new.stage == "moved":
                tables.empty()
            tables.set_fence(new)
            return True

        return self._write(scope, swap)

    def _read(self, scope: Scope, job: Callable[[Tables], T]) -> T:
        def transaction(db: Connection) -> T:
            db.execute("BEGIN")
            return job(Tables(db, scope))

        return self._file.run(transaction)

    def _write(self, scope: Scope, job: Callable[[Tables], T]) -> T:
        return self._file.write_durably(lambda db: job(Tables(db, scope)))


def _writes_by_others(db: Connection) -> int:
    return int(db.execute("PRAGMA data_version").fetchone()[0])
