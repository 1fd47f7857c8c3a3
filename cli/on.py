"""`batonpass on`"""

from pathlib import Path

import click

from batonpass.cli.common import say, workspace_option
from batonpass.cli.hosting import workspace_of


@click.command("on")
@workspace_option
def command(workspace: Path | None) -> None:
    """Enforce the rules in this workspace again, after `batonpass off`."""
    from batonpass.hosts.person import switch

    folder = workspace_of(workspace)
    switch(folder, "on")
    say(f"batonpass is on in {folder}.")
