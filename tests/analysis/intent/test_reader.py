import tomllib
from pathlib import Path

import pytest

from batonpass.analysis.intent import Control, Intent, Reply, read_message

GROUPS = {
    f"{batch.stem}-{label}": group
    for batch in sorted(Path(__file__).with_name("messages").glob("*.toml"))
    for label, group in tomllib.loads(batch.read_text(encoding="utf-8")).items()
}


@pytest.mark.parametrize("name", GROUPS)
def test_labelled_messages(name):
    expected = {field: None if value == "none" else value for field, value in GROUPS[name]["expect"].items()}
    read = {text: {field: getattr(read_message(text), field) for field in expected} for text in GROUPS[name]["texts"]}
    assert {text: fields for text, fields in read.items() if fields != expected} == {}


def test_nothing_but_a_yes_confirms():
    others = [text for group in GROUPS.values() if group["expect"].get("reply") != "confirm" for text in group["texts"]]
    assert len(others) > 300
    assert [text for text in others if read_message(text).reply is Reply.CONFIRM] == []


@pytest.mark.parametrize("text", ["Good start.", "confirm it's ok", "confirm that works", "确认计划没问题"])
def test_agreeable_words_that_add_up_to_no_yes(text):
    assert read_message(text).reply is Reply.UNCLEAR


@pytest.mark.parametrize("text", ["", " \n", "。", "\ufeff"])
def test_an_empty_message_says_nothing(text):
    assert read_message(text) == Intent()


@pytest.mark.parametrize(
    ("text", "control", "target"),
    [
        ("接续 dedup", Control.RESUME_LINE, "dedup"),
        ("请接續：「文獻 去重」吧", Control.RESUME_LINE, "文獻 去重"),
        ("接续文献去重", Control.RESUME_LINE, "文献去重"),
        ("接续 旧的接口", Control.RESUME_LINE, "旧的接口"),
        ("Resume line API  Docs.", Control.RESUME_LINE, "API  Docs"),
        ('resume line "what now, v2?"', Control.RESUME_LINE, "what now, v2?"),
        ("resume line v1.2, please", Control.RESUME_LINE, "v1.2"),
        ("resume line after-sales", Control.RESUME_LINE, "after-sales"),
        ("resume line buy-now", Control.RESUME_LINE, "buy-now"),
        ("`resume line dedup`", Control.RESUME_LINE, "dedup"),
        ("接续 继续上次任务", Control.RESUME_LINE, "继续上次任务"),
        ("接续", Control.RESUME_LINE, ""),
        ("按长跑模式续跑。", Control.RESUME_MARATHON, ""),
        ("按长跑模式续跑 .marathon-文献去重优.json", Control.RESUME_MARATHON, ".marathon-文献去重优.json"),
        ("resume the marathon: Remove", Control.RESUME_MARATHON, "Remove"),
    ],
)
def test_a_resume_phrase_keeps_the_name_as_typed(text, control, target):
    intent = read_message(text)
    assert (intent.control, intent.target, intent.trigger) == (control, target, False)


@pytest.mark.parametrize(
    ("text", "choice"),
    [("2", 2), ("２。", 2), ("第二个", 2), ("选 3", 3), ("#1", 1), ("the second one", 2), ("2 tests fail", None)],
)
def test_choice(text, choice):
    assert read_message(text).choice == choice


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("按长跑模式做：整理\n范围：src", ("src",)),
        ("按长跑模式做：整理，范围：src、Docs/指南.md，约束：不改接口", ("src", "Docs/指南.md")),
        ("範圍:src 和 tests 目录", ("src", "tests")),
        ("范围：只改 src 目录，不要动 tests", ("src",)),
        ("范围：src，做完告诉我", ("src",)),
        ("范围：论文，参考文献", ("论文", "参考文献")),
        ("范围：整个项目", (".",)),
        ("范围：.", (".",)),
        ("范围：src tests", ("src", "tests")),
        ("好的，但范围换成 docs", ("docs",)),
        ("change the scope to docs and README.md.", ("docs", "README.md")),
        ("Do it in one go. Scope: src/**/*.py, `My Notes`. Acceptance: tests pass", ("src/**/*.py", "My Notes")),
        ("Scope: src/{a,b}.py, app/(auth)/page.tsx", ("src/{a,b}.py", "app/(auth)/page.tsx")),
        ("Scope: src (not the tests)", ("src",)),
        ("Scope: src, let me know when done", ("src",)),
        ("**Scope:**\r\n- src\r\n- tests/unit\r\n\r\nThanks", ("src", "tests/unit")),
        ("Out of scope: docs", ()),
        ("取值范围：1 到 10", ()),
        ("不要把范围换成 docs", ()),
        ("don't change the scope to docs", ()),
        ("```yaml\nscope: global\n```", ()),
    ],
)
def test_scope(text, scope):
    assert read_message(text).scope == scope


@pytest.mark.parametrize("text", ["范围加上 docs", "ok, but add docs to the scope"])
def test_adding_to_the_scope_does_not_replace_it(text):
    intent = read_message(text)
    assert (intent.reply, intent.scope, intent.scope_added) == (Reply.ADJUST, (), ("docs",))


@pytest.mark.parametrize(
    ("text", "constraints", "acceptance"),
    [
        ("约束：不改接口；不加依赖\n验收：pytest -q 通过。", ("不改接口", "不加依赖"), ("pytest -q 通过",)),
        ("约束：无 验收标准：测试通过 优先级：稳健", (), ("测试通过",)),
        ("Constraints: no new deps. Acceptance: ruff check .", ("no new deps",), ("ruff check .",)),
        ("Acceptance criteria:\n1. `make test` passes\n2. No warnings", (), ("`make test` passes", "No warnings")),
    ],
)
def test_constraints_and_acceptance(text, constraints, acceptance):
    intent = read_message(text)
    assert (intent.constraints, intent.acceptance) == (constraints, acceptance)


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        (
            "zh",
            [
                "确认",
                "把 loadUserConfig rename 成 load_config",
                "fix 一下 src/a.py",
                "It says file is not found 怎么办",
            ],
        ),
        ("zh", ["报错了\n```\nThe file is not in the path\n```", "接续 dedup", "修改src/a.py里的函数"]),
        ("en", ["Fix the typo", "Rename 文献 to references", "Open the docs/指南.md", "Looks good, go ahead."]),
        ("en", ["resume the marathon", "Remove duplicate references", "Add unit tests"]),
        ("", ["ok", "go ahead", "continue", "src/a.py", "docs/指南.md", "42", "git status", "pytest -k the_a", "👍"]),
        ("", ["```\nfor a in b: pass\n```", "make test", "git commit -m fix", "resume line dedup"]),
    ],
)
def test_language(language, texts):
    assert {text: read_message(text).language for text in texts} == dict.fromkeys(texts, language)


def test_bare_messages_state_no_task():
    bare = ["好的", "thanks", "暂停", "请自动接续", "按长跑模式做", "换个思路吧", "use marathon mode", "接续 dedup"]
    tasks = [
        "按长跑模式做：整理 src",
        "整理文献，请自动接续",
        "换个思路，用标题作键",
        "Fix the typo",
        "一口气把测试做完",
    ]
    assert [text for text in bare + tasks if read_message(text).bare] == bare


def test_a_pleasantry_is_a_plain_yes_or_thanks():
    plain = ["好的", "谢谢", "收到，辛苦了", "ok thanks", "Got it", "🙏"]
    others = ["继续", "no thanks", "thanks, now dedupe by title", "想了想，还是按标题去重"]
    assert [text for text in plain + others if read_message(text).pleasantry] == plain


def test_a_request_is_found_after_a_long_paste():
    assert read_message("2026-01-01 10:00:00 INFO started\n" * 5000 + "Fix these errors in one go").trigger


@pytest.mark.parametrize("label", ["Confirm", "确认执行", "Yes, go ahead", "Stop", "调整", "resume line docs", "2"])
@pytest.mark.parametrize("mark", [" (Recommended)", "（推荐）", " [recommended]", "（推薦）\r\n"])
def test_a_recommended_option_reads_as_its_label(label, mark):
    assert read_message(label + mark) == read_message(label)


@pytest.mark.parametrize("text", ["That plan works for me. Proceed.", "Your plan works for us", "that plan looks good"])
def test_saying_that_the_plan_suits_confirms(text):
    assert read_message(text).reply is Reply.CONFIRM


@pytest.mark.parametrize(
    "text",
    [
        *("(Recommended)", "Confirm (not recommended)", "确认执行（不推荐）", "Confirm (Recommended)?", "ok (later)"),
        *("Confirm B1 only (Recommended)", "that plan works for me if B2 goes", "no plan works for me"),
        *("confirm that plan works for me", "confirm your plan works", "confirm the card is correct"),
    ],
)
def test_near_misses_of_those_do_not(text):
    assert read_message(text).reply is not Reply.CONFIRM


@pytest.mark.parametrize(
    "blank",
    [
        "<路径>",
        "‹路径/名称>",
        "‹what, and where›",
        "＜甲；乙＞",
        "<a> [optional] / [mine]",
        "`<dir>/<file>`",
        "<>",
        "<e.g. src/api>",
        "<files/folders>",
        "…",
        "……",
    ],
)
def test_a_placeholder_gives_nothing(blank):
    intent = read_message(f"范围：{blank}\n约束：{blank}\nAcceptance:\n- {blank}\n\nadd {blank} to the scope")
    assert (intent.scope, intent.scope_added, intent.constraints, intent.acceptance) == ((), (), (), ())


@pytest.mark.parametrize(
    ("text", "field", "given"),
    [
        ("Scope: <folders>\n\nScope: src", "scope", ("src",)),
        ("Scope: <folders>\nchange the scope to docs", "scope", ("docs",)),
        ("Scope: src, <more, if any>, lib/<name>.py", "scope", ("src", "lib/*.py")),
        ("范围换成…、验收改成…\n范围：src、…", "scope", ("src",)),
        ("可以说：范围改为…、验收改为…", "scope", ()),
        ("Scope: src/v<N>", "scope", ("src/v*",)),
        ("Scope: <src/api>", "scope", ("src/api",)),
        ("Constraints: <do not touch auth.py>", "constraints", ("do not touch auth.py",)),
        ("约束：不改接口；<其他>", "constraints", ("不改接口",)),
        ("Constraints: no <div> in List<T>", "constraints", ("no <div> in List<T>",)),
        ("Acceptance: <200 ms at >5 rps", "acceptance", ("<200 ms at >5 rps",)),
    ],
)
def test_what_stands_beside_a_placeholder_is_kept(text, field, given):
    assert getattr(read_message(text), field) == given
