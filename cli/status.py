"""`batonpass status`"""

from pathlib import Path

import click

from batonpass.cli.common import complain, format_option, open_engine, say, say_json, workspace_option
from batonpass.engine.errors import InputError


@click.command("status")
@workspace_option
@format_option
def command(workspace: Path | None, output: str) -> None:
    """Show the lines of work with their packages and batons, the locks, open questions, notices and the ledger.

    It changes nothing.

    \b
    batonpass status
    batonpass status --format json | jq '.lines[].resume'
    """
    from batonpass.machines.session.status import describe

    try:
        engine = open_engine(workspace)
    except InputError as error:
        # As under a host, the last good policy stands in for a broken one.
        engine = open_engine(workspace, trusted=False)
        complain(str(error))
    report = engine.status()
    if output == "json":
        say_json(report)
    else:
        heading, _, body = describe(report)[report["language"]].partition("\n")
        say(heading, bold=True)
        say(body)
