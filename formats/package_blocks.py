"""Finds the `## 接续点` blocks in a text, and the fields in a block."""

import re
from collections.abc import Iterator

from batonpass.engine.patterns import regex
from batonpass.engine.text import Text
from batonpass.engine.values import frozen
from batonpass.formats import markdown
from batonpass.formats.fields import Field, read_fields
from batonpass.formats.markdown import Labels, either, error_at, inline_label
from batonpass.formats.quoting import cut, split, unquote

TITLE = Text("Handoff point", "接续点")
LABELS = {
    "session": Text("From session", "来源会话"),
    "reason": Text("Ended because", "结束原因"),
    "goal": Text("Original goal", "原目标"),
    "baseline": Text("Baseline", "基线"),
    "domains": Text("Domains", "工作域"),
    "done": Text("Done", "已完成"),
    "in_flight": Text("In flight", "在途"),
    "artifacts": Text("Artifacts", "产物"),
    "check": Text("Check command", "校验命令"),
    "expect": Text("Expected output", "期望输出"),
    "unfinished": Text("Unfinished", "未完成"),
    "next": Text("Next", "下一步"),
    "decisions": Text("Key decisions", "关键决定"),
    "rollback": Text("Rollback point", "回滚点"),
    "do_not_redo": Text("⛔ Do not redo", "⛔ 不要重做"),
}
OPTIONAL_FIELDS = ("domains", "done", "in_flight")

# Without these a successor would have to guess.
_NEEDED = ("goal", "artifacts", "check", "unfinished", "next", "do_not_redo")
_FIELDS = Labels(
    LABELS,
    session=("Source session", "Session"),
    reason=("End reason", "Reason"),
    goal=("Goal", "目标"),
    artifacts=("Artefacts", "关键产物"),
    check=("Check", "Verify command", "验证命令"),
    expect=("Expect", "Expected", "预期输出", "期望"),
    next=("Next step", "Next steps"),
    decisions=("Decisions", "关键决策"),
    rollback=("Rollback",),
    do_not_redo=("Don't redo",),
)
_HEADING = regex(rf"[\W\d_]{{0,12}}{either(TITLE)}\**\s{{0,8}}[·•・|｜:：—–-](.*)", re.IGNORECASE)
DOT = regex(r"[·•・|｜]|\s[—–-]\s")
REASON = inline_label(LABELS["reason"], "End reason", "Reason", after=r"[|｜，,；;]")
EXPECT = inline_label(
    LABELS["expect"], "Expected", "Expect", "预期输出", "期望", after=r"→|⇒|[-=]>|[|｜，；]|(?=期望输出)"
)


@frozen
class Block:
    start: int  # The heading's line number.
    line: str
    time: str
    body: list[str]


def find_blocks(text: str, name: str) -> list[Block]:
    blocks: list[Block] = []
    for number, line in enumerate(markdown.lines_of(text, name), 1):
        if heading := _read_heading(line):
            blocks.append(Block(number, *heading, body=[]))
        elif blocks:
            blocks[-1].body.append(line)
    return blocks


def _read_heading(line: str) -> tuple[str, str] | None:
    """The line's name and the time. A sentence or a bullet that starts "接续点：" is no heading."""
    match, marked = _HEADING.fullmatch(line), markdown.heading_level(line)
    if not match or markdown.is_bullet(line):
        return None
    pieces = split(match[1].removesuffix("**") if line.count("**") == 2 else match[1].rstrip("# "), DOT)
    if len(pieces) > 1:
        return unquote("·".join(pieces[:-1])), unquote(pieces[-1])
    return (unquote(pieces[0]), "") if marked else None


def fields_of(block: Block, name: str) -> dict[str, Field]:
    if not block.line:
        raise error_at(name, block.start, 'the heading names no line; write "## 接续点 · <line> · <time>"')
    found: dict[str, Field] = {}
    for field in read_fields(block.body, block.start + 1, _FIELDS, nested=("expect", "reason")):
        for part in _divide(field):
            if (earlier := found.setdefault(part.name, part)) is not part:
                raise error_at(name, part.line, f"{title_of(part.name)} again; the first is on line {earlier.line}")
    if missing := [title_of(field) for field in _NEEDED if field not in found]:
        raise error_at(name, block.start, f"the package lacks {', '.join(missing)}; write 无 (none) for an empty field")
    return found


def title_of(field: str) -> str:
    return f'"{LABELS[field].zh}" ({LABELS[field].en})'.replace("⛔ ", "")


def _divide(field: Field) -> Iterator[Field]:
    """Two lines of the block hold two fields each."""
    yield field
    if second := {"session": ("reason", REASON), "check": ("expect", EXPECT)}.get(field.name):
        parts = field.parts
        for index, part in enumerate(parts):
            before, after = cut(part, second[1])
            if before != part:
                field.value, field.below = "", [*parts[:index], before]
                yield Field(second[0], field.line, after, parts[index + 1 :])
                return
