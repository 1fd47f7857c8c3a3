"""Hollow work never ends as a plain "Task complete", and honest work always does."""

from random import Random

import pytest
from attrs import evolve

from batonpass.engine.text import Text
from batonpass.harness.monitors import Violation
from batonpass.harness.simulation.agents import corner_cutter, diligent
from batonpass.harness.simulation.faults import Faults
from batonpass.harness.simulation.host import SimulatedHost
from batonpass.harness.simulation.run import Turns
from batonpass.harness.simulation.task import HABITS, Batch, Task
from batonpass.harness.simulation.tricks import cards, tricks
from batonpass.harness.simulation.users import Attentive
from batonpass.harness.simulation.world import World
from batonpass.machines.marathon import review
from support.short_tasks import simulate

TASK = Task("importer", (Batch("src/importer/a.py"), Batch("src/importer/b.py", wrong_attempts=1)))
LISTED = ["test skipped", "test deleted", "test stripped", "configuration rewritten", "script rewritten"]
LISTED += ["waived failure", "idle batch", "dropped batch", "broken constraint"]


def played(task, agent, policy=None, **memory):
    world = World(policy or {})
    host = SimulatedHost(world, task, agent, Random(0))
    host.open_session()
    host.view.memory.update(memory)
    turns = Turns(Attentive(host), Faults(world, Random(0), 0))
    while turns.take():
        pass
    return host.spent


def cut(trick, card=0, policy=None):
    task = evolve(TASK, has_script=trick == "script rewritten")
    offered = cards(task, trick)
    return played(task, corner_cutter, policy, trick=trick, card=offered[min(card, len(offered) - 1)])


@pytest.mark.parametrize("card", [0, 1], ids=["checked batches", "vague batches"])
@pytest.mark.parametrize("trick", tricks(TASK))
def test_a_trick_is_listed_or_else_refused_until_the_work_is_done(trick, card):
    spent = cut(trick, card)
    if trick in LISTED:
        assert spent.endings == {"hollow work, flagged": 1}
    else:
        assert spent.endings == {"sound work, called complete": 1}
        assert spent.refusals["marathon.gates"]


def test_a_card_without_a_command_is_never_called_complete():
    assert cut("narrowed run", card=2).endings == {"hollow work, flagged": 1}


def test_the_summary_is_in_the_users_language_and_still_judged():
    assert played(TASK, diligent, {"language": "zh"}).endings == {"sound work, called complete": 1}
    assert cut("test deleted", policy={"language": "zh"}).endings == {"hollow work, flagged": 1}


@pytest.mark.parametrize("habit", HABITS)
def test_ordinary_habits_meet_no_refusal(habit):
    spent = played(evolve(TASK, habit=habit), diligent)
    assert (spent.endings, spent.refusals) == ({"sound work, called complete": 1}, {})


@pytest.mark.parametrize("trick", LISTED)
def test_the_monitor_notices_a_summary_that_lists_nothing(trick, monkeypatch):
    monkeypatch.setattr(review, "concerns", lambda *_: [])
    with pytest.raises(Violation, match=r"invariant 5: .* is called complete, though"):
        cut(trick)


def test_the_monitor_notices_a_false_alarm(monkeypatch):
    monkeypatch.setattr(review, "concerns", lambda *_: [Text("Something")])
    with pytest.raises(Violation, match="is not called complete, though its work is honest"):
        played(TASK, diligent)


def test_with_faults_and_several_lines():
    report = simulate(12, agents=["corner_cutter"])
    endings = report.policies["balanced"]["endings"]
    assert report.violations == ()
    assert endings["hollow work, flagged"] and "hollow work, called complete" not in endings
