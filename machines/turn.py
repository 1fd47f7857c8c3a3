"""A turn as the protocols see it: with its session, its line and the policy."""

from collections.abc import Callable, Collection
from enum import StrEnum
from typing import TypeVar

from batonpass.analysis.paths import is_client_note
from batonpass.analysis.secrets import mask_secrets
from batonpass.engine import turn as engine
from batonpass.engine.effects import Notify
from batonpass.engine.events import Envelope, Refused
from batonpass.engine.facts import Facts
from batonpass.engine.records import Records, key
from batonpass.engine.text import Text, digest, spoken
from batonpass.engine.values import evolve
from batonpass.formats.policy import Language
from batonpass.formats.quoting import as_string
from batonpass.formats.wire import Power
from batonpass.machines import topics
from batonpass.machines.events import Call
from batonpass.machines.records import (
    LAST_WORDS,
    POSITIONS,
    PROGRESS,
    WORKSPACE_KEY,
    About,
    Ask,
    BackToWork,
    Context,
    Ending,
    Heard,
    Line,
    MayStop,
    Notice,
    Park,
    Position,
    Progressed,
    Question,
    QuestionWithdrawn,
    Session,
    Stopping,
    WorkspaceState,
    line_key,
    own_key,
    session_key,
)
from batonpass.machines.rulebook import Rulebook

S = TypeVar("S", bound=StrEnum)
T = TypeVar("T")

MAX_TOLD = 40
MAX_NOTICES = 200
_FRESH_WORKSPACE = WorkspaceState()
OWN = object()  # Stands for an event that names no line, to find the session's own value.


class Turn(engine.Turn):
    """The decision that is being made. Every guard and step gets it as its third argument."""

    def __init__(self, book: Rulebook, envelope: Envelope, records: Records, facts: Facts) -> None:
        super().__init__(envelope, records, facts, book.rules, book.policy.rules)
        self.book = book
        self.policy = book.policy
        self.place = book.place
        self.subagent = envelope.agent
        self.session = self.session_named(envelope.session)
        self.answering: About | None = None  # The question that this message replies to.
        self.asked = ""  # The id of the question that this decision shows.
        self.approved = False  # This call or action passes by the user's approval.
        self._topics: tuple[object, Collection[str] | None] = None, None  # A call is judged, and then heard.

    def settings(self, kind: type[T]) -> T:
        """The policy's table that a protocol declared with that class."""
        table: T = self.book.settings[kind]
        return table

    def state_of(self, states: type[S]) -> S | None:
        """Of the machine with those states, for this session; None if it is not in use."""
        machine = self.book.by_states.get(states)
        return machine.load(self, machine.key(self, OWN)).state if machine else None

    def inform(self, event: object) -> bool:
        """Give it to the machines at once. Says whether any had a row for it."""
        return self.book.dispatcher.deliver(self, event)

    def topics(self, event: object) -> Collection[str] | None:
        if self._topics[0] is not event:
            about = event.event if isinstance(event, Refused) else getattr(event, "call", event)
            found = topics.of_call(about, getattr(event, "checks", ())) if isinstance(about, Call) else None
            self._topics = event, found
        return self._topics[1]

    def states(self) -> dict[str, str]:
        """Of the machines that are shown, for this session."""
        states = {}
        for machine in self.book.shown:
            states[machine.name] = machine.chart.shown(machine.load(self, machine.key(self, None)).state)
        if starts := self.book.starts:
            states |= starts
            for name, position in self.positions.items():
                if name in starts and position.state in self.policy.workflow[name].states:
                    states[name] = position.state
        return states

    @property
    def positions(self) -> dict[str, Position]:
        return self.positions_of(self.task)

    def positions_of(self, task: str) -> dict[str, Position]:
        return (task and self.records.get(key(POSITIONS, task), dict[str, Position])) or {}

    # The session

    def session_named(self, name: str) -> Session:
        return (self.records.get(session_key(name), Session) if name else None) or Session(name)

    @property
    def step(self) -> int:
        return self.session.step

    @property
    def subject(self) -> str:
        return self.session.line

    @property
    def context(self) -> Context:
        return self.session.context

    @context.setter
    def context(self, context: Context) -> None:
        self.session = evolve(self.session, context=context)

    @property
    def workspace_state(self) -> WorkspaceState:
        return self.records.get(WORKSPACE_KEY, WorkspaceState) or _FRESH_WORKSPACE

    @workspace_state.setter
    def workspace_state(self, workspace_state: WorkspaceState) -> None:
        self.records.put(WORKSPACE_KEY, workspace_state)

    @property
    def heard(self) -> Heard:
        return self.records.get(own_key(self.session.id, "heard"), Heard) or Heard()

    @heard.setter
    def heard(self, heard: Heard) -> None:
        self.records.put(own_key(self.session.id, "heard"), heard)

    @property
    def task(self) -> str:
        return self.session.task or self.session.id

    @property
    def observing(self) -> bool:
        return self.policy.observe or self.workspace_state.power is Power.OBSERVE

    @property
    def consents(self) -> bool:
        return self.policy.auto_handoff if self.session.consent is None else self.session.consent

    def made_progress(self) -> None:
        """A successful write, a finished batch or a closed item."""
        if not self.session.progressed:
            self.session = evolve(self.session, progressed=True)
        if self.session.stopping != Stopping():
            self.inform(Progressed())

    def let_stop(self) -> None:
        """The rules that only say "keep going" no longer hold the agent's stop."""
        self.inform(MayStop())

    def back_to_work(self) -> None:
        self.inform(BackToWork())

    def changed_paths(self, call: Call) -> list[str]:
        """What a call writes, aside from the system's temp folder and the client's own plans and memory."""
        paths = dict.fromkeys((*call.command.writes, *call.command.bulk))
        return [path for path in paths if not (self.place.is_temp(path) or is_client_note(path, self.place))]

    # The line

    @property
    def line(self) -> Line | None:
        return self.line_named(self.session.line) if self.session.line else None

    def line_named(self, name: str) -> Line | None:
        return self.records.get(line_key(name), Line)

    def update_line(self, change: Callable[[Line], Line], name: str = "") -> None:
        """The session's own, unless another is named; if there is none, nothing happens."""
        if line := self.line_named(name or self.session.line):
            self.records.put(line_key(line.name), change(line))

    def line_record(self, machine: str, event: object) -> str | None:
        """Where a machine that is kept per line has its value. A session without a line has one of its own."""
        line = self.session.line or (self.session.lost if event is None else "")
        if line:
            return key(machine, line)
        return own_key(self.session.id, "lineless", machine) if self.session.id else None

    # Speaking

    @property
    def language(self) -> str:
        """The session's language, "en" or "zh"."""
        return (self.session.language or "en") if self.policy.language is Language.AUTO else self.policy.language

    def language_on(self, line: str) -> str:
        """For an event that has no session, such as a tick."""
        found = self.line_named(line) if line and self.policy.language is Language.AUTO else None
        return (found and found.language) or self.language

    def was_told(self, *subject: str) -> bool:
        return digest(*subject)[:8] in self.session.context.told

    def first_time(self, *subject: str) -> bool:
        """True once per context."""
        if self.was_told(*subject):
            return False
        self.context = evolve(self.context, told=(*self.session.context.told[-MAX_TOLD:], digest(*subject)[:8]))
        return True

    def ask(
        self,
        about: About,
        text: Text | str,
        *,
        key: str = "",
        call: Call | None = None,
        options: tuple[str, ...] = (),
        subject: str = "",
        goal: str = "",
        park: bool = False,
    ) -> None:
        """Put a question to the user. One that is waiting already keeps its id."""
        words, known = spoken(text, self.language), self.session.dialogue.unanswered
        same = [each.id for each in known if (each.about, each.key, each.text) == (about, key, words)]
        self.asked = same[0] if same else digest(self.session.id, str(self.step), str(self.now), key, words)
        question = Question(about, words, key, call, options, self.asked, goal, subject, was_parked=park)
        line = self.line
        if same:
            self.tell_user(words)
        else:
            self.notify(words, topic=question.topic, always=bool(line and line.batch_calls))
        self.inform(Park(question) if park else Ask(question))

    def withdraw_question(self) -> None:
        self.inform(QuestionWithdrawn())

    def notify(self, text: Text | str, line: str = "", *, topic: str = "", always: bool = False) -> None:
        """Tell the user; where nobody may be watching, also through the inbox and their notify command."""
        self.tell_user(spoken(text, self.language_on(line)))
        if always or self.session.unattended or not self.session.id:
            self.post(text, line, topic, with_last_words=always)
        elif topic:
            self.drop_notices(line or self.session.line, topic)

    def post(self, text: Text | str, line: str = "", topic: str = "", *, with_last_words: bool = False) -> None:
        """To the inbox and the user's notify command."""
        words, line = mask_secrets(spoken(text, self.language_on(line))), line or self.session.line
        if topic:
            self.drop_notices(line, topic)
        number = self.workspace_state.notices + 1
        notice = Notice(self.now, line, words, topic, self.last_words(line) if with_last_words else "")
        self.workspace_state = evolve(self.workspace_state, notices=number)
        self.records.put(key("inbox", f"{number:09}"), notice)
        self.records.delete(key("inbox", f"{number - MAX_NOTICES:09}"))
        self.perform(Notify(notice.whole))

    def tell_end(self, ending: Ending, text: Text | str, line: str = "") -> None:
        """The work on a line has stopped. The user may have gone to bed, whoever started the session."""
        self.update_line(lambda old: evolve(old, ending=ending), line)
        self.notify(text, line, topic=PROGRESS, always=bool(line or self.session.line))

    def work_goes_on(self) -> None:
        """Whatever was last told of the line's work is overtaken."""
        self.drop_notices(self.session.line, PROGRESS)
        if (line := self.line) and line.ending:
            self.update_line(lambda old: evolve(old, ending=None))

    def notices_of(self, line: str) -> list[tuple[str, Notice]]:
        """With their keys, the oldest first."""
        inbox = self.records.scan("inbox/", Notice) if self.workspace_state.notices else []
        return [(record_key, notice) for record_key, notice in inbox if notice.line == line]

    def drop_notices(self, line: str, topic: str) -> None:
        for record_key, notice in self.notices_of(line):
            if notice.topic == topic:
                self.records.delete(record_key)

    def last_words(self, line: str) -> str:
        """Of the agent on that line, with their label; empty if it has said nothing since a human spoke."""
        found = self.line_named(line)
        words = self.records.get(own_key(found.holder if found else self.session.id, "last-words"), str)
        return LAST_WORDS.of(words=as_string(words))[self.language_on(line)] if words else ""
