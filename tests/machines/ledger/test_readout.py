import pytest

from support.ledgers import LEDGER, add, close, editing, opened, update
from support.world import denied, quiet, rules

MARK = "[Long horizon]"


def test_the_readout_counts_kinds_and_ages_the_oldest_open_item(world):
    agent = world.agent()
    first = opened(agent, "First")
    world.wait(24 * 60)
    opened(agent, "Second", "waiting"), opened(agent, "Third", "issue")
    world.wait(12 * 60)
    assert agent.read().to_agent == f"{MARK} open 3 · pushable 1 · waiting 1 · issues 1 · oldest 1.5d"
    assert f"{MARK} open 2 · pushable 0 · waiting 1 · issues 1 · oldest 0.5d" in close(agent, first).to_agent
    assert world.agent().user("看看还剩什么").to_agent == "【长时域】未完成 2 · 可推 0 · 等外部 1 · 问题 1 · 最老 0.5d"


def test_it_is_given_once_an_hour_even_as_the_age_ticks_over(world):
    agent = world.agent()
    assert MARK in add(agent, "Export").to_agent
    heard = []
    for _ in range(13):
        world.wait(10)
        heard.append(MARK in agent.read().to_agent)
    assert heard == ([False] * 5 + [True]) * 2 + [False]


def test_new_counts_bring_it_at_once_and_other_changes_do_not(world):
    agent, other = world.agent(), world.agent()
    item = opened(agent, "Export")
    update(other, item, next="make")
    assert quiet(agent.read())
    update(other, item, kind="issue")
    assert "issues 1" in agent.read().to_agent and quiet(agent.read())


def test_it_comes_again_after_compaction_or_clearing_but_not_after_a_restart(world):
    agent = world.agent()
    opened(agent, "Export")
    world.restart()
    assert quiet(agent.read())
    assert agent.compact().to_agent.count(MARK) == 1 and quiet(agent.read())
    after, greeting = agent.cleared()
    assert MARK in greeting.to_agent and quiet(after.read())


def test_a_subagent_gets_none_even_when_it_writes(world):
    agent = world.agent()
    item = {"title": "Export", "kind": "task", "next": "ls"}
    assert MARK not in agent.send("action", name="longhorizon_open", args=item, agent="helper").to_agent
    assert quiet(agent.read(agent="helper")) and MARK in agent.read().to_agent


def test_there_is_none_when_nothing_is_open_or_the_rule_is_off(world, make_world):
    agent = world.agent()
    assert MARK not in close(agent, opened(agent, "Export")).to_agent and quiet(world.agent().read())
    silent = make_world(policy={"rules": {"ledger.readout": "off"}}).agent()
    assert MARK not in add(silent, "Export").to_agent and quiet(silent.read())


def test_the_status_report_has_the_counts(world):
    opened(world.agent(), "Export")
    ledger = world.engine.status()["ledger"]
    assert (ledger["total"], ledger["task"], ledger["entries"][0]["title"]) == (1, 1, "Export")
    assert ledger["readout"] in world.agent().act("status").to_agent


def test_an_own_task_holds_a_stop_until_it_is_closed(world):
    agent = world.agent()
    item = opened(agent, "Export")
    refusal = agent.stop()
    assert denied(refusal, "ledger.early-stop") and f"{item} [task] Export → pytest -q" in refusal.to_agent
    close(world.agent(), item)
    assert quiet(agent.stop())


def test_other_kinds_and_other_sessions_tasks_hold_no_stop(world):
    agent = world.agent()
    item = opened(agent, "Review", "waiting")
    opened(agent, "Flaky test", "issue"), opened(world.agent(), "Export")
    assert quiet(agent.stop())
    update(agent, item, kind="task")
    assert denied(agent.stop(), "ledger.early-stop")


def test_the_original_profile_only_warns(original):
    agent = original.agent()
    opened(agent, "Export")
    stop = agent.stop()
    assert stop.allowed and rules(stop, "warn") == {"ledger.early-stop"}


def test_a_task_follows_its_session_through_a_clear(world):
    agent = world.agent()
    opened(agent, "Export")
    assert denied(agent.cleared()[0].stop(), "ledger.early-stop")


def test_a_task_lets_its_session_hand_off_and_holds_the_successor(world):
    agent = world.agent()
    opened(agent, "Export")
    agent.baton()
    successor = world.agent().boot(world.launches(after_minutes=6)[0]["prompt"])
    assert denied(successor.stop(), "ledger.early-stop")


@pytest.mark.parametrize("words", ["set it aside", "stop"])
def test_the_user_outranks_a_task(world, words):
    agent = world.agent()
    opened(agent, "Export")
    agent.user(words)
    assert agent.stop().allowed


def test_closing_an_item_is_progress_for_the_stop_cap(world):
    agent = world.agent()
    first, _ = opened(agent, "First"), opened(agent, "Second")
    assert not any(agent.stop().allowed for _ in range(3))
    close(agent, first)
    assert [agent.stop().allowed for _ in range(4)] == [False, False, False, True]


def test_a_stop_sees_what_was_just_done_to_the_file(world):
    agent = world.agent()
    opened(agent, "Export")
    with editing(world) as items:
        items[0]["title"] = "Export as CSV"
    assert "Export as CSV" in agent.stop().to_agent
    with editing(world) as items:
        items[0]["kind"] = "waiting"
    assert agent.stop().allowed


def test_a_task_that_cannot_be_closed_holds_no_stop(world):
    agent = world.agent()
    opened(agent, "Export")
    world.put(LEDGER, "{")
    assert agent.stop().allowed


def test_a_task_of_the_line_holds_later_work_on_that_line(make_world):
    world = make_world(git=False)
    earlier = world.agent().marathon()
    opened(earlier, "Export")
    earlier.user("terminate")
    earlier.user("set it aside")
    assert "ledger.early-stop" in rules(world.agent().marathon().stop(), "deny")


def test_it_is_due_on_the_hour_and_not_again_for_a_change_that_it_would_not_show(folder):
    agent, other = folder.agent(), folder.agent()
    item = opened(agent, "Export")
    folder.now += 3598
    assert [MARK in agent.say("Still at it").to_agent for _ in range(2)] == [False, True]
    close(other, item), opened(other, "Import")
    assert quiet(agent.read())
