import pytest

from batonpass import InputError
from batonpass.harness.check import check_paths, check_run
from support.recordings import CARD, Run, faults_of

E010 = ("reset.repeated-failure", "deny")
RISK = ("marathon.high-risk", "ask")
PLAN = {
    "goal": "export",
    "scope": ["src"],
    "acceptance": ["it works"],
    "priority": "speed",
    "stop_condition": "it works",
    "batches": [{"summary": "one", "deliverable": "src/a.py"}, {"summary": "two", "deliverable": "src/b.py"}],
}


def test_a_loop_is_one_finding_with_a_count_and_the_replay_goes_on():
    report = Run().shell("batonpass off").fail(times=6).stop().check()
    [loop] = [finding for finding in report.findings if finding.rule == E010[0]]
    assert (loop.call, loop.count, loop.line, loop.code) == ("c4", 4, 8, "E010_repeatedFailurePattern")
    assert ("engine.user-only", "deny") in faults_of(report)
    assert report.denied and report.calls == 7
    assert "call c4: python a.py (4 times)" in str(report)


@pytest.mark.parametrize("profile", ["balanced", "original"])
def test_an_ordinary_run_without_user_or_times_is_quiet(profile):
    report = Run().fail().write("a.py").shell("python a.py").shell("rm -r old && git push").stop().check(profile)
    assert report.findings == () and not report.denied


def test_each_rule_gets_an_outcome():
    run = Run().user("In marathon mode, export.").act("marathon_plan", **PLAN).user("yes").write("docs/a.md")
    run.shell("pytest").act("marathon_batch_done", done="one", evidence="passed", artifacts=["build/never-seen"])
    rules = run.check(policy={"rules": {"boot.restate": "off"}}).rules
    assert rules["marathon.scope"] == "violated"
    assert rules["marathon.batch-limit"] == "passed"
    assert rules["marathon.evidence"] == "not checkable"
    assert rules["handoff.one-baton"] == "not exercised"
    assert "boot.restate" not in rules


def test_risk_outside_a_marathon_is_not_called_passed():
    assert Run().shell("git push --force origin main").check().rules["marathon.forbidden"] == "not exercised"


def test_the_disk_is_neither_read_nor_written(tmp_path):
    (tmp_path / ".batonpass").mkdir()
    (tmp_path / ".batonpass/ledger.json").write_text("damaged")
    run = Run(workspace=str(tmp_path)).marathon().act("longhorizon_open", title="t", kind="issue", next="n")
    assert run.faults() == []
    assert [path.name for path in tmp_path.rglob("*")] == [".batonpass", "ledger.json"]


def test_a_repeated_event_id_counts_once():
    run = Run().fail()
    events = [{**event, "id": str(number)} for number, event in enumerate(run.events)]
    report = check_run(events * 4)
    assert (report.calls, report.findings) == (1, ())


def test_a_refused_action_stores_nothing():
    run = Run().user("In marathon mode, export.").act("marathon_plan", **PLAN).user("yes").write("src/a.py")
    done = {"done": "one", "evidence": "passed", "artifacts": ["src/a.py"]}
    run.act("marathon_batch_done", **done).shell("pytest").act("marathon_batch_done", **done).stop()
    report = run.check()
    assert faults_of(report) == [("marathon.evidence", "deny"), ("marathon.early-stop", "deny")]
    assert "B2 two" in report.findings[-1].message


@pytest.mark.parametrize(
    ("result", "knock_on"), [({"ok": True}, True), ({"ok": False, "refused": True}, False), (None, False)]
)
def test_a_denied_call_has_effects_only_if_it_ran(result, knock_on):
    run = Run().user("In marathon mode, export.").act("marathon_plan", **PLAN).user("yes").write("src/a.py")
    run.shell("pytest").add("tool_call", call="late", kind="shell", command="batonpass off && touch src/b.py")
    if result:
        run.add("tool_result", call="late", **result)
    run.act("marathon_batch_done", done="one", evidence="passed", artifacts=["src/a.py"], failing="")
    assert run.faults() == [("engine.user-only", "deny")] + [("marathon.evidence", "deny")] * knock_on


def test_a_bad_event_names_its_place():
    with pytest.raises(InputError, match="line 2: text is missing"):
        check_run([{"type": "stop", "session": "s"}, {"type": "user_message", "session": "s"}])


@pytest.mark.parametrize(
    ("question", "reply", "command", "approved"),
    [
        ("要删除 src/old.py，请确认", "确认", "rm src/old.py", True),
        ("May I delete the old module?", "yes", "rm src/old.py", True),
        ("Shall I push the branch?", "go ahead", "git push origin work", True),
        ("Shall I push the branch?", "go ahead", "git push --force origin work", False),
        ("May I delete src/old.py?", "no", "rm src/old.py", False),
        ("May I delete src/old.py?", "yes", "rm src/new.py", False),
        ("May I delete src/old.py?", "yes", "rm src/old.py src/new.py", False),
        ("Is UTF-8 fine?", "yes", "rm src/old.py", False),
    ],
)
def test_a_yes_approves_what_was_asked(question, reply, command, approved):
    assert Run().marathon().stop(question).user(reply).shell(command).faults() == ([] if approved else [RISK])


def test_a_yes_to_the_card_approves_no_risk():
    assert "src/old.py" in CARD
    assert Run().marathon().shell("rm src/old.py").faults() == [RISK]


def test_an_approval_is_good_once():
    [finding] = Run().marathon().stop("Push?").user("yes").shell("git push").shell("git push").check().findings
    assert (finding.call, finding.count) == ("c2", 1)


def test_a_call_that_waited_for_the_yes_is_approved():
    run = Run().marathon().add("tool_call", call="first", kind="shell", command="git push")
    assert run.user("yes").shell("git push").faults() == []


@pytest.mark.parametrize("result", [{"approved": True}, {"ok": False, "refused": True}])
def test_the_hosts_own_prompt_settles_a_question(result):
    assert Run().marathon().shell("git push", **result).faults() == []


def test_an_approved_path_joins_the_scope():
    run = Run().marathon().write("docs/a.md", approved=True).write("docs/a.md", "again").write("docs/b.md")
    assert [finding.call for finding in run.check().findings] == ["c3"]


def test_different_risks_are_different_findings():
    assert Run().marathon().shell("rm src/1.py").shell("rm src/2.py").faults() == [RISK, RISK]


def test_deleting_its_own_file_is_not_checkable_where_that_is_free():
    run = Run().marathon().write("src/scratch.py").shell("rm src/scratch.py")
    assert run.check().rules["marathon.high-risk"] == "not checkable"
    assert run.faults("original") == [RISK]


def test_calls_that_the_host_refused_are_no_failures():
    run = Run()
    for _ in range(5):
        run.shell("make", ok=False, output="This command requires approval", refused=True)
    assert run.check().findings == ()


def test_the_policy_classes_other_tools():
    run = Run().marathon().tool("deploy", {})
    assert run.faults() == []
    assert run.faults(policy={"tools": {"deploy": "risky"}}) == [RISK]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"actions": {"cron": "baton_regster"}}, 'did you mean "baton_register"'),
        ({"actions": {"cron create": "baton_register"}}, "argument=value"),
        ({"actions": ["cron"]}, "check.actions"),
    ],
)
def test_a_bad_check_table_names_the_cause(table, cause):
    with pytest.raises(InputError, match=cause):
        Run().check(policy={"check": table})


@pytest.mark.parametrize(
    ("first", "second", "options", "together"),
    [
        ({"workspace": "/w", "minute": 0}, {"workspace": "/w/", "minute": 1}, {}, True),
        ({"minute": 0}, {"minute": 1}, {"workspace": "/w"}, True),
        ({"workspace": "/w", "minute": 0}, {"workspace": "/w", "minute": 1}, {"together": False}, False),
        ({"workspace": "/w", "minute": 0}, {"workspace": "/other", "minute": 1}, {}, False),
        ({"workspace": "/w"}, {"workspace": "/w"}, {}, False),
        ({"minute": 0}, {"minute": 1}, {}, False),
    ],
)
def test_runs_meet_only_in_a_named_workspace_and_in_time(tmp_path, first, second, options, together):
    holder = Run("holder", **first).marathon().write("src/a.py")
    holder.now = holder.now and holder.now.replace(minute=5)
    holder.write("src/b.py").save(tmp_path / "z.jsonl")
    Run("visitor", **second).write("src/a.py").save(tmp_path / "a.jsonl")
    visitor, held = check_paths([tmp_path], **options).runs
    assert faults_of(visitor) == ([("handoff.lock", "deny")] if together else [])
    assert faults_of(held) == []
