"""Takes one task from its card to its summary, through as many sessions as it needs.

Each message of the user's is one headless turn of the client, so it reaches the engine by the hooks, like any other.
"""

import shlex
import time
import uuid
from enum import IntEnum

from batonpass.engine.errors import InputError
from batonpass.engine.text import Text
from batonpass.hosts import host_named
from batonpass.hosts.launch import messages
from batonpass.hosts.launch.interrupts import Interrupts
from batonpass.hosts.launch.launchers import PROMPT
from batonpass.hosts.launch.process import LOGS, Process
from batonpass.hosts.launch.progress import Progress, Screen
from batonpass.hosts.launch.station import Station
from batonpass.hosts.state import sweep
from batonpass.machines.lines import resume_phrase
from batonpass.machines.understand import USER_CHARS
from batonpass.machines.words import Control, read_message
from batonpass.runtime.core import Launch

POLL_SECONDS = 0.1
TICK_SECONDS = 10
SILENCE_SECONDS = 90  # A client that has run no hook by then is working unguarded.
CALL_SECONDS = 60  # How long a pause waits for the call under way.


class Exit(IntEnum):
    DONE = 0
    UNFINISHED = 1
    INTERRUPTED = 130


class Run:
    def __init__(self, station: Station, screen: Screen, task: str) -> None:
        """Raises `InputError`, with nothing started, if the task could not be run or would not be guarded."""
        launcher, task = station.launcher, task.strip()
        if not 0 < len(task) <= USER_CHARS:
            raise InputError(
                f"the task must have 1 to {USER_CHARS:,} characters. Put a longer one in a file, and name it."
            )
        if launcher.client is None:
            raise InputError(f"run needs claude, codex or gemini, without {PROMPT}, and not `{launcher}`")
        launcher.check(station.workspace)
        policy, intent = station.engine.policy, read_message(task)
        if policy.observe or station.engine.status()["switch"] != "on":
            raise InputError(
                "batonpass is off or only observing here, so nothing would wait for you. See `batonpass on`."
            )

        self._station, self._screen, self._task = station, screen, task
        self._client, self._host = launcher.client, host_named(launcher.name)
        self._language = (intent.language or "en") if policy.language == "auto" else policy.language
        self._resumes = intent.control in (Control.RESUME_LINE, Control.RESUME_MARATHON)
        self._progress, self._interrupts = Progress(station, screen), Interrupts()
        self._process: Process | None = None
        self._session, self._sessions, self._line = "", 0, ""
        self._claimed: list[Launch] = []
        self._tick_at = 0.0

    def drive(self) -> Exit:
        sweep(LOGS)
        self._say(messages.PERMISSIONS.of(command=self._station.launcher, client=self._host.title))
        with self._interrupts.caught():
            try:
                self._begin()
                while (ending := self._go_on()) is None:
                    pass
                return ending
            except BaseException as error:
                self._pause()
                if not isinstance(error, KeyboardInterrupt | EOFError):
                    raise
                self._leave(messages.PAUSED)
                return Exit.UNFINISHED if isinstance(error, EOFError) else Exit.INTERRUPTED

    def _begin(self) -> None:
        # A resume phrase counts only as a whole message.
        opening = messages.OPENING.of(consent=messages.CONSENT, task=self._task)[self._language]
        self._turn(self._task if self._resumes else opening, self._new_session())
        if self._resumes and not self._station.session(self._session).consent:
            self._station.engine.session(self._session).user(messages.CONSENT[self._language])

    def _go_on(self) -> Exit | None:
        """Does what the last turn calls for: another turn, another session, or the end."""
        session, marathon = self._station.session(self._session), self._progress.marathon
        if session.lost:
            self._say(messages.TAKEN_OVER)
            return Exit.UNFINISHED
        if session.line and self._station.line(session.line).baton_waits:
            return self._pass_baton()
        if marathon == "done":
            self._screen.heading(messages.DONE.of(count=self._sessions)[self._language])
            return Exit.DONE
        if self._process and self._process.exit_code:
            self._pause()
            self._say(messages.LOG.of(path=self._process.log))
            return self._leave(messages.CRASHED.of(outcome=self._process.outcome()))
        if session.question:
            self._progress.say(session.question.text)
        else:
            self._progress.say(self._progress.last_words)
            if marathon in ("idle", "stopped", "handed_off"):
                return self._leave(messages.NO_SUCCESSOR if marathon == "handed_off" else messages.CALLED_OFF)
            self._say(messages.STOPPED_EARLY)
        self._turn(self._reply(), (self._client.resume, self._session))
        return None

    def _reply(self) -> str:
        with self._interrupts.at_once():
            while not (reply := self._screen.ask(messages.REPLY[self._language]).strip()):
                pass
        return reply

    def _new_session(self) -> tuple[str, ...]:
        """The arguments that name it, if the client lets us."""
        self._session = str(uuid.uuid4()) if self._client.choose_id else ""
        self._sessions += 1
        self._screen.heading(messages.SESSION.of(number=self._sessions)[self._language])
        return (self._client.choose_id, self._session) if self._session else ()

    def _turn(self, message: str, arguments: tuple[str, ...]) -> None:
        self._interrupts.check()
        process = Process(self._station.launcher, self._station.workspace, message, "run", arguments)
        self._watch(process)
        if not self._progress.heard:
            raise self._unheard(process)

    def _pass_baton(self) -> Exit | None:
        """Starts the successor. After a failed start the baton waits again, until the engine gives it up."""
        if minutes := self._station.engine.policy.handoff.min_delay_minutes:
            self._say(messages.WAITS.of(minutes=f"{minutes:g}"))
        while not self._claimed:
            if not self._station.line(self._line).baton_waits:
                self._progress.catch_up(self._session)
                return None if self._station.session(self._session).lost else self._leave(messages.NO_SUCCESSOR)
            self._interrupts.check()
            self._claimed += self._station.claim(self._line)
            time.sleep(POLL_SECONDS)
        self._interrupts.check()
        launch, before = self._claimed.pop(), (self._session, self._sessions, self._process, self._progress.marathon)
        try:
            process = self._station.start(launch, self._new_session()).process
        except InputError as error:
            failure = str(error)
        else:
            self._watch(process)
            if not self._station.awaits(launch):
                return None
            if not process.exit_code:
                raise self._unheard(process)
            failure = process.outcome()
        self._session, self._sessions, self._process, self._progress.marathon = before
        self._say(messages.NOT_STARTED.of(error=failure))
        self._station.give_back(launch, failure)
        return None

    def _watch(self, process: Process) -> None:
        """Shows the turn's progress until it is over."""
        self._process, started = process, time.monotonic()
        self._progress.begin()
        self._screen.step(messages.LOG.of(path=process.log)[self._language])
        while process.exit_code is None:
            self._interrupts.check()
            time.sleep(POLL_SECONDS)
            self._look()
            if not self._progress.heard and time.monotonic() - started > SILENCE_SECONDS:
                raise self._unheard(process)
            if self._line and time.monotonic() >= self._tick_at:
                # So that the notice of a baton says who will start it, and when.
                self._tick_at = time.monotonic() + TICK_SECONDS
                self._claimed += self._station.claim(self._line)
        self._end_session()

    def _look(self) -> None:
        self._identify()
        self._progress.catch_up(self._session)

    def _identify(self) -> None:
        pattern = self._client.prints_id
        if not self._session and pattern and self._process and (found := pattern.search(self._process.opening())):
            self._session = found[1]
        self._line = self._station.session(self._session).line or self._line

    def _end_session(self) -> None:
        """A client that crashed or was killed has not said so itself, and its lock would stay."""
        self._identify()
        session = self._station.session(self._session)
        if session.step and not session.ended:
            self._station.engine.session(self._session).end()
        self._look()

    def _pause(self) -> None:
        """The engine first, so that nothing more changes or launches. The screen last, for it may be gone."""
        try:
            self._identify()
            self._interrupt()
            self._await_call()
        finally:
            if self._process:
                self._process.end()
        self._identify()
        self._interrupt()  # The session may have arrived only meanwhile.
        self._end_session()

    def _interrupt(self) -> None:
        # Until a successor arrives, the baton is the last holder's.
        last_holder = self._station.line(self._line).holder if self._line else ""
        waiting = self._line and self._station.line(self._line).baton_waits
        for name in {self._session, last_holder if waiting else ""} - {""}:
            session = self._station.session(name)
            if session.step and not session.told_to_stop:
                self._station.engine.session(name).stop(interrupted=True, background=True)

    def _await_call(self) -> None:
        deadline, told = time.monotonic() + CALL_SECONDS, False
        while self._process and self._process.exit_code is None and self._interrupts.count == 1:
            self._look()
            if not self._progress.call_in_flight or time.monotonic() > deadline:
                return
            if not told:
                self._say(messages.CALL_IN_FLIGHT)
            told = True
            time.sleep(POLL_SECONDS)

    def _leave(self, why: Text) -> Exit:
        self._screen.heading(why[self._language])
        if any(line["line"] == self._line and line.get("archive") and line["resume"] for line in self._lines()):
            phrase = resume_phrase(self._line)[self._language]
            self._say(messages.TO_GO_ON.of(command=shlex.join(["batonpass", "run", phrase, "--host", self._host.name])))
        return Exit.UNFINISHED

    def _lines(self) -> list[dict[str, object]]:
        return list(self._station.engine.status()["lines"])

    def _unheard(self, process: Process) -> InputError:
        outcome = f"in {SILENCE_SECONDS} seconds" if process.exit_code is None else process.outcome()
        advice = self._host.wiring().still_to_do
        return InputError(
            messages.UNHEARD.format(client=self._host.title, outcome=outcome, advice=advice, log=process.log)
        )

    def _say(self, text: Text) -> None:
        self._screen.say(text[self._language])
