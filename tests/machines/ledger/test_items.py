"""Opening, updating, closing and listing items."""

import json
import re

import pytest

from batonpass import Engine
from support.ledgers import LEDGER, add, close, filed, listing, opened, update
from support.world import denied, quiet, rules


def test_an_item_is_filed_in_the_original_tools_format(world):
    agent = world.agent()
    item = opened(agent, " Export ", "waiting", refs=["src/app.py"], blockedBy="review")
    at = world.now * 1000
    assert re.fullmatch("lh-[0-9a-f]{8}", item)
    fields = {"id": item, "title": "Export", "kind": "waiting", "next": "pytest -q", "refs": ["src/app.py"]}
    times = {"openedAt": at, "updatedAt": at, "closedAt": None}
    expected = fields | times | {"blockedBy": "review", "closeNote": None}
    assert json.loads(world.get(LEDGER)) == {"version": 1, "items": [expected]}
    assert world.git("status", "--porcelain") == ""


def test_an_update_changes_only_what_it_names(world):
    agent = world.agent()
    item = opened(agent, "Export", "waiting", refs=["a"], blockedBy="review")
    update(agent, item, next="make")
    assert [filed(world, key) for key in ("next", "kind", "refs")] == [["make"], ["waiting"], [["a"]]]
    update(agent, item, kind="task", refs=[], blockedBy="")
    assert [filed(world, key) for key in ("next", "kind", "refs", "blockedBy")] == [["make"], ["task"], [[]], [None]]


def test_a_closed_item_stays_in_the_file_and_leaves_the_listing(world):
    agent = world.agent()
    close(agent, opened(agent, "Export"), "Shipped")
    assert (filed(world, "closeNote"), filed(world, "closedAt")) == (["Shipped"], [world.now * 1000])
    assert listing(agent) == []


def test_a_kind_narrows_the_entries_and_not_the_counts(world):
    agent = world.agent()
    for kind in ("task", "waiting", "issue"):
        opened(agent, f"One {kind}", kind)
    answer = agent.act("longhorizon_status", kind="issue")
    assert [answer.result[key] for key in ("total", "task", "waiting", "issue")] == [3, 1, 1, 1]
    assert "One issue" in answer.to_agent and "One task" not in answer.to_agent
    assert listing(agent, kind="issue") == ["One issue"]


@pytest.mark.parametrize(
    ("action", "arguments", "cause"),
    [
        ("open", {"title": "\u3000", "kind": "task", "next": "ls"}, "title is blank"),
        ("open", {"title": "New", "kind": "task", "next": "\n"}, "next is blank"),
        ("open", {"title": "New", "kind": "idea", "next": "ls"}, "kind must be one of"),
        ("open", {"title": "New", "kind": "task"}, "next is missing"),
        ("update", {"id": "OPEN", "next": ""}, "next is blank"),
        ("update", {"id": "OPEN", "kind": "idea"}, "kind must be one of"),
        ("update", {"id": "lh-00000000", "next": "ls"}, "no item with the id"),
        ("update", {"id": "CLOSED", "next": "ls"}, "is closed"),
        ("close", {"id": "OPEN", "note": " "}, "note is blank"),
        ("close", {"id": "", "note": "Done"}, "no item with the id"),
        ("close", {"id": "CLOSED", "note": "Again"}, "is closed"),
        ("status", {"kind": "idea"}, "kind must be one of"),
    ],
)
def test_a_bad_item_is_refused_and_changes_nothing(world, action, arguments, cause):
    agent = world.agent()
    ids = {"OPEN": opened(agent, "Open"), "CLOSED": opened(agent, "Closed")}
    close(agent, ids["CLOSED"])
    before = world.get(LEDGER)
    refusal = agent.act(f"longhorizon_{action}", **{key: ids.get(value, value) for key, value in arguments.items()})
    assert denied(refusal, "ledger.item") and cause in refusal.to_agent and "Next:" in refusal.to_agent
    assert world.get(LEDGER) == before and listing(agent) == ["Open"]


@pytest.mark.parametrize("title", ["Fix the API", " fix  the api ", "Fix the ＡＰＩ"])
def test_an_open_title_is_refused_and_its_item_named(world, title):
    item = opened(world.agent(), "Fix the API")
    refusal = add(world.agent(), title, "issue")
    assert denied(refusal, "ledger.duplicate") and item in refusal.to_agent


def test_a_closed_or_merely_similar_title_is_free(world):
    agent = world.agent()
    close(agent, opened(agent, "Port to C"))
    assert all(add(agent, title).allowed for title in ("Port to C", "Port to C++", "Port to C#"))


@pytest.mark.parametrize("mode", ["warn", "off"])
def test_the_rules_can_be_loosened_but_an_id_must_exist(make_world, mode):
    world = make_world(policy={"rules": {"ledger.item": mode, "ledger.duplicate": mode}})
    agent = world.agent()
    first = opened(agent, "Export")
    passed = [add(agent, "Export"), add(agent, "", next=""), close(agent, first, ""), update(agent, first, next="ls")]
    assert all(decision.allowed and bool(rules(decision, "warn")) == (mode == "warn") for decision in passed)
    assert listing(agent) == ["Export", ""] and filed(world, "next") == ["ls", "pytest -q", ""]
    assert denied(close(agent, "lh-00000000"), "ledger.item")


def test_a_repeated_event_opens_one_item(world):
    event = {"name": "longhorizon_open", "args": {"title": "Export", "kind": "task", "next": "ls"}, "id": "e1"}
    agent = world.agent()
    assert agent.send("action", **event) == agent.send("action", **event)
    assert filed(world) == ["Export"]


def test_without_a_workspace_the_file_stays_in_the_store():
    engine = Engine(None, store="memory", machines=["ledger"])
    session = engine.session("s")
    for title in ("One", "Two"):
        session.act("longhorizon_open", {"title": title, "kind": "task", "next": "ls"})
    assert [item["title"] for item in json.loads(engine.document(LEDGER))["items"]] == ["One", "Two"]
    assert engine.status()["ledger"]["total"] == 2 and engine.within("other").status()["ledger"]["total"] == 0


def test_a_session_that_never_uses_the_ledger_leaves_no_trace(world):
    agent = world.agent()
    assert quiet(agent.send("session_start")) and quiet(agent.read()) and quiet(agent.stop())
    assert agent.act("longhorizon_status").result["total"] == 0 and not world.has(".batonpass")
    store = world.options["store"]
    assert store.transact(store.scopes()[0], lambda snapshot: (None, snapshot.scan("ledger/"))) == []


def test_a_question_that_nobody_can_answer_is_kept_once(world):
    world.agent().baton()
    successor = world.agent().boot(world.launches(after_minutes=6)[0]["prompt"])
    for _ in range(2):
        assert successor.shell("git push origin topic").verdict == "deny"
    successor.act("ask_user", question="Which id wins?")
    assert listing(successor, "kind") == ["waiting", "waiting"]
    assert "git push origin topic" in filed(world)[0] and "Which id wins?" in filed(world, "next")[1]


def test_a_question_to_a_user_who_is_there_is_not_kept(world):
    world.agent().act("ask_user", question="Which id wins?")
    assert not world.has(LEDGER)
