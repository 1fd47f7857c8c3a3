"""What the user says while a marathon runs, and what the agent may run while it is planned."""

import pytest

from support.world import REQUEST, asked, denied, quiet

AUTOMATIC = f"{REQUEST}, in marathon mode, and continue automatically in a new session"
WORDS = ["call it 1.3.0rc1,\n  and DONT commit the docs", "先别动 README"]


def test_remarks_reach_the_next_context_word_for_word_and_in_order(folder):
    agent = folder.agent().marathon()
    for text in (WORDS[0], "continue", WORDS[1]):
        agent.user(text)
    told = agent.compact().to_agent
    assert (
        "> call it 1.3.0rc1,\n>   and DONT commit the docs\n\n> continue\n\n> 先别动 README" in told
        and "> yes" not in told
    )
    assert "不要再做一遍" in told and "1.3.0rc1" in agent.cleared()[1].to_agent


def test_remarks_reach_the_successor_through_the_store_alone(world):
    agent = world.agent().marathon(request=AUTOMATIC)
    agent.user(WORDS[0]), agent.write("src/app.py"), world.tick()
    agent.tokens(175_000, window=200_000), agent.stop()
    (launch,) = world.launches(after_minutes=10)
    files = [file.read_bytes() for file in world.root.rglob("*") if file.is_file()]
    assert "1.3.0rc1" not in launch["prompt"] and not any(b"1.3.0rc1" in data for data in files)
    assert "1.3.0rc1" in world.agent().user(launch["prompt"]).to_agent


def test_remarks_follow_a_renamed_line_and_end_with_the_marathon(folder):
    agent = folder.agent().planned(1)
    agent.user("use Decimal instead"), agent.plan(1, line="loader"), agent.user("yes"), agent.end()
    agent = folder.agent()
    assert "Decimal" in agent.user("resume the marathon").to_agent
    agent.user("yes"), agent.batch(1), agent.act("marathon_finish")
    assert "Decimal" not in agent.marathon(line="loader").compact().to_agent


def test_what_does_not_fit_is_named(folder):
    agent = folder.agent().marathon()
    agent.user("never touch the lockfile"), agent.user("here is the log " + "x" * 5000), agent.user("and be brief")
    told = agent.compact().to_agent
    assert "> never touch the lockfile\n\n> and be brief" in told and "x" * 100 not in told
    assert "Left out for length: 1" in told and "“here is the log xx" in told


def test_labelled_terms_hold_the_work_until_a_card_has_them(folder):
    agent = folder.agent().marathon()
    agent.batch(1)
    told = agent.user("Constraints: leave src/util.py alone")
    assert (
        "marathon_plan" in told.to_agent and told.to_user and denied(agent.write("src/util.py"), "marathon.unconfirmed")
    )
    assert denied(agent.plan(), "marathon.card")
    card = agent.plan(2, constraints=[{"text": "leave src/util.py alone", "paths": ["src/util.py"]}]).to_user
    assert card.splitlines()[:3] == [
        "Changed since you confirmed:",
        "+ Constraints: leave src/util.py alone (barred: src/util.py)",
        "- Batch: Step 3 → delivers src/step3.py",
    ]
    assert "[Running B2" in agent.user("yes").to_user
    assert agent.user("Constraints: leave src/util.py alone").states["marathon"] == "running"


@pytest.mark.parametrize("text", ["I'll take it from here myself", "what does the flag do?", "今天先到这里"])
def test_an_agent_that_stops_when_spoken_to_pauses_the_marathon(folder, text):
    agent = folder.agent().marathon()
    agent.user(text), agent.read(), agent.shell("pytest")
    stop = agent.stop()
    assert stop.allowed and stop.states["marathon"] == "paused" and stop.to_user
    assert agent.user("and the other one?").to_user and agent.stop().allowed
    assert agent.user("continue").states["marathon"] == "running" and denied(agent.stop(), "marathon.early-stop")


@pytest.mark.parametrize(
    "before",
    [
        lambda agent: agent.user("ok"),
        lambda agent: agent.user("don't stop"),
        lambda agent: agent.user("use Decimal", origin="host"),
        lambda agent: (agent.user("use Decimal"), agent.write("src/app.py")),
        lambda agent: (agent.act("ask_user", question="Which type?"), agent.user("use Decimal")),
        lambda agent: (agent.shell("git push"), agent.user("no")),
    ],
    ids=["yes", "go on", "host", "worked on", "answer", "declined"],
)
def test_any_other_stop_is_still_refused(folder, before):
    agent = folder.agent().marathon()
    before(agent)
    assert denied(agent.stop(), "marathon.early-stop")


@pytest.mark.parametrize("git", [True, False])
def test_planning_may_run_checks_and_the_card_names_what_they_changed(make_world, git):
    world = make_world(git=git)
    agent = world.agent()
    agent.user(f"{REQUEST}, in marathon mode"), world.put("README.md", "the user's own edit\n")
    assert quiet(agent.shell("pytest -q > /tmp/log 2>&1", effect=lambda: world.put("src/seed.db", "1")))
    assert denied(agent.shell("ruff check --fix src"), "marathon.unconfirmed")
    assert asked(agent.shell("python src/app.py"), "marathon.unconfirmed")
    assert agent.plan().to_user.startswith("Checks that ran during planning changed these files: src/seed.db\n")
    assert "src/late.db" in agent.shell("pytest", effect=lambda: world.put("src/late.db", "1")).to_user


def test_the_count_from_planning_is_the_one_before(folder):
    agent = folder.agent()
    agent.shell("ls"), agent.user(f"{REQUEST}, in marathon mode")
    (
        agent.shell("pytest", output="9 passed in 1s"),
        agent.shell("mypy src", ok=False, output="Found 1 error in 1 file (x)"),
    )
    agent.plan(1), agent.user("yes"), agent.write("src/step1.py")
    assert denied(agent.report("src/step1.py"), "marathon.evidence")
    agent.shell("pytest", output="7 passed in 1s"), agent.report("src/step1.py")
    assert "(1 point to look at)" in agent.act("marathon_finish").to_user


def test_checks_ask_under_the_original_profile_but_not_in_a_balanced_pause(make_world):
    agent = make_world("original", git=False).agent().planned()
    assert asked(agent.shell("pytest"), "marathon.unconfirmed")
    agent = make_world(git=False).agent().marathon()
    agent.user("pause")
    assert quiet(agent.shell("pytest")) and asked(agent.shell("python src/app.py"), "marathon.unconfirmed")


def test_a_clients_own_plan_file_is_outside_the_scope_rules(folder):
    agent = folder.agent().planned()
    note = {"path": "~/.claude/plans/importer.md", "content": "1. Load\n"}
    assert quiet(agent.tool("write", **note))
    agent.user("yes"), agent.write("src/step1.py"), agent.shell("pytest")
    assert quiet(agent.tool("write", **note)) and agent.report("src/step1.py").allowed


def test_a_second_line_of_that_name_gets_a_number(folder):
    for scope in ("src", "docs"):
        folder.agent().marathon(goal="Fix the invoice rounding", line="", scope=[scope])
    assert [line["line"] for line in folder.engine.status()["lines"]] == ["invoice-rounding", "invoice-rounding-2"]


@pytest.mark.parametrize(
    ("reply", "confirms"),
    [
        ("yes, make the importer handle every record", True),
        ("yep, handle every record", True),
        ("yes, make the exporter handle every record", False),
        ("yes, only the importer", False),
        ("yes, handle every record?", False),
        ("no, handle every record", False),
    ],
)
def test_a_yes_may_repeat_the_goal(folder, reply, confirms):
    assert (folder.agent().planned().user(reply).states["marathon"] == "running") == confirms


@pytest.mark.parametrize(
    ("reply", "resumes"),
    [("continue, and use Decimal", True), ("用 Decimal。继续", True), ("if the tests pass, continue", False)],
)
def test_a_go_on_may_bring_a_remark(folder, reply, resumes):
    agent = folder.agent().marathon()
    agent.user("pause")
    assert (agent.user(reply).states["marathon"] == "running") == resumes


def test_the_unfinished_task_is_whatever_waits_and_starts_nothing_otherwise(folder):
    assert quiet(folder.agent().user("继续未完成的任务"))
    folder.agent().marathon().end()
    assert folder.agent().user("continue the unfinished task").states["marathon"] == "resuming"


@pytest.mark.parametrize("reply", ["no, keep the old plan", "不用，还是按原来的方案", "no"])
def test_a_new_card_that_is_refused_leaves_the_confirmed_plan(folder, reply):
    agent = folder.agent().marathon()
    agent.plan(scope=["."])
    assert agent.user(reply).states["marathon"] == "exploring"
    assert agent.user("continue").states["marathon"] == "running" and asked(agent.write("README.md"), "marathon.scope")


def test_new_terms_can_be_taken_back(folder):
    agent = folder.agent().marathon()
    agent.user("Constraints: leave src/util.py alone"), agent.user("never mind, continue")
    assert agent.write("src/util.py").allowed and agent.plan().allowed


@pytest.mark.parametrize("since", [lambda agent: agent.shell("python gen.py"), lambda agent: agent.world.wait(120)])
def test_a_stop_long_after_the_message_or_after_a_script_is_refused(folder, since):
    agent = folder.agent().marathon()
    agent.user("use Decimal"), since(agent)
    assert denied(agent.stop(), "marathon.early-stop")


@pytest.mark.parametrize("text", ["yes, fix the plan", "ok, write the plan", "ok, finish the plan"])
def test_an_order_about_the_plan_is_no_yes_to_it(folder, text):
    assert folder.agent().planned().user(text).states["marathon"] != "running"


@pytest.mark.parametrize("text", ["修复分阶段交付页面的 bug", "给分阶段交付模块加个单元测试"])
def test_a_phrase_that_is_the_object_of_a_request_starts_nothing(folder, text):
    assert quiet(folder.agent().user(text))
