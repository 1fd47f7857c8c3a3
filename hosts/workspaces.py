"""Finds a session's workspace."""

from itertools import chain
from pathlib import Path

from batonpass.hosts import NAMES, host_named
from batonpass.hosts.setup import edits, files
from batonpass.runtime.home import find_workspace


def workspace_at(folder: str | Path) -> str:
    """The git worktree around a folder; outside git, the project that batonpass was installed in."""
    start = Path(folder).resolve()
    around = [each for each in (start, *start.parents) if each.is_dir()]
    worktrees = (each for each in around if (each / ".git").exists())
    projects = (each for each in around if each != Path.home() and any(is_wired(each, name) for name in NAMES))
    return find_workspace(next(chain(worktrees, projects, around)))


def is_wired(project: Path, host: str) -> bool:
    """Whether the client's settings in this folder hold our hooks."""
    return bool(edits.our_hooks(files.peek(project / host_named(host).wiring().hooks_file)))
