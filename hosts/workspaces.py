"""Finds a session's workspace, and keeps an engine open for each.

The engine is imported late, because the hooks must still answer when it does not load.
"""

import threading
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from batonpass.hosts import NAMES, all_hosts, host_named
from batonpass.hosts.setup.installation import form_in
from batonpass.hosts.state import stamp_of
from batonpass.runtime.home import PathName, UserConfig, config_file, default_store, find_workspace


def workspace_at(folder: str | Path) -> str:
    """The git worktree around a folder; outside git, the project that batonpass was installed in."""
    start = Path(folder).resolve()
    around = [each for each in (start, *start.parents) if each.is_dir()]
    worktrees = (each for each in around if (each / ".git").exists())
    projects = (each for each in around if each != Path.home() and has_any_hooks(each))
    return find_workspace(next(chain(worktrees, projects, around)))


def is_project(folder: Path) -> bool:
    return folder != Path.home() and ((folder / ".git").exists() or has_any_hooks(folder))


def has_any_hooks(project: Path) -> bool:
    return any(has_hooks_for(project, name) for name in NAMES)


def has_hooks_for(project: Path, host: str) -> bool:
    """Whether the client's settings in this folder hold our hooks."""
    return form_in(host_named(host), project) is not None


if TYPE_CHECKING:
    from batonpass import Engine, Launch
    from batonpass.engine.store import Store

MAX_OPEN = 16


def engine_for_clients(workspace: PathName, store: "Store | None" = None) -> "Engine":
    """Under the user's configuration, whichever the store. A policy that came with the repository is not trusted."""
    from batonpass import Engine

    tools = {tool: kind for host in all_hosts() for tool, kind in host.dialect.TOOLS.items()}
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


def claim_baton(engine: "Engine", line: str, tell: Callable[[str], object], **fields: object) -> "Launch | None":
    """The line's baton, if it is due. It is then the caller's to start."""
    from batonpass import Launch

    decision = engine.send({"type": "tick", "line": line, **fields})
    if decision.to_user:
        tell(decision.to_user)
    return next((Launch(**launch) for launch in decision.result["launch"]), None)
