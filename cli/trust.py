"""`batonpass trust`"""

from pathlib import Path

import click

from batonpass.cli.common import say, workspace_option
from batonpass.cli.hosting import workspace_of


@click.command("trust")
@workspace_option
def command(workspace: Path | None) -> None:
    """Put this workspace's batonpass.toml in force even where it gives consent or loosens a rule."""
    from batonpass.runtime.trust import trust

    folder = workspace_of(workspace)
    trust(folder)
    say(f"The policy of {folder} is trusted as it is now. A change to it needs `batonpass trust` again.")
