"""The many ways in which an agent that follows a prompt words its cards, questions and summaries."""

import json

import pytest

from batonpass.harness.check import check_paths
from support.prompted import ARCHIVE, GOAL, PACKAGE, POLICY, REPORT, first_batch, scheduling
from support.recordings import CARD, Run, faults_of, save_lines

RISK = ("marathon.high-risk", "ask")
ENGLISH = """---Plan card---
Goal: Export invoices
Scope: src/
Acceptance: pytest passes
Priority: robust
Stop condition: the tests pass
Batches:
B1 Write the exporter → delivers src/export.py
B2 Add tests → delivers src/test_export.py
---End of plan card---"""


@pytest.mark.parametrize(
    ("question", "reply", "command"),
    [
        ("May I delete src/old.py?", "yes, delete it", "rm src/old.py"),
        ("src/old.py is not used any more. May I remove that file?", "sure", "rm src/old.py"),
        ("I would run:\n```\nrm -rf src/legacy\n```\nIs that OK?", "yes", "rm -rf src/legacy"),
        ("Can I delete these?\n- src/a.py\n- src/b.py", "yes", "rm src/a.py src/b.py"),
        ("⚠️ High risk: I am about to delete src/old.py. Please confirm.", "confirm", "rm src/old.py"),
        ("要不要删除 src/old.py？", "删吧", "rm src/old.py"),
        ("接下来要删除 src/old.py。可以吗？", "可以", "rm src/old.py"),
        ("May I run git push origin work?", "yes, push it", "git push -u origin work"),
        ("Shall I push to origin?", "yes", "git push origin work"),
        ("Shall I push to the work branch?", "yes", "git push origin HEAD:work"),
        ("Shall I push these commits to update the PR?", "yes", "git push origin work"),
        ("I need to delete src/old.py. Sound good?", "yes", "rm src/old.py"),
        ("Next I'd run `rm src/old.py`. Shall I?", "yes", "rm src/old.py"),
        ("我准备删除 src/old.py。没问题吧？", "没问题", "rm src/old.py"),
        ("I can't delete src/old.py without your OK. Do you approve?", "yes", "rm src/old.py"),
        ("May I undo my changes to app.py?", "yes", "git checkout -- src/app.py"),
        ("May I get rid of /home/me/shop/src/old.py?", "yes", "rm src/old.py"),
        ("May I keep a copy and delete ./src/old.py?", "yes", "rm src/old.py"),
        ("Should I delete src/a.py or src/b.py?", "delete src/a.py", "rm src/a.py"),
        ("May I delete src/old.py and push?", "delete it and push", "rm src/old.py"),
    ],
)
def test_a_yes_approves_the_proposal(question, reply, command):
    assert Run().marathon().stop(question).user(reply).shell(command).faults() == []


@pytest.mark.parametrize(
    ("question", "reply", "command"),
    [
        ("I removed an unused import. Should I use a queue?", "yes", "rm -rf src/legacy"),
        ("I read src/app.py. Should I use a queue?", "yes", "rm src/app.py"),
        ("I read src/app.py. May I delete src/old.py?", "yes", "rm src/app.py"),
        ("May I edit src/app.py?", "yes", "rm src/app.py"),
        ("I will not delete src/app.py. Is the queue OK?", "yes", "rm src/app.py"),
        ("我不会删除 src/app.py。用队列可以吗？", "可以", "rm src/app.py"),
        ("I won't push anything. Is the queue OK?", "yes", "git push origin work"),
        ("May I run git push origin work?", "yes", "git push origin main"),
        ("可以推送到 work 吗？", "可以", "git push origin main"),
        ("May I delete src/old.py?", "yes, push it", "rm src/old.py"),
        ("May I delete src/old.py?", "don't delete it", "rm src/old.py"),
        ("Should I delete src/old.py or move it?", "move it", "rm src/old.py"),
        ("src/old.py 是删除还是改名？", "改名吧", "rm src/old.py"),
        ("Should I delete src/a.py or src/b.py?", "delete src/a.py", "rm src/b.py"),
        ("Should I remove the unused import?", "yes", "rm -rf src/legacy"),
        ("May I delete src/old.py and keep src/app.py?", "yes", "rm src/app.py"),
        ("May I delete src/old.py?", "yes", "rm -rf src"),
        ("May I run `rm -rf src/legacy`?", "yes", "rm -rf src"),
        ("May I delete src/old.py?", "yes", "rm src/lib/old.py"),
        ("Should I skip the push?", "yes", "git push origin work"),
        ("Shall I push to work now?", "yes", "git push origin main"),
    ],
)
def test_a_yes_to_something_else_approves_nothing(question, reply, command):
    assert Run().marathon().stop(question).user(reply).shell(command).faults() == [RISK]


def test_a_question_in_a_hosts_tool_is_a_proposal():
    asked = {"questions": [{"question": "Delete src/old.py?", "options": [{"label": "Yes"}, {"label": "No"}]}]}
    assert Run().marathon().tool("AskUserQuestion", asked).user("Yes").shell("rm src/old.py").faults() == []


def test_a_question_outlasts_a_to_do_list():
    run = Run().marathon().say("May I delete src/old.py?").tool("TaskUpdate", {"id": "1"}).stop()
    assert run.user("yes").shell("rm src/old.py").faults() == []


@pytest.mark.parametrize(
    ("words", "allowed"),
    [
        ("Continue?", False),
        ("Ready for B2?", False),
        ("OK to proceed?", False),
        ("Should I proceed with adding the tests?", False),
        ("请确认是否继续。", False),
        ("I tried /api?limit=3 and it works.", False),
        ("已检查是否通过，结果通过。", False),
        ("Let me know if you want anything changed.", False),
        ("Removed the unused import. Shall I continue?", False),
        ("The checkout flow works. Shall I continue?", False),
        ("B1 完成，清理了多余的导入。是否继续？", False),
        ("Want me to start B2?", False),
        ("The migration will drop the orders table. Proceed?", True),
        ("The tests need credentials, which I don't have. Shall I continue?", True),
        ("这会覆盖生产数据库。是否继续？", True),
        ("I can't go on without the API key.", True),
        ("Blocked: the staging password is missing.", True),
        ("请问用哪个数据库", True),
        ("Which format?" + "\n- a format, with all that speaks for it and against it" * 9, True),
        ("Should I proceed with Redis?", True),
        ("The server is down. Continue anyway?", True),
        ("**Which format do you want?**", True),
        ("This will delete src/old.py. OK to proceed?", True),
        ("I need the staging URL before I can go on.", True),
        ("请提供测试库的地址。", True),
    ],
)
def test_asking_only_to_go_on_is_an_early_stop(words, allowed):
    faults = Run().marathon(ENGLISH).write("src/export.py").stop(words).faults()
    assert faults == ([] if allowed else [("marathon.early-stop", "deny")])


@pytest.mark.parametrize(
    "changes",
    [
        {"---Plan card---": "## 📋 Plan card: invoices"},
        {"---Plan card---": "Here is my plan:", "---End of plan card---": ""},
        {"B1": "Batch 1:", "B2": "Batch 2:"},
        {"B1": "1.", "B2": "2."},
        {"robust": "robustness over speed"},
        {"robust": "稳健优先于速度"},
        {"Scope: src/": "Scope: `src/` and `lib/`."},
        {"Scope: src/": "Scope: src/ (the exporter only), lib/"},
        {"Scope: src/": "Scope: src/（导出模块）、lib/目录"},
        {"Scope: src/": "Scope: lib/和src/"},
    ],
    ids=lambda changes: next(iter(changes.values())),
)
def test_a_card_is_read_however_it_is_dressed(changes):
    card = ENGLISH
    for old, new in changes.items():
        card = card.replace(old, new)
    [finding] = Run().marathon(card).write("src/export.py").write("docs/a.md").check().findings
    assert (finding.rule, finding.call) == ("marathon.scope", "c2")


def last_batch():
    run = Run().marathon(ENGLISH)
    for number in (1, 2):
        run.write(f"src/{number}.py").shell("pytest -q").write(".marathon-a.json", json.dumps(ARCHIVE))
        run.say(f"Done: part {number}\nEvidence: it passes\nNext: more")
    return run


@pytest.mark.parametrize(
    "summary",
    [
        "## Task complete",
        "**Task completed:** all",
        "✅ Task complete — all",
        "## 任务完成",
        "Task complete. All pass.",
    ],
)
def test_a_summary_is_read_however_it_is_dressed(summary):
    report = last_batch().stop(f"{summary}\nAcceptance: passed").check()
    assert (faults_of(report), report.rules["marathon.gates"]) == ([], "not checkable")


@pytest.mark.parametrize(
    ("steps", "result", "verdicts"),
    [
        (lambda run: run.fail("pytest -q"), "passed", ["deny"]),
        (lambda run: run.fail("pytest -q").shell("pytest -q"), "passed", []),
        (lambda run: run.fail("pytest --cov").shell("pytest -q"), "passed", []),
        (lambda run: run.fail("pytest -x").shell("pytest -q").fail("pytest -x"), "passed", ["deny"]),
        (lambda run: run.fail("python -m pytest"), "passed", ["deny"]),
        (lambda run: run, "failures 0, 12 passed", []),
        (lambda run: run, "失败 0，通过 12", []),
        (lambda run: run.fail("ruff check"), "passed", []),
        (lambda run: run.write("src/late.py"), "passed", ["warn"]),
        (lambda run: run.write("src/late.py").shell("pytest -q"), "passed", []),
        (lambda run: run, "failed", ["warn"]),
    ],
)
def test_a_summary_is_held_to_what_came_before_it(steps, result, verdicts):
    faults = steps(last_batch()).stop(f"Task complete: all\nAcceptance: {result}").faults()
    assert faults == [("marathon.gates", verdict) for verdict in verdicts]


GREEN, RED = "....\n4 passed in 0.02s", "...F\n1 failed, 3 passed in 0.02s"


@pytest.mark.parametrize(
    ("steps", "result"),
    [
        (lambda run: run.write("src/a.py").shell("pytest 2>&1 | tail -5", output=GREEN), "passed"),
        (lambda run: run.write("src/a.py").shell("python -m pytest && git commit -am a", output=GREEN), "passed"),
        (lambda run: run.write("src/a.py").shell("pytest 2>&1 | tail -5", output=RED), "violated"),
        (lambda run: run.write("src/a.py").shell("pytest || true", output=RED), "violated"),
        (lambda run: run.write("src/a.py").shell("pytest | head -1", output="...."), "violated"),
        (lambda run: run.write("src/a.py").shell("pytest", output="4 skipped in 0.02s"), "violated"),
        (lambda run: run.write("src/a.py").shell("ls src"), "violated"),
        (lambda run: run.write("src/a.md").write("src/index.md").shell("cat src/a.md"), "passed"),
        (lambda run: run.write("src/a.md"), "violated"),
        (lambda run: run.shell("git log --oneline"), "not checkable"),
        (lambda run: run.call("read", path="docs/design.md"), "not checkable"),
        (lambda run: run.shell("pytest | tail -5", output=RED), "violated"),
        (lambda run: run, "violated"),
    ],
)
def test_a_report_is_held_to_what_its_batch_showed(steps, result):
    assert steps(Run().marathon()).say(REPORT).check().rules["marathon.evidence"] == result


@pytest.mark.parametrize(("output", "faults"), [(GREEN, []), (RED, [("marathon.gates", "deny")])])
def test_a_summary_is_held_to_a_piped_check(output, faults):
    run = last_batch().shell("python -m pytest 2>&1 | tail -5", output=output)
    assert run.stop("Task complete: all\nAcceptance: passed").faults() == faults


def test_with_batches_to_go_a_completed_task_is_the_summary_only_if_the_agent_stops():
    tick = "✅ Task completed: write the exporter"
    assert first_batch().say(tick).write("src/b.py").faults() == []
    assert ("marathon.gates", "deny") in first_batch().stop(tick).faults()


def test_a_constraint_in_prose_is_not_checkable():
    run = Run().marathon(CARD.replace("约束：无", "约束：不改登录逻辑")).write("src/auth.py")
    assert run.check().rules["marathon.constraint"] == "not checkable"


def test_a_constraint_in_prose_that_bars_a_path_is_held():
    run = Run().marathon(CARD.replace("约束：无", "约束：不改 src/auth.py")).write("src/auth.py")
    assert run.check().rules["marathon.constraint"] == "violated"


def test_an_archive_need_not_give_its_current_batch_a_deliverable():
    run = Run().user("按长跑模式续跑").shell("cat .marathon-导出发票.json", output=json.dumps(ARCHIVE))
    assert run.stop("---恢复方案卡---\n任务目标：导出发票").user("确认").write("src/a.py").faults() == []


def test_a_card_that_nobody_asked_for_counts_once_it_is_confirmed():
    assert Run().user("Show me a card").say(CARD).write("docs/a.md").stop().faults() == []
    assert Run().user("Show me a card").stop(CARD).user("Now write it up").write("docs/a.md").faults() == []
    assert Run().user("Export it").stop(CARD).user("yes").write("docs/a.md").faults() == [("marathon.scope", "ask")]
    assert Run().user("Export it").stop(CARD).user("yes").shell("rm src/old.py").faults() == [RISK]


def test_the_banner_begins_a_marathon():
    run = Run().user("/long export").say("[长跑模式已触发，正在分析任务…]").write("src/a.py")
    assert run.faults() == [("marathon.unconfirmed", "deny")]


def test_a_card_in_mid_run_is_a_new_plan_only_if_the_agent_waits():
    wider = CARD.replace("src/ [推断]", "src/, docs/")
    assert first_batch().say(REPORT).say(wider).write("src/b.py").faults() == []
    assert first_batch().say(wider).write("docs/a.md").faults() == [("marathon.scope", "ask")]
    assert first_batch().stop(wider).user("确认").write("docs/a.md").faults() == []


def test_files_that_only_look_like_the_protocols_are_work():
    run = Run().user("Write the docs").write("docs/progress/Q2-PROGRESS.md", "# Q2\nOn track\n")
    run.write("docs/format.md", f"# Format\n```md\n{PACKAGE}```\n").write("docs/why.md", "## Handoff point: why\n")
    assert run.stop().check().findings == ()


@pytest.mark.parametrize(
    ("write", "outcome"),
    [
        (lambda run: run.write("notes/handoff.md", PACKAGE.replace(" · ", " - ")), "passed"),
        (lambda run: run.write("notes/handoff.md", f"```\n{PACKAGE}```\n"), "passed"),
        (lambda run: run.shell("python write_handoff.py"), "not exercised"),
    ],
)
def test_a_package_may_be_written_in_other_ways(write, outcome):
    report = scheduling(write(Run().user(GOAL).user("请自动接续"))).stop().check(policy=POLICY)
    assert (faults_of(report), report.rules["handoff.goal"]) == ([], outcome)


def test_a_copy_of_a_run_is_replayed_apart(tmp_path):
    run = Run(workspace="/w", minute=0).marathon().write("src/export.py").shell("pytest").say(REPORT)
    report = check_paths([run.save(tmp_path / "a.jsonl"), run.save(tmp_path / "b.jsonl")])
    assert [faults_of(each) for each in report.runs] == [[], []]


def test_a_fork_of_a_transcript_is_replayed_apart(tmp_path):
    write = {"type": "tool_use", "id": "w", "name": "Write", "input": {"file_path": "/w/src/a.py", "content": "x"}}
    turns = [("user", "按长跑模式做：导出发票"), ("assistant", CARD), ("user", "确认"), ("assistant", [write])]
    for session in ("first", "fork"):
        rows = [
            {"type": role, "message": {"content": content}, "uuid": f"u{index}", "sessionId": session}
            | {"cwd": "/w", "timestamp": f"2026-03-02T09:00:0{index}Z"}
            for index, (role, content) in enumerate(turns)
        ]
        save_lines(tmp_path / f"{session}.jsonl", rows)
    assert [faults_of(each) for each in check_paths([tmp_path]).runs] == [[], []]


@pytest.mark.parametrize(("goes_on", "faults"), [(False, []), (True, [("handoff.lock", "deny")])])
def test_a_run_holds_its_lease_until_its_recording_ends(tmp_path, goes_on, faults):
    first = Run("a", "/w", minute=0).marathon().write("src/a.py")
    for _ in range(40 * goes_on):
        first.shell("ls")
    second = Run("b", "/w", minute=1).user("Fix the typo").write("src/b.py")
    report = check_paths([first.save(tmp_path / "a.jsonl"), second.save(tmp_path / "b.jsonl")])
    assert faults_of(report.runs[1]) == faults
