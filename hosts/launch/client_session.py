"""One session of `batonpass run`. It is followed through the journal, which is the same for every client."""

import time
import uuid
from typing import Protocol

from batonpass.engine.text import clip
from batonpass.engine.verdicts import Verdict
from batonpass.formats.prompt import is_resume
from batonpass.hosts.clients.failures import Failure
from batonpass.hosts.clients.host import CommandLine
from batonpass.hosts.launch.launchers import Process, WorkspaceLauncher
from batonpass.hosts.launch.watch import Watch
from batonpass.hosts.messages import paragraphs
from batonpass.runtime.queries import JournalEntry, SessionInfo

STEP_CHARS = 110


class Screen(Protocol):
    def heading(self, text: str) -> None: ...
    def say(self, text: str) -> None: ...
    def step(self, text: str) -> None: ...

    def ask(self, label: str) -> str:
        """A line that the user typed. Raises `EOFError` if nobody is there."""


class Progress:
    """Shows what a session does."""

    def __init__(self, workspace: WorkspaceLauncher, screen: Screen) -> None:
        self._workspace, self._screen = workspace, screen
        self._after = max((entry.seq for entry in workspace.queries.journal(last=1)), default=0)
        self._calls: set[str] = set()
        self._shown = ""
        self.heard = False  # Whether a hook has come since the process began.
        self.prompted = False  # And whether its message has.
        self.marathon = ""  # Its state at the last event.
        self.last_words = ""

    @property
    def call_in_flight(self) -> bool:
        return bool(self._calls)

    def begin(self) -> None:
        self._calls.clear()
        self.heard, self.prompted, self.last_words = False, False, ""

    def catch_up(self, session: str) -> None:
        for entry in self._workspace.queries.journal(session, after=self._after):
            self._after, self.heard = entry.seq, True
            self._show(entry)

    def say(self, text: str) -> None:
        """Nothing twice in a row: a question comes both with its event and when it is time to answer."""
        if text and text not in self._shown:
            self._shown = text
            self._screen.say(text)

    def _show(self, entry: JournalEntry) -> None:
        decision = entry.decision
        self.marathon = decision.states.get("marathon", self.marathon)
        held = ", ".join(finding.rule for finding in decision.findings if finding.verdict is decision.verdict)
        remark = "" if decision.verdict is Verdict.ALLOW else f"  [{decision.verdict}: {held}]"
        match entry.type:
            case "user_message":
                self.prompted = True
            case "client_ended":
                return  # Whoever sent it has shown its notice.
            case "tool_call" | "action":
                self._step(f"· {entry.summary}", remark)
                if entry.type == "tool_call" and decision.allowed:
                    self._calls.add(entry.call)
            case "tool_result":
                self._calls.discard(entry.call)
                if entry.failed:
                    self._step(f"  {entry.summary}")
            case "agent_message":
                self._step(entry.text or "")
            case "stop" if entry.interrupted:
                return  # Its notice offers to go on "here", and the run is ending.
            case "stop" if remark:
                self._step("· stop", remark)
            case "stop" if entry.text is not None:
                self.last_words = entry.text
        self.say(decision.to_user)

    def _step(self, text: str, remark: str = "") -> None:
        self._shown = ""
        self._screen.step(clip(" ".join(text.splitlines()), STEP_CHARS) + remark)


SILENCE_SECONDS = 90  # A client that has run no hook by then is working unguarded.


class ClientSession:
    """Each message to it is one headless turn of the client, and one process."""

    def __init__(self, workspace: WorkspaceLauncher, command_line: CommandLine, screen: Screen) -> None:
        self._workspace, self._command_line = workspace, command_line
        self._id = ""
        self._started_at = 0.0
        self.progress = Progress(workspace, screen)
        self.arrived = False  # Some process of it has run a hook.
        self._stand_in = f"unstarted-{uuid.uuid4()}"
        self._watch: Watch | None = None
        self._first = self._message = ""

    @property
    def process(self) -> Process | None:
        return self._watch.process if self._watch else None

    @property
    def supervised_as(self) -> str:
        """While a message has not reached the engine, the session is not at work, and may not even have an id."""
        delivered = self.progress.prompted or (self.arrived and is_resume(self._message))
        return self._id if delivered else self._stand_in

    def failure(self) -> Failure | None:
        """Of its last process, which has ended."""
        return self._watch.failure(self._id) if self._watch else None

    @property
    def session(self) -> SessionInfo:
        """As the engine has it. Blank until its first hook."""
        pattern = self._command_line.prints_id
        if not self._id and pattern and self.process and (found := pattern.search(self.process.opening())):
            self._id = found[1]
        return self._workspace.queries.session(self._id)

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.exit_code is None

    @property
    def silent(self) -> bool:
        return not self.progress.heard and time.monotonic() - self._started_at > SILENCE_SECONDS

    def send(self, message: str, label: str = "run") -> Process:
        """Starts a turn. Raises `InputError` if the client does not start."""
        flag, prompt = self._command_line.choose_id, message
        self._message, self._first = message, self._first or message
        if self.arrived:
            again = self._workspace.reopen(self._id)
            if again.session != self._id and is_resume(message):  # Only the first message states the task.
                prompt = paragraphs(message, self._first, again.briefing)
            flag, self._id = again.flag, again.session
            self.look()
        else:
            self._id, self._watch = str(uuid.uuid4()) if flag else "", None
        self.progress.begin()
        self._watch = Watch(self._workspace, prompt, label, (flag, self._id) if flag else ())
        self._started_at = time.monotonic()
        return self._watch.process

    def send_again(self, prompt: str) -> Process:
        """After a failure. A message that the engine never got is sent as it was."""
        return self.send(prompt if self.progress.prompted else self._message)

    def look(self) -> None:
        """Shows what has happened since the last look."""
        if session := self._id or self.session.id:
            self.progress.catch_up(session)
            self.arrived |= self.progress.heard
            if self._watch and self.arrived:
                self._watch.end_if_hung(session)

    def end_as_hung(self) -> None:
        if self._watch:
            self._watch.end_as_hung()

    def interrupt(self) -> None:
        """Pauses its marathon and withdraws its baton. A call under way may still complete."""
        if (session := self.session).started and not (session.halted or session.lost_line):
            self._workspace.engine.session(session.id).stop(interrupted=True, background=True)

    def close_turn(self) -> None:
        """A client that crashed or was killed has not said that it is gone, and its lock would stay."""
        if (session := self.session).started and not session.ended:
            self._workspace.engine.session(session.id).end()
        self.look()
