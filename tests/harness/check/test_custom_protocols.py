"""A protocol of one's own is checked like a built-in one, and `machines=` chooses as it does for `Engine`."""

import json
import shutil
from enum import StrEnum
from pathlib import Path
from xml.etree import ElementTree

import pytest
from attrs import frozen
from click.testing import CliRunner

from batonpass import InputError
from batonpass.cli import batonpass
from batonpass.extend import KEEP_GOING, Action, Chart, Machine, Protocol, Rule, Stop, Text, gate, per_session, row
from batonpass.harness.check import check_paths, check_run
from batonpass.harness.testing import assert_conforms
from support.recordings import CARD, Run, faults_of

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture
def policy(tmp_path):
    shutil.copy(EXAMPLES / "custom_machine.py", tmp_path / "team.py")
    (tmp_path / "policy.toml").write_text('machines = ["team:TESTING"]\n')
    return tmp_path / "policy.toml"


def untested(session="s"):
    return Run(session).write("app.py").stop()


def check(policy, run, output):
    path = run.save(policy.parent / "run.jsonl")
    return CliRunner().invoke(batonpass, ["check", str(path), "--policy", str(policy), "--format", output])


@pytest.mark.parametrize(
    ("run", "outcome", "status"),
    [
        (untested(), "violated", 1),
        (Run().write("app.py").shell("pytest").stop(), "not exercised", 0),  # Its gate is for one state only.
    ],
)
def test_a_custom_rule_has_an_outcome(policy, run, outcome, status):
    done = check(policy, run, "json")
    (report,) = json.loads(done.stdout)["runs"]
    assert (report["rules"]["testing.first"], done.exit_code) == (outcome, status)
    assert [finding["rule"] for finding in report["findings"]] == ["testing.first"] * status


def test_a_custom_rule_is_a_junit_case(policy):
    root = ElementTree.fromstring(check(policy, untested(), "junit").stdout)
    assert "Untested changes: 1" in root.find(".//testcase[@name='testing.first']/failure").get("message")


def test_a_custom_machine_has_a_lane_where_it_moved(policy):
    run = untested("a")
    run.events += Run("b").shell("ls").events
    page = check(policy, run, "html").stdout
    assert page.count('<div class="faint">testing</div>') == 1
    assert 'class="band resting"' in page and 'title="untested, from event' in page


def test_the_policy_sets_a_custom_rules_mode(policy):
    policy.write_text(policy.read_text() + '[rules]\n"testing.first" = "warn"\n')
    assert untested().faults(policy=policy) == [("testing.first", "warn")]
    with pytest.raises(AssertionError, match=r"testing\.first"):
        assert_conforms(untested().events, policy=policy, fail_on="warn")


class State(StrEnum):
    OPEN = "open"
    SIGNED = "signed"


@frozen
class Form:
    state: State = State.OPEN


@frozen
class Sign(Action):
    """Sign the work off."""

    name = "sign"
    rule = "signing.first"
    by: str


def unsigned(form, stop, turn):
    return form.state is State.OPEN and Text("Next: sign.")


SIGNING = Protocol(
    "signing",
    machines=(
        Machine(
            "signing",
            Chart(
                State,
                row(State.OPEN, Sign, to=State.SIGNED),
                gate("signing.first", tuple(State), Stop, denies=unsigned),
            ),
            Form(),
            per_session("signing"),
        ),
    ),
    actions=(Sign,),
    rules=(Rule("signing.first", "Work is signed off before a stop.", KEEP_GOING),),
)


def test_each_entry_point_takes_machines(tmp_path):
    run, denied = Run().stop(), [("signing.first", "deny")]
    path = run.save(tmp_path / "run.jsonl")
    assert faults_of(check_run(run.events, machines=[SIGNING])) == denied
    assert faults_of(check_run(path, machines=[SIGNING])) == denied
    assert faults_of(check_paths([path], machines=iter([SIGNING])).runs[0]) == denied
    for given in (run.events, path):
        with pytest.raises(AssertionError, match=r"signing\.first"):
            assert_conforms(given, machines=[SIGNING])
    with pytest.raises(InputError, match='unknown machine "rest"'):
        check_run(path, machines=["rest"])


@pytest.mark.parametrize(
    "run",
    [
        Run().act("sign", by="me"),
        Run().tool("sign", {"by": "me"}),
        Run().tool("mcp__batonpass__sign", {"by": "me"}),
        Run().tool("mcp_batonpass_sign", {"by": "me"}),
        Run().shell("""batonpass act sign '{"by": "me"}'"""),
        Run().tool("approve", {"by": "me", "colour": "red"}),
    ],
)
def test_a_custom_action_is_recognised(run):
    report = check_run(run.stop().events, policy={"check": {"actions": {"approve": "sign"}}}, machines=[SIGNING])
    assert not report.findings and report.rules["signing.first"] == "passed"


def test_an_agent_that_calls_a_custom_action_may_still_print_its_card():
    run = Run().act("sign", by="me").marathon().write("src/export.py")
    assert not faults_of(check_run(run.events, machines=["marathon", SIGNING]))


@pytest.mark.parametrize("chosen", ["reset", "marathon", "handoff", "ledger"])
def test_protocols_that_are_left_out_raise_no_alarm(chosen):
    options = {"policy": EXAMPLES / "runs/policy.toml", "machines": [chosen]}
    assert not any(map(faults_of, check_paths([EXAMPLES / "runs/pass"], **options).runs))
    runs = check_paths([EXAMPLES / "runs/fail"], **options).runs
    found = {rule.partition(".")[0] for run in runs for rule, _ in faults_of(run)}
    assert chosen in found and found <= {chosen, "boot"}


def test_a_recorded_action_of_a_protocol_that_is_left_out_is_passed_over():
    run = Run().stop(CARD).user("确认").act("marathon_finish")
    assert not check_run(run.events, machines=["reset"]).findings
    assert faults_of(check_run(run.act("no_such_action").events, machines=["reset"])) == [("engine.action", "deny")]
