"""`batonpass off`"""

import os
from pathlib import Path

import click

from batonpass.cli.common import say
from batonpass.cli.hosting import workspace_of
from batonpass.engine.errors import BatonpassError, InputError


@click.command("off")
@click.option("--observe", is_flag=True, help="Go on reporting, but block nothing.")
@click.option(
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    help="By default the root of the git worktree, else this folder.",
)
def command(observe: bool, workspace: Path | None) -> None:
    """Switch batonpass off in this workspace, until `batonpass on`. It also frees sessions whose folder is gone."""
    from batonpass.hosts.person import free_strays, switch

    if gone := _gone(workspace):
        _switch_off_gone(gone)
        return
    folder = workspace_of(workspace)
    try:
        switch(folder, "observe" if observe else "off")
    except BatonpassError as error:
        say(f"The engine cannot be reached ({error}). Until it can, hooks block nothing in {folder}.")
    else:
        say(f"batonpass {'only observes' if observe else 'is off'} in {folder}. `batonpass on` undoes this.")
    for stray in free_strays():
        say(f"{stray} no longer exists. Its sessions are not held, until they go on in a workspace that is on.")


def _gone(given: Path | None) -> Path | None:
    """The folder that was given, or else the shell's own, if it no longer exists."""
    try:
        folder = (given or Path()).resolve()
    except FileNotFoundError:
        return Path(os.environ.get("PWD", "/"), given or "").resolve()
    return None if folder.is_dir() else folder


def _switch_off_gone(folder: Path) -> None:
    from batonpass.hosts.person import switch_off_gone

    if not (freed := switch_off_gone(folder)):
        raise InputError(f"{folder} does not exist, and no session is left in it. Run this where the session works.")
    say(f"batonpass is off for the sessions of {', '.join(freed)}, which is gone. `batonpass on` undoes this.")
