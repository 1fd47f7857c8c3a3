"""`batonpass tick`"""

from collections.abc import Sequence
from pathlib import Path

import click

from batonpass.cli.serving import open_worker, serving_options


@click.command("tick")
@serving_options
def command(launcher: str, workspaces: Sequence[Path], everywhere: bool, store: str, max_sessions: int) -> None:
    """Start the batons that are due now, and exit: a worker for cron, to be run every minute.

    It prints nothing if nothing is due, and exits 1 if a session could not be started. It does not count the
    sessions of earlier ticks against --max-sessions.

    \b
    * * * * *  batonpass tick --all
    """
    from batonpass.runtime.home import default_store

    if not open_worker(launcher, workspaces, everywhere, store or default_store(), max_sessions).once():
        click.get_current_context().exit(1)
