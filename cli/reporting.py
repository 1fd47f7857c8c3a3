"""The four forms of a report on runs."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from batonpass.harness.reports import Report

F = TypeVar("F", bound=Callable[..., Any])

_COLOURS = {"deny": "red", "ask": "yellow", "warn": "yellow", "note": "blue"}


def format_option(default: str) -> Callable[[F], F]:
    forms = click.Choice(["text", "json", "junit", "html"])
    return click.option("--format", "output", type=forms, default=default, show_default=True, help="How to print.")


def show_report(report: "Report", output: str, title: str, *, every_rule: bool = False) -> None:
    from batonpass.harness import reports

    if output == "text":
        for line in reports.report_lines(report, every_rule=every_rule):
            click.secho(line.text, fg=_COLOURS.get(line.verdict or ""))
    elif output == "html":
        click.echo(reports.as_html(report, title))
    else:
        click.echo(reports.as_json(report) if output == "json" else reports.as_junit(report))
