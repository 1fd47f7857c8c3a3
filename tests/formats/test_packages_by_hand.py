"""Packages and entry files, one habit of writing at a time."""

import pytest
from attrs import evolve

from batonpass.engine.errors import InputError
from batonpass.formats.package import Check, EntryFile, Package, locate_packages, parse_entry, parse_package

HEADING = "## Handoff point · orders · 2026-03-14 09:30"
NEEDED = ("Goal", "Artifacts", "Check", "Unfinished", "Next", "Do not redo")
BLANK = Package("orders", "2026-03-14 09:30", *[""] * 6, (), Check("", ""), (), (), (), "", ())


def block(lines="", heading=HEADING):
    """The needed fields that `lines` does not give come first, as empty ones."""
    return "\n".join([heading, *(f"- {label}: none" for label in NEEDED if label not in lines), lines])


@pytest.mark.parametrize(
    ("lines", "fields"),
    [
        ("", {}),
        ("- Goal: Move\n  the table", {"goal": "Move\nthe table"}),
        ("- Goal: Move\n\tthe table", {"goal": "Move\nthe table"}),
        ("- Goal: Move\n the aside", {"goal": "Move"}),
        ("- Goal: Move\n\nAn aside\n  that is wrapped", {"goal": "Move"}),
        ("- Goal:\nMove it\nAn aside", {"goal": "Move it"}),
        ("- Goal:\n---\nAn aside", {}),
        ("- Goal: Move\n  # not a heading\n- Rollback: v1", {"goal": "Move\n# not a heading", "rollback": "v1"}),
        ("- Goal: Move\n## Notes\n- Rollback: v1", {"goal": "Move"}),
        ("- Goal: Move\n - Rollback: v1", {"goal": "Move", "rollback": "v1"}),
        ("### Goal\nMove it", {"goal": "Move it"}),
        ("- **Goal: Move it**", {"goal": "Move it"}),
        ("- __Goal:__ Move it", {"goal": "Move it"}),
        ("- **Goal**: **Move** it **now**", {"goal": "**Move** it **now**"}),
        ("- Goal: Move it   ← the user's words", {"goal": "Move it"}),
        ("- Goal: `` a `b` c ``", {"goal": "a `b` c"}),
        ('- Goal: "Move" it', {"goal": '"Move" it'}),
        (r'- Goal: "\ud83d\ude00 \ud83d"', {"goal": "😀 \ufffd"}),
        (f"- Goal: Move\n- Rollback ({'x' * 80}): v1", {"goal": "Move"}),
        (f"- Goal: Move\n- Rollback ({'x' * 80})\n  v1", {"goal": "Move"}),
        ("- Session: s1, reason: full", {"session": "s1", "reason": "full"}),
        ("- Session: s1\n  Reason: full", {"session": "s1", "reason": "full"}),
        ("- Session: s1 | REASON: full\n  of logs", {"session": "s1", "reason": "full\nof logs"}),
        ("- Baseline: 1a2b | dirty", {"head": "1a2b"}),
        ("- Baseline:\n  - locks: db\n  - head: `1a2b`", {"head": "1a2b", "locks": "db"}),
        ("- Artifacts: a.sql, b c.sql", {"artifacts": ("a.sql", "b c.sql")}),
        ("- Artifacts: a, b.sql | c.sql |", {"artifacts": ("a, b.sql", "c.sql")}),
        ("- Artifacts: ①a, b.sql ②c.sql", {"artifacts": ("a, b.sql", "c.sql")}),
        ("- Artifacts: 图①.png、b.png", {"artifacts": ("图①.png", "b.png")}),
        ("- Unfinished:\n1. a\n2. b", {"unfinished": ("a", "b")}),
        ("- Unfinished:\n- An aside", {}),
        ("- Unfinished:\n 1. a", {"unfinished": ("a",)}),
        ("Unfinished:\n- [ ] a\n- [x] b", {"unfinished": ("a", "b")}),
        ("Unfinished: a\n- An aside", {"unfinished": ("a",)}),
        ("- Unfinished: ①a\n ②b\n③c", {"unfinished": ("a", "b", "c")}),
        ("- Unfinished: (1) a (2) b；c", {"unfinished": ("a", "b；c")}),
        ("- Unfinished: move to v 2. Test", {"unfinished": ("move to v 2. Test",)}),
        ("- In flight: a；b", {"in_flight": ("a", "b")}),
        ("- Next: first action = a；b ②c", {"next": ("a；b", "c")}),
        ("- Next: first action = a；b", {"next": ("a；b",)}),
        ("- Check: ls\n  - Expect: 2\n```\n- Rollback: v1", {"check": Check("ls", "2"), "rollback": "v1"}),
        ('- Artifacts: 5" disk | `b', {"artifacts": ('5" disk', "`b")}),
        ("- Next: a；b", {"next": ("a", "b")}),
        ("- Next: 第一个动作：`a`（之后：②b ③f(x)）。", {"next": ("a", "b", "f(x)")}),
        ("- Next:\n```\na；b\n1. ①\n```\n- Rollback: v1", {"next": ("a；b\n1. ①",), "rollback": "v1"}),
        ("- Next:\n```\na；b\n```", {"next": ("a；b",)}),
        ("- Next:\n```\necho ①\n```", {"next": ("echo ①",)}),
        ("- Next:\n```\n1. a\n```", {"next": ("1. a",)}),
        ("- Check: ls -> expect: 2", {"check": Check("ls", "2")}),
        ("- Check:\n  cd db\n  ls → Expected: 2\n  rows", {"check": Check("cd db\nls", "2\nrows")}),
        ("- Check: in db\n  ```\n  if a:\n    b\n c\n  ```", {"check": Check("in db\nif a:\n  b\nc", "")}),
        ("- Check: ls\n```\nAn aside\n```", {"check": Check("ls", "")}),
        ("- Check:\n---\n```\nAn aside\n```", {}),
    ],
)
def test_a_field(lines, fields):
    assert parse_package(block(lines), "a.md") == evolve(BLANK, **fields)


@pytest.mark.parametrize(
    ("heading", "line", "time"),
    [
        ("\ufeff## 接续点：orders", "orders", ""),
        ("## 接续点 · orders · noon ##", "orders", "noon"),
        ("## 接续点 · orders · day X", "orders", "day X"),
        ("**Handoff point | orders | noon**", "orders", "noon"),
        ("## 接续点 · db·orders · noon", "db·orders", "noon"),
        ("## 接续点 · a · b · c · noon", "a · b · c", "noon"),
        ("## 接续点 · orders · noon\nAn aside\n  indented", "orders", "noon"),
    ],
)
def test_a_heading(heading, line, time):
    assert parse_package(block(heading=heading), "a.md") == evolve(BLANK, line=line, time=time)


def test_each_line_has_its_last_package_located():
    text = "\n".join([block(), block(heading="## 接续点 · docs"), block("\n- Check: ls → Expect: 2")])
    (orders, places), (docs, _) = locate_packages(text, "a.md")
    assert (orders, docs.line) == (evolve(BLANK, check=Check("ls", "2")), "docs")
    lines = {"goal": 18, "artifacts": 19, "unfinished": 20, "next": 21, "do_not_redo": 22, "check": 24, "expect": 24}
    assert places == {"heading": 17} | lines


NO_HEADING = 'line 1: no heading "## 接续点 · <line> · <time>" (Handoff point)'


@pytest.mark.parametrize("read", [parse_package, lambda *given: list(locate_packages(*given))], ids=["parse", "locate"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Notes", NO_HEADING),
        (block(heading="接续点：见下"), NO_HEADING),
        (block(heading="- 接续点 · orders · noon"), NO_HEADING),
        ("\n## 接续点 ·  · noon", 'line 2: the heading names no line; write "## 接续点 · <line> · <time>"'),
        (
            block("- No Next and no Do not redo"),
            'line 1: the package lacks "下一步" (Next), "不要重做" (Do not redo); write 无 (none) for an empty field',
        ),
        (block("- 目标: again"), 'line 8: "原目标" (Original goal) again; the first is on line 2'),
        ("\n" * 200_001, "longer than the limit of 200,000 lines for a Markdown document"),
    ],
    ids=lambda value: value[:24].strip(),
)
def test_an_unreadable_package(read, text, message):
    with pytest.raises(InputError) as refusal:
        read(text, "a.md")
    assert str(refusal.value) == f"a.md: {message}"


def test_the_last_path_and_stamp_of_an_entry_file_rule():
    text = "Package: a.md\nCurrent as of noon\nPackage: b.md\nPackage: c.md\nPackage:\n**Current as of day X.**"
    assert parse_entry(text, "e.md") == EntryFile("c.md", "day X")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Current as of: noon", 'line 1: no line "接续包: <path>" (Package) says where the package is'),
        ("# EntryFile\nPackage: a.md", 'line 2: no line "本口径截至 <time>" (Current as of)'),
        ("\n" * 200_001, "longer than the limit of 200,000 lines for a Markdown document"),
    ],
    ids=["no path", "no time", "too long"],
)
def test_an_unreadable_entry_file(text, message):
    with pytest.raises(InputError) as refusal:
        parse_entry(text, "e.md")
    assert str(refusal.value) == f"e.md: {message}"
