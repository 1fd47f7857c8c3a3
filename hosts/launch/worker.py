"""When a worker looks for batons: once, every second, or as a Postgres store's alarms ring."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from batonpass.engine.store import Scope, Store
from batonpass.hosts.launch import MAX_SESSIONS
from batonpass.hosts.launch.crew import SessionPool
from batonpass.hosts.launch.process import LOGS
from batonpass.hosts.launch.roster import Roster
from batonpass.hosts.launch.station import WorkspaceLauncher
from batonpass.hosts.launch.troubles import Tell, Troubles
from batonpass.hosts.state import sweep

POLL_SECONDS = 1.0
SETTLE_SECONDS = 0.25
HEARTBEAT_SECONDS = 30.0  # A notice says that no worker runs after three minutes without a tick.
ARRIVAL_SECONDS = 45.0  # `once` stays under cron's minute.


class Worker:
    """It keeps no truth. If it is killed, a claim that it had not started expires at a later tick and is reported."""

    def __init__(
        self, store: Store, workspaces: Sequence[str], launcher: str, tell: Tell, max_sessions: int = MAX_SESSIONS
    ) -> None:
        self._troubles = Troubles(tell)
        self.roster = Roster(store, workspaces, launcher, tell, self._troubles)
        self.crew = SessionPool(max_sessions, self._troubles)
        self._stop = threading.Event()
        sweep(LOGS)

    def stop(self) -> None:
        """Ends `poll` or `listen`. The sessions go on."""
        self._stop.set()

    def once(self) -> bool:
        """Starts what is due and waits until it has arrived, so that a failed start is known. False after trouble."""
        self.roster.discover()
        self._visit(self.crew.tick)
        deadline, clean = time.monotonic() + ARRIVAL_SECONDS, True
        while True:
            clean = self.crew.settle() and clean
            if time.monotonic() > deadline or self.crew.all_arrived:
                return clean and not self._troubles.seen
            time.sleep(SETTLE_SECONDS)

    def poll(self) -> None:
        """Serves a store that has no alarms of its own."""
        self._serve(polling=True, until=lambda: False)

    def listen(self, url: str) -> None:
        """Serves a Postgres store. Its alarms say when to look; the heartbeat looks as well."""
        self.roster.discover()
        while not self._stop.is_set():
            with self._ringing(url) as outdated:
                self._serve(polling=False, until=outdated)
            self._stop.wait(POLL_SECONDS)
        self.crew.settle()

    def _serve(self, polling: bool, until: Callable[[], bool]) -> None:
        ticked_at = -float("inf")
        while not (self._stop.is_set() or until()):
            if time.monotonic() - ticked_at >= (POLL_SECONDS if polling and not self.crew.full else HEARTBEAT_SECONDS):
                ticked_at = time.monotonic()
                self.roster.discover()
                self.roster.announce()
                self._visit(self.crew.tick)
            self.crew.settle()
            self._visit(self._use_free_room)
            self._stop.wait(SETTLE_SECONDS)

    def _use_free_room(self, station: WorkspaceLauncher) -> None:
        if station in self.crew.backlog and not self.crew.full:
            self.crew.fill(station)

    def _visit(self, job: Callable[[WorkspaceLauncher], None]) -> None:
        for station in self.crew.in_turn(self.roster.stations.values()):
            if not self._stop.is_set():
                with self._troubles.surviving(station.workspace, job.__name__):
                    job(station)

    @contextmanager
    def _ringing(self, url: str) -> Iterator[Callable[[], bool]]:
        """Yields a test for whether to start over: the alarms have failed, or their fixed queues are the wrong ones."""
        from batonpass.stores.alarms import serve

        stations = dict(self.roster.stations)

        def ring(scope: Scope) -> None:
            self.crew.fill(stations[scope.workspace])

        if not stations:
            yield lambda: bool(self.roster.stations)
            return
        over = threading.Event()
        with ThreadPoolExecutor(1) as thread:
            alarms = thread.submit(serve, url, [station.scope for station in stations.values()], ring, over)
            try:
                yield lambda: alarms.done() or stations != self.roster.stations
            finally:
                over.set()
        with self._troubles.surviving("", "alarms"):
            alarms.result()
