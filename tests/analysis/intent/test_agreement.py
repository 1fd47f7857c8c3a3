"""Agreeable words are a yes only in the orders in which people say yes."""

from itertools import product

import pytest

from batonpass.analysis.intent import Control, Reply, read_echo, read_message

REQUESTS = ["please {}", "{} please", "{}, please", "please, {}", "ok please {}", "ok, please, {}", "just {}", "now {}"]
REQUESTS += ["go ahead and {}", "{}, then proceed", "start, then {}", "{} that works"]
COURTESY = [
    "please",
    "now",
    "then",
    "just",
    "oh",
    "thanks",
    "to me",
    "请",
    "麻烦",
    "给我",
    "现在",
    "方案",
    "我看",
    "啊",
]
LOOSE_ENDS = ["and", "just", "oh", "请", "麻烦", "给我", "帮我", "那", "那就", "快", "你的计划", "我觉得", "这样"]


def confirming(texts):
    return [text for text in texts if read_message(text).reply is Reply.CONFIRM]


def test_a_request_to_check_or_fix_is_no_yes():
    english = [form.format(verb) for form, verb in product(REQUESTS, ["correct", "confirm", "approve", "accept"])]
    chinese = map(
        "".join, product(["请", "麻烦", "帮我", "继续", "开始", "感谢", "辛苦"], ["确认", "确定", "批准", "同意"])
    )
    assert confirming([*english, *chinese]) == []


def test_a_polite_refusal_or_a_sneer_is_no_yes():
    assert confirming(["it's fine, thanks", "that's ok thanks", "啊对对对"]) == []


def test_courtesy_alone_is_no_yes():
    assert confirming(map(" ".join, product(COURTESY, repeat=2))) == []


def test_a_yes_with_a_loose_end_is_none():
    assert confirming(map("".join, product(["ok", "好的", "好", "可以", "继续"], [" ", "，"], LOOSE_ENDS))) == []


def test_a_single_character_may_mean_something_else():
    rest = ["麻烦", "麻烦了", "辛苦", "快", "棒", "可以", "执行", "方案", "这样", "安排", "了解"]
    assert confirming(map("".join, product("好是对可中成", rest))) == []


@pytest.mark.parametrize(
    "reply",
    [
        "please correct, delete it",
        "good move",
        "nice clean up",
        "remove continue",
        "clean start",
        "delete it and confirm",
        "delete it and",
        "好删",
        "请确认删除",
        "删除方案",
        "删除没问题",
        "好麻烦，删吧",
    ],
)
def test_a_verb_among_agreeable_words_is_no_echo(reply):
    assert read_echo(reply) is None


def test_a_picked_option_may_be_an_echo():
    assert read_echo("Yes, delete it (Recommended)").deeds == {"delete"}


@pytest.mark.parametrize(
    ("reply", "approves"),
    [
        ("ok, go ahead and approve the risky steps", True),
        ("好的，批准高风险操作，谢谢", True),
        ("please correct, then approve the risky steps", False),
        ("approve the risky steps and", False),
        ("approve the risky steps...", False),
        ("好麻烦，批准高风险操作", False),
        ("给我方案，批准高风险操作", False),
    ],
)
def test_approving_the_risky_steps_takes_the_same_company_as_a_yes(reply, approves):
    assert (read_message(reply).control is Control.APPROVE_RISKY) is approves


@pytest.mark.parametrize("text", ["Never, ever, hand off automatically", "结果就自动接续", "自动接续功能"])
def test_the_phrase_alone_is_no_consent(text):
    assert not read_message(text).consent
