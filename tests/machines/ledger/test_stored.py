"""What the ledger asks of the store and the disk."""

import json

import pytest

from batonpass import Engine
from batonpass.engine.text import digest
from batonpass.machines.ledger.disk import LedgerContents, PublishLedger
from batonpass.stores.memory import MemoryStore
from support.ledgers import LEDGER, add, close, editing, filed, foreign, listing, opened, save, update
from support.world import denied, quiet, rules


def test_a_new_process_goes_on_from_the_stored_rows(make_world, tmp_path):
    world = make_world(store=tmp_path / "store.sqlite3", git=False, machines=["ledger"])
    agent = world.agent()
    first, _ = opened(agent, "First"), opened(agent, "Second")
    earlier = world.get(LEDGER)
    world.restart()
    assert quiet(agent.read()) and close(agent, first).allowed
    world.put(LEDGER, earlier)
    world.restart()
    assert "open 1" in agent.compact().to_agent and filed(world, "closeNote") == ["Done", None]
    world.restart()
    assert "Second" in agent.stop().to_agent


def test_a_write_is_acknowledged_only_once_it_would_survive_power_loss():
    durable = []

    class Watched(MemoryStore):
        def transact(self, scope, work):
            def watched(snapshot):
                commit, answer = work(snapshot)
                if commit and any(row.startswith("ledger/item/") for row in commit.rows):
                    durable.append(commit.durable)
                return commit, answer

            return super().transact(scope, watched)

    with Engine(None, store=Watched(), machines=["ledger"]) as engine:
        engine.session("s").act("longhorizon_open", {"title": "Export", "kind": "task", "next": "ls"})
    assert durable == [True]


@pytest.mark.parametrize("content", [json.dumps({"items": [foreign(1)]}), "{"], ids=["edited", "malformed"])
def test_a_file_is_read_once(folder, monkeypatch, content):
    agent = folder.agent()
    folder.put(LEDGER, content)
    agent.read()
    monkeypatch.delattr(LedgerContents, "fetch")
    assert quiet(agent.read()) and agent.stop().allowed and agent.act("longhorizon_status").allowed


def test_a_file_that_is_up_to_date_is_neither_written_nor_spoken_of(folder, monkeypatch):
    agent = folder.agent()
    opened(agent, "First")
    with editing(folder) as items:
        items[0]["title"] = "Renamed"
    monkeypatch.setattr(PublishLedger, "render", lambda *_: pytest.fail("it was written"))
    assert quiet(agent.read()) and not folder.agent().send("session_start").to_user
    edited = folder.get(LEDGER)
    folder.put(LEDGER, "{")
    agent.read()
    folder.put(LEDGER, edited)
    assert not agent.read().to_user and listing(agent) == ["Renamed"]


def test_a_file_that_is_set_back_twice_is_put_right_twice(folder):
    agent = folder.agent()
    opened(agent, "First")
    earlier = folder.get(LEDGER)
    opened(agent, "Second")
    for _ in range(2):
        folder.put(LEDGER, earlier)
        assert "put back" in agent.read().to_user and filed(folder) == ["First", "Second"]


def test_writes_that_waited_for_a_repair_reach_the_file_without_a_notice(make_world):
    world = make_world(policy={"rules": {"ledger.corrupt": "off"}}, git=False)
    agent = world.agent()
    opened(agent, "First")
    whole = world.get(LEDGER)
    world.put(LEDGER, "{")
    add(agent, "Second")
    assert rules(close(agent, "lh-00000000"), "deny") == {"ledger.item"}
    world.put(LEDGER, whole)
    assert not agent.read().to_user and filed(world) == ["First", "Second"]


def test_each_version_is_later_than_the_last_whatever_the_clock_says(folder):
    save(folder, foreign(1, updatedAt=2_000_000_000_000))
    update(folder.agent(), "lh-00000001", next="make")
    assert filed(folder, "updatedAt") == [2_000_000_000_001]


def test_an_id_that_is_taken_is_not_given_again(make_world):
    first, second = make_world(git=False), make_world(git=False)
    taken = opened(first.agent(), "First")
    save(second, foreign(1, id=taken))
    assert opened(second.agent(), "Second") != taken and filed(second) == ["Foreign 1", "Second"]


def test_going_back_to_a_hand_edit_undoes_later_edits_and_no_write(folder):
    agent = folder.agent()
    opened(agent, "First"), opened(agent, "Second")
    with editing(folder) as items:
        items[0]["title"] = "Renamed"
    renamed = folder.get(LEDGER)
    opened(agent, "Third")
    folder.put(LEDGER, renamed)
    assert denied(add(agent, "Third"), "ledger.duplicate") and filed(folder) == ["Renamed", "Second", "Third"]


def test_redoing_an_edit_that_deleted_the_newest_item_deletes_it_again(folder):
    agent = folder.agent()
    opened(agent, "First"), opened(agent, "Second")
    both = folder.get(LEDGER)
    with editing(folder) as items:
        del items[1]
    without = folder.get(LEDGER)
    agent.read()
    folder.put(LEDGER, both.replace("First", "Renamed"))
    assert listing(agent) == ["Renamed", "Second"]
    folder.put(LEDGER, without)
    assert listing(agent) == ["First"]


def test_rows_keep_their_keys_since_old_stores_must_go_on(folder):
    opened(folder.agent(), "Export")
    store, title = folder.options["store"], digest("export")
    rows = store.transact(store.scopes()[0], lambda snapshot: (None, [row for row, _ in snapshot.scan("")]))
    assert {row.rpartition("/")[0] for row in rows} >= {
        "ledger/item",
        "ledger/age/0001790000001000",
        f"ledger/title/{title}",
        "site/ledger/.batonpass%2Fledger.json",
    }
    assert any(row.startswith("ledger/owner/task ") for row in rows)
