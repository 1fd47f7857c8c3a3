"""`batonpass report`"""

from pathlib import Path

import click

from batonpass.cli.common import workspace_option
from batonpass.cli.hosting import engine_of, workspace_of


@click.command("report")
@workspace_option
@click.option("--session", help="Only this session.")
@click.option("--last", type=click.IntRange(1, 10**9), metavar="N", help="Only the last N events.")
def command(workspace: Path | None, session: str | None, last: int | None) -> None:
    """Print this workspace's journal as one HTML page, with a timeline of states, findings and context size.

    Save it to open it: batonpass report > report.html
    """
    from batonpass.harness.reports import timeline_page

    entries = engine_of(workspace, policy={}).journal(session, last)
    click.echo(timeline_page("batonpass journal", {workspace_of(workspace): entries}))
