"""A registered baton is announced, claimed when it is due, and tried again if its start fails."""

from batonpass.engine.text import Text, joined
from batonpass.engine.values import evolve
from batonpass.formats import prompt
from batonpass.formats.wire import Cause
from batonpass.machines.coupling import Due, HandoffState, SupervisionSettings
from batonpass.machines.events import LaunchFailed
from batonpass.machines.handoff import messages
from batonpass.machines.handoff.batons import withdraw
from batonpass.machines.handoff.state import Baton, BootSettings, Handoff, HandoffSettings
from batonpass.machines.records import PROGRESS, Ending, Line
from batonpass.machines.session import heartbeat, lines
from batonpass.machines.session.status import clock_time, moment
from batonpass.machines.turn import Turn

RETRY_SECONDS = 30

# Announcing


def _baton(handoff: Handoff) -> Baton:
    assert handoff.baton is not None, "these states have a baton"
    return handoff.baton


def _due_in(handoff: Handoff, seconds: float, turn: Turn) -> Handoff:
    turn.set_alarm(handoff.line, turn.now + seconds)
    turn.durable = True
    return evolve(handoff, baton=evolve(_baton(handoff), due=turn.now + seconds))


def schedule(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    return _due_in(handoff, _baton(handoff).delay_minutes * 60, turn)


def announce(handoff: Handoff, event: object, turn: Turn) -> Handoff:
    """A new session is promised only if something is there to start it."""
    starter, baton = heartbeat.starter_for(handoff.line, turn), _baton(handoff)
    minutes = _shortest_delay(handoff, turn) if starter and starter.attended else baton.delay_minutes
    notice = (messages.NOTICE if starter else messages.BY_HAND).of(
        line=handoff.line,
        when=_when(round(minutes)),
        path=turn.place.absolute(handoff.path),
        phrase=lines.resume_phrase(handoff.line),
    )
    how = messages.STARTED_WITH.of(launcher=starter.launcher) if starter and starter.launcher else ""
    turn.notify(joined([notice, how]), handoff.line, topic=PROGRESS)
    return schedule(evolve(handoff, baton=evolve(baton, promised=starter is not None)), event, turn)


def _when(minutes: int) -> Text:
    return {0: messages.SOON, 1: messages.IN_A_MINUTE}.get(minutes, messages.IN_MINUTES).of(minutes=minutes)


def _shortest_delay(handoff: Handoff, turn: Turn) -> float:
    return min(turn.settings(HandoffSettings).min_delay_minutes, _baton(handoff).delay_minutes)


def leave_notice_to_tick(handoff: Handoff, _: object, turn: Turn) -> None:
    turn.set_alarm(handoff.line, turn.now)


def _line(handoff: Handoff, turn: Turn) -> Line:
    return turn.line_named(handoff.line) or Line(handoff.line)


def session_has_ended(handoff: Handoff, _: object, turn: Turn) -> bool:
    return turn.session_named(_line(handoff, turn).holder).ended


# Launching


def is_due(handoff: Handoff, due: Due, turn: Turn) -> bool:
    baton = _baton(handoff)
    # The delay is the user's chance to object. One who is watching needs no more of it than the policy demands.
    hurried = due.attended and handoff.state is HandoffState.NOTIFIED and session_has_ended(handoff, due, turn)
    spared_minutes = baton.delay_minutes - _shortest_delay(handoff, turn) if hurried and not baton.limits else 0
    return baton.due - spared_minutes * 60 <= turn.now


def is_long_overdue(handoff: Handoff, _: object, turn: Turn) -> bool:
    return turn.now - _baton(handoff).due > turn.settings(HandoffSettings).late_minutes * 60


def announce_again(handoff: Handoff, event: object, turn: Turn) -> Handoff:
    turn.notify(messages.LATE, handoff.line)
    return announce(handoff, event, turn)


def consent_has_lapsed(handoff: Handoff, _: object, turn: Turn) -> bool:
    consent = _line(handoff, turn).consent
    return not (turn.policy.auto_handoff if consent is None else consent)


def claim(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    baton = _baton(handoff)
    text = prompt.fingerprint(handoff.line, baton.id, turn.place.absolute(handoff.path), handoff.md5)[
        turn.language_on(handoff.line)
    ]
    turn.result["launch"].append({"baton": baton.id, "line": handoff.line, "prompt": text})
    if not baton.promised:
        turn.notify(messages.STARTS_AFTER_ALL.of(line=handoff.line), handoff.line, topic=PROGRESS)
    handoff = evolve(handoff, baton=evolve(baton, attempts=baton.attempts + 1, promised=True))
    return _due_in(handoff, turn.settings(HandoffSettings).claim_minutes * 60, turn)


def add_orders(handoff: Handoff, _: object, turn: Turn) -> None:
    batch_calls = _line(handoff, turn).batch_calls
    orders = prompt.orders(batch_calls or turn.settings(BootSettings).calls, per_batch=bool(batch_calls))
    turn.result["launch"][-1]["prompt"] += "\n" + orders[turn.language_on(handoff.line)]


def may_wait(handoff: Handoff, failure: LaunchFailed, turn: Turn) -> bool:
    settings, waits = turn.settings(SupervisionSettings), _baton(handoff).limits
    return failure.cause is Cause.USAGE_LIMIT and settings.waits_out(waits, failure.resets_at, turn.now)


def wait_for_reset(handoff: Handoff, failure: LaunchFailed, turn: Turn) -> Handoff:
    baton = _baton(handoff)
    seconds = max(failure.resets_at - turn.now, 0) + turn.settings(SupervisionSettings).pause_seconds(baton.limits)
    turn.result["resume_at"] = moment(turn, turn.now + seconds)
    notice = messages.WAITS_FOR_RESET.of(line=handoff.line, time=clock_time(turn, turn.now + seconds))
    turn.notify(notice, handoff.line, topic=PROGRESS)
    baton = evolve(baton, attempts=baton.attempts - 1, limits=baton.limits + 1)
    return _due_in(evolve(handoff, baton=baton), seconds, turn)


def may_retry(handoff: Handoff, failure: LaunchFailed, turn: Turn) -> bool:
    if failure.cause.needs_the_user or failure.cause is Cause.USAGE_LIMIT:
        return False
    return _baton(handoff).attempts < turn.settings(HandoffSettings).launch_attempts


def retry(handoff: Handoff, _: LaunchFailed, turn: Turn) -> Handoff:
    return _due_in(handoff, RETRY_SECONDS, turn)


def give_up(handoff: Handoff, failure: LaunchFailed, turn: Turn) -> Handoff:
    return _fail(handoff, messages.WHY_FAILED.of(error=failure.error), turn)


def expire(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    return _fail(handoff, messages.WHY_UNCLAIMED, turn)


def _fail(handoff: Handoff, why: Text, turn: Turn) -> Handoff:
    turn.update_line(lambda old: evolve(old, ending=Ending.FAILED), handoff.line)
    return withdraw(handoff, why, turn)
