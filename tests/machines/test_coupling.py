"""The context reset and the ledger, together with marathons, batons and resume phrases."""

import shutil

import pytest

from support.loops import E010, ERROR, PROGRESS, fail, resize, restore, save, saved, stuck
from support.world import World, denied, quiet, rules

RESTORE = "reset.restore-first"


def moved(world):
    """The same files on a machine whose store has never seen them."""
    return World(shutil.copytree(world.root, world.root.with_name("there")), git=False)


def test_e010_follows_a_marathon_across_a_baton(original):
    first = stuck(original, original.agent().marathon())
    save(first)
    first.baton()
    second = original.agent().boot(original.launches(6)[0]["prompt"])
    assert second.states == {"reset": "restoring", "marathon": "running", "handoff": "launched", "boot": "working"}
    assert denied(second.write("src/util.py"), RESTORE) and restore(second).allowed
    assert denied(resize(second, 300, 4), E010)
    assert ERROR in second.act("ask_user", question="Which size?").to_user and second.stop().allowed
    assert second.user("Take it from the header").states["marathon"] == "running"
    assert resize(second, 300, 4).allowed


@pytest.mark.parametrize(("failures", "told"), [(1, False), (2, True)])
def test_a_successor_hears_of_a_failure_that_would_block_it_though_nothing_was_saved(make_world, failures, told):
    world = make_world(git=False)
    first = world.agent().marathon()
    assert all(fail(first).allowed for _ in range(failures))
    first.baton()
    prompt, second = world.launches(6)[0]["prompt"], world.agent()
    arrival = second.user(prompt)
    checked = second.shell(arrival.result["check"]["command"], output="1")
    accepted = second.act("handoff_accept", restatement="The duplicates are still to merge")
    assert (ERROR in arrival.to_agent + checked.to_agent + accepted.to_agent) is told


def test_a_reset_signal_and_a_closing_handoff_each_allow_the_others_way_out(original):
    agent = original.agent()
    agent.user("Make the importer read every row")
    agent.tokens(310_000)
    assert rules(agent.write("src/app.py"), "deny") == {"reset.save-first", "handoff.close-first"}
    assert agent.package().allowed and save(agent, excluded=[]).allowed and agent.stop().allowed


@pytest.mark.parametrize("phrase", ["resume line importer", "resume the marathon"])
def test_progress_from_another_machine_comes_with_its_marathon(folder, phrase):
    save(stuck(folder, folder.agent().marathon()), change="", task="")
    agent = moved(folder).agent()
    resumed = agent.user(phrase)
    assert (resumed.states["reset"], resumed.states["marathon"]) == ("restoring", "resuming")
    assert "Raise the buffer size" in resumed.to_agent
    assert agent.user("yes").states["marathon"] == "running" and restore(agent).states["reset"] == "guarded"


def test_progress_from_another_machine_comes_with_its_package(folder):
    saved(folder).package(line="import")
    agent = moved(folder).agent().boot("接续 import")
    assert denied(agent.read(), RESTORE) and restore(agent).result["path"] == PROGRESS


def test_progress_alone_is_resumed_by_its_change_until_it_is_closed(folder):
    saved(folder)
    there = moved(folder)
    assert quiet(there.agent().user("resume line export")) and there.agent().write("src/app.py").allowed
    agent = there.agent()
    assert agent.user("resume line import").states["reset"] == "restoring" and restore(agent).allowed
    assert agent.act("progress_close", note="The user dropped it").states["reset"] == "working"
    assert quiet(there.agent().user("resume line import"))


def test_a_task_that_was_set_aside_is_resumed_with_its_streak(folder):
    agent = saved(folder)
    freed = agent.user("set it aside")
    assert freed.to_user and freed.states["reset"] == "working"
    assert agent.user("resume line import").states["reset"] == "restoring" and restore(agent).allowed
    assert denied(fail(agent), E010)


def test_progress_that_was_closed_here_is_not_resumed(folder):
    assert saved(folder).shell("python -u src/app.py && python src/app.py").states["reset"] == "working"
    assert quiet(folder.agent().user("resume line import"))


def test_a_resume_phrase_reports_progress_that_cannot_be_read(folder):
    folder.put(PROGRESS, "## Goal\n\nRead every row\n")
    resumed = folder.agent().user("resume line import")
    assert resumed.to_user.count(PROGRESS) == 1 and resumed.states["reset"] == "working"


def test_a_new_card_on_the_line_does_not_take_up_its_progress(folder):
    saved(folder)
    assert moved(folder).agent().marathon(line="import").states["reset"] == "working"


def test_a_task_in_the_ledger_holds_the_successor_too(world):
    first = world.agent()
    item = first.act("longhorizon_open", title="Merge the duplicates", kind="task", next="Run the merge").result["id"]
    first.baton()
    second = world.agent().boot(world.launches(6)[0]["prompt"])
    assert denied(second.stop(), "ledger.early-stop")
    assert second.act("longhorizon_close", id=item, note="Merged").allowed and second.stop().allowed
