"""A chart bound to the records that hold its values, and the protocol that bundles machines as a plug-in."""

from collections.abc import Callable, Iterable, Mapping
from enum import Enum, auto
from typing import Any, Generic, TypeVar

from attrs import field

from batonpass.engine.chart import Chart
from batonpass.engine.facts import Fact
from batonpass.engine.records import Records
from batonpass.engine.text import Text
from batonpass.engine.values import frozen
from batonpass.engine.verdicts import Rule

V = TypeVar("V")


@frozen(eq=False)
class Machine(Generic[V]):
    """A state machine: a `Chart`, the value that it starts with, and where its value is kept.

    The value is stored as JSON, and its class may gain a field with a default. If you drop a state or change a
    meaning, give the machine a new key, as in `per_session("care-2")`.
    """

    name: str  # Its key in a decision's `states`.
    chart: Chart[V]  # Its rows and gates.
    blank: V  # A frozen value with a `state`. It stands in wherever there is no record.
    # From (turn, event) to its record's key; None if the event is not its concern. To report states, the event is None.
    key: Callable[[Any, Any], str | None]  # Where its value is kept. Make it with `per_session`.
    shown: bool = field(default=True, kw_only=True)  # Whether its state is among a decision's `states`.
    journalled: bool = field(default=True, kw_only=True)  # Whether the journal lists its moves.
    # If given, it gets only the events that have one of these topics, and those that have none at all.
    topics: frozenset[str] | None = field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        first = getattr(self.blank, "state", None)
        if not isinstance(first, self.chart.states):
            raise ValueError(f"the blank value of {self.name} needs a state of {self.chart.states.__name__}")
        self.chart.check_reach(first)

    def load(self, turn: Any, key: str | None) -> V:
        return (key and turn.records.get(key, type(self.blank))) or self.blank

    def save(self, turn: Any, key: str, value: V) -> None:
        if value == self.blank:
            turn.records.delete(key)
        else:
            turn.records.put(key, value)


def stateless(_turn: object, _event: object) -> str:
    """The key of a machine that is only gates and steps, and stores nothing of its own."""
    return ""


class Lifetime(Enum):
    """When `batonpass store prune` may drop a record."""

    SESSION = auto()  # With its session, whose id is the second part of its key.
    TASK = auto()  # With its task, which outlasts a clear and a handoff, and is the second part of its key.
    WORKSPACE = auto()  # Never: the protocol deletes it itself.


@frozen
class RecordKind:
    """A kind of data that does not fit a machine's value, and is kept in `turn.records`.

    List it in its protocol's `records`, and make its keys with `record_key`.
    """

    name: str  # Its keys start with this.
    lifetime: Lifetime  # When its records may be dropped.
    # From the records and an owner to whether that session or task still has work here, and so must stay.
    in_use: Callable[[Records, str], object] | None = None
    # From the records and the time that pruning goes back to, to the keys that nothing needs any longer.
    expired: Callable[[Records, float], Iterable[str]] | None = None


@frozen(eq=False)
class Protocol:
    """Machines with their rules, actions and settings, for `Engine(machines=[...])` or the policy's `machines`.

    The built-in protocols are made in the same way.
    """

    name: str  # Also the name of its table in the policy.
    machines: tuple[Machine[Any], ...]  # They all hear each event.
    rules: tuple[Rule, ...] = ()  # Each one that its charts name.
    actions: tuple[type[Any], ...] = ()  # Its subclasses of `Action`, which the agent gets as tools.
    teaching: Text | None = None  # What an agent needs to know to follow it. It is added to `Engine.instructions`.
    # A frozen attrs class with defaults: the policy's table of this name. It may have a method `check`.
    settings: type[Any] | None = field(default=None, kw_only=True)  # A frozen class of `setting` fields.
    profiles: Mapping[str, Mapping[str, Any]] = field(factory=dict, kw_only=True)  # What each adds to the policy.
    records: tuple[RecordKind, ...] = field(default=(), kw_only=True)  # The kinds that it keeps.
    needs: tuple[str, ...] = field(default=(), kw_only=True)  # Built-in protocols that come with it.
    status: Callable[[Any, dict[str, Any]], None] | None = field(default=None, kw_only=True)  # Adds to the report.
    # From its settings to cheap facts that are fetched for every event, so that it notices outside changes.
    watches: Callable[[Any], tuple[Fact[Any], ...]] | None = field(default=None, kw_only=True)
