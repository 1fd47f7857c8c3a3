"""A Postgres server that many machines share: connecting, migrating, retrying, and naming its faults."""

import logging
import os
import random
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar
from uuid import UUID, uuid4

import psycopg
from psycopg import errors, pq
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.rows import TupleRow
from psycopg_pool import ConnectionPool

from batonpass.engine.errors import InputError, StoreError
from batonpass.engine.log import logger
from batonpass.stores.common import Migrations, newer_format, repeated_event
from batonpass.stores.postgres_queue import create_queue_tables, first_line

T = TypeVar("T")

POOL_SIZE = 10
_CONNECT_S = 5.0
_MIGRATION_LOCK = int.from_bytes(b"BATN")
_DEFAULTS = {
    "application_name": "batonpass",
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "tcp_user_timeout": "15000",
}
_LOCKED = "kept this workspace locked for another writer. Try again; if it lasts, end the process that holds it"
_FAULTS: dict[type[psycopg.Error], str] = {
    errors.LockNotAvailable: _LOCKED,
    errors.DiskFull: "cannot grow: the server's disk is full. Free some space and try again",
    errors.ReadOnlySqlTransaction: "is read-only. Point the URL at the primary server",
    errors.InsufficientPrivilege: "refused this role. Let it create schemas in the database, or own ours",
    errors.UndefinedTable: "has lost a table. Drop what is left of its schemas, then run `batonpass store restore`",
}

# The pool logs each lost connection, and with no handler Python would print that.
logging.getLogger("psycopg").addHandler(logging.NullHandler())
_jitter = random.SystemRandom()


class Connection(psycopg.Connection[TupleRow]):
    writer: UUID  # Names the one receipt that this connection's commits overwrite.


def connection_lost(error: Exception) -> bool:
    """Judged by the absence of a refusal from the server, since a broken connection can still look open."""
    if not isinstance(error, psycopg.Error) or error.diag.severity_nonlocalized == "ERROR":
        return False
    return isinstance(error, psycopg.OperationalError) or error.diag.severity_nonlocalized is not None


class PostgresServer:
    def __init__(self, url: str, migrations: Migrations, timeout_s: float) -> None:
        try:
            given = {key: str(value) for key, value in conninfo_to_dict(url).items()}
        except (psycopg.Error, ValueError):
            # The parser's message can quote the password.
            raise InputError("store: the URL is not of the form postgresql://USER@HOST:PORT/DATABASE.") from None
        port = f":{given['port']}" if "port" in given else ""
        self.name = f"postgresql://{given.get('host', '')}{port}/{given.get('dbname', '')}"
        self.parameters = _DEFAULTS | given
        self._conninfo = make_conninfo("", **self.parameters)
        self._migrations = migrations
        self._timeout_s = timeout_s
        self._by_process: dict[int, _Process] = {}
        weakref.finalize(self, _close, self._by_process)
        with self.connect() as db:
            if self._version(db) < len(migrations):
                self._migrate(db)
            db.execute("""DELETE FROM batonpass.receipts WHERE writer IN (SELECT writer FROM batonpass.receipts
                WHERE since < now() - interval '1 day' FOR UPDATE SKIP LOCKED)""")

    def run(self, job: Callable[[Connection], T]) -> T:
        """Run `job`, again if its connection is lost. What it leaves uncommitted is rolled back."""
        deadline = time.monotonic() + self._timeout_s
        while True:
            try:
                with self._process().pool.connection(timeout=1) as db:
                    return job(db)
            except psycopg.Error as error:
                if not connection_lost(error) or time.monotonic() > deadline:
                    raise self._fault(error) from error
                logger(store=self.name).warning("store retry", error=first_line(error))
            time.sleep(_jitter.uniform(0.01, 0.05))

    @contextmanager
    def turn(self, key: bytes) -> Iterator[None]:
        """Queue this process's threads by key, so that one busy workspace cannot take the whole pool."""
        lock = self._process().lock(key)
        if not lock.acquire(timeout=self._timeout_s):
            raise StoreError(f"The store {self.name} {_LOCKED}.")
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """A connection outside the pool, for long work. It is not retried once it is open."""
        db = self._dial()
        try:
            yield db
        except psycopg.Error as error:
            raise self._fault(error) from error
        finally:
            db.close()

    def check_version(self, version: int) -> int:
        if version > len(self._migrations):
            raise newer_format(self.name, version, len(self._migrations))
        return version

    def close(self) -> None:
        _close(self._by_process)

    def _process(self) -> "_Process":
        # A forked child must neither use nor close its parent's connections.
        if (process := self._by_process.get(os.getpid())) is None:
            process = self._by_process.setdefault(os.getpid(), _Process(self._conninfo, self._timeout_s))
        process.pool.open()
        return process

    def _dial(self) -> Connection:
        deadline = time.monotonic() + min(self._timeout_s, _CONNECT_S)
        server_was_up = False
        while True:
            try:
                return Connection.connect(self._conninfo, autocommit=True)
            except psycopg.Error as error:
                # A server that is up and refuses us will do so again. One that is down may be restarting.
                if server_was_up or time.monotonic() > deadline:
                    raise self._fault(error) from error
                logger(store=self.name).warning("store retry", error=first_line(error))
            time.sleep(0.1)
            server_was_up = pq.PGconn.ping(self._conninfo.encode()) == pq.Ping.OK

    def _version(self, db: Connection) -> int:
        listed = db.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'batonpass'")
        tables = {table for (table,) in listed}
        if not tables:
            return 0
        if "store_format" not in tables:
            raise StoreError(f"The schema batonpass in {self.name} is another program's. Choose another database.")
        [(version,)] = db.execute("SELECT version FROM batonpass.store_format")
        return self.check_version(version)

    def _migrate(self, db: Connection) -> None:
        # Polled, since a statement that waits for the lock would deadlock with DBOS's CREATE INDEX CONCURRENTLY.
        deadline = time.monotonic() + 6 * self._timeout_s
        while db.execute("SELECT pg_try_advisory_lock(%s)", [_MIGRATION_LOCK]).fetchone() != (True,):
            if time.monotonic() > deadline:
                raise StoreError(f"The store {self.name} is still being set up by another process. Try again.")
            time.sleep(0.1)
        if (version := self._version(db)) == len(self._migrations):
            return
        create_queue_tables(self.name, self.parameters)
        with db.transaction():
            if version == 0:
                db.execute("CREATE SCHEMA IF NOT EXISTS batonpass")
                db.execute("CREATE TABLE batonpass.store_format AS SELECT 0 AS version")
            db.execute("LOCK TABLE batonpass.store_format")  # Every transaction reads it, so this waits them out.
            for migration in self._migrations[version:]:
                for statement in migration:
                    db.execute(statement)
            db.execute("UPDATE batonpass.store_format SET version = %s", [len(self._migrations)])

    def _fault(self, error: psycopg.Error) -> StoreError:
        if error.diag.constraint_name == "journal_events":
            return repeated_event()
        unreachable = "cannot be reached. Check the URL, and that the server is running and has a connection to spare"
        what = unreachable if connection_lost(error) else _FAULTS.get(type(error), "failed")
        return StoreError(f"The store {self.name} {what}. (Postgres: {first_line(error)})")


class _Process:
    """What one process's threads share."""

    def __init__(self, conninfo: str, timeout_s: float) -> None:
        self.pool = ConnectionPool(
            conninfo,
            connection_class=Connection,
            kwargs={"autocommit": True},
            configure=lambda db: _configure(db, timeout_s),
            min_size=0,
            max_size=POOL_SIZE,
            reconnect_timeout=0.2,  # `run` does the retrying, without the pool's long back-off.
            num_workers=1,
            open=False,
        )
        self._locks: weakref.WeakValueDictionary[bytes, threading.Lock] = weakref.WeakValueDictionary()
        self._guard = threading.Lock()

    def lock(self, key: bytes) -> threading.Lock:
        with self._guard:
            return self._locks.setdefault(key, threading.Lock())


def _configure(db: Connection, timeout_s: float) -> None:
    db.writer = uuid4()
    timeout_ms = max(int(timeout_s * 1000), 1)
    db.execute(f"""
        SET lock_timeout = {timeout_ms};
        SET idle_in_transaction_session_timeout = 10000; -- A machine that vanishes lets go of its workspace.
        SET enable_seqscan = off; -- A plan prepared while the tables are small has to stay good.
        SET jit = off;
        SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
    """)


def _close(by_process: dict[int, _Process]) -> None:
    if process := by_process.pop(os.getpid(), None):
        process.pool.close()
