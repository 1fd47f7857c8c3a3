"""The same conversations through every framework, in each way of running it. The Claude Agent SDK is in clients/."""

from itertools import pairwise

import pytest

from support.frameworks import MODES, runtime_class
from support.frameworks.common import SYSTEM, Model
from support.frameworks.scenarios import SCENARIOS, check

WAYS = [(adapter, mode) for adapter, modes in MODES.items() for mode in modes]
CASES = [
    (adapter, mode, name)
    for adapter, mode in WAYS
    for name, scenario in SCENARIOS.items()
    if scenario.streams or (adapter, mode) != ("pydantic_ai", "stream")
]


@pytest.mark.parametrize(("adapter", "mode", "name"), CASES)
def test_scenario(adapter, mode, name, balanced):
    scenario, model, questions = SCENARIOS[name], Model(), []
    runtime = runtime_class(adapter)(balanced.engine, model, balanced.root, mode)

    def approves(question):
        questions.append(question)
        return any(word in question for word in scenario.approves)

    for turn in scenario.turns:
        model.steps = list(turn.steps)
        runtime.turn(turn.text, approves)
        assert model.steps == []

    last = model.requests[-1]
    check(scenario, balanced.engine, balanced.root, questions, last.text)
    assert sorted(last.answered) == sorted(model.issued)
    assert SYSTEM in last.system and balanced.engine.instructions() in last.system
    assert {action.name for action in balanced.engine.actions()} < set(last.tools)
    for earlier, later in pairwise(model.requests):  # A prompt cache holds.
        assert (later.system, later.tools) == (earlier.system, earlier.tools)
        assert later.messages[: len(earlier.messages)] == earlier.messages
    if name == "an ordinary session hears nothing":
        assert "batonpass" not in last.text
