"""Which protocols an application gets, and what is refused of its own."""

import pytest

from batonpass import Engine, InputError
from batonpass.engine.chart import ever
from batonpass.extend import Call, Ran, Rule, gate, row
from batonpass.machines.registry import Registry
from batonpass.machines.session.actions import AskUser
from support.probe import State, protocol

OWN = protocol(row(State.ON, Call), name="own")


@pytest.mark.parametrize(
    ("wanted", "chosen"),
    [
        (None, "reset marathon handoff boot supervision ledger"),
        ([], ""),
        ("reset", "reset"),
        (OWN, "own"),
        ([OWN, "ledger", "reset"], "reset ledger own"),
        (["handoff"], "handoff boot supervision"),
        (["boot", "reset"], "reset handoff boot"),
    ],
)
def test_they_come_in_the_order_in_which_they_hear(wanted, chosen):
    assert [each.name for each in Registry(wanted).protocols] == [*chosen.split(), "session"]


@pytest.mark.parametrize(
    ("wanted", "error"),
    [
        ("rest", 'unknown machine "rest" (did you mean "reset"?)'),
        (protocol(row(State.ON, Call), name="reset"), 'the machine "reset" is defined twice'),
        (protocol(row(State.ON, Call), rules=(Rule("reset.tokens", ""),)), 'the rule "reset.tokens" is defined twice'),
        (protocol(row(State.ON, Call), actions=(AskUser,)), 'the action "ask_user" is defined twice'),
        (
            protocol(row(State.ON, Call, because="own.rule")),
            'the machine "probe" uses the rule "own.rule", which no protocol declares',
        ),
        (
            protocol(gate("own.rule", State.ON, Call, denies=lambda *_: True)),
            'the machine "probe" uses the rule "own.rule", which no protocol declares',
        ),
    ],
    ids=["unknown", "machine", "rule", "action", "row", "gate"],
)
def test_a_clash_or_a_gap_is_named(wanted, error):
    with pytest.raises(InputError) as caught:
        Engine(None, store="memory", machines=["reset", wanted])
    assert str(caught.value) == error


def test_a_gate_on_what_has_happened_already_is_refused():
    with pytest.raises(InputError, match="would never be asked"):
        Registry([protocol(gate("late.gate", State.ON, Ran, denies=ever))])
