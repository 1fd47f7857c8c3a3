"""Who would start a line's baton, going by the ticks that came lately."""

from attrs import evolve, frozen

from batonpass.engine.records import key
from batonpass.machines.events import Tick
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
    last = _attendant(turn, tick.line) if tick.attended else _worker(turn)
    if last and 0 <= turn.now - last.at < HEARTBEAT_SECONDS and tick.launcher in ("", last.launcher):
        return
    if tick.attended:
        turn.records.put(key("attendant", tick.line), Starter(turn.now, tick.launcher, attended=True))
    else:
        turn.workspace_state = evolve(turn.workspace_state, ticked_at=turn.now, launcher=tick.launcher)


def starter_of(turn: Turn, line: str) -> Starter | None:
    known = (_attendant(turn, line), _worker(turn))
    return next((each for each in known if each and turn.now - each.at < SILENCE_SECONDS), None)


def _attendant(turn: Turn, line: str) -> Starter | None:
    return turn.records.get(key("attendant", line), Starter)


def _worker(turn: Turn) -> Starter | None:
    return (
        None
        if turn.workspace_state.ticked_at is None
        else Starter(turn.workspace_state.ticked_at, turn.workspace_state.launcher)
    )
