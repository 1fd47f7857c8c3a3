"""A user's gates, workflows and machines are brought to each of their states."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import find, settings

from batonpass import Engine, InputError
from batonpass.harness.testing import events, runs, shortest_runs
from support import own_machines

POLICIES = Path(__file__).parents[3] / "examples/policies"
TDD = POLICIES / "test-first.toml"
SEARCHING = settings(max_examples=2000, deadline=None, database=None, derandomize=True, phases=["generate"])


def decisions(run, **options):
    with Engine(None, store="memory", **options) as engine:
        return [engine.send(event) for event in run]


def test_each_run_ends_in_its_state_and_is_the_shortest():
    found = shortest_runs("tdd", policy=TDD)
    assert {state: len(run) for state, run in found.items()} == {"red": 0, "green": 2, "review": 4}
    assert [decisions(found[state], policy=TDD)[-1].states["tdd"] for state in ("green", "review")] == [
        "green",
        "review",
    ]


def test_a_run_gets_past_the_other_rules():
    policy = POLICIES / "support-refunds.toml"
    run = shortest_runs("gate.note-the-refund", policy=policy)["armed"]
    assert [event["name"] for event in run if "name" in event] == ["verify_customer", "refund"]
    assert decisions([*run, {"type": "stop", "session": "a"}], policy=policy)[-1].verdict == "deny"


def test_a_state_behind_a_yes_is_reached():
    policy = tomllib.loads('[gate.g]\ndeny = { command = "ship" }\nquestion = "Ready?"\nuntil = { confirmed = true }')
    ship = {"type": "tool_call", "session": "a", "call": "c", "kind": "shell", "command": "ship"}
    allowed = {
        state: decisions([*run, ship], policy=policy)[-1].allowed
        for state, run in shortest_runs("g", policy=policy).items()
    }
    assert allowed == {"armed": False, "lifted": True}


def test_a_state_without_a_way_is_named():
    policy = tomllib.loads(TDD.read_text() + '[gate.no]\ndeny = { command = "pytest" }')
    with pytest.raises(InputError, match='"tdd" to green, review'):
        shortest_runs("tdd", policy=policy)


@pytest.mark.parametrize(("name", "words"), [("marathon", "built in"), ("tddd", '"tdd"')])
def test_a_wrong_name_is_refused(name, words):
    with pytest.raises(InputError, match=words):
        shortest_runs(name, policy=TDD)


@pytest.mark.batonpass(policy=TDD)
def test_the_fixture_has_a_session_in_each_state(batonpass_states):
    calls = {state: each.call("c", "shell", command="git commit") for state, each in batonpass_states("tdd").items()}
    assert {state: (each.states["tdd"], each.allowed) for state, each in calls.items()} == {
        "red": ("red", True),
        "green": ("green", False),
        "review": ("review", False),
    }


@pytest.mark.batonpass(machines=[own_machines.SOUND["BY_AN_ACTION"]])
def test_the_fixture_serves_a_machine_in_python(batonpass_states):
    assert {state: each.stop().allowed for state, each in batonpass_states("own").items()} == {
        "clean": True,
        "dirty": False,
    }


@pytest.mark.parametrize("state", ["green", "review"])
def test_runs_reach_each_state(state):
    def ends_there(run):
        return decisions(run, policy=TDD)[-1].states["tdd"] == state

    find(runs(max_steps=2, policy=TDD), ends_there, settings=SEARCHING)


def test_runs_have_a_machines_own_actions():
    machines = [own_machines.SOUND["BY_AN_ACTION"]]

    def goes_round(run):
        return "dirty clean" in " ".join(each.states["own"] for each in decisions(run, machines=machines))

    find(runs(max_steps=3, machines=machines), goes_round, settings=SEARCHING)


def test_events_have_a_policys_own_tools():
    policy = POLICIES / "support-refunds.toml"
    find(events(policy=policy), lambda event: (event.get("input") or {}).get("amount", 0) > 100, settings=SEARCHING)
