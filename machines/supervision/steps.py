"""The guards and steps of supervision."""

from batonpass.engine.records import key
from batonpass.engine.text import Text, joined
from batonpass.engine.values import evolve
from batonpass.formats import prompt
from batonpass.formats.wire import Cause, Source
from batonpass.machines import coupling
from batonpass.machines.coupling import GaveUp, MarathonState, Ran, SupervisionSettings, Taken
from batonpass.machines.events import ClientEnded, SessionStart, Tick
from batonpass.machines.records import Ending, StoppingState
from batonpass.machines.session import calls, ends, lines
from batonpass.machines.session.status import clock_time, moment
from batonpass.machines.supervision import messages
from batonpass.machines.supervision.state import RECORDS, Supervision, Visit
from batonpass.machines.turn import Turn

# Whoever started a client has this long to act, before any other tick does.
OWNER_SECONDS = 300
OVERDUE_SECONDS = 24 * 3600
_STANDING = (MarathonState.PAUSED, MarathonState.ASKING, MarathonState.HANDED_OFF)

# Watching


def visit_all(_: object, tick: Tick, turn: Turn) -> None:
    own = turn.session
    for _, kept in turn.records.scan(key(RECORDS, ""), Supervision):
        turn.session = turn.session_named(kept.session)
        turn.inform(Visit(tick))
    turn.session = own


def follows_a_clear(_: object, start: SessionStart, turn: Turn) -> bool:
    return start.source is not Source.FORK and start.previous not in ("", turn.session.id)


def inherit(_: object, start: SessionStart, turn: Turn) -> None:
    kept = turn.records.get(key(RECORDS, start.previous), Supervision)
    if kept and not turn.session_named(start.previous).line:
        turn.records.delete(key(RECORDS, start.previous))
        turn.records.put(key(RECORDS, turn.session.id), evolve(kept, session=turn.session.id))


def came_by_baton(_: Supervision, taken: Taken, __: Turn) -> bool:
    return bool(taken.baton)


def watch(kept: Supervision, _: object, turn: Turn) -> Supervision:
    return Supervision(kept.state, turn.session.id, turn.now)


def forget(_: Supervision, __: object, ___: Turn) -> Supervision:
    return Supervision()


def made_progress(kept: Supervision, ran: Ran, turn: Turn) -> bool:
    return was_restarted(kept, ran, turn) and ran.call.changes and ran.result.ok


def was_restarted(kept: Supervision, _: object, __: Turn) -> bool:
    return bool(kept.limits or kept.failures)


def has_nothing_to_do(_: Supervision, __: object, turn: Turn) -> bool:
    """Its work is over, is another session's, or waits for the user."""
    session, line = turn.session, turn.line
    # A marathon goes on beside a call that waits for its approval.
    questions = (each for each in session.dialogue.waiting if each.call is None or not coupling.marathon_at_work(turn))
    if session.told_to_stop or session.lost or any(questions):
        return True
    return bool(line and (line.finished or line.baton_waits)) or turn.state_of(MarathonState) in _STANDING


def has_left_its_line(_: Supervision, __: object, turn: Turn) -> bool:
    line = turn.line
    return line is None or line.finished


def _quiet_seconds(kept: Supervision, turn: Turn) -> float:
    return turn.now - max(turn.session.last_at, kept.since)


def _is_long_quiet(kept: Supervision, turn: Turn) -> bool:
    return _quiet_seconds(kept, turn) > turn.settings(SupervisionSettings).silent_minutes * 60 + OWNER_SECONDS


def needs_no_watching(kept: Supervision, visit: Visit, turn: Turn) -> bool:
    """A user who closes their own session knows that it does no more. One that was to be restarted may never be."""
    closed = turn.session.ended and not (turn.session.unattended or was_restarted(kept, visit, turn))
    return _is_long_quiet(kept, turn) and (closed or has_left_its_line(kept, visit, turn))


def is_silent(kept: Supervision, visit: Visit, turn: Turn) -> bool:
    line = turn.line
    if line is None or line.ending or not _is_long_quiet(kept, turn) or has_nothing_to_do(kept, visit, turn):
        return False
    if turn.session.dialogue.waiting and turn.session.stopping.state is StoppingState.RELEASED:
        return False  # It has done nothing since it asked.
    is_expected = turn.session.unattended or coupling.marathon_at_work(turn)
    return is_expected and not calls.is_under_way(turn.records, turn.session.id, turn.now, turn.policy)


def tell_silence(kept: Supervision, _: Visit, turn: Turn) -> None:
    minutes = int(_quiet_seconds(kept, turn) // 60)
    _tell_end(Ending.STALLED, messages.SILENT.of(line=turn.session.line, minutes=minutes), turn)


def take_back_the_end(_: Supervision, __: object, turn: Turn) -> None:
    turn.work_goes_on()


# The client has ended


def is_hopeless(kept: Supervision, ended: ClientEnded, turn: Turn) -> bool:
    settings = turn.settings(SupervisionSettings)
    if ended.cause is Cause.USAGE_LIMIT:
        return not settings.waits_out(kept.limits, ended.resets_at, turn.now)
    return ended.cause.needs_the_user or kept.failures >= settings.restarts


def give_up(kept: Supervision, ended: ClientEnded, turn: Turn) -> Supervision:
    remedy = messages.REMEDIES.get(ended.cause) or messages.TRIED.of(count=kept.limits + kept.failures)
    if ended.cause is Cause.USAGE_LIMIT and ended.resets_at > turn.now:
        remedy = messages.TOO_FAR.of(time=clock_time(turn, ended.resets_at))
    _tell_end(Ending.FAILED, messages.STOPPED.of(why=_why(ended), remedy=remedy), turn)
    turn.signal(GaveUp())
    turn.result["failed"] = True
    return Supervision()


def wait(kept: Supervision, ended: ClientEnded, turn: Turn) -> Supervision:
    limited, line = ended.cause is Cause.USAGE_LIMIT, turn.session.line
    pause = turn.settings(SupervisionSettings).pause_seconds(kept.limits if limited else kept.failures)
    due = max(turn.now, ended.resets_at) + pause
    if line:
        turn.set_alarm(line, due)
    turn.durable = True
    turn.result["resume_at"] = moment(turn, due)
    notice = messages.WAITS.of(why=_why(ended), time=clock_time(turn, due))
    if limited and line:
        turn.notify(notice, topic=_topic(turn.now), always=True)
    else:
        turn.tell_user(notice)  # Nothing to wake a user for.
    counted = evolve(kept, limits=kept.limits + limited, failures=kept.failures + (not limited), cause=ended.cause)
    return evolve(
        counted, session=turn.session.id, since=turn.now, due=due, client=ended.client, attended=ended.attended
    )


# Going on


def may_resume(kept: Supervision, visit: Visit, turn: Turn) -> bool:
    tick = visit.tick
    if tick.resume:
        return tick.resume == kept.session and kept.due <= turn.now
    # Without a line there is no confirmed work, and nobody would see the session's card.
    can = bool(tick.client and turn.session.line) and tick.client == kept.client and not turn.result["resume"]
    return can and kept.due + OWNER_SECONDS * kept.attended <= turn.now <= kept.due + OVERDUE_SECONDS


def resume(kept: Supervision, _: Visit, turn: Turn) -> Supervision:
    line = turn.session.line
    order = {"session": kept.session, "line": line, "prompt": prompt.RESUME[turn.language]}
    turn.result["resume"].append(order | {"cause": str(kept.cause), "since": moment(turn, kept.since)})
    return Supervision(kept.state, kept.session, turn.now, kept.limits, kept.failures)


def is_overdue(kept: Supervision, _: Visit, turn: Turn) -> bool:
    return turn.now > kept.due + OVERDUE_SECONDS


def tell_overdue(kept: Supervision, _: Visit, turn: Turn) -> Supervision:
    if line := turn.session.line:
        _tell_end(Ending.FAILED, messages.NOT_RESTARTED.of(line=line, time=clock_time(turn, kept.due)), turn)
    return Supervision(kept.state, kept.session, turn.now)  # Nothing is due any more.


def drop_notice(kept: Supervision, _: object, turn: Turn) -> None:
    turn.durable |= kept.due > 0
    turn.drop_notices(turn.session.line or turn.session.lost, _topic(kept.since))


def say_it_is_cancelled(_: Supervision, __: object, turn: Turn) -> None:
    turn.tell_user(messages.CANCELLED)


def _tell_end(ending: Ending, text: Text, turn: Turn) -> None:
    line = turn.session.line
    turn.tell_end(ending, joined([text, ends.TO_GO_ON.of(phrase=lines.resume_phrase(line)) if line else ""]))


def _topic(since: float) -> str:
    """Of one wait's notice, so that its end drops no other."""
    return f"wait {since}"


def _why(ended: ClientEnded) -> Text:
    cause = messages.CAUSES[ended.cause]
    return messages.WITH_ERROR.of(cause=cause, error=ended.error) if ended.error else cause
