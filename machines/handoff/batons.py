"""Registering a line's one baton, and withdrawing it."""

import math

from batonpass.analysis.intent import Control
from batonpass.engine.events import Refused
from batonpass.engine.records import key
from batonpass.engine.text import Text, digest
from batonpass.engine.values import evolve
from batonpass.machines import coupling
from batonpass.machines.events import UserMessage
from batonpass.machines.handoff import messages
from batonpass.machines.handoff.actions import CancelBaton, RegisterBaton
from batonpass.machines.handoff.state import Baton, Handoff, HandoffSettings
from batonpass.machines.records import PROGRESS, Ending
from batonpass.machines.session import lines
from batonpass.machines.session.status import moment
from batonpass.machines.turn import Turn

MAX_DELAY_MINUTES = 365 * 24 * 60

# Registering


def holds_no_line(_: Handoff, action: RegisterBaton | CancelBaton, turn: Turn) -> Text | None:
    anothers = action.line != turn.session.line and turn.line_named(action.line) is not None
    return messages.NOT_HOLDER.of(line=action.line) if anothers else None


def has_no_package(_: Handoff, action: RegisterBaton, __: Turn) -> Text:
    return messages.NO_PACKAGE.of(line=action.line)


def second_baton(_: Handoff, action: RegisterBaton, __: Turn) -> Text:
    return messages.ONE_BATON.of(line=action.line)


def lacks_consent(_: Handoff, __: object, turn: Turn) -> Text | None:
    return messages.TOLD_TO_STOP if turn.session.told_to_stop else None if turn.consents else messages.NO_CONSENT


def may_pass(handoff: Handoff, event: object, turn: Turn) -> bool:
    return lacks_consent(handoff, event, turn) is None


def delay_out_of_range(_: Handoff, action: RegisterBaton, turn: Turn) -> Text | None:
    settings = turn.settings(HandoffSettings)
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


def _chain_end(handoff: Handoff, saying: Text, turn: Turn) -> Text | None:
    settings, (number, idle) = turn.settings(HandoffSettings), _place_in_chain(handoff, turn)
    if number > settings.chain_batons:
        why = messages.CHAIN_LONG.of(count=number - 1)
    elif idle >= settings.idle_batons:
        why = messages.CHAIN_IDLE.of(count=idle)
    else:
        return None
    return saying.of(line=handoff.line, why=why, phrase=lines.resume_phrase(handoff.line))


def chain_is_over(handoff: Handoff, _: object, turn: Turn) -> Text | None:
    return _chain_end(handoff, messages.CHAIN_ENDED, turn)


def ended_the_chain(_: Handoff, refused: Refused, __: Turn) -> bool:
    return "handoff.chain-limit" in refused.rules


def tell_chain_end(handoff: Handoff, _: object, turn: Turn) -> None:
    if (ended := _chain_end(handoff, messages.CHAIN_END_NOTICE, turn)) and turn.first_time("chain ended"):
        turn.tell_end(Ending.STALLED, ended)


def register(handoff: Handoff, event: object, turn: Turn) -> Handoff:
    wanted = event.delay_minutes if isinstance(event, RegisterBaton) else None
    if wanted is None or math.isnan(wanted):
        wanted = turn.settings(HandoffSettings).delay_minutes
    delay = min(max(wanted, 0), MAX_DELAY_MINUTES)
    name = "bt-" + digest(turn.place.root, handoff.line, turn.session.id, f"{turn.session.step} {turn.now}")[:8]
    baton = Baton(name, delay, turn.now + delay * 60, *_place_in_chain(handoff, turn))
    handoff = spend(handoff, turn)
    turn.records.put(key("baton", name), handoff.line)
    turn.update_line(lambda old: evolve(old, baton_waits=True), handoff.line)
    turn.durable = True
    turn.result |= {"baton": name, "due": moment(turn, baton.due)}
    if isinstance(event, RegisterBaton):
        turn.tell_agent(messages.REGISTERED)
    return evolve(handoff, baton=baton)


def gives_consent(_: Handoff, message: UserMessage, __: Turn) -> bool:
    return message.intent.consent is True


def invite_baton(handoff: Handoff, _: object, turn: Turn) -> None:
    turn.tell_agent(messages.MAY_REGISTER.of(line=handoff.line))


# Withdrawing


def spend(handoff: Handoff, turn: Turn) -> Handoff:
    if handoff.baton is None:
        return handoff
    turn.records.delete(key("baton", handoff.baton.id))
    turn.update_line(lambda old: evolve(old, baton_waits=False), handoff.line)
    turn.durable = True
    return evolve(handoff, baton=None)


def withdraw(handoff: Handoff, why: Text, turn: Turn) -> Handoff:
    if handoff.baton:
        line = handoff.line
        turn.notify(messages.WITHDRAWN.of(line=line, why=why, phrase=lines.resume_phrase(line)), line, topic=PROGRESS)
    return spend(handoff, turn)


def take_by_hand(handoff: Handoff, turn: Turn) -> Handoff:
    if handoff.baton:
        turn.notify(messages.TAKEN_OVER.of(line=handoff.line), handoff.line, topic=PROGRESS)
    return spend(handoff, turn)


def withdraws_consent(_: Handoff, message: UserMessage, __: Turn) -> bool:
    return message.intent.consent is False


def drop_unwanted(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    return withdraw(handoff, messages.WHY_CONSENT, turn)


def may_change_the_plan(_: Handoff, message: UserMessage, turn: Turn) -> bool:
    intent = message.intent
    harmless = intent.pleasantry or (intent.consent is True and intent.bare)
    return not (harmless or turn.session.told_to_stop)


def drop_for_message(handoff: Handoff, message: UserMessage, turn: Turn) -> Handoff:
    takes_back = message.intent.control in (Control.CONTINUE, Control.RESUME_MARATHON)
    if takes_back and coupling.marathon_handed_off(turn):
        return take_by_hand(handoff, turn)
    turn.tell_agent(messages.REGISTER_AGAIN)
    return withdraw(handoff, messages.WHY_MESSAGE, turn)


def drop_for_stop(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    return withdraw(handoff, messages.WHY_STOP, turn)


def cancel(handoff: Handoff, _: CancelBaton, turn: Turn) -> Handoff:
    return withdraw(handoff, messages.WHY_CANCELLED, turn)


def nothing_to_cancel(_: Handoff, action: CancelBaton, turn: Turn) -> None:
    turn.tell_agent(messages.NO_BATON.of(line=action.line))


def outdate(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    return evolve(take_by_hand(handoff, turn), outdated=handoff.package is not None, owes_rewrite=False)


def forget(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    withdraw(handoff, messages.WHY_STOP, turn)
    return Handoff()
