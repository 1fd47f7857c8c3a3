"""The PROGRESS file that carries a task's failed attempts across a context reset, in the format of specforge."""

import re
from collections.abc import Iterator

from batonpass.engine.patterns import regex
from batonpass.engine.text import Text
from batonpass.engine.values import frozen
from batonpass.formats import markdown
from batonpass.formats.markdown import Labels, error_at, inline_label
from batonpass.formats.quoting import NONE, as_string, cut, mask, printable, quote, unquote
from batonpass.formats.times import read_time

FRONT_MATTER = {
    "task": "task-id",
    "change": "change-id",
    "timestamp": "timestamp",
    "trigger": "trigger-reason",
    "failure_count": "failure-count",
}
SECTIONS = {
    "goal": Text("Goal", "目标"),
    "excluded": Text("Excluded approaches", "已排除方案"),
    "hypothesis": Text("Current hypothesis", "当前假设"),
    "next_action": Text("Next action", "下一动作"),
    "contract": Text("No-repeat contract", "反重复契约"),
}

_CONTRACT = Text(
    'After a reset, read "Excluded approaches" above before anything else. Before an attempt that is near one of them, '
    'write "This attempt differs from failure N in that X". If you cannot, stop and ask the user. '
    "Otherwise the attempt is refused with E010_repeatedFailurePattern.",
    "恢复后先读上面的「已排除方案」，再做其他事。新尝试若与其中一条近似，先写明「本次尝试与第 N 次失败的差异是 X」；"
    "写不出就停下来问用户。否则该尝试会被拒绝（E010_repeatedFailurePattern）。",
)
_ENTRY = Text(
    "- [{approach}] tried at {time}, failed because: {reason}", "- [{approach}] 尝试于 {time}，失败原因：{reason}"
)
_UNKNOWN_TIME = Text("an unknown time", "未知时间")
_TRIED = regex(r"尝试于|(?<=[\s\]])tried (?:at|on)\b", re.IGNORECASE)
_BECAUSE = inline_label(
    Text("failed because", "失败原因"), "failure reason", "reason", "原因", after=r"[,，;；\s\]]|(?=失败原因)"
)
_LOOSE_REASON = regex(r"：|:\s|\s[-—–]\s|——|→")
_TICK = regex(r"^ [xX] $")  # In brackets it would read as a ticked box.
_NAME = regex(r"\**[\[【](.*)[\]】]\**|\*\*(.*)\*\*")
_PLAIN_SCALAR = regex(r"(?!(?:true|false|null|yes|no|on|off|0\d+|\d+\.\d+0)$)\w[\w./+:-]*(?<!:)", re.IGNORECASE)
_STRUCTURE = regex(r"[\s>*+\d.)-]*+(?:[#<]|```|~~~)|\s*+[-=]+\s*$")
_KEYS = Labels({field: Text(key, key) for field, key in FRONT_MATTER.items()})
_HEADINGS = Labels(
    SECTIONS,
    goal=("Objective", "任务目标"),
    excluded=("Excluded", "Ruled out", "已排除的方案"),
    hypothesis=("Hypothesis", "假设"),
    next_action=("Next step", "下一步", "下一步动作"),
    contract=("Anti-repetition contract", "Anti-repeat contract"),
)


@frozen
class Excluded:
    approach: str
    reason: str
    time: str = ""


@frozen
class Progress:
    task: str
    change: str
    timestamp: str  # ISO 8601
    trigger: str
    failure_count: int
    goal: str
    excluded: tuple[Excluded, ...]
    hypothesis: str
    next_action: str


def render_progress(progress: Progress, language: str) -> str:
    bodies = {
        "goal": _write_body(progress.goal),
        "excluded": "\n".join(_write_entry(entry, language) for entry in progress.excluded) or NONE[language],
        "hypothesis": _write_body(progress.hypothesis),
        "next_action": _write_body(progress.next_action),
        "contract": _CONTRACT[language],
    }
    front = "".join(f"{key}: {_write_scalar(str(getattr(progress, field)))}\n" for field, key in FRONT_MATTER.items())
    return f"---\n{front}---\n" + "".join(f"\n## {SECTIONS[f][language]}\n\n{body}\n" for f, body in bodies.items())


def _write_scalar(value: str) -> str:
    # YAML would read task 1.10 as the number 1.1.
    return value if _PLAIN_SCALAR.fullmatch(value) and unquote(value) == value else as_string(value)


def _write_body(text: str) -> str:
    lines = text.split("\n")
    structural = any(_STRUCTURE.match(line) or markdown.is_rule(line) or printable(line) != line for line in lines)
    return as_string(text) if structural or _read_body([line.rstrip() for line in lines]) != text else text


def _write_entry(entry: Excluded, language: str) -> str:
    time = as_string(entry.time) if entry.time in (_UNKNOWN_TIME.en, _UNKNOWN_TIME.zh) else quote(entry.time, _BECAUSE)
    return _ENTRY.of(
        approach=quote(entry.approach, _TRIED, _BECAUSE, _TICK),
        time=time if entry.time else _UNKNOWN_TIME[language],
        reason=quote(entry.reason),
    )[language]


def parse_progress(text: str, name: str) -> Progress:
    return locate_progress(text, name)[0]


def locate_progress(text: str, name: str) -> tuple[Progress, dict[str, int]]:
    """The file's content, and the line of each key and section that it has."""
    lines = markdown.lines_of(text, name)
    places: dict[str, int] = {}
    bodies: dict[str, list[str]] = {}
    for field, number, body in _sections(lines):
        if field in places:
            raise error_at(name, number, f"a second section {_title(field)}; the first is on line {places[field]}")
        places[field], bodies[field] = number, body
    for field in ("goal", "excluded", "hypothesis", "next_action"):
        if field not in places:
            raise error_at(name, max(places.values(), default=1), f"the section {_title(field)} is missing")
    front = dict.fromkeys(FRONT_MATTER, "")
    for number, line in enumerate(lines[: min(places.values()) - 1], 1):
        if found := _KEYS.read(line):
            places[found[0]], front[found[0]] = number, _read_scalar(found[1])
    count = re.fullmatch(r"(\d{1,9})\s*(?:次|times?)?", front["failure_count"] or "0")
    if not count:
        raise error_at(name, places["failure_count"], "failure-count must be a whole number")
    timestamp = front["timestamp"]
    if timestamp:
        if not (moment := read_time(timestamp)):
            reason = f"the timestamp {timestamp[:60]!r} is unclear; write it like 2026-01-31T14:30:00+08:00"
            raise error_at(name, places["timestamp"], reason)
        timestamp = timestamp if re.fullmatch(r"[-\d]{10}T[-+:.\dZ]+", timestamp, re.ASCII) else moment.isoformat()
    progress = Progress(
        task=front["task"],
        change=front["change"],
        timestamp=timestamp,
        trigger=front["trigger"],
        failure_count=int(count[1]),
        goal=_read_body(bodies["goal"]),
        excluded=_read_entries(bodies["excluded"], name, places["excluded"]),
        hypothesis=_read_body(bodies["hypothesis"]),
        next_action=_read_body(bodies["next_action"]),
    )
    return progress, places


def _title(field: str) -> str:
    return f'"{SECTIONS[field].zh}" ({SECTIONS[field].en})'


def _sections(lines: list[str]) -> Iterator[tuple[str, int, list[str]]]:
    """Each section's field, line number and body. The body starts with what follows the title on its line."""
    # Where the titles are headings, a line such as "Goal: …" inside a section is only text.
    headed = sum(bool(markdown.heading_level(line) and _HEADINGS.read(line)) for line in lines) > 1
    section: tuple[str, int, list[str]] | None = None
    level, fenced = 0, False
    for number, line in enumerate(lines, 1):
        depth = 0 if fenced else markdown.heading_level(line)
        title = _HEADINGS.read(line) if depth or not (headed or fenced) else None
        if title or 0 < depth <= level:
            if section:
                yield section
            section, level = (title[0], number, [title[1]]) if title else None, depth
        elif section:
            fenced ^= markdown.is_fence(line)
            section[2].append(line if fenced or not markdown.is_rule(line) else "")
    if section:
        yield section


def _read_scalar(written: str) -> str:
    value = cut(written, re.compile(r"\s#"))[0].strip()
    return value[1:-1].replace("''", "'") if re.fullmatch(r"'.*'|“.*”", value) else unquote(value)


def _read_body(lines: list[str]) -> str:
    text = "\n".join(lines).strip()
    return text if "\n" in text else unquote(markdown.without_bullet(text))


def _read_entries(lines: list[str], name: str, first: int) -> tuple[Excluded, ...]:
    """Deeper or wrapped lines belong to the entry above them."""
    listed = [line for line in lines if markdown.is_bullet(line)]
    margin = min(map(markdown.indent_of, listed), default=0)
    entries: list[list[str]] = []
    for number, line in enumerate(lines, first):
        if line.lstrip().startswith("|"):
            raise error_at(name, number, "a table is not understood; write - [name] 尝试于 <time>，失败原因：<error>")
        if not line.strip() or markdown.is_fence(line):
            continue
        starts = markdown.indent_of(line) <= margin and (markdown.is_bullet(line) or not listed or line[0] in "[【")
        if starts:
            entries.append([])
        if entries:
            entries[-1].append(markdown.without_bullet(line))
    return tuple(_read_entry(written) for parts in entries if unquote(written := " ".join(parts)))


def _read_entry(written: str) -> Excluded:
    head, reason = cut(written, _BECAUSE)
    if written[len(head) :].startswith("]"):
        head += "]"
    approach, time = cut(head, _TRIED)
    if approach == written:
        bracket = re.match(r"\**[\[【][^\]】]*[\]】]\**", mask(written))
        approach, reason = (
            (written[: bracket.end()], written[bracket.end() :]) if bracket else cut(written, _LOOSE_REASON)
        )
        reason = reason.lstrip(":：,，-— ")
    approach = approach.strip().rstrip(",，:： ")
    if name := _NAME.fullmatch(approach):
        approach = name[name.lastindex or 0]
    time = time.strip()
    return Excluded(
        unquote(approach), unquote(reason), "" if time in (_UNKNOWN_TIME.en, _UNKNOWN_TIME.zh) else unquote(time)
    )
