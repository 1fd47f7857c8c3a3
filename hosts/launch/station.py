"""One workspace, for whoever starts its sessions."""

from collections.abc import Callable
from typing import TypeVar

from batonpass import Engine
from batonpass.engine.rows import Rows, key
from batonpass.engine.store import Scope, Store
from batonpass.hosts.engines import KeptEngine
from batonpass.hosts.launch.launchers import Launcher
from batonpass.hosts.launch.process import Process
from batonpass.machines.events import Power
from batonpass.machines.state import DESK, Desk, Line, Session, line_key, session_key
from batonpass.runtime.core import Launch

T = TypeVar("T")


class Station:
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
        desk = self._read(lambda rows: rows.get(DESK, Desk)) or Desk()
        return desk.power is Power.ON and not self.engine.policy.observe

    def claim(self, attending: str = "") -> list[Launch]:
        """The batons that are due. With `attending`, only that line's, for a user who is waiting for it."""
        event = {"type": "tick", "launcher": str(self.launcher), "line": attending, "attended": bool(attending)}
        decision = self.engine.send(event)
        self._pass_on(decision.to_user)
        return [Launch(**launch) for launch in decision.result["launch"]]

    def start(self, prompt: str, label: str, extra: tuple[str, ...] = ()) -> Process:
        """Raises `InputError` if the session would be unguarded, or does not start."""
        self.launcher.check(self.workspace)
        return Process(self.launcher, self.workspace, prompt, label, extra)

    def give_back(self, launch: Launch, error: str) -> None:
        self._pass_on(self.engine.launch_failed(launch.baton, error).to_user)

    def awaits(self, launch: Launch) -> bool:
        """Whether the baton is still waiting for its successor."""
        return self._read(lambda rows: rows.get(key("baton", launch.baton), str)) is not None

    def session(self, name: str) -> Session:
        return self._read(lambda rows: rows.get(session_key(name), Session)) or Session(name)

    def line(self, name: str) -> Line:
        return self._read(lambda rows: rows.get(line_key(name), Line)) or Line(name)

    def _read(self, query: Callable[[Rows], T]) -> T:
        return self.store.transact(self.scope, lambda snapshot: (None, query(Rows(snapshot))))

    def _pass_on(self, notice: str) -> None:
        if notice:
            self.tell(notice)
