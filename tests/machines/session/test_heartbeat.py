"""A baton's notice says who will start it, going by the ticks that came lately."""

import pytest

from support.relay import registered

NOBODY = "is saved in"


@pytest.fixture
def folder(make_world):
    return make_world(machines=["handoff"], git=False)


def after(world, seconds):
    """The next event comes that long after the last."""
    world.now += seconds - 1


@pytest.mark.parametrize(("seconds", "said"), [(179, "started as `agent`"), (180, NOBODY)])
@pytest.mark.parametrize("attended", [False, True])
def test_three_silent_minutes_mean_that_nobody_will(folder, attended, seconds, said):
    agent = registered(folder)
    folder.send("tick", line="importer", launcher="agent", attended=attended)
    after(folder, seconds)
    assert said in agent.stop().to_user


def test_a_user_who_waits_for_another_line_starts_nothing_here(folder):
    agent = registered(folder)
    folder.send("tick", line="exporter", attended=True)
    assert NOBODY in agent.stop().to_user


@pytest.mark.parametrize("attended", [False, True])
def test_idle_ticks_are_journalled_once_a_minute_or_when_they_differ(folder, attended):
    def journalled(seconds, launcher):
        before = len(list(folder.engine.journal()))
        after(folder, seconds)
        folder.send("tick", line="importer", launcher=launcher, attended=attended)
        return len(list(folder.engine.journal())) > before

    ticks = [(1, "agent"), (0, "agent"), (30, ""), (29, "agent"), (1, "agent"), (1, "other"), (-5, "other")]
    assert [journalled(*tick) for tick in ticks] == [True, False, False, False, True, True, True]


@pytest.mark.parametrize(("seconds", "launches"), [(59, 0), (60, 1)])
def test_a_user_who_waits_still_gets_the_shortest_delay(make_world, seconds, launches):
    world = make_world(policy={"handoff": {"min_delay_minutes": 1}}, machines=["handoff"], git=False)
    agent = registered(world)
    agent.stop(), agent.end()
    after(world, seconds - 1)
    assert len(world.send("tick", line="importer", attended=True).result["launch"]) == launches
