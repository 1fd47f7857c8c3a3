"""An acknowledged write survives, whatever comes between its commit and its file."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batonpass import Engine
from batonpass.machines.ledger.disk import LedgerContents, PublishLedger
from support.ledgers import LEDGER, add, close, editing, filed, foreign, listing, opened, update
from support.world import World


class Crash(BaseException):
    pass


def crash():
    raise Crash


def once_after(monkeypatch, owner, method, interference):
    original = getattr(owner, method)

    def interrupted(self, site):
        monkeypatch.setattr(owner, method, original)
        outcome = original(self, site)
        interference()
        return outcome

    monkeypatch.setattr(owner, method, interrupted)


def add_by_hand(world, number=1):
    with editing(world) as items:
        items.append(foreign(number))


def test_an_edit_between_the_commit_and_the_file_is_read_first(world, monkeypatch):
    agent = world.agent()
    opened(agent, "First")
    once_after(monkeypatch, PublishLedger, "render", lambda: add_by_hand(world))
    opened(agent, "Second")
    assert filed(world) == ["First", "Second", "Foreign 1"]


def test_damage_between_the_commit_and_the_file_delays_the_write(world, monkeypatch):
    agent = world.agent()
    opened(agent, "First")
    whole = world.get(LEDGER)
    once_after(monkeypatch, PublishLedger, "render", lambda: world.put(LEDGER, "{"))
    assert "unreadable" in add(agent, "Second").to_user and world.get(LEDGER) == "{"
    world.put(LEDGER, whole)
    agent.read()
    assert filed(world) == ["First", "Second"]


def test_a_reading_that_another_process_has_overtaken_deletes_nothing(world, monkeypatch):
    agent = world.agent()
    opened(agent, "First")
    add_by_hand(world)
    once_after(monkeypatch, LedgerContents, "fetch", lambda: opened(world.agent(), "Overtaking"))
    opened(agent, "Last")
    assert filed(world) == ["First", "Foreign 1", "Overtaking", "Last"]


@pytest.mark.parametrize("after", ["render", "run"])
def test_a_crash_and_then_an_edit_lose_neither(world, monkeypatch, after):
    agent = world.agent()
    opened(agent, "First")
    once_after(monkeypatch, PublishLedger, after, crash)
    with pytest.raises(Crash):
        add(agent, "Second")
    with editing(world) as items:
        del items[0]
    world.restart()
    assert listing(agent) == filed(world) == ["Second"]


STEPS = st.tuples(st.sampled_from(["open", "update", "close", "add", "retitle", "delete", "read"]), st.integers(0, 5))


@settings(max_examples=30)
@given(steps=st.lists(STEPS, max_size=14))
def test_actions_and_edits_in_any_order_agree_with_a_plain_list(tmp_path_factory, steps):
    world, numbers = World(tmp_path_factory.mktemp("project"), git=False, machines=["ledger"]), count(1)
    agent = world.agent()
    model = {opened(agent, "Kept"): ["Kept", "pytest -q"]}
    for step, choice in steps:
        number, item = next(numbers), list(model)[choice % len(model)]
        if step == "open":
            model[opened(agent, f"Item {number}")] = [f"Item {number}", "pytest -q"]
        elif step == "update":
            model[item][1] = f"step {number}"
            assert update(agent, item, next=model[item][1]).allowed
        elif step == "close" and len(model) > 1:
            assert close(agent, item).allowed and model.pop(item)
        elif step == "add":
            add_by_hand(world, number)
            model[foreign(number)["id"]] = [f"Foreign {number}", "ls"]
        elif step == "retitle":
            with editing(world) as items:
                next(row for row in items if row["id"] == item)["title"] = model[item][0] = f"Title {number}"
        elif step == "delete" and len(model) > 1:
            agent.read()  # Together with other edits, a deletion could pass for an old copy.
            with editing(world) as items:
                items[:] = [row for row in items if row["id"] != item]
            world.put(LEDGER, world.get(LEDGER) + " " * number)
            del model[item]
            agent.read()
        else:
            agent.read()
    status = agent.act("longhorizon_status").result
    in_file = [row for row in json.loads(world.get(LEDGER))["items"] if row["closedAt"] is None]
    for rows in (status["entries"], in_file):
        assert {row["id"]: [row["title"], row["next"]] for row in rows} == model
    assert status["total"] == len(model)


def test_sixteen_processes_lose_nothing_when_one_is_killed(tmp_path):
    def work(number):
        titles = ["Contested", *(f"Item {number}.{n}" for n in range(40 if number == 0 else 4))]
        events = [{"title": title, "kind": "task", "next": "ls"} for title in titles]
        lines = [{"type": "action", "session": f"w{number}", "name": "longhorizon_open", "args": a} for a in events]
        argv = [sys.executable, "-m", "batonpass", "feed", "--workspace", tmp_path]
        with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as feed:
            feed.stdin.write("".join(json.dumps(line) + "\n" for line in lines))
            feed.stdin.close()
            replies = [json.loads(feed.stdout.readline()) for _ in range(5)]
            if number == 0:
                feed.kill()
        assert [reply["verdict"] for reply in replies[1:]] == ["allow"] * 4
        return [reply["result"]["id"] for reply in replies if reply["verdict"] == "allow"]

    def on_disk():
        return [item["id"] for item in json.loads((tmp_path / LEDGER).read_text())["items"]]

    with ThreadPoolExecutor(16) as pool:
        acknowledged = [item for items in pool.map(work, range(16)) for item in items]
    assert len(set(acknowledged)) == 16 * 4 + 1 and set(acknowledged) <= set(on_disk())
    with Engine(tmp_path) as engine:
        entries = engine.session("after").act("longhorizon_status", {}).result["entries"]
    assert [entry["id"] for entry in entries] == on_disk()
