"""A yes that repeats the verb of the question."""

import pytest

from batonpass.analysis.commands import agrees_to
from batonpass.analysis.intent.deeds import deeds_in, read_echo
from batonpass.analysis.paths import Place
from batonpass.analysis.shell import classify
from support.world import asked, quiet


def echoes(reply, command):
    echo = read_echo(reply)
    return echo is not None and agrees_to(echo, classify(command, Place("/w", home="/home/me")))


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
        "Yes, you can delete it",
        "yes delete that file",
        "yes, delete old.py",
        "yes, delete ./src/old.py",
        "删除这个文件吧",
        "删除 src/old.py 吧",
        "删了吧",
        "删吧删吧",
        "可以删了",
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
        "ok, deleted",
        "removed it, continue",
        "删掉了，继续",
        "删除 src/old.py 了",
        "ok, drop it",
        "yes, delete lib/old.py",
        "yes, delete it" + " ok" * 100,
    ],
)
def test_anything_more_or_other_is_no_echo(reply):
    assert not echoes(reply, "rm src/old.py")


@pytest.mark.parametrize(
    ("command", "short", "whole"),
    [
        ("rm src/a.py src/b.py", "yes, delete src/a.py", "yes, delete src/a.py and src/b.py"),
        ("rm src/a.py src/b.py", "删除 src/a.py", "删除 a.py、b.py"),
        ("rm src/old.py && git push", "yes, delete it", "delete it and push"),
        ("git reset --hard && git push -f origin work", "push it", "yes, reset and push"),
        ("cp src/a.py src/a.bak && rm src/a.py", "delete src/a.bak", "delete src/a.py"),
        ("git clean -fd", "delete src/a.py", "yes, clean up"),
        ("rm src/reset.py", "yes, revert it", "delete src/reset.py"),
        ("git push origin fix/remove-cache", "delete it", "push it"),
        ("git commit -m 'remove dead code' && git push", "删掉", "推上去"),
        ("git reset --hard", "撤销", "好的，撤销"),
        ("git checkout -- src/a.py", "discard that", "yes, discard that"),
        ("git branch -D old", "yes, push it", "yes, delete it"),
        ("git rebase main", "yes, push it", "yes, rebase"),
        ("mv a.db b.db", "delete it", "rename it"),
    ],
)
def test_an_echo_must_cover_all_that_is_at_stake(command, short, whole):
    assert (echoes(short, command), echoes(whole, command)) == (False, True)


@pytest.mark.parametrize(
    "command", ["git filter-branch && git push", "git config --global a b && git push", "echo a > docs/push.md"]
)
def test_what_has_no_verb_needs_a_plain_yes(command):
    assert not echoes("yes, push it", command)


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
