"""The report on a recording, a live journal or a simulation, and its forms as text and JSON."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Any

from attrs import field, frozen

from batonpass.analysis.secrets import mask_secrets
from batonpass.engine.text import clip
from batonpass.engine.verdicts import Verdict
from batonpass.formats.terminal import counted, visible

SEVERITY = (Verdict.DENY, Verdict.ASK, Verdict.WARN, Verdict.NOTE)


class RuleResult(StrEnum):
    """What a run says about one rule."""

    VIOLATED = "violated"
    PASSED = "passed"
    NOT_CHECKABLE = "not checkable"
    NOT_EXERCISED = "not exercised"


def _masked(text: str) -> str:
    return mask_secrets(text)  # mypy takes no cached function for a converter.


@frozen
class RunFinding:
    """A finding, at the first of the `count` events that it was made for."""

    rule: str  # The rule's name.
    verdict: Verdict  # What the policy would have said.
    message: str = field(converter=_masked)  # Why, with secrets masked.
    call: str | None = None  # The id of the tool call, if it is about one.
    subject: str = ""  # The call, action or message, for people.
    code: str = ""  # The rule's error code, if it has one.
    session: str = ""  # The session's id.
    line: int | None = None  # Of the file, where it has a record a line.
    steps: tuple[int, ...] = (0,)  # Events are numbered from 0.

    @property
    def count(self) -> int:
        """How many events it was made for."""
        return len(self.steps)

    def reaches(self, threshold: Verdict) -> bool:
        return SEVERITY.index(self.verdict) <= SEVERITY.index(threshold)


@frozen
class Span:
    """A machine was in this state from one step up to, and not including, another."""

    state: str
    start: int
    end: int
    at: str = ""


@frozen
class Track:
    """One session's part of a timeline."""

    session: str
    states: Mapping[str, tuple[Span, ...]]
    tokens: tuple[tuple[int, int], ...]  # Step and context size.


@frozen
class RunReport:
    """What a policy says about one recorded run."""

    path: str  # Where the run was read from.
    format: str = ""  # The format that it was recognised as.
    calls: int = 0  # How many tool calls it has.
    events: int = 0  # How many events it has.
    findings: tuple[RunFinding, ...] = ()  # What the rules said.
    rules: Mapping[str, RuleResult] = field(factory=dict)  # By rule: violated, passed, not checkable or not exercised.
    skipped: Mapping[str, int] = field(factory=dict)  # How many records of each unknown type.
    tracks: tuple[Track, ...] = field(default=(), repr=False)
    initial_states: Mapping[str, str] = field(factory=dict, repr=False)  # By machine.

    @property
    def denied(self) -> bool:
        """Whether the policy would have denied something."""
        return self.fails(Verdict.DENY)

    @property
    def worst(self) -> Verdict:
        """The strictest verdict among the findings, or `allow` if there are none."""
        found = {finding.verdict for finding in self.findings}
        return next((verdict for verdict in SEVERITY if verdict in found), Verdict.ALLOW)

    def fails(self, threshold: Verdict) -> bool:
        """Whether a finding is at least that strict."""
        return any(finding.reaches(threshold) for finding in self.findings)

    def rules_that(self, outcome: RuleResult) -> list[str]:
        """The names of the rules with that outcome in `rules`."""
        return [rule for rule, found in self.rules.items() if found is outcome]

    def __str__(self) -> str:
        return "\n".join(line.text for line in run_lines(self))


@frozen
class Problem:
    """A file, or a part of one, that could not be read."""

    path: str  # The file.
    message: str  # Why it could not be read.

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"


@frozen
class Report:
    """What a policy says about several recorded runs."""

    runs: tuple[RunReport, ...]  # One for each run.
    problems: tuple[Problem, ...] = ()  # What could not be read.
    fail_on: Verdict = Verdict.DENY  # The mildest verdict that fails a run.

    @property
    def failed(self) -> list[RunReport]:
        """The runs with a finding at least as strict as `fail_on`."""
        return [run for run in self.runs if run.fails(self.fail_on)]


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
    yield Line(one_line(f"{run.path} ({run.format}, {counted(run.calls, 'call')})"))
    for finding in run.findings:
        name = f"{finding.rule} ({finding.code})" if finding.code else finding.rule
        yield Line(one_line(f"  {finding.verdict:<4}  {name}  {place_of(finding)}"), finding.verdict)
        yield from (Line(f"        {visible(line)}") for line in clip(finding.message, MESSAGE_CHARS).splitlines())
    if run.skipped:
        yield Line(one_line(f"  skipped records of unknown types: {skipped_of(run)}"))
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


def one_line(text: str) -> str:
    return visible(text).replace("\n", "\\n")


def as_json(report: Report) -> str:
    errors = [{"path": problem.path, "message": problem.message} for problem in report.problems]
    whole = {"runs": [run_json(run) for run in report.runs], "errors": errors}
    return visible(json.dumps(whole, ensure_ascii=False, indent=2))


def run_json(run: RunReport) -> dict[str, Any]:
    return {
        "path": run.path,
        "format": run.format,
        "calls": run.calls,
        "findings": [finding_json(finding) for finding in run.findings],
        "rules": dict(run.rules),
        "skipped": dict(run.skipped),
    }


def finding_json(finding: RunFinding) -> dict[str, Any]:
    names = ("rule", "verdict", "call", "message", "count", "code", "subject", "session", "line")
    return {name: getattr(finding, name) for name in names}
