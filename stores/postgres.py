"""The store for many machines: a schema on a Postgres server."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Generic, TypeVar
from uuid import UUID, uuid4

from batonpass.engine.errors import StoreError
from batonpass.engine.store import Commit, Scope, Snapshot
from batonpass.engine.values import frozen
from batonpass.stores.common import Dump
from batonpass.stores.postgres_queue import digest
from batonpass.stores.postgres_server import Connection, PostgresServer, connection_lost
from batonpass.stores.postgres_tables import MIGRATIONS, PostgresTables, due_namespaces, occupied_scopes
from batonpass.stores.sql import SqlStore, Tables

T = TypeVar("T")

_LIKELY_KEYS = 16
_LIKELY_SCOPES = 10_000
_BEGIN_READING = ["BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY"]
_SIGN = "INSERT INTO batonpass.receipts VALUES (%b, %b) ON CONFLICT (writer) DO UPDATE SET token = excluded.token"


@frozen
class _Sent(Generic[T]):
    """A commit that was sent. If no answer came, its receipt says whether it was applied.

    A transaction id could not: after a crash the server may give the same one to another transaction.
    """

    writer: UUID
    token: UUID
    value: T

    def was_applied(self, db: Connection) -> bool:
        query = "SELECT FROM batonpass.receipts WHERE writer = %b AND token = %b"
        return db.execute(query, [self.writer, self.token]).rowcount > 0


class PostgresStore(SqlStore):
    def __init__(self, url: str, *, timeout_s: float = 20.0) -> None:
        self.server = PostgresServer(url, MIGRATIONS, timeout_s)
        self.name = self.server.name
        self._likely_keys: dict[Scope, list[str]] = {}

    def transact(self, scope: Scope, work: Callable[[Snapshot], tuple[Commit | None, T]]) -> T:
        def decide(tables: PostgresTables) -> tuple[Commit | None, T]:
            if tables.fence:
                raise tables.fence.refusal()
            outcome = work(tables)
            # The next event mostly reads what this one did, so those records are fetched along with the lock.
            if len(self._likely_keys) > _LIKELY_SCOPES:
                self._likely_keys.clear()
            self._likely_keys[scope] = list(dict.fromkeys([*tables.keys_read, *likely]))[:_LIKELY_KEYS]
            return outcome

        likely = self._likely_keys.get(scope, [])
        return self._commit_once(scope, decide, likely)

    def scopes(self) -> list[Scope]:
        return self.server.run(occupied_scopes)

    def due_namespaces(self, workspace: str, now: float) -> list[str]:
        return self.server.run(lambda db: due_namespaces(db, workspace, now))

    def close(self) -> None:
        self.server.close()

    @contextmanager
    def dump(self, scope: Scope) -> Iterator[Dump]:
        with self.server.connect() as db:
            yield self._begin(db, scope, _BEGIN_READING).dump()

    def _read(self, scope: Scope, job: Callable[[Tables], T]) -> T:
        return self.server.run(lambda db: job(self._begin(db, scope, _BEGIN_READING)))

    def _write(self, scope: Scope, job: Callable[[Tables], T]) -> T:
        return self._commit_once(scope, lambda tables: (None, job(tables)), (), always=True)

    def _begin(self, db: Connection, scope: Scope, begin: Sequence[str], likely: Sequence[str] = ()) -> PostgresTables:
        tables = PostgresTables(db, scope, begin, likely)
        self.server.check_version(tables.version)
        return tables

    def _commit_once(
        self,
        scope: Scope,
        job: Callable[[PostgresTables], tuple[Commit | None, T]],
        likely: Sequence[str],
        *,
        always: bool = False,
    ) -> T:
        """Run `job` under the scope's lock. With `always`, it writes by itself and need return no commit."""
        key = digest(*scope)
        lock = f"SELECT pg_advisory_xact_lock({int.from_bytes(key[:8]) >> 1})"
        in_doubt: _Sent[T] | None = None

        def attempt(db: Connection) -> T:
            nonlocal in_doubt
            tables = self._begin(db, scope, ["BEGIN ISOLATION LEVEL READ COMMITTED", lock], likely)
            # The lost connection held this lock, so by now its transaction has ended one way or the other.
            if in_doubt and in_doubt.was_applied(db):
                return in_doubt.value
            in_doubt = None
            commit, value = job(tables)
            if commit is None and not always:
                return value
            in_doubt = _Sent(db.writer, uuid4(), value)
            try:
                with db.pipeline():
                    if commit is not None:
                        tables.apply(commit)
                    db.execute(_SIGN, [in_doubt.writer, in_doubt.token])
                    db.execute("COMMIT")
            except Exception as error:
                if not connection_lost(error):
                    in_doubt = None
                raise
            return value

        with self.server.turn(key):
            try:
                return self.server.run(attempt)
            except StoreError as error:
                if in_doubt:
                    raise StoreError(
                        f"{error} The connection was lost while committing, so the change may have been applied. "
                        "An event that has an id can safely be sent again."
                    ) from error
                raise
