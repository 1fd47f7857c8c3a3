"""Registering, announcing and launching."""

from datetime import datetime

import pytest

from support.relay import (
    CONSENT,
    FIRST_STEP,
    asked_for_work,
    launched,
    line_status,
    modes,
    pass_on,
    registered,
    successor,
)
from support.world import REQUEST, denied, quiet


def register(agent, **more):
    return agent.act("baton_register", line="importer", **more)


def frozen(world):
    agent = asked_for_work(world, consent=True)
    assert "call baton_register" in agent.package().to_agent
    return agent


def tick_at(world, moment):
    world.now = moment - 1
    return world.tick()


def test_a_baton_needs_a_package(folder):
    refused = register(asked_for_work(folder, consent=True))
    assert denied(refused, "handoff.package") and "call handoff_write" in refused.to_agent


@pytest.mark.parametrize("phrase", ["自动接续", "能否自动创建新会话继续处理", CONSENT])
def test_a_baton_needs_a_humans_request(folder, phrase):
    agent = asked_for_work(folder)
    agent.package(), agent.say(phrase), agent.user(phrase, origin="host"), folder.agent().user(phrase)
    assert denied(register(agent), "handoff.consent")
    assert "baton_register" in agent.user(phrase).to_agent
    assert register(agent).states["handoff"] == "registered"


def test_the_policy_can_consent_and_the_user_overrules_it(make_world):
    agent = asked_for_work(make_world(policy={"auto_handoff": True}, git=False))
    agent.package()
    assert register(agent).allowed
    agent.user("不要自动接续")
    assert denied(register(agent), "handoff.consent")


def test_consent_that_the_policy_has_since_lost_launches_nothing(make_world):
    world = make_world(policy={"auto_handoff": True}, git=False)
    agent = asked_for_work(world)
    agent.package(), register(agent), agent.stop()
    world.options["policy"] = {}
    world.restart()
    tick = world.tick(after_minutes=6)
    assert tick.result["launch"] == [] and "your consent" in tick.to_user


def test_consent_holds_down_the_chain_until_it_is_withdrawn(folder):
    agent = pass_on(successor(folder))
    agent.user("Do not continue automatically"), agent.package()
    assert denied(register(agent), "handoff.consent")


def test_a_line_has_one_baton_at_every_stage(folder):
    agent = registered(folder)
    for advance in (lambda: None, agent.stop, lambda: folder.launches(after_minutes=6)):
        advance()
        assert denied(register(agent), "handoff.one-baton")
        assert denied(register(asked_for_work(folder, consent=True)), "handoff.one-baton")


def test_only_the_batons_session_registers_the_next(folder):
    first, _, launch = launched(folder)
    agent = folder.agent().boot(launch["prompt"])
    assert denied(register(agent), "handoff.package")
    agent.package()
    assert denied(register(first), "handoff.one-baton")
    assert register(agent).result["baton"] != launch["baton"]


@pytest.mark.parametrize(
    ("profile", "good", "bad"), [("original", (5, 8), (4.9, 8.1)), ("balanced", (0, 600), (-1, 1e9))]
)
def test_the_delay_has_a_range(make_world, profile, good, bad):
    agent = frozen(make_world(profile, git=False))
    assert all(denied(register(agent, delay_minutes=minutes), "handoff.delay") for minutes in bad)
    for minutes in good:
        due = datetime.fromisoformat(register(agent, delay_minutes=minutes).result["due"])
        assert due.timestamp() == agent.world.now + minutes * 60
        agent.act("baton_cancel", line="importer")


def test_the_delay_runs_from_the_notice(folder):
    agent = registered(folder)
    assert folder.launches(after_minutes=20) == []
    notice = agent.stop().to_user
    due = folder.now + 300
    facts = ("in about 5 minutes", "do nothing", str(folder.root / ".batonpass/handoff"), "resume line importer")
    assert all(fact in notice for fact in facts) and quiet(agent.stop())
    assert datetime.fromisoformat(line_status(folder)["baton_due"]).timestamp() == due
    assert tick_at(folder, due - 1).result["launch"] == []
    assert len(tick_at(folder, due).result["launch"]) == 1 and folder.launches() == []


def test_a_subagents_stop_announces_nothing(folder):
    assert registered(folder).stop(agent="scout").states["handoff"] == "registered"


@pytest.mark.parametrize(("silence", "warned"), [(None, True), (2, False), (4, True)])
def test_the_notice_promises_a_start_only_while_a_worker_runs(folder, silence, warned):
    agent = registered(folder)
    if silence:
        folder.tick(), folder.wait(silence)
    notice = agent.stop().to_user
    assert ("do nothing" not in notice) == warned and notice.count("resume line importer") == 1
    assert ("is now starting" in folder.tick(6).to_user) == warned


def test_a_tick_announces_what_an_ended_session_did_not(folder):
    registered(folder).end()
    tick = folder.tick(after_minutes=30)
    assert tick.result["launch"] == [] and "in about 5 minutes" in tick.to_user
    assert "in about 5 minutes" in folder.engine.status()["inbox"][0]["text"]
    assert folder.launches(after_minutes=4) == [] and len(folder.launches(after_minutes=1)) == 1


def test_a_session_that_came_back_announces_it_itself(folder):
    agent, _ = registered(folder).cleared()
    assert quiet(folder.tick(after_minutes=30)) and agent.stop().states["handoff"] == "notified"


@pytest.mark.parametrize(("seconds_late", "announced"), [(3600, False), (3601, True)])
def test_one_that_is_over_an_hour_late_is_announced_again(folder, seconds_late, announced):
    folder.agent().baton()
    tick = tick_at(folder, folder.now + 300 + seconds_late)
    assert ("overdue" in tick.to_user, not tick.result["launch"]) == (announced, announced)
    assert len(folder.launches(after_minutes=5)) == announced


def test_a_clock_that_jumps_back_launches_nothing_early_or_twice(folder):
    folder.agent().baton()
    assert folder.launches(after_minutes=-120) == [] and len(folder.launches(after_minutes=126)) == 1
    assert folder.launches(after_minutes=-3) == [] == folder.launches(after_minutes=3)


def test_an_earlier_batons_alarm_does_not_launch_a_later_one(folder):
    agent = folder.agent()
    agent.baton(), folder.wait(3)
    agent.act("baton_cancel", line="importer"), register(agent), agent.stop()
    assert folder.launches(after_minutes=3) == [] and len(folder.launches(after_minutes=3)) == 1


def test_the_prompt_has_the_boot_steps_and_no_task(folder):
    _, result, launch = launched(folder)
    prompt = launch["prompt"]
    parts = (launch["baton"], "importer", str(folder.root / result["path"]), result["md5"], "handoff_accept")
    orders = ("at most 25 tool calls.", "Script bulk work", "before any tidying", "then stop")
    assert all(part in prompt for part in parts + orders)
    assert not any(detail in prompt for detail in (REQUEST, FIRST_STEP, "duplicates"))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_prompt_is_short_even_with_the_longest_name(make_world, language):
    world = make_world(policy={"language": language}, git=False)
    _, result, launch = launched(world, line="线" * 48)
    assert len(launch["prompt"].replace(str(world.root / result["path"]), "").encode()) <= 1000
    assert world.agent().user(launch["prompt"]).states["boot"] == "verifying"


def test_a_failed_start_is_tried_three_times(folder):
    _, _, launch = launched(folder)
    assert quiet(folder.send("launch_failed", baton="bt-other", error="no client"))
    for _ in range(2):
        assert quiet(folder.send("launch_failed", baton=launch["baton"], error="no client"))
        assert folder.launches() == [] and folder.launches(after_minutes=0.5) == [launch]
    given_up = folder.send("launch_failed", baton=launch["baton"], error="no client")
    assert "no client" in given_up.to_user and "resume line importer" in given_up.to_user
    assert folder.launches(after_minutes=1) == [] and line_status(folder)["states"]["handoff"] == "frozen"


def test_a_claim_that_nobody_takes_expires(folder):
    _, _, launch = launched(folder)
    assert quiet(folder.tick(after_minutes=9))
    expired = folder.tick(after_minutes=1)
    assert expired.result["launch"] == [] and "never arrived" in expired.to_user
    assert "resume line importer" in expired.to_user
    assert folder.agent().user(launch["prompt"]).states["boot"] == "halted"


def test_a_claim_that_was_taken_neither_expires_nor_fails(folder):
    _, _, launch = launched(folder)
    folder.agent().user(launch["prompt"])
    assert quiet(folder.send("launch_failed", baton=launch["baton"], error="exit 1"))
    assert quiet(folder.tick(after_minutes=11)) and line_status(folder)["states"]["handoff"] == "launched"


def test_a_chain_ends_after_two_batons_without_progress(folder):
    agent = pass_on(successor(folder))
    agent.write("docs/notes.md")
    agent = pass_on(pass_on(agent))
    agent.package()
    refused = register(agent)
    assert denied(refused, "handoff.chain-limit") and "2 sessions in a row" in refused.to_user
    assert not register(agent).to_user and quiet(agent.stop())
    agent.user("thanks")
    assert register(agent).allowed


def test_a_chain_ends_after_twenty_batons(folder):
    agent = successor(folder)
    for _ in range(19):
        agent.write("docs/notes.md")
        agent = pass_on(agent)
    agent.write("docs/notes.md"), agent.package()
    assert "started 20 sessions" in register(agent).to_user


def test_a_marathons_chain_ends_too(make_world):
    world = make_world(policy={"auto_handoff": True, "handoff": {"chain_batons": 1}}, git=False)
    first = world.agent().marathon()
    first.tokens(300_000), first.stop()
    ended = world.agent().boot(world.launches(after_minutes=6)[0]["prompt"]).tokens(300_000)
    assert ended.states["handoff"] == "frozen" and "no longer goes on by itself" in ended.to_user


def test_lines_have_batons_of_their_own(folder):
    folder.agent().baton("code", domains=["src"])
    other = folder.agent()
    other.baton("文档 v2", domains=["docs"])
    other.write("docs/notes.md")
    assert [launch["line"] for launch in folder.launches(after_minutes=6)] == ["code"]


@pytest.mark.parametrize("mode", ["warn", "off"])
def test_with_the_notice_waived_a_baton_still_waits_for_the_stop(make_world, mode):
    world = make_world(policy=modes(handoff__notify=mode, handoff__prompt=mode), git=False)
    agent = registered(world)
    assert world.launches(after_minutes=6) == [] and bool(agent.stop().to_user) == (mode == "warn")
    (launch,) = world.launches(after_minutes=6)
    assert ("Script bulk work" in launch["prompt"]) == (mode == "warn")
    assert world.agent().user(launch["prompt"]).states["boot"] == "verifying"
