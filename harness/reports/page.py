"""One HTML page that needs nothing else: no script, no font, no network."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from typing import Any

from attrs import frozen

from batonpass.formats.terminal import counted, visible
from batonpass.harness.reports.model import SEVERITY, Report, RuleResult, RunReport
from batonpass.harness.reports.tally import from_journal
from batonpass.harness.reports.text import headline, runs_by_rule, skipped_of
from batonpass.harness.reports.timeline import lay_out, spelt_out

OPEN_RUNS = 8


@frozen
class Heading:
    """What stands above the timelines."""

    title: str
    lead: str = ""
    alarm: str = ""  # A title for the faults.
    faults: Sequence[str] = ()
    table: Sequence[Sequence[str]] = ()  # Its first row is the header. A label that is indented is a detail.
    notes: Sequence[str] = ()


def timeline_page(heading: Heading | str, runs: Mapping[str, Iterable[Mapping[str, Any]]]) -> str:
    """Each run is entries shaped like those of `Engine.journal`."""
    heading = Heading(heading) if isinstance(heading, str) else heading
    return _render(heading, [from_journal(*run) for run in runs.items()])


def as_html(report: Report, title: str = "batonpass check") -> str:
    rows = [(rule, verdict.value, f"{runs:,}") for rule, verdict, runs in runs_by_rule(report)]
    table = [("Rule", "Verdict", "Runs"), *rows] if rows and len(report.runs) > 1 else []
    heading = Heading(title, headline(report), "Could not be read", list(map(str, report.problems)), table)
    return _render(heading, sorted(report.runs, key=_mildness))


def _mildness(run: RunReport) -> int:
    return SEVERITY.index(run.worst) if run.findings else len(SEVERITY)


def _render(heading: Heading, runs: Sequence[RunReport]) -> str:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    helpers = {
        "lay_out": lay_out,
        "spelt_out": spelt_out,
        "counted": counted,
        "skipped_of": skipped_of,
        "outcomes": list(RuleResult),
    }
    return visible(template.render(helpers, heading=heading, runs=runs, open_runs=OPEN_RUNS))
