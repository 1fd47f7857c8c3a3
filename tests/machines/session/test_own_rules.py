"""An application's own rules get what the built-in ones do: codes, both languages, and approvals of any event."""

import pytest

from batonpass import Finding, Verdict
from batonpass.engine.events import Refused
from batonpass.extend import Call, Rule, Stop, Text, Usage, gate, row
from batonpass.machines.session.actions import AskUser, Status
from support.probe import Probe, State, protocol
from support.world import quiet

WHY = Text("Why.", "原因。")


@pytest.fixture
def under(make_world):
    def make(*table, beside=(), **options):
        own = protocol(*table, name="own", rules=(Rule("own.rule", "", code="E1"),))
        return make_world(git=False, machines=[own, *beside], **options).agent()

    return make


def test_a_refusal_carries_the_rules_code_and_a_signal_does_not(under):
    agent = under(
        gate("own.rule", State.ON, Call, denies=lambda *_: WHY),
        row(State.ON, Usage, when=lambda *_: WHY, because="own.rule"),
        policy={"language": "zh"},
    )
    refusal, signal = agent.read(), agent.tokens(1)
    assert refusal.findings == (Finding("own.rule", Verdict.DENY, "原因。", "E1"),)
    assert signal.findings == (Finding("own.rule", Verdict.NOTE, "原因。"),)
    assert (refusal.to_agent, signal.to_agent) == ("[own.rule] E1: 原因。", "[own.rule] 原因。")


def test_a_quiet_decision_has_empty_texts(under):
    nothing = {"verdict": "allow", "findings": [], "to_agent": "", "to_user": "", "result": {}, "question": None}
    assert under(row(State.ON, Call)).say("Hello").as_dict() == nothing | {"states": {"own": "on"}}


def test_a_stop_can_be_approved(under):
    agent = under(gate("own.rule", State.ON, Stop, asks=lambda *_: WHY))
    assert agent.stop().to_user.startswith("The agent needs your approval for: stopping here\nWhy.\n")
    agent.user("yes")
    assert quiet(agent.stop()) and agent.stop().verdict == "ask"


def test_a_refused_stop_is_heard_as_refused(under):
    probe = Probe(Stop, Refused)
    under(gate("own.rule", State.ON, Stop, denies=lambda *_: WHY), beside=[probe.protocol]).stop()
    assert probe.heard == [Refused(Stop(), frozenset({"own.rule"}))]


def test_an_action_is_approved_for_what_was_found(under):
    agent = under(
        gate("own.rule", State.ON, AskUser, asks=lambda _, action, __: Text(action.question)),
        gate("own.rule", State.ON, Status, asks=lambda *_: Text("First?")),
    )
    assert "approval for: ask user\nFirst?" in agent.act("ask_user", question="First?").to_user
    agent.user("yes")
    assert agent.act("ask_user", question="Second?").verdict == agent.act("status").verdict == "ask"
    assert agent.act("ask_user", question="First?").allowed


def test_the_status_keeps_a_question_in_the_users_language(under):
    agent = under(gate("own.rule", State.ON, Call, asks=lambda *_: WHY), policy={"language": "zh"})
    question = agent.read().to_user
    assert "原因。" in question and agent.world.engine.status()["sessions"][0]["question"] == question
