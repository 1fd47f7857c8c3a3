"""`batonpass archive`"""

from itertools import count
from pathlib import Path

import click

from batonpass.cli.common import say, workspace_option
from batonpass.cli.hosting import engine_of, workspace_of
from batonpass.engine.errors import InputError
from batonpass.machines.reset.settings import ResetSettings


@click.command("archive")
@click.argument("change")
@workspace_option
def command(change: str, workspace: Path | None) -> None:
    """Move a CHANGE, with its PROGRESS files, from specforge/changes/ to specforge/archive/.

    Nothing is overwritten: a name that the archive already has gets a number.
    """
    from batonpass.engine.inputs import nearest

    top = Path(workspace_of(workspace))
    root = top / Path(engine_of(workspace, machines=["reset"]).policy.of(ResetSettings).root).expanduser()
    changes, archive = root / "changes", root / "archive"
    if any(folder.is_symlink() for folder in (root, changes, archive) if not folder.resolve().is_relative_to(top)):
        raise InputError(f"{root} holds a link that leads out of the workspace; nothing was moved")
    try:
        known = [folder.name for folder in changes.iterdir() if folder.is_dir()] if changes.is_dir() else []
        name = Path(change).name  # A shell completes it to a path.
        if name not in known:
            raise InputError(f'{changes} has no change "{change}"{nearest(name, known)}')
        names = (f"{name}-{number}" if number > 1 else name for number in count(1))
        target = next(archive / free for free in names if not (archive / free).exists())
        archive.mkdir(exist_ok=True)
        (changes / name).rename(target)
    except OSError as error:
        raise InputError(f'the change "{change}" could not be moved: {error.strerror or error}') from None
    say(f"Moved to {target}")
