"""`batonpass report`"""

from pathlib import Path

import click

from batonpass.cli.common import workspace_option
from batonpass.cli.hosting import engine_of, workspace_of
from batonpass.cli.reporting import format_option, show_report


@click.command("report")
@workspace_option
@click.option("--session", help="Only this session.")
@click.option("--last", type=click.IntRange(1, 10**9), metavar="N", help="Only the last N events.")
@format_option("html")
def command(workspace: Path | None, session: str | None, last: int | None, output: str) -> None:
    """Report on this workspace's journal, by default in one page with a timeline of states, findings and context size.

    Save it to open it: batonpass report > report.html
    """
    from batonpass.harness.reports import Report, from_journal

    entries = engine_of(workspace, policy={}).journal(session, last)
    show_report(Report((from_journal(workspace_of(workspace), entries),)), output, "batonpass journal")
