"""What a line is called, and what a session brings onto it, finds there and leaves behind."""

import pytest

from batonpass.formats import prompt
from batonpass.machines.session import lines
from support import loops
from support.relay import asked_for_work, launched, line_status, modes, successor
from support.world import REQUEST, asked, denied, quiet

OTHER = "Now export the merged records"


@pytest.fixture
def folder(make_world):
    return make_world(machines=["marathon", "handoff"], git=False)


def test_a_marathon_that_is_being_planned_comes_along_and_leaves_no_copy(folder):
    agent = folder.agent()
    agent.user(f"{REQUEST}, in marathon mode")
    assert agent.package().states["marathon"] == "exploring"
    assert folder.agent().user("resume line importer").states["marathon"] == "exploring"
    assert agent.user("set it aside").states["marathon"] == "idle"


def test_a_closing_from_before_the_line_does_not_come_back(folder):
    agent = asked_for_work(folder)
    agent.user("write a handoff"), agent.package()
    assert agent.user("set it aside").states["handoff"] == "idle"


@pytest.mark.parametrize("ending", ["set it aside", "terminate"])
def test_the_next_work_has_a_goal_and_terms_of_its_own(folder, ending):
    agent = folder.agent().marathon(1, request=f"{REQUEST}, in marathon mode\nScope: src")
    agent.user(ending)
    assert agent.plan(1, scope=["docs"], line="notes", goal="Write the notes").allowed
    agent.user("yes")
    assert line_status(folder, "notes")["goal"] == "Write the notes"


def test_a_new_marathon_leaves_the_finished_line(folder):
    agent = folder.agent().marathon(1)
    agent.user("terminate"), agent.user(f"{OTHER}, in marathon mode")
    assert [session["line"] for session in folder.engine.status()["sessions"]] == [""]


def test_a_finished_line_can_be_used_again_by_anyone(folder):
    first = folder.agent().marathon(1)
    first.user("terminate")
    asked_for_work(folder).package()
    assert line_status(folder)["resume"] == "resume line importer" and quiet(first.write("src/app.py"))


def test_the_line_of_an_ended_session_is_free(folder):
    first = asked_for_work(folder)
    first.package(), first.end()
    assert asked_for_work(folder).package().allowed


def test_a_line_without_a_goal_is_kept_for_its_package(folder):
    agent = folder.agent()
    agent.package(), agent.user("set it aside")
    assert line_status(folder)["resume"] == "resume line importer"


@pytest.mark.parametrize(("said", "registers"), [("Hello", True), ("Do not continue automatically", False)])
def test_the_lines_consent_holds_unless_the_session_has_its_own(folder, said, registers):
    launched(folder)
    agent = folder.agent()
    agent.user(said), agent.boot("resume line importer").package()
    assert agent.act("baton_register", line="importer").allowed == registers


def test_a_marathons_successor_is_told_the_batchs_allowance(folder):
    first = folder.agent().marathon(1, limits={"calls_per_batch": 7})
    first.user("Continue automatically in a new session"), first.tokens(300_000), first.stop()
    assert "at most 7 tool calls per batch" in folder.launches(after_minutes=6)[0]["prompt"]


def test_after_its_marathon_a_lines_baton_has_the_ordinary_limit(folder):
    agent = folder.agent().marathon(1)
    agent.user("terminate"), agent.baton()
    assert "at most 25 tool calls. " in folder.launches(after_minutes=6)[0]["prompt"]


def test_setting_aside_ends_the_batons_gates_and_open_decisions(folder):
    agent = successor(folder, decisions=["Format: TBD"])
    prompt = folder.agent().baton(line="exporter") and folder.launches(after_minutes=6)[0]["prompt"]
    assert "Format" not in agent.user(prompt).to_agent
    agent.user("set it aside")
    assert quiet(agent.shell("git push"))


def test_a_superseded_session_loses_its_question_and_approvals(folder):
    first = folder.agent().marathon(1)
    first.shell("git push"), first.user("yes"), first.shell("rm src/app.py")
    folder.agent().user("resume the marathon")
    assert "approved" not in first.user("yes").to_agent
    first.user("resume the marathon"), first.user("yes")
    assert asked(first.shell("git push"), "marathon.high-risk")


@pytest.mark.parametrize("freed_by", ["set it aside", f"{OTHER}, in marathon mode"])
def test_a_superseded_session_can_do_other_work(folder, freed_by):
    first = folder.agent().marathon(1)
    folder.agent().user("resume the marathon")
    first.user(freed_by)
    assert "taken the line" not in first.report("src/app.py").to_agent


def test_failures_stay_with_the_line_and_not_with_the_session_that_left_it(make_world):
    world = make_world(policy=modes(handoff__stale="off"), git=False)
    first = asked_for_work(world)
    first.package()
    loops.save(loops.stuck(world, first))
    agent = world.agent()
    assert agent.user("resume line importer").states["reset"] == "restoring"
    assert first.user("set it aside").states["reset"] == "working"
    assert denied(agent.shell("pytest"), "boot.verify")


def test_a_closing_from_before_the_line_does_not_come_back_when_it_is_lost(folder):
    agent = asked_for_work(folder)
    agent.user("write a handoff"), agent.package(), folder.agent().user("resume line importer")
    assert agent.user(f"{OTHER}, in marathon mode").states["handoff"] == "idle"


def test_a_superseded_session_that_takes_another_line_is_not_held_back_by_the_first(folder):
    agent = asked_for_work(folder)
    agent.package(), folder.agent().user("resume line importer"), agent.package(line="exporter")
    assert quiet(agent.shell("pytest"))


def test_a_line_keeps_its_domains_allowance_and_language_for_its_successor(folder):
    first = folder.agent().planned(1, "按长跑模式合并记录，然后自动接续", limits={"calls_per_batch": 7})
    first.user("确认"), first.package(), first.end()
    agent = folder.agent()
    agent.user("接续 importer"), agent.package(), agent.act("baton_register", line="importer"), agent.stop()
    assert "工作域: src" in folder.get(".batonpass/handoff/importer.md")
    assert "每批工具调用不超过 7 次" in folder.launches(after_minutes=6)[0]["prompt"]


def test_a_line_speaks_the_language_of_the_session_that_began_it(folder):
    agent = folder.agent()
    agent.user("合并记录，然后自动接续"), agent.package(), agent.act("baton_register", line="importer"), agent.end()
    assert "自动开一个新会话" in folder.tick().to_user
    assert "启动时间已过去很久" in folder.tick(after_minutes=70).to_user


@pytest.mark.parametrize("name", ["x", "X-ray 2", "导入", "n" * 48])
def test_a_good_name(name):
    assert lines.name_fault(name) is None


@pytest.mark.parametrize("name", ["", "n" * 49, " padded", "two\nlines", "a·b", 'a"b', "a`b", "「a」"])
def test_a_bad_name(name):
    assert "1 to 48 characters" in lines.name_fault(name).en


@pytest.mark.parametrize(
    ("goal", "name"),
    [
        ("Make the importer handle every record", "importer-record"),
        ("Fix the invoice rounding in billing", "invoice-rounding"),
        ("把文献去重优化做完", "文献去重"),
        ("Bump v1.2 (re-run)", "bump-v1"),
        ("-Export to OSX-", "export-osx"),
        ("+++", "main"),
    ],
)
def test_a_name_from_a_goal(goal, name):
    assert lines.name_from(goal) == name


@pytest.mark.parametrize(
    ("name", "typed"), [("v1.2/re-run_a", "v1.2/re-run_a"), ("n" * 24, "n" * 24), ("n" * 25, f'"{"n" * 25}"')]
)
def test_only_a_name_that_could_be_a_sentence_is_quoted(name, typed):
    assert lines.resume_phrase(name).en == f"resume line {typed}"


def test_a_prompt_is_known_behind_blank_lines():
    text = prompt.fingerprint("importer", "bt-1", "/work/importer.md", "abc").en
    assert prompt.read_prompt("\n" * 20 + text) == ("importer", "bt-1", "abc")


@pytest.mark.parametrize(("per_batch", "limit"), [(False, "8 tool calls. "), (True, "8 tool calls per batch. ")])
def test_a_prompt_names_the_limit_that_holds(per_batch, limit):
    assert f"Make at most {limit}Script" in prompt.orders(8, per_batch=per_batch).en
