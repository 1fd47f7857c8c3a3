"""One HTML page that needs nothing else: no script, no font, no network."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from typing import Any

from batonpass.harness.reports.model import SEVERITY, Outcome, Report, RunReport
from batonpass.harness.reports.tally import from_journal
from batonpass.harness.reports.text import headline, runs_by_rule, skipped_of
from batonpass.harness.reports.timeline import lay_out
from batonpass.runtime.wording import counted, visible

OPEN_RUNS = 8


def timeline_page(
    title: str, runs: Mapping[str, Iterable[Mapping[str, Any]]], summary: Sequence[Sequence[str]] = ()
) -> str:
    """Each run is entries shaped like those of `Engine.journal`. The summary is a table with a header row."""
    return _render(title, "", Report(tuple(from_journal(*run) for run in runs.items())), summary)


def as_html(report: Report, title: str = "batonpass check") -> str:
    rows = [(rule, verdict.value, f"{runs:,}") for rule, verdict, runs in runs_by_rule(report)]
    summary = [("Rule", "Verdict", "Runs"), *rows] if rows and len(report.runs) > 1 else []
    worst_first = Report(tuple(sorted(report.runs, key=_mildness)), report.problems)
    return _render(title, headline(report), worst_first, summary)


def _mildness(run: RunReport) -> int:
    return SEVERITY.index(run.worst) if run.findings else len(SEVERITY)


def _render(title: str, lead: str, report: Report, summary: Sequence[Sequence[str]]) -> str:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    helpers = {"lay_out": lay_out, "counted": counted, "skipped_of": skipped_of, "outcomes": list(Outcome)}
    return visible(
        template.render(helpers, title=title, lead=lead, report=report, summary=summary, open_runs=OPEN_RUNS)
    )
