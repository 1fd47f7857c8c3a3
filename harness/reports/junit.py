"""JUnit XML."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from batonpass.engine.verdicts import Verdict
from batonpass.formats.terminal import visible
from batonpass.harness.reports.comparison import Comparison
from batonpass.harness.reports.model import Problem, Report, RuleResult, RunReport, place_of

_TOTALS = {"tests": ".//testcase", "failures": ".//failure", "errors": ".//error", "skipped": ".//skipped"}


def suite(name: str) -> Element:
    return Element("testsuite", name=visible(name))


def add_case(suite: Element, name: str) -> Element:
    return SubElement(suite, "testcase", classname=suite.attrib["name"], name=name)


def document(name: str, suites: Iterable[Element]) -> str:
    root = Element("testsuites", name=name)
    root.extend(list(suites))
    for element in (root, *root):
        element.attrib |= {total: str(len(element.findall(query))) for total, query in _TOTALS.items()}
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode")


def as_junit(report: Report) -> str:
    """A suite for each run, and in it a case for each rule."""
    return document("batonpass check", [*_suites(report), *_unreadable(report.problems)])


def comparison_junit(comparison: Comparison) -> str:
    """The same for each policy, whose name comes before the run's."""
    suites = (each for policy, report in comparison.reports.items() for each in _suites(report, f"{policy}: "))
    return document("batonpass check", [*suites, *_unreadable(comparison.problems)])


def _suites(report: Report, prefix: str = "") -> Iterator[Element]:
    for run in report.runs:
        cases = suite(prefix + run.path)
        for rule in dict.fromkeys([*run.rules, *(finding.rule for finding in run.findings)]):
            _fill_case(add_case(cases, rule), run, rule, report.fail_on)
        yield cases


def _unreadable(problems: Iterable[Problem]) -> Iterator[Element]:
    for problem in problems:
        cases = suite(problem.path)
        SubElement(add_case(cases, "readable"), "error", message=visible(problem.message))
        yield cases


def _fill_case(case: Element, run: RunReport, rule: str, fail_on: Verdict) -> None:
    findings = [finding for finding in run.findings if finding.rule == rule]
    details = visible("\n\n".join(f"{found.verdict} {place_of(found)}\n{found.message}" for found in findings))
    if failing := next((finding for finding in findings if finding.reaches(fail_on)), None):
        SubElement(case, "failure", type=failing.verdict.value, message=visible(failing.message)).text = details
    elif findings:
        SubElement(case, "system-out").text = details
    elif run.rules[rule] is not RuleResult.PASSED:
        SubElement(case, "skipped", message=run.rules[rule].value)
