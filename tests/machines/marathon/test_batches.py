"""Allowances, evidence and reports."""

import pytest

from support.relay import modes
from support.world import EDITS, REQUEST, denied, quiet

CHECKED = [{"summary": "Load", "deliverable": "src/app.py", "check": "make check"}]


def begin_call(agent, call, command):
    assert agent.send("tool_call", call=call, kind="shell", command=command).allowed


def test_each_batch_starts_with_its_header_and_the_contract(folder):
    agent = folder.agent().planned(request="按长跑模式做：整理导入")
    assert "[执行 B1：Step 1]" in agent.user("确认").to_user
    report = agent.batch(1)
    assert report.to_user.splitlines() == [
        "已完成：It loads（AI 自述）",
        '证据：实际看到：pytest → 通过。AI 自述："4 passed"',
        "下一步：B2 Step 2 → src/step2.py",
        "[执行 B2：Step 2]",
    ]
    for told in (report.to_agent, agent.compact().to_agent):
        assert "[执行 B2：Step 2]" in told and REQUEST in told and "范围=src" in told


def test_the_refresh_can_be_switched_off(make_world):
    agent = make_world(policy=modes(marathon__refresh="off"), git=False).agent().planned()
    assert quiet(agent.user("yes")) and quiet(agent.compact())


@pytest.mark.parametrize(
    ("profile", "limits", "most"), [("original", {}, 25), ("balanced", {}, 60), ("original", {"calls_per_batch": 2}, 2)]
)
def test_a_batch_has_a_limit(make_world, profile, limits, most):
    agent = make_world(profile, git=False).agent().planned(limits=limits)
    agent.read(), agent.user("yes")
    assert all(agent.read().allowed for _ in range(most))
    refused = agent.read()
    assert denied(refused, "marathon.batch-limit") and f"The {most} calls" in refused.to_agent
    assert "marathon_batch_done" in refused.to_agent and agent.read(agent="scout").allowed


@pytest.mark.parametrize(
    ("way_out", "renews"),
    [
        (lambda agent: agent.report("src/app.py"), True),
        (lambda agent: (agent.act("ask_user", question="More?"), agent.user("Take what you need")), True),
        (lambda agent: agent.compact(), False),
        (lambda agent: (agent.user("pause"), agent.user("continue")), False),
    ],
    ids=["report", "answer", "compaction", "pause"],
)
def test_what_renews_the_allowance(folder, way_out, renews):
    agent = folder.agent().marathon(batches=EDITS, limits={"calls_per_batch": 2})
    agent.read(), agent.shell("pytest")
    way_out(agent)
    assert [agent.read().allowed for _ in range(3)] == [renews, renews, False]


def test_verifying_has_one_batchs_allowance(folder):
    agent = folder.agent().marathon(1, limits={"calls_per_batch": 2})
    last = agent.batch(1)
    assert last.states["marathon"] == "verifying" and "no acceptance command is left to run" in last.to_agent
    assert agent.read().allowed and agent.read().allowed
    assert "call marathon_finish" in agent.read().to_agent
    assert "Call marathon_finish" in agent.compact().to_agent and agent.states["marathon"] == "verifying"


def test_only_the_acceptance_commands_that_have_not_passed_are_asked_for(folder):
    acceptance = [{"text": "tests pass", "command": "pytest"}, {"text": "it is tidy", "command": "ruff check"}]
    last = folder.agent().marathon(1, acceptance=acceptance).batch(1)
    assert "(ruff check), then call marathon_finish" in last.to_agent


def test_a_report_needs_its_fields_and_real_artifacts(folder):
    agent = folder.agent().marathon(batches=EDITS)
    agent.shell("pytest")
    assert "src/ghost.py" in agent.report("src/app.py", "src/ghost.py").to_agent
    blank = agent.act("marathon_batch_done", done=" ", evidence="", artifacts=[])
    assert denied(blank, "marathon.evidence")
    assert all(f"{field} is empty" in blank.to_agent for field in ("done", "evidence", "artifacts"))
    assert agent.report("src", "src/*.py", str(folder.root / "README.md")).allowed


def test_each_batch_needs_a_success_of_its_own(folder):
    agent = folder.agent().marathon(batches=EDITS)
    agent.batch(1)
    refused = agent.report("src/app.py")
    assert denied(refused, "marathon.evidence") and "in an earlier batch" in refused.to_agent


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        ("make check", True),
        ("make check > src/check.log", True),
        ("touch src/a.py && pytest", True),
        ("touch src/a.py", False),
        ("pytest && touch src/a.py", False),
    ],
)
def test_the_success_must_follow_the_last_write(folder, command, counts):
    agent = folder.agent().marathon(batches=EDITS)
    agent.shell("pytest"), agent.write("src/app.py"), agent.shell(command)
    assert agent.report("src/app.py").allowed == counts


def test_a_scratch_file_does_not_spoil_the_evidence(folder):
    agent = folder.agent().marathon(batches=CHECKED)
    agent.shell("make check"), agent.shell("echo x > /tmp/scratch.txt")
    assert agent.report("src/app.py").allowed


def test_a_check_that_ran_beside_the_write_proves_nothing(folder):
    agent = folder.agent().marathon(batches=EDITS)
    begin_call(agent, "write", "touch src/app.py"), begin_call(agent, "check", "pytest")
    for call in ("write", "check"):
        agent.send("tool_result", call=call, ok=True, output="")
    assert denied(agent.report("src/app.py"), "marathon.evidence")


def test_an_interrupted_check_proves_nothing(folder):
    agent = folder.agent().marathon(batches=EDITS)
    begin_call(agent, "check", "pytest")
    agent.send("tool_result", call="check", ok=True, output="", interrupted=True)
    assert denied(agent.report("src/app.py"), "marathon.evidence")


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        ("make check", True),
        ("cd src && CI=1 make check 2>&1", True),
        ("pytest", False),
        ("make check | tail", False),
        ("make check || true", False),
        ("echo make check", False),
        ("cd /opt/elsewhere && make check", False),
    ],
)
def test_a_named_check_must_itself_pass(folder, command, counts):
    agent = folder.agent().planned(batches=CHECKED)
    assert "Check: make check" in agent.user("yes").to_agent
    agent.shell(command)
    report = agent.report("src/app.py")
    assert report.allowed if counts else "`make check`, must pass" in report.to_agent


def test_no_reason_excuses_the_named_check(folder):
    agent = folder.agent().marathon(batches=CHECKED)
    agent.shell("make check"), agent.shell("make check", ok=False)
    assert denied(agent.report("src/app.py", failing="Flaky"), "marathon.evidence")


def test_a_failed_command_must_pass_again(folder):
    agent = folder.agent().marathon(batches=EDITS)
    agent.shell("make lint", ok=False), agent.shell("pytest"), agent.shell("make lint | tail")
    refused = agent.report("src/app.py", failing=" ")
    assert denied(refused, "marathon.evidence") and "failing: make lint" in refused.to_agent
    agent.shell("make lint && echo fine")
    assert agent.report("src/app.py").allowed


def test_a_command_that_failed_in_a_folder_passes_there(folder):
    agent = folder.agent().marathon(batches=EDITS)
    agent.shell("make", ok=False, cwd="src"), agent.shell("make", cwd="src")
    assert agent.report("src/app.py").allowed


def test_a_reason_for_a_failure_shows_in_the_report(folder):
    agent = folder.agent().marathon(batches=EDITS)
    agent.shell("pytest"), agent.shell("make lint", ok=False)
    assert """make lint → failed. The agent says: "4 passed"; "B2 fixes it"\n""" in (
        agent.report("src/app.py", failing="B2 fixes it").to_user
    )


def test_old_failures_and_empty_searches_need_no_reason(folder):
    agent = folder.agent().marathon(batches=EDITS)
    agent.shell("make lint", ok=False), agent.write("src/app.py"), agent.shell("pytest")
    agent.shell("grep -r TODO src", ok=False), agent.read("missing.txt", ok=False)
    assert agent.report("src/app.py").allowed


def test_an_action_out_of_turn_names_the_right_one(folder):
    agent = folder.agent()
    assert "call marathon_plan" in agent.report("src/app.py").to_agent
    assert "wait for the user" in agent.planned(1).report("src/app.py").to_agent
    agent.user("yes")
    early = agent.act("marathon_finish")
    assert denied(early, "marathon.gates") and "call marathon_batch_done" in early.to_agent
    agent.batch(1)
    late = agent.report("src/app.py")
    assert denied(late, "marathon.evidence") and "call marathon_finish" in late.to_agent
    folder.agent().user("resume the marathon")
    assert "Another session has taken" in agent.act("marathon_finish").to_agent


def test_a_check_with_a_long_argument_or_a_secret_is_still_recognised(folder):
    check = f"verify --token ghp_{'a1B2' * 9} --ids {'1234,' * 50}"
    agent = folder.agent().marathon(batches=[CHECKED[0] | {"check": check}])
    agent.shell(f"{check}9")
    assert denied(agent.report("src/app.py"), "marathon.evidence")
    agent.shell(check)
    assert agent.report("src/app.py").allowed and "a1B2a1B2" not in str(list(folder.engine.journal()))


def test_finishing_early_names_the_open_batch(folder):
    agent = folder.agent().marathon()
    agent.batch(1)
    assert "(B2 Step 2) and call marathon_batch_done" in agent.act("marathon_finish").to_agent
