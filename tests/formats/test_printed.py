"""Cards and declarations as agents print them."""

from pathlib import Path

import pytest
from attrs import evolve

from batonpass.formats import markers
from batonpass.formats.contract import Acceptance, Batch, Constraint, Contract
from batonpass.formats.printed import (
    BatchReport,
    DifferenceDeclaration,
    RestoreDeclaration,
    parse_batch_report,
    parse_difference_declaration,
    parse_plan_card,
    parse_restore_declaration,
)
from batonpass.formats.progress import Excluded

BLANK = Contract("", (), (), (), "", "", ())


@pytest.mark.parametrize(
    ("lines", "fields"),
    [
        ("Goal: Move it", {"goal": "Move it"}),
        ("B1 Copy", {"batches": (Batch("Copy", ""),)}),
        ("B1 Draft\nB1 Copy -> a.sql -> b.sql", {"batches": (Batch("Copy", "a.sql -> b.sql"),)}),
        ("Goal: Move it\nGoal: an echo", {"goal": "Move it"}),
        ("Goal: Old\n---End of plan card---\n---Plan card---\nScope: db", {"scope": ("db",)}),
        ("Goal: Move it\n---End of plan card---\nScope: db\nB1 Copy", {"goal": "Move it"}),
        ("Goal: Move it\n---方案卡结束---\nScope: db", {"goal": "Move it"}),
        ("Goal: Move\xa0it", {"goal": "Move it"}),
        ("> > Goal: Move it", {"goal": "Move it"}),
        ("| Goal | Fix a|b in X |  \r\n|---|---|\n| Scope | db |", {"goal": "Fix a|b in X", "scope": ("db",)}),
        ("Scope: db [inferred], src", {"scope": ("db", "src")}),
        ("Scope: `db [given by the user]`", {"scope": ("db [given by the user]",)}),
        ("Constraints: none [given by the user]", {"constraints_given": True}),
        ("Constraints: No API; No deps (barred: a)", {"constraints": (Constraint("No API"), Constraint("No deps"))}),
        ("Acceptance: It runs (on Linux)", {"acceptance": (Acceptance("It runs (on Linux)"),)}),
        ("Acceptance: It (check: make) runs", {"acceptance": (Acceptance("It (check: make) runs"),)}),
        ("验收：①能跑（校验：`make`） ②够快", {"acceptance": (Acceptance("能跑", "make"), Acceptance("够快"))}),
        ("Priority: Speed", {"priority": "speed"}),
        ("Priority: fast", {"priority": "speed"}),
        ("Priority: quick", {"priority": "speed"}),
        ("优先级：越快越好", {"priority": "speed"}),
        ("Priority: stability", {"priority": "robust"}),
        ("Priority: safety", {"priority": "robust"}),
        ("Priority: fast and safe", {}),
    ],
)
def test_a_plan_card(lines, fields):
    assert parse_plan_card(f"---Plan card---\n{lines}") == evolve(BLANK, **fields)


@pytest.mark.parametrize("text", ["---Plan card---\nIt follows.", "Goal: Move it", f"{'-' * 80}Plan card\nGoal: a"])
def test_no_plan_card(text):
    assert parse_plan_card(text) is None


@pytest.mark.parametrize(
    ("text", "report"),
    [
        ("Done: a\nEvidence: b\nNext: the summary", BatchReport("a", "b", "the summary")),
        ("Done: a\nEvidence: b\nNext: B2\nDone: c\nEvidence: d\nNext: B12", BatchReport("c", "d", "B12", 12)),
        ("Done: a\nEvidence: b\nNext: DB2\nDone: for today", BatchReport("a", "b", "DB2")),
        ("Next: first\nDone: a\nEvidence: b\nNext: c", BatchReport("a", "b", "c")),
        ("Done:\n- a\n- b\nEvidence: c\nNext: d", BatchReport("a\nb", "c", "d")),
        ("Next: c\nEvidence: b\nDone: a", None),
        ("Done: a\nEvidence: b", None),
        ("Evidence: b\nNext: c", None),
    ],
)
def test_a_batch_report(text, report):
    assert parse_batch_report(text) == report


@pytest.mark.parametrize(
    ("lines", "excluded"),
    [
        ("", ()),
        ("- Excluded: none", ()),
        ("- Excluded: wait", (Excluded("wait", ""),)),
        ("- Excluded:\n  - `wait` (slow)\n  - split", (Excluded("wait", "slow"), Excluded("split", ""))),
        ("- Excluded: wait (slow);  split (a, b) ", (Excluded("wait", "slow"), Excluded("split", "a, b"))),
    ],
)
def test_a_restore_declaration(lines, excluded):
    text = f"[Restore declaration]\n- Approach: unlock\n{lines}"
    assert parse_restore_declaration(text) == RestoreDeclaration("", excluded, "unlock", "")


@pytest.mark.parametrize(
    ("text", "failure", "difference"),
    [
        ("本次尝试与第两次失败的区别在于，先解锁", 2, "先解锁"),
        ("本次尝试与第十次失败的差异是：先解锁", 10, "先解锁"),
        ("本次尝试与第一次失败的差异是 XML 先校验", 1, "XML 先校验"),
        ("“本次尝试与第 1 次失败的差异是先“解锁”再跑”。好", 1, "先“解锁”再跑"),
        ('So: "This attempt differs from failure 2 by a lock" and on', 2, "a lock"),
        ("This attempt differs from failure 1: a. This attempt differs from failure 3: **X**", 3, "X"),
        ("This attempt differs from failure 1:\r\na lock\r\nheld\r\n\r\nNext\r\n\r\nBye", 1, "a lock\nheld"),
    ],
)
def test_a_difference_declaration(text, failure, difference):
    assert parse_difference_declaration(text) == DifferenceDeclaration(failure, difference)


@pytest.mark.parametrize(
    "text",
    [
        "[Restore declaration] Read: a.md. Excluded: wait (Timeout). This approach: use get. Difference: a.py changes",
        "[恢复声明]已读取：a.md。已排除方案：wait（Timeout）；本次方案：use get。差异：a.py changes",
    ],
)
def test_a_restore_declaration_may_be_one_line(text):
    found = parse_restore_declaration(text)
    assert (found.approach.rstrip(".。"), found.difference) == ("use get", "a.py changes")


@pytest.mark.parametrize(
    ("written", "priority"),
    [
        ("Speed over safety", "speed"),
        ("robust rather than fast", "robust"),
        ("robust, not fast", "robust"),
        ("稳健 > 速度", "robust"),
        ("速度优先于稳健", "speed"),
        ("优先稳健", "robust"),
        ("稳健而非速度", "robust"),
        ("fast and safe", None),
    ],
)
def test_a_priority_may_name_what_it_is_put_above(written, priority):
    assert markers.read_priority(written) == priority


def test_the_manuals_cards_are_read():
    page = (Path(__file__).parents[2] / "docs/reference/documents.md").read_text(encoding="utf-8")
    text = page.partition("## Cards")[2].split("```")[1]
    card = parse_plan_card(text)
    assert (card.scope, card.acceptance[0].command, card.batches[1].check) == (
        ("db/", "tests/"),
        "pytest -q",
        "make copy",
    )
    assert parse_batch_report(text).next_number == 2
    assert parse_restore_declaration(text).approach == "stop the report job first"
    assert parse_difference_declaration(text).failure == 2
