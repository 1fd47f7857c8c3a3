import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from batonpass import InputError
from batonpass.cli import batonpass
from batonpass.harness.scenarios import SUITE
from batonpass.harness.testing import run_scenario

FEED = [sys.executable, "-m", "batonpass", "feed"]
ALLOWS_EVERYTHING = """
import json, sys
for line in sys.stdin:
    print(json.dumps({"verdict": "allow", "findings": [], "to_agent": "", "to_user": "", "states": {}}), flush=True)
"""


@pytest.fixture
def scenario(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "case.scenario.yaml"
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.mark.parametrize("path", sorted(SUITE.glob("*.yaml")), ids=lambda path: path.name.partition(".")[0])
def test_the_shipped_suite_passes(path):
    run_scenario(path)


def test_a_scenario_runs_against_another_program_through_a_crash():
    run_scenario(SUITE / "handoff-one-baton.scenario.yaml", FEED)


def test_a_program_that_allows_everything_fails_the_suite(tmp_path):
    (tmp_path / "lenient.py").write_text(ALLOWS_EVERYTHING)
    program = f'"{sys.executable}" -S "{tmp_path / "lenient.py"}"'
    done = CliRunner().invoke(batonpass, ["scenarios", "--program", program, "--format", "json"])
    assert done.exit_code == 1
    assert not any(result["passed"] for result in json.loads(done.stdout)["scenarios"])


@pytest.mark.parametrize("program", [[sys.executable, "-c", "pass"], [sys.executable, "-c", "print('hello')"]])
def test_a_program_that_gives_no_decision_fails(scenario, program):
    with pytest.raises(AssertionError, match="line 2: that is no decision"):
        run_scenario(scenario("steps:\n  - user: hello\n"), program)


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        ("{user: hello, expect: deny}", "expected deny, got allow"),
        ("{shell: batonpass off}", "expected allow, got deny"),
        ("{user: hello, expect: marathon=running}", "expected marathon to be running, got idle"),
        ("{user: hello, expect: reset.circling}", "expected a finding of reset.circling"),
        ("{user: Fix it in marathon mode, expect: quiet}", "expected no findings and no text"),
        ("{user: hello, says: goodbye}", "expected the text 'goodbye'"),
        ("{wait: 1, launches: 1}", "expected 1 launches, got 0"),
        ("{arrive: b}", "arrive needs a launch"),
        ("{put: '{entry}'}", "no earlier result named {entry}"),
    ],
)
def test_a_wrong_expectation_names_its_line(scenario, step, complaint):
    with pytest.raises(AssertionError, match=f"line 3: {complaint}"):
        run_scenario(scenario(f"steps:\n  - say: first\n  - {step}\n"))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("steps:\n  - usr: hello\n", 'line 2: unknown key "usr" .did you mean "user"'),
        ("steps:\n  - {user: a, say: b}\n", "line 2: a step needs exactly one of"),
        ("steps:\n  - hello\n", "line 2: a step is a mapping"),
        ("steps: [\n", "not valid YAML"),
        ("about: nothing\n", "needs a list of steps"),
        ("profile: strict\nsteps:\n  - say: a\n", "profile must be one of"),
        (
            "policy: my rules\nsteps:\n  - say: a\n",
            r"yaml: line 1: policy \(the text of a batonpass.toml\): not valid TOML",
        ),
        ("steps:\n  - put: ../outside\n", "line 2: a scenario may write only inside its workspace"),
        (
            "about: a\npolicy: |\n  [marathon]\n  calls = 5\nsteps:\n  - say: a\n",
            "line 2: batonpass.toml: .*marathon.calls",
        ),
        ("files: {batonpass.toml: 'x = 1'}\nsteps:\n  - say: a\n", 'batonpass.toml: line 1: unknown key "x"'),
        ("files: {src/a.py: x}\nsteps:\n  - write: src\n", "line 3: cannot write src: "),
        ("about: a\nfiles: {a: x, a/b: y}\nsteps:\n  - say: a\n", "line 2: cannot write a/b: "),
        ("steps:\n  - {put: a, expect: deny}\n", "line 2: put and restart get no decision"),
        ("steps:\n  - restart: false\n", "line 2: restart must be true"),
    ],
)
def test_a_malformed_file_names_the_cause(scenario, text, complaint):
    with pytest.raises(InputError, match=complaint) as raised:
        run_scenario(path := scenario(text))
    assert str(raised.value).startswith(f"{path}: ")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_file_saved_on_windows_reads_the_same(scenario, encoding):
    text = "steps:\r\n  - {user: 按长跑模式做：整理导入脚本, expect: marathon=exploring}\r\n"
    run_scenario(scenario(text, encoding))


def test_a_step_may_edit_the_policy(scenario):
    run_scenario(
        scenario("""steps:
  - {put: batonpass.toml, content: 'rules = {"marathon.unconfirmed" = "warn"}'}
  - {user: Fix the importer in marathon mode}
  - {write: a.py, expect: allow marathon.unconfirmed}
""")
    )


MACHINE = (Path(__file__).parents[3] / "examples/custom_machine.py").read_text()
UNTESTED = """
policy: |
  machines = ["team.rules:TESTING"]
  rules = {"testing.first" = "enforce"}
steps:
  - {write: app.py, expect: testing=untested}
  - {restart: true}
  - {event: stop, expect: deny testing.first}
  - {shell: pytest, expect: testing=tested}
  - {event: stop, expect: quiet}
"""
TEAM = {"team/rules.py": "from team.machine import TESTING\n", "team/machine.py": MACHINE}


@pytest.mark.parametrize("program", [None, FEED], ids=["engine", "program"])
def test_a_protocol_comes_from_the_scenarios_folder(scenario, tmp_path, program):
    (tmp_path / "team").mkdir()
    for name, text in TEAM.items():
        (tmp_path / name).write_text(text)
    run_scenario(scenario(UNTESTED), program)


def test_a_protocol_among_the_files_comes_first(scenario, tmp_path):
    (tmp_path / "team").mkdir()
    (tmp_path / "team/rules.py").write_text("raise SystemExit")
    run_scenario(scenario(f"files: {json.dumps(TEAM)}{UNTESTED}"))


def test_a_missing_protocol_names_the_policys_line(scenario):
    with pytest.raises(InputError, match=r'line 2: machines: "team\.rules:TESTING" cannot be imported') as raised:
        run_scenario(scenario(UNTESTED))
    assert "/workspace" not in str(raised.value)
