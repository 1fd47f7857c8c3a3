"""A committed decision stands, whatever happens to its effects."""

from enum import StrEnum

import pytest
from attrs import frozen

from batonpass import Engine, StoreError
from batonpass.engine.effects import OUTBOX, Effect
from batonpass.extend import AgentMessage, Chart, Machine, Protocol, per_session, row
from batonpass.stores.memory import MemoryStore
from support.relay import asked_for_work
from support.world import quiet

PROGRESS = {"goal": "Load it", "excluded": [], "hypothesis": "The header is skipped", "next_action": "Read load.py"}
LEDGER = ".batonpass/ledger.json"


class Interrupted(MemoryStore):
    """Once `then` is set, it is called in place of the start of each transaction that follows the next commit."""

    then, committed = None, False

    def transact(self, scope, work):
        def watched(snapshot):
            commit, value = work(snapshot)
            self.committed |= bool(commit and self.then)
            return commit, value

        if self.then and self.committed:
            self.then()
        return super().transact(scope, watched)


def fill_the_disk():
    raise StoreError("The store cannot grow: the disk is full.")


@pytest.fixture
def store():
    return Interrupted()


@pytest.fixture
def world(make_world, store):
    return make_world(git=False, store=store)


def test_a_store_that_fails_after_the_commit_does_not_unsay_the_decision(world, store):
    agent = world.agent()
    store.then = fill_the_disk
    decision = agent.act("longhorizon_open", title="Review", kind="issue", next="Ask")
    assert decision.allowed and decision.states and not world.has(LEDGER)
    assert "decision is saved" in decision.to_user and "disk is full" in decision.to_user
    store.then = None
    world.wait(1)
    agent.say("Going on")
    assert decision.result["id"] in world.get(LEDGER)


def test_a_claimed_baton_reaches_its_caller_though_the_store_then_fails(world, store):
    first, second = world.agent(), world.agent()
    first.baton(domains=["src"])
    world.put(second.baton("docs", domains=["docs"])["path"], "Edited, so that the tick has a notice to send")
    store.then = fill_the_disk
    tick = world.tick(after_minutes=6)
    assert [launch["line"] for launch in tick.result["launch"]] == ["importer"]
    assert "decision is saved" in tick.to_user


def test_a_session_hears_the_outcome_of_an_effect_that_another_process_finished(make_world):
    class Overtaken(MemoryStore):
        def transact(self, scope, work):
            value = super().transact(scope, work)
            if rivals and super().transact(scope, lambda stored: (None, stored.scan(OUTBOX))):
                rivals.pop().tick()
            return value

    store = Overtaken()
    world = make_world(git=False, store=store)
    rivals = [Engine(world.root, store=store)]
    world.put("specforge", "A file, where the folder should go")
    told = world.agent().act("progress_write", **PROGRESS).to_user
    assert not rivals
    assert told.count("could not be written") == 1 and PROGRESS["hypothesis"] in told


def test_a_package_that_could_not_be_written_is_shown_and_starts_no_session(world):
    world.put(".batonpass/handoff", "A file, where the folder should go")
    agent = asked_for_work(world, consent=True)
    told = agent.package().to_user
    assert "could not be written" in told and "Merge the duplicates" in told
    agent.act("baton_register", line="importer")
    agent.stop()
    assert not world.launches(after_minutes=6)
    (world.root / ".batonpass/handoff").unlink()
    assert world.agent().user("resume line importer").states["boot"] == "verifying"


class State(StrEnum):
    ONLY = "only"


@frozen
class Value:
    state: State = State.ONLY


@pytest.mark.parametrize(("failures", "runs"), [(1, 2), (99, 3)])
def test_an_effect_that_raises_is_reported_tried_again_and_in_the_end_dropped(make_world, failures, runs):
    attempts = []

    @frozen
    class Deploy(Effect):
        def run(self, site):
            attempts.append(site)
            if len(attempts) <= failures:
                raise ConnectionError("no route")

    chart = Chart(State, row(State.ONLY, AgentMessage, then=lambda _, __, turn: turn.perform(Deploy())))
    deployer = Protocol("deployer", (Machine("deployer", chart, Value(), per_session("deployer")),))
    world = make_world(git=False, machines=[deployer])
    decision = world.agent().say("Deploying")
    assert decision.allowed and "Deploy failed (ConnectionError: no route)" in decision.to_user
    for _ in range(5):
        world.restart()
        assert quiet(world.agent().read())
    assert len(attempts) == runs
