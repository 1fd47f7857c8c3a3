"""Reads a store and leaves it as it is. Opening one in the usual way may create it, migrate it or tidy it."""

import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from batonpass.engine.errors import InputError, StoreError
from batonpass.engine.store import Scope, Store
from batonpass.engine.values import frozen
from batonpass.stores import Location, is_postgres, sqlite_path
from batonpass.stores.common import Dump, needs_postgres, newer_format
from batonpass.stores.sqlite import SqliteStore

_SQLITE_HEADER = b"SQLite format 3\0"
_SUFFIXES = (".sqlite3", ".sqlite", ".db")


@frozen
class StoreView:
    name: str  # Without a password.
    scopes: list[Scope]
    dump: Callable[[Scope], AbstractContextManager[Dump]]


def names_a_store(location: Location) -> bool:
    # The suffix comes first: closing the file would drop the locks of an engine in this process.
    if is_postgres(location) or os.fspath(location).lower().startswith("sqlite://"):
        return True
    if not os.path.isfile(location) or os.fspath(location).lower().endswith(_SUFFIXES):
        return os.path.isfile(location)
    if os.path.exists(f"{location}-shm"):
        return True
    try:
        with open(location, "rb") as file:
            return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    except OSError:
        return False


def view_of(store: Location | Store) -> AbstractContextManager[StoreView]:
    if not isinstance(store, str | os.PathLike):
        return _opened(store)
    if store == "memory":
        raise InputError("store: a memory store ends with its process. Give a path, a URL or the store itself.")
    return _postgres(str(store)) if is_postgres(store) else _sqlite(Path(sqlite_path(store)))


@contextmanager
def _opened(store: Store) -> Iterator[StoreView]:
    @contextmanager
    def dump(scope: Scope) -> Iterator[Dump]:
        yield Dump(store.transact(scope, lambda snapshot: (None, snapshot.scan(""))), store.journal(scope), 0)

    yield StoreView(getattr(store, "name", "store"), store.scopes(), dump)


@contextmanager
def _sqlite(path: Path) -> Iterator[StoreView]:
    """Through a private copy, which is of one moment and may be migrated."""
    if not path.is_file():
        raise InputError(f"There is no store at {path}.")
    with tempfile.TemporaryDirectory(prefix="batonpass-") as folder:
        copy = Path(folder, "store.sqlite3").resolve()
        try:
            _copy(path.resolve(), copy)
            with closing(SqliteStore(copy)) as store:
                yield StoreView(str(path), store.scopes(), store.dump)
        except sqlite3.Error as error:
            raise StoreError(f"{path} cannot be read as a batonpass store. (SQLite: {error})") from error
        except StoreError as error:
            raise StoreError(str(error).replace(str(copy), str(path))) from error


def _copy(path: Path, copy: Path) -> None:
    def backup(options: str) -> None:
        with closing(sqlite3.connect(f"{path.as_uri()}?{options}", uri=True)) as source:
            source.execute("PRAGMA schema_version")  # The backup would wait for a lock without end.
            with closing(sqlite3.connect(copy)) as target:
                source.backup(target)

    def at_rest() -> int | None:
        return None if os.path.exists(f"{path}-wal") else path.stat().st_mtime_ns

    # Even a reader would leave a log beside a file that nobody has open.
    if (before := at_rest()) is not None:
        backup("immutable=1")
    if before is None or at_rest() != before:
        backup("mode=ro")


@contextmanager
def _postgres(url: str) -> Iterator[StoreView]:
    with needs_postgres():
        import psycopg
        from psycopg.conninfo import conninfo_to_dict

        from batonpass.stores.postgres_queue import first_line
        from batonpass.stores.postgres_server import Connection
        from batonpass.stores.postgres_tables import MIGRATIONS, PostgresTables, occupied_scopes
    try:
        given = conninfo_to_dict(url)
    except (psycopg.Error, ValueError):  # The parser's message can quote the password.
        raise InputError("store: the URL is not of the form postgresql://USER@HOST:PORT/DATABASE.") from None
    address = ":".join(str(given[part]) for part in ("host", "port") if part in given)
    name = f"postgresql://{address}/{given.get('dbname', '')}"

    @contextmanager
    def dump(scope: Scope) -> Iterator[Dump]:
        yield PostgresTables(db, scope, ()).dump()

    try:
        with closing(Connection.connect(url, autocommit=True, connect_timeout=given.get("connect_timeout", 5))) as db:
            db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            [(version,)] = db.execute("SELECT version FROM batonpass.store_format")
            if version > len(MIGRATIONS):
                raise newer_format(name, version, len(MIGRATIONS))
            yield StoreView(name, occupied_scopes(db), dump)
    except psycopg.errors.UndefinedTable:
        raise InputError(f"There is no store at {name}.") from None
    except psycopg.Error as error:
        raise StoreError(f"The store {name} cannot be read. (Postgres: {first_line(error)})") from error
