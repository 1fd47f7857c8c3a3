"""What `worker` and `tick` share."""

import contextlib
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from batonpass.cli.common import say
from batonpass.cli.hosting import workspace_of
from batonpass.hosts.launch import MAX_SESSIONS

if TYPE_CHECKING:
    from batonpass.hosts.launch.worker import Worker

_OPTIONS = (
    click.option(
        "--launcher",
        default="",
        metavar="NAME",
        help="claude, codex, gemini, or one from your configuration. By default yours, else the client set up here.",
    ),
    click.option(
        "--workspace",
        "workspaces",
        multiple=True,
        type=click.Path(file_okay=False, exists=True, path_type=Path),
        help="By default the one that you are in. Give it again for several.",
    ),
    click.option(
        "--all", "everywhere", is_flag=True, help="Every workspace that the store knows and this machine has."
    ),
    click.option("--store", default="", metavar="PATH|URL", help="By default the one that you use."),
    click.option(
        "--max-sessions",
        type=click.IntRange(min=1),
        default=MAX_SESSIONS,
        show_default=True,
        metavar="N",
        help="The most sessions that it has running. Further batons wait, unclaimed.",
    ),
)


def serving_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def open_worker(
    launcher: str, workspaces: Sequence[Path], everywhere: bool, location: str, max_sessions: int
) -> "Worker":
    """Its store is closed when the command ends."""
    from batonpass.hosts.launch.worker import Worker
    from batonpass.stores import open_store

    if everywhere and workspaces:
        raise click.UsageError("Give --all or --workspace, not both.")
    named = [] if everywhere else list(dict.fromkeys(map(workspace_of, workspaces))) or [workspace_of(None)]
    store = click.get_current_context().with_resource(contextlib.closing(open_store(location)))
    return Worker(store, named, launcher, tell, max_sessions)


def tell(workspace: str, text: str) -> None:
    """A reader that has gone away must not come between a claim and its start."""
    with contextlib.suppress(OSError):
        where = f"{os.path.basename(workspace)}: " if workspace else ""
        say(f"{time.strftime('%Y-%m-%d %H:%M:%S')}  {where}" + text.replace("\n", "\n" + " " * 21))
