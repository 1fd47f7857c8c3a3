"""The cards and reports that are shown in the conversation. `printed` reads them back.

No value can start a line of its own, so none can pass for a field or a marker.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

from attrs import asdict

from batonpass.analysis.checks.model import Outcome, Run
from batonpass.engine.text import Text, joined, listed
from batonpass.formats import markers
from batonpass.formats.archive import Archive
from batonpass.formats.contract import Acceptance, Batch, Constraint, Contract
from batonpass.formats.markers import CARD_LABELS, REPORT_LABELS, RESTORE_LABELS
from batonpass.formats.progress import Excluded
from batonpass.formats.quoting import NONE, as_string, printable

_COLON = Text(": ", "：")
_COMMA = Text(", ", "、")
_SEMICOLON = Text("; ", "；")
_ASIDE = Text("{text} ({aside})", "{text}（{aside}）")
_LIMITS = {
    "calls_per_batch": Text("at most {calls} calls per batch", "单批最多 {calls} 次工具调用"),
    "mini_compact_calls": Text("Mini-Compact at {calls} calls", "{calls} 次工具调用时 Mini-Compact"),
    "checkpoint_calls": Text("a checkpoint every {calls} calls", "每 {calls} 次工具调用存档"),
}
_COUNTS = {
    "passed": Text("{number} passed", "{number} 个通过"),
    "failed": Text("{number} failed", "{number} 个失败"),
    "skipped": Text("{number} skipped", "{number} 个跳过"),
}
_OWN_WORDS = Text("the agent's words", "AI 自述")
_TASK_GOAL = Text("Goal", "任务目标")
_FINISHED = Text("Finished", "已完成")
_REMAINING = Text("Remaining batches", "剩余批次")


def banner(language: str) -> str:
    return markers.BANNER[language]


def plan_card(contract: Contract, when_context_ends: str, language: str, budget: str = "") -> str:
    values = _terms(contract, language)
    values["scope"] += " " + (markers.GIVEN if contract.scope_given else markers.INFERRED)[language]
    values["constraints"] += " " + (markers.GIVEN if contract.constraints_given else markers.INFERRED)[language]
    values["priority"] = markers.PRIORITIES[contract.priority][language]
    values["stop_condition"] = _shown(contract.stop_condition)
    lines = [markers.CARD_START[language]]
    lines += (_field(CARD_LABELS[name], value, language) for name, value in values.items())
    lines += [_field(CARD_LABELS["batches"], "", language), *_batch_lines(contract, 0, language)]
    if limits := _limits(contract, language):
        lines.append(_field(CARD_LABELS["limits"], _SEMICOLON[language].join(limits), language))
    if budget:
        lines.append(_field(CARD_LABELS["budget"], budget, language))
    if when_context_ends:
        lines.append(_field(CARD_LABELS["context"], _shown(when_context_ends), language))
    closing = Text(
        "(High risk: deleting or renaming files, git push or reset, changing system or global configuration, "
        "bulk changes at the root)\n"
        'Please confirm, or reply "adjust …" with what to change\n'
        'You can say "pause" or "terminate" at any time',
        "（高风险：删除/重命名文件、git push/reset、修改系统/全局配置、根目录批量操作）\n"
        '请确认执行，或回复"调整XXX再确认"\n'
        '中途可随时输入"暂停"或"终止"停止执行',
    )
    lines.append(_field(CARD_LABELS["high_risk"], _list(contract.high_risk, _SEMICOLON, language), language))
    return "\n".join([*lines, closing[language], markers.CARD_END[language]])


def changes(old: Contract, new: Contract, language: str) -> str:
    """What a new card adds to the confirmed one, and what it takes away."""

    def items(contract: Contract) -> dict[str, list[str]]:
        return {
            "goal": [_shown(contract.goal)],
            "scope": list(map(_shown, contract.scope)),
            "constraints": [_constraint(constraint, language) for constraint in contract.constraints],
            "acceptance": [_acceptance(item, language) for item in contract.acceptance],
            "priority": [markers.PRIORITIES[contract.priority][language]],
            "stop_condition": [_shown(contract.stop_condition)],
            "batches": [_batch(batch, language) for batch in contract.batches],
            "limits": _limits(contract, language),
            "budget": [budget_shown(contract.limits.total_minutes, contract.limits.total_tokens)[language]],
            "high_risk": list(map(_shown, contract.high_risk)),
        }

    before, after, lines = items(old), items(new), list[str]()
    for name, label in (CARD_LABELS | {"batches": Text("Batch", "批次")}).items():
        for sign, these, those in (("+", after, before), ("-", before, after)):
            lines += (
                f"{sign} {_field(label, item, language)}" for item in these.get(name, ()) if item not in those[name]
            )
    if not lines and before != after:
        lines.append(Text("only the order", "只调整了顺序")[language])
    return "\n".join(
        [
            _field(
                Text("Changed since you confirmed", "相比已确认方案的改动"), "" if lines else NONE[language], language
            ),
            *lines,
        ]
    )


def budget_shown(minutes: int | None, tokens: int | None) -> Text:
    """Those that are given, such as "1 h 30 min; 2,000,000 tokens"."""
    hours, rest = divmod(minutes or 0, 60)
    parts = [Text(f"{hours} h", f"{hours} 小时")] * bool(hours) + [Text(f"{rest} min", f"{rest} 分钟")] * bool(rest)
    return listed(part for part in (parts and joined(parts, " "), tokens and f"{tokens:,} tokens") if part)


def resume_card(archive: Archive, path: str, language: str) -> str:
    lines = [
        markers.RESUME_CARD_START[language],
        Text("(Archive found: {path})", "（检测到存档：{path}）").of(path=_shown(path))[language],
        *_standing(archive, " ✓", language),
        Text('Please confirm to go on, or reply "start over"', '请确认继续，或回复"从头开始"')[language],
        markers.RESUME_CARD_END[language],
    ]
    return "\n".join(lines)


def batch_header(contract: Contract, number: int, language: str) -> str:
    return f"{markers.BATCH_START[language]}{number}{_COLON[language]}{_shown(contract.batches[number - 1].summary)}]"


def contract_summary(contract: Contract, language: str) -> str:
    terms = (f"{CARD_LABELS[name][language]}={value}" for name, value in _terms(contract, language).items())
    return _field(Text("Contract", "合同摘要"), " | ".join(terms), language)


def run_shown(run: Run) -> Text:
    """The command, and how it ended."""
    counts = asdict(run.counts) if run.counts else {}
    numbers = [_COUNTS[name].of(number=number) for name, number in counts.items() if number]
    if run.outcome is Outcome.FAILED and not counts.get("failed"):
        numbers = [Text("failed", "失败")]
    result = joined(numbers or [Text("passed", "通过")], ", ")
    return Text("{command} → {result}").of(command=_shown(run.command), result=result)


def quoted(words: str) -> str:
    """The agent's own, which cannot pass for the engine's."""
    return as_string(words.strip())


def batch_report(
    contract: Contract,
    number: int,
    runs: Sequence[Run] | None,
    done: str,
    evidence: str,
    failing: str = "",
    language: str = "en",
) -> str:
    """The three lines that close batch `number`. Without `runs` it was read back; with None, nothing was seen."""
    nothing = Text("no check", "没有校验") if runs is None else Text("its artifacts were read back", "产出已读回")
    seen = _SEMICOLON[language].join(text[language] for text in [*map(run_shown, runs or ())] or [nothing])
    claims = _SEMICOLON[language].join(quoted(words) for words in (evidence, failing) if words.strip())
    evidence = Text("seen: {seen}. The agent says: {claims}", "实际看到：{seen}。AI 自述：{claims}").of(
        seen=seen, claims=claims or NONE
    )[language]
    if number < len(contract.batches):
        batch = contract.batches[number]
        step = f"B{number + 1} {_shown(batch.summary)}" + (batch.deliverable and f" → {_shown(batch.deliverable)}")
    else:
        step = Text("check the acceptance items → final summary", "核对验收项 → 终态总结")[language]
    values = {"done": _with_aside(done, _OWN_WORDS[language], language), "evidence": evidence, "next": step}
    return "\n".join(_field(REPORT_LABELS[name], value, language) for name, value in values.items())


def mini_compact(archive: Archive, path: str, language: str) -> str:
    left = _ids(archive.finished, len(archive.contract.batches))
    position = Text("current={current} remaining={remaining}", "当前={current} 剩余={remaining}").of(
        current=left[0] if left else NONE[language], remaining=" ".join(left[1:]) or NONE[language]
    )
    progress = " ".join([*(f"{batch}✓" for batch in _ids(0, archive.finished)), position[language]])
    lines = [
        markers.MINI_COMPACT_START[language],
        contract_summary(archive.contract, language),
        _field(Text("Progress", "进度"), progress, language),
        _field(Text("Key artifacts", "关键产出"), _list(archive.artifacts, Text(" ", " "), language), language),
        _field(Text("Archive", "存档"), _shown(path), language),
        markers.MINI_COMPACT_END[language],
    ]
    return "\n".join(lines)


def continuation_sheet(archive: Archive, absolute_path: str, language: str, by_hand: bool = True) -> str:
    """If it is not to be resumed `by_hand`, another notice says what follows."""
    warning = Text(
        "⚠️ The context is nearly full; it is best to go on in a new conversation",
        "⚠️ 上下文已接近上限，建议开启新对话续跑",
    )
    sequel = Text(
        "(The agent will read the archive, skip the finished batches and go on from {step})",
        "（AI 将读取存档文件，跳过已完成批次，直接从 {step} 继续）",
    )
    left = _ids(archive.finished, len(archive.contract.batches))
    how = Text("To resume in a new session, say", "新会话续跑口令")
    artifacts = Text("Key artifacts", "关键产出")
    lines = [
        markers.SHEET_START[language],
        *([warning[language]] if by_hand else []),
        *_standing(archive, "✓", language),
        _field(Text("Archive file", "存档文件"), _shown(absolute_path), language),
        _field(artifacts, "" if archive.artifacts else NONE[language], language),
        *(f"- {_shown(path)}" for path in archive.artifacts),
        *([_field(how, "", language), markers.RESUME_PHRASE[language]] if by_hand else []),
        sequel.of(step=left[0] if left else Text("the acceptance checks", "验收")[language])[language],
        markers.SHEET_END[language],
    ]
    return "\n".join(lines)


def final_summary(
    archive: Archive,
    path: str,
    runs: Mapping[str, Sequence[Run]],
    evidence: str = "",
    concerns: Sequence[str] = (),
    notes: Sequence[str] = (),
    language: str = "en",
    unseen: Collection[str] = (),
) -> str:
    """Tells what was seen apart from what was only claimed.

    `runs` has those of each command that passed, and `unseen` the artifacts that nobody could look at.
    """
    contract = archive.contract
    claimed = Text("claimed by the agent, not verified", "AI 自述通过，未经核实")
    unpassed = Text("not passed", "未通过")
    asides = (
        joined(map(run_shown, runs[item.command]), "; ")
        if item.command in runs
        else unpassed
        if item.command
        else claimed
        for item in contract.acceptance
    )
    results = [
        _with_aside(item.text, aside[language], language)
        for item, aside in zip(contract.acceptance, asides, strict=True)
    ]
    unverified = sum(item.command not in runs for item in contract.acceptance)
    unchecked = [rule.text for rule in contract.constraints if not rule.paths and not rule.commands]
    lines = [_field(_headline(len(concerns), unverified, len(results)), _shown(contract.goal), language)]
    if concerns:
        lines += [_field(Text("Look at", "请过目"), "", language), *(f"- {_shown(concern)}" for concern in concerns)]
    lines += [
        _field(Text("Finished batches", "完成批次"), " / ".join(_ids(0, archive.finished)) or NONE[language], language),
        _field(Text("Acceptance", "验收结果"), _SEMICOLON[language].join(results) or NONE[language], language),
    ]
    if evidence.strip():
        lines.append(_field(Text("The agent says", "AI 自述"), quoted(evidence), language))
    if unchecked:
        label = Text("Unchecked constraints", "未检查的约束")
        lines.append(_field(label, _list(unchecked, _SEMICOLON, language), language))
    if (checked := [path for path in archive.artifacts if path not in unseen]) or not unseen:
        lines.append(_field(Text("Artifacts", "产出清单"), _list(checked, _COMMA, language), language))
    if unseen:
        label = Text("Artifacts (claimed, not checked)", "产出清单（AI 自述，未检查）")
        lines.append(_field(label, _list(unseen, _COMMA, language), language))
    lines += (_field(Text("Note", "说明"), _shown(note), language) for note in notes)
    lines.append(Text("Archive cleared: {path} deleted", "存档已清理：{path} 删除").of(path=_shown(path))[language])
    return "\n".join(lines)


def _headline(concerns: int, unverified: int, items: int) -> Text:
    doubts = []
    if unverified == items:
        doubts.append(Text("not verified", "未经核实"))
    elif unverified:
        partly = Text("{count} of {items} acceptance items not verified", "{items} 项验收中有 {count} 项未经核实")
        doubts.append(partly.of(count=unverified, items=items))
    if concerns:
        points = "1 point" if concerns == 1 else f"{concerns} points"
        doubts.append(Text(f"{points} to look at", f"有 {concerns} 处请过目"))
    return (
        Text("Task finished ({doubts})", "任务已结束（{doubts}）").of(doubts=listed(doubts))
        if doubts
        else markers.SUMMARY_START
    )


def restore_declaration(path: str, excluded: Sequence[Excluded], approach: str, difference: str, language: str) -> str:
    attempts = (_with_aside(entry.approach, _shown(entry.reason), language) for entry in excluded)
    values = {
        "path": _shown(path),
        "excluded": _COMMA[language].join(attempts) or NONE[language],
        "approach": _shown(approach),
        "difference": _shown(difference),
    }
    lines = (f"- {_field(RESTORE_LABELS[name], value, language)}" for name, value in values.items())
    return "\n".join([markers.RESTORE_START[language], *lines])


def _shown(value: str) -> str:
    # Only the engine may say that the user gave a term.
    return as_string(value) if markers.MARK.search(value) else printable(value.strip())


def _field(label: Text, value: str, language: str) -> str:
    return f"{label[language]}{_COLON[language]}{value}".rstrip()


def _list(values: Iterable[str], separator: Text, language: str) -> str:
    return separator[language].join(map(_shown, values)) or NONE[language]


def _with_aside(text: str, aside: str, language: str) -> str:
    return _ASIDE.of(text=_shown(text), aside=aside)[language] if aside else _shown(text)


def _ids(after: int, last: int) -> list[str]:
    return [f"B{number}" for number in range(after + 1, last + 1)]


def _terms(contract: Contract, language: str) -> dict[str, str]:
    def listed(items: Iterable[str]) -> str:
        return _SEMICOLON[language].join(items) or NONE[language]

    return {
        "goal": _shown(contract.goal),
        "scope": _list(contract.scope, _COMMA, language),
        "constraints": listed(_constraint(constraint, language) for constraint in contract.constraints),
        "acceptance": listed(_acceptance(item, language) for item in contract.acceptance),
    }


def _limits(contract: Contract, language: str) -> list[str]:
    return [
        _LIMITS[name].of(calls=n)[language]
        for name, n in asdict(contract.limits).items()
        if n is not None and name in _LIMITS
    ]


def _constraint(constraint: Constraint, language: str) -> str:
    barred = (*constraint.paths, *constraint.commands)
    aside = _field(markers.BARRED, _list(barred, _COMMA, language), language) if barred else ""
    return _with_aside(constraint.text, aside, language)


def _acceptance(item: Acceptance, language: str) -> str:
    return _with_aside(item.text, _checked_by(item.command, language), language)


def _checked_by(command: str, language: str) -> str:
    return command and _field(markers.CHECKED_BY, _shown(command), language)


def _batch(batch: Batch, language: str) -> str:
    line = _shown(batch.summary)
    if batch.deliverable:
        line += f" → {markers.DELIVERS[language]} {_shown(batch.deliverable)}"
    return _ASIDE.of(text=line, aside=_checked_by(batch.check, language))[language] if batch.check else line


def _batch_lines(contract: Contract, after: int, language: str) -> list[str]:
    return [f"B{number} {_batch(batch, language)}" for number, batch in enumerate(contract.batches[after:], after + 1)]


def _standing(archive: Archive, tick: str, language: str) -> list[str]:
    """The goal, what is finished and what is left."""
    left = _batch_lines(archive.contract, archive.finished, language)
    return [
        _field(_TASK_GOAL, _shown(archive.contract.goal), language),
        _field(_FINISHED, " / ".join(batch + tick for batch in _ids(0, archive.finished)) or NONE[language], language),
        _field(_REMAINING, "" if left else NONE[language], language),
        *left,
    ]
