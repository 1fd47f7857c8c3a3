"""The default store: one SQLite file, shared by every process of one user."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from sqlite3 import Connection
from typing import TypeVar

from batonpass.engine.store import Commit, Scope, Snapshot
from batonpass.stores.portable import Contents
from batonpass.stores.sql import SqlStore, Tables
from batonpass.stores.sqlite_file import SqliteFile, synced
from batonpass.stores.sqlite_tables import MIGRATIONS, SqliteTables, occupied_scopes

T = TypeVar("T")


class SqliteStore(SqlStore):
    def __init__(self, path: str | os.PathLike[str], *, timeout_s: float = 10.0) -> None:
        self._file = SqliteFile(path, MIGRATIONS, timeout_s)
        self.name = self._file.path

    def transact(self, scope: Scope, work: Callable[[Snapshot], tuple[Commit | None, T]]) -> T:
        def begin(db: Connection) -> SqliteTables:
            self._file.begin(db)
            tables = SqliteTables(db, scope)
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

    def scopes(self) -> list[Scope]:
        return self._file.run(occupied_scopes)

    def close(self) -> None:
        self._file.close()

    @contextmanager
    def dump(self, scope: Scope) -> Iterator[Contents]:
        with self._file.reader() as db:
            yield SqliteTables(db, scope).dump()

    def _read(self, scope: Scope, job: Callable[[Tables], T]) -> T:
        def transaction(db: Connection) -> T:
            db.execute("BEGIN")
            return job(SqliteTables(db, scope))

        return self._file.run(transaction)

    def _write(self, scope: Scope, job: Callable[[Tables], T]) -> T:
        return self._file.write_durably(lambda db: job(SqliteTables(db, scope)))


def _writes_by_others(db: Connection) -> int:
    return int(db.execute("PRAGMA data_version").fetchone()[0])
