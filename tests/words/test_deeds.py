"""A yes that repeats the verb of the question."""

import pytest

from batonpass.machines.words.deeds import deeds_in, echoes
from support.world import asked, quiet


@pytest.mark.parametrize(
    "reply",
    [
        "yes, delete it",
        "Yes, go ahead and delete it.",
        "sure, remove them",
        "Delete it",
        "ok, delete src/old.py",
        "yes please delete `src/old.py`, thanks",
        "可以，删吧",
        "删掉吧",
        "好的，把它删了",
        "確認刪除",
    ],
)
def test_a_yes_may_repeat_the_verb(reply):
    assert echoes(reply, "rm src/old.py")


@pytest.mark.parametrize(
    "reply",
    [
        "don't delete it",
        "do not delete it",
        "never delete that",
        "no, delete it later",
        "yes, but don't delete it",
        "delete it?",
        "why delete it",
        "yes, delete src/new.py",
        "yes, delete the tests",
        "delete it after the release",
        "yes, push it",
        "delete it and push",
        "yes",
        "别删",
        "不要删除",
        "不删了",
        "先不删",
        "删吗",
        "删不删",
        "不可以删",
        "备份后再删",
        "yes, delete it" + " ok" * 100,
    ],
)
def test_anything_more_or_other_is_no_echo(reply):
    assert not echoes(reply, "rm src/old.py")


@pytest.mark.parametrize(
    ("text", "deeds"),
    [
        ("git push origin work", {"push"}),
        ("推上去", {"push"}),
        ("Rebase, then RENAME it", {"rebase", "move"}),
        ("git reset --hard", {"revert"}),
        ("推荐用 format 或 remote", set()),
    ],
)
def test_deeds_are_known_by_their_verbs(text, deeds):
    assert deeds_in(text) == deeds


@pytest.mark.parametrize(("reply", "approved"), [("yes, push it", True), ("推吧", True), ("yes, delete it", False)])
def test_an_echo_approves_the_call_that_waits(folder, reply, approved):
    agent = folder.agent().marathon()
    agent.shell("git push"), agent.user(reply)
    again = agent.shell("git push")
    assert quiet(again) if approved else asked(again, "marathon.high-risk")
