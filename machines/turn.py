"""A turn as the protocols see it: with its session, its line and the policy."""

from typing import TYPE_CHECKING, Any

from batonpass.engine import turn as engine
from batonpass.engine.effects import Notify
from batonpass.engine.events import Envelope
from batonpass.engine.facts import Facts
from batonpass.engine.rows import Rows, key
from batonpass.engine.text import Text, digest, spoken
from batonpass.engine.values import evolve
from batonpass.machines.events import Call, Power
from batonpass.machines.settings import Language
from batonpass.machines.state import (
    DESK,
    About,
    Desk,
    Heard,
    Line,
    Notice,
    Question,
    Session,
    line_key,
    own_key,
    session_key,
)
from batonpass.machines.words import mask_secrets

if TYPE_CHECKING:
    from batonpass.machines.rulebook import Rulebook

MAX_TOLD = 40
MAX_NOTICES = 200
_FRESH_DESK = Desk()
_OWN = object()  # Stands for an event that names no line, to find the session's own value.


class Turn(engine.Turn):
    def __init__(self, book: "Rulebook", envelope: Envelope, rows: Rows, facts: Facts) -> None:
        super().__init__(envelope, rows, facts, book.rules, book.policy.rules)
        self.book = book
        self.policy = book.policy
        self.place = book.place
        self.subagent = envelope.agent
        self.desk = rows.get(DESK, Desk) or _FRESH_DESK
        self.session = self.session_named(envelope.session)
        self.answering: About | None = None  # The question that this message replies to.
        self.approved = False  # This call or action passes by the user's approval.

    # The session

    def session_named(self, name: str) -> Session:
        return (self.rows.get(session_key(name), Session) if name else None) or Session(name)

    def amend(self, **fields: Any) -> None:
        self.session = evolve(self.session, **fields)

    def amend_context(self, **fields: Any) -> None:
        self.amend(context=evolve(self.session.context, **fields))

    def amend_desk(self, **fields: Any) -> None:
        self.desk = evolve(self.desk, **fields)
        self.rows.put(DESK, self.desk)

    @property
    def heard(self) -> Heard:
        return self.rows.get(own_key(self.session.id, "heard"), Heard) or Heard()

    def amend_heard(self, **fields: Any) -> None:
        self.rows.put(own_key(self.session.id, "heard"), evolve(self.heard, **fields))

    @property
    def task(self) -> str:
        return self.session.task or self.session.id

    @property
    def observing(self) -> bool:
        return self.policy.observe or self.desk.power is Power.OBSERVE

    @property
    def consents(self) -> bool:
        return self.policy.auto_handoff if self.session.consent is None else self.session.consent

    def made_progress(self) -> None:
        """A successful write, a finished batch or a closed item."""
        if self.session.refused_stops or self.session.may_stop or not self.session.progressed:
            self.amend(progressed=True, refused_stops=0, may_stop=False)

    def changed_paths(self, call: Call) -> list[str]:
        """What a call writes, the system's temp folder aside."""
        paths = dict.fromkeys((*call.command.writes, *call.command.bulk))
        return [path for path in paths if not self.place.is_temp(path)]

    # The line

    @property
    def line(self) -> Line | None:
        return self.line_named(self.session.line) if self.session.line else None

    def line_named(self, name: str) -> Line | None:
        return self.rows.get(line_key(name), Line)

    def amend_line(self, name: str = "", /, **fields: Any) -> None:
        if line := self.line_named(name or self.session.line):
            self.rows.put(line_key(line.name), evolve(line, **fields))

    def line_row(self, machine: str, event: object) -> str | None:
        """Where a machine that is kept per line has its value. A session without a line has one of its own."""
        line = self.session.line or (self.session.lost if event is None else "")
        if line:
            return key(machine, line)
        return own_key(self.session.id, "lineless", machine) if self.session.id else None

    # The other machines

    def state_of(self, machine: str) -> str:
        """Empty for a machine that is not in use."""
        found = self.book.machines.get(machine)
        return self.value_of(found, _OWN).state if found else ""

    @property
    def in_marathon(self) -> bool:
        return self.state_of("marathon") not in ("", "idle", "done", "stopped")

    @property
    def judges_risks(self) -> bool:
        """The marathon's rules on risky calls apply."""
        return self.in_marathon or bool(self.session.baton and self.state_of("marathon"))

    @property
    def booting(self) -> bool:
        """Only the boot steps may run now; they do not count, and no other machine holds them up."""
        return bool(self.session.line) and self.state_of("boot") == "verifying" and self.enforces("boot.verify")

    # Speaking

    @property
    def language(self) -> str:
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
        self.amend_context(told=(*self.session.context.told[-MAX_TOLD:], digest(*subject)[:8]))
        return True

    def ask(self, about: About, text: Text | str, **details: Any) -> None:
        """Put a question to the user. It replaces any earlier one."""
        self.amend(question=Question(about, spoken(text, self.language), **details), may_stop=True)
        self.notify(text)

    def notify(self, text: Text | str, line: str = "") -> None:
        """Tell the user; where nobody is watching, also through the inbox and their notify command."""
        words = spoken(text, self.language_on(line))
        self.tell_user(words)
        if self.session.unattended or not self.session.id:
            words, number = mask_secrets(words), self.desk.notices + 1
            self.amend_desk(notices=number)
            self.rows.put(key("inbox", f"{number:09}"), Notice(self.now, line or self.session.line, words))
            self.rows.delete(key("inbox", f"{number - MAX_NOTICES:09}"))
            self.perform(Notify(words))
