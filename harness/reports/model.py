"""What a report shows, whether it comes from a recording, a live journal or a simulation."""

from collections.abc import Mapping
from enum import StrEnum

from attrs import field, frozen

from batonpass.analysis.secrets import mask_secrets
from batonpass.engine.verdicts import Verdict

SEVERITY = (Verdict.DENY, Verdict.ASK, Verdict.WARN, Verdict.NOTE)


class RuleResult(StrEnum):
    """What a run says about one rule."""

    VIOLATED = "violated"
    PASSED = "passed"
    NOT_CHECKABLE = "not checkable"
    NOT_EXERCISED = "not exercised"


@frozen
class RunFinding:
    """A finding, at the first of the `count` events that it was made for."""

    rule: str
    verdict: Verdict
    message: str = field(converter=mask_secrets)
    call: str | None = None
    subject: str = ""  # The call, action or message, for people.
    code: str = ""
    session: str = ""
    line: int | None = None  # Of the file, where it has a record a line.
    steps: tuple[int, ...] = (0,)  # Events are numbered from 0.

    @property
    def count(self) -> int:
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
    path: str
    format: str = ""
    calls: int = 0
    events: int = 0
    findings: tuple[RunFinding, ...] = ()
    rules: Mapping[str, RuleResult] = field(factory=dict)
    skipped: Mapping[str, int] = field(factory=dict)  # Records of unknown types.
    tracks: tuple[Track, ...] = field(default=(), repr=False)

    @property
    def denied(self) -> bool:
        return self.fails(Verdict.DENY)

    @property
    def worst(self) -> Verdict:
        found = {finding.verdict for finding in self.findings}
        return next((verdict for verdict in SEVERITY if verdict in found), Verdict.ALLOW)

    def fails(self, threshold: Verdict) -> bool:
        return any(finding.reaches(threshold) for finding in self.findings)

    def rules_that(self, outcome: RuleResult) -> list[str]:
        return [rule for rule, found in self.rules.items() if found is outcome]

    def __str__(self) -> str:
        from batonpass.harness.reports.text import run_lines

        return "\n".join(line.text for line in run_lines(self))


@frozen
class Problem:
    """A file, or a part of one, that could not be read."""

    path: str
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"


@frozen
class Report:
    runs: tuple[RunReport, ...]
    problems: tuple[Problem, ...] = ()
    fail_on: Verdict = Verdict.DENY

    @property
    def failed(self) -> list[RunReport]:
        return [run for run in self.runs if run.fails(self.fail_on)]
