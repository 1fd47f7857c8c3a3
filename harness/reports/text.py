"""The report for a terminal."""

from collections import Counter
from collections.abc import Iterator

from attrs import frozen

from batonpass.engine.text import clip
from batonpass.engine.verdicts import Verdict
from batonpass.formats.terminal import counted, visible
from batonpass.harness.reports.model import SEVERITY, Report, RuleResult, RunFinding, RunReport

SUBJECT_CHARS = 100
MESSAGE_CHARS = 1_000


@frozen
class Line:
    """Safe to print. The verdict says how to colour it."""

    text: str
    verdict: Verdict | None = None


def report_lines(report: Report, *, every_rule: bool = False) -> Iterator[Line]:
    """Among several runs, those without a finding are only counted."""
    for run in report.runs:
        if run.findings or run.skipped or every_rule or len(report.runs) == 1:
            yield from run_lines(run, every_rule=every_rule)
            yield Line("")
    if len(report.runs) > 1:
        yield from (Line(f"{runs:>6}  {verdict:<4}  {rule}", verdict) for rule, verdict, runs in runs_by_rule(report))
    yield Line(headline(report))


def run_lines(run: RunReport, *, every_rule: bool = False) -> Iterator[Line]:
    yield Line(_one_line(f"{run.path} ({run.format}, {counted(run.calls, 'call')})"))
    for finding in run.findings:
        name = f"{finding.rule} ({finding.code})" if finding.code else finding.rule
        yield Line(_one_line(f"  {finding.verdict:<4}  {name}  {place_of(finding)}"), finding.verdict)
        yield from (Line(f"        {visible(line)}") for line in clip(finding.message, MESSAGE_CHARS).splitlines())
    if run.skipped:
        yield Line(_one_line(f"  skipped records of unknown types: {skipped_of(run)}"))
    outcomes = {outcome: rules for outcome in RuleResult if (rules := run.rules_that(outcome))}
    if every_rule:
        yield from (Line(f"  {outcome}: {', '.join(rules)}") for outcome, rules in outcomes.items())
    elif outcomes:
        yield Line("  rules: " + ", ".join(f"{len(rules)} {outcome}" for outcome, rules in outcomes.items()))


def place_of(finding: RunFinding) -> str:
    where = ", ".join(f"{name} {value}" for name, value in (("line", finding.line), ("call", finding.call)) if value)
    what = ": ".join(filter(None, (where, clip(" ".join(finding.subject.split()), SUBJECT_CHARS))))
    return f"{what} ({finding.count} times)" if finding.count > 1 else what


def skipped_of(run: RunReport) -> str:
    return ", ".join(f"{kind} ({count})" for kind, count in run.skipped.items())


def runs_by_rule(report: Report) -> list[tuple[str, Verdict, int]]:
    """How many runs have each finding, the strictest and the most common first."""
    runs = Counter(pair for run in report.runs for pair in {(found.rule, found.verdict) for found in run.findings})
    rows = ((rule, verdict, count) for (rule, verdict), count in runs.items())
    return sorted(rows, key=lambda row: (SEVERITY.index(row[1]), -row[2], row[0]))


def headline(report: Report) -> str:
    worst = Counter(run.worst for run in report.runs)
    calls = sum(run.calls for run in report.runs)
    parts = [f"{counted(worst[Verdict.DENY], 'run')} with a denial"]
    parts += [f"{worst[Verdict.ASK]:,} lacking an approval"] if worst[Verdict.ASK] else []
    parts += [f"{worst[Verdict.WARN]:,} with warnings"] if worst[Verdict.WARN] else []
    unreadable = len({problem.path for problem in report.problems})
    unread = f"; {counted(unreadable, 'file')} not fully read" if unreadable else ""
    return f"{counted(len(report.runs), 'run')}, {counted(calls, 'call')}: {', '.join(parts)}{unread}."


def _one_line(text: str) -> str:
    return visible(text).replace("\n", "\\n")
