"""What a released version stored opens, whole, and goes on."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from batonpass.engine.codec import Foreign, Record, converter
from batonpass.engine.errors import StoreError
from batonpass.machines.handoff.boot.state import Boot
from batonpass.machines.handoff.state import Handoff
from batonpass.machines.marathon.state import Marathon
from batonpass.machines.records import Position, Question, Session
from batonpass.machines.registry import Registry
from batonpass.stores import sqlite
from batonpass.stores.sqlite_tables import MIGRATIONS
from support.situations import FIXTURES, SITUATIONS, VirtualWorld

STORES = sorted(FIXTURES.glob("*.sqlite3"))
SAVED = {store: json.loads(store.with_suffix(".json").read_text(encoding="utf-8")) for store in STORES}
CASES = [pytest.param(store, name, id=f"{store.stem}-{name}") for store in STORES for name in SAVED[store]]


def holds(new, old):
    """All that `old` says, `new` says too. A later version may say more."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(name in new and holds(new[name], old[name]) for name in old)
    if isinstance(old, list):
        return isinstance(new, list) and len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.fixture(autouse=True)
def nothing_is_dropped_in_reading(monkeypatch):
    """The codec passes over a field or a class that it no longer knows; here that fails."""
    load = Record.load

    def checked(record, kind):
        stored = not record.loaded
        value = load(record, kind)
        if stored:
            upgraded = getattr(kind, "upgrade", lambda data: data)(json.loads(record.text))
            assert holds(json.loads(json.dumps(converter.unstructure(value))), upgraded), kind
        return value

    monkeypatch.setattr(Record, "load", checked)
    monkeypatch.setattr(Foreign, "__init__", lambda _, data: pytest.fail(f"{data['is']} is no longer known"))


def goes_on(store, name, copy):
    saved = SAVED[store][name]
    world = VirtualWorld(copy, name, saved)
    with world.engine as engine:
        assert holds(engine.status(), saved["status"])
        assert [entry["verdict"] for entry in engine.journal()] == saved["journal"]
        assert SITUATIONS[name][1](world, world.agent("s"))


@pytest.mark.parametrize(("store", "name"), CASES)
def test_stored_work_goes_on(store, name, tmp_path):
    goes_on(store, name, shutil.copy(store, tmp_path))


def test_the_present_format_has_a_fixture_with_every_state():
    saved = SAVED[FIXTURES / f"format-{len(MIGRATIONS)}.sqlite3"]
    seen = {
        state
        for case in saved.values()
        for session in case["status"]["sessions"]
        for state in session["states"].items()
    }
    machines = [machine for protocol in Registry().protocols for machine in protocol.machines if machine.shown]
    assert seen >= {
        (machine.name, machine.chart.shown(state)) for machine in machines for state in machine.chart.states
    }


def test_stored_work_goes_on_through_a_migration(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "MIGRATIONS", (*MIGRATIONS, ("ALTER TABLE scopes ADD COLUMN owner TEXT",)))
    copy = shutil.copy(STORES[0], tmp_path)
    goes_on(STORES[0], "running", copy)
    with closing(sqlite3.connect(copy)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (len(MIGRATIONS) + 1,)


@pytest.mark.parametrize("old", [1, 2])
def test_an_older_store_becomes_one_that_its_own_version_refuses(old, tmp_path, monkeypatch):
    copy = shutil.copy(FIXTURES / f"format-{old}.sqlite3", tmp_path)
    before = contents(copy)
    sqlite.SqliteStore(copy).close()
    assert contents(copy) == before
    monkeypatch.setattr(sqlite, "MIGRATIONS", MIGRATIONS[:old])
    with pytest.raises(StoreError, match=rf"has format 3, which is newer than this batonpass knows \({old}\)"):
        sqlite.SqliteStore(copy)


def contents(store):
    with closing(sqlite3.connect(store)) as db:
        return list(db.iterdump())


@pytest.mark.parametrize("state", ["asking", "taken", "turned_away"])
def test_the_fixture_of_format_2_has_the_states_that_are_shown_under_other_names(state, tmp_path):
    with closing(sqlite3.connect(shutil.copy(FIXTURES / "format-2.sqlite3", tmp_path))) as db:
        values = [
            json.loads(value) for (value,) in db.execute("SELECT value FROM records WHERE key NOT LIKE '%reset%'")
        ]
    assert any(isinstance(value, dict) and value.get("state") == state for value in values)


CARD = {"about": "card", "text": "Go?"}


@pytest.mark.parametrize(
    ("kind", "stored", "part", "state"),
    [
        (Marathon, {"state": "paused", "awaits_answer": True}, None, "asking"),
        (Marathon, {"state": "paused"}, None, "paused"),
        (Marathon, {"state": "handed_off", "awaits_answer": True}, None, "handed_off"),
        (Handoff, {"state": "launched"}, None, "taken"),
        (
            Handoff,
            {"state": "launched", "baton": {"id": "b", "delay_minutes": 5, "due": 0, "chain": 1, "idle": 0}},
            None,
            "launched",
        ),
        (Boot, {"state": "halted"}, None, "turned_away"),
        (Boot, {"state": "halted", "holds_line": True, "owes_restatement": True}, None, "halted"),
        (Session, {"id": "s", "question": CARD}, "dialogue", "awaiting_yes"),
        (Session, {"id": "s", "question": CARD | {"passed_over": True}}, "dialogue", "passed_over"),
        (Session, {"id": "s", "question": {"about": "agent", "text": "Why?"}}, "dialogue", "awaiting_answer"),
        (Session, {"id": "s", "may_stop": True}, "stopping", "released"),
        (Session, {"id": "s", "may_stop": True, "told_to_stop": True}, "stopping", "halted"),
    ],
)
def test_the_flags_of_format_1_become_states_that_are_stored_as_such(kind, stored, part, state):
    value = Record(text=json.dumps(stored)).load(kind)
    assert (getattr(value, part) if part else value).state == state
    assert Record(text=Record(value).text).load(kind) == value


def test_a_format_1_session_keeps_its_approvals_and_its_count_of_stops():
    session = Record(text=json.dumps({"id": "s", "approved": ["k"], "refused_stops": 2})).load(Session)
    assert (session.dialogue.approved, session.stopping.refused) == (("k",), 2)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (dict[str, Position], '{"gate.g":{"state":"armed","used":2,"stale":["c1"]}}'),
        (Session, '{"id":"s","policy":{"state":"weakened","digest":"d","lost":["gate.g"],"during":"make"}}'),
        (Question, '{"about":"rule","text":"Good?","key":"workflow.tdd review","id":"q"}'),
    ],
)
def test_what_format_3_stores_of_a_policys_own_rules(kind, text):
    assert Record(Record(text=text).load(kind)).text == text
