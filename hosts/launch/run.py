"""Takes one task from its card to its summary, through as many sessions as it needs.

The user's replies go to the client, so they reach the engine by the hooks, like any other message.
"""

import shlex
import time
from enum import IntEnum

from batonpass.analysis.intent import Control, Intent, fold, read_message
from batonpass.engine.errors import InputError
from batonpass.engine.text import Text, listed
from batonpass.hosts.launch import messages
from batonpass.hosts.launch.interrupts import Interrupts
from batonpass.hosts.launch.launchers import PROMPT
from batonpass.hosts.launch.leg import Leg
from batonpass.hosts.launch.process import LOGS, Process
from batonpass.hosts.launch.progress import Screen
from batonpass.hosts.launch.station import WorkspaceLauncher
from batonpass.hosts.state import sweep
from batonpass.machines.handoff.state import HandoffSettings
from batonpass.machines.session.lines import resume_phrase
from batonpass.runtime.core import Launch
from batonpass.runtime.parsing import USER_CHARS

POLL_SECONDS = 0.1
TICK_SECONDS = 10
CALL_SECONDS = 60  # How long a pause waits for the call under way.
_ENDINGS = {"idle": messages.NO_MARATHON, "stopped": messages.CALLED_OFF, "handed_off": messages.NO_SUCCESSOR}


class Exit(IntEnum):
    DONE = 0
    UNFINISHED = 1
    INTERRUPTED = 130


class Run:
    def __init__(self, station: WorkspaceLauncher, screen: Screen, task: str) -> None:
        """Raises `InputError`, with nothing started, if the task could not be run or would not be guarded."""
        launcher, task = station.launcher, task.strip()
        if not 0 < len(task) <= USER_CHARS:
            raise InputError(f"the task must have 1 to {USER_CHARS:,} characters. A longer one can go in a file.")
        if launcher.host is None:
            raise InputError(f"run needs claude, codex or gemini, without {PROMPT}, and not `{launcher}`")
        launcher.check(station.workspace)
        if not station.enforcing:
            raise InputError(messages.NOT_ENFORCING.en)
        intent, language = read_message(task), station.engine.policy.language

        self._station, self._screen, self._task = station, screen, task
        self._host = launcher.host
        self._language = (intent.language or "en") if language == "auto" else language
        self._resumes = _resumes(intent, station)
        self._interrupts = Interrupts()
        self._legs: list[Leg] = []
        self._line = ""
        self._claimed: Launch | None = None

    def drive(self) -> Exit:
        sweep(LOGS)
        self._say(messages.PERMISSIONS.of(command=self._station.launcher, client=self._host.title))
        with self._interrupts.caught():
            first = self._new_leg()
            try:
                self._begin(first)
                while (ending := self._go_on(self._legs[-1])) is None:
                    pass
                return ending
            except BaseException as error:
                self._pause()
                if not isinstance(error, KeyboardInterrupt | EOFError):
                    raise
                self._leave(messages.PAUSED)
                return Exit.UNFINISHED if isinstance(error, EOFError) else Exit.INTERRUPTED

    def _new_leg(self) -> Leg:
        self._legs.append(Leg(self._station, self._host.command_line, self._screen))
        self._screen.heading(messages.SESSION.of(number=len(self._legs))[self._language])
        return self._legs[-1]

    def _begin(self, leg: Leg) -> None:
        if not self._resumes:
            self._turn(leg, messages.OPENING.of(consent=messages.CONSENT, task=self._task)[self._language])
            return
        self._turn(leg, self._task)  # A resume phrase counts only as a whole message.
        if not leg.session.consent:
            self._station.engine.session(leg.session.id).user(messages.CONSENT[self._language])

    def _go_on(self, leg: Leg) -> Exit | None:
        """Does what the last turn calls for: another turn, another session, or the end."""
        session, progress = leg.session, leg.progress
        if session.lost:
            self._say(messages.TAKEN_OVER)
            return Exit.UNFINISHED
        if progress.marathon == "done":
            self._screen.heading(messages.DONE.of(count=len(self._legs))[self._language])
            return Exit.DONE
        if not self._station.enforcing:
            return self._leave(messages.NOT_ENFORCING)
        if session.line and self._station.line(session.line).baton_waits:
            self._pass_baton(leg)
            return None
        if leg.process and leg.process.exit_code:
            self._pause()
            return self._leave(messages.CRASHED.of(outcome=leg.process.outcome()))
        progress.say(session.question.text if session.question else progress.last_words)
        if not session.question:
            if ending := _ENDINGS.get(progress.marathon):
                return self._leave(ending)
            self._say(messages.STOPPED_EARLY)
        with self._interrupts.at_once():
            while not (reply := self._screen.ask(messages.REPLY[self._language]).strip()):
                pass
        self._turn(leg, reply)
        return None

    def _turn(self, leg: Leg, message: str) -> None:
        self._interrupts.check()
        self._watch(leg, process := leg.send(message))
        if not leg.progress.heard:
            raise self._unheard(process)

    def _pass_baton(self, leg: Leg) -> None:
        """One try. After a failed start the baton waits again, until the engine gives it up."""
        if minutes := self._station.engine.policy.of(HandoffSettings).min_delay_minutes:
            self._say(messages.WAITS.of(minutes=f"{minutes:g}"))
        while not (launch := self._valid_claim()):
            if not (self._station.line(self._line).baton_waits and self._station.enforcing):
                return leg.look()
            self._interrupts.check()
            self._claim()
            time.sleep(POLL_SECONDS)
        self._interrupts.check()
        self._claimed = None
        if failure := self._start_successor(launch, self._new_leg()):
            self._legs.pop()
            self._say(messages.NOT_STARTED.of(error=failure))
            self._station.give_back(launch, failure)
        return None

    def _claim(self) -> None:
        self._claimed = self._station.claim(self._line, attended=True) or self._claimed

    def _valid_claim(self) -> Launch | None:
        """A baton that was claimed while its session still ran may have been withdrawn since."""
        return self._claimed if self._claimed and self._station.awaits(self._claimed) else None

    def _start_successor(self, launch: Launch, leg: Leg) -> str:
        """Why it did not arrive, if it did not."""
        try:
            process = leg.send(launch.prompt, launch.baton)
        except InputError as error:
            return str(error)
        self._watch(leg, process)
        if process.exit_code and self._station.awaits(launch):
            return process.outcome()
        if not leg.progress.heard:
            raise self._unheard(process)
        return ""

    def _watch(self, leg: Leg, process: Process) -> None:
        self._screen.step(messages.LOG.of(path=process.log)[self._language])
        tick_at = 0.0
        while leg.running:
            self._interrupts.check()
            if leg.silent:
                raise self._unheard(process)
            self._line = self._line or leg.session.line
            if self._line and time.monotonic() >= tick_at:
                # So that the notice of a baton says who will start it, and when.
                tick_at = time.monotonic() + TICK_SECONDS
                self._claim()
            time.sleep(POLL_SECONDS)
            leg.look()
        self._line = leg.session.line or self._line
        leg.close_turn()

    def _pause(self) -> None:
        """The engine first, so that nothing more changes or launches. The screen last, for it may be gone."""
        last = self._legs[-1]
        try:
            for leg in self._legs[-2:]:  # Until a successor arrives, the baton is the session's before it.
                leg.interrupt()
            self._await_call(last)
        finally:
            if last.process:
                last.process.end()
        last.interrupt()  # It may have arrived only meanwhile.
        self._line = last.session.line or self._line
        last.close_turn()

    def _await_call(self, leg: Leg) -> None:
        def under_way() -> bool:
            leg.look()
            return leg.running and leg.progress.call_in_flight and self._interrupts.count == 1

        deadline = time.monotonic() + CALL_SECONDS
        if under_way():
            self._say(messages.CALL_IN_FLIGHT)
        while under_way() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)

    def _leave(self, why: Text) -> Exit:
        self._screen.heading(why[self._language])
        if self._line in _resumable(self._station):
            command = ["batonpass", "run", resume_phrase(self._line)[self._language], "--host", self._host.name]
            self._say(messages.TO_GO_ON.of(command=shlex.join(command)))
        return Exit.UNFINISHED

    def _unheard(self, process: Process) -> InputError:
        outcome = "it stayed silent" if process.exit_code is None else process.outcome()
        return InputError(
            f"{self._host.title} ran none of batonpass's hooks ({outcome}). {self._host.wiring().still_to_do} "
            f"`batonpass doctor --live` checks them. Log: {process.log}"
        )

    def _say(self, text: Text) -> None:
        self._screen.say(text[self._language])


def _resumable(station: WorkspaceLauncher) -> list[str]:
    lines = station.engine.status()["lines"]
    return [line["line"] for line in lines if line["resume"] and (line.get("archive") or line.get("package"))]


def _resumes(intent: Intent, station: WorkspaceLauncher) -> bool:
    if intent.control is Control.RESUME_LINE:
        # With nothing to resume, the client would take the phrase for an ordinary task, outside any marathon.
        known = _resumable(station)
        if not any(fold(intent.target) in ("", fold(line)) for line in known):
            raise InputError(f"there is no line “{intent.target}” to resume. Those that can be: {listed(known).en}")
    return intent.control in (Control.RESUME_LINE, Control.RESUME_MARATHON)
