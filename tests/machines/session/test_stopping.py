"""The stop cap, and the stops that are never refused."""

import pytest

from support.relay import asked_for_work, modes, successor
from support.world import EDITS, denied, quiet, rules


def refusals(agent, tries=10):
    """How many stops in a row are refused."""
    return next((count for count in range(tries) if agent.stop().allowed), tries)


def test_the_fourth_stop_passes_pauses_and_tells_the_user(folder):
    agent = folder.agent().marathon()
    assert not any(agent.stop().allowed for _ in range(3))
    last = agent.stop()
    assert last.allowed and rules(last) == {"engine.stop-cap"} and last.states["marathon"] == "paused"
    assert "stopped 4 times" in last.to_user and "B1 Step 1" in last.to_user
    agent.user("continue")
    assert refusals(agent) == 3


def close_an_item(agent):
    item = agent.act("longhorizon_open", title="Slow", kind="issue", next="Profile it").result["id"]
    agent.act("longhorizon_close", id=item, note="Fixed")


@pytest.mark.parametrize(
    ("between", "left"),
    [
        (lambda agent: agent.write("src/app.py"), 3),
        (lambda agent: (agent.shell("pytest"), agent.report("src/app.py")), 3),
        (close_an_item, 3),
        (lambda agent: agent.shell("touch src/a.py", ok=False), 1),
        (lambda agent: (agent.read(), agent.shell("pytest")), 1),
        (lambda agent: agent.stop(background=True), 1),
    ],
    ids=["write", "batch", "closed item", "failed write", "read and run", "background"],
)
def test_only_progress_starts_the_count_again(folder, between, left):
    agent = folder.agent().marathon(batches=EDITS)
    agent.stop(), agent.stop(), between(agent)
    assert refusals(agent) == left


@pytest.mark.parametrize(("policy", "count"), [({"engine": {"stop_cap": 1}}, 1), (modes(engine__stop_cap="off"), 10)])
def test_the_cap_is_a_setting(make_world, policy, count):
    assert refusals(make_world(policy=policy, git=False).agent().marathon()) == count


def test_it_caps_every_rule_and_counts_afresh_afterwards(make_world):
    agent = asked_for_work(make_world(policy={"rules": {"handoff.close-first": "enforce"}}, git=False))
    agent.user("write a handoff")
    assert [refusals(agent), refusals(agent)] == [3, 3]


@pytest.mark.parametrize(
    "stop",
    [
        lambda agent: agent.stop(interrupted=True),
        lambda agent: agent.stop(background=True),
        lambda agent: (agent.user("stop"), agent.stop())[1],
        lambda agent: (agent.act("ask_user", question="Which?"), agent.stop())[1],
    ],
    ids=["interrupt", "background", "stop word", "question"],
)
def test_stops_that_are_never_refused(make_world, stop):
    agent = asked_for_work(make_world(policy={"rules": {"handoff.close-first": "enforce"}}, git=False))
    agent.user("write a handoff")
    assert quiet(stop(agent))
    agent.user("Carry on with the package, please")
    assert denied(agent.stop(), "handoff.close-first")


def test_a_handoff_outranks_keeping_going(make_world):
    agent = asked_for_work(make_world(git=False))
    agent.act("longhorizon_open", title="Merge", kind="task", next="Run the merge")
    assert denied(agent.stop(), "ledger.early-stop")
    agent.package()
    assert agent.stop().allowed


@pytest.mark.parametrize("stops_before", [0, 1], ids=["registered", "notified"])
def test_a_baton_that_waits_outranks_it_too(make_world, stops_before):
    agent = asked_for_work(make_world(git=False), consent=True)
    agent.package(), agent.act("baton_register", line="importer")
    for _ in range(stops_before):
        agent.stop()
    agent.act("longhorizon_open", title="Merge", kind="task", next="Run the merge")
    assert agent.stop().allowed


def test_a_session_that_was_refused_for_want_of_a_user_may_stop_until_it_goes_on(make_world):
    agent = successor(make_world(git=False))
    agent.act("longhorizon_open", title="Merge", kind="task", next="Run the merge"), agent.write("src/app.py")
    assert not agent.stop().allowed and not agent.shell("git push").allowed and agent.stop().allowed
    agent.write("src/app.py")
    assert refusals(agent) == 3


@pytest.mark.parametrize(
    "settle",
    [
        lambda agent: agent.user("no"),
        lambda agent: agent.compact(),
        lambda agent: agent.shell("rm src/app.py", host_approves=True, ok=False),
    ],
    ids=["answer", "compaction", "the host's prompt"],
)
def test_waiting_excuses_a_stop_only_while_the_question_is_open(make_world, settle):
    agent = make_world(git=False).agent().marathon()
    agent.shell("git push"), settle(agent)
    assert refusals(agent) == 3


def test_a_message_from_the_user_starts_the_count_again(folder):
    agent = folder.agent().marathon()
    agent.stop(), agent.stop(), agent.user("continue")
    assert refusals(agent) == 3
