"""The reports for programs: JSON and JUnit."""

import json
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from batonpass.engine.verdicts import Verdict
from batonpass.formats.terminal import visible
from batonpass.harness.reports import junit
from batonpass.harness.reports.model import Report, RuleResult, RunFinding, RunReport
from batonpass.harness.reports.text import place_of


def as_json(report: Report) -> str:
    errors = [{"path": problem.path, "message": problem.message} for problem in report.problems]
    whole = {"runs": [_run_json(run) for run in report.runs], "errors": errors}
    return visible(json.dumps(whole, ensure_ascii=False, indent=2))


def _run_json(run: RunReport) -> dict[str, Any]:
    return {
        "path": run.path,
        "format": run.format,
        "calls": run.calls,
        "findings": [_finding_json(finding) for finding in run.findings],
        "rules": dict(run.rules),
        "skipped": dict(run.skipped),
    }


def _finding_json(finding: RunFinding) -> dict[str, Any]:
    names = ("rule", "verdict", "call", "message", "count", "code", "subject", "session", "line")
    return {name: getattr(finding, name) for name in names}


def as_junit(report: Report) -> str:
    """A suite for each run, and in it a case for each rule."""
    return junit.document("batonpass check", _suites(report))


def _suites(report: Report) -> Iterator[Element]:
    for run in report.runs:
        suite = junit.suite(run.path)
        for rule in dict.fromkeys([*run.rules, *(finding.rule for finding in run.findings)]):
            _fill_case(junit.add_case(suite, rule), run, rule, report.fail_on)
        yield suite
    for problem in report.problems:
        suite = junit.suite(problem.path)
        SubElement(junit.add_case(suite, "readable"), "error", message=visible(problem.message))
        yield suite


def _fill_case(case: Element, run: RunReport, rule: str, fail_on: Verdict) -> None:
    findings = [finding for finding in run.findings if finding.rule == rule]
    details = visible("\n\n".join(f"{found.verdict} {place_of(found)}\n{found.message}" for found in findings))
    if failing := next((finding for finding in findings if finding.reaches(fail_on)), None):
        SubElement(case, "failure", type=failing.verdict.value, message=visible(failing.message)).text = details
    elif findings:
        SubElement(case, "system-out").text = details
    elif run.rules[rule] is not RuleResult.PASSED:
        SubElement(case, "skipped", message=run.rules[rule].value)
