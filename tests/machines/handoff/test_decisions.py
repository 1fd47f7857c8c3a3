"""The agent's decisions in a package that the engine wrote for a marathon."""

import pytest

from support.relay import CONSENT, asked_for_work, line_status, modes
from support.world import denied

DECISION = "Keep the old ids, since invoices refer to them"
WAYS = {
    "amend": lambda agent: agent.act("handoff_amend", decisions=[DECISION]),
    "write": lambda agent: agent.package(decisions=[DECISION]),
}


def handed_on(world):
    agent = world.agent().marathon()
    agent.user(CONSENT), agent.batch(1)
    return agent, agent.tokens(300_000)


def arrive(world):
    (launch,) = world.launches(after_minutes=6)
    agent = world.agent()
    arrival = agent.user(launch["prompt"])
    check = arrival.result["check"]
    agent.shell(check["command"], output=check["expect"])
    assert agent.act("handoff_accept", restatement="Two batches are left").states["marathon"] == "running"
    return agent, launch, arrival.to_agent


@pytest.mark.parametrize("profile", ["balanced", "original"])
def test_the_note_invites_decisions_and_the_stop_passes_without_them(make_world, profile):
    world = make_world(profile)
    first, spent = handed_on(world)
    assert "handoff_amend" in spent.to_agent and first.stop().allowed
    assert "Key decisions: none" in arrive(world)[2]


@pytest.mark.parametrize("profile", ["balanced", "original"])
@pytest.mark.parametrize("announced", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_the_baton_survives_and_the_successor_gets_them(make_world, profile, announced, way):
    world = make_world(profile, modes(reset__tokens="off"))
    first, spent = handed_on(world)
    if announced:
        first.stop()
    added = WAYS[way](first)
    assert added.allowed and not added.to_user and added.result["md5"] != spent.result["md5"]
    assert first.stop().allowed and world.git("status", "--porcelain", ".batonpass") == ""
    second, launch, briefing = arrive(world)
    assert launch["baton"] == spent.result["baton"] and added.result["md5"] in launch["prompt"]
    assert DECISION in briefing and second.batch(2).allowed


def test_they_add_up_and_travel_down_the_chain(world):
    first, _ = handed_on(world)
    WAYS["amend"](first), WAYS["amend"](first), first.stop()
    second = arrive(world)[0]
    second.batch(2), second.tokens(300_000), second.act("handoff_amend", decisions="Dates stay in UTC"), second.stop()
    briefing = arrive(world)[2]
    assert briefing.count(DECISION) == 1 and "Dates stay in UTC" in briefing


def test_a_refused_amendment_costs_nothing(world):
    first, spent = handed_on(world)
    assert denied(first.act("handoff_amend", decisions=["long " * 700]), "handoff.package")
    assert first.stop().allowed
    (launch,) = world.launches(after_minutes=6)
    assert denied(WAYS["amend"](first), "handoff.package")
    assert line_status(world)["md5"] == spent.result["md5"] and world.agent().boot(launch["prompt"])


def test_only_a_frozen_and_unedited_package_is_amended(folder):
    agent = asked_for_work(folder)
    assert denied(WAYS["amend"](agent), "handoff.package")
    path = agent.package().result["path"]
    assert WAYS["amend"](agent).allowed and DECISION in folder.get(path) and "Match on the id" in folder.get(path)
    folder.put(path, "edited")
    assert denied(WAYS["amend"](agent), "handoff.package") and folder.get(path) == "edited"
