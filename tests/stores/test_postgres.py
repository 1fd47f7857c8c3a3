import multiprocessing
import select
import socket
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import pytest

from batonpass.engine.errors import InputError, StoreError
from batonpass.engine.store import Alarm, Commit, Scope
from batonpass.harness.store_contract import SCOPE, checked_count, count, entry, write
from support.postgres import require_postgres

require_postgres()

from psycopg import OperationalError  # noqa: E402

from batonpass.stores import postgres as module  # noqa: E402
from batonpass.stores.postgres import PostgresStore  # noqa: E402
from batonpass.stores.postgres_server import POOL_SIZE, Connection  # noqa: E402


@pytest.fixture
def store(postgres_url):
    with closing(PostgresStore(postgres_url)) as store:
        count(store)
        yield store


class Relay(socketserver.ThreadingTCPServer):
    """Stands between a store and the test's server, and cuts the line at the next commit."""

    daemon_threads = True
    block_on_close = False
    lose = None  # "request", "answer" or "end of answer"
    stay_down = down = False

    def finish_request(self, client, _):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server_port)) as server:
            while not self.down:
                [source, *_], _, _ = select.select([client, server], [], [])
                if not (data := source.recv(1 << 20)):
                    return
                if self.lose and b"COMMIT\0" in data and (self.lose == "request") == (source is client):
                    if self.lose == "end of answer":
                        client.sendall(data[: data.index(b"COMMIT\0") + 7])
                    self.lose, self.down = None, self.stay_down
                    return
                (server if source is client else client).sendall(data)


@pytest.fixture
def relay(postgres, postgres_url, store):
    with Relay(("127.0.0.1", 0), None) as relay:
        relay.server_port = postgres.port
        relay.url = postgres_url.replace(str(postgres.port), str(relay.server_address[1])) + "?sslmode=disable"
        threading.Thread(target=relay.serve_forever, args=[0.01]).start()
        yield relay
        relay.shutdown()


@contextmanager
def held(store, scope):
    holding, release = threading.Event(), threading.Event()
    with ThreadPoolExecutor(1) as holder:
        holder.submit(store.transact, scope, lambda _: (holding.set(), release.wait(30)))
        assert holding.wait(30)
        try:
            yield
        finally:
            release.set()


@pytest.mark.parametrize("lost", ["request", "answer", "end of answer"])
def test_a_commit_whose_fate_is_unknown_is_applied_once(relay, lost):
    with closing(PostgresStore(relay.url)) as store:
        relay.lose = lost
        assert count(store) == 2
        assert relay.lose is None
        assert checked_count(store) == 2


def test_a_broken_connection_that_still_looks_open_leaves_its_commit_in_doubt(store, monkeypatch):
    @contextmanager
    def breaking_after_the_commit(db, pipeline=Connection.pipeline):
        with pipeline(db):
            yield
        if db.info.transaction_status.name == "IDLE":
            monkeypatch.undo()
            raise OperationalError("cannot exit pipeline mode while busy")  # As psycopg does at some shutdowns.

    monkeypatch.setattr(Connection, "pipeline", breaking_after_the_commit)
    assert count(store) == checked_count(store) == 2


def test_a_fate_that_cannot_be_learnt_is_admitted(relay):
    with closing(PostgresStore(relay.url, timeout_s=0.5)) as store:
        relay.lose, relay.stay_down = "answer", True
        with pytest.raises(StoreError, match=r"cannot be reached.*may have been applied"):
            count(store)


def test_writers_ride_out_a_crash_and_a_restart(postgres, store):
    scopes = [SCOPE, Scope("", "b"), Scope("", "c")]
    stop = threading.Event()

    def keep_counting(scope):
        totals = [count(store, scope)]
        while not stop.wait(0.002):
            totals.append(count(store, scope))
        return totals

    with ThreadPoolExecutor(3) as threads:
        writers = [threads.submit(keep_counting, scope) for scope in scopes]
        try:
            for mode in ("immediate", "fast"):
                postgres.restart(mode)
                count(store, Scope("", "probe"))
        finally:
            stop.set()
    for scope, writer in zip(scopes, writers, strict=True):
        assert writer.result() == list(range(writer.result()[0], checked_count(store, scope) + 1))


def test_a_busy_workspace_holds_up_only_itself(store, postgres_url):
    with ThreadPoolExecutor(POOL_SIZE + 2) as threads, closing(PostgresStore(postgres_url, timeout_s=0.3)) as hasty:
        with held(store, SCOPE):
            waiting = [threads.submit(count, store) for _ in range(POOL_SIZE + 2)]
            with pytest.raises(StoreError, match="locked"):
                count(hasty)
            assert count(store, Scope("", "other")) == 1
            assert not any(writer.done() for writer in waiting)
        assert max(writer.result() for writer in waiting) == POOL_SIZE + 3


def test_an_alarm_is_queued_only_if_its_commit_is(store, postgres, postgres_url):
    commit = Commit({}, entry(event_id="e"), (Alarm("baton", 4e9),))
    store.transact(SCOPE, lambda _: (commit, None))
    with pytest.raises(StoreError):
        store.transact(SCOPE, lambda _: (commit, None))
    queued = postgres.sql("SELECT status, delay_until_epoch_ms FROM batonpass_dbos.workflow_status", postgres_url)
    assert queued == [("DELAYED", 4e12)]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_has_its_own_connections(store):
    def child():
        for _ in range(20):
            count(store)
        store.close()

    (process := multiprocessing.get_context("fork").Process(target=child)).start()
    for _ in range(20):
        count(store)
    process.join()
    assert checked_count(store) == 41


def test_an_old_store_is_migrated_and_then_closed_to_old_code(store, postgres_url, monkeypatch):
    monkeypatch.setattr(module, "MIGRATIONS", (*module.MIGRATIONS, ["CREATE TABLE batonpass.notes ()"]))
    for total in (2, 3):
        with closing(PostgresStore(postgres_url)) as newer:
            assert count(newer) == total
    monkeypatch.undo()
    for old_code in (lambda: count(store), lambda: store.forget(SCOPE), lambda: PostgresStore(postgres_url)):
        with pytest.raises(StoreError, match=r"newer.*Upgrade"):
            old_code()


def test_a_format_1_store_opens_whole_and_is_then_refused_by_its_own_version(postgres_url, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr(module, "MIGRATIONS", module.MIGRATIONS[:1])
        old = PostgresStore(postgres_url)
    with closing(old):
        count(old)
        with closing(PostgresStore(postgres_url)) as new:
            assert (count(new), checked_count(new)) == (2, 2)
        with pytest.raises(StoreError, match=r"has format 3, which is newer"):
            count(old)


def test_another_programs_schema_is_left_alone(postgres, postgres_url):
    postgres.sql("CREATE SCHEMA batonpass; CREATE TABLE batonpass.runners ()", postgres_url)
    with pytest.raises(StoreError, match="another program's"):
        PostgresStore(postgres_url)


def test_a_read_only_server_says_so(store, postgres_url):
    with pytest.raises(StoreError, match="is read-only"):
        write(PostgresStore(postgres_url + "?options=-cdefault_transaction_read_only%3Don"), {"a": 1})


@pytest.mark.parametrize(
    ("ending", "kind", "cause"), [("missing", StoreError, "does not exist"), ("db?secret", InputError, "form")]
)
def test_a_wrong_url_is_explained_without_its_password(postgres, ending, kind, cause):
    with pytest.raises(kind, match=cause) as refusal:
        PostgresStore(postgres.url(ending).replace("@", ":secret@"))
    assert "secret" not in str(refusal.value)
