"""Keeps a session and its workspace together when the folder is renamed or deleted, or the session changes worktree."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from batonpass.engine.errors import BatonpassError
from batonpass.engine.text import joined
from batonpass.hosts import messages
from batonpass.hosts.hooks.notes import Notes
from batonpass.hosts.state import stamp_of
from batonpass.hosts.workspaces import Engines, has_any_hooks, is_project, workspace_at


class WorkspaceGoneError(BatonpassError):
    pass


def inode_of(folder: str | Path) -> int:
    return stamp.inode if (stamp := stamp_of(folder)) else 0


def settle(notes: Notes, folders: Sequence[str], engines: Engines, starting: bool = False) -> bool:
    """Brings `notes.workspace` up to date. `folders` are where the client says that it is, the best first.

    Returns whether to `pause`.
    """
    must_pause = False
    here = [folder for folder in folders if os.path.isdir(folder)]
    if not notes.workspace:
        notes.workspace = workspace_at(next(iter(here or filter(None, folders)), "."))
    elif notes.inode and notes.inode != inode_of(notes.workspace) and (renamed := _new_name(notes, here)):
        _follow_rename(notes, renamed)
    elif not os.path.isdir(notes.workspace):
        # A client that loses its folder falls back on one that is no project, unless the user started it there.
        places = (place for place in map(workspace_at, here) if starting or is_project(Path(place)))
        if not (place := next(places, "")):
            raise WorkspaceGoneError(messages.GONE.of(folder=notes.workspace)[notes.language])
        must_pause = move(notes, place, engines)
    notes.inode = inode_of(notes.workspace)
    return must_pause


def _follow_rename(notes: Notes, new: str) -> None:
    # Late, for the fail-safe has to work when the engine does not load.
    from batonpass.runtime.relocation import relocate

    old = notes.workspace
    relocate(old, new, notes.session, everything=True, switch=True)
    notes.workspace = new
    if notes.guarded:
        notice = messages.RENAMED.of(old=old, new=new)
        notes.say(to_agent=notice, to_user=notice)


def move(notes: Notes, new: str, engines: Engines) -> bool:
    """To a folder with other files. Returns whether to `pause`, which a marathon that was running must."""
    from batonpass.runtime.relocation import relocate

    old = notes.workspace
    if new == old:
        return False
    wrote = relocate(old, new, notes.session, everything=False, switch=Path(new).is_relative_to(old))
    notes.workspace, notes.inode = new, inode_of(new)
    if not notes.guarded:
        return False
    session = engines[new].queries.overview().session(notes.session)
    state = session.states.get("marathon") if session else None
    at_work = state in ("running", "compacted", "verifying")
    if wrote or state not in ("exploring", "planned"):
        changes = messages.CHANGES_GONE if not os.path.isdir(old) else messages.CHANGES_STAY if wrote else ""
        notice = joined(
            [messages.MOVED.of(old=old, new=new), changes, messages.PAUSES_ON_MOVING if at_work else ""], " "
        )
        notes.say(to_agent=notice, to_user=notice)
    return at_work


def pause(notes: Notes, engines: Engines) -> None:
    """The marathon takes stock of the new folder's files when it goes on."""
    paused = engines[notes.workspace].send({"type": "stop", "session": notes.session, "interrupted": True})
    notes.say(paused.to_agent, paused.to_user)


def _new_name(notes: Notes, here: Sequence[str]) -> str:
    """A new folder can get the inode of a deleted one, so that alone is not enough."""
    named = [Path(folder).resolve() for folder in here]
    candidates = chain(
        (each for each in named if any(each.iterdir())),
        (each for folder in named for each in folder.parents if is_project(each)),
        filter(has_any_hooks, (each for each in _beside(Path(notes.workspace)) if inode_of(each) == notes.inode)),
    )
    return next((each.as_posix() for each in candidates if inode_of(each) == notes.inode), "")


def _beside(old: Path) -> Iterator[Path]:
    """Where the folder would be if it, or one above it, had been renamed."""
    changed = next((each for each in old.parents[::-1] if not each.is_dir()), old)
    with contextlib.suppress(OSError):
        yield from (each / old.relative_to(changed) for each in changed.parent.iterdir() if not each.is_symlink())
