"""Opens engines as clients get them, and keeps one open for each workspace."""

import threading
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from batonpass.hosts.state import stamp_of
from batonpass.runtime.home import PathName, UserConfig, config_file, default_store

if TYPE_CHECKING:
    from batonpass import Engine
    from batonpass.engine.store import Store

MAX_OPEN = 16


def engine_for_clients(workspace: PathName, store: "Store | None" = None) -> "Engine":
    """Under the user's configuration, whichever the store. A policy that came with the repository is not trusted."""
    from batonpass import Engine
    from batonpass.hosts.clients.claude import tools as claude
    from batonpass.hosts.clients.codex import tools as codex
    from batonpass.hosts.clients.gemini import tools as gemini

    tools = claude.TOOLS | codex.TOOLS | gemini.TOOLS
    return Engine(workspace, store=store, tools=tools, trusted=False)


class KeptEngine:
    """A workspace's engine, opened again when the user's configuration, their trust or their store file changes.

    One that is dropped may still be in use, so it is left to close itself.
    """

    def __init__(self, workspace: str, store: "Store | None" = None) -> None:
        self._workspace, self._store = workspace, store
        self._engine: Engine | None = None
        self._seen: object = None
        self._lock = threading.Lock()

    def current(self) -> "Engine":
        with self._lock:
            settings = [stamp_of(path) for path in self._settings_files]
            if self._engine is None or self._seen != (settings, self._store_inode()):
                self._engine = engine_for_clients(self._workspace, self._store)
                self._seen = settings, self._store_inode()  # Opening may have made the store.
            return self._engine

    def drop(self) -> None:
        self._seen = None

    @cached_property
    def _settings_files(self) -> tuple[str, ...]:
        # Late, for `drop` has to work when the engine does not load.
        from batonpass.runtime.trust import trust_file

        return str(config_file()), str(trust_file(self._workspace))

    @cached_property
    def _store_file(self) -> str:
        return default_store(UserConfig()) if self._store is None else ""

    def _store_inode(self) -> int | None:
        """The store is written all the time; only its replacement matters."""
        stamp = stamp_of(self._store_file)
        return stamp.inode if stamp else None


class Engines:
    """Those of the workspaces that were used last."""

    def __init__(self) -> None:
        self._kept = lru_cache(MAX_OPEN)(KeptEngine)

    def __getitem__(self, workspace: str) -> "Engine":
        return self._kept(workspace).current()

    def drop(self, workspace: str) -> None:
        self._kept(workspace).drop()
