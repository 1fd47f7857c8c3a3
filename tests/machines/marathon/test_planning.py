"""From the trigger to the confirmation."""

import pytest

from support.relay import modes
from support.world import REQUEST, asked, denied, quiet, rules

TRIGGER = f"{REQUEST}, in marathon mode"
PHRASES = ["长跑模式", "持续执行", "连续推进", "直接做完", "分阶段交付", "直到验收", "一口气做完", "按验收标准做完"]


def exploring(world, request=TRIGGER):
    agent = world.agent()
    assert agent.user(request).states["marathon"] == "exploring"
    return agent


def line_of(card, label):
    (line,) = (line for line in card.to_user.splitlines() if line.startswith(label))
    return line


@pytest.mark.parametrize("phrase", PHRASES)
def test_a_chinese_trigger_gives_the_chinese_banner(folder, phrase):
    started = folder.agent().user(f"重构导入模块，{phrase}")
    assert started.states["marathon"] == "exploring"
    assert started.to_user.startswith("[长跑模式已触发")
    assert "最多用 15 次调用" in started.to_agent


@pytest.mark.parametrize("phrase", ["in marathon mode", "as a marathon", "in one go", "until it passes acceptance"])
def test_an_english_trigger_tells_the_agent_its_allowance(folder, phrase):
    started = folder.agent().user(f"Rework the importer {phrase}")
    assert started.states["marathon"] == "exploring" and started.to_user.startswith("[")
    assert "at most 15 calls" in started.to_agent and "marathon_plan" in started.to_agent


@pytest.mark.parametrize("text", ["Modernise the parser in marathon mode", "Shrink the image as a marathon"])
def test_any_verb_will_do_with_the_modes_name(folder, text):
    assert folder.agent().user(text).states["marathon"] == "exploring"


@pytest.mark.parametrize(
    "text",
    [
        "What is marathon mode?",
        "It crashed in marathon mode",
        "Tests fail in marathon mode",
        "别用长跑模式",
        'The log says "marathon mode" twice',
    ],
)
def test_talk_about_a_marathon_starts_none(folder, text):
    said = folder.agent().user(text)
    assert quiet(said) and said.states["marathon"] == "idle"


def test_only_a_human_triggers(folder):
    agent = folder.agent()
    for said in (agent.user(TRIGGER, origin="host"), agent.user(TRIGGER, agent="scout"), agent.say(TRIGGER)):
        assert quiet(said) and said.states["marathon"] == "idle"


@pytest.mark.parametrize(("profile", "most"), [("original", 3), ("balanced", 15)])
def test_exploring_has_a_limit_that_starts_at_the_trigger(make_world, profile, most):
    agent = make_world(profile, git=False).agent()
    agent.read()
    agent.user(TRIGGER)
    assert all(quiet(agent.read()) for _ in range(most))
    refused = agent.read()
    assert denied(refused, "marathon.explore-limit") and f"The {most} calls" in refused.to_agent
    assert agent.read(agent="scout").allowed
    assert agent.plan().allowed and agent.read().allowed


def test_actions_refused_calls_and_subagents_do_not_count(folder):
    agent = exploring(folder)
    agent.act("status"), agent.write("src/app.py"), agent.shell("make"), agent.read(agent="scout")
    assert [agent.read().allowed for _ in range(16)] == [True] * 15 + [False]


def test_a_compaction_renews_the_allowance(folder):
    agent = exploring(folder)
    agent.read(), agent.read()
    assert "marathon_plan" in agent.compact().to_agent
    assert [agent.read().allowed for _ in range(16)] == [True] * 15 + [False]


def test_nothing_changes_while_exploring(folder):
    agent = exploring(folder)
    for refused in (agent.write("src/app.py"), agent.shell("git push"), agent.write("src/app.py", agent="scout")):
        assert denied(refused, "marathon.unconfirmed") and "call marathon_plan" in refused.to_agent
    question = agent.shell("make")
    assert asked(question, "marathon.unconfirmed") and "effects are unknown" in question.to_user
    assert quiet(agent.shell("git log -3"))


def test_nothing_changes_while_the_card_waits(folder):
    agent = folder.agent().planned()
    refused = agent.write("src/app.py")
    assert denied(refused, "marathon.unconfirmed") and "wait for their reply" in refused.to_agent
    assert rules(refused) == {"marathon.unconfirmed"}
    assert quiet(agent.stop())


def test_the_card_shows_the_whole_contract(folder):
    limits = {"calls_per_batch": 7, "mini_compact_calls": 1, "checkpoint_calls": 4}
    card = exploring(folder).plan(2, constraints=["Keep the API"], high_risk=["git push"], limits=limits)
    shown = [REQUEST, "Keep the API", "pytest", "All records load", "B2 Step 2", "git push", "at most 7 calls"]
    assert all(part in card.to_user for part in shown) and "Already finished" not in card.to_user
    assert "Stop now" in card.to_agent and not list(folder.root.glob(".marathon-*"))


@pytest.mark.parametrize(
    ("profile", "consent", "outlook"),
    [("original", False, "saved and stops"), ("balanced", False, "goes on here"), ("balanced", True, "by itself")],
)
def test_the_card_says_what_happens_when_the_context_runs_out(make_world, profile, consent, outlook):
    assert outlook in exploring(make_world(profile, {"auto_handoff": consent}, git=False)).plan().to_user


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"goal": " "}, "goal is empty"),
        ({"scope": []}, "scope is empty"),
        ({"scope": ["src", " "]}, "scope is empty"),
        ({"acceptance": []}, "acceptance is empty"),
        ({"stop_condition": ""}, "stop_condition is empty"),
        ({"priority": "cheap"}, "priority"),
        ({"batches": []}, "batches is empty"),
        ({"batches": [{"summary": "Load", "deliverable": " "}]}, "batches[0].deliverable is empty"),
        ({"batches": [{"summary": "", "deliverable": "a.py"}]}, "batches[0].summary is empty"),
        ({"count": 9}, "split the task"),
        ({"limits": {"calls_per_batch": 0}}, "limits.calls_per_batch"),
        ({"limits": {"handoff_calls": 99}}, "handoff_calls"),
        ({"line": "a · b"}, "name"),
        ({"line": "x" * 49}, "1 to 48"),
    ],
)
def test_a_faulty_card_is_refused_and_stores_nothing(folder, change, fault):
    agent = exploring(folder)
    refused = agent.plan(**change)
    assert denied(refused, "marathon.card") and fault in refused.to_agent
    assert refused.states["marathon"] == "exploring" and not folder.engine.status()["lines"]
    assert agent.plan(8, line="x" * 48).allowed


def test_the_engine_marks_what_the_user_gave(folder):
    given = exploring(folder, "按长跑模式做：整理导入\n范围：src\n约束：不改接口").plan(constraints=["不改接口"])
    assert line_of(given, "范围").endswith("[用户指定]") and line_of(given, "约束").endswith("[用户指定]")
    inferred = exploring(folder, "按长跑模式做：整理导入").plan(line="other")
    assert line_of(inferred, "范围").endswith("[推断]") and line_of(inferred, "约束").endswith("[推断]")


TERMS = "\nScope: src\nConstraints: keep the API, add no packages\nAcceptance: pytest"
KEPT = {"constraints": ["Keep the API", "Add no packages"]}


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"scope": ["src", "docs"]}, "leaves out docs"),
        ({"scope": ["."]}, "leaves out ."),
        ({"scope": ["src/../docs"]}, "leaves out docs"),
        ({"constraints": ["Keep the API"]}, "constraints must keep"),
        ({"acceptance": ["It looks right"]}, "acceptance must keep"),
    ],
)
def test_the_users_terms_cannot_be_loosened(folder, change, fault):
    agent = exploring(folder, TRIGGER + TERMS)
    agent.user("Take your time.")
    refused = agent.plan(**KEPT | change)
    assert denied(refused, "marathon.card") and fault in refused.to_agent
    assert agent.plan(scope=["src/app.py"], **KEPT).allowed


@pytest.mark.parametrize("then", [[], ["marathon mode"]], ids=["no trigger", "a trigger of its own"])
def test_terms_hold_though_they_came_before_any_trigger(folder, then):
    agent = folder.agent()
    for text in (f"{REQUEST}\nScope: src", *then):
        agent.user(text)
    assert denied(agent.plan(scope=["docs"]), "marathon.card")
    assert agent.plan().allowed


@pytest.mark.parametrize(
    ("reply", "scope"),
    [
        ("好的，但范围换成 docs", ["docs"]),
        ("add docs to the scope", ["src", "docs"]),
        ("ok but you will need docs too", ["src", "docs"]),
        ("ok but use the whole repository", ["."]),
    ],
)
def test_the_user_can_change_their_own_scope(folder, reply, scope):
    agent = folder.agent().planned(request=f"{TRIGGER}\nScope: src")
    agent.user(reply)
    assert denied(agent.plan(scope=["doc"]), "marathon.card")
    assert agent.plan(scope=scope).allowed


def test_the_user_can_drop_a_constraint(folder):
    agent = folder.agent().planned(request=TRIGGER + TERMS, **KEPT)
    agent.user("ok but split B2")
    assert denied(agent.plan(), "marathon.card")
    agent.user("Drop the constraints")
    assert denied(agent.plan(acceptance=["It looks right"]), "marathon.card")
    assert agent.plan().allowed


def test_a_scope_in_prose_is_not_compared_with_paths(folder):
    assert exploring(folder, "按长跑模式做：整理导入\n范围：导入模块").plan().allowed


@pytest.mark.parametrize(
    ("reply", "state", "told"),
    [
        ("确认", "running", "[执行 B1"),
        ("Looks good", "running", "Deliverable: src/step1.py"),
        ("ok but split B2", "exploring", "did not confirm"),
        ("不可以", "exploring", "没有确认"),
        ("not ok", "exploring", "did not confirm"),
        ("cancel", "stopped", "called off"),
        ("终止", "stopped", "已取消"),
    ],
)
def test_replies_to_the_card(folder, reply, state, told):
    agent = folder.agent().planned()
    answered = agent.user(reply)
    assert answered.states["marathon"] == state and told in answered.to_agent
    assert agent.write("src/app.py").allowed == (state != "exploring")


def test_an_unclear_reply_changes_nothing(folder):
    agent = folder.agent().planned()
    assert "not confirmed yet" in agent.user("How long will B2 take?").to_user and agent.states["marathon"] == "planned"
    assert agent.user("yes").states["marathon"] == "running"


def test_a_yes_without_a_card_confirms_nothing(folder):
    agent = exploring(folder)
    assert agent.user("yes").states["marathon"] == "exploring"
    assert agent.user("stop").states["marathon"] == "stopped"


def test_only_a_human_in_that_session_confirms(folder):
    agent = folder.agent().planned()
    agent.user("yes", origin="host"), agent.user("yes", agent="scout"), agent.say("yes"), folder.agent().user("yes")
    assert denied(agent.write("src/app.py"), "marathon.unconfirmed")


def test_a_new_card_needs_a_new_yes_and_keeps_finished_batches(folder):
    agent = folder.agent().marathon()
    agent.batch(1)
    assert "without line" in agent.plan(line="other").to_agent
    card = agent.plan(4, line="", scope=["src", "docs"])
    assert card.states["marathon"] == "planned" and "not run again: B1\n" in card.to_user
    assert denied(agent.write("docs/notes.md"), "marathon.unconfirmed")
    assert "src/step2.py" in agent.user("yes").to_agent and agent.write("docs/notes.md").allowed


def test_a_line_that_is_held_takes_no_other_card(folder):
    holder = folder.agent("holder").planned()
    agent = exploring(folder)
    refused = agent.plan()
    assert denied(refused, "marathon.card") and "session holder" in refused.to_agent
    assert "resume line importer" in refused.to_agent
    holder.end()
    assert agent.plan().allowed


def test_a_line_that_a_baton_holds_takes_no_card(folder):
    first = folder.agent()
    first.baton()
    first.end()
    assert "a waiting baton" in exploring(folder).plan().to_agent


def test_a_card_without_a_line_is_named_after_its_goal(folder):
    agent = exploring(folder)
    agent.plan(line="", goal="Tidy up!")
    assert [line["line"] for line in folder.engine.status()["lines"]] == ["tidy-up"]
    agent.plan(line="tidy")
    assert [line["line"] for line in folder.engine.status()["lines"]] == ["tidy"]


def test_reusing_a_finished_line_does_not_lift_its_last_sessions_gate(folder):
    first = folder.agent().marathon(1)
    first.batch(1), first.act("marathon_finish")
    first.user("Rewrite the notes, in marathon mode")
    folder.agent().planned()
    assert denied(first.write("docs/notes.md"), "marathon.unconfirmed")
    assert first.states["marathon"] == "exploring"


@pytest.mark.parametrize("mode", ["warn", "off"])
def test_a_policy_can_waive_the_confirmation(make_world, mode):
    card = exploring(make_world(policy=modes(marathon__confirm=mode), git=False)).plan()
    assert card.states["marathon"] == "running" and "All records load" in card.to_user
    assert ("marathon.confirm" in rules(card, "warn")) == (mode == "warn")


@pytest.mark.parametrize(
    ("amendment", "scope", "constraints", "acceptance"),
    [
        (
            "ok but add docs to the scope\nConstraints: be quick\nAcceptance: make",
            "src docs",
            "API quick",
            "pytest make",
        ),
        ("change the scope to docs", "docs", "API", "pytest"),
        ("Replace the constraints\nConstraints: be quick", "src", "quick", "pytest"),
        ("Replace the acceptance\nAcceptance: make", "src", "API", "make"),
        ("ok but you may touch README.md too", "src README.md", "API", "pytest"),
    ],
    ids=["adds", "scope", "constraints", "acceptance", "mentions"],
)
def test_the_user_adds_to_the_terms_or_replaces_them(folder, amendment, scope, constraints, acceptance):
    request = f"{REQUEST}, in marathon mode\nScope: src\nConstraints: keep the API\nAcceptance: pytest"
    agent = folder.agent().planned(1, request, constraints=[{"text": "keep the API"}])
    agent.user(amendment)
    words = {"API": "keep the API", "quick": "be quick"}
    card = {
        "scope": scope.split(),
        "constraints": [{"text": words[name]} for name in constraints.split()],
        "acceptance": [{"text": command, "command": command} for command in acceptance.split()],
    }
    wrong = [{"scope": [*card["scope"], path]} for path in ("src", "docs", "README.md") if path not in card["scope"]]
    for key in ("constraints", "acceptance"):
        wrong += [{key: [{"text": "Fine"} if term is lost else term for term in card[key]]} for lost in card[key]]
    assert all(denied(agent.plan(1, **card | change), "marathon.card") for change in wrong)
    assert agent.plan(1, **card).states["marathon"] == "planned"


@pytest.mark.parametrize(
    ("command", "named"), [("pytest", True), ("python -m pytest -q", True), ("pytest tests/test_new.py", False)]
)
def test_the_card_names_a_check_that_fails_already(folder, command, named):
    agent = exploring(folder)
    agent.shell("python -m pytest -q -p no:cacheprovider 2>&1 | tail -30", output="10 failed, 149 passed in 3.48s")
    card = agent.plan(acceptance=[{"text": "The tests pass", "command": command}])
    assert card.states["marathon"] == "planned" and ("149 passed, 10 failed" in card.to_user) == named


def test_an_unknown_program_is_asked_about_with_the_cause_and_step_of_that_state(folder):
    agent = exploring(folder)
    early = agent.shell("frobnicate").to_agent
    assert "not confirmed yet" in early and "Next: go on with plain reads" in early
    agent.plan(), agent.user("yes"), agent.user("pause")
    late = agent.shell("frobnicate").to_agent
    assert "the marathon is paused" in late and "Next: stop and wait" in late


@pytest.mark.parametrize(
    ("constraints", "inferred"),
    [(["Do not touch util.py"], False), (["Do not touch app.py"], True), (["Do not touch util.py", "Be brief"], True)],
)
def test_a_constraint_from_the_request_is_not_called_inferred(folder, constraints, inferred):
    card = exploring(folder, f"{TRIGGER}. dont touch util.py").plan(constraints=constraints)
    assert line_of(card, "Constraints").endswith("[inferred]") == inferred
