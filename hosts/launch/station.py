"""One workspace, for whoever starts its sessions."""

import time
from collections.abc import Callable
from typing import TypeVar

from batonpass import Engine
from batonpass.engine.records import Records, key
from batonpass.engine.store import Alarm, Scope, Store
from batonpass.formats.wire import Power
from batonpass.hosts import ticks
from batonpass.hosts.engines import KeptEngine
from batonpass.hosts.launch.launchers import Launcher
from batonpass.hosts.launch.process import Process
from batonpass.machines.coupling import HandoffState
from batonpass.machines.handoff.state import Handoff
from batonpass.machines.records import WORKSPACE_KEY, Line, Session, WorkspaceState, line_key, session_key
from batonpass.runtime.core import Launch

T = TypeVar("T")


class WorkspaceLauncher:
    """Safe from threads. `tell` gets each notice that its own events bring."""

    def __init__(self, workspace: str, store: Store, launcher: Launcher, tell: Callable[[str], None]) -> None:
        self.workspace, self.store, self.launcher, self.tell = workspace, store, launcher, tell
        self.scope = Scope("", workspace)
        self._kept = KeptEngine(workspace, store)

    @property
    def engine(self) -> Engine:
        """Under the policy that the hooks have now: with an older one, a tick could take a consent for lapsed."""
        return self._kept.current()

    @property
    def enforcing(self) -> bool:
        return self._power() is Power.ON and not self.engine.policy.observe

    def due_lines(self) -> list[str]:
        """Those with something for a tick to do, oldest first."""
        now = time.time()

        def due(rows: Records, limit: int | None) -> list[str]:
            return [alarm.name for _, alarm in rows.scan("alarm/", Alarm, limit) if alarm.due <= now]

        lines = self._read(lambda rows: due(rows, 1) and due(rows, None))  # Mostly not even the first is due.
        return list(dict.fromkeys(lines)) if lines and self._power() is not Power.OFF else []

    def would_start(self, line: str) -> bool:
        """Whether a tick could claim the line's baton, rather than announce it or report its claim as expired."""
        handoff = self._read(lambda rows: rows.get(key("handoff", line), Handoff))
        return handoff is not None and handoff.state is HandoffState.NOTIFIED

    def claim(self, line: str, attended: bool = False) -> Launch | None:
        """The line's baton, if it is due. For a user who is waiting, an `attended` one is due sooner."""
        return ticks.claim(self.engine, line, self.tell, launcher=str(self.launcher), attended=attended)

    def start(self, prompt: str, label: str, extra: tuple[str, ...] = ()) -> Process:
        """Raises `InputError` if the session would be unguarded, or does not start."""
        self.launcher.check(self.workspace)
        return Process(self.launcher, self.workspace, prompt, label, extra)

    def give_back(self, launch: Launch, error: str) -> None:
        if notice := self.engine.launch_failed(launch.baton, error).to_user:
            self.tell(notice)

    def awaits(self, launch: Launch) -> bool:
        """Whether the baton is still waiting for its successor."""
        return self._read(lambda rows: rows.get(key("baton", launch.baton), str)) is not None

    def session(self, name: str) -> Session:
        return self._read(lambda rows: rows.get(session_key(name), Session)) or Session(name)

    def line(self, name: str) -> Line:
        return self._read(lambda rows: rows.get(line_key(name), Line)) or Line(name)

    def _power(self) -> Power:
        return (self._read(lambda rows: rows.get(WORKSPACE_KEY, WorkspaceState)) or WorkspaceState()).power

    def _read(self, query: Callable[[Records], T]) -> T:
        return self.store.transact(self.scope, lambda snapshot: (None, query(Records(snapshot))))
