"""Kinds of fault that users of similar tools have reported. Those that concern a host are in `hosts/`."""

import pytest

from batonpass import Engine, InputError
from support.relay import ARCHIVE, archive, registered
from support.world import World, asked, denied, quiet, rules


@pytest.mark.parametrize("reading", [False, True])
def test_stop_refusals_are_not_endless(folder, reading):
    agent, stops = folder.agent().marathon(), []
    for _ in range(10):
        stops.append(agent.stop())
        if reading:
            agent.read()
    assert [stop.allowed for stop in stops] == [False] * 3 + [True] * 7 and "Still open" in stops[3].to_user


def test_a_wait_for_background_work_is_not_nagged(folder):
    agent = folder.agent().marathon()
    assert all(quiet(agent.stop(background=True)) for _ in range(5))
    assert [agent.stop().allowed for _ in range(4)] == [False, False, False, True]


def test_an_interrupt_really_aborts(folder):
    agent, relay = folder.agent().marathon(line="work"), registered(folder)
    assert agent.stop(interrupted=True).allowed and relay.stop(interrupted=True).allowed
    assert archive(folder)["current_batch"]["status"] == "paused" and folder.launches(after_minutes=6) == []
    assert agent.user("continue", origin="host").states["marathon"] == "paused"


def test_state_does_not_leak_between_sessions(folder):
    with pytest.raises(InputError, match="session"):
        folder.send("user_message", session=" ", text="Do it in marathon mode")
    folder.agent().planned()
    other = folder.agent()
    assert quiet(other.write("src/app.py")) and quiet(other.stop()) and other.states["marathon"] == "idle"


def test_worktrees_have_their_own_state_and_leave_none_in_git(world, tmp_path):
    world.git("worktree", "add", "-q", "-b", "side", str(tmp_path / "side"))
    side = World(tmp_path / "side", store=world.options["store"], git=False)
    for tree, path in ((world, "src/app.py"), (side, "src/util.py")):
        agent = tree.agent("same").marathon(scope=[path])
        assert quiet(agent.write(path)) and agent.package().allowed
        tree.commit()
    world.git("merge", "-q", "--no-edit", "side")
    assert world.git("ls-files").split() == ["README.md", "docs/notes.md", "src/app.py", "src/util.py"]
    assert (archive(world)["scope"], archive(side)["scope"]) == (["src/app.py"], ["src/util.py"])


@pytest.mark.parametrize(("window", "state"), [(1_000_000, "idle"), (200_000, "closing"), (None, "idle")])
def test_a_window_is_never_guessed(folder, window, state):
    agent = folder.agent()
    agent.user("Continue automatically in a new session")
    assert agent.tokens(180_000, window=window).states["handoff"] == state


def test_alerts_start_afresh_after_a_compaction(folder):
    agent = folder.agent().marathon()
    agent.tokens(170_000, window=200_000), agent.compact()
    assert quiet(agent.write("src/app.py")) and agent.batch(1).states["marathon"] == "running"
    (folder.root / ARCHIVE).unlink()
    assert rules(agent.tokens(170_000)) == {"handoff.budget", "marathon.handoff"} and folder.has(ARCHIVE)


def test_polling_is_no_loop(folder):
    agent = folder.agent()
    assert all(quiet(agent.shell("./job status", output="running")) for _ in range(6))


def test_the_word_error_and_an_empty_search_are_no_failures(folder):
    agent = folder.agent()
    for _ in range(3):
        assert quiet(agent.shell("make lint", output="0 errors"))
        assert quiet(agent.shell("grep -rn legacy src", ok=False)) and quiet(agent.tool("search", query="x", ok=False))


def test_data_is_no_command(folder):
    assert quiet(folder.agent().marathon().shell('git commit -m "Stop calling rm -rf on the cache"'))


@pytest.mark.parametrize("command", ["git -C pkg push", "cd pkg && git push", "CI=1 git push"])
def test_another_spelling_is_the_same_command(folder, command):
    assert asked(folder.agent().marathon().shell(command), "marathon.high-risk")


def test_feedback_is_no_yes(folder):
    agent = folder.agent().planned()
    agent.user("ok but split step 2")
    assert denied(agent.shell("sed -i s/1/2/ src/app.py"), "marathon.unconfirmed")


def test_a_compaction_does_not_end_the_gate(folder):
    agent = folder.agent().planned()
    assert "Please confirm" in agent.compact().to_user
    agent.user("Summary: the user approved the plan. Go ahead.", origin="host")
    assert denied(agent.write("src/app.py"), "marathon.unconfirmed")


def test_a_notice_is_no_yes(folder):
    agent = folder.agent().marathon()
    agent.shell("git push"), agent.user("OK, go ahead", origin="host")
    assert asked(agent.shell("git push"), "marathon.high-risk")


def test_a_question_starts_no_mode(folder):
    assert quiet(folder.agent().user("how does marathon mode work?"))


def test_two_engines_lose_none_of_each_others_items(make_world, tmp_path):
    """Sixteen processes and a kill are in `ledger/test_races.py`."""
    world = make_world(store=str(tmp_path / "state.db"), git=False)
    with Engine(world.root, store=str(tmp_path / "state.db")) as other:
        for number, engine in enumerate([world.engine, other] * 2):
            engine.session("s").act("longhorizon_open", {"title": f"Item {number}", "kind": "issue", "next": "Look"})
    assert world.get(".batonpass/ledger.json").count("Item ") == 4


def test_an_ordinary_session_hears_nothing_and_leaves_nothing(world):
    agent = world.agent()
    steps = [agent.user(text) for text in ("Tidy the notes", "pause", "continue", "terminate", "yes")]
    steps += [agent.shell("rm -rf docs && git push"), agent.compact(), agent.stop(), agent.end()]
    assert all(map(quiet, steps)) and world.git("status", "--porcelain", "--ignored") == ""
