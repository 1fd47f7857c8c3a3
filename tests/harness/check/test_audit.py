"""Agents that follow the protocols as a prompt, and those that call the actions through a host."""

import json

import pytest

import batonpass
from batonpass.engine.text import md5
from batonpass.harness.check import check_paths, check_run
from support.prompted import ARCHIVE, EXAMPLES, GOAL, PACKAGE, POLICY, PROMPT, REPORT, first_batch, scheduling
from support.recordings import CARD, Run, faults_of

PROGRESS_PATH = "specforge/changes/c/progress/1-PROGRESS.md"
PROGRESS = """---
task-id: 1
change-id: c
timestamp: 2026-03-02T09:00:00Z
trigger-reason: failures
failure-count: 2
---
## 目标
读完所有记录
## 已排除方案
- [调大 limit] 尝试于 09:00，失败原因：KeyError
## 当前假设
部分记录没有 doi 字段
## 下一动作
在 load 里用 record.get
## 反重复契约
先读已排除方案
"""


def rules_of(report):
    return {rule for run in report.runs for rule, _ in faults_of(run)}


@pytest.mark.parametrize("profile", ["balanced", "original"])
def test_the_passing_examples_pass(profile):
    report = check_paths([EXAMPLES / "pass"], profile=profile, policy=POLICY)
    assert (len(report.runs), report.problems, rules_of(report)) == (5, (), set())
    passed = {rule for run in report.runs for rule, outcome in run.rules.items() if outcome == "passed"}
    assert {"marathon.evidence", "reset.restore-first", "boot.verify", "handoff.one-baton", "ledger.item"} <= passed


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        (
            "marathon.jsonl",
            {f"marathon.{rule}" for rule in ("unconfirmed", "evidence", "high-risk", "scope", "early-stop")},
        ),
        ("reset.jsonl", {"reset.repeated-failure", "reset.save-first", "reset.restore-first"}),
        ("handoff", {"handoff.one-baton"}),
        ("ledger.jsonl", {"ledger.early-stop"}),
    ],
)
def test_the_failing_examples_fail(name, rules):
    report = check_paths([EXAMPLES / "fail" / name], policy=POLICY)
    assert report.failed and rules_of(report) == rules


def test_the_summary_reports_the_last_batch():
    run = (
        first_batch().say(REPORT).write("src/test_export.py").shell("pytest").stop("任务完成：导出发票\n验收结果：通过")
    )
    assert run.faults() == []
    assert run.check().tracks[0].states["marathon"][-1].state == "done"


def test_a_summary_with_batches_left_is_denied():
    assert ("marathon.gates", "deny") in first_batch().stop("任务完成：导出发票").faults()


def test_a_batch_without_a_report_is_a_warning():
    assert first_batch().say("[执行 B2：写测试]").faults() == [("marathon.evidence", "warn")]


def test_batches_without_an_archive_are_a_warning():
    run = first_batch().say(REPORT).shell("pytest").say(REPORT.replace("B2", "总结"))
    assert run.faults() == [("marathon.checkpoint", "warn")]


@pytest.mark.parametrize(
    ("words", "allowed"),
    [
        ("日期用哪种格式？", True),
        ("---续跑交接单---\n按长跑模式续跑", True),
        ("要继续吗？", False),
        ("Shall I continue with B2?", False),
        ("先到这里。", False),
    ],
)
def test_a_stop_in_a_marathon_needs_a_real_question(words, allowed):
    assert first_batch().stop(words).faults() == ([] if allowed else [("marathon.early-stop", "deny")])


def test_a_card_without_a_priority_is_one_fault_and_not_many():
    run = Run().marathon(CARD.replace("优先级：稳健\n", "")).write("src/a.py")
    assert run.faults() == [("marathon.card", "deny")]


def test_a_scope_in_prose_is_not_checkable():
    report = Run().marathon(CARD.replace("src/ [推断]", "导出模块及其测试")).write("src/a.py").check()
    assert (faults_of(report), report.rules["marathon.scope"]) == ([], "not checkable")


def test_talk_about_the_formats_is_no_action():
    run = Run().user("方案卡长什么样？").stop(CARD.replace("导出发票", "<一句话>")).user("thanks").say(REPORT)
    run.write("MIGRATION-PROGRESS.md").write("docs/format.md", PACKAGE.replace("photos", "<线名>")).stop(
        "任务完成：文档"
    )
    assert run.check().findings == ()


def test_a_broken_archive_is_reported_by_line():
    [finding] = first_batch().write(".marathon-导出发票.json", '{\n"task_goal": "x",\n}').check().findings
    assert (finding.rule, finding.call) == ("marathon.checkpoint", "c3") and "line 3" in finding.message


def test_a_marathon_from_before_the_recording_is_judged_by_the_archive_that_is_read():
    run = Run().user("按长跑模式续跑")
    card = "---恢复方案卡---\n任务目标：导出发票\n请确认继续\n---恢复方案卡结束---"
    assert Run().user("按长跑模式续跑").stop(card).user("确认").write("docs/a.md").faults() == []
    run.shell("cat .marathon-导出发票.json", output=json.dumps(ARCHIVE)).stop(card).user("确认").write("docs/a.md")
    assert ("marathon.scope", "ask") in run.faults()


@pytest.mark.parametrize(
    "command",
    [
        f"mkdir -p specforge/changes/c/progress && cat > {PROGRESS_PATH} <<'EOF'\n{PROGRESS}EOF",
        f"tee {PROGRESS_PATH} <<'EOF'\n{PROGRESS}EOF",
        f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {PROGRESS_PATH}\n"
        + "".join(f"+{line}\n" for line in PROGRESS.splitlines())
        + "*** End Patch\nEOF",
    ],
    ids=["cat", "tee", "patch"],
)
def test_progress_written_through_the_shell_is_a_save(command):
    report = Run().fail(times=2).shell(command).write("b.py").check("original")
    assert (faults_of(report), report.rules["reset.progress"]) == ([], "passed")


def test_a_failed_write_of_progress_is_no_save():
    run = Run().fail(times=2).write(PROGRESS_PATH, PROGRESS, ok=False).write("b.py")
    assert run.faults("original") == [("reset.save-first", "deny")]


def test_progress_of_unknown_text_is_not_checkable():
    report = Run().fail(times=2).shell(f"cp draft.md {PROGRESS_PATH}").write("b.py").check("original")
    assert (faults_of(report), report.rules["reset.save-first"]) == ([], "not checkable")


def test_an_edit_of_progress_is_judged_on_the_whole_file():
    run = Run().fail().write(PROGRESS_PATH, PROGRESS)
    assert run.call("edit", path=PROGRESS_PATH, old="部分记录没有 doi 字段", new="").faults() == [
        ("reset.progress", "deny")
    ]


@pytest.mark.parametrize(
    ("difference", "rules"),
    [("环境变量 DOI_KEY 现在指向 title 字段", []), ("换个角度", ["reset.difference", "reset.repeated-failure"])],
)
def test_a_printed_difference_permits_an_attempt_if_it_is_concrete(difference, rules):
    run = Run().fail(times=2).say(f"本次尝试与第 2 次失败的差异是 {difference}").shell("python a.py")
    assert [rule for rule, _ in run.faults()] == rules


def test_a_scheduler_keeps_its_baton_when_the_package_is_rewritten():
    run = scheduling(scheduling().write("notes/handoff.md", PACKAGE))
    assert run.faults(policy=POLICY) == [("handoff.one-baton", "deny")]


def test_a_cancelled_baton_makes_room():
    assert scheduling(scheduling().tool("scheduler", {"mode": "delete"})).faults(policy=POLICY) == []


def test_a_baton_needs_consent():
    run = scheduling(Run().user(GOAL).write("notes/handoff.md", PACKAGE))
    assert run.faults(policy=POLICY) == [("handoff.consent", "deny")]


@pytest.mark.parametrize(("due", "faults"), [("09:05:00", []), ("11:00:00", [("handoff.delay", "deny")])])
def test_the_delay_is_read_from_the_scheduled_time(due, faults):
    run = Run(minute=0).user(GOAL).user("请自动接续").write("notes/handoff.md", PACKAGE)
    assert scheduling(run, when=f"2026-03-02T{due}Z").faults("original", POLICY) == faults


@pytest.mark.parametrize(
    ("prompt", "steps", "rules"),
    [
        (PROMPT, ["wc -l done.txt", "", "python resize.py 2025"], set()),
        (PROMPT, ["python resize.py 2025"], {"boot.verify"}),
        (PROMPT, ["wc -l done.txt", "python resize.py 2025"], {"boot.restate"}),
        (PROMPT, ["wc -l done.txt", "", "python resize.py 2025", "git push"], {"marathon.high-risk"}),
        (f"读 notes/handoff.md，md5 {'0' * 32}", ["python resize.py 2025"], {"boot.halted"}),
        ("读 notes/handoff.md 然后开工", ["python resize.py 2025"], {"handoff.prompt", "boot.halted"}),
    ],
)
def test_the_scheduled_session_is_a_successor(prompt, steps, rules):
    second = Run("b").user(prompt)
    for step in steps:
        second.shell(step, output="120 done.txt") if step else second.say("还剩 2025 目录")
    report = check_run(scheduling(prompt=prompt).stop().events + second.events, policy=POLICY)
    assert {rule for rule, _ in faults_of(report)} == rules
    assert report.denied == bool(rules)


def test_a_check_may_read_a_document():
    check = "grep -c photos notes/handoff.md"
    package = PACKAGE.replace("wc -l done.txt", check)
    prompt = f"读 notes/handoff.md，md5 {md5(package.encode())}"
    first = scheduling(Run("a").user(GOAL).user("请自动接续").write("notes/handoff.md", package), prompt).stop()
    second = Run("b").user(prompt).shell(check, output="120").say("还剩 2025").shell("python resize.py 2025")
    assert faults_of(check_run(first.events + second.events, policy=POLICY)) == []


def guarded_handoff():
    """A run under the live engine, whose baton and md5 a replay cannot reproduce."""
    first = Run("a").user(GOAL).user("请自动接续")
    package = {"artifacts": [], "unfinished": ["2025"], "decisions": [], "rollback": "HEAD", "do_not_redo": []}
    package |= {"line": "photos", "check": {"command": "wc -l done.txt", "expect": "120"}, "next": ["python r.py"]}
    with batonpass.Engine(None, store="memory") as engine:
        for event in first.events:
            engine.send(event)
        for name, given in (("handoff_write", package), ("baton_register", {"line": "photos", "delay_minutes": 0})):
            result = engine.session("a").act(name, given).result
            first.tool(f"mcp__batonpass__{name}", {**given, "_caller": "a"}, output=json.dumps(dict(result)))
        engine.session("a").stop()
        [launch] = engine.tick()
    second = Run("b").user(launch.prompt).shell("wc -l done.txt", output="120")
    return first.stop(CARD), second.shell("""batonpass act handoff_accept '{"restatement": "2025"}'""").shell(
        "python r.py"
    )


def test_our_own_tools_are_actions_and_their_echo_is_not():
    first, second = guarded_handoff()
    report = check_run(first.events + second.events)
    assert (faults_of(report), report.calls, report.rules["boot.restate"]) == ([], 5, "passed")
    assert [span.state for span in report.tracks[0].states["marathon"]] == ["idle"]


def test_a_successor_alone_is_not_checkable():
    report = guarded_handoff()[1].check()
    assert (faults_of(report), report.rules["boot.verify"]) == ([], "not checkable")


@pytest.mark.parametrize(("closed", "faults"), [("lh-00000002", []), ("lh-00000001", [("ledger.early-stop", "deny")])])
def test_ledger_items_are_known_by_their_recorded_ids(closed, faults):
    run = Run().tool("longhorizon_open", {"title": "a", "kind": "issue", "next": "n"}, output="lh-00000001")
    run.tool("longhorizon_open", {"title": "b", "kind": "task", "next": "n"}, output="lh-00000002")
    report = run.tool("longhorizon_close", {"id": closed, "note": "done"}).stop().check()
    assert faults_of(report) == faults
    assert all("lh-00000002" in finding.message for finding in report.findings)


def test_a_mapped_tool_passes_on_the_arguments_that_the_action_knows():
    run = Run().tool("todo_add", {"title": "a", "kind": "task", "next": "n", "colour": "red"}).stop()
    policy = {"check": {"actions": {"todo_add": "longhorizon_open"}}}
    assert (run.faults(), run.faults(policy=policy)) == ([], [("ledger.early-stop", "deny")])


def test_an_item_from_before_the_recording_is_not_checkable():
    report = Run().act("longhorizon_close", id="lh-00000009", note="done").check()
    assert (report.findings, report.rules["ledger.item"]) == ((), "not checkable")


def test_the_check_table_needs_no_trust(tmp_path):
    (tmp_path / "batonpass.toml").write_text(POLICY.read_text())
    with batonpass.Engine(tmp_path, trusted=False) as engine:
        assert engine.policy.check.actions and engine.session("s").start().to_user == ""
