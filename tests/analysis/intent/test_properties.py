from hypothesis import example, given, settings
from hypothesis import strategies as st

from batonpass.analysis import intent
from batonpass.analysis.intent import Control, Intent, Reply, read_message
from batonpass.analysis.secrets import mask_secrets

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)

YESES = [
    "ok",
    "yes",
    "go ahead",
    "looks good",
    "continue",
    "confirm",
    "好的",
    "可以",
    "确认",
    "没问题",
    "继续",
    "执行",
    "👍",
]
QUALIFIERS = [
    *("not", "no", "don't", "never", "不", "别", "不要", "没", "未", "👎"),
    *("if it passes", "unless", "but", "later", "wait", "maybe", "如果", "但是", "等等", "先", "除非", "明天"),
    *("?", "？", "why", "is it", "吗", "呢", "是否"),
]
PIECES = [
    *YESES,
    *QUALIFIERS,
    *(
        "长跑模式",
        "in one go",
        "自动接续",
        "打转",
        "接续",
        "resume line",
        "范围：",
        "Scope:",
        "验收：",
        "第",
        "暂停",
        "新会话",
    ),
    *("```", '"', "“", "\n", " ", ",", "。", "- ", "(", "{", "\\", "²", "ß", "\u0301", "\x00", "\ud800"),
    *("API_KEY=", "--token=", "://a:", "@b", "Bearer ", "Ab1" * 12, "ghp_", "'", "password: "),
]

anything = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map("".join)
yeses = st.lists(st.sampled_from(YESES), min_size=1, max_size=3)
breaks = st.sampled_from([", ", "，", "! ", "\n"])
gaps = breaks | st.just(" ")


@seeded
@given(yeses, breaks, st.sampled_from([str, str.upper, str.title]))
def test_yeses_add_up_to_a_yes(parts, gap, case):
    assert read_message(case(gap.join(parts))).reply is Reply.CONFIRM


@seeded
@given(yeses, st.sampled_from(QUALIFIERS), st.integers(0, 3), gaps)
def test_a_qualified_yes_never_confirms(parts, qualifier, position, gap):
    assert read_message(gap.join([*parts[:position], qualifier, *parts[position:]])).reply is not Reply.CONFIRM


@seeded
@given(*[st.sampled_from(["可以", "确认", "没问题", "通过", "行", "继续", "执行"])] * 2)
def test_a_yes_that_is_a_condition_never_confirms(condition, order):
    assert read_message(f"{condition}就{order}").reply is not Reply.CONFIRM


@seeded
@given(anything)
def test_any_text_gets_a_consistent_reading(text):
    intent = read_message(text)
    assert intent.target in text
    assert not (intent.control and intent.stop_word)
    if intent.reply is Reply.CONFIRM or intent.control not in (None, Control.PAUSE):
        assert intent.bare and not intent.stop_word and not intent.complains


@seeded
@given(anything)
@example("接续 dedup")
@example("ok")
def test_a_code_block_asks_for_nothing(text):
    intent = read_message(f"```\n{text.replace('`', '')}\n```")
    assert intent == Intent()


@seeded
@given(anything, anything)
def test_comparisons_take_any_text(a, b):
    assert 0 <= intent.similarity(a, b) == intent.similarity(b, a) <= intent.similarity(a, a) == 1
    assert intent.same_idea(a, a) and intent.same_idea(a, b) == intent.same_idea(b, a)
    for judge in (intent.is_vague, intent.is_actionable, intent.is_undecided, intent.promises_savings):
        assert judge(a) is judge(f"{a} ")


@seeded
@given(anything)
def test_masking_twice_changes_nothing(text):
    masked = mask_secrets(text)
    assert mask_secrets(masked) == masked
