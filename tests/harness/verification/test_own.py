"""The search on protocols that a policy brings."""

import json

import pytest
from click.testing import CliRunner

from batonpass.cli import batonpass
from batonpass.harness.verification import as_text, run, verify
from support.own_machines import SOUND, TRAPS, policy_file


@pytest.fixture
def alone(monkeypatch):
    both = run.own_models
    monkeypatch.setattr(run, "own_models", lambda *given: both(*given)[:1])


def search(name):
    return verify({"machines": [f"support.own_machines:{name}"]}, only=["own"], processes=1)


def command(policy, *more):
    return CliRunner().invoke(batonpass, ["verify", "--policy", str(policy), *more])


def test_the_example_is_sound_alone_and_beside_the_marathon(tmp_path):
    result = command(policy_file(tmp_path, "TESTING"), "--only", "testing", "--format", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["rows"], report["untaken"]) == (0, 2, [])
    assert [each["model"] for each in report["searches"]] == ["testing", "testing + marathon"]


@pytest.mark.parametrize("name", SOUND)
def test_a_way_out_is_found(name, alone):
    report = search(name)
    assert report.ok and not report.untaken, as_text(report)


@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_gives_the_shortest_way_into_it(name, alone):
    found = search(name).counterexample
    assert (found.invariant, found.moves[1:]) == (9, ("a: write src/app.py",) * TRAPS[name][1])


def test_the_command_fails_on_a_trap(tmp_path, alone):
    result = command(policy_file(tmp_path, "AT_ONCE"), "--only", "own")
    assert result.exit_code == 1
    assert "a dead end" in result.output and "2. a: write src/app.py" in result.output


def test_a_row_that_is_never_taken_is_named(alone):
    assert search("SPARE_ROW").untaken == ("own, row 3: clean: Stop [never] -> (stays)",)


def test_an_unknown_name_is_refused(tmp_path):
    result = command(policy_file(tmp_path, "TESTING"), "--only", "testin")
    assert result.exit_code == 2 and '"testing"' in result.output


def test_the_built_in_models_run_under_a_policy_with_its_own_table_and_rule():
    policy = {"machines": ["support.own_machines:NAMED_IN_A_REFUSAL"], "own": {"target": "x"}}
    report = verify(policy | {"rules": {"own.first": "warn"}}, only=["marathon: a fork"])
    assert report.ok, as_text(report)
