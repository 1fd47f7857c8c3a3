"""What holds after a restore."""

import pytest

from batonpass.formats.progress import Excluded
from batonpass.machines.reset.messages import numbered
from batonpass.machines.reset.state import Exclusion
from support.loops import CHECK, E010, ERROR, PROGRESS, fail, resize, restore, restored, save, saved, stuck
from support.world import World, denied, quiet, rules


def test_an_error_that_only_the_agent_listed_counts_when_it_comes_back(original):
    agent = stuck(original)
    save(agent, excluded=[{"approach": "Read it as UTF-16", "reason": "TypeError: bad codec"}])
    agent.compact()
    restore(agent)
    assert agent.write("src/util.py").allowed and fail(agent, error="TypeError: bad codec").allowed
    assert denied(agent.write("docs/notes.md"), E010)


def test_a_restore_that_only_warns_does_so_until_it_is_made(tmp_path):
    agent = saved(World(tmp_path, git=False, policy={"rules": {"reset.restore-first": "warn"}}))
    assert quiet(agent.read())
    agent.compact()
    early = agent.read()
    assert early.allowed and rules(early, "warn") == {"reset.restore-first"}
    assert restore(agent).allowed and quiet(agent.read())


def test_e010_names_its_code_and_the_error_once(world):
    refusal = fail(restored(world))
    [finding] = refusal.findings
    assert refusal.to_agent.count(finding.code) == 1 and finding.code not in finding.message
    assert refusal.to_agent.count(ERROR) == 1


def test_neighbours_on_the_excluded_list_share_their_error():
    entries = {n: Exclusion(Excluded(f"try {n}", reason)) for n, reason in enumerate("abbca", 1)}
    assert numbered(entries, "a").en.splitlines() == [
        "1. try 1",
        "These failed with: b",
        "2. try 2",
        "3. try 3",
        "4. try 4 → c",
        "5. try 5 → a",
    ]


def test_the_same_words_from_another_place_are_no_relapse(original):
    agent = restored(original)
    agent.shell("make docs", ok=False, output=f'Traceback:\n  File "docs/build.py", line 3, in main\n{ERROR}')
    assert agent.write("docs/notes.md").allowed


def test_a_relapse_ends_with_the_file_that_it_was_about(world):
    agent = stuck(world)
    fail(agent, "make docs", "OSError: no pandoc"), fail(agent, "make docs", "OSError: no pandoc")
    resize(agent, 300, 4000), fail(agent), save(agent), agent.compact(), restore(agent)
    assert agent.shell(f"time {CHECK}").states["reset"] == "working"
    assert quiet(fail(agent)) and quiet(fail(agent))


def test_another_session_that_takes_up_a_relapse_may_try_afresh(original):
    agent = restored(original)
    agent.write("src/util.py"), fail(agent), save(agent)
    other = original.agent()
    assert restore(other, task="rows").allowed and other.write("docs/notes.md").allowed


def test_a_restore_takes_up_the_change_that_it_names(world):
    saved(world)
    other = world.agent()
    save(other, change="zones", excluded=[]), other.compact()
    assert restore(other).states["reset"] == "working"
    zones = save(other, change="zones", excluded=[]).result["path"]
    assert restore(world.agent(), change="import", task="rows").result["path"] == PROGRESS
    assert world.engine.status()["progress"] == [PROGRESS, zones]


def test_a_successors_check_is_neither_an_attempt_nor_held_up(original):
    agent = original.agent()
    fail(agent, "make check"), fail(agent, "make check"), save(agent), agent.tokens(60_000)
    agent.baton(check={"command": "make check", "expect": "ok"})
    successor = original.agent()
    successor.user(original.launches(after_minutes=6)[0]["prompt"]), successor.tokens(60_000)
    checked = successor.shell("make check", output="ok")
    assert not checked.findings and (checked.states["boot"], checked.states["reset"]) == ("verified", "restoring")


@pytest.mark.parametrize(("mode", "told"), [("enforce", True), ("off", False)])
def test_whoever_takes_a_line_is_told_of_a_failure_that_keeps_coming(make_world, mode, told):
    world = make_world(policy={"rules": {E010: mode}}, git=False)
    first = stuck(world)
    fail(first, "make docs", "OSError: no pandoc"), first.package()
    briefing = world.agent().user("resume line importer").to_agent
    assert (f"try it again: {ERROR}" in briefing) == told and "pandoc" not in briefing


def test_a_file_that_cannot_be_read_is_named_and_not_restored(world):
    world.put(PROGRESS, "## Goal\nonly this\n")
    refusal = restore(world.agent(), change="import")
    assert denied(refusal, "reset.restore-first") and PROGRESS in refusal.to_agent
    assert refusal.states["reset"] == "working"


def test_a_file_that_is_no_text_is_named_and_not_resumed(world):
    world.put(PROGRESS, b"\x00\x01\x02")
    resumed = world.agent().user("resume line import")
    assert PROGRESS in resumed.to_user and "UTF-8" in resumed.to_user and resumed.states["reset"] == "working"
