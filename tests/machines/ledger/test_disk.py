"""The ledger file, as people and other tools edit it."""

import json

import pytest

from batonpass.machines.ledger.disk import LedgerContents
from batonpass.runtime.history import replay
from batonpass.stores.memory import MemoryStore
from support.ledgers import LEDGER, add, close, editing, filed, foreign, listing, opened, save, update
from support.world import denied, quiet, rules


@pytest.fixture
def agent(world):
    return world.agent()


def test_an_existing_file_is_read_and_its_unknown_fields_survive(world, agent):
    save(world, foreign(1, owner={"team": "docs"}), foreign(2), project="atlas")
    before = world.get(LEDGER)
    assert "open 2" in agent.read().to_agent and world.get(LEDGER) == before
    assert denied(add(agent, "Foreign 2"), "ledger.duplicate") and close(agent, "lh-00000001").allowed
    document = json.loads(world.get(LEDGER))
    assert document["project"] == "atlas" and document["items"][0]["owner"] == {"team": "docs"}
    assert document["items"][1] == foreign(2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_it_is_read_however_it_was_saved(world, agent, encoding):
    text = json.dumps({"version": 1, "items": [foreign(1, title="合并重复的条目")]}, ensure_ascii=False, indent=2)
    world.put(LEDGER, text.replace("\n", "\r\n").encode(encoding))
    assert add(agent, "Export").allowed and filed(world) == ["合并重复的条目", "Export"]


def test_half_a_character_in_the_file_does_not_stop_the_store(make_world, tmp_path):
    world = make_world(store=tmp_path / "store.sqlite3")
    save(world, foreign(1, title="Cut \ud83d", note="\udc00"))
    assert add(world.agent(), "Export").allowed and len(filed(world)) == 2


def test_the_first_action_after_an_edit_is_judged_on_the_edit(world, agent):
    first, second = opened(agent, "First"), opened(agent, "Second")
    with editing(world) as items:
        items.append(foreign(1))
    assert update(agent, "lh-00000001", next="make").allowed
    with editing(world) as items:
        items[0] |= {"closedAt": items[0]["openedAt"], "closeNote": "By hand"}
    assert denied(update(agent, first, next="make"), "ledger.item")
    with editing(world) as items:
        items[1]["title"] = "Renamed"
    assert add(agent, "Second").allowed
    with editing(world) as items:
        del items[1]
    assert denied(close(agent, second), "ledger.item")
    assert listing(agent) == ["Foreign 1", "Second"]


@pytest.mark.parametrize("doomed", [0, 1, 2])
def test_an_item_deleted_by_hand_stays_deleted(world, agent, doomed):
    titles = ["First", "Second", "Third"]
    for title in titles:
        opened(agent, title)
    with editing(world) as items:
        del items[doomed], titles[doomed]
    opened(agent, "Fourth")
    assert filed(world) == listing(agent) == [*titles, "Fourth"]


def test_an_order_chosen_by_hand_is_kept(world, agent):
    opened(agent, "First"), opened(agent, "Second")
    with editing(world) as items:
        items[:] = [items[1], foreign(1), items[0]]
    opened(agent, "Third")
    assert filed(world) == ["Second", "Foreign 1", "First", "Third"]


def test_undoing_an_edit_undoes_it(world, agent):
    opened(agent, "First"), opened(agent, "Second")
    before = world.get(LEDGER)
    with editing(world) as items:
        items[0] = foreign(1)
    assert listing(agent) == ["Foreign 1", "Second"]
    world.put(LEDGER, before)
    assert listing(agent) == ["First", "Second"]


def test_an_edit_saved_from_an_old_copy_keeps_both_sides(world, agent):
    first, second = opened(agent, "First"), opened(agent, "Second")
    with editing(world) as items:
        close(agent, first), update(agent, second, next="make"), opened(agent, "Third")
        items[1] |= {"title": "Renamed", "next": "loses to the acknowledged write"}
        items.append(foreign(1))
    assert "put back" in agent.read().to_user
    assert listing(agent) == ["Renamed", "Third", "Foreign 1"] and filed(world, "next")[1] == "make"
    assert filed(world, "closeNote") == ["Done", None, None, None]


def test_a_tool_that_did_not_see_the_newest_item_does_not_delete_it(world, agent):
    opened(agent, "First")
    with editing(world) as items:
        opened(agent, "Second")
        items[0] |= {"next": "make", "updatedAt": items[0]["updatedAt"] + 5000}
    assert listing(agent, "next") == ["make", "pytest -q"] and filed(world) == ["First", "Second"]


@pytest.mark.parametrize("updates", [1, 12])
def test_an_earlier_content_undoes_no_write(world, agent, updates):
    item = opened(agent, "First")
    earlier = world.get(LEDGER)
    for number in range(updates):
        update(agent, item, next=f"step {number}")
    opened(agent, "Second")
    latest = world.get(LEDGER)
    for old in (earlier, json.dumps(json.loads(earlier))):
        world.put(LEDGER, old)
        agent.read()
        assert world.get(LEDGER) == latest


def test_a_deleted_file_comes_back_only_while_items_are_open(world, agent):
    item = opened(agent, "First")
    world.git("clean", "-qfdx")
    assert "put back" in agent.read().to_user and filed(world) == ["First"]
    close(agent, item)
    world.git("clean", "-qfdx")
    assert quiet(agent.read()) and not world.has(LEDGER)


def test_another_path_takes_the_items_along(world, agent):
    opened(agent, "First")
    world.put("open.json", '{"version": 1, "items": []}')
    world.options["policy"] = {"ledger": {"path": "open.json"}}
    world.restart()
    assert listing(agent) == ["First"] and "First" in world.get("open.json")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("", LEDGER),
        ('{"version": 1,\n "items": [', "line 2"),
        ('{"version": 2, "items": []}', "version"),
        (json.dumps({"version": 1, "items": [foreign(1), foreign(2, kind="idea")]}), "items[1].kind"),
        (json.dumps({"version": 1, "items": [foreign(1), foreign(1)]}), "items[1].id"),
    ],
)
def test_a_malformed_file_refuses_writes_and_is_left_alone(world, agent, damage, cause):
    item = opened(agent, "First")
    whole = world.get(LEDGER)
    world.put(LEDGER, damage)
    noticed = agent.read()
    assert "unreadable" in noticed.to_agent and cause in noticed.to_user and quiet(agent.read())
    for refusal in (add(agent, "Second"), update(agent, item, next="ls"), close(agent, "lh-00000001")):
        assert rules(refusal, "deny") == {"ledger.corrupt"} and cause in refusal.to_agent
    status = agent.act("longhorizon_status")
    assert status.result["total"] is None and "unreadable" in status.to_agent and world.get(LEDGER) == damage
    world.put(LEDGER, whole)
    assert "open 1" in agent.read().to_agent and add(agent, "Second").allowed


def test_moving_a_malformed_file_away_restores_the_last_good_ledger(world, agent):
    opened(agent, "First")
    world.put(LEDGER, "{")
    agent.read()
    (world.root / LEDGER).unlink()
    assert add(agent, "Second").allowed and filed(world) == ["First", "Second"]


@pytest.mark.parametrize("mode", ["warn", "off"])
def test_with_the_rule_loosened_writes_wait_in_the_store(make_world, mode):
    world = make_world(policy={"rules": {"ledger.corrupt": mode}})
    agent = world.agent()
    world.put(LEDGER, "{")
    assert add(agent, "First").allowed and world.get(LEDGER) == "{"
    save(world, foreign(1))
    agent.read()
    assert filed(world) == ["First", "Foreign 1"]


def test_a_file_that_could_not_be_written_is_tried_again_by_the_next_session(world, agent):
    world.put(".batonpass", "a file where the folder should be")
    assert "could not be written" in add(agent, "First").to_user
    (world.root / ".batonpass").unlink()
    world.agent().send("session_start")
    assert filed(world) == ["First"]


def test_ordinary_events_neither_read_the_file_nor_scan_the_items(world, agent, monkeypatch):
    save(world, *map(foreign, range(200)))
    opened(agent, "First")
    monkeypatch.delattr(LedgerContents, "fetch")
    for reader in ("all_entries", "open_entries"):
        monkeypatch.delattr(f"batonpass.machines.ledger.index.{reader}")
    assert "open 201" in world.agent().read().to_agent and rules(agent.stop()) == {"ledger.early-stop"}


def test_replaying_the_journal_gives_the_same_rows(world, agent):
    item = opened(agent, "First")
    with editing(world) as items:
        close(agent, item)
        items.append(foreign(1))
    opened(agent, "Second")
    source, copy = world.options["store"], MemoryStore()
    [scope] = source.scopes()
    list(replay(source, scope, copy))
    live, replayed = (store.transact(scope, lambda rows: (None, rows.scan("ledger/"))) for store in (source, copy))
    assert live and live == replayed


def test_a_file_that_is_no_text_refuses_writes_until_it_is_repaired(world, agent):
    item = opened(agent, "Export")
    whole, picture = world.get(LEDGER), b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01\x00"
    world.put(LEDGER, picture)
    assert denied(close(agent, item), "ledger.corrupt") and (world.root / LEDGER).read_bytes() == picture
    world.put(LEDGER, whole)
    assert close(agent, item).allowed
