"""Finds cards and declarations in an agent's free text. Each function gives the last one, or None."""

import re

from batonpass.engine.patterns import regex
from batonpass.engine.text import Text
from batonpass.engine.values import frozen
from batonpass.formats import markers
from batonpass.formats.contract import Acceptance, Batch, Constraint, Contract
from batonpass.formats.fields import Field, read_fields, read_numbered
from batonpass.formats.markdown import Labels, either, essence
from batonpass.formats.progress import Excluded
from batonpass.formats.quoting import cut, mask, split, unquote

_CARD = Labels(
    markers.CARD_LABELS,
    goal=("任务目标",),
    acceptance=("验收标准", "Acceptance criteria"),
    batches=("批次", "Batch plan"),
    high_risk=("High risk", "高风险"),
)
_REPORT = Labels(markers.REPORT_LABELS, done=("Completed",), next=("Next step",))
_RESTORE = Labels(
    markers.RESTORE_LABELS, excluded=("Excluded",), approach=("Approach",), difference=("Difference", "差异")
)
_MARK_AS_CODE = regex(f"`({markers.MARK.pattern})`")
_GIVEN = regex(either(markers.GIVEN))
_BATCH = regex(r"[\W_]{0,8}(?:B|[Bb]atch |批次 ?)(\d{1,3})\b\**[\s:：.、|]*(.*)")
_BATCH_NUMBER = regex(r"(?<![A-Za-z])B(\d{1,3})(?!\d)")
_ARROW = regex(rf"(?:→|[-=]>|\|)\s?(?:{either(markers.DELIVERS)}[:：]?)?", re.IGNORECASE)
_CHECK = regex(rf"[(（]{either(markers.CHECKED_BY)}[:：]")
_BARRED = regex(rf"[(（]{either(markers.BARRED)}[:：]")
_TITLE = regex(r"[:：]|\s[—–-]\s")
_RUN_IN = regex(
    rf"(?<=[.;]) (?={either(markers.RESTORE_LABELS['approach'], 'Approach', 'Excluded', 'Difference')}[^:.\n]{{0,40}}:)"
    r"|(?<=[。；])(?=(?:已排除方案|本次方案|(?:与已排除方案的)?差异)[:：])|(?<=declaration\]) |(?<=恢复声明\])"
)
_SEMICOLON = regex(r";\s")
_BRACKET = regex(r"[(（]")
_BETWEEN_ATTEMPTS = regex(r"(?<=[)）])(?:[、，；]|[,;]\s)")
_DIFFERENCE = regex(
    r"(?:本次|这次)尝试[与和跟]\s?第\s?(?P<zh>\d{1,4}|[一二两三四五六七八九十])\s?次失败的(?:差异|区别|不同)(?:之处)?\**(?:是|在于|[:：])"
    r"|this attempt differs from failure #?(?P<en>\d{1,4})\**(?: in that| in| because| by|:)"
    r"|difference between this attempt and failure #?(?P<other>\d{1,4})\**(?: is that| is|:)",
    re.IGNORECASE,
)


@frozen
class BatchReport:
    done: str
    evidence: str
    next: str
    next_number: int | None = None  # The batch that `next` names.


@frozen
class RestoreDeclaration:
    path: str
    excluded: tuple[Excluded, ...]
    approach: str
    difference: str


@frozen
class DifferenceDeclaration:
    failure: int
    difference: str


def parse_plan_card(text: str) -> Contract | None:
    """What the card lacks is empty, the priority included. A constraint comes back as text only."""
    lines = _block(_MARK_AS_CODE.sub(r"\1", text), markers.CARD_START, markers.CARD_END)
    batches = {int(match[1]): _batch(match[2]) for line in lines if (match := _BATCH.fullmatch(line))}
    given = {found[0] for line in lines if (found := _CARD.read(line)) and _GIVEN.search(mask(line))}
    fields = _fields(["".join(split(line, markers.MARK)) for line in lines], _CARD)
    if not fields and not batches:
        return None
    field = {name: fields.get(name) or Field(name, 0, "") for name in markers.CARD_LABELS}
    return Contract(
        goal=field["goal"].text(),
        scope=field["scope"].paths(),
        constraints=tuple(Constraint(_with_aside(item, _BARRED)[0]) for item in _items(field["constraints"])),
        acceptance=tuple(Acceptance(*_with_aside(item, _CHECK)) for item in _items(field["acceptance"])),
        priority=markers.read_priority(field["priority"].text()) or "",
        stop_condition=field["stop_condition"].text(),
        batches=tuple(batches.values() or map(_batch, field["batches"].below)),
        high_risk=tuple(_items(field["high_risk"])),
        scope_given="scope" in given,
        constraints_given="constraints" in given,
    )


def parse_batch_report(text: str) -> BatchReport | None:
    """Needs all three labels, since each of them is common in ordinary prose."""
    lines = _lines(text)
    labelled = {index: found[0] for index, line in enumerate(lines) if (found := _REPORT.read(line))}
    end = max((index for index, label in labelled.items() if label == "next"), default=0)
    start = max((index for index, label in labelled.items() if label == "done" and index < end), default=len(lines))
    fields = _fields(lines[start:], _REPORT)
    if len(fields) < len(markers.REPORT_LABELS):
        return None
    step = fields["next"].text()
    number = _BATCH_NUMBER.search(step)
    return BatchReport(fields["done"].text(), fields["evidence"].text(), step, int(number[1]) if number else None)


def parse_restore_declaration(text: str) -> RestoreDeclaration | None:
    fields = _fields(_block(_RUN_IN.sub("\n", text), markers.RESTORE_START), _RESTORE)
    if not fields:
        return None
    field = {name: fields.get(name) or Field(name, 0, "") for name in markers.RESTORE_LABELS}
    attempts = (piece for part in field["excluded"].parts for piece in split(part, _BETWEEN_ATTEMPTS))
    return RestoreDeclaration(
        path=field["path"].text(),
        excluded=tuple(Excluded(*_with_aside(attempt, _BRACKET)) for attempt in attempts if unquote(attempt)),
        approach=field["approach"].text(),
        difference=field["difference"].text(),
    )


def parse_difference_declaration(text: str) -> DifferenceDeclaration | None:
    """The sentence 「本次尝试与第 N 次失败的差异是 X」, where X runs to the end of its paragraph or quotation."""
    matches = list(_DIFFERENCE.finditer(text))
    if not matches:
        return None
    match = matches[-1]
    number, rest = match[match.lastindex or 0], text[match.end() :].replace("\r\n", "\n")
    difference = rest.lstrip(" \n*:：，,").partition("\n\n")[0]
    if closing := {"「": "」", "“": "”", '"': '"'}.get(text[match.start() - 1 : match.start()]):
        difference = difference.rsplit(closing, 1)[0]
    failure = int(number) if number.isdecimal() else "一二三四五六七八九十".index(number.replace("两", "二")) + 1
    return DifferenceDeclaration(failure, difference.strip(" \n*"))


def _lines(text: str) -> list[str]:
    """Without blank ones, and without the quotation marks and table bars that agents dress cards in."""
    lines = re.sub(r"(?m)^(?:> ?)+", "", text.replace("\xa0", " ")).split("\n")
    return [_from_table(line.rstrip()) for line in lines if line.strip()]


def _is_marker(line: str, marker: Text) -> bool:
    """A heading may add a title to it."""
    words = _TITLE.split(line)[0] if line.lstrip().startswith(("#", "**", "---")) else line
    return len(words) < 80 and essence(words) in (essence(marker.en), essence(marker.zh))


def _block(text: str, start: Text, end: Text | None = None) -> list[str]:
    """The lines after the last start marker, up to the end marker."""
    lines = _lines(text)
    first = max((number for number, line in enumerate(lines, 1) if _is_marker(line, start)), default=len(lines))
    ends = (index for index in range(first, len(lines)) if end and _is_marker(lines[index], end))
    return lines[first : next(ends, None)]


def _fields(lines: list[str], labels: Labels) -> dict[str, Field]:
    fields: dict[str, Field] = {}
    for field in read_fields(lines, 1, labels):
        fields.setdefault(field.name, field)
    return fields


def _from_table(line: str) -> str:
    """A row "| label | value |" as "label: value"."""
    return line.strip("| ").replace("|", ":", 1) if line.startswith("|") else line


def _items(field: Field) -> list[str]:
    return [item for part in field.parts for piece in split(part, _SEMICOLON) for item in read_numbered(piece)]


def _with_aside(written: str, opening: re.Pattern[str]) -> tuple[str, str]:
    """A text, and what stands in the brackets after it."""
    written = written.strip()
    if not mask(written).endswith((")", "）")) or not opening.search(mask(written)):
        return unquote(written), ""
    text, aside = cut(written, opening)
    return unquote(text), unquote(aside[:-1])


def _batch(written: str) -> Batch:
    rest, check = _with_aside(written, _CHECK)
    summary, deliverable = cut(rest, _ARROW)
    return Batch(unquote(summary), unquote(deliverable), check)
