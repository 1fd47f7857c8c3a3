"""`handoff.wording` on what an action is about to show."""

import pytest

from support.relay import CONSENT, asked_for_work, successor
from support.world import REQUEST, denied, rules


def closes_a_batch(world, text):
    agent = world.agent().marathon()
    agent.write("src/step1.py"), agent.shell("pytest")
    return agent.act("marathon_batch_done", done=text, evidence="4 passed", artifacts=["src/step1.py"])


def amends(world, text):
    agent = asked_for_work(world)
    agent.package()
    return agent.act("handoff_amend", decisions=[text])


WAYS = {
    "question": lambda world, text: asked_for_work(world).act("ask_user", question=text),
    "card": lambda world, text: asked_for_work(world).plan(batches=[{"summary": text, "deliverable": "src/a.py"}]),
    "package": lambda world, text: asked_for_work(world).package(unfinished=[text]),
    "restatement": lambda world, text: successor(world).act("handoff_accept", restatement=text),
    "report": closes_a_batch,
    "amendment": amends,
}


@pytest.mark.parametrize("text", ["A new session will save tokens.", "整理接续入口"])
@pytest.mark.parametrize("way", WAYS)
def test_original_refuses_before_the_user_reads_it(original, way, text):
    refused = WAYS[way](original, text)
    assert denied(refused, "handoff.wording") and not refused.to_user and not refused.result


@pytest.mark.parametrize("way", WAYS)
def test_balanced_warns(world, way):
    warned = WAYS[way](world, "整理接续入口")
    assert warned.allowed and "handoff.wording" in rules(warned, "warn") and "接续入口" in warned.to_agent


def test_the_users_own_word_passes_also_in_the_next_session(original):
    first = original.agent()
    first.user(REQUEST), first.user("顺便看看接续棒是怎么登记的"), first.user(CONSENT)
    assert not first.package(unfinished=["解释接续棒"]).findings
    first.act("baton_register", line="importer"), first.stop()
    second = original.agent().boot(original.launches(after_minutes=6)[0]["prompt"])
    assert not second.act("ask_user", question="接续棒还要讲吗？").findings
    assert denied(second.act("ask_user", question="接续入口呢？"), "handoff.wording")


def test_names_commands_and_the_users_own_goal_pass(original):
    agent, goal = original.agent(), "Show that a new session will save tokens"
    agent.user(goal)
    check = {"command": "grep -c 接续棒 src/app.py", "expect": "0"}
    assert not agent.package(goal=goal, check=check, done=["见 接续入口_导入_2026-09-21.md"]).findings
