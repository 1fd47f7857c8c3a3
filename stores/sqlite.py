"""The default store: one SQLite file, shared by every process of one user."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from sqlite3 import Connection, DatabaseError
from typing import TypeVar

from batonpass.engine.errors import StoreError
from batonpass.engine.store import Commit, Scope, Snapshot
from batonpass.stores.common import Dump
from batonpass.stores.sql import SqlStore, Tables
from batonpass.stores.sqlite_file import SqliteFile, synced
from batonpass.stores.sqlite_tables import MIGRATIONS, SqliteTables, due_namespaces, occupied_scopes

T = TypeVar("T")

_CACHED_SCOPES = 32


class SqliteStore(SqlStore):
    def __init__(self, path: str | os.PathLike[str], *, timeout_s: float = 10.0) -> None:
        self._file = SqliteFile(path, MIGRATIONS, timeout_s)
        self.name = self._file.path
        self._cached: dict[Scope, SqliteTables] = {}
        self._cached_as_of: tuple[Connection, int] | None = None

    def transact(self, scope: Scope, work: Callable[[Snapshot], tuple[Commit | None, T]]) -> T:
        def transaction(db: Connection) -> T:
            tables = self._begin(db, scope)
            commit, value = work(tables)
            if commit is not None and commit.durable:
                # Syncing has to be chosen before a transaction begins. Decide again only if someone got in between.
                decided_on = tables
                db.rollback()
                with synced(db):
                    if (tables := self._begin(db, scope)) is not decided_on:
                        tables.between = None  # Another thread would undo the syncing.
                        commit, value = work(tables)
                    del self._cached[scope]
                    if commit is not None:
                        tables.apply(commit)
                tables.between = self._between
                self._cached[scope] = tables
            elif commit is not None:
                del self._cached[scope]  # Until it is committed, so that a failure leaves nothing untrue behind.
                tables.apply(commit)
                db.execute("COMMIT")
                self._cached[scope] = tables
            return value

        return self._file.run(transaction)

    def _begin(self, db: Connection, scope: Scope) -> SqliteTables:
        """Take the write lock. What was read before is still true if no other connection has written since."""
        db.execute("BEGIN IMMEDIATE")
        as_of = db, db.execute("PRAGMA data_version").fetchone()[0]
        if as_of != self._cached_as_of or len(self._cached) > _CACHED_SCOPES:
            self._file.check_version(db)
            self._cached, self._cached_as_of = {}, as_of
        if (tables := self._cached.get(scope)) is None:
            tables = self._cached[scope] = SqliteTables(db, scope, self._between)
        if tables.fence:
            raise tables.fence.refusal()
        return tables

    def _between(self, db: Connection, scope: Scope, job: Callable[[], object]) -> SqliteTables | None:
        """End the transaction, run `job` and begin another. If that fails, the next try will meet the cause."""
        with suppress(DatabaseError, StoreError):
            if self._file.let_go(db, job):
                return self._begin(db, scope)
        return None

    def scopes(self) -> list[Scope]:
        return self._file.run(occupied_scopes)

    def due_namespaces(self, workspace: str, now: float) -> list[str]:
        return self._file.run(lambda db: due_namespaces(db, workspace, now))

    def close(self) -> None:
        self._file.close()

    @contextmanager
    def dump(self, scope: Scope) -> Iterator[Dump]:
        with self._file.reader() as db:
            yield SqliteTables(db, scope).dump()

    def _read(self, scope: Scope, job: Callable[[Tables], T]) -> T:
        def transaction(db: Connection) -> T:
            db.execute("BEGIN")
            return job(SqliteTables(db, scope))

        return self._file.run(transaction)

    def _write(self, scope: Scope, job: Callable[[Tables], T]) -> T:
        def transaction(db: Connection) -> T:
            self._cached.pop(scope, None)
            with synced(db):
                db.execute("BEGIN IMMEDIATE")
                self._file.check_version(db)
                return job(SqliteTables(db, scope))

        return self._file.run(transaction)
