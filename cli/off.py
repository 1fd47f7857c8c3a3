"""`batonpass off`"""

from pathlib import Path

import click

from batonpass.cli.common import say, workspace_option
from batonpass.cli.hosting import workspace_of
from batonpass.engine.errors import BatonpassError


@click.command("off")
@click.option("--observe", is_flag=True, help="Go on reporting, but block nothing.")
@workspace_option
def command(observe: bool, workspace: Path | None) -> None:
    """Switch batonpass off in this workspace, until `batonpass on`."""
    from batonpass.hosts.person import switch

    folder = workspace_of(workspace)
    try:
        switch(folder, "observe" if observe else "off")
    except BatonpassError as error:
        say(f"The engine cannot be reached ({error}). Until it can, hooks block nothing in {folder}.")
    else:
        say(f"batonpass {'only observes' if observe else 'is off'} in {folder}. `batonpass on` undoes this.")
