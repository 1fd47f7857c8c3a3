"""The reports for programs: JSON and JUnit."""

import json
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from batonpass.engine.verdicts import Verdict
from batonpass.harness.reports.model import Outcome, Report, RunFinding, RunReport
from batonpass.harness.reports.text import place_of
from batonpass.runtime.wording import visible

_TOTALS = {"tests": ".//testcase", "failures": ".//failure", "errors": ".//error", "skipped": ".//skipped"}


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
    root = Element("testsuites", name="batonpass check")
    for run in report.runs:
        suite = SubElement(root, "testsuite", name=visible(run.path))
        for rule in dict.fromkeys([*run.rules, *(finding.rule for finding in run.findings)]):
            _fill_case(SubElement(suite, "testcase", classname=visible(run.path), name=rule), run, rule, report.fail_on)
    for problem in report.problems:
        suite = SubElement(root, "testsuite", name=visible(problem.path))
        case = SubElement(suite, "testcase", classname=visible(problem.path), name="readable")
        SubElement(case, "error", message=visible(problem.message))
    for element in (root, *root):
        element.attrib |= {name: str(len(element.findall(query))) for name, query in _TOTALS.items()}
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode")


def _fill_case(case: Element, run: RunReport, rule: str, fail_on: Verdict) -> None:
    findings = [finding for finding in run.findings if finding.rule == rule]
    details = visible("\n\n".join(f"{found.verdict} {place_of(found)}\n{found.message}" for found in findings))
    if failing := next((finding for finding in findings if finding.reaches(fail_on)), None):
        SubElement(case, "failure", type=failing.verdict.value, message=visible(failing.message)).text = details
    elif findings:
        SubElement(case, "system-out").text = details
    elif run.rules[rule] is not Outcome.PASSED:
        SubElement(case, "skipped", message=run.rules[rule].value)
