"""The same runs under several policies: where the policies differ, as text and JSON."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from attrs import frozen

from batonpass.engine.verdicts import Verdict
from batonpass.formats.terminal import counted, visible
from batonpass.harness.reports.model import (
    SEVERITY,
    Line,
    Problem,
    Report,
    RuleResult,
    RunFinding,
    RunReport,
    finding_json,
    one_line,
    place_of,
    run_json,
)

LEGEND = (
    "“deny 2/9”: 2 runs broke the rule, of the 9 that put it to the test, and the strictest verdict was deny.",
    "“untested”: no run did. “off”: the policy lacks the rule.",
)


@frozen
class Score:
    """One rule under one policy, over all runs."""

    outcomes: Mapping[RuleResult, int]
    verdict: Verdict | None  # The strictest of its violations.

    def __str__(self) -> str:
        violated = self.outcomes[RuleResult.VIOLATED]
        if tested := violated + self.outcomes[RuleResult.PASSED]:
            return f"{self.verdict or ''} {violated:,}/{tested:,}".lstrip()
        return "untested" if any(self.outcomes.values()) else "off"


@frozen
class Difference:
    """A finding that some policies make, and others do not."""

    finding: RunFinding
    policies: tuple[str, ...]


@frozen(slots=False)
class ComparedRun:
    reports: Mapping[str, RunReport]  # By policy.

    @property
    def first(self) -> RunReport:
        return next(iter(self.reports.values()))

    @property
    def rules(self) -> set[str]:
        """Those with a finding."""
        return {finding.rule for run in self.reports.values() for finding in run.findings}

    @cached_property
    def differences(self) -> list[Difference]:
        """Notes aside. Messages are not compared: they quote the policy's own limits."""
        found: dict[object, tuple[RunFinding, dict[str, None]]] = {}
        for policy, run in self.reports.items():
            for each in _violations(run):
                same = (each.rule, each.verdict, each.session, each.line, each.call, each.subject, each.count)
                found.setdefault(same, (each, {}))[1][policy] = None
        some = (Difference(each, tuple(names)) for each, names in found.values() if len(names) < len(self.reports))
        return sorted(some, key=lambda each: each.finding.steps[0])


@frozen(slots=False)
class Comparison:
    reports: Mapping[str, Report]  # By the policy's name. The others are measured against the first.

    @cached_property
    def runs(self) -> list[ComparedRun]:
        """Those that every policy saw: a journal may grow between two checks."""
        by_path: dict[tuple[str, int], dict[str, RunReport]] = {}
        for policy, report in self.reports.items():
            seen = Counter[str]()
            for run in report.runs:
                seen[run.path] += 1
                by_path.setdefault((run.path, seen[run.path]), {})[policy] = run
        return [ComparedRun(each) for each in by_path.values() if len(each) == len(self.reports)]

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(dict.fromkeys(problem for report in self.reports.values() for problem in report.problems))

    @property
    def failed(self) -> list[str]:
        """The policies under which a run fails."""
        return [policy for policy, report in self.reports.items() if report.failed]

    @cached_property
    def scores(self) -> dict[str, dict[str, Score]]:
        """By rule, and then by policy."""
        rules = {rule for each in self.runs for run in each.reports.values() for rule in run.rules}
        return {rule: {policy: self._score(rule, policy) for policy in self.reports} for rule in sorted(rules)}

    def under(self, policy: str) -> list[RunReport]:
        return [run.reports[policy] for run in self.runs]

    def headline(self) -> str:
        calls, differing = sum(run.first.calls for run in self.runs), sum(bool(run.differences) for run in self.runs)
        findings = f"the findings differ in {counted(differing, 'run')}" if differing else "the findings are the same"
        runs = f"{counted(len(self.runs), 'run')}, {counted(calls, 'call')}"
        return f"{runs}, under {len(self.reports)} policies: {findings}."

    def conclusions(self) -> list[str]:
        """Each policy against the first."""
        (first, failing), *others = ((policy, self._failing(policy)) for policy in self.reports)
        sentences = []
        for policy, fails in others:
            more, fewer = len(fails - failing), len(failing - fails)
            parts = [f"fails {counted(more, 'run')} that {first} passes"] if more else []
            parts += [f"passes {counted(fewer, 'run')} that {first} fails"] if fewer else []
            same = f"fails the same runs as {first}" if fails else f"fails no run, like {first}"
            sentences.append(f"{policy} {', and '.join(parts) or same}.")
        return sentences

    def totals(self) -> dict[str, list[str]]:
        """By label, a cell for each policy."""
        worst = [Counter(run.worst for run in self.under(policy)) for policy in self.reports]
        kinds = {"with a denial": Verdict.DENY, "lacking an approval": Verdict.ASK, "with warnings": Verdict.WARN}
        failing = {"Runs that fail": [f"{len(self._failing(policy)):,}" for policy in self.reports]}
        return failing | {f"Runs {kind}": [f"{each[verdict]:,}" for each in worst] for kind, verdict in kinds.items()}

    def rule_rows(self, every_rule: bool = False) -> dict[str, list[str]]:
        """Of the rules that were broken, or that only some policies have. Those that differ come first."""
        rows = [
            (rule, cells)
            for rule, scores in self.scores.items()
            if (cells := [str(score) for score in scores.values()])
            if every_rule or "off" in cells or any(score.verdict for score in scores.values())
        ]
        return dict(sorted(rows, key=lambda row: len(set(row[1])) == 1))

    def _failing(self, policy: str) -> set[int]:
        return {at for at, run in enumerate(self.under(policy)) if run.fails(self.reports[policy].fail_on)}

    def _score(self, rule: str, policy: str) -> Score:
        runs = self.under(policy)
        outcomes = Counter(run.rules.get(rule) for run in runs)
        verdicts = (each.verdict for run in runs for each in _violations(run) if each.rule == rule)
        return Score({each: outcomes[each] for each in RuleResult}, min(verdicts, key=SEVERITY.index, default=None))


def _violations(run: RunReport) -> Iterator[RunFinding]:
    return (finding for finding in run.findings if finding.reaches(Verdict.WARN))


def comparison_lines(comparison: Comparison, *, every_rule: bool = False) -> Iterator[Line]:
    """The runs that differ, and last the table, which a terminal then still shows."""
    for run in comparison.runs:
        if run.differences:
            yield Line(one_line(f"{run.first.path} ({run.first.format}, {counted(run.first.calls, 'call')})"))
            for each in run.differences:
                found, under = each.finding, ", ".join(each.policies)
                text = f"  {found.verdict:<4}  {found.rule}  only under {under}  {place_of(found)}"
                yield Line(one_line(text), found.verdict)
            yield Line("")
    rules = comparison.rule_rows(every_rule)
    yield from _aligned({"": list(comparison.reports)} | comparison.totals() | rules)
    yield from map(Line, LEGEND if rules else ())
    yield Line("")
    yield from (Line(one_line(sentence)) for sentence in (comparison.headline(), *comparison.conclusions()))


def _aligned(table: Mapping[str, Sequence[str]]) -> Iterator[Line]:
    rows = [list(map(one_line, [label, *cells])) for label, cells in table.items()]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for label, *cells in rows:
        yield Line("   ".join([label.ljust(first), *map(str.rjust, cells, widths)]))


def comparison_json(comparison: Comparison) -> str:
    whole = {
        "policies": [
            {"name": name, "failed": len(report.failed), "runs": list(map(run_json, report.runs))}
            for name, report in comparison.reports.items()
        ],
        "rules": {
            rule: {policy: {**score.outcomes, "verdict": score.verdict} for policy, score in scores.items()}
            for rule, scores in comparison.scores.items()
        },
        "differences": [_differences_json(run) for run in comparison.runs if run.differences],
        "errors": [{"path": problem.path, "message": problem.message} for problem in comparison.problems],
    }
    return visible(json.dumps(whole, ensure_ascii=False, indent=2))


def _differences_json(run: ComparedRun) -> dict[str, Any]:
    return {
        "path": run.first.path,
        "verdicts": {policy: report.worst for policy, report in run.reports.items()},
        "findings": [finding_json(each.finding) | {"policies": each.policies} for each in run.differences],
    }
