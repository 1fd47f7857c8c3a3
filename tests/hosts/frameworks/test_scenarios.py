"""The same conversations through every framework, in each way of running it. The Claude Agent SDK is in clients/."""

from itertools import pairwise

import pytest

from support.frameworks import MODES, runtime_class
from support.frameworks.common import DECLARED, SYSTEM, Model
from support.frameworks.scenarios import SCENARIOS, check
from support.rig.script import call, say

WAYS = [(adapter, mode) for adapter, modes in MODES.items() for mode in modes]
CASES = [
    (adapter, mode, name)
    for adapter, mode in WAYS
    for name, scenario in SCENARIOS.items()
    if scenario.streams or (adapter, mode) != ("pydantic_ai", "stream")
]


@pytest.mark.parametrize(("adapter", "mode", "name"), CASES)
def test_scenario(adapter, mode, name, world):
    scenario, model, questions = SCENARIOS[name], Model(), []
    runtime = runtime_class(adapter)(world.engine, model, world.root, mode)

    def approves(question):
        questions.append(question)
        return any(word in question for word in scenario.approves)

    for turn in scenario.turns:
        model.steps = list(turn.steps)
        runtime.turn(turn.text, approves)
        assert model.steps == []

    last = model.requests[-1]
    check(scenario, world.engine, world.root, questions, last.text)
    assert sorted(last.answered) == sorted(model.issued)
    assert SYSTEM in last.system and world.engine.instructions() in last.system
    assert {action.name for action in world.engine.actions()} < set(last.tools)
    for earlier, later in pairwise(model.requests):  # A prompt cache holds.
        assert (later.system, later.tools) == (earlier.system, earlier.tools)
        assert later.messages[: len(earlier.messages)] == earlier.messages
    if name == "an ordinary session hears nothing":
        assert "batonpass" not in last.text


@pytest.mark.parametrize(("adapter", "mode"), WAYS)
@pytest.mark.parametrize(
    ("declared", "approves", "runs"), [("risky", True, True), ("risky", False, False), ("forbidden", True, False)]
)
def test_a_declared_tool_is_held_in_an_ordinary_session(adapter, mode, declared, approves, runs, world, monkeypatch):
    monkeypatch.setitem(DECLARED, "deploy", declared)
    model, questions = Model([call("deploy", {"target": "staging"})]), []
    runtime = runtime_class(adapter)(world.engine, model, world.root, mode)
    assert runtime.turn("Ship it", lambda question: questions.append(question) or approves) == "Done."
    assert len(questions) == (declared == "risky") and world.has(".git/deployed") == runs

    model.steps = [call("deploy", {"target": "staging"})]
    runtime.turn("ok", lambda _: False)  # Neither the earlier answer nor this word approves it.
    assert not world.has(".git/deployed") or (runs and world.get(".git/deployed") == "staging\n")


@pytest.mark.parametrize("adapter", MODES)
@pytest.mark.parametrize(("answer", "runs"), [("yes", True), ("no", False)])
def test_a_relay_asks_about_a_risky_tool_in_an_ordinary_session(adapter, answer, runs, world):
    deploy, answers = call("deploy", {"target": "staging"}), [answer]
    runtime = runtime_class(adapter)(world.engine, Model([deploy, say("May I?"), deploy]), world.root)
    runtime.relay("Ship it", name="job", ask=lambda _: answers.pop() if answers else None)
    assert not answers and world.has(".git/deployed") == runs
