"""Rings a Postgres store's alarms, on whichever worker has the workspace.

DBOS holds each alarm until it is due and hands it to one worker that listens to its scope's queue. It does not
notice that a worker died, and it does not run a failed workflow again, so each worker also keeps watch for both.
A ring may be repeated, but is never lost.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from uuid import NAMESPACE_OID, uuid4, uuid5

from batonpass.engine.errors import BatonpassError, StoreError
from batonpass.engine.log import logger
from batonpass.engine.store import Scope
from batonpass.stores.common import needs_postgres

with needs_postgres():
    from dbos import DBOS
    from sqlalchemy.exc import SQLAlchemyError

    from batonpass.stores.postgres import PostgresStore

from batonpass.stores.common import unpack_fence
from batonpass.stores.postgres_queue import (
    APPLICATION,
    SCHEMA,
    VERSION,
    WORKFLOW,
    dbos_faults,
    dbos_url,
    enqueue,
    first_line,
    queue_name,
)
from batonpass.stores.postgres_server import Connection, PostgresServer

RETRY_S = 3.0  # How long a failed ring waits, and how long an alarm must look abandoned before it is set again.
WATCH_S = 0.25
_RINGS_AT_ONCE = 8
_CLAIMS_PER_QUEUE = 32
# DBOS polls each queue from a thread of its own. That is only the fallback: the watch wakes those that have work.
_QUEUE_POLL_S = 120.0

_PAST_DUE = f"""
    SELECT workflow_uuid, queue_name, status, executor_id, scopes.id IS NOT NULL, fence
    FROM {SCHEMA}.workflow_status LEFT JOIN batonpass.scopes ON scopes.id = decode(queue_name, 'hex')
    WHERE status NOT IN ('DELAYED', 'ENQUEUED') AND queue_name = ANY(%s)"""
_WAITING = f"SELECT DISTINCT queue_name FROM {SCHEMA}.workflow_status WHERE status = 'ENQUEUED'"


def serve(url: str, scopes: Iterable[Scope], ring: Callable[[Scope], None], stop: threading.Event) -> None:
    """Call `ring`, from several threads, for each alarm of these scopes that is due, until `stop` is set.

    If `ring` raises, it is called again later. A start that fails raises `StoreError`; after that, the server
    is waited for. DBOS is global, so a process can serve only once at a time.
    """
    with closing(PostgresStore(url)) as store:
        ringer = _Ringer(store.server, {queue_name(scope): scope for scope in scopes}, ring, stop)
        with ringer.launched():
            while not stop.is_set():
                try:
                    ringer.watch()
                except StoreError as error:
                    logger(store=store.name).alert(str(error))
                    stop.wait(1)


class _Ringer:
    def __init__(
        self, server: PostgresServer, scopes: dict[str, Scope], ring: Callable[[Scope], None], stop: threading.Event
    ) -> None:
        self._id = f"batonpass-worker-{uuid4()}"
        self._server = server
        self._scopes = scopes
        self._ring = ring
        self._stop = stop
        self._ringing = 0
        self._changed = threading.Condition()
        self._last_ring_ended = 0.0

    @contextmanager
    def launched(self) -> Iterator[None]:
        try:
            with dbos_faults(self._server.name), _unlogged():
                self._launch(dbos_url(self._server.parameters))
            yield
        finally:
            self._stop.set()
            with self._changed:
                self._changed.wait_for(lambda: not self._ringing, timeout=10)
            DBOS.destroy(destroy_registry=True)

    def _launch(self, url: str) -> None:
        DBOS(
            config={
                "name": APPLICATION,
                "system_database_url": url,
                "dbos_system_schema": SCHEMA,
                "application_version": VERSION,
                "executor_id": self._id,
                "max_executor_threads": _RINGS_AT_ONCE,
                "sys_db_pool_size": 6,
                "log_level": "ERROR",
            }
        )

        @DBOS.workflow(name=WORKFLOW)
        def ring(queue: str, due_ms: int) -> None:
            self._ring_when_due(self._scopes[queue], due_ms / 1000)

        DBOS.logger.addFilter(_without_expected_traceback)
        DBOS.listen_queues(list(self._scopes))
        DBOS.launch()
        for queue in self._scopes:
            DBOS.register_queue(queue, worker_concurrency=_CLAIMS_PER_QUEUE, polling_interval_sec=_QUEUE_POLL_S)

    def _ring_when_due(self, scope: Scope, due: float) -> None:
        with self._changed:
            self._ringing += 1
        try:
            # Another machine's clock released the alarm. By ours it may be early, and its tick would find nothing.
            while (early_s := due - time.time()) > 0 and not self._stop.is_set():
                self._stop.wait(early_s)
            if self._stop.is_set():
                raise StoreError("The worker is stopping. The alarm is left for the next one.")
            self._ring(scope)
        finally:
            with self._changed:
                self._ringing -= 1
                self._last_ring_ended = time.monotonic()
                self._changed.notify_all()

    def watch(self) -> None:
        # This connection is the worker's sign of life. The server ends it if the worker freezes or vanishes.
        with self._server.connect() as db:
            db.execute(f"SET application_name = '{self._id}'; SET idle_session_timeout = '30s'")
            suspects: dict[str, float] = {}
            while not self._stop.is_set():
                for (queue,) in db.execute(_WAITING):
                    if queue in self._scopes:
                        DBOS.wake_queue(queue)
                suspects = self._sweep(db, suspects)
                self._stop.wait(WATCH_S)

    def _sweep(self, db: Connection, suspects: dict[str, float]) -> dict[str, float]:
        """Delete the alarms that rang and set those that did not again. Return since when others have looked lost."""
        now = time.monotonic()
        working = {name for (name,) in db.execute("SELECT DISTINCT application_name FROM pg_stat_activity")}
        if not self._ringing and now - self._last_ring_ended > WATCH_S:
            working.discard(self._id)  # Whatever an idle worker still holds, DBOS has dropped.
        finished, still_suspect = [], {}
        for alarm, queue, status, worker, exists, fence in db.execute(_PAST_DUE, [list(self._scopes)]).fetchall():
            if status == "PENDING" and worker in working:
                continue
            if status != "SUCCESS" and exists and not _moved_away(fence):
                if now - (since := suspects.get(alarm, now)) < RETRY_S:
                    still_suspect[alarm] = since
                    continue
                # The id follows from the old one, so workers that race here set one alarm between them.
                enqueue(db, queue, time.time(), str(uuid5(NAMESPACE_OID, alarm)))
            finished.append(alarm)
        if finished:
            DBOS.delete_workflows(finished)
        return still_suspect


@contextmanager
def _unlogged() -> Iterator[None]:
    """DBOS logs a failed launch, with a traceback, and then raises it."""
    DBOS.logger.disabled = True
    try:
        yield
    finally:
        DBOS.logger.disabled = False


def _without_expected_traceback(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(error := record.exc_info[1], BatonpassError | SQLAlchemyError):
        logger().alert(f"An alarm will be rung again: {first_line(error)}")
        return False
    return True


def _moved_away(packed_fence: bytes | None) -> bool:
    fence = unpack_fence(packed_fence)
    return fence is not None and fence.stage == "moved"
