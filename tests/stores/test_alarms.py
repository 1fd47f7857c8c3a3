import queue
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from logging.handlers import BufferingHandler
from unittest.mock import patch

import pytest

from batonpass.engine.codec import Record
from batonpass.engine.errors import StoreError
from batonpass.engine.store import Alarm, Commit, Scope
from batonpass.stores import open_store, transfer
from support.postgres import require_postgres

require_postgres()

from batonpass.stores import alarms  # noqa: E402

A, B = Scope("", "a"), Scope("接续\0", "b")
PATIENCE_S = 60


@pytest.fixture
def store(postgres_url, monkeypatch):
    monkeypatch.setattr(alarms, "RETRY_S", 0.3)
    monkeypatch.setattr(alarms, "WATCH_S", 0.05)
    with closing(open_store(postgres_url)) as store:
        yield store


@pytest.fixture
def queued(postgres, postgres_url):
    return lambda: [row[0] for row in postgres.sql("SELECT status FROM batonpass_dbos.workflow_status", postgres_url)]


@pytest.fixture
def logged(monkeypatch):
    """What DBOS would print."""
    handler = BufferingHandler(10_000)
    monkeypatch.setattr(alarms.DBOS.logger, "handlers", [handler])
    monkeypatch.setattr(handler, "flush", lambda: None)
    return handler.buffer


def set_alarm(store, scope, delay_s=0.0):
    alarm = Alarm("baton", time.time() + delay_s)
    store.transact(scope, lambda _: (Commit({"alarm/baton": Record(alarm)}, alarms=(alarm,)), None))
    return alarm.due


@contextmanager
def worker(url, scopes, ring=lambda _: None):
    """Gives a function that waits for the next ring to succeed."""
    rung, stop = queue.Queue(), threading.Event()
    with ThreadPoolExecutor(1) as thread:
        serving = thread.submit(alarms.serve, url, scopes, lambda scope: (ring(scope), rung.put(scope)), stop)
        try:
            yield lambda: rung.get(timeout=PATIENCE_S)
        finally:
            stop.set()
            serving.result()


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_an_alarm_rings_when_due_and_waits_for_a_worker_that_has_its_scope(store, postgres_url, queued):
    set_alarm(store, B)
    with worker(postgres_url, [A]) as next_ring:
        for _ in range(2):  # The name is used again.
            due = set_alarm(store, A, 1.5)
            assert next_ring() == A
            assert time.time() >= due
        eventually(lambda: queued() == ["ENQUEUED"])
    with worker(postgres_url, [B]) as next_ring:
        assert next_ring() == B


def test_an_alarm_released_by_a_fast_clock_is_not_rung_early(store, postgres, postgres_url):
    with worker(postgres_url, [A]) as next_ring:
        set_alarm(store, A)
        next_ring()
        due = set_alarm(store, A, 2)
        postgres.sql("UPDATE batonpass_dbos.workflow_status SET delay_until_epoch_ms = 0", postgres_url)
        next_ring()
        assert time.time() >= due


def test_a_ring_that_fails_is_repeated_unless_its_scope_is_gone(store, postgres_url, queued):
    faults = [SystemExit(), OSError()]

    def ring(scope):
        if scope == B:
            raise LookupError
        if faults:
            raise faults.pop()

    set_alarm(store, A)
    set_alarm(store, B)
    store.forget(B)
    with worker(postgres_url, [A, B], ring) as next_ring:
        assert next_ring() == A
        eventually(lambda: queued() == [])


def test_another_worker_rings_for_one_that_was_killed_mid_ring(store, postgres_url):
    script = """
import sys, threading
from batonpass.engine.store import Scope
from batonpass.stores.alarms import serve
never = threading.Event()
serve(sys.argv[1], [Scope("", "a")], lambda _: (print("ringing", flush=True), never.wait()), never)"""
    set_alarm(store, A)
    with subprocess.Popen([sys.executable, "-c", script, postgres_url], stdout=subprocess.PIPE, text=True) as doomed:
        try:
            assert doomed.stdout.readline() == "ringing\n"
        finally:
            doomed.kill()
    with worker(postgres_url, [A]) as next_ring:
        assert next_ring() == A


def test_an_alarm_that_fell_due_while_the_server_was_down_rings(store, postgres, postgres_url):
    with worker(postgres_url, [A, B]) as next_ring:
        set_alarm(store, B)
        assert next_ring() == B
        due = set_alarm(store, A, 1)
        postgres.stop()
        time.sleep(max(due - time.time(), 0))
        postgres.start()
        eventually(lambda: next_ring() == A)


def test_a_server_that_goes_down_during_the_start_is_one_clear_error(store, postgres, postgres_url, logged):
    real = alarms.DBOS.launch

    def with_no_server():
        postgres.stop()
        try:
            real()
        finally:
            postgres.start()

    with patch.object(alarms.DBOS, "launch", with_no_server), pytest.raises(StoreError, match="server is running"):
        alarms.serve(postgres_url, [A], print, threading.Event())
    assert logged == []
    set_alarm(store, A)
    with worker(postgres_url, [A]) as next_ring:
        assert next_ring() == A


def test_a_worker_that_was_given_up_for_dead_gets_its_thread_back(store, postgres, postgres_url, monkeypatch):
    def give_up_once(_):
        if faults:
            postgres.sql(faults.pop(), postgres_url)

    faults = ["DELETE FROM batonpass_dbos.workflow_status"]
    monkeypatch.setattr(alarms, "_RINGS_AT_ONCE", 1)
    with worker(postgres_url, [A, B], give_up_once) as next_ring:
        for scope in (A, B):
            set_alarm(store, scope)
            assert next_ring() == scope


def test_an_alarm_follows_its_workspace_from_sqlite(store, postgres_url, tmp_path):
    with closing(open_store(tmp_path / "store.db")) as local:
        set_alarm(local, A)
        transfer.move(local, store, A)
    with worker(postgres_url, [A]) as next_ring:
        assert next_ring() == A
