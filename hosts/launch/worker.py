"""Starts the batons that are due, in one workspace or in many."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

from attrs import frozen

from batonpass.engine.errors import BatonpassError, InputError, StoreError
from batonpass.engine.store import Scope, Store
from batonpass.hosts.launch import launchers
from batonpass.hosts.launch.process import LOGS, Process
from batonpass.hosts.launch.station import Station
from batonpass.hosts.state import sweep
from batonpass.runtime.core import Launch
from batonpass.runtime.home import user_config

POLL_SECONDS = 1.0
HEARTBEAT_SECONDS = 30.0  # A notice says that no worker runs after three minutes without a tick.
ARRIVAL_SECONDS = 45.0  # `once` stays under cron's minute.

Tell = Callable[[str, str], None]  # A workspace, or "" for the worker itself, and what happened there.


@frozen
class _Started:
    station: Station
    launch: Launch
    process: Process


class Worker:
    """Without `workspaces`, it serves all that the store knows and this machine has.

    It keeps no truth. If it is killed, a claim that it had not started yet expires at a later tick and is reported.
    """

    def __init__(self, store: Store, workspaces: Sequence[str], launcher: str, tell: Tell) -> None:
        self._store, self._workspaces, self._launcher, self._tell = store, workspaces, launcher, tell
        self._stations: dict[str, Station] = {}
        self._running: list[_Started] = []  # Alarms' threads only append.
        self._failed: deque[tuple[Station, Launch, str]] = deque()  # Until the store has heard of them.
        self._troubles: dict[str, str] = {}
        self._announced: set[str] | None = None
        if name := launcher or user_config().launcher:
            launchers.named(name, user_config())  # Else a misspelt one would only mean that no workspace is served.
        for workspace in workspaces:
            self._stations[workspace] = self._station(workspace)
        sweep(LOGS)

    @property
    def running(self) -> int:
        return len(self._running)

    def check(self) -> None:
        """Raises `InputError` if a session could not start in one of the named workspaces, or anywhere."""
        if name := self._launcher or user_config().launcher:
            launchers.named(name, user_config()).program()
        for workspace in self._workspaces:
            self._stations[workspace].launcher.check(workspace)

    def once(self) -> bool:
        """Starts what is due and waits until it has arrived, so that a failed start is known. False after trouble."""
        self._discover()
        self._tick_all()
        deadline, clean = time.monotonic() + ARRIVAL_SECONDS, True
        while True:
            clean = self._settle() and clean
            if time.monotonic() > deadline or not any(each.station.awaits(each.launch) for each in self._running):
                return clean and not self._troubles
            time.sleep(POLL_SECONDS / 10)

    def poll(self, stop: threading.Event) -> None:
        """Serves a store that has no alarms of its own, until `stop` is set."""
        while not stop.is_set():
            self._discover()
            self._announce()
            self._tick_all()
            self._settle()
            stop.wait(POLL_SECONDS)

    def listen(self, url: str, stop: threading.Event) -> None:
        """Serves a Postgres store, until `stop` is set. Its alarms say when to tick; the heartbeat ticks as well."""
        self._discover()
        while not stop.is_set():
            self._announce()
            served, beat_at = set(self._stations), 0.0
            with self._ringing(url) as deaf:
                # The queues are fixed while they are served, so a new workspace means starting over.
                while served == set(self._stations) and not (stop.is_set() or deaf()):
                    if time.monotonic() >= beat_at:
                        beat_at = time.monotonic() + HEARTBEAT_SECONDS
                        self._discover()
                        self._tick_all(stop)
                    self._settle()
                    stop.wait(POLL_SECONDS / 4)
            stop.wait(POLL_SECONDS)
        self._settle()

    @contextmanager
    def _ringing(self, url: str) -> Iterator[Callable[[], bool]]:
        """Yields a test for whether the alarms have stopped ringing."""
        from batonpass.stores.alarms import serve

        if not (stations := dict(self._stations)):
            yield lambda: False
            return

        def ring(scope: Scope) -> None:
            self._tick(stations[scope.workspace])

        over = threading.Event()
        with ThreadPoolExecutor(1) as thread:
            alarms = thread.submit(serve, url, [station.scope for station in stations.values()], ring, over)
            try:
                yield alarms.done
            finally:
                over.set()
        try:
            alarms.result()
        except StoreError as error:
            self._tell("", str(error))

    def _station(self, workspace: str) -> Station:
        launcher = launchers.choose(self._launcher, user_config(), workspace)
        return Station(workspace, self._store, launcher, partial(self._tell, workspace))

    def _discover(self) -> None:
        if self._workspaces:
            return
        with self._surviving(""):
            known = {scope.workspace for scope in self._store.scopes() if not scope.namespace}
            here = sorted(workspace for workspace in known if os.path.isdir(workspace))
            self._stations = {workspace: self._stations[workspace] for workspace in here if workspace in self._stations}
            for workspace in here:
                if workspace not in self._stations:
                    self._adopt(workspace)

    def _adopt(self, workspace: str) -> None:
        """A workspace whose sessions this machine could not start is left to other workers."""
        with self._surviving(workspace), suppress(launchers.NotSetUp):
            station = self._station(workspace)
            station.launcher.check(workspace)
            self._stations[workspace] = station

    def _announce(self) -> None:
        if self._announced is None and not self._stations:
            self._tell("", "No workspace to serve yet: the store knows none whose client is set up on this machine.")
        for workspace in sorted(self._stations.keys() - (self._announced or ())):
            self._tell("", f"Serving {workspace} with `{self._stations[workspace].launcher}`.")
        self._announced = set(self._stations)

    def _tick_all(self, stop: threading.Event | None = None) -> None:
        for workspace, station in self._stations.items():
            if not (stop and stop.is_set()):
                with self._surviving(workspace):
                    self._tick(station)

    def _tick(self, station: Station) -> None:
        for launch in station.claim():
            try:
                process = station.start(launch.prompt, launch.baton)
            except InputError as error:
                self._failed.append((station, launch, str(error)))
            else:
                self._running.append(_Started(station, launch, process))
                station.tell(f"Started “{launch.line}” ({launch.baton}). Its log: {process.log}")

    def _settle(self) -> bool:
        """Takes note of the sessions that have ended, and gives back the batons that failed. True if none did."""
        clean = True
        for ended in [each for each in self._running.copy() if each.process.exit_code is not None]:
            with self._surviving(ended.station.workspace):
                self._note_end(ended.station, ended.launch, ended.process)
                self._running.remove(ended)
        for _ in range(len(self._failed)):
            # Never sent twice: a repeat could pass for the next start's failure. If it is lost, the claim expires.
            station, launch, error = self._failed.popleft()
            station.tell(f"“{launch.line}” ({launch.baton}) did not start: {error}")
            with self._surviving(station.workspace):
                station.give_back(launch, error)
            clean = False
        return clean

    def _note_end(self, station: Station, launch: Launch, process: Process) -> None:
        if not station.awaits(launch):
            station.tell(f"“{launch.line}” ({launch.baton}) has ended: {process.outcome()}")
        elif process.exit_code:
            self._failed.append((station, launch, process.outcome()))
        else:
            # It may have opened a window, or done the work with no hooks. A second start would do the same again.
            station.tell(f"“{launch.line}” ({launch.baton}) has not arrived yet, though {process.outcome()}")

    @contextmanager
    def _surviving(self, workspace: str) -> Iterator[None]:
        """One workspace's trouble stops no other, and is told once for as long as it lasts."""
        try:
            yield
        except (BatonpassError, OSError) as error:
            if self._troubles.get(workspace) != str(error):
                self._troubles[workspace] = str(error)
                self._tell(workspace, str(error))
        else:
            self._troubles.pop(workspace, None)
