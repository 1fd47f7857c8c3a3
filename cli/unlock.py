"""`batonpass unlock`"""

from pathlib import Path

import click

from batonpass.cli.common import say, workspace_option
from batonpass.cli.hosting import workspace_of


@click.command("unlock")
@click.argument("line", default="")
@workspace_option
def command(line: str, workspace: Path | None) -> None:
    """End the lock of a LINE, or all locks. A session that is still working takes its lock again at its next write."""
    from batonpass.hosts.person import unlock

    unlocked = unlock(workspace_of(workspace), line)
    say(f"Unlocked: {', '.join(unlocked)}" if unlocked else f"No lock is held{line and f' for “{line}”'}.")
