"""What one run has shown so far."""

from attrs import evolve

from batonpass.engine.verdicts import Mode, Verdict
from batonpass.harness.recordings import Recording
from batonpass.harness.reports import RuleResult, RunReport, Tally
from batonpass.machines.rulebook import Rulebook


class Scorecard(Tally):
    def __init__(self) -> None:
        super().__init__()
        self.exercised: set[str] = set()
        self.uncheckable: set[str] = set()

    def close(self, recording: Recording, book: Rulebook) -> RunReport:
        report = self.report(recording.name, recording.reader.format)
        violated = {finding.rule for finding in report.findings if finding.reaches(Verdict.WARN)}
        in_force = sorted(rule for rule in book.rules if book.policy.rules.get(rule) is not Mode.OFF)
        outcomes = {rule: RuleResult.VIOLATED if rule in violated else self._outcome(rule) for rule in in_force}
        return evolve(report, rules=outcomes, skipped=dict(recording.reader.skipped))

    def _outcome(self, rule: str) -> RuleResult:
        if rule in self.uncheckable:
            return RuleResult.NOT_CHECKABLE
        return RuleResult.PASSED if rule in self.exercised else RuleResult.NOT_EXERCISED
