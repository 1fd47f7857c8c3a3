"""A baton from its registration to its launch, and all that withdraws it."""

from functools import partial

import pytest

from support.relay import CONSENT, asked_for_work, launched, modes, pass_on, registered, successor


@pytest.fixture
def story(story):
    return partial(story, git=False, machines=["marathon", "handoff"])


def register(agent, **more):
    return agent.act("baton_register", **{"line": "importer"} | more)


def test_registering(story):
    with story() as world:
        agent, other = asked_for_work(world), world.agent()
        world.begin()
        register(agent), agent.package(), register(agent), agent.user(CONSENT), register(other)
        register(agent, delay_minutes=4.5), register(agent, delay_minutes=8.5), register(agent, delay_minutes=8)
        register(agent), agent.stop(), world.show_status()


def test_nothing_is_registered_after_a_stop_word(story):
    with story() as world:
        agent = asked_for_work(world, consent=True)
        agent.package()
        world.begin()
        agent.user("stop"), register(agent)


@pytest.mark.parametrize("minutes", [0, 0.5])
def test_a_short_delay(story, minutes):
    with story("balanced", modes(handoff__prompt="off")) as world:
        agent = asked_for_work(world, consent=True)
        agent.package()
        world.begin()
        register(agent, delay_minutes=-1), register(agent, delay_minutes=minutes), agent.stop()
        world.tick(), world.tick(0.5)


WITHDRAWALS = {
    "message": lambda agent: agent.user("Match on the title instead"),
    "consent": lambda agent: agent.user("Do not continue automatically"),
    "stop_word": lambda agent: agent.user("stop"),
    "set_aside": lambda agent: agent.user("set it aside"),
    "new_package": lambda agent: agent.user("write a handoff"),
    "cancel": lambda agent: [agent.act("baton_cancel", line="importer") for _ in range(2)],
    "marathon": lambda agent: (agent.world.pause(), agent.plan(1), agent.world.begin(), agent.user("yes")),
}


@pytest.mark.parametrize("by", WITHDRAWALS)
def test_withdrawn(story, by):
    with story() as world:
        agent = registered(world)
        agent.stop()
        world.begin()
        WITHDRAWALS[by](agent)
        world.tick(6)


def test_what_withdraws_nothing(story):
    with story(policy=modes(handoff__prompt="off")) as world:
        agent = registered(world)
        agent.stop()
        world.begin()
        agent.user("Thanks"), agent.user(CONSENT), world.agent().act("baton_cancel", line="importer"), world.tick(6)


def test_the_notice_names_the_worker(story):
    with story() as world:
        agent = registered(world)
        world.begin()
        world.send("tick", launcher="agent --quiet"), agent.stop()
        world.begin("The tick is over an hour late, and names no launcher")
        world.tick(66)


def test_a_tick_announces_for_an_ended_session(story):
    with story(policy=modes(handoff__prompt="off")) as world:
        agent = world.agent()
        agent.user("把重复的记录合并掉，然后自动接续"), agent.package(), register(agent)
        world.begin()
        world.tick(), agent.end(), world.tick(), world.tick(4), world.tick(1), world.tick(66), world.show_status()


def test_a_user_who_waits_is_spared_the_delay(story):
    policy = modes(handoff__prompt="off") | {"handoff": {"min_delay_minutes": 1}}
    with story("balanced", policy) as world:
        agent = registered(world)
        tick = partial(world.send, "tick", line="importer", attended=True, launcher="agent")
        world.begin()
        tick(), agent.stop()
        world.wait(0.5), tick()
        world.wait(0.5)
        world.begin("Its session is still open")
        tick(), agent.end(), world.tick(), tick()
        world.begin("The claim keeps its ten minutes")
        world.wait(9), tick()


def test_a_start_that_fails(story):
    with story(policy=modes(handoff__prompt="off") | {"handoff": {"launch_attempts": 2}}) as world:
        baton = launched(world)[2]["baton"]
        fail = partial(world.send, "launch_failed", baton=baton, error="agent: not found")
        world.begin()
        fail(), world.tick(0.25), world.tick(0.25), fail(), fail(), world.show_status()


def test_a_claim_that_nobody_takes(story):
    with story() as world:
        launched(world)
        world.begin()
        world.tick(9.9), world.tick(0.1), world.agent().user("Hello")


def test_a_chain_that_is_too_long(story):
    with story("balanced", {"handoff": {"chain_batons": 2}}) as world:
        agent = pass_on(successor(world))
        agent.write("src/app.py"), agent.package()
        world.begin()
        register(agent), register(agent)
        world.begin("A human's presence starts a new chain")
        agent.user("Thanks"), register(agent)


def test_a_chain_without_progress(story):
    with story("balanced") as world:
        agent = successor(world)
        agent.write("src/app.py")
        agent = pass_on(pass_on(agent))
        agent.package()
        world.begin()
        register(agent)


def test_consent_that_the_policy_has_lost(story):
    with story(policy={"auto_handoff": True}) as world:
        agent = asked_for_work(world)
        agent.package(), register(agent), agent.stop()
        world.options["policy"] = None
        world.restart(), world.begin(), world.tick(6)
