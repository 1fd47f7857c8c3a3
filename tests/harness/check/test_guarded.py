"""Sessions that an engine decided on live, checked from their recording and from the journal alike."""

import functools

import pytest

from batonpass import Tool
from batonpass.harness.check import check_journal, check_paths
from support import situations
from support.recordings import faults_of

PROTECTED = {"gate": {"protected": {"deny": {"write": "docs/**"}}}}
REFUNDS = {"gate": {"big": {"ask": {"tool": "refund", "if": "input.amount > 100"}}}}
TEST_FIRST = {
    "gate": {"t": {"deny": {"command": "git commit"}, "since": {"write": "src/**"}, "until": {"passed": "pytest"}}}
}
UNRELATED = {"gate": {"other": {"deny": {"command": "make deploy"}}}}
SECRET = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture(params=["recording", "journal"])
def source(request):
    return request.param


@pytest.fixture
def live(make_world, tmp_path, source):
    """A world whose `check(policy)` gives the report on its sessions."""

    def make(policy=None, profile="balanced", **options):
        world = make_world(profile, policy, record=tmp_path / "runs", **options)

        def check(policy, profile=profile):
            given = {"policy": policy, "profile": profile}
            if source == "journal":
                report = check_journal(world.options["store"], **given)
            else:
                report = check_paths([tmp_path / "runs"], **given)
            assert not report.problems
            return report.runs[0] if len(report.runs) == 1 else report

        world.check = check
        return world

    return make


def notes_of(run):
    return [(found.rule, found.call) for found in run.findings if "did not happen" in found.message]


@pytest.mark.parametrize("policy", [PROTECTED, {"gate": PROTECTED["gate"] | UNRELATED["gate"]}])
def test_a_refused_call_is_a_note_and_no_violation(live, policy):
    world = live(PROTECTED)
    assert not world.agent().write("docs/notes.md")
    run = world.check(policy)
    assert (faults_of(run), notes_of(run), run.rules["gate.protected"]) == ([], [("gate.protected", "c3")], "passed")


@pytest.mark.parametrize(
    ("result", "faults"),
    [({"ok": True}, 1), ({"ok": False, "exit_code": 1}, 1), ({"ok": False, "output": "Refused"}, 0)],
)
def test_a_refused_call_that_ran_all_the_same_is_a_violation(live, result, faults):
    world = live(PROTECTED)
    agent = world.agent()
    agent.send("tool_call", call="c", kind="shell", command="touch docs/a")
    agent.send("tool_result", call="c", **result)
    run = world.check(PROTECTED)
    assert (faults_of(run), len(notes_of(run))) == ([("gate.protected", "deny")] * faults, 1 - faults)


def test_what_an_observing_engine_let_through_is_a_violation(live):
    world = live(PROTECTED | {"observe": True})
    assert world.agent().write("docs/notes.md")
    assert faults_of(world.check(PROTECTED)) == [("gate.protected", "deny")]


def test_a_refused_call_counts_for_nothing_under_a_looser_policy(live):
    world = live(PROTECTED)
    agent = world.agent()
    agent.write("docs/notes.md"), agent.write("src/app.py")
    run = world.check({"gate": {"once": {"deny": {"class": "write"}, "after": 1}}})
    assert (run.findings, run.rules["gate.once"]) == ((), "passed")


@pytest.mark.parametrize("how", ["chat", "button", "host", "declined"])
@pytest.mark.parametrize("policy", [REFUNDS, {"gate": {"any": {"ask": {"tool": "refund"}}}}])
def test_an_approval_holds_for_its_call_and_for_no_other(live, how, policy):
    world = live(REFUNDS)
    agent = world.agent()
    refund = functools.partial(agent.tool, "other", name="refund", input={"amount": 500})
    asked = refund(host_approves=how == "host")
    if how != "host":
        agent.user("yes") if how == "chat" else agent.send(
            "answer", question=asked.question.id, approve=how == "button"
        )
        assert bool(refund()) == (how != "declined")
    run = world.check(policy)
    assert (faults_of(run), any(rule.startswith("gate") for rule, _ in notes_of(run))) == ([], how == "declined")
    assert agent.tool("other", name="refund", input={"amount": 5})
    assert faults_of(world.check(policy)) == ([] if policy is REFUNDS else [("gate.any", "ask")])


def test_an_approved_call_is_still_held_to_a_new_denial(live):
    world = live(REFUNDS)
    world.agent().tool("other", name="refund", input={"amount": 500}, host_approves=True)
    assert faults_of(world.check({"gate": {"never": {"deny": {"tool": "refund"}}}})) == [("gate.never", "deny")]


@pytest.mark.parametrize(("amount", "faults"), [(100, []), (101, [("gate.big", "ask")])])
def test_a_new_condition_is_evaluated_on_past_calls(live, amount, faults):
    world = live()
    world.agent().tool("other", name="refund", input={"amount": amount, "api_key": SECRET})
    run = world.check(REFUNDS)
    assert (faults_of(run), run.rules["gate.big"]) == (faults, "violated" if faults else "passed")


def test_a_condition_on_a_masked_field_is_not_checkable(live):
    world = live()
    world.agent().shell(f"curl -H 'Authorization: Bearer {SECRET}' localhost")
    run = world.check({"gate": {"keys": {"deny": {"command": "curl", "if": 'input.command.contains("ghp_")'}}}})
    assert (run.findings, run.rules["gate.keys"]) == ((), "not checkable")


def test_a_condition_on_what_only_a_recording_keeps(live, source):
    world = live()
    agent = world.agent()
    agent.write("src/app.py", "TODO"), agent.tool("other", name="refund", input={"amount": 500, "why": "late " * 99})
    todo = {"todo": {"deny": {"write": "src/**", "if": 'input.content.contains("TODO")'}}}
    run = world.check({"gate": REFUNDS["gate"] | todo})
    outcome = "violated" if source == "recording" else "not checkable"
    assert (run.rules["gate.big"], run.rules["gate.todo"], run.denied) == (outcome, outcome, source == "recording")


@pytest.mark.parametrize(("output", "faults"), [("2 passed in 1s", []), ("1 failed in 1s", [("gate.t", "deny")])])
def test_a_new_gate_follows_the_results_of_checks(live, output, faults):
    world = live()
    agent = world.agent()
    agent.write("src/app.py"), agent.shell("pytest | tail -1", output=output), agent.shell("git commit -am x")
    run = world.check(TEST_FIRST)
    assert (faults_of(run), run.rules["gate.t"]) == (faults, "violated" if faults else "passed")


def test_a_gate_that_may_have_missed_a_pass_is_not_checkable(live):
    world = live()
    agent = world.agent()
    agent.write("src/app.py"), agent.shell("cd src && pytest", output="2 passed in 1s"), agent.shell("git commit -am x")
    run = world.check(TEST_FIRST)
    assert (faults_of(run), run.rules["gate.t"]) == ([], "not checkable")


def test_the_applications_tools_and_root_are_known(live):
    tools = {"save": Tool("write", "to"), "sql": Tool(lambda given: "read" if "select" in given["q"] else "write")}
    world = live(tools=tools)
    agent = world.agent()
    agent.tool("other", name="sql", input={"q": "select 1"})
    policy = {"gate": PROTECTED["gate"] | {"writes": {"warn": {"tool": "sql", "class": "write"}}}}
    assert faults_of(world.check(policy)) == []
    agent.tool("other", name="save", input={"to": f"{world.root}/docs/a.md"})
    agent.tool("other", name="sql", input={"q": "update t"})
    assert faults_of(world.check(policy)) == [("gate.protected", "deny"), ("gate.writes", "warn")]


def test_new_classes_hold_for_past_calls_and_old_ones_no_longer(live):
    strict = {"tools": {"wipe": "forbidden"}, "commands": {"risky": ["./ship.sh"]}}
    for ran_under, policy, faults in (({}, strict, ["ask", "deny"]), (strict | {"observe": True}, {}, [])):
        world = live(ran_under)
        agent = world.agent(f"s{len(faults)}")
        agent.shell("./ship.sh"), agent.tool("other", name="wipe", input={})
        report = world.check(policy)
        run = next(run for run in getattr(report, "runs", [report]) if agent.name in run.path.rpartition("/")[2])
        assert sorted(faults_of(run)) == [("engine.declared-tool", verdict) for verdict in faults]


def test_one_violation_does_not_look_like_an_edit_of_the_policy(live):
    world = live()
    agent = world.agent()
    agent.shell("make deploy"), agent.shell("make")
    assert faults_of(world.check(UNRELATED)) == [("gate.other", "deny")]


def test_a_stop_for_a_question_that_the_replay_never_put_is_no_violation(live):
    world = live(REFUNDS)
    agent = world.agent().marathon()
    agent.tool("other", name="refund", input={"amount": 500})
    assert agent.stop()
    assert faults_of(world.check({})) == []


def test_a_stop_that_a_new_gate_forbids_is_a_violation(live):
    world = live()
    agent = world.agent()
    agent.write("src/app.py"), agent.stop()
    assert faults_of(world.check({"gate": {"t": TEST_FIRST["gate"]["t"] | {"deny": {"stop": True}}}})) == [
        ("gate.t", "deny")
    ]


@pytest.mark.parametrize("profile", ["original", "balanced"])
def test_enforced_work_in_every_state_has_no_violation(played, source, profile):
    given = {"profile": profile, "policy": UNRELATED}
    report = check_journal(played / "s.db", **given) if source == "journal" else check_paths([played / "runs"], **given)
    assert not report.problems and len(report.runs) > len(situations.SITUATIONS)
    # Only the session that was switched to observing went past a refusal.
    assert [fault for run in report.runs for fault in faults_of(run)] == [("marathon.unconfirmed", "deny")]
    passed = {rule for run in report.runs for rule in run.rules if run.rules[rule] == "passed"}
    assert {"marathon.scope", "marathon.evidence", "boot.verify", "ledger.item", "handoff.one-baton"} <= passed


def test_under_its_own_policy_a_whole_journal_lacks_nothing(played):
    assert not [run.path for run in check_journal(played / "s.db").runs if "not checkable" in run.rules.values()]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("situations")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(situations, "Engine", functools.partial(situations.Engine, record=folder / "runs"))
        for name, (before, after) in situations.SITUATIONS.items():
            world = situations.VirtualWorld(folder / "s.db", name)
            before(world, world.agent("s"))
            assert name == "frozen" or after(world, world.agent("s"))  # That one needs a new process.
            world.engine.close()
    return folder
