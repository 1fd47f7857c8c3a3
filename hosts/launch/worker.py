"""When a worker looks for batons: once, every second, or as a Postgres store's alarms ring."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

from filelock import FileLock, Timeout

from batonpass.engine.store import Scope, Store
from batonpass.hosts.launch import MAX_SESSIONS, launchers
from batonpass.hosts.launch.launchers import LOGS, WorkspaceLauncher
from batonpass.hosts.launch.pool import ErrorReporter, SessionPool, Tell
from batonpass.hosts.state import state_file, sweep
from batonpass.runtime.home import NO_LINE, user_config


class ServedWorkspaces:
    """Those that were named, or else all that the store knows and this machine has."""

    def __init__(self, store: Store, named: Sequence[str], launcher: str, tell: Tell, errors: ErrorReporter) -> None:
        self._store, self._named, self._launcher, self._tell, self._errors = store, named, launcher, tell, errors
        # Read now, or a misspelt one would only mean that no workspace is served.
        name = launcher or user_config().launcher
        self._everywhere = launchers.named(name, user_config()) if name else None
        self._announced: set[str] | None = None
        self.workspaces = {root: self._open(root) for root in named}

    def check(self) -> None:
        """Raises `InputError` if a session could not start in one of the named workspaces, or anywhere."""
        if self._everywhere:
            self._everywhere.program()
        for root in self._named:
            self.workspaces[root].launcher.check(root)

    def discover(self) -> None:
        if self._named:
            return
        with self._errors.catching("", "discover"):
            known = {scope.workspace for scope in self._store.scopes() if not scope.namespace}
            found = (self.workspaces.get(each) or self._adopt(each) for each in sorted(filter(os.path.isdir, known)))
            self.workspaces = {workspace.root: workspace for workspace in found if workspace}

    def announce(self) -> None:
        """Tells of the workspaces that are new since the last time."""
        if self._announced is None and not self.workspaces:
            self._tell("", "No workspace to serve yet: the store knows none whose client is set up on this machine.")
        for root in sorted(self.workspaces.keys() - (self._announced or ())):
            self._tell("", f"Serving {root} with `{self.workspaces[root].launcher}`.")
        self._announced = set(self.workspaces)

    def _adopt(self, root: str) -> WorkspaceLauncher | None:
        """A workspace whose sessions this machine could not start is left to other workers."""
        with self._errors.catching(root, "adopt"), suppress(launchers.NotSetUp):
            workspace = self._open(root)
            workspace.launcher.check(root)
            return workspace
        return None

    def _open(self, root: str) -> WorkspaceLauncher:
        launcher = launchers.choose(self._launcher, user_config(), root)
        return WorkspaceLauncher(root, self._store, launcher, partial(self._tell, root))


POLL_SECONDS = 1.0
SETTLE_SECONDS = 0.25
HEARTBEAT_SECONDS = 30.0  # A notice says that no worker runs after three minutes without a tick.
ARRIVAL_SECONDS = 45.0  # `once` stays under cron's minute.


class Worker:
    """It keeps no truth. If it is killed, a claim that it had not started expires at a later tick and is reported."""

    def __init__(
        self, store: Store, roots: Sequence[str], launcher: str, tell: Tell, max_sessions: int = MAX_SESSIONS
    ) -> None:
        self._errors = ErrorReporter(tell)
        self.served = ServedWorkspaces(store, roots, launcher, tell, self._errors)
        self.pool = SessionPool(max_sessions, self._errors)
        self._stop = threading.Event()
        sweep(LOGS)

    def stop(self) -> None:
        """Ends `poll` or `listen`. The sessions go on."""
        self._stop.set()

    def once(self) -> bool:
        """Starts what is due and waits until it has arrived, so that a failed start is known. False after an error."""
        self.served.discover()
        self._visit(self.pool.tick)
        deadline, clean = time.monotonic() + ARRIVAL_SECONDS, True
        while True:
            clean = self.pool.settle() and clean
            if time.monotonic() > deadline or self.pool.all_arrived:
                return clean and not self._errors.seen
            time.sleep(SETTLE_SECONDS)

    def poll(self) -> None:
        """Serves a store that has no alarms of its own."""
        self._serve(polling=True, until=lambda: False)

    def until_idle(self) -> None:
        """As `poll`, for as long as something runs or waits. Only one such worker serves a workspace."""
        lock = FileLock(state_file("workers", *sorted(self.served.workspaces)), timeout=0)
        # It looks again after it has left: a hook that saw it there has started no other.
        with suppress(Timeout):
            while True:
                with lock:
                    self._serve(polling=True, until=self._is_idle)
                    self.leave()
                if self._stop.is_set() or self._is_idle():
                    return

    def leave(self) -> None:
        """So that no notice promises a start by this worker."""
        for workspace in self.served.workspaces.values():
            with self._errors.catching(workspace.root, "leave"):
                workspace.engine.send({"type": "tick", "line": NO_LINE, "leaving": True})

    def _is_idle(self) -> bool:
        served = (each for each in self.served.workspaces.values() if os.path.isdir(each.root))
        with self._errors.catching("", "idle"):
            return not (len(self.pool) or any(each.queries.has_work_to_start(each.client) for each in served))
        return False

    def listen(self, url: str) -> None:
        """Serves a Postgres store. Its alarms say when to look; the heartbeat looks as well."""
        self.served.discover()
        while not self._stop.is_set():
            with self._ringing(url) as outdated:
                self._serve(polling=False, until=outdated)
            self._stop.wait(POLL_SECONDS)
        self.pool.settle()

    def _serve(self, polling: bool, until: Callable[[], bool]) -> None:
        ticked_at = -float("inf")
        while not (self._stop.is_set() or until()):
            if time.monotonic() - ticked_at >= (POLL_SECONDS if polling and not self.pool.full else HEARTBEAT_SECONDS):
                ticked_at = time.monotonic()
                self.served.discover()
                self.served.announce()
                self._visit(self.pool.tick)
            self.pool.settle()
            self._visit(self._use_free_room)
            self._stop.wait(SETTLE_SECONDS)

    def _use_free_room(self, workspace: WorkspaceLauncher) -> None:
        if workspace in self.pool.backlog and not self.pool.full:
            self.pool.fill(workspace)

    def _visit(self, job: Callable[[WorkspaceLauncher], None]) -> None:
        for workspace in self.pool.in_turn(self.served.workspaces.values()):
            if not self._stop.is_set():
                with self._errors.catching(workspace.root, job.__name__):
                    job(workspace)

    @contextmanager
    def _ringing(self, url: str) -> Iterator[Callable[[], bool]]:
        """Yields a test for whether to start over: the alarms have failed, or their fixed queues are the wrong ones."""
        from batonpass.stores.alarms import serve

        workspaces = dict(self.served.workspaces)

        def ring(scope: Scope) -> None:
            self.pool.fill(workspaces[scope.workspace])

        if not workspaces:
            yield lambda: bool(self.served.workspaces)
            return
        over = threading.Event()
        with ThreadPoolExecutor(1) as thread:
            alarms = thread.submit(serve, url, [workspace.scope for workspace in workspaces.values()], ring, over)
            try:
                yield lambda: alarms.done() or workspaces != self.served.workspaces
            finally:
                over.set()
        with self._errors.catching("", "alarms"):
            alarms.result()
