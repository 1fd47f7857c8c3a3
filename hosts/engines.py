"""Opens engines as clients get them, and keeps one open for each workspace."""

import threading
from collections import OrderedDict
from pathlib import Path
from typing import TYPE_CHECKING

from batonpass.hosts.state import leave, stamp_of, state_file
from batonpass.runtime.home import UserConfig, config_file, default_store

if TYPE_CHECKING:
    from batonpass import Engine

MAX_OPEN = 16


def open_engine(workspace: str | Path) -> "Engine":
    """As every client gets it: a policy that came with the repository is not trusted."""
    from batonpass import Engine
    from batonpass.runtime.dialects import claude, codex, gemini

    return Engine(workspace, tools=claude.TOOLS | codex.TOOLS | gemini.TOOLS, trusted=False)


class _Opened:
    """An engine, and the files whose change makes it stale."""

    def __init__(self, workspace: str) -> None:
        self._store = default_store(UserConfig())
        self._settings = str(config_file()), str(state_file("trust", workspace))
        self.engine = open_engine(workspace)
        self._seen = self._look()

    def is_stale(self) -> bool:
        return self._look() != self._seen

    def _look(self) -> object:
        store = stamp_of(self._store)  # It is written all the time; only its replacement matters.
        return store and store.inode, *map(stamp_of, self._settings)


class Engines:
    """An engine that is dropped may still be in use, so it is left to close itself."""

    def __init__(self) -> None:
        self._open: OrderedDict[str, _Opened] = OrderedDict()
        self._lock = threading.Lock()

    def __getitem__(self, workspace: str) -> "Engine":
        with self._lock:
            opened = self._open.pop(workspace, None)
            if opened is None or opened.is_stale():
                opened = _Opened(workspace)
            self._open[workspace] = opened
            if len(self._open) > MAX_OPEN:
                self._open.popitem(last=False)
            return opened.engine

    def drop(self, workspace: str) -> None:
        with self._lock:
            self._open.pop(workspace, None)


def note_trust(workspace: str) -> None:
    """Makes the engines that are open elsewhere read the policy again."""
    leave("trust", workspace, value="")
