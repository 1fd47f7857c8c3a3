"""The first half of invariant 8: the journal alone leads to the same rows."""

from batonpass.engine.codec import Record
from batonpass.engine.store import Scope, Store
from batonpass.harness.monitors.seen import require
from batonpass.runtime.history import replay
from batonpass.stores.memory import MemoryStore


def rows_of(store: Store, scope: Scope) -> dict[str, Record]:
    return dict(store.transact(scope, lambda snapshot: (None, snapshot.scan(""))))


def check_replay(store: Store, scope: Scope) -> None:
    """Raises `Violation`. The rows under `site/` are the runtime's, and no machine's state."""
    again = MemoryStore()
    for _ in replay(store, scope, again):
        pass
    first, second = rows_of(store, scope), rows_of(again, scope)
    states = (row for row in first | second if not row.startswith("site/"))
    differing = sorted(row for row in states if first.get(row) != second.get(row))
    require(8, not differing, f"replaying the journal gives other rows: {', '.join(differing[:3])}")
