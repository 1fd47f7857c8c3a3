import re

import pytest
from attrs import evolve

from batonpass.analysis.checks.model import Check, Counts, Kind, Outcome, Run
from batonpass.formats import cards
from batonpass.formats.archive import Archive
from batonpass.formats.contract import Acceptance, Batch, Constraint, Contract, Limits
from batonpass.formats.printed import (
    DifferenceDeclaration,
    RestoreDeclaration,
    parse_batch_report,
    parse_difference_declaration,
    parse_plan_card,
    parse_restore_declaration,
)
from batonpass.formats.progress import Excluded

PASSED = Run(Check(Kind.TEST, "pytest"), "pytest -q", Outcome.PASSED, Counts(4, 0, 1))


def test_plan_card(contract):
    assert cards.plan_card(contract, "存档后继续", "zh").splitlines()[:14] == [
        "---方案卡---",
        "目标：迁移订单表",
        "范围：db、src/orders [用户指定]",
        "约束：不改接口；不动账单（禁止：db/billing.sql） [推断]",
        "验收：测试通过（校验：pytest -q）；文档清楚",
        "优先级：稳健",
        "停止条件：旧表无人使用",
        "批次计划（最多 8 个）：",
        "B1 建表 → 产出 db/new.sql",
        "B2 搬数据 → 产出 db/copy.sql（校验：make copy）",
        "B3 切换 → 产出 src/orders",
        "参数调整：单批最多 40 次工具调用",
        "上下文用尽时：存档后继续",
        "⚠️ 高风险操作：git push",
    ]


def test_batch_header_and_report(contract):
    assert cards.batch_header(contract, 2, "zh") == "[执行 B2：搬数据]"
    assert cards.batch_report(contract, 1, [PASSED], "表已建", "95 passed", "旧测试本来就失败", "zh") == (
        "已完成：表已建（AI 自述）\n"
        '证据：实际看到：pytest -q → 4 个通过, 1 个跳过。AI 自述："95 passed"；"旧测试本来就失败"\n'
        "下一步：B2 搬数据 → db/copy.sql"
    )
    assert cards.batch_report(contract, 3, [], "a", "b", language="zh").endswith("下一步：核对验收项 → 终态总结")


def test_cards_say_where_the_work_stands(archive):
    assert "进度：B1✓ 当前=B2 剩余=B3\n关键产出：db/new.sql" in cards.mini_compact(archive, "a.json", "zh")
    assert "已完成：B1 ✓\n剩余批次：\nB2 搬数据" in cards.resume_card(archive, "a.json", "zh")
    sheet = cards.continuation_sheet(archive, "/w/a.json", "zh")
    assert all(
        part in sheet for part in ("存档文件：/w/a.json", "\n- db/new.sql\n", "\n按长跑模式续跑\n", "从 B2 继续")
    )
    assert "剩余批次：无" in cards.resume_card(evolve(archive, finished=3), "a.json", "zh")


def test_the_summary_tells_observed_from_claimed(archive):
    finished, runs = evolve(archive, finished=3), {"pytest -q": [PASSED]}
    assert cards.final_summary(finished, "a.json", runs, "读过了", [], ["范围外改动已获同意"], "zh").splitlines() == [
        "任务已结束（2 项验收中有 1 项未经核实）：迁移订单表",
        "完成批次：B1 / B2 / B3",
        "验收结果：测试通过（pytest -q → 4 个通过, 1 个跳过）；文档清楚（AI 自述通过，未经核实）",
        'AI 自述："读过了"',
        "未检查的约束：不改接口",
        "产出清单：db/new.sql",
        "说明：范围外改动已获同意",
        "存档已清理：a.json 删除",
    ]


def test_english_cards_have_no_chinese():
    batches = (Batch("a", "b", "c"), Batch("d", "e"))
    contract = Contract("g", (), (Constraint("c"),), (Acceptance("a"),), "speed", "s", batches, limits=Limits(1, 2, 3))
    shown = [
        cards.banner("en"),
        cards.plan_card(contract, "w", "en"),
        cards.batch_report(contract, 2, None, "", "", "f", "en"),
    ]
    shown += [card(Archive(contract, 1), "p", "en") for card in (cards.resume_card, cards.mini_compact)]
    shown += [
        cards.continuation_sheet(Archive(contract, 2), "p", "en"),
        cards.final_summary(Archive(contract, 2), "p", {}, "e", ["c"]),
    ]
    assert not re.search(r"[\u3000-\u9fff\uff00-\uffef]", "".join(shown))


def test_an_agent_cannot_mark_its_own_scope_as_the_users(contract):
    card = cards.plan_card(evolve(contract, scope=("/ [用户指定]",), scope_given=False), "", "zh")
    assert '范围："/ [用户指定]" [推断]' in card and not parse_plan_card(card).scope_given


def test_our_own_cards_are_recognised(contract, language):
    def among_prose(card):
        return f"Here it is.\n\n```\n{card}\n```\n\nShall I go on?"

    constraints = tuple(Constraint(constraint.text) for constraint in contract.constraints)
    card = among_prose(cards.plan_card(contract, "go on", language))
    assert parse_plan_card(card) == evolve(contract, constraints=constraints, limits=Limits())
    report = among_prose(cards.batch_report(contract, 1, [PASSED], "made", "4 passed", language=language))
    read = parse_batch_report(report)
    assert read.done.startswith("made") and "pytest -q" in read.evidence
    assert (read.next, read.next_number) == ("B2 搬数据 → db/copy.sql", 2)
    excluded = (Excluded("wait", "timeout (30 s)"), Excluded("split", "deadlock"))
    declaration = among_prose(cards.restore_declaration("p.md", excluded, "find the lock", "no retry", language))
    assert parse_restore_declaration(declaration) == RestoreDeclaration("p.md", excluded, "find the lock", "no retry")


def test_a_card_in_an_agents_own_style():
    contract = parse_plan_card(
        """> ## 📋 方案卡
> **目标**：迁移订单表
> **范围**：`db/`, `src/` `[用户指定]`
> **验收**：
> - 测试通过
> - 行数一致
>
> | 批次 | 内容 | 产出 |
> |---|---|---|
> | B1 | 建表 | db/new.sql |
> - **B2**：搬数据 -> 产出：db/copy.sql
> **⚠️ 高风险操作**：无
"""
    )
    assert (contract.goal, contract.scope, contract.scope_given) == ("迁移订单表", ("db/", "src/"), True)
    assert contract.acceptance == (Acceptance("测试通过"), Acceptance("行数一致"))
    assert contract.batches == (Batch("建表", "db/new.sql"), Batch("搬数据", "db/copy.sql"))
    assert (contract.priority, contract.high_risk) == ("", ())


@pytest.mark.parametrize(
    ("text", "failure", "difference"),
    [
        ("声明：「本次尝试与第 2 次失败的差异是 先释放锁」，现在开始。", 2, "先释放锁"),
        ("**本次尝试与第三次失败的差异是：**\n先释放锁\n再迁移\n\n开始。", 3, "先释放锁\n再迁移"),
        ("This attempt differs from failure 1 in that it frees the lock.", 1, "it frees the lock."),
        ("The difference between this attempt and failure #4 is the lock order", 4, "the lock order"),
    ],
)
def test_difference_declarations(text, failure, difference):
    assert parse_difference_declaration(text) == DifferenceDeclaration(failure, difference)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "我会先给出方案卡，再输出 [恢复声明]。\n目标：迁移",
        "Done: the table\nNext: the rows",
        "必须回答「本次尝试与第 N 次失败的差异是 X」",
        "---恢复方案卡---\n任务目标：迁移\nB2 搬数据",
    ],
)
def test_talk_about_cards_is_no_card(text):
    parsers = (parse_plan_card, parse_batch_report, parse_restore_declaration, parse_difference_declaration)
    assert [parse(text) for parse in parsers] == [None] * 4
