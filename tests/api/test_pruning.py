"""Pruning drops what piles up, and nothing that work depends on."""

import math

from batonpass.engine.store import Scope
from batonpass.runtime.pruning import prune_records
from support.world import quiet, rules


def scope_of(world):
    return world.options["store"], Scope("", world.root.as_posix())


def prune(world, before=math.inf):
    return prune_records(*scope_of(world), before)


def keys(world, prefix=""):
    store, scope = scope_of(world)
    return {row for row, _ in store.transact(scope, lambda snapshot: (None, snapshot.scan(prefix)))}


def work_and_end(agent):
    agent.user("Fix the loader")
    agent.write(f"src/{agent.name[0]}.py")
    agent.shell("pytest", ok=False, output="KeyError: 'doi'")
    agent.end()


def test_an_ended_session_leaves_nothing_once_it_is_old_enough(folder):
    folder.agent("a/b").user("Still here")
    kept = keys(folder)
    work_and_end(folder.agent("a/b%"))
    piled = keys(folder)
    assert prune(folder, before=folder.now - 60) == 0
    assert prune(folder) == len(piled - kept) > 3
    assert keys(folder) == kept


def test_a_cleared_session_does_not_take_its_task_along(folder):
    first = folder.agent()
    for _ in range(2):
        first.shell("pytest", ok=False, output="KeyError: 'doi'")
    second, _ = first.cleared()
    assert prune(folder) == 1
    second.write("src/app.py")
    assert "reset.failures" in rules(second.shell("pytest", ok=False, output="KeyError: 'doi'"))


def test_an_ended_session_keeps_its_gates_and_its_open_progress(folder):
    exploring, saved = folder.agent(), folder.agent()
    exploring.user("Fix the importer in marathon mode")
    for _ in range(3):
        saved.write("src/app.py")
        saved.shell("pytest", ok=False, output="KeyError: 'doi'")
    exploring.end()
    saved.end()
    prune(folder)
    assert not exploring.write("src/app.py").allowed
    assert saved.compact().states["reset"] == "restoring"


def test_a_waiting_baton_still_starts_its_successor(folder):
    first = folder.agent()
    first.baton()
    first.end()
    prune(folder)
    (launch,) = folder.launches(after_minutes=6)
    assert folder.agent().boot(launch["prompt"]).states["boot"] == "working"


def test_a_marathon_goes_on_to_its_end_and_still_knows_other_sessions_writes(folder):
    agent = folder.agent().marathon(2)
    agent.batch(1)
    neighbour = folder.agent()
    neighbour.write("docs/notes.md")
    neighbour.end()
    assert len(keys(folder, "site/authored/")) > 1
    prune(folder)
    assert len(keys(folder, "site/authored/")) == 1
    assert "changed from outside" not in agent.batch(2).to_user
    assert agent.act("marathon_finish").states["marathon"] == "done"
    prune(folder)
    assert not keys(folder, "written/") | keys(folder, "site/authored/")


def test_the_ledger_is_written_as_before(folder):
    agent = folder.agent()
    for title in ("One", "Two", "Three"):
        assert not agent.act("longhorizon_open", title=title, kind="issue", next="Look").to_user
        prune(folder)
    assert len(keys(folder, "site/authored/")) == 1
    assert folder.get(".batonpass/ledger.json").count('"lh-') == 3
    assert quiet(agent.stop())
