"""Namespaces that share a folder."""

import itertools

import pytest

from batonpass.machines.rulebook import Rulebook
from batonpass.machines.session.lines import resume_phrase
from support.world import REQUEST, World

PAIRS = [("a", "b"), ("", "a"), ("a", ""), ("a", "A"), ("../x", "__/x")]


@pytest.fixture
def world(tmp_path):
    return World(tmp_path / "project", "balanced")


def agent_in(world, namespace):
    world.engine = world.engine.within(namespace)
    return world.agent("s")


def titles(world, namespace):
    return [entry["title"] for entry in agent_in(world, namespace).act("longhorizon_status").result["entries"]]


def open_item(agent, title):
    assert agent.act("longhorizon_open", title=title, kind="waiting", next="Ask").allowed


def save_progress(agent, goal):
    excluded = [{"approach": f"Retry {goal}", "reason": "Denied"}]
    fields = {"hypothesis": "A bad host", "next_action": "Read a.py", "change": "c", "task": "t"}
    return agent.act("progress_write", goal=goal, excluded=excluded, **fields).result["path"]


@pytest.mark.parametrize(("one", "other"), PAIRS)
def test_each_has_its_own_ledger(world, one, other):
    open_item(agent_in(world, one), "First")
    open_item(agent_in(world, other), "Second")
    assert (titles(world, one), titles(world, other)) == (["First"], ["Second"])
    assert "First" not in world.engine.document(".batonpass/ledger.json")
    assert world.git("status", "--porcelain") == ""


def test_a_namespace_is_the_same_however_it_is_reached(world):
    open_item(agent_in(world, "a"), "First")
    world.options["namespace"] = "a"
    world.restart()
    world.agent().act("longhorizon_open", title="Second", kind="waiting", next="Ask")
    assert len(list(world.root.rglob("ledger.json"))) == 1


@pytest.mark.parametrize(("one", "other"), PAIRS)
def test_a_marathon_is_offered_only_to_its_own(world, one, other):
    agent_in(world, one).marathon().end()
    assert agent_in(world, other).user("resume marathon").states["marathon"] != "resuming"
    agent_in(world, one)
    assert world.agent().user("resume marathon").states["marathon"] == "resuming"


@pytest.mark.parametrize(("one", "other"), PAIRS)
def test_packages_and_progress_files_are_apart(world, one, other):
    files = []
    for namespace, word in ((one, "apples"), (other, "pears")):
        agent = agent_in(world, namespace)
        agent.user(f"{REQUEST} of {word}")
        progress, package = save_progress(agent, word), agent.package().result
        files.append((progress, package["path"], package["entry"]))
    assert len(set(itertools.chain(*files))) == 6
    assert "pears" not in "".join(map(world.get, files[0])) and "apples" not in "".join(map(world.get, files[1]))


def test_what_a_namespace_kept_at_the_shared_paths_goes_on(world, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(Rulebook, "within", lambda book, _: book)
        agent = agent_in(world, "a")
        open_item(agent, "First")
        world.agent().marathon(line="long").end()
        writer = world.agent()
        writer.user(REQUEST)
        writer.package()
        writer.end()
        save_progress(agent, "apples")
    assert titles(world, "a") == ["First"]
    assert "First" in world.engine.document(".batonpass/ledger.json")
    assert "Retry apples" in agent.compact().to_agent
    assert world.agent().user(resume_phrase("importer").en).result["check"]["expect"] == "1"
    assert world.agent().user("resume marathon").states["marathon"] == "resuming"
