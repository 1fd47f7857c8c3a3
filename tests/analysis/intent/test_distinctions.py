"""Pairs of texts that differ in little but their meaning."""

import re

import pytest

from batonpass.analysis import intent
from batonpass.analysis.intent import Control, Reply, read_message
from batonpass.analysis.intent.text import any_of


@pytest.mark.parametrize(
    ("field", "text", "value"),
    [
        ("trigger", "能帮我一口气做完吗", True),
        ("trigger", "一口气做完这个功能", True),
        ("trigger", "长跑模式这个功能先留着", False),
        ("trigger", "剩下的由你持续执行", True),
        ("trigger", "剩下的由脚本持续执行", False),
        ("trigger", "turn on marathon mode", True),
        ("trigger", "in marathon mode, fix the importer", True),
        ("trigger", "they stay in marathon mode", False),
        ("trigger", "    fix it in one go", True),
        ("trigger", "See below\n    fix it in one go", False),
        ("trigger", "do\tit  in   one go", True),
        ("trigger", "it does not work\rfix it in one go", True),
        ("trigger", "```\nlog\n```fix it in one go", True),
        ("circling", "别再打转了", True),
        ("circling", "不要换思路", False),
        ("circling", "没进展的话告诉我", False),
        ("circling", "Ann said there was no progress", False),
        ("consent", "don't continue automatically", False),
        ("consent", "continue automatically", None),
        ("consent", "stop the server and enable auto handoff", True),
        ("consent", "快停止的话自动接续", True),
        ("consent", "它又自动接续了", None),
        ("consent", "现在自动接续了", None),
        ("consent", "不要自动接续了", False),
        ("control", "ok thanks, please resume the marathon", Control.RESUME_MARATHON),
        ("control", "resume line ```orders```", None),
        ("control", "lets pause", Control.PAUSE),
        ("reply", "ok, please continue, thanks", Reply.CONFIRM),
        ("reply", "没问题，就开始吧", Reply.CONFIRM),
        ("reply", "没问题就开始吧", Reply.UNCLEAR),
        ("reply", "我觉得可以", Reply.CONFIRM),
        ("reply", "yes, and continue automatically", Reply.CONFIRM),
        ("reply", "确认，自动继续", Reply.CONFIRM),
        ("pleasantry", "ok then, thanks, bye", True),
        ("scope", "Scope: src\r\nScope: docs\r\n", ("src", "docs")),
        ("scope", "Scope:\nsrc\ndocs are fine", ("src",)),
        ("scope", "（范围：src）", ("src",)),
        ("acceptance", "Acceptance: it runs.\r\nThanks", ("it runs",)),
        ("language", "looks good", ""),
        ("language", "that looks good", "en"),
        ("language", "このテストを直して", ""),
        ("language", "rename 参考文献列表 too", "zh"),
        ("language", "rename 参考文献表 too", "en"),
    ],
)
def test_a_message(field, text, value):
    assert getattr(read_message(text), field) == value


def test_only_the_ends_of_a_message_full_of_mentions_count():
    chatter = "Ann said marathon mode. " * 60
    assert read_message(f"{chatter}{chatter}Do it in marathon mode.").trigger
    assert not read_message(f"{chatter}Do it in marathon mode. {chatter}").trigger


@pytest.mark.parametrize(
    ("text", "promise"),
    [
        ("新会话的消耗更低", True),
        ("新会话的消耗并不更低", False),
        ("新会话未必省钱", False),
        ("Will a new session save tokens?", False),
        ("A new session saves tokens. Shall I?", True),
        ("The cache saves tokens. Next comes a new session.", False),
    ],
)
def test_a_promise_of_savings(text, promise):
    assert intent.promises_savings(text) is promise


def test_a_long_text_is_vague_only_if_it_has_no_word():
    assert intent.is_vague("try " * 250 + " ") and intent.is_vague("." * 1001)
    assert not intent.is_vague("try " * 251)


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("the cache isn't stale", "the cache is not stale", True),
        ("clear cache, restart server", "restart server, clear cache", True),
        ("try again", "Try  again", True),
        ("try again", "once more", False),
    ],
)
def test_the_same_idea(a, b, same):
    assert intent.same_idea(a, b) is same


@pytest.mark.parametrize(
    ("a", "b", "share"),
    [
        ("a", "a b c", 1 / 2),
        ("a b", "b a", 1 / 2),
        ("a b c", "a b d", (2 / 3 + 1 / 2) / 2),
        ("…", " … ", 1),
        ("…", "!", 0),
    ],
)
def test_similarity_is_the_mean_share_of_words_and_of_pairs(a, b, share):
    assert intent.similarity(a, b) == pytest.approx(share)


def test_long_texts_are_compared_by_their_ends():
    end = "ab " * 1000
    assert intent.similarity(f"{end}one {end}", f"{end}other {end}") == 1
    assert intent.similarity(f"{end}one {end[:-4]}", f"{end}two {end[:-4]}") < 1


def test_any_of_joins_its_lines_and_matches_latin_only_as_whole_words():
    pattern = any_of("""
        go|暂停
        |set it aside""")
    assert re.findall(pattern, "ago, go暂停ed, going, set it aside") == ["go", "暂停", "set it aside"]
