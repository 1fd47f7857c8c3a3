"""Finds a session's workspace, and keeps an engine open for it."""

import threading
from collections import OrderedDict
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from batonpass.hosts import NAMES, host_named
from batonpass.hosts.setup import edits, files
from batonpass.hosts.state import leave, stamp_of, state_file
from batonpass.runtime.home import config_file, find_workspace, state_folder

if TYPE_CHECKING:
    from batonpass import Engine

MAX_OPEN = 16


def workspace_at(folder: str | Path) -> str:
    """The git worktree around a folder; outside git, the project that batonpass was installed in."""
    start = Path(folder).resolve()
    around = [each for each in (start, *start.parents) if each.is_dir()]
    worktrees = (each for each in around if (each / ".git").exists())
    projects = (each for each in around if each != Path.home() and any(_is_wired(each, name) for name in NAMES))
    return find_workspace(next(chain(worktrees, projects, around)))


def _is_wired(project: Path, host: str) -> bool:
    return bool(edits.our_hooks(files.peek(project / host_named(host).wiring().hooks_file)))


def open_engine(workspace: str | Path) -> "Engine":
    """As every client gets it: a policy that came with the repository is not trusted."""
    from batonpass import Engine
    from batonpass.runtime.dialects import claude, codex, gemini

    return Engine(workspace, tools=claude.TOOLS | codex.TOOLS | gemini.TOOLS, trusted=False)


class Engines:
    def __init__(self) -> None:
        self._open: OrderedDict[str, tuple[Engine, object]] = OrderedDict()
        self._lock = threading.Lock()

    def __getitem__(self, workspace: str) -> "Engine":
        # An engine that is dropped may still be in use, so it is left to close itself.
        with self._lock:
            engine, stamp = self._open.pop(workspace, (None, None))
            if engine is None or stamp != _stamp(workspace):
                engine, stamp = open_engine(workspace), _stamp(workspace)
            self._open[workspace] = engine, stamp
            if len(self._open) > MAX_OPEN:
                self._open.popitem(last=False)
            return engine

    def drop(self, workspace: str) -> None:
        with self._lock:
            self._open.pop(workspace, None)


def note_trust(workspace: str) -> None:
    """Makes the engines that are open elsewhere read the policy again."""
    leave("trust", workspace, value="")


def _stamp(workspace: str) -> object:
    """Changes when the store's file is replaced, the user's configuration is edited, or the policy gets trusted."""
    store = stamp_of(state_folder() / "store.sqlite3")
    return store and store.inode, stamp_of(config_file()), stamp_of(state_file("trust", workspace))
