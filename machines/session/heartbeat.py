"""Who would start a line's baton, going by the ticks that came lately."""

from batonpass.engine.records import Records, key
from batonpass.engine.values import evolve, frozen
from batonpass.machines.events import Tick
from batonpass.machines.records import WORKSPACE_KEY, WorkspaceState
from batonpass.machines.turn import Turn

HEARTBEAT_SECONDS = 60
SILENCE_SECONDS = 180


@frozen
class Starter:
    at: float
    launcher: str
    attended: bool = False  # It serves one line, for a user who is waiting.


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


def starter_of(records: Records, line: str, now: float) -> Starter | None:
    known = (_attendant(records, line), _worker(records))
    return next((each for each in known if each and now - each.at < SILENCE_SECONDS), None)


def _attendant(records: Records, line: str) -> Starter | None:
    return records.get(key("attendant", line), Starter)


def _worker(records: Records) -> Starter | None:
    state = records.get(WORKSPACE_KEY, WorkspaceState)
    return None if state is None or state.ticked_at is None else Starter(state.ticked_at, state.launcher)
