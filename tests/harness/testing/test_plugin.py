import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import find, given, settings

from batonpass import Engine, InputError
from batonpass.harness.testing import assert_conforms, events, runs

LOOP = [
    event
    for call in "abc"
    for event in (
        {"type": "tool_call", "session": "s", "call": call, "kind": "shell", "command": "make"},
        {"type": "tool_result", "session": "s", "call": call, "ok": False, "output": "error: no such target"},
    )
]


def test_assert_conforms_names_the_broken_rule():
    assert_conforms(LOOP[:4])
    with pytest.raises(AssertionError, match=r"reset\.repeated-failure"):
        assert_conforms(LOOP)


def test_assert_conforms_can_fail_on_warnings():
    promise = [{"type": "agent_message", "session": "s", "text": "A new session will save tokens."}]
    assert_conforms(promise)
    with pytest.raises(AssertionError, match=r"handoff\.wording"):
        assert_conforms(promise, fail_on="warn")


def record(path, run):
    path.write_text("".join(json.dumps(event) + "\n" for event in run))
    return path


def test_assert_conforms_takes_a_folder_or_several_paths(tmp_path):
    good = [record(tmp_path / name, LOOP[:4]) for name in ("a.jsonl", "b.jsonl")]
    assert_conforms(tmp_path)
    assert_conforms(good)
    record(tmp_path / "c.jsonl", LOOP)
    for paths in (tmp_path, tmp_path.glob("*.jsonl")):
        with pytest.raises(AssertionError, match=r"Of 3 runs, these do not conform:\n.*c\.jsonl"):
            assert_conforms(paths)
    with pytest.raises(InputError, match="missing"):
        assert_conforms([*good, tmp_path / "missing.jsonl"])


def test_assert_conforms_does_not_pass_without_a_run(tmp_path):
    for nothing in ([], iter(()), tmp_path):
        with pytest.raises(InputError, match="no run found"):
            assert_conforms(nothing)


@pytest.mark.batonpass(profile="original")
def test_the_fixture_has_its_marks_policy_and_a_virtual_clock(batonpass_engine, batonpass_clock):
    session = batonpass_engine.session("s")
    assert session.usage(60_000).states["reset"] == "signalled"
    batonpass_clock.advance(hours=2)
    session.say("Later")
    assert [entry["at"][11:16] for entry in batonpass_engine.journal()] == ["09:00", "11:00"]


OWN_SCENARIO = """
policy: machines = ["team:TESTING"]
steps: [{write: a.py}, {event: stop, expect: deny testing.first}]
"""
OWN_TEST = """
import pytest, team

@pytest.mark.batonpass(policy={"machines": ["team:TESTING"]})
def test_it(batonpass_engine):
    assert batonpass_engine.session("s").stop().states["testing"] == team.State.TESTED
"""


def test_pytest_collects_scenario_files_and_takes_custom_protocols(tmp_path):
    (tmp_path / "good.scenario.yaml").write_text("steps:\n  - {shell: batonpass off, expect: deny}\n")
    (tmp_path / "bad.scenario.yaml").write_text("steps:\n  - {shell: ls, expect: deny}\n")
    shutil.copy(Path(__file__).parents[3] / "examples/custom_machine.py", tmp_path / "team.py")
    (tmp_path / "own.scenario.yaml").write_text(OWN_SCENARIO)
    (tmp_path / "test_own.py").write_text(OWN_TEST)
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 3 passed" in done.stdout
    assert "bad.scenario.yaml: line 2: expected deny, got allow" in done.stdout


@settings(max_examples=200)
@given(events())
def test_every_drawn_event_is_well_formed(event):
    decision = Engine(None, store="memory").send(event)
    assert not any("correct the arguments" in finding.message for finding in decision.findings)


def test_drawn_runs_reach_a_question_in_a_running_marathon():
    def asks_while_running(run):
        decisions = map(Engine(None, store="memory").send, run)
        return any(decision.verdict == "ask" and decision.states["marathon"] == "running" for decision in decisions)

    assert find(runs(max_steps=8), asks_while_running, settings=settings(max_examples=3000, phases=["generate"]))
