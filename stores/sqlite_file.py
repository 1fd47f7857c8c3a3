"""A SQLite file that many threads and processes share: opening, migrating, waiting, and naming its faults."""

import os
import random
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from batonpass.engine.errors import StoreError
from batonpass.engine.log import logger
from batonpass.stores.common import Migrations, newer_format, repeated_event

T = TypeVar("T")

APPLICATION_ID = int.from_bytes(b"BATN")
_WAIT_S = (0.0005, 0.004)
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)
_LOCKED = "stayed locked by another writer. Try again; if it lasts, end the process that holds it"
_DAMAGED = "is damaged, or is no batonpass store. Move it aside, then run `batonpass store restore` or start afresh"
_FAULTS = {
    **dict.fromkeys(_BUSY, _LOCKED),
    sqlite3.SQLITE_FULL: "cannot grow: the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Check that the disk is not full, over quota or failing",
    sqlite3.SQLITE_READONLY: "is read-only. Make it and its folder writable, or set BATONPASS_HOME",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that it is a file, and that it and its folder are writable",
    sqlite3.SQLITE_TOOBIG: "cannot hold a value this large",
}
_jitter = random.SystemRandom()  # Leaves the application's seed alone, and differs between forked processes.


class SqliteFile:
    """One connection, used by one thread at a time. It opens again when needed."""

    def __init__(self, path: str | os.PathLike[str], migrations: Migrations, timeout_s: float) -> None:
        self.path = os.path.realpath(path)
        self._log = self.path + "-wal"
        self._migrations = migrations
        self._timeout_s = timeout_s
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._inodes: tuple[int | None, int | None] = (None, None)
        with _files_lock:
            _files.add(self)
        self.run(lambda _: None)

    def run(self, job: Callable[[sqlite3.Connection], T]) -> T:
        """Run `job`, again if the file was busy. What it leaves uncommitted is rolled back."""
        deadline = time.monotonic() + self._timeout_s
        if not self._lock.acquire(timeout=self._timeout_s):
            raise StoreError(f"The store {self.path} {_LOCKED}.")
        try:
            while True:
                try:
                    return self._attempt(job)
                except sqlite3.DatabaseError as error:
                    if _code(error) == sqlite3.SQLITE_READONLY:
                        self._disconnect()  # It would stay read-only after the user has put that right.
                    if _code(error) not in _BUSY or time.monotonic() > deadline:
                        raise self._fault(error) from error
                    logger(store=self.path).debug("store retry", error=str(error))
                # SQLite's own wait backs off, so whoever has waited longest is least likely to win. This one does not.
                time.sleep(_jitter.uniform(*_WAIT_S))
        finally:
            self._lock.release()

    def let_go(self, db: sqlite3.Connection, job: Callable[[], object]) -> bool:
        """Within `run`: roll back, and hold no lock while `job` runs. Says whether `db` can still be used."""
        db.rollback()
        self._lock.release()
        try:
            job()
        finally:
            self._lock.acquire()
        return db is self._connection and (_inode(self.path), _inode(self._log)) == self._inodes

    def check_version(self, db: sqlite3.Connection) -> int:
        """Call this before writing: a newer batonpass may have migrated the file since it was opened."""
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self._migrations):
            raise newer_format(self.path, version, len(self._migrations))
        return version

    @contextmanager
    def reader(self) -> Iterator[sqlite3.Connection]:
        """A connection of its own that sees one moment, for a long read."""
        self.run(self.check_version)
        try:
            with closing(self._connect(self._timeout_s)) as db:
                db.execute("BEGIN")
                yield db
        except sqlite3.DatabaseError as error:
            raise self._fault(error) from error

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _attempt(self, job: Callable[[sqlite3.Connection], T]) -> T:
        db = self._connection or self._open()
        if (_inode(self.path), _inode(self._log)) != self._inodes:
            raise self._abandon(db)
        try:
            return job(db)
        finally:
            if db is self._connection:  # Another thread may have closed it during `let_go`.
                db.rollback()

    def _connect(self, timeout_s: float) -> sqlite3.Connection:
        uri = Path(self.path).as_uri() + "?mode=rw"
        return sqlite3.connect(uri, timeout_s, isolation_level=None, check_same_thread=False, uri=True)

    def _open(self) -> sqlite3.Connection:
        if not os.path.exists(self.path):
            self._create()
        db = self._connect(0)
        try:
            outdated = self._recognise(db) < len(self._migrations)
            if db.execute("PRAGMA journal_mode = WAL").fetchone() != ("wal",):
                raise StoreError(f"The store {self.path} needs a local disk. Set BATONPASS_HOME to a folder on one.")
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute("PRAGMA fullfsync = ON")  # On macOS a plain fsync stops at the drive's cache.
            if outdated:
                self._migrate(db)
            self.check_version(db)  # Any read creates the log.
        except BaseException:
            db.close()
            raise
        self._connection, self._inodes = db, (_inode(self.path), _inode(self._log))
        return db

    def _create(self) -> None:
        from filelock import FileLock

        try:
            for folder in reversed(Path(self.path).parents):
                if not folder.is_dir():
                    folder.mkdir(mode=0o700, exist_ok=True)
            with FileLock(self.path + "-lock", timeout=self._timeout_s, mode=0o600):
                if not os.path.exists(self.path):
                    self._remove_log()
                    # Closing a file drops all of a process's locks on it, so it is closed under another name.
                    Path(self.path + "-new").touch(mode=0o600)
                    os.replace(self.path + "-new", self.path)
        except OSError as error:
            raise StoreError(
                f"The store {self.path} cannot be created ({error.strerror or error}). "
                "Make its folder writable, or set BATONPASS_HOME."
            ) from error

    def _recognise(self, db: sqlite3.Connection) -> int:
        """The version of a file that is ours or empty. Any other is refused before anything is written."""
        owner, tables = db.execute(
            "SELECT application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
        ).fetchone()
        if owner != APPLICATION_ID and (owner or tables):
            raise StoreError(f"{self.path} is another program's database, not a batonpass store. Choose another path.")
        return self.check_version(db)

    def _migrate(self, db: sqlite3.Connection) -> None:
        with synced(db):
            db.execute("BEGIN IMMEDIATE")
            for migration in self._migrations[self.check_version(db) :]:
                for statement in migration:
                    db.execute(statement)
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {len(self._migrations)}")

    def _abandon(self, db: sqlite3.Connection) -> StoreError:
        """Let go of files that are no longer at the path. The next call opens whatever is there."""
        with suppress(sqlite3.DatabaseError, OSError):
            db.execute("PRAGMA wal_checkpoint")  # Saves what only a deleted log holds.
            if _inode(self._log) == self._inodes[1]:
                self._remove_log()
        self._disconnect()
        return StoreError(
            f"The store {self.path} was deleted or replaced while in use, so earlier state may be gone. "
            "Try again to go on with what is there now, or run `batonpass store restore`."
        )

    def _remove_log(self) -> None:
        """A log that outlives its database would be applied to the next one at this path."""
        for suffix in ("-wal", "-shm"):
            Path(self.path + suffix).unlink(missing_ok=True)

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _fault(self, error: sqlite3.DatabaseError) -> StoreError:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_CONSTRAINT_UNIQUE:
            return repeated_event()
        return StoreError(f"The store {self.path} {_FAULTS.get(_code(error), _DAMAGED)}. (SQLite: {error})")


@contextmanager
def synced(db: sqlite3.Connection) -> Iterator[None]:
    """Commit the transaction begun inside, and wait for the disk. SQLite takes this setting only between them."""
    db.execute("PRAGMA synchronous = FULL")
    try:
        with db:
            yield
    finally:
        db.execute("PRAGMA synchronous = NORMAL")


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


# A child inherits SQLite's belief that it holds the file's locks, but not the locks. So no connection crosses a fork.
_files: weakref.WeakSet[SqliteFile] = weakref.WeakSet()
_files_lock = threading.Lock()


def _before_fork() -> None:
    _files_lock.acquire()
    for file in _files:
        file._lock.acquire()
        file._disconnect()


def _after_fork() -> None:
    for file in _files:
        file._lock.release()
    _files_lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)
