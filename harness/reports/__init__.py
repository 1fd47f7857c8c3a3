"""Text, JSON, JUnit and HTML, all from one model: `Tally` gathers it from any source of decisions."""

from batonpass.harness.reports.comparison import Comparison, comparison_json, comparison_lines
from batonpass.harness.reports.junit import as_junit, comparison_junit
from batonpass.harness.reports.model import Problem, Report, RuleResult, RunFinding, RunReport, as_json, report_lines
from batonpass.harness.reports.page import Heading, as_html, comparison_html, story_page, timeline_page
from batonpass.harness.reports.tally import Tally, from_journal

__all__ = [
    "Comparison",
    "Heading",
    "Problem",
    "Report",
    "RuleResult",
    "RunFinding",
    "RunReport",
    "Tally",
    "as_html",
    "as_json",
    "as_junit",
    "comparison_html",
    "comparison_json",
    "comparison_junit",
    "comparison_lines",
    "from_journal",
    "report_lines",
    "story_page",
    "timeline_page",
]
