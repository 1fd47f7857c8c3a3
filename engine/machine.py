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
    name: str
    chart: Chart[V]
    blank: V  # A frozen value with a `state`. It stands in wherever there is no record.
    # From (turn, event) to its record's key; None if the event is not its concern. To report states, the event is None.
    key: Callable[[Any, Any], str | None]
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
    TASK = auto()  # With the last session or line of its task, whose name is the second part of its key.
    WORKSPACE = auto()  # Never: the protocol deletes it itself, or names it as `expired`.


@frozen
class RecordKind:
    """The records whose keys start with `name`."""

    name: str
    lifetime: Lifetime
    # From the records and an owner to whether that session or task still has work here, and so must stay.
    in_use: Callable[[Records, str], object] | None = None
    # From the records and the time that pruning goes back to, to the keys that nothing needs any longer.
    expired: Callable[[Records, float], Iterable[str]] | None = None


@frozen(eq=False)
class Protocol:
    """All that a set of rules brings. The built-in protocols and an application's own are made alike."""

    name: str
    machines: tuple[Machine[Any], ...]
    rules: tuple[Rule, ...] = ()
    actions: tuple[type[Any], ...] = ()
    teaching: Text | None = None  # What an agent needs to know to follow it.
    # A frozen attrs class with defaults: the policy's table of this name. It may have a method `check`.
    settings: type[Any] | None = field(default=None, kw_only=True)
    profiles: Mapping[str, Mapping[str, Any]] = field(factory=dict, kw_only=True)  # What each adds to the policy.
    records: tuple[RecordKind, ...] = field(default=(), kw_only=True)
    needs: tuple[str, ...] = field(default=(), kw_only=True)  # Built-in protocols that come with it.
    status: Callable[[Any, dict[str, Any]], None] | None = field(default=None, kw_only=True)  # Adds to the report.
    # From its settings to cheap facts that are fetched for every event, so that it notices outside changes.
    watches: Callable[[Any], tuple[Fact[Any], ...]] | None = field(default=None, kw_only=True)
