"""Finds a session's workspace."""

import re
from itertools import chain
from pathlib import Path

from batonpass.hosts import NAMES, host_named
from batonpass.hosts.setup import edits, files
from batonpass.runtime.home import find_workspace

WORKTREES = ".claude/worktrees"


def workspace_at(folder: str | Path) -> str:
    """The git worktree around a folder; outside git, the project that batonpass was installed in."""
    start = Path(folder).resolve()
    around = [each for each in (start, *start.parents) if each.is_dir()]
    worktrees = (each for each in around if (each / ".git").exists())
    projects = (each for each in around if each != Path.home() and is_wired_for_any(each))
    return find_workspace(next(chain(worktrees, projects, around)))


def is_project(folder: Path) -> bool:
    return folder != Path.home() and ((folder / ".git").exists() or is_wired_for_any(folder))


def is_wired_for_any(project: Path) -> bool:
    return any(is_wired(project, name) for name in NAMES)


def is_wired(project: Path, host: str) -> bool:
    """Whether the client's settings in this folder hold our hooks."""
    return any(edits.our_hooks(files.peek(project / name)) for name in host_named(host).wiring().hooks_files)


def as_in_workspace(path: str, workspace: str) -> str:
    """A subagent may have a copy of the workspace to itself. The card speaks of those files too."""
    return re.sub(rf"^{re.escape(f'{workspace}/{WORKTREES}')}/[^/]+", lambda _: workspace, path)
