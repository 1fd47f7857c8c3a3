"""When exactly a lease ends, and what it leaves behind."""

import pytest

from support.relay import asked_for_work, modes
from support.world import quiet


@pytest.fixture
def folder(make_world):
    return make_world(machines=["marathon", "handoff"], git=False)


def leases(world):
    return [(lease["session"], *lease["domains"]) for lease in world.engine.status()["leases"]]


@pytest.mark.parametrize(
    ("command", "seconds", "held"),
    [(None, 1799, True), (None, 1800, False), ("make", 7199, True), ("make", 7200, False), ("git push", 1800, False)],
)
def test_it_lasts_half_an_hour_or_two_hours_for_a_running_call(folder, command, seconds, held):
    agent = folder.agent("one").marathon(1)
    if command:
        agent.send("tool_call", call="slow", kind="shell", command=command)
    folder.now += seconds
    assert leases(folder) == [("one", "src")] * held


def test_a_call_of_a_session_with_a_longer_name_keeps_nothing(folder):
    folder.agent("one").marathon(1)
    folder.agent("one-more").send("tool_call", call="slow", kind="shell", command="make")
    folder.wait(31)
    assert leases(folder) == []


def test_a_write_after_a_long_silence_takes_it_at_once(folder):
    agent = folder.agent("one").marathon(1)
    folder.wait(31), agent.read()
    assert leases(folder) == []
    folder.wait(31), agent.write("src/app.py")
    assert leases(folder) == [("one", "src")]


def test_it_follows_a_session_through_a_clear_only_if_that_held_it(folder):
    agent = folder.agent("one").marathon(1)
    folder.agent("two").send("session_start", source="clear", previous="one")
    assert leases(folder) == [("two", "src")]
    folder.send("unlock")
    agent = folder.agent("three")
    agent.send("session_start", source="clear", previous="two")
    assert leases(folder) == [] and agent.states["marathon"] == "running"


@pytest.mark.parametrize("away", ["set aside", "superseded"])
def test_a_session_that_comes_back_has_no_lease_until_it_works(folder, away):
    agent = folder.agent().marathon(1)
    agent.user("set it aside") if away == "set aside" else folder.agent().user("resume the marathon")
    agent.user("resume the marathon")
    assert leases(folder) == []


def test_a_finished_line_leases_nothing(folder):
    agent = folder.agent().marathon(1)
    agent.user("terminate"), agent.write("src/app.py")
    assert leases(folder) == []


def test_none_is_taken_where_the_rule_is_off(make_world):
    world = make_world(policy=modes(handoff__lock="off"), git=False)
    world.agent().marathon(1)
    assert leases(world) == []


def test_a_package_without_domains_claims_the_workspace_again(folder):
    agent = asked_for_work(folder)
    agent.package(), agent.write("src/app.py")
    assert leases(folder) == [(agent.name, ".")] and quiet(folder.agent().shell("make"))
