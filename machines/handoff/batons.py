"""A baton's life: registered, announced, claimed, and taken or withdrawn."""

import math

from attrs import evolve

from batonpass.engine.events import Refused
from batonpass.engine.rows import key
from batonpass.engine.text import Text, digest, joined
from batonpass.machines import lines, prompt
from batonpass.machines.events import LaunchFailed, UserMessage
from batonpass.machines.handoff import messages
from batonpass.machines.handoff.actions import CancelBaton, RegisterBaton
from batonpass.machines.handoff.state import Baton, Handoff, State
from batonpass.machines.session.status import moment
from batonpass.machines.state import Line
from batonpass.machines.turn import Turn

RETRY_SECONDS = 30
WORKER_SILENCE_SECONDS = 180
MAX_DELAY_MINUTES = 365 * 24 * 60

# Registering


def holds_no_line(_: Handoff, action: RegisterBaton | CancelBaton, turn: Turn) -> Text | None:
    anothers = action.line != turn.session.line and turn.line_named(action.line) is not None
    return messages.NOT_HOLDER.of(line=action.line) if anothers else None


def has_no_package(handoff: Handoff, action: RegisterBaton, _: Turn) -> Text | None:
    ready = handoff.state is State.FROZEN or handoff.baton is not None
    return None if ready else messages.NO_PACKAGE.of(line=action.line)


def has_baton(handoff: Handoff, _: object, __: Turn) -> bool:
    return handoff.baton is not None


def second_baton(handoff: Handoff, action: RegisterBaton, _: Turn) -> Text | None:
    return messages.ONE_BATON.of(line=action.line) if handoff.baton else None


def lacks_consent(_: Handoff, __: object, turn: Turn) -> Text | None:
    return messages.TOLD_TO_STOP if turn.session.told_to_stop else None if turn.consents else messages.NO_CONSENT


def may_pass(handoff: Handoff, event: object, turn: Turn) -> bool:
    return lacks_consent(handoff, event, turn) is None


def delay_out_of_range(_: Handoff, action: RegisterBaton, turn: Turn) -> Text | None:
    settings = turn.policy.handoff
    least, most = settings.min_delay_minutes, settings.max_delay_minutes or MAX_DELAY_MINUTES
    if action.delay_minutes is None or least <= action.delay_minutes <= most:
        return None
    return messages.BAD_DELAY.of(least=f"{least:g}", most=f"{most:g}")


def _place_in_chain(handoff: Handoff, turn: Turn) -> tuple[int, int]:
    """The next baton's number, and the idle sessions before it. A human's presence starts a new chain."""
    last = handoff.last_taken
    if last is None or not turn.session.unattended:
        return 1, 0
    return last.chain + 1, 0 if turn.session.progressed else last.idle + 1


def chain_is_over(handoff: Handoff, _: object, turn: Turn) -> Text | None:
    settings, (number, idle) = turn.policy.handoff, _place_in_chain(handoff, turn)
    if number > settings.chain_batons:
        why = messages.CHAIN_LONG.of(count=number - 1)
    elif idle >= settings.idle_batons:
        why = messages.CHAIN_IDLE.of(count=idle)
    else:
        return None
    return messages.CHAIN_ENDED.of(line=handoff.line, why=why, phrase=lines.resume_phrase(handoff.line))


def ended_the_chain(_: Handoff, refused: Refused, __: Turn) -> bool:
    return "handoff.chain-limit" in refused.rules


def tell_chain_end(handoff: Handoff, event: object, turn: Turn) -> None:
    if (ended := chain_is_over(handoff, event, turn)) and turn.first_time("chain ended"):
        turn.notify(ended)


def register(handoff: Handoff, event: object, turn: Turn) -> Handoff:
    wanted = event.delay_minutes if isinstance(event, RegisterBaton) else None
    if wanted is None or math.isnan(wanted):
        wanted = turn.policy.handoff.delay_minutes
    delay = min(max(wanted, 0), MAX_DELAY_MINUTES)
    name = "bt-" + digest(turn.place.root, handoff.line, turn.session.id, f"{turn.session.step} {turn.now}")[:8]
    baton = Baton(name, delay, turn.now + delay * 60, *_place_in_chain(handoff, turn))
    handoff = spend(handoff, turn)
    turn.rows.put(key("baton", name), handoff.line)
    turn.amend_line(handoff.line, baton_waits=True)
    turn.durable = True
    turn.result |= {"baton": name, "due": moment(turn, baton.due)}
    turn.tell_agent(messages.REGISTERED)
    return evolve(handoff, baton=baton)


def gives_consent(_: Handoff, message: UserMessage, __: Turn) -> bool:
    return message.intent.consent is True


def invite_baton(handoff: Handoff, _: object, turn: Turn) -> None:
    turn.tell_agent(messages.MAY_REGISTER.of(line=handoff.line))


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
    notice = messages.NOTICE.of(
        line=handoff.line,
        minutes=f"{_baton(handoff).delay_minutes:g}",
        path=turn.place.absolute(handoff.path),
        phrase=lines.resume_phrase(handoff.line),
    )
    ticked_at = turn.desk.ticked_at
    worker = ticked_at is not None and turn.now - ticked_at < WORKER_SILENCE_SECONDS
    turn.notify(joined([notice, "" if worker else messages.NO_WORKER]), handoff.line)
    return schedule(handoff, event, turn)


def leave_notice_to_tick(handoff: Handoff, _: object, turn: Turn) -> None:
    turn.set_alarm(handoff.line, turn.now)


def _line(handoff: Handoff, turn: Turn) -> Line:
    return turn.line_named(handoff.line) or Line(handoff.line)


def session_has_ended(handoff: Handoff, _: object, turn: Turn) -> bool:
    return turn.session_named(_line(handoff, turn).holder).ended


# Launching


def is_due(handoff: Handoff, _: object, turn: Turn) -> bool:
    return handoff.baton is not None and handoff.baton.due <= turn.now


def is_long_overdue(handoff: Handoff, _: object, turn: Turn) -> bool:
    return turn.now - _baton(handoff).due > turn.policy.handoff.late_minutes * 60


def announce_again(handoff: Handoff, event: object, turn: Turn) -> Handoff:
    turn.notify(messages.LATE, handoff.line)
    return announce(handoff, event, turn)


def consent_has_lapsed(handoff: Handoff, _: object, turn: Turn) -> bool:
    consent = _line(handoff, turn).consent
    return not (turn.policy.auto_handoff if consent is None else consent)


def claim(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    baton = _baton(handoff)
    parts = [prompt.fingerprint(handoff.line, baton.id, turn.place.absolute(handoff.path), handoff.md5)]
    if turn.follows("handoff.prompt"):
        turn.exercised.append("handoff.prompt")
        batch_calls = _line(handoff, turn).batch_calls
        parts.append(prompt.orders(batch_calls or turn.policy.boot.calls, per_batch=bool(batch_calls)))
    text = joined(parts)[turn.language_on(handoff.line)]
    turn.result["launch"].append({"baton": baton.id, "line": handoff.line, "prompt": text})
    handoff = evolve(handoff, baton=evolve(baton, attempts=baton.attempts + 1))
    return _due_in(handoff, turn.policy.handoff.claim_minutes * 60, turn)


def may_retry(handoff: Handoff, _: LaunchFailed, turn: Turn) -> bool:
    return _baton(handoff).attempts < turn.policy.handoff.launch_attempts


def retry(handoff: Handoff, _: LaunchFailed, turn: Turn) -> Handoff:
    return _due_in(handoff, RETRY_SECONDS, turn)


def give_up(handoff: Handoff, failure: LaunchFailed, turn: Turn) -> Handoff:
    return withdraw(handoff, messages.WHY_FAILED.of(error=failure.error), turn)


def expire(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    return withdraw(handoff, messages.WHY_UNCLAIMED, turn)


# Withdrawing


def spend(handoff: Handoff, turn: Turn) -> Handoff:
    if handoff.baton is None:
        return handoff
    turn.rows.delete(key("baton", handoff.baton.id))
    turn.amend_line(handoff.line, baton_waits=False)
    turn.durable = True
    return evolve(handoff, baton=None)


def withdraw(handoff: Handoff, why: Text, turn: Turn) -> Handoff:
    if handoff.baton:
        line = handoff.line
        turn.notify(messages.WITHDRAWN.of(line=line, why=why, phrase=lines.resume_phrase(line)), line)
    return spend(handoff, turn)


def withdraws_consent(handoff: Handoff, message: UserMessage, _: Turn) -> bool:
    return handoff.baton is not None and message.intent.consent is False


def drop_unwanted(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    return withdraw(handoff, messages.WHY_CONSENT, turn)


def may_change_the_plan(handoff: Handoff, message: UserMessage, turn: Turn) -> bool:
    intent = message.intent
    harmless = intent.pleasantry or (intent.consent is True and intent.bare)
    return handoff.baton is not None and not (harmless or turn.session.told_to_stop)


def drop_for_message(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    turn.tell_agent(messages.REGISTER_AGAIN)
    return withdraw(handoff, messages.WHY_MESSAGE, turn)


def drop_for_stop(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    return withdraw(handoff, messages.WHY_STOP, turn)


def cancel(handoff: Handoff, _: CancelBaton, turn: Turn) -> Handoff:
    return withdraw(handoff, messages.WHY_CANCELLED, turn)


def nothing_to_cancel(_: Handoff, action: CancelBaton, turn: Turn) -> None:
    turn.tell_agent(messages.NO_BATON.of(line=action.line))


def outdate(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    return evolve(withdraw(handoff, messages.WHY_TAKEN_OVER, turn), outdated=handoff.package is not None)


def forget(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    withdraw(handoff, messages.WHY_STOP, turn)
    return Handoff()
