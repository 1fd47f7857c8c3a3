"""Each policy in `examples/policies/` is played, searched and simulated."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from batonpass import InputError
from batonpass.cli import batonpass
from batonpass.harness.testing import run_scenario
from batonpass.harness.verification import as_text, verify
from support.short_tasks import simulate

FOLDER = Path(__file__).parents[2] / "examples/policies"
each_policy = pytest.mark.parametrize("policy", sorted(FOLDER.glob("*.toml")), ids=lambda path: path.stem)
REFUSED = "steps:\n  - {write: .env, expect: deny gate.secrets}\n"


@each_policy
def test_its_scenario_passes(policy):
    run_scenario(policy.with_suffix(".scenario.yaml"))


@each_policy
def test_it_has_no_dead_end(policy):
    tables = tomllib.loads(policy.read_text(encoding="utf-8"))
    report = verify(policy, only=[*tables.get("gate", ()), *tables.get("workflow", ())], processes=1)
    assert report.ok and not report.untaken and not report.not_searched, as_text(report)


@each_policy
def test_it_breaks_no_invariant_in_a_simulation(policy):
    assert not simulate(4, policies=[policy]).violations


def test_a_scenario_without_a_policy_takes_the_one_that_is_given(tmp_path):
    (tmp_path / "a.scenario.yaml").write_text(REFUSED)
    policy = str(FOLDER / "protected-paths.toml")
    played = [CliRunner().invoke(batonpass, ["scenarios", str(tmp_path), *more]) for more in ([], ["--policy", policy])]
    assert [each.exit_code for each in played] == [1, 0]
    (tmp_path / "test_a.py").write_text(
        "def test_it(batonpass_engine):\n"
        "    assert not batonpass_engine.session('s').call('c', 'read', path='.env').allowed\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", f"--batonpass-policy={policy}"]
    assert "2 passed" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout


def test_a_missing_policy_file_is_named_with_the_scenarios_line(tmp_path):
    (tmp_path / "a.scenario.yaml").write_text(f"policy: gone.toml\n{REFUSED}")
    with pytest.raises(InputError, match=r"line 1: .*gone\.toml"):
        run_scenario(tmp_path / "a.scenario.yaml")
