"""A worker's sessions, from the claim of a baton to the end of its process.

A baton is claimed only when there is room to start it at once. So one that waits cannot expire, and any other worker
may take it.
"""

import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from attrs import frozen

from batonpass.engine.errors import InputError
from batonpass.hosts.launch.process import Process
from batonpass.hosts.launch.station import WorkspaceLauncher
from batonpass.hosts.launch.troubles import Troubles
from batonpass.hosts.ticks import NO_LINE
from batonpass.runtime.core import Launch


@frozen
class _Started:
    station: WorkspaceLauncher
    launch: Launch
    process: Process


class SessionPool:
    """`fill` is safe from threads. All else belongs to one."""

    def __init__(self, max_sessions: int, troubles: Troubles) -> None:
        self._max_sessions, self._troubles = max_sessions, troubles
        self._lock = threading.Lock()
        self._starting = 0  # Places that are held for a claim under way.
        self._running: list[_Started] = []
        self._failed: deque[tuple[WorkspaceLauncher, Launch, str]] = deque()  # Until the store has heard of them.
        self._started_at: dict[WorkspaceLauncher, float] = {}
        self._told_to_wait: set[WorkspaceLauncher] = set()
        self.backlog: set[WorkspaceLauncher] = set()  # Where something was due, and there was no room.

    def __len__(self) -> int:
        return len(self._running)

    @property
    def full(self) -> bool:
        return len(self._running) + self._starting >= self._max_sessions

    @property
    def all_arrived(self) -> bool:
        return not any(each.station.awaits(each.launch) for each in self._running)

    def in_turn(self, stations: Iterable[WorkspaceLauncher]) -> list[WorkspaceLauncher]:
        """Whichever had a session last comes last, so that a busy workspace cannot shut the others out."""
        return sorted(stations, key=lambda station: self._started_at.get(station, 0))

    def fill(self, station: WorkspaceLauncher) -> list[str]:
        """Starts what is due, oldest first, for as long as there is room. Returns the lines that are left."""
        self.backlog.discard(station)
        lines = station.due_lines()
        for number, line in enumerate(lines):
            with self._place() as held:
                if not held:
                    self.backlog.add(station)
                    return lines[number:]
                self._claim_and_start(station, line)
        return []

    def tick(self, station: WorkspaceLauncher) -> None:
        """As `fill`, and then what needs no room: notices, expired claims, and the sign that a worker runs."""
        waiting = 0
        for line in self.fill(station):
            if station.would_start(line):
                waiting += 1
            else:
                self._claim_and_start(station, line)
        station.claim(NO_LINE)
        if not waiting:
            self._told_to_wait.discard(station)
        elif station not in self._told_to_wait:
            self._told_to_wait.add(station)
            station.tell(f"Batons that wait for room: {waiting}. --max-sessions is {self._max_sessions}.")

    def settle(self) -> bool:
        """Takes note of the sessions that have ended, and gives back the batons that failed. True if none did."""
        for ended in [each for each in self._running.copy() if each.process.exit_code is not None]:
            with self._troubles.surviving(ended.station.workspace, "settle"):
                self._note_end(ended.station, ended.launch, ended.process)
                self._running.remove(ended)
        failures = len(self._failed)
        for _ in range(failures):
            # Never sent twice: a repeat could pass for the next start's failure. If it is lost, the claim expires.
            station, launch, error = self._failed.popleft()
            station.tell(f"{_named(launch)} did not start: {error}")
            with self._troubles.surviving(station.workspace, "settle"):
                station.give_back(launch, error)
        return not failures

    @contextmanager
    def _place(self) -> Iterator[bool]:
        """Holds room for one session, if there is any."""
        with self._lock:
            held = not self.full
            self._starting += held
        try:
            yield held
        finally:
            with self._lock:
                self._starting -= held

    def _claim_and_start(self, station: WorkspaceLauncher, line: str) -> None:
        if not (launch := station.claim(line)):
            return
        try:
            process = station.start(launch.prompt, launch.baton)
        except InputError as error:
            self._failed.append((station, launch, str(error)))
        else:
            self._running.append(_Started(station, launch, process))
            self._started_at[station] = time.monotonic()
            station.tell(f"Started {_named(launch)}. Its log: {process.log}")

    def _note_end(self, station: WorkspaceLauncher, launch: Launch, process: Process) -> None:
        if not station.awaits(launch):
            station.tell(f"{_named(launch)} has ended: {process.outcome()}")
        elif process.exit_code:
            self._failed.append((station, launch, process.outcome()))
        else:
            # It may have opened a window, or done the work with no hooks. A second start would do the same again.
            station.tell(f"{_named(launch)} has not arrived yet, though {process.outcome()}")


def _named(launch: Launch) -> str:
    return f"“{launch.line}” ({launch.baton})"
