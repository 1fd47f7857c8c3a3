"""Asking, approving, precedence and modes."""

import pytest

from support.relay import asked_for_work, modes
from support.world import REQUEST, asked, denied, quiet, rules

PUSH = "git push origin work"


@pytest.fixture
def agent(folder):
    return folder.agent().marathon()


def test_a_yes_lets_exactly_that_call_through_once(agent):
    question = agent.shell(PUSH)
    assert PUSH in question.to_user and "The user has been asked" in question.to_agent and quiet(agent.stop())
    assert "approved this one call" in agent.user("yes").to_agent
    assert asked(agent.shell(PUSH, cwd="src"), "marathon.high-risk")
    assert asked(agent.shell(f"{PUSH} --tags"), "marathon.high-risk")
    assert quiet(agent.shell(PUSH)) and asked(agent.shell(PUSH), "marathon.high-risk")


@pytest.mark.parametrize("reply", ["no", "ok but to another branch"])
def test_anything_else_approves_nothing(agent, reply):
    agent.shell(PUSH)
    declined = agent.user(reply)
    assert "did not approve" in declined.to_agent and declined.states["marathon"] == "running"
    agent.user("yes")
    assert asked(agent.shell(PUSH), "marathon.high-risk")


def test_only_a_human_approves(agent):
    agent.shell(PUSH)
    agent.user("yes", origin="host"), agent.user("yes", agent="scout"), agent.say("yes")
    assert asked(agent.shell(PUSH), "marathon.high-risk")


@pytest.mark.parametrize(("meanwhile", "approves"), [("cat README.md", True), ("pytest", False)])
def test_a_late_yes_counts_only_until_both_have_moved_on(agent, meanwhile, approves):
    agent.shell(PUSH), agent.user("Which remote is that?"), agent.shell(meanwhile), agent.user("yes")
    assert agent.shell(PUSH).allowed == approves


def test_a_reply_answers_only_the_last_question(agent):
    agent.shell(PUSH), agent.shell("rm src/app.py"), agent.user("yes")
    assert quiet(agent.shell("rm src/app.py")) and asked(agent.shell(PUSH), "marathon.high-risk")


def test_approvals_wait_side_by_side(agent):
    for command in (PUSH, "rm src/app.py"):
        agent.shell(command), agent.user("yes")
    assert quiet(agent.shell(PUSH)) and quiet(agent.shell("rm src/app.py"))


@pytest.mark.parametrize("by_host", [False, True])
def test_the_card_is_shown_again_when_a_later_question_is_settled(folder, by_host):
    agent = folder.agent().planned()
    settled = agent.shell("make", host_approves=by_host)
    if not by_host:
        settled = agent.user("yes")
    assert settled.states["marathon"] == "planned" and "All records load" in settled.to_user
    assert agent.user("yes").states["marathon"] == "running"


def test_a_result_means_that_the_host_approved_it(folder):
    agent = folder.agent().marathon(limits={"calls_per_batch": 1})
    agent.shell(PUSH, host_approves=True)
    assert denied(agent.stop(), "marathon.early-stop") and denied(agent.read(), "marathon.batch-limit")


def test_a_yes_and_a_result_are_one_approval(agent):
    agent.send("tool_call", call="push", kind="shell", command=PUSH), agent.user("yes")
    agent.send("tool_result", call="push", ok=True, output="")
    assert asked(agent.shell(PUSH), "marathon.high-risk")


def test_a_result_for_a_refused_or_unknown_call_is_ignored(agent):
    agent.send("tool_call", call="wipe", kind="shell", command="rm -rf /")
    assert all(quiet(agent.send("tool_result", call=call, ok=True, output="")) for call in ("wipe", "never"))
    assert denied(agent.report("src/app.py"), "marathon.evidence")


def test_a_subagents_call_ids_are_its_own(agent):
    agent.send("tool_call", call="same", kind="shell", command="pytest")
    agent.send("tool_result", call="same", ok=True, output="", agent="scout")
    assert denied(agent.report("src/app.py"), "marathon.evidence")


def test_the_strictest_wins_and_the_users_rule_speaks_first(make_world):
    world = make_world(policy={"rules": {"handoff.close-first": "enforce"}}, git=False)
    agent = world.agent().marathon(constraints=[{"text": "Leave the docs", "paths": ["docs"]}])
    agent.user("write a handoff")
    refused = agent.shell("rm docs/notes.md")
    assert refused.verdict == "deny" and not refused.to_user
    assert [finding.rule for finding in refused.findings] == [
        "marathon.constraint",
        "marathon.high-risk",
        "marathon.scope",
        "handoff.close-first",
    ]
    assert refused.to_agent.startswith("[marathon.constraint]")


@pytest.mark.parametrize(("mode", "verdicts"), [("enforce", ["deny"]), ("warn", ["warn"]), ("off", [])])
def test_a_rules_mode(make_world, mode, verdicts):
    agent = make_world(policy=modes(marathon__unconfirmed=mode), git=False).agent().planned()
    write = agent.write("src/app.py")
    assert [finding.verdict for finding in write.findings] == verdicts and write.allowed == (mode != "enforce")


@pytest.mark.parametrize("how", ["policy", "switch"])
def test_observing_reports_everything_and_blocks_nothing(make_world, how):
    world = make_world(policy={"observe": how == "policy"}, git=False)
    if how == "switch":
        world.send("switch", mode="observe")
    agent = world.agent().marathon()
    broken = {
        "marathon.forbidden": agent.shell("rm -rf /"),
        "marathon.high-risk": agent.shell(PUSH),
        "marathon.early-stop": agent.stop(),
        "marathon.evidence": agent.report("src/ghost.py"),
    }
    for rule, decision in broken.items():
        assert decision.allowed and rule in rules(decision) and "nothing was blocked" in decision.to_agent


def test_observing_launches_no_baton_without_consent(make_world):
    world = make_world(policy={"observe": True}, git=False)
    agent = asked_for_work(world)
    agent.package(), agent.act("baton_register", line="importer"), agent.stop()
    assert world.launches(after_minutes=6) == []


def test_switched_off_nothing_is_judged_or_launched(folder):
    folder.agent().baton("notes")
    agent = folder.agent().planned()
    folder.send("switch", mode="off")
    assert quiet(agent.write("src/app.py")) and folder.launches(after_minutes=6) == []
    assert "switched off" in agent.plan().to_agent and "batonpass is off" in agent.act("status").to_agent
    folder.send("switch", mode="on")
    assert denied(agent.write("src/app.py"), "marathon.unconfirmed")


@pytest.mark.parametrize("command", ["confirm", "consent", "unlock", "off", "feed", "hook claude"])
def test_the_agent_cannot_speak_for_the_user(folder, command):
    refused = folder.agent().shell(f"batonpass {command}")
    assert denied(refused, "engine.user-only") and "ask_user" in refused.to_agent
    assert quiet(folder.agent().shell(f"batonpass status; echo batonpass {command}"))


def test_nor_write_to_the_store(make_world, tmp_path):
    store = tmp_path / "state.db"
    agent = make_world(store=str(store), git=False).agent()
    assert denied(agent.shell(f"rm {store}"), "engine.user-only") and quiet(agent.shell(f"ls -l {store}"))


def test_a_bad_action_is_a_denial_with_a_hint(folder):
    agent = folder.agent()
    assert "marathon_plan" in agent.act("marathon_plans").to_agent
    assert denied(agent.act("marathon_plan", goal=REQUEST), "marathon.card")
    assert denied(agent.act("ask_user", question=" "), "engine.action")


def test_switched_off_an_action_is_refused_even_when_observing(make_world):
    world = make_world(policy={"observe": True}, git=False)
    world.send("switch", mode="off")
    assert denied(world.agent().plan(), "engine.action")
