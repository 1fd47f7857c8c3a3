"""`batonpass store`: look after the store."""

import math
import re
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from batonpass.cli.common import workspace_of
from batonpass.formats.terminal import counted

if TYPE_CHECKING:
    from batonpass.engine.store import Scope
    from batonpass.stores.sql import SqlStore

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}

_store = click.option("--store", "location", metavar="PATH|URL", help="The store. Default: the one that you use.")
_workspace = click.option("--workspace", metavar="DIR", help="The workspace. Default: the one that you are in.")
_namespace = click.option("--namespace", default="", help="The application's namespace, if it uses them.")


@click.group("store")
def store_command() -> None:
    """Back up, restore, export, prune, move or forget stored state."""


@store_command.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@_store
def backup(file: Path, location: str | None) -> None:
    """Copy every workspace to a new FILE, while sessions go on."""
    from batonpass.stores import transfer

    with _opened(location) as store:
        click.echo(f"Backed up {counted(len(transfer.backup(store, file)), 'workspace')} to {file}.")


@store_command.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Overwrite workspaces that the store already holds.")
@click.option("--workspace", metavar="DIR", help="Only this workspace. Default: all in the backup.")
@_namespace
@_store
def restore(file: Path, replace: bool, workspace: str | None, namespace: str, location: str | None) -> None:
    """Bring back the workspaces of a backup FILE."""
    from batonpass.stores import transfer

    only = _scope(workspace, namespace) if workspace or namespace else None
    with _opened(location, create=True) as store:
        restored = transfer.restore(file, store, only=only, replace=replace)
        click.echo(f"Restored {counted(len(restored), 'workspace')} to {store.name}.")


@store_command.command()
@click.option("--all", "everything", is_flag=True, help="Every workspace in the store.")
@_workspace
@_namespace
@_store
def export(everything: bool, workspace: str | None, namespace: str, location: str | None) -> None:
    """Print a workspace's records and journal as JSON lines, with secrets masked. To keep them, use `backup`."""
    from batonpass.analysis.secrets import mask_data
    from batonpass.stores import transfer

    with _opened(location) as store:
        for scope in _selected(store, everything, workspace, namespace):
            for line in transfer.export(store, scope, mask_data):
                click.echo(line.encode())  # UTF-8, whatever the terminal's encoding.


@store_command.command()
@click.option("--older-than", "age", required=True, metavar="AGE", help="Such as 12h, 30d or 8w.")
@click.option("--all", "everything", is_flag=True, help="Every workspace in the store.")
@_workspace
@_namespace
@_store
def prune(age: str, everything: bool, workspace: str | None, namespace: str, location: str | None) -> None:
    """Delete old journal entries, and what ended sessions left. All that can be resumed stays."""
    from batonpass.runtime.pruning import prune_records

    before = time.time() - _seconds(age)
    with _opened(location) as store:
        scopes = _selected(store, everything, workspace, namespace)
        records = sum(prune_records(store, scope, before) for scope in scopes)
        entries = sum(store.prune(scope, before) for scope in scopes)
    click.echo(f"Pruned {counted(entries, 'journal entry', 'journal entries')} and {counted(records, 'record')}.")


@store_command.command()
@click.option("--from", "origin", metavar="PATH|URL", help="Default: the store that you use.")
@click.option("--to", "destination", metavar="PATH|URL", help="Default: the store that you use.")
@_workspace
@_namespace
def move(origin: str | None, destination: str | None, workspace: str | None, namespace: str) -> None:
    """Move a workspace to another store, such as from SQLite to Postgres."""
    from batonpass.stores import transfer

    if origin == destination:
        raise click.UsageError("Give --from, --to or both, naming two different stores.")
    with _opened(origin) as source, _opened(destination, create=True) as target:
        moved = transfer.move(source, target, _scope(workspace, namespace))
    click.echo(
        f"Moved {counted(moved.records, 'record')} and {counted(moved.entries, 'journal entry', 'journal entries')} "
        f"to {target.name}. Use that store for this workspace from now on."
    )


@store_command.command()
@click.option("--yes", is_flag=True, help="Do not ask first.")
@_workspace
@_namespace
@_store
def forget(yes: bool, workspace: str | None, namespace: str, location: str | None) -> None:
    """Delete all that the store holds on a workspace. Its files stay."""
    scope = _scope(workspace, namespace)
    with _opened(location) as store:
        if store.fence(scope) is None:
            _require(store, scope)
        if not yes:
            click.confirm(f"Delete the state and journal of {scope.workspace!r} from {store.name}?", abort=True)
        store.forget(scope)
    click.echo(f"Forgot {scope.workspace!r}.")


@contextmanager
def _opened(location: str | None, *, create: bool = False) -> Iterator["SqlStore"]:
    from batonpass.runtime.home import default_store
    from batonpass.stores import transfer

    with closing(transfer.open_lasting(default_store() if location is None else location, create=create)) as store:
        yield store


def _scope(workspace: str | None, namespace: str) -> "Scope":
    from batonpass.engine.store import Scope

    # A folder that is gone, or is on another machine, can still have state.
    if workspace and not (folder := Path(workspace).expanduser()).is_dir():
        return Scope(namespace, folder.resolve().as_posix())
    return Scope(namespace, workspace_of(Path(workspace) if workspace else None))


def _selected(store: "SqlStore", everything: bool, workspace: str | None, namespace: str) -> list["Scope"]:
    if everything and (workspace or namespace):
        raise click.UsageError("--all cannot go with --workspace or --namespace.")
    return store.scopes() if everything else [_require(store, _scope(workspace, namespace))]


def _require(store: "SqlStore", scope: "Scope") -> "Scope":
    from batonpass.stores import transfer

    transfer.require_held(store, scope)
    return scope


def _seconds(age: str) -> float:
    parts = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*([smhdw])\s*", age.lower())
    if parts is None or not math.isfinite(seconds := float(parts[1]) * _SECONDS[parts[2]]):
        raise click.BadParameter(f"{age!r} is not a number followed by s, m, h, d or w.", param_hint="--older-than")
    return seconds
