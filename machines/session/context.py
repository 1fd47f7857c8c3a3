"""A session's contexts: how they begin, fill up and end."""

from batonpass.engine.records import key
from batonpass.engine.values import evolve
from batonpass.formats.wire import Source
from batonpass.machines import coupling
from batonpass.machines.coupling import (
    Billed,
    ContextCleared,
    HandoffState,
    LevelReached,
    Remind,
    SharedHandoffSettings,
)
from batonpass.machines.events import SessionEnd, SessionStart, Usage
from batonpass.machines.records import Context, Session, own_key, session_key
from batonpass.machines.session import forks, leases, lines
from batonpass.machines.session.calls import drop_pending_calls
from batonpass.machines.session.verdicts import judge_and_move
from batonpass.machines.turn import Turn


def on_start(turn: Turn, start: SessionStart) -> None:
    if turn.subagent:
        return
    previous = start.previous if start.previous != turn.session.id else ""
    if start.source is Source.FORK and previous:
        forks.begin(turn, previous)
    elif start.source is Source.RESUME:
        forks.come_back(turn)
    inherits = start.source is not Source.FORK and bool(previous) and _inherit(turn, previous)
    if inherits or start.source in (Source.COMPACT, Source.CLEAR):
        calls, turn.context = turn.context.calls, Context()
        turn.withdraw_question()
        turn.back_to_work()
        turn.signal(ContextCleared(calls))
        turn.signal(Remind())
    judge_and_move(turn, start)


def on_usage(turn: Turn, usage: Usage) -> None:
    # A host may report one request with each of its calls.
    if turn.session.line and (turn.subagent or usage.tokens != turn.context.tokens):
        turn.book.dispatcher.move(turn, Billed(usage.tokens))
    if not turn.subagent:
        window = usage.window or turn.session.window
        level = _level_of(usage.tokens, window, turn)
        context = turn.context
        turn.session = evolve(
            turn.session, window=window, context=evolve(context, tokens=usage.tokens, level=max(level, context.level))
        )
        if level > context.level:
            turn.signal(LevelReached(level))
        judge_and_move(turn, usage)


def on_end(turn: Turn, end: SessionEnd) -> None:
    if not turn.subagent:
        judge_and_move(turn, end)
        turn.session = evolve(turn.session, ended=True)
        drop_pending_calls(turn)
        if turn.session.line:
            leases.release(turn, turn.session.line)


def _level_of(tokens: int, window: int | None, turn: Turn) -> int:
    """An ordinary session has no levels: its client compacts it. A window is never guessed."""
    settings = turn.settings(SharedHandoffSettings)
    levels, shares = settings.token_levels, settings.window_shares
    if window and shares:
        levels = tuple(min(level, round(window * share)) for level, share in zip(levels, shares, strict=True))
    reached = len([level for level in levels if tokens >= level])
    return reached if reached and (settings.levels_everywhere or _may_hand_off(turn)) else 0


def _may_hand_off(turn: Turn) -> bool:
    asked = turn.consents or turn.state_of(HandoffState) is HandoffState.CLOSING
    return asked or coupling.in_marathon(turn) or bool(turn.line and not turn.line.finished)


def _inherit(turn: Turn, previous: str) -> bool:
    """Go on as the session that was cleared, unless this one already has work of its own."""
    earlier = turn.records.get(session_key(previous), Session)
    if earlier is None or turn.session.line:
        return False
    me = turn.session.id
    turn.records.rename(own_key(previous, ""), own_key(me, ""))
    turn.records.clear(key("flight", previous, ""))
    turn.records.put(session_key(previous), Session(previous, task=f"{previous}~{me}", ended=True, last_at=turn.now))
    lines.carry_positions(turn, earlier.task or previous, f"{previous}~{me}")  # The old session may be resumed.
    turn.session = evolve(
        earlier, id=me, task=earlier.task or previous, ended=False, last_at=turn.now
    ).without_approvals()
    if earlier.line:
        turn.update_line(lambda old: evolve(old, holder=me))
        if leases.held(turn, previous):
            leases.release(turn, earlier.line)
            leases.take(turn)
    return True
