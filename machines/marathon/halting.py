"""Pausing, going on, and being set aside."""

from batonpass.engine.events import Refused
from batonpass.engine.text import Text
from batonpass.engine.values import evolve
from batonpass.machines import leases
from batonpass.machines.documents.markers import RESUME_PHRASE
from batonpass.machines.events import Call, UserMessage
from batonpass.machines.marathon import messages, risks
from batonpass.machines.marathon.batches import settle_in
from batonpass.machines.marathon.checkpoint import checkpoint
from batonpass.machines.marathon.planning import note_terms
from batonpass.machines.marathon.state import GoAhead, Marathon
from batonpass.machines.state import About
from batonpass.machines.turn import Turn
from batonpass.machines.words import Control


def pause(marathon: Marathon, event: object, turn: Turn) -> Marathon:
    turn.notify(messages.PAUSED.of(phrase=RESUME_PHRASE))
    turn.tell_agent(messages.IS_PAUSED)
    turn.amend(may_stop=True)
    return checkpoint(evolve(marathon, awaits_answer=False), event, turn)


def wait_for_answer(marathon: Marathon, event: object, turn: Turn) -> Marathon:
    return checkpoint(evolve(marathon, awaits_answer=True), event, turn)


def answers(marathon: Marathon, message: UserMessage, turn: Turn) -> bool:
    other_business = message.intent.control is Control.RESUME_LINE or turn.answering is About.APPROVAL
    return marathon.awaits_answer and not (turn.session.told_to_stop or other_business)


def grant_allowance(marathon: Marathon, message: UserMessage, turn: Turn) -> Marathon:
    turn.signal(GoAhead())
    return evolve(note_terms(marathon, message, turn), calls_before=turn.session.context.calls)


def answers_with_approval(marathon: Marathon, message: UserMessage, turn: Turn) -> bool:
    return risks.approves_risks(marathon, message, turn) and answers(marathon, message, turn)


def approve_and_go_on(marathon: Marathon, message: UserMessage, turn: Turn) -> Marathon:
    return grant_allowance(risks.approve_risks(marathon, message, turn), message, turn)


def continues(_: Marathon, message: UserMessage, turn: Turn) -> bool:
    intent = message.intent
    wants_more = intent.control is Control.CONTINUE or (intent.trigger and intent.bare)
    return wants_more and turn.answering in (None, About.AGENT)


def go_ahead(_: Marathon, __: object, turn: Turn) -> None:
    turn.signal(GoAhead())


def unconfirmed(marathon: Marathon, _: object, __: Turn) -> bool:
    return not marathon.confirmed


def locked_out(marathon: Marathon, _: object, turn: Turn) -> Text | None:
    lease = leases.in_the_way(turn, marathon.scope)
    return messages.LOCKED_OUT.of(holder=lease.describe()) if lease else None


def lost_its_lease(marathon: Marathon, refused: Refused, turn: Turn) -> bool:
    return "handoff.lock" in refused.rules and locked_out(marathon, refused, turn) is not None


def wait_for_lease(marathon: Marathon, event: object, turn: Turn) -> Marathon:
    turn.notify(locked_out(marathon, event, turn) or "")
    return pause(settle_in(marathon, event, turn), event, turn)


def not_a_read(_: Marathon, call: Call, __: Turn) -> bool:
    return not call.reads_only


def was_started(marathon: Marathon, _: object, __: Turn) -> bool:
    return bool(marathon.path)


def shelve(marathon: Marathon, event: object, turn: Turn) -> Marathon:
    """Whoever takes it up again must confirm it again."""
    return evolve(checkpoint(marathon, event, turn), confirmed=False, awaits_answer=False, approved_risks=())


def discard(_: Marathon, __: object, ___: Turn) -> Marathon:
    return Marathon()
