"""The simulator under a policy's gates and workflows."""

from pathlib import Path

import pytest

from support.short_tasks import simulate

POLICIES = Path(__file__).parents[3] / "examples/policies"


def figures(policy, runs=4):
    report = simulate(runs, policies={"own": policy}, agents=["diligent"], faults=False)
    assert not report.violations, report.violations[0]
    return report.policies["own"]


def test_the_diligent_agent_goes_round_a_workflow():
    found = figures(POLICIES / "test-first.toml")
    assert {"tdd red", "tdd green", "tdd review"} <= found["reached"].keys()
    assert found["refusals"]["workflow.tdd"] and found["completed"]


@pytest.mark.parametrize(
    "gate",
    [
        {"deny": {"stop": True}, "since": {"write": "src/**"}, "until": {"passed": "make lint"}},
        {"deny": {"write": "src/**"}, "until": {"write": "CHANGELOG.md"}},
        {"deny": {"write": "src/**"}, "until": {"tool": "open_ticket", "if": "input.priority > 2"}},
        {"deny": {"write": "src/**"}, "question": "May it begin?", "until": {"confirmed": True}},
        {"ask": {"write": "src/**"}},
    ],
)
def test_it_follows_a_gates_next_step(gate):
    found = figures({"gate": {"g": gate}})
    assert found["completed"] and 0 < found["refusals"]["gate.g"] < 20 * found["lines"]


def test_it_drops_a_habit_that_is_refused():
    found = figures({"gate": {"g": {"deny": {"command": "git commit"}}}}, runs=12)
    assert found["refusals"]["gate.g"] and found["completed"] == figures({}, runs=12)["completed"]


def test_a_task_that_the_policy_forbids_is_incomplete_and_breaks_no_invariant():
    assert figures({"gate": {"g": {"deny": {"write": "src/**"}}}})["completed"] == 0


def test_a_trap_breaks_invariant_9():
    gate = {"deny": [{"write": "src/**"}, {"command": "make lint"}], "until": {"passed": "make lint"}}
    report = simulate(1, policies={"own": {"gate": {"g": gate}}}, agents=["diligent"], faults=False)
    assert [broken.invariant for broken in report.violations] == [9]
