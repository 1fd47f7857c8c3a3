"""A client that fails is started again, once, when it is due, and never against the user's will."""

import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batonpass.formats.prompt import RESUME
from batonpass.formats.wire import Cause
from support.world import World

HOUR = 3600


def stamp(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def fail(agent, cause="crash", resets_in=None, **fields):
    agent.end()
    reset = {} if resets_in is None else {"resets_at": stamp(agent.world.now + resets_in)}
    return agent.send("client_ended", cause=cause, client="claude", **reset, **fields)


def resumes(world, after_minutes=0, **fields):
    world.wait(after_minutes)
    return world.send("tick", **(fields or {"client": "claude"})).result["resume"]


def reopen(agent, order):
    agent.send("session_start", source="resume")
    return agent.user(order["prompt"])


def notices(world):
    return [notice["text"] for notice in world.engine.status()["inbox"]]


def successor(world):
    world.agent().baton()
    return world.agent().boot(world.launches(6)[0]["prompt"])


def test_a_limit_is_waited_out_across_a_restart_and_the_work_goes_on_unconfirmed(folder):
    agent = folder.agent().marathon()
    assert "goes on by itself at" in fail(agent, "usage_limit", 5 * HOUR).to_user and notices(folder)
    folder.restart()
    assert not resumes(folder, 299) and folder.launches(2) == [] and not resumes(folder, client="codex")
    (order,) = resumes(folder)
    assert (order["session"], order["cause"]) == (agent.name, "usage_limit")
    assert not resumes(folder) and not notices(folder)
    reopen(agent, order)
    assert agent.batch(1).states["marathon"] == "running"
    moves = [move for entry in folder.engine.journal() for move in entry["moves"] if move["machine"] == "supervision"]
    assert [move["to"] for move in moves] == ["waiting", "working"]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_prompt_that_resumes_is_no_humans(folder, language):
    agent = folder.agent().planned()
    assert agent.user(RESUME[language] + "\nyes").states["marathon"] == "planned"
    agent.user("yes"), agent.user("pause")
    assert agent.user(RESUME[language]).states["marathon"] == "paused"


def test_restarts_are_bounded_until_there_is_progress(make_world):
    world = make_world(policy={"supervision": {"restarts": 2}}, git=False)
    agent = world.agent().marathon()
    for work in (agent.read, lambda: agent.write("src/app.py"), agent.read, agent.read):
        assert "resume_at" in fail(agent).result
        reopen(agent, *resumes(world, 2)), work()
    last = fail(agent, "server_error", error="529")
    assert last.states["marathon"] == "paused" and last.to_user.lower().count("resume ") == 1
    assert notices(world) == [last.to_user] and not resumes(world, 600)


@pytest.mark.parametrize(("cause", "resets_in"), [("login", None), ("balance", None), ("usage_limit", 720 * HOUR)])
def test_what_no_wait_mends_stops_at_once(folder, cause, resets_in):
    agent = folder.agent().marathon()
    assert fail(agent, cause, resets_in).result == {"failed": True} and not resumes(folder, 60)
    assert "resume line importer" in notices(folder)[0]
    assert agent.user("continue").states["marathon"] == "running"


@pytest.mark.parametrize(
    "act",
    [
        lambda agent: agent.user("pause"),
        lambda agent: agent.stop(interrupted=True),
        lambda agent: agent.send("session_start", source="resume"),
        lambda agent: agent.user("set it aside"),
        lambda agent: agent.cleared(),
        lambda agent: agent.world.agent().user("resume line importer"),
    ],
)
def test_the_user_cancels_the_wait(folder, act):
    agent = folder.agent().marathon()
    fail(agent, "usage_limit", HOUR), act(agent)
    assert not resumes(folder, 61) and "goes on by itself" not in "".join(notices(folder))


def test_a_session_that_has_handed_on_or_asked_is_not_resumed(folder):
    first, asking = folder.agent(), folder.agent().planned(line="other")
    first.baton()
    assert not fail(first).result and not fail(asking).result
    assert len(folder.launches(6)) == 1 and not resumes(folder, 60)


@pytest.mark.parametrize("minutes_away", [0, 20])
def test_a_call_that_waits_for_approval_does_not_end_the_night(folder, minutes_away):
    agent = folder.agent().marathon()
    folder.wait(minutes_away), agent.shell("git push")
    assert "resume_at" in fail(agent, "usage_limit", HOUR).result
    reopen(agent, *resumes(folder, 61))
    assert agent.write("src/app.py").allowed and not agent.shell("git push").allowed


def test_a_waiting_user_comes_before_other_ticks_even_before_the_card(folder):
    exploring, running = folder.agent(), folder.agent().marathon()
    exploring.user("Tidy the docs, in marathon mode")
    fail(exploring, "usage_limit", attended=True), fail(running, attended=True)
    assert not resumes(folder, 2)
    assert [order["session"] for order in resumes(folder, 5) + resumes(folder)] == [running.name]
    assert resumes(folder, resume=exploring.name) and not resumes(folder, resume=exploring.name)


def test_the_count_follows_a_session_whose_client_kept_nothing(make_world):
    world = make_world(policy={"supervision": {"restarts": 1}}, git=False)
    agent = world.agent().marathon()
    fail(agent), resumes(world, 1)
    assert fail(agent.cleared()[0]).result == {"failed": True}


def test_a_wait_that_nobody_ends_is_reported(folder):
    fail(folder.agent().marathon(), "usage_limit", HOUR)
    assert not resumes(folder, 26 * 60) and "nothing started it" in notices(folder)[0]
    queries = folder.engine.queries
    assert not queries.has_work_to_start("claude") and queries.work().lines[0].standing == "failed"


def test_a_limit_before_a_successors_first_hook_costs_no_attempt(folder):
    folder.agent().baton()
    (first,) = folder.launches(6)
    for _ in range(5):
        folder.send("launch_failed", baton=first["baton"], cause="usage_limit", resets_at=stamp(folder.now + HOUR))
        folder.wait(58)
        assert not folder.send("tick", line="importer", attended=True).result["launch"]
        assert folder.launches(12) == [first]
    folder.send("launch_failed", baton=first["baton"], cause="login")
    assert not folder.launches(5) and "resume line importer" in notices(folder)[-1]


def test_silence_is_told_once_but_not_during_a_call_and_is_taken_back(folder):
    agent = successor(folder)
    agent.send("tool_call", call="slow", kind="shell", command="pytest")
    assert not folder.tick(100).to_user
    agent.send("tool_result", call="slow", ok=True)
    assert not folder.tick(30).to_user and "Nothing has happened" in folder.tick(10).to_user
    assert not folder.tick(60).to_user
    agent.read()
    assert not notices(folder)


@pytest.mark.parametrize(
    "rest", [lambda a: a.user("pause"), lambda a: a.end(), lambda a: a.act("ask_user", question="Which format?")]
)
def test_work_that_is_known_to_stand_still_is_not_silent(folder, rest):
    rest(folder.agent().marathon())
    assert not folder.tick(600).to_user


STEPS = st.one_of(
    st.tuples(st.just("fail"), st.sampled_from(Cause), st.sampled_from([None, -HOUR, 600, 3 * HOUR])),
    st.tuples(st.just("tick"), st.sampled_from([0, 1, 20, 200]), st.sampled_from(["claude", "claude", "codex"])),
    st.tuples(st.sampled_from(["write", "read", "pause", "continue", "restart"]), st.none(), st.none()),
)


@settings(max_examples=60)
@given(st.lists(STEPS, min_size=5, max_size=25))
def test_each_wait_gives_one_order_in_time_and_none_after_the_user_spoke(steps):
    with tempfile.TemporaryDirectory() as root:
        world = World(Path(root), policy={"supervision": {"restarts": 2, "limit_waits": 2}}, git=False)
        agent, due, in_a_row, paused = world.agent().marathon(), None, 0, False
        for step, first, second in steps:
            if step == "fail":
                earliest, result = world.now + max(second or 0, 0), fail(agent, first, second).result or {}
                assert bool(result) == (due is None and not paused)
                if "resume_at" in result:
                    due, in_a_row = datetime.fromisoformat(result["resume_at"]).timestamp(), in_a_row + 1
                    assert due > earliest and in_a_row <= 4 and not first.needs_the_user
                paused |= "failed" in result
            elif step == "tick":
                world.wait(first)
                result = world.send("tick", client=second).result
                expected = due is not None and due <= world.now and second == "claude"
                assert len(result["resume"]) == expected and not result["launch"]
                if expected:
                    due = None
                    assert reopen(agent, *result["resume"]).states["marathon"] == "running"
            elif step in ("pause", "continue"):
                agent.user(step)
                due, in_a_row, paused = None, 0, step == "pause"
            elif step == "restart":
                world.restart()
            elif due is None and not paused:
                getattr(agent, step)("src/app.py")
                in_a_row *= step == "read"
        world.engine.close()
