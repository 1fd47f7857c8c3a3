"""What the commands that work with a client share."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from batonpass.cli.common import open_engine, say
from batonpass.hosts import NAMES

if TYPE_CHECKING:
    from batonpass import Engine
    from batonpass.hosts.setup.installer import Change

host_choice = click.Choice(NAMES)
project_option = click.option(
    "--workspace",
    "project",
    type=click.Path(file_okay=False, exists=True, resolve_path=True, path_type=Path),
    default=".",
    help="The folder that you start the client in. By default this one.",
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes and make none.")
session_option = click.option("--session", default="", metavar="ID", help="Which one, if there are several.")


def workspace_of(given: Path | None) -> str:
    """The same one that the hooks find."""
    from batonpass.hosts.workspaces import workspace_at
    from batonpass.runtime.home import find_workspace

    return find_workspace(given) if given else workspace_at(".")


def engine_of(given: Path | None, **options: Any) -> "Engine":
    """For the workspace that the hooks find. It is closed when the command ends."""
    return open_engine(Path(workspace_of(given)), **options)


def show_changes(changes: "list[Change]", dry_run: bool) -> None:
    for change in changes:
        verb = "Removed" if change.after is None else "Changed" if change.before else "Wrote"
        say(change.diff() if dry_run else f"{verb} {change.path}")
    if dry_run:
        say("This was a dry run: nothing was changed.")
