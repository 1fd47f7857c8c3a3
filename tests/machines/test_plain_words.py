"""Nothing that a user reads holds the engine's own names, or a step that is meant for the agent."""

import re
from pathlib import Path

import pytest

from batonpass import Engine
from batonpass.engine.text import Text
from batonpass.harness.scenarios import SUITE
from batonpass.harness.testing import run_scenario
from batonpass.machines.registry import Registry
from batonpass.machines.session.status import STATES, describe
from batonpass.machines.session.wording import without_next_step
from support.loops import saved
from support.relay import CONSENT, asked_for_work, successor

PROTOCOLS = Registry().protocols
CHARTS = {machine.name: machine.chart for protocol in PROTOCOLS for machine in protocol.machines}
NAMES = [
    *(action.name for protocol in PROTOCOLS for action in protocol.actions if "_" in action.name),
    *(rule.name for protocol in PROTOCOLS for rule in protocol.rules),
    *(f"{name} {state}" for name, chart in CHARTS.items() for state in chart.states),
    *(state.value for chart in CHARTS.values() for state in chart.states if "_" in state.value),
]
JARGON = re.compile(
    "|".join(rf"(?<![A-Za-z]){re.escape(name)}(?![a-z])" for name in (*NAMES, "baton", "worker", "lease", "package"))
    + "|Next:|下一步：|[Tt]he user|用户可以|接续棒|清窗|落盘|about 0 |约 0 "
)
# What the user types, and the fixed words of the cards.
FIXED = re.compile(r"`batonpass \w+`|^(?:Evidence|证据).*\n\s*(?:Next:|下一步：)|\[given by the user\]", re.M)


def jargon_in(text):
    return JARGON.findall(FIXED.sub("", text))


@pytest.fixture
def told(monkeypatch):
    """Collects all that users are told, with the status after each event in both languages, and then checks it."""
    texts, send = set(), Engine.send

    def listen(engine, event):
        decision = send(engine, event)
        if event.get("session"):
            status = describe(engine.status())
            texts.update((status.en, status.zh))
        texts.add(decision.to_user)
        return decision

    monkeypatch.setattr(Engine, "send", listen)
    yield texts
    assert texts and {text: found for text in texts if (found := jargon_in(text))} == {}


@pytest.fixture(params=["en", "zh"])
def spoken(request, make_world, told):
    return lambda profile="balanced", **policy: make_world(profile, {"language": request.param, **policy})


@pytest.mark.parametrize("text", ["Call marathon_finish", "[reset.tokens]", "reset working", "handed_off", "Next: go"])
def test_the_check_can_fail(text):
    assert jargon_in(text)


@pytest.mark.parametrize("path", sorted(SUITE.glob("*.yaml")), ids=lambda path: path.name)
def test_the_shipped_scenarios(path, told):
    run_scenario(path)


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("transcripts").iterdir()), ids=lambda path: path.name)
def test_the_transcripts(path):
    parts = re.findall(r"^  to (?:user|both):\n((?:(?:    .*)?\n)+)", path.read_text(encoding="utf-8"), re.M)
    assert jargon_in(re.sub(r"(?m)^    ", "", "".join(parts))) == []


def test_stops_that_are_let_through_and_a_termination(spoken):
    agent = spoken().agent().marathon(1, acceptance=[{"text": "It reads well"}, {"text": "Tests", "command": "mypy ."}])
    agent.batch(1), agent.act("longhorizon_open", title="Export", kind="task", next="make")
    assert any(agent.stop().allowed for _ in range(9))
    agent.user("terminate")


def test_an_action_that_needs_approval_with_and_without_a_user(spoken):
    assert saved(spoken("original")).act("progress_close", note="It is gone").verdict == "ask"
    world = spoken()
    first = world.agent().marathon(2)
    first.user(CONSENT), first.batch(1), first.tokens(300_000), first.stop()
    second = world.agent().boot(world.launches(after_minutes=6)[0]["prompt"])
    second.batch(2), world.put("docs/notes.md", "changed")
    assert second.act("marathon_finish").verdict == "deny"
    assert "marathon_finish" not in world.engine.status()["ledger"]["entries"][0]["title"]


@pytest.mark.parametrize("minutes", [0, 0.2, 1])
def test_a_start_without_delay(spoken, minutes):
    agent = asked_for_work(spoken(), consent=True)
    agent.package(), agent.act("baton_register", line="importer", delay_minutes=minutes)
    assert "1 minutes" not in agent.stop().to_user


def test_a_fork_and_an_unknown_line(spoken):
    world = spoken()
    parent = world.agent().marathon()
    assert world.agent().send("session_start", source="fork", previous=parent.name).to_user
    assert world.agent().user("resume line exporter").to_user


def test_a_successors_restatement(spoken):
    successor(spoken())


def test_the_status_has_words_for_every_state_that_tells_something():
    for name, words in STATES.items():
        assert set(map(CHARTS[name].shown, CHARTS[name].states)) - set(words) <= {"idle", "working"}


@pytest.mark.parametrize(
    ("finding", "shown"),
    [("It is generated. Next: call review_done.", "It is generated."), ("Next: write a test.", "write a test.")],
)
def test_a_findings_next_step_is_not_for_the_user(finding, shown):
    assert without_next_step(Text(finding)) == Text(shown, shown)
