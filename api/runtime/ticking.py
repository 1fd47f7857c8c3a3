"""One sign of life for a caller that ticks all namespaces, since idle ones get no tick of their own."""

from batonpass.engine.codec import Record
from batonpass.engine.records import Records
from batonpass.engine.store import Commit, Scope, Snapshot
from batonpass.machines.session.heartbeat import HEARTBEAT_SECONDS, SILENCE_SECONDS
from batonpass.runtime.effects import LiveContext

_KEY = "site/ticked-all"


def note_tick_of_all(context: LiveContext, now: float) -> None:
    def note(snapshot: Snapshot) -> tuple[Commit | None, None]:
        return None if _is_within(HEARTBEAT_SECONDS, snapshot, now) else Commit({_KEY: Record(float(now))}), None

    context.store.transact(_shared(context), note)


def all_are_ticked(context: LiveContext, now: float) -> bool:
    return context.store.transact(_shared(context), lambda snapshot: (None, _is_within(SILENCE_SECONDS, snapshot, now)))


def _shared(context: LiveContext) -> Scope:
    return Scope("", context.scope.workspace)


def _is_within(seconds: float, snapshot: Snapshot, now: float) -> bool:
    last = Records(snapshot).get(_KEY, float)
    return last is not None and abs(now - last) < seconds
