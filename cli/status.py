"""`batonpass status`"""

from pathlib import Path

import click

from batonpass.cli.common import complain, format_option, say, say_json, workspace_option
from batonpass.cli.hosting import engine_of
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
    from batonpass.machines.words.masking import mask_data

    try:
        engine = engine_of(workspace)
    except InputError as error:
        # As under a host, the last good policy stands in for a broken one.
        engine = engine_of(workspace, trusted=False)
        complain(str(error))
    report = mask_data(engine.status())
    if output == "json":
        say_json(report)
    else:
        heading, _, body = describe(report)[report["language"]].partition("\n")
        say(heading, bold=True)
        say(body)
