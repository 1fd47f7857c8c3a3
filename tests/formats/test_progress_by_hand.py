"""PROGRESS files, one habit of writing at a time."""

import pytest
from attrs import evolve

from batonpass.engine.errors import InputError
from batonpass.formats.progress import Excluded, Progress, locate_progress, parse_progress, render_progress

BLANK = Progress("", "", "", "", 0, "", (), "", "")


def file(front="", goal="", excluded=""):
    return f"{front}\n## Goal\n{goal}\n## Excluded\n{excluded}\n## Hypothesis\n## Next action"


@pytest.mark.parametrize(
    ("front", "fields"),
    [
        ("", {}),
        ("task-id: 'it''s'", {"task": "it's"}),
        ("change-id: “订单”", {"change": "订单"}),
        ('trigger-reason: "a # b" # why', {"trigger": "a # b"}),
        ("task-id: issue#4", {"task": "issue#4"}),
        ("failure-count: 3 times", {"failure_count": 3}),
        ("timestamp: 2026-03-14T09:30Z", {"timestamp": "2026-03-14T09:30Z"}),
        ("timestamp: ２０２６-03-14T09:30", {"timestamp": "2026-03-14T09:30:00"}),
        ("timestamp: 2026-03-14 09:30 UTC+8", {"timestamp": "2026-03-14T09:30:00+08:00"}),
        ("timestamp: 2026/3/4 9:30 CST", {"timestamp": "2026-03-04T09:30:00"}),
        ("timestamp: 2026/3/4 9:30 -0500", {"timestamp": "2026-03-04T09:30:00-05:00"}),
        ("timestamp: 2026年3月4日 上午9点05分", {"timestamp": "2026-03-04T09:05:00"}),
    ],
)
def test_front_matter(front, fields):
    assert parse_progress(file(front), "p.md") == evolve(BLANK, **fields)


@pytest.mark.parametrize(
    ("written", "goal"),
    [
        ("task-id: 7", "task-id: 7"),
        ("- a\n- b", "- a\n- b"),
        ("a\n---\nb", "a\n\nb"),
        ("a\n### Detail\nb", "a\n### Detail\nb"),
        ("a\n## Notes\nb", "a"),
        ("a\n# Notes\nb\n### Detail\nc", "a"),
        ("```\n## Excluded\n---\n```", "```\n## Excluded\n---\n```"),
    ],
)
def test_a_section(written, goal):
    assert parse_progress(file(goal=written), "p.md") == evolve(BLANK, goal=goal)


@pytest.mark.parametrize(
    ("goal", "written"),
    [
        ("Move it\nwith care", "Move it\nwith care"),
        ("a\n***\nb", r'"a\n***\nb"'),
        ("a\n===", r'"a\n==="'),
        ("a \nb", r'"a \nb"'),
        ("a\n> # b", r'"a\n> # b"'),
        ("a\x1bb", r'"a\u001bb"'),
        ("- a", '"- a"'),
    ],
)
def test_a_section_is_quoted_only_if_it_could_be_misread(goal, written):
    text = render_progress(evolve(BLANK, goal=goal), "en")
    assert f"## Goal\n\n{written}\n\n" in text and parse_progress(text, "p.md").goal == goal


def test_sections_may_be_labelled_lines():
    text = "# Goal\nMove it\n```\nHypothesis: in code\n```\nExcluded: wait: slow\nHypothesis: A lock\nNext step: Look"
    goal, excluded = "Move it\n```\nHypothesis: in code\n```", (Excluded("wait", "slow"),)
    assert locate_progress(text, "p.md") == (
        evolve(BLANK, goal=goal, excluded=excluded, hypothesis="A lock", next_action="Look"),
        {"goal": 1, "excluded": 6, "hypothesis": 7, "next_action": 8},
    )


@pytest.mark.parametrize(
    ("written", "entries"),
    [
        ("- none", []),
        ("wait: slow\nsplit - a deadlock", [("wait", "slow"), ("split", "a deadlock")]),
        ("wait\n reason: slow", [("wait", "slow")]),
        ("- wait\n\n  reason: slow\n- split", [("wait", "slow"), ("split", "")]),
        ("- wait: slow\nand costly", [("wait", "slow and costly")]),
        ("- wait: slow\nX marks it", [("wait", "slow X marks it")]),
        ("- wait: slow\n[split] stuck\n【重启】：没用", [("wait", "slow"), ("split", "stuck"), ("重启", "没用")]),
        ("- wait:\n  ```\n  Timeout\n  ```\n- split", [("wait", "Timeout"), ("split", "")]),
        ("- [wait]reason: slow", [("wait", "slow")]),
        ("- [wait] - XML too big", [("wait", "XML too big")]),
        ("- **[a: b]** slow", [("a: b", "slow")]),
        ("- use X: tried on Monday; reason: slow", [("use X", "slow", "Monday")]),
        ("- `wait`, tried at `9:10`", [("wait", "", "9:10")]),
        ("- [wait] 尝试于 未知时间，失败原因：slow", [("wait", "slow")]),
    ],
)
def test_excluded_entries(written, entries):
    assert parse_progress(file(excluded=written), "p.md").excluded == tuple(Excluded(*entry) for entry in entries)


UNCLEAR = "is unclear; write it like 2026-01-31T14:30:00+08:00"
TABLE = "a table is not understood; write - [name] 尝试于 <time>，失败原因：<error>"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Notes", 'line 1: the section "目标" (Goal) is missing'),
        ("## Goal\n\n## Hypothesis", 'line 3: the section "已排除方案" (Excluded approaches) is missing'),
        (file(excluded="## 目标"), 'line 5: a second section "目标" (Goal); the first is on line 2'),
        (file("failure-count: -1"), "line 1: failure-count must be a whole number"),
        (file("timestamp: March 2026"), f"line 1: the timestamp 'March 2026' {UNCLEAR}"),
        (file(f"timestamp: {'9' * 61}"), f"line 1: the timestamp '{'9' * 60}' {UNCLEAR}"),
        (file(excluded="  | wait | slow |"), f"line 5: {TABLE}"),
        ("\n" * 200_001, "longer than the limit of 200,000 lines for a Markdown document"),
    ],
    ids=lambda value: value[:24].strip(),
)
def test_an_unreadable_file(text, message):
    with pytest.raises(InputError) as refusal:
        parse_progress(text, "p.md")
    assert str(refusal.value) == f"p.md: {message}"
