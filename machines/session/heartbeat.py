"""Who would start a line's baton, going by the ticks that came lately."""

from batonpass.engine.codec import Record
from batonpass.engine.facts import Fact
from batonpass.engine.records import Records, key
from batonpass.engine.store import Commit, Scope, Snapshot, Store
from batonpass.engine.values import evolve, frozen
from batonpass.engine.workspace import EffectContext
from batonpass.machines.events import Tick
from batonpass.machines.records import WORKSPACE_KEY, WorkspaceState
from batonpass.machines.turn import Turn

HEARTBEAT_SECONDS = 60
SILENCE_SECONDS = 180
_ALL_KEY = "site/ticked-all"


@frozen
class Starter:
    at: float
    launcher: str
    attended: bool = False  # It serves one line, for a user who is waiting.


@frozen
class AllAreTicked(Fact[bool]):
    answer = bool
    now: float

    def fetch(self, context: EffectContext) -> bool:
        return all_are_ticked(context.store, context.scope, self.now)


def all_are_ticked(store: Store, scope: Scope, now: float) -> bool:
    """A caller ticks all namespaces. It leaves one sign of life for them, since idle ones get no tick of their own."""
    return store.transact(_shared(scope), lambda snapshot: (None, _ticked(SILENCE_SECONDS, snapshot, now)))


def note_tick_of_all(context: EffectContext, now: float) -> None:
    def work(snapshot: Snapshot) -> tuple[Commit | None, None]:
        return None if _ticked(HEARTBEAT_SECONDS, snapshot, now) else Commit({_ALL_KEY: Record(float(now))}), None

    context.store.transact(_shared(context.scope), work)


def _shared(scope: Scope) -> Scope:
    return Scope("", scope.workspace)


def _ticked(seconds: float, snapshot: Snapshot, now: float) -> bool:
    last = Records(snapshot).get(_ALL_KEY, float)
    return last is not None and abs(now - last) < seconds


def note(turn: Turn, tick: Tick) -> None:
    """Most idle ticks change nothing, and so are not journalled."""
    last = _attendant(turn.records, tick.line) if tick.attended else _worker(turn.records)
    if tick.leaving:
        if last and not tick.attended:
            turn.workspace_state = evolve(turn.workspace_state, ticked_at=None)
        return
    if last and 0 <= turn.now - last.at < HEARTBEAT_SECONDS and tick.launcher in ("", last.launcher):
        return
    if tick.attended:
        turn.records.put(key("attendant", tick.line), Starter(turn.now, tick.launcher, attended=True))
    else:
        turn.workspace_state = evolve(turn.workspace_state, ticked_at=turn.now, launcher=tick.launcher)


def starter_for(line: str, turn: Turn) -> Starter | None:
    own = starter_of(turn.records, line, turn.now)
    return own or (Starter(turn.now, "") if turn.facts[AllAreTicked(turn.now)] else None)


def starter_of(records: Records, line: str, now: float) -> Starter | None:
    known = (_attendant(records, line), _worker(records))
    return next((each for each in known if each and now - each.at < SILENCE_SECONDS), None)


def _attendant(records: Records, line: str) -> Starter | None:
    return records.get(key("attendant", line), Starter)


def _worker(records: Records) -> Starter | None:
    state = records.get(WORKSPACE_KEY, WorkspaceState)
    return None if state is None or state.ticked_at is None else Starter(state.ticked_at, state.launcher)
