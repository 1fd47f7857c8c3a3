"""Follows a session through the journal, which is the same for every client, and shows what happens."""

from typing import Protocol

from batonpass.engine.journal import Decided
from batonpass.engine.text import clip
from batonpass.engine.verdicts import Verdict
from batonpass.hosts.launch.station import WorkspaceLauncher
from batonpass.machines.events import Action, AgentMessage, BadAction, Call, Result, Stop
from batonpass.runtime.history import summary_of

STEP_CHARS = 110


class Screen(Protocol):
    def heading(self, text: str) -> None: ...
    def say(self, text: str) -> None: ...
    def step(self, text: str) -> None: ...

    def ask(self, label: str) -> str:
        """A line that the user typed. Raises `EOFError` if nobody is there."""


class Progress:
    def __init__(self, station: WorkspaceLauncher, screen: Screen) -> None:
        self._station, self._screen = station, screen
        self._after = max((entry.seq for entry in station.store.journal(station.scope, last=1)), default=0)
        self._calls: set[str] = set()
        self._shown = ""
        self.heard = False  # Whether a hook has come since the process began.
        self.marathon = ""  # Its state at the last event.
        self.last_words = ""

    @property
    def call_in_flight(self) -> bool:
        return bool(self._calls)

    def begin(self) -> None:
        self._calls.clear()
        self.heard, self.last_words = False, ""

    def catch_up(self, session: str) -> None:
        for entry in self._station.store.journal(self._station.scope, session=session, after=self._after):
            self._after, self.heard = entry.seq, True
            self._show(entry.body.load(Decided))

    def say(self, text: str) -> None:
        """Nothing twice in a row: a question comes both with its event and when it is time to answer."""
        if text and text not in self._shown:
            self._shown = text
            self._screen.say(text)

    def _show(self, decided: Decided) -> None:
        event, decision = decided.envelope.event, decided.decision
        self.marathon = decision.states.get("marathon", self.marathon)
        held = ", ".join(finding.rule for finding in decision.findings if finding.verdict is decision.verdict)
        remark = "" if decision.verdict is Verdict.ALLOW else f"  [{decision.verdict}: {held}]"
        match event:
            case Call() | Action() | BadAction():
                self._step(f"· {summary_of(event)}", remark)
                if isinstance(event, Call) and decision.allowed:
                    self._calls.add(event.id)
            case Result():
                self._calls.discard(event.call)
                if not event.ok:
                    self._step(f"  {summary_of(event)}")
            case AgentMessage():
                self._step(event.text)
            case Stop(interrupted=True):
                return  # Its notice offers to go on "here", and the run is ending.
            case Stop() if remark:
                self._step("· stop", remark)
            case Stop(message=AgentMessage(text=text)):
                self.last_words = text
        self.say(decision.to_user)

    def _step(self, text: str, remark: str = "") -> None:
        self._shown = ""
        self._screen.step(clip(" ".join(text.splitlines()), STEP_CHARS) + remark)
