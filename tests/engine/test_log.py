import sqlite3
from contextlib import closing

import pytest
import structlog

from batonpass import Engine, StoreError
from batonpass.engine.log import logger
from batonpass.engine.store import Scope
from batonpass.harness.virtual import VirtualWorkspace
from batonpass.stores.sqlite import SqliteStore


@pytest.fixture
def logged():
    structlog.configure(processors=[capture := structlog.testing.LogCapture()])
    yield capture.entries
    structlog.reset_defaults()


def test_without_a_log_only_an_alert_is_seen(capsys):
    logger(session="s").error("quiet")
    logger(session="s").alert("Look here")
    assert tuple(capsys.readouterr()) == ("", "Look here\n")


def test_with_a_log_an_alert_goes_there_with_what_is_known(logged, capsys):
    logger(session="s", line="").alert("Look here")
    assert logged == [{"event": "Look here", "session": "s", "log_level": "warning"}]
    assert capsys.readouterr().err == ""


def test_each_try_of_a_failing_effect_is_logged(logged):
    workspace = VirtualWorkspace({})
    workspace.write = lambda *_: 1 / 0
    with Engine(workspace, store="memory", namespace="team") as engine:
        engine.session("s").act("longhorizon_open", {"title": "Merge", "kind": "task", "next": "ls"})
    (failure,) = (entry for entry in logged if entry["event"] == "effect failed")
    assert failure.items() >= {"namespace": "team", "session": "s", "attempt": 1, "will_retry": True}.items()
    assert failure["error"].startswith("ZeroDivisionError")


def test_a_store_that_waits_logs_its_retries(logged, tmp_path):
    with closing(SqliteStore(tmp_path / "s", timeout_s=0.5)) as store, closing(sqlite3.connect(tmp_path / "s")) as db:
        db.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError):
            store.forget(Scope("", "a"))
    assert {entry["event"] for entry in logged} == {"store retry"}
