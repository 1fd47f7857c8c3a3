"""Everything that a guard can read, and all that a decision changes. Nothing leaves it before the commit."""

from collections import deque
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta, timezone
from typing import Any, TypeVar

from batonpass.engine.documents import Document, Publish, authored_key, document_key, unasked_key
from batonpass.engine.effects import Effect
from batonpass.engine.events import Envelope, Signal
from batonpass.engine.facts import Facts
from batonpass.engine.machine import Machine
from batonpass.engine.records import Records, key
from batonpass.engine.store import Alarm
from batonpass.engine.text import Text, md5
from batonpass.engine.values import frozen
from batonpass.engine.verdicts import Mode, Rule, Verdict

V = TypeVar("V")

_ENFORCE = Mode.ENFORCE


@frozen
class RawFinding:
    """A finding, before its language is known."""

    rule: Rule
    verdict: Verdict
    text: Text
    always: bool = False


@frozen
class Move:
    machine: str
    source: str
    target: str
    on: str
    because: str = ""


class Turn:
    def __init__(
        self,
        envelope: Envelope,
        records: Records,
        facts: Facts,
        rules: Mapping[str, Rule],
        modes: Mapping[str, Mode],
    ) -> None:
        self.envelope = envelope
        self.now: float = envelope.at  # The event's time, in seconds.
        self.records = records  # Stored data beside the machines' values. See `RecordKind`.
        self.facts = facts  # `turn.facts[question]` is the answer to a `Fact`.
        self.rules = rules
        self._modes = modes
        self.reports: list[RawFinding] = []
        self.to_agent: list[Text | str] = []
        self.to_user: list[Text | str] = []
        self.result: dict[str, Any] = {}  # JSON values, which become the decision's `result`.
        self.signals: deque[tuple[Signal, Machine[Any] | None]] = deque()  # Each with its sender.
        self.moving: Machine[Any] | None = None
        self.effects: list[Effect] = []
        self.alarms: list[Alarm] = []
        self.durable = False  # Set where the change must survive power loss.
        self.moves: list[Move] = []
        self.left: list[object] = []  # The states that those moves left.
        self.taken: list[object] = []  # Every branch taken, those that stay included.
        self.exercised: list[str] = []
        self.uncheckable: list[str] = []

    @property
    def step(self) -> int:
        """Tells this event from the others of its session, whatever the clock does."""
        return 0

    @property
    def subject(self) -> str:
        """The work that the event belongs to, for the log."""
        return ""

    @property
    def language(self) -> str:
        return "en"

    @property
    def clock(self) -> datetime:
        """Now, in the event's own time zone."""
        return datetime.fromtimestamp(self.now, timezone(timedelta(minutes=self.envelope.utc_offset_minutes)))

    def topics(self, event: object) -> Collection[str] | None:
        """What the event is about, so that the machines which it cannot concern are passed over."""
        return None

    def mode(self, rule: str) -> Mode:
        """The rules of a machine that is not in use are off."""
        return self._modes.get(rule, _ENFORCE) if rule in self.rules else Mode.OFF

    def follows(self, rule: str) -> bool:
        return self.mode(rule) is not Mode.OFF

    def enforces(self, rule: str) -> bool:
        return self.mode(rule) is Mode.ENFORCE

    def value_of(self, machine: Machine[V], event: object = None) -> V:
        return machine.load(self, machine.key(self, event))

    def report(self, rule: str, text: Text, verdict: Verdict = Verdict.NOTE) -> None:
        """Add a finding. The agent hears its text."""
        self.reports.append(RawFinding(self.rules[rule], verdict, text))

    def tell_agent(self, *texts: Text | str) -> None:
        """Add to the decision's `to_agent`."""
        self.to_agent += texts

    def tell_user(self, *texts: Text | str) -> None:
        """Add to the decision's `to_user`."""
        self.to_user += texts

    def tell_both(self, *texts: Text | str) -> None:
        self.tell_user(*texts)
        self.tell_agent(*texts)

    def signal(self, signal: Signal) -> None:
        """Every other machine hears it, in order, once the present event has been to all of them."""
        self.signals.append((signal, self.moving))

    def perform(self, effect: Effect) -> None:
        """Have the effect run once the decision is saved."""
        if effect not in self.effects:
            self.effects.append(effect)

    def publish(self, path: str, text: str | None, *, read_back: str = "", unasked: bool = False) -> None:
        """Store a document's new revision, and write it after the commit. None removes it.

        A document that is written `unasked` is kept out of git.
        """
        if unasked:
            self.records.put(unasked_key(path), True)
        elif self.records.get(unasked_key(path), bool):
            self.records.delete(unasked_key(path))
        self.records.put(document_key(path), Document(text))
        if text is not None:
            self.records.put(authored_key(path, md5(text.encode())), True)
        self.perform(Publish(path, read_back))

    def published(self, path: str) -> str | None:
        document = self.records.get(document_key(path), Document)
        return document.text if document else None

    def set_alarm(self, name: str, due: float) -> None:
        """An alarm cannot be cancelled. The machine that gets it checks whether it still matters."""
        alarm = Alarm(name, due)
        self.alarms.append(alarm)
        self.records.put(key("alarm", f"{due:017.3f}", name), alarm)

    def take_due_alarms(self, name: str = "") -> list[Alarm]:
        page = 8
        while len(earliest := self.records.scan("alarm/", Alarm, page)) == page and earliest[-1][1].due <= self.now:
            page *= 8
        due = [
            (record_key, alarm) for record_key, alarm in earliest if alarm.due <= self.now and name in ("", alarm.name)
        ]
        for record_key, _ in due:
            self.records.delete(record_key)
        return [alarm for _, alarm in due]
