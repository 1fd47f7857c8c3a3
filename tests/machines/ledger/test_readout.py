"""What is said of the ledger at a start and at a stop. However much it holds, that stays short."""

import pytest

from support.ledgers import LEDGER, add, close, editing, filed, foreign, opened, save, update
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


def test_a_listing_shows_a_hundred_items_and_its_result_has_all(folder):
    agent = folder.agent()
    save(folder, *map(foreign, range(100)))
    assert "more in" not in agent.act("longhorizon_status").to_agent
    save(folder, *map(foreign, range(101)))
    answer = agent.act("longhorizon_status")
    assert answer.to_agent.splitlines()[100:] == [
        "- lh-00000063 [issue] Foreign 99 → ls",
        f"… and 1 more in {LEDGER}",
    ]
    assert len(answer.result["entries"]) == 101


def test_a_refused_stop_shows_the_first_ten_tasks(make_world):
    agent = make_world(git=False).agent()
    items = [opened(agent, f"Task {number}") for number in range(12)]
    shown = [f"- {item} [task] Task {number} → pytest -q" for number, item in enumerate(items[:10])]
    assert agent.stop().to_agent.splitlines()[1:12] == [*shown, f"… and 2 more in {LEDGER}"]


def test_long_texts_are_clipped_in_messages_and_whole_in_the_file(folder):
    agent, title = folder.agent(), "x" * 500
    assert f": {'x' * 100}…{'x' * 99}\n" in add(agent, title).to_agent
    assert f"“{'x' * 100}…{'x' * 99}”" in add(agent, title).to_agent
    assert f"“{'x' * 30}…{'x' * 29}”" in close(agent, title).to_agent
    assert f" {'x' * 200}…{'x' * 199} " in agent.act("longhorizon_status").to_agent
    assert filed(folder) == [title]


def test_past_the_size_limit_a_write_stays_in_the_store(folder, monkeypatch):
    agent = folder.agent()
    opened(agent, "First")
    monkeypatch.setattr("batonpass.machines.ledger.disk.MAX_DOCUMENT_BYTES", 1 << 20)
    folder.put(LEDGER, folder.get(LEDGER).replace('"version"', f'"notes": "{"x" * (1 << 20)}", "version"'))
    assert "it would pass the limit of 1 MiB; delete closed items from it" in add(agent, "Second").to_user
    assert filed(folder) == ["First"] and agent.act("longhorizon_status").result["total"] == 2


def test_an_item_from_the_future_has_no_age(folder):
    save(folder, foreign(1, openedAt=2_000_000_000_000))
    assert folder.agent().read().to_agent.endswith("oldest 0.0d")
