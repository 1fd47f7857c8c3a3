"""One session of a run. Each message to it is one headless turn of the client, and one process."""

import time
import uuid

from batonpass.hosts.host import CommandLine
from batonpass.hosts.launch.process import Process
from batonpass.hosts.launch.progress import Progress, Screen
from batonpass.hosts.launch.station import WorkspaceLauncher
from batonpass.machines.records import Session

SILENCE_SECONDS = 90  # A client that has run no hook by then is working unguarded.


class Leg:
    def __init__(self, station: WorkspaceLauncher, client: CommandLine, screen: Screen) -> None:
        self._station, self._client = station, client
        self._id = str(uuid.uuid4()) if client.choose_id else ""
        self._started_at = 0.0
        self.progress = Progress(station, screen)
        self.process: Process | None = None

    @property
    def session(self) -> Session:
        """As the engine has it. Blank until its first hook."""
        pattern = self._client.prints_id
        if not self._id and pattern and self.process and (found := pattern.search(self.process.opening())):
            self._id = found[1]
        return self._station.session(self._id)

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.exit_code is None

    @property
    def silent(self) -> bool:
        return not self.progress.heard and time.monotonic() - self._started_at > SILENCE_SECONDS

    def send(self, message: str, label: str = "run") -> Process:
        """Starts a turn. Raises `InputError` if the client does not start."""
        flag = self._client.resume if self.process else self._client.choose_id
        self.progress.begin()
        self.process = self._station.start(message, label, (flag, self._id) if flag else ())
        self._started_at = time.monotonic()
        return self.process

    def look(self) -> None:
        """Shows what has happened since the last look."""
        if session := self._id or self.session.id:
            self.progress.catch_up(session)

    def interrupt(self) -> None:
        """Pauses its marathon and withdraws its baton. A call under way may still complete."""
        if (session := self.session).step and not (session.told_to_stop or session.lost):
            self._station.engine.session(session.id).stop(interrupted=True, background=True)

    def close_turn(self) -> None:
        """A client that crashed or was killed has not said that it is gone, and its lock would stay."""
        if (session := self.session).step and not session.ended:
            self._station.engine.session(session.id).end()
        self.look()
