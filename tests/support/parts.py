"""The generic engine's parts, without any protocol."""

from attrs import frozen

from batonpass.engine.codec import Record
from batonpass.engine.events import Envelope, Event
from batonpass.engine.facts import Fact, Facts
from batonpass.engine.records import Records
from batonpass.engine.store import Commit, Scope
from batonpass.engine.turn import Turn
from batonpass.stores.memory import MemoryStore

SCOPE = Scope("", "")


@frozen
class Happened(Event):
    what: str = ""


@frozen
class Asked(Fact[tuple[int, ...]]):
    answer = tuple[int, ...]
    name: str


def snapshot_of(values):
    """Its records are text, as those of a real store are."""
    store = MemoryStore()
    commit = Commit({row: Record(text=Record(value).text) for row, value in values.items()})
    store.transact(SCOPE, lambda _: (commit, None))
    return store.transact(SCOPE, lambda snapshot: (None, snapshot))


def make_turn(rules=(), modes=None, stored=None, facts=None, at=1000.0, **envelope):
    return Turn(
        Envelope(Happened(), at, **envelope),
        Records(snapshot_of(stored or {})),
        Facts(facts or {}),
        {rule.name: rule for rule in rules},
        modes or {},
    )
