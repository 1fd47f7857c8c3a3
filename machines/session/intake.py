"""The way in for every event: the session's bookkeeping around the machines' turn."""

from collections.abc import Callable
from typing import Any

from batonpass.analysis.intent import Control
from batonpass.engine.events import Event
from batonpass.engine.turn import RawFinding
from batonpass.engine.values import evolve
from batonpass.engine.verdicts import Verdict
from batonpass.formats.wire import Power
from batonpass.machines.coupling import Due, PolicyChanged, Settled
from batonpass.machines.events import (
    Action,
    Answer,
    BadAction,
    Call,
    ClientEnded,
    Compacting,
    PlanAnswered,
    PlanProposed,
    Result,
    SessionEnd,
    SessionStart,
    Stop,
    Switch,
    Tick,
    Usage,
    UserMessage,
)
from batonpass.machines.records import session_key
from batonpass.machines.session import heartbeat, leases, lines, messages
from batonpass.machines.session.actions import Status
from batonpass.machines.session.calls import on_call, on_result
from batonpass.machines.session.context import on_end, on_start, on_usage
from batonpass.machines.session.dialogue import on_answer, on_message
from batonpass.machines.session.plans import on_plan_answered
from batonpass.machines.session.stopping import on_stop
from batonpass.machines.session.verdicts import judge_and_move, resolve_verdict, tell_findings
from batonpass.machines.turn import Turn

_SETTLED = Settled()
# Text added after these would never be read, or would make the agent go on.
_ENDS_A_TURN = (Stop, PlanProposed, Compacting, SessionEnd, ClientEnded)


def receive(turn: Turn) -> Verdict:
    event = turn.envelope.event
    if turn.workspace_state.power is Power.OFF and not isinstance(event, Switch | Status):
        verdict = _while_off(turn, event)
        tell_findings(turn, verdict)
        return verdict
    in_session = bool(turn.session.id)
    if in_session:
        _note_activity(turn, event)
        if turn.session.policy.digest != turn.book.own_digest:
            turn.book.dispatcher.move(turn, PolicyChanged())
    task = turn.task
    verdict = _HANDLERS.get(type(event), judge_and_move)(turn, event) or Verdict.ALLOW
    if turn.task != task and not (isinstance(event, UserMessage) and event.intent.control is Control.SET_ASIDE):
        lines.carry_positions(turn, task, turn.task)
    if in_session and not turn.subagent and not isinstance(event, _ENDS_A_TURN):
        turn.book.dispatcher.move(turn, _SETTLED)
    if turn.reports:
        tell_findings(turn, verdict)
    if in_session:
        turn.records.put(session_key(turn.session.id), turn.session)
    return verdict


def _note_activity(turn: Turn, event: Event) -> None:
    session = turn.session
    awake_since = session.awake_since if not session.line or leases.awake(turn, session) else turn.now
    ended = session.ended and not isinstance(event, SessionStart | UserMessage | Answer | PlanAnswered | Call | Action)
    turn.session = evolve(turn.session, step=session.step + 1, last_at=turn.now, awake_since=awake_since, ended=ended)


def _while_off(turn: Turn, event: Event) -> Verdict:
    if isinstance(event, Tick):
        _give_no_orders(turn, event)
    if isinstance(event, Action | BadAction):
        return resolve_verdict(
            turn, event, [RawFinding(turn.rules["engine.action"], Verdict.DENY, messages.SWITCHED_OFF, True)]
        )
    return Verdict.ALLOW


def _on_bad_action(turn: Turn, action: BadAction) -> Verdict:
    text = messages.BAD_ACTION.of(name=action.name, error=action.error)
    return resolve_verdict(turn, action, [RawFinding(turn.rules[action.rule], Verdict.DENY, text, always=True)])


def _give_no_orders(turn: Turn, tick: Tick) -> None:
    turn.result["launch"] = []
    if tick.client or tick.resume:
        turn.result["resume"] = []


def _on_tick(turn: Turn, tick: Tick) -> None:
    _give_no_orders(turn, tick)
    if tick.resume:
        turn.book.dispatcher.move(turn, tick)
        return
    heartbeat.note(turn, tick)
    for line in dict.fromkeys(alarm.name for alarm in turn.take_due_alarms(tick.line)):
        turn.book.dispatcher.move(turn, Due(line))
    if tick.attended:
        turn.book.dispatcher.move(turn, Due(tick.line, attended=True))
    turn.book.dispatcher.move(turn, tick)


def _on_switch(turn: Turn, switch: Switch) -> None:
    turn.workspace_state = evolve(turn.workspace_state, power=switch.mode)
    turn.durable = True


_HANDLERS: dict[type, Callable[[Turn, Any], Verdict | None]] = {
    Answer: on_answer,
    BadAction: _on_bad_action,
    Call: on_call,
    PlanAnswered: on_plan_answered,
    Result: on_result,
    SessionEnd: on_end,
    SessionStart: on_start,
    Stop: on_stop,
    Switch: _on_switch,
    Tick: _on_tick,
    Usage: on_usage,
    UserMessage: on_message,
}
