"""A client that fails is started again by the real supervision chart, and every end is told."""

from random import Random

import pytest
from attrs import evolve

from batonpass import Decision
from batonpass.formats.wire import Cause
from batonpass.harness.monitors import Says, Seen, Truth, Violation
from batonpass.harness.simulation.agents import diligent
from batonpass.harness.simulation.faults import CLIENT_FAULTS, Faults
from batonpass.harness.simulation.host import SimulatedHost
from batonpass.harness.simulation.run import Turns
from batonpass.harness.simulation.task import Batch, Task
from batonpass.harness.simulation.users import Walker
from batonpass.harness.simulation.view import STOP
from batonpass.harness.simulation.world import World
from batonpass.machines.turn import Turn
from batonpass.runtime.history import describe_entry

TASK = Task("importer", tuple(Batch(f"src/importer/step{number}.py", "r") for number in range(4)))


def confirmed(policy=None):
    """The user has said yes, and has left."""
    world = World(policy or {})
    host = SimulatedHost(world, TASK, diligent, Random(0))
    turns = Turns(Walker(host), Faults(world, Random(1), 0))
    while not turns.user.away:
        turns.take()
    return turns


def to_rest(turns, *faults):
    """With three moves before each fault."""
    for name in faults:
        for _ in range(3):
            turns.host.move()
        turns.faults.fail_client(turns.host, name)
        while turns.host.restart_at:
            turns.take()
    while turns.take():
        pass
    return list(turns.host.world.answered.values())


def notices(turns):
    return [notice["text"] for notice in turns.host.world.status["inbox"]]


@pytest.mark.parametrize("profile", ["balanced", "original"])
@pytest.mark.parametrize("faults", [*([name] for name in CLIENT_FAULTS), list(CLIENT_FAULTS)], ids=", ".join)
def test_the_work_goes_on_to_its_summary_with_one_confirmation(faults, profile):
    turns = confirmed({"profile": profile})
    host, world, messages = turns.host, turns.host.world, turns.host.spent.messages
    answered = to_rest(turns, *faults)
    orders = [order for _, decision in answered for order in decision.result.get("resume", ())]
    assert [order["cause"] for order in orders] == [CLIENT_FAULTS[name] for name in faults]
    journal = map(describe_entry, world.driver.store.journal(world.driver.scope))
    moves = [move["to"] for entry in journal for move in entry["moves"] if move["machine"] == "supervision"]
    assert moves.count("waiting") == len(faults)
    assert [event.get("text") for event, _ in answered].count("yes") == 1 and host.spent.messages == messages
    assert (host.spent.sessions, world.launches, host.spent.refusals) == (1, {}, {})
    assert host.spent.endings == {"sound work, called complete": 1}
    assert [text.partition(":")[0] for text in notices(turns)] == ["Task complete"]
    world.driver.check_replay()


def test_a_limit_is_waited_out_until_its_reset():
    turns = confirmed()
    world = turns.host.world
    resets_at = world.now + 4 * 3600
    turns.host.lose_client(Cause.USAGE_LIMIT, resets_at)
    assert turns.host.restart_at > resets_at
    to_rest(turns)
    assert turns.host.is_done and world.now > resets_at


def gives_up(turns):
    turns.host.lose_client(Cause.LOGIN)


def stalls(turns):
    turns.host.agent = lambda view: STOP
    to_rest(turns)


@pytest.mark.parametrize("end", [to_rest, gives_up, stalls])
def test_the_monitor_notices_an_end_that_is_not_told(end, monkeypatch):
    told, untold = confirmed(), confirmed()
    end(told)
    assert notices(told)
    monkeypatch.setattr(Turn, "post", lambda *_, **__: None)
    with pytest.raises(Violation, match=r"invariant 10: .* was not told"):
        end(untold)


def test_the_monitor_notices_a_failed_client_that_nobody_cares_for():
    world = confirmed().host.world
    event = {"type": "client_ended", "session": "importer-1"}
    with pytest.raises(Violation, match=r"invariant 10: .* no restart and no notice"):
        world.driver.monitors.after(Seen(event, Truth(), Decision(), world.status, world.status, world.workspace))


ORDER = {"session": "importer-1"}


@pytest.mark.parametrize(
    ("message", "orders", "changed"),
    [
        ("got a baton while it waited", [], {"baton": "bt-1"}),
        ("though it did not wait", [ORDER, ORDER], {}),
        ("no longer its own", [ORDER], {"holder": "another"}),
    ],
)
def test_the_monitor_notices_a_wait_that_gives_the_line_two_sessions(message, orders, changed):
    host = confirmed().host
    host.lose_client(Cause.CRASH)
    world = host.world
    seen = Seen({"type": "tick"}, Truth(), Decision(result={"resume": [ORDER]}), *[world.status] * 2, world.workspace)
    world.driver.monitors.after(seen)
    after = {**world.status, "lines": [host.line | changed]}
    with pytest.raises(Violation, match=f"invariant 1: .*{message}"):
        world.driver.monitors.after(evolve(seen, decision=Decision(result={"resume": orders}), after=after))


def test_only_a_yes_approves_a_parked_call():
    for means, approves in ((Says.YES, True), (Says.GO_ON, False)):
        host = confirmed().host
        host.world.now += 3600
        host.agent = lambda view: {"type": "tool_call", "kind": "shell", "command": "git push origin work"}
        host.move()
        assert host.view.refused and host.view.decision.question
        host.say("yes", means)  # With "continue" meant, the engine has misheard.
        if approves:
            host.move()
            assert host.view.decision.allowed
        else:
            with pytest.raises(Violation, match="without an approval of its own"):
                host.move()
