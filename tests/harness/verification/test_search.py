"""The search on its smaller models: it passes on the machines as they are, and goes red when they are broken."""

import json
from unittest import mock

import pytest
import tomlkit
from click.testing import CliRunner

from batonpass.cli import batonpass
from batonpass.engine.dispatch import Dispatcher
from batonpass.engine.pipeline import Pipeline
from batonpass.engine.text import Text
from batonpass.engine.turn import RawFinding
from batonpass.engine.verdicts import Verdict
from batonpass.harness.verification import as_text, run, verify
from batonpass.harness.verification.models import MODELS
from batonpass.harness.verification.state import SearchState
from batonpass.machines.events import Action, Call, Stop
from batonpass.machines.marathon import halting
from batonpass.machines.session.actions import Status
from support.planted import PLANTED, silenced

CARD, BATON, SMALLEST = "marathon: the card", "handoff: one baton", "without marathon.confirm"

# A change here means that the machines, the moves or the abstraction changed: make sure that it was meant.
STATES = {
    CARD: [302],
    "reset: held up": [77, 205],
    "boot": [209, 260],
    "handoff + boot": [249],
    "ledger: races and a bad disk": [72],
    "supervision: a failed client": [80],
}

SHORTEST = {
    "second-baton": (BATON, 1, ["a: baton_register", "a: baton_register"]),
    "skipped-md5": (BATON, 2, ["a: baton_register", "a: stop", "someone edits the package", "a minute passes"]),
    "agent-confirms": (CARD, 3, ["a: marathon_plan", "a: the agent says “yes”"]),
}
SYMPTOMS = {
    "second-baton": lambda last: last["verdict"] == "allow",
    "skipped-md5": lambda last: bool(last["result"]["launch"]),
    "agent-confirms": lambda last: last["states"]["marathon"] == "running",
}


def search(name, policy=None):
    return verify(policy, only=[name], processes=1)


def what_is_read(status):
    """By the monitors and the moves: no goal, no due time, and no id of a question."""
    lines = [line | {"goal": "", "baton_due": ""} for line in status["lines"]]
    sessions = [
        session | {"questions": [each["text"] for each in session["questions"]]} for session in status["sessions"]
    ]
    ledger = status.get("ledger") and (status["ledger"]["error"], [item["id"] for item in status["ledger"]["entries"]])
    return lines, sessions, ledger, status["leases"], status["inbox"]


def opening(name):
    return [move.name for model in MODELS if model.name == name for move in model.opening]


def feed(found, folder):
    """The last decision of `batonpass feed`, given the counterexample in a real folder."""
    folder.mkdir()
    policy = folder.with_suffix(".toml")
    policy.write_text(tomlkit.dumps(found.policy), encoding="utf-8")
    for files, event in zip([found.files, *[{}] * len(found.events)], found.events, strict=False):
        for path, text in {**files, **event.get("before", {}).get("files", {})}.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
        options = ["feed", "--workspace", str(folder), "--policy", str(policy)]
        result = CliRunner().invoke(batonpass, options, input=json.dumps(event))
        assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.fixture
def few_models(monkeypatch):
    monkeypatch.setattr(run, "MODELS", [model for model in MODELS if model.name in (SMALLEST, "marathon: risks")])
    monkeypatch.setattr(run, "MOST_PROCESSES", 1)


@pytest.mark.parametrize("name", STATES)
def test_the_machines_pass_with_so_many_states(name):
    report = search(name)
    assert report.ok, as_text(report)
    assert [searched.states for searched in report.searches] == STATES[name]
    assert all(searched.crashes for searched in report.searches)


@pytest.mark.parametrize("name", ["handoff + boot: locked out", "ledger: races and a bad disk"])
def test_a_remembered_status_is_that_of_the_state(name, monkeypatch):
    remembered = SearchState._status_after

    def compared(state, *step):
        status, fresh = remembered(state, *step), state.status()
        assert what_is_read(status) == what_is_read(fresh)
        return status

    monkeypatch.setattr(SearchState, "_status_after", compared)
    report = search(name)
    assert report.ok, as_text(report)


@pytest.mark.parametrize("bug", PLANTED)
def test_a_planted_bug_gives_its_shortest_counterexample_and_feed_replays_it(bug, tmp_path):
    name, invariant, moves = SHORTEST[bug]
    with PLANTED[bug]():
        report = search(name)
        found = report.counterexample
        assert not report.ok
        assert (found.invariant, list(found.moves)) == (invariant, [*opening(name), *moves])
        assert json.loads(as_text(report).splitlines()[-1]) == found.events[-1]
        assert SYMPTOMS[bug](feed(found, tmp_path / "planted"))
    assert not SYMPTOMS[bug](feed(found, tmp_path / "sound"))


def test_denying_everything_fails():
    def deny(_, turn, event):
        refusal = RawFinding(turn.rules["engine.action"], Verdict.DENY, Text("No"), always=True)
        return [refusal] if isinstance(event, Call | Action | Stop) and not isinstance(event, Status) else []

    with mock.patch.object(Dispatcher, "judge", deny):
        found = search(CARD).counterexample
    assert (found.invariant, list(found.moves)) == (9, opening(CARD))


def test_a_way_out_that_needs_the_stop_cap_is_a_dead_end():
    sound = Dispatcher.judge

    def never_stop(dispatcher, turn, event):
        refusal = RawFinding(turn.rules["marathon.early-stop"], Verdict.DENY, Text("No"))
        return [refusal] if isinstance(event, Stop) else sound(dispatcher, turn, event)

    with mock.patch.object(Dispatcher, "judge", never_stop):
        assert "finish or hand off" in search(SMALLEST).counterexample.message


def test_a_pause_that_cannot_be_left_is_a_dead_end():
    with silenced(halting.continues):
        found = search(CARD).counterexample
    assert (found.invariant, found.moves[-1]) == (9, "a: user “pause”")


def test_effects_that_a_crash_loses_are_found():
    with mock.patch.object(Pipeline, "_sweep", return_value=None):
        found = search(SMALLEST).counterexample
    assert found.invariant == 8
    assert "crash" in found.events[-1]["before"]


def test_an_invariant_is_waived_with_its_rule():
    with PLANTED["agent-confirms"]():
        assert search(CARD, {"rules": {"marathon.confirm": "warn"}}).ok


def test_a_marathon_set_aside_is_no_dead_end_where_resuming_is_off():
    assert search("marathon: pauses and resuming", {"rules": {"marathon.resume": "off", "marathon.pause": "off"}}).ok


def test_a_row_that_is_never_taken_fails(few_models):
    result = CliRunner().invoke(batonpass, ["verify"])
    assert result.exit_code == 1
    assert "FAILED: these were not.\n  marathon, row " in result.output


def test_under_a_policy_such_a_row_is_only_listed(few_models, tmp_path):
    policy = tmp_path / "policy.toml"
    policy.write_text('[rules]\n"marathon.pause" = "off"\n')
    result = CliRunner().invoke(batonpass, ["verify", "--policy", str(policy), "--format", "json"])
    report = json.loads(result.output)
    assert (result.exit_code, report["ok"], report["counterexample"]) == (0, True, None)
    assert any("Interrupted -> paused" in row for row in report["untaken"])


def test_a_bad_policy_is_named(tmp_path):
    policy = tmp_path / "policy.toml"
    policy.write_text('[rules]\n"marathon.scop" = "off"\n')
    result = CliRunner().invoke(batonpass, ["verify", "--policy", str(policy)])
    assert result.exit_code == 2
    assert "marathon.scope" in result.output
