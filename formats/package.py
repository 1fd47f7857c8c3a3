"""The handoff package, which a successor boots from, and the line's entry file, which points to it."""

import re
from collections.abc import Iterator
from datetime import date as Date

from batonpass.engine.errors import InputError
from batonpass.engine.patterns import regex
from batonpass.engine.text import Text
from batonpass.engine.values import frozen
from batonpass.formats import markdown
from batonpass.formats.fields import BAR, NUMERAL, REMARK, Field, read_numbered, write_numbered, write_paths
from batonpass.formats.markdown import Labels, either, error_at
from batonpass.formats.package_blocks import (
    DOT,
    EXPECT,
    LABELS,
    OPTIONAL_FIELDS,
    REASON,
    TITLE,
    Block,
    fields_of,
    find_blocks,
)
from batonpass.formats.quoting import NONE, cut, file_name_part, quote, split, unquote
from batonpass.formats.times import to_the_minute

_BASELINE = regex(
    r"(?P<head>HEAD)\s?[=:：]|(?P<remote>远端|remote)(?:\s?[=:：])?|(?P<locks>域锁|全局锁|locks?)\s?[=:：]",
    re.IGNORECASE,
)
_FIRST_ACTION = regex(r"^(?:第\s?[1一]\s?个动作|first action)\s?[=＝:：]", re.IGNORECASE)
_THEN = regex(rf"[(（](?:之后|then)[\s:：]{{0,4}}(?={NUMERAL.pattern})", re.IGNORECASE)

_ENTRY_LABELS = {"package": Text("Package", "接续包"), "time": Text("Current as of", "本口径截至")}
_ENTRY_FIELDS = Labels(_ENTRY_LABELS)
_ENTRY_STAMP = regex(rf"\W{{0,8}}{either(_ENTRY_LABELS['time'])}[\s*:：]*(.+)", re.IGNORECASE)
_ENTRY = Text(
    "# Handoff entry · {line}\n\n## 1. Where the package is\n\n- Package: {path}\n\n"
    "## 2. What is to do\n\n- Unfinished: {unfinished}\n- ⏭️ Next on this line: {first}\n\nCurrent as of {time}\n",
    "# 接续入口 · {line}\n\n## 1. 接续包在哪\n\n- 接续包: {path}\n\n"
    "## 2. 待执行\n\n- 未完成: {unfinished}\n- ⏭️ 本线下一项: {first}\n\n本口径截至 {time}\n",
)


@frozen
class Check:
    command: str
    expect: str


@frozen
class Package:
    line: str
    time: str  # YYYY-MM-DD HH:MM
    session: str
    reason: str
    goal: str
    head: str
    remote: str  # Such as "main=1a2b3c4".
    locks: str
    artifacts: tuple[str, ...]
    check: Check
    unfinished: tuple[str, ...]
    next: tuple[str, ...]
    decisions: tuple[str, ...]
    rollback: str
    do_not_redo: tuple[str, ...]
    done: tuple[str, ...] = ()
    in_flight: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()


@frozen
class EntryFile:
    package_path: str
    time: str


def render_package(package: Package, language: str) -> str:
    def text(value: str, *separators: re.Pattern[str]) -> str:
        return quote(value, REMARK, *separators) if value else NONE[language]

    label = {field: name[language] for field, name in LABELS.items()}
    baseline = Text(
        "HEAD={head}  |  remote {remote}  |  locks={locks}", "HEAD={head}  |  远端 {remote}  |  域锁={locks}"
    ).of(
        head=text(package.head, BAR),
        remote=text(package.remote, BAR, re.compile(r"^ [=:：]")),
        locks=text(package.locks, BAR),
    )
    values = {
        "session": f"{text(package.session, REASON)}  |  {label['reason']}: {text(package.reason)}",
        "goal": text(package.goal),
        "baseline": baseline[language],
        "domains": write_paths(package.domains, language),
        "done": write_numbered(package.done, language),
        "in_flight": write_numbered(package.in_flight, language),
        "artifacts": write_paths(package.artifacts, language),
        "check": f"{text(package.check.command, EXPECT)}  →  {label['expect']}: {text(package.check.expect)}",
        "unfinished": write_numbered(package.unfinished, language),
        "next": _write_steps(package.next, language),
        "decisions": write_numbered(package.decisions, language),
        "rollback": text(package.rollback),
        "do_not_redo": write_numbered(package.do_not_redo, language),
    }
    shown = (field for field in values if field not in OPTIONAL_FIELDS or getattr(package, field))
    heading = f"## {TITLE[language]} · {quote(package.line, DOT)} · {quote(package.time, DOT)}\n"
    return heading + "".join(f"- {label[field]}: {values[field]}\n" for field in shown)


def _write_steps(steps: tuple[str, ...], language: str) -> str:
    if not steps:
        return NONE[language]
    first = Text("first action = ", "第 1 个动作 = ")[language] + quote(steps[0], NUMERAL, REMARK)
    later = Text(" (then {steps})", " （之后 {steps}）").of(steps=write_numbered(steps[1:], language, first=2))
    return first + later[language] if steps[1:] else first


def parse_package(text: str, name: str, line: str | None = None) -> Package:
    """The last block in the text, or the last one for that line."""
    blocks = [block for block in find_blocks(text, name) if line in (None, block.line)]
    if not blocks:
        raise _no_heading(name, line)
    return _package(blocks[-1], fields_of(blocks[-1], name))


def locate_packages(text: str, name: str) -> Iterator[tuple[Package, dict[str, int]]]:
    """Each line's last package, with the line number of its "heading" and of each field that it has."""
    latest = {block.line: block for block in find_blocks(text, name)}
    if not latest:
        raise _no_heading(name, None)
    for block in latest.values():
        found = fields_of(block, name)
        yield _package(block, found), {"heading": block.start} | {key: field.line for key, field in found.items()}


def _no_heading(name: str, line: str | None) -> InputError:
    return error_at(name, 1, f'no heading "## 接续点 · {line or "<line>"} · <time>" (Handoff point)')


def _package(block: Block, found: dict[str, Field]) -> Package:
    fields = {key: Field(key, block.start, "") for key in LABELS} | found
    baseline = _read_baseline(fields["baseline"])
    return Package(
        line=block.line,
        time=to_the_minute(block.time),
        session=fields["session"].text(),
        reason=fields["reason"].text(),
        goal=fields["goal"].text(),
        head=baseline.get("head", ""),
        remote=baseline.get("remote", ""),
        locks=baseline.get("locks", ""),
        artifacts=fields["artifacts"].paths(),
        check=Check(fields["check"].text(), fields["expect"].text()),
        unfinished=fields["unfinished"].items(),
        next=tuple(step for part in fields["next"].parts for step in _read_steps(part)),
        decisions=fields["decisions"].items(),
        rollback=fields["rollback"].text(),
        do_not_redo=fields["do_not_redo"].items(),
        done=fields["done"].items(),
        in_flight=fields["in_flight"].items(),
        domains=fields["domains"].paths(),
    )


def _read_baseline(field: Field) -> dict[str, str]:
    values: dict[str, str] = {}
    for piece in (piece.strip() for part in field.parts for piece in split(part, BAR)):
        if match := _BASELINE.match(piece):
            values[str(match.lastgroup)] = unquote(piece[match.end() :])
        else:
            values.setdefault("head", unquote(piece))
    return values


def _read_steps(written: str) -> list[str]:
    steps, named = _FIRST_ACTION.subn("", written.strip())
    first, later = cut(steps, _THEN)
    if later:
        return [unquote(first), *read_numbered(re.sub(r"[)）]。?$", "", later))]
    return [step for piece in split(steps, NUMERAL) if (step := unquote(piece))] if named else read_numbered(steps)


def entry_name(line: str, date: Date | str, language: str) -> str:
    """`date` may also be the package's time."""
    stem = Text("handoff-entry", "接续入口")[language]
    return f"{stem}_{file_name_part(line)}_{file_name_part(str(date)[:10])}.md"


def render_entry(package: Package, package_path: str, language: str) -> str:
    return _ENTRY.of(
        line=quote(package.line),
        path=quote(package_path),
        unfinished=write_numbered(package.unfinished, language),
        first=quote(package.next[0]) if package.next else NONE[language],
        time=quote(package.time),
    )[language]


def parse_entry(text: str, name: str) -> EntryFile:
    lines = markdown.lines_of(text, name)
    paths = [found[1] for line in lines if (found := _ENTRY_FIELDS.read(line)) and found[0] == "package" and found[1]]
    stamps = [match[1] for line in lines if (match := _ENTRY_STAMP.match(line))]
    if not paths:
        raise error_at(name, 1, 'no line "接续包: <path>" (Package) says where the package is')
    if not stamps:
        raise error_at(name, len(lines), 'no line "本口径截至 <time>" (Current as of)')
    return EntryFile(unquote(paths[-1]), to_the_minute(unquote(stamps[-1].rstrip("*。. "))))
