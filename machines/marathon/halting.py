"""Pausing, going on, and being set aside."""

from batonpass.analysis.intent import Control
from batonpass.analysis.intent.check_ins import only_asks_to_go_on
from batonpass.engine.events import Refused
from batonpass.engine.text import Text
from batonpass.engine.values import evolve
from batonpass.formats.markers import RESUME_PHRASE
from batonpass.machines import coupling
from batonpass.machines.events import Call, ClientEnded, UserMessage
from batonpass.machines.marathon import batches, bounds, messages
from batonpass.machines.marathon.planning import note_terms
from batonpass.machines.marathon.state import Marathon, MarathonSettings
from batonpass.machines.records import About, Ending, StoppingState
from batonpass.machines.session import leases
from batonpass.machines.session.actions import AskUser
from batonpass.machines.turn import Turn


def pause(_: Marathon, __: object, turn: Turn) -> None:
    if not isinstance(turn.envelope.event, ClientEnded):  # Its notice says how to go on.
        turn.tell_user(messages.PAUSED.of(phrase=RESUME_PHRASE))
    turn.update_line(lambda old: evolve(old, ending=old.ending or Ending.WAITING))
    turn.tell_agent(messages.IS_PAUSED)
    turn.let_stop()


def leaves_it_paused(_: Marathon, message: UserMessage, turn: Turn) -> bool:
    """Of a message that no other rule answers."""
    return turn.answering in (None, About.APPROVAL) and message.intent.control is None and not message.intent.stop_word


def say_it_is_paused(_: Marathon, __: UserMessage, turn: Turn) -> None:
    turn.tell_user(messages.STILL_PAUSED)
    turn.tell_agent(messages.IS_PAUSED)
    turn.let_stop()


def asks_nothing(marathon: Marathon, action: AskUser, turn: Turn) -> Text | None:
    """At a limit or a block, leave to go on is just what the agent needs."""
    held_up = batches.allowance_spent(marathon, action, turn) or coupling.blocked_by_failures(turn)
    if turn.settings(MarathonSettings).check_ins or held_up or turn.session.stopping.state is not StoppingState.WORKING:
        return None
    return messages.NO_NEED_TO_ASK if only_asks_to_go_on(action.question) else None


def user_is_there(_: Marathon, __: AskUser, turn: Turn) -> bool:
    return not coupling.user_is_away(turn)


def answers_the_agent(_: Marathon, __: UserMessage, turn: Turn) -> bool:
    return turn.answering is About.AGENT


def answers(_: Marathon, message: UserMessage, turn: Turn) -> bool:
    other_business = message.intent.control is Control.RESUME_LINE or turn.answering is About.APPROVAL
    return not (turn.session.told_to_stop or other_business)


def grant_allowance(marathon: Marathon, message: UserMessage, turn: Turn) -> Marathon:
    return evolve(note_terms(marathon, message, turn), calls_before=turn.context.calls)


def answers_with_approval(marathon: Marathon, message: UserMessage, turn: Turn) -> bool:
    return bounds.approves_risks(marathon, message, turn) and answers(marathon, message, turn)


def continues(_: Marathon, message: UserMessage, turn: Turn) -> bool:
    intent = message.intent
    wants_more = intent.control is Control.CONTINUE or (intent.trigger and intent.bare)
    return wants_more and turn.answering in (None, About.AGENT)


def unconfirmed(marathon: Marathon, _: object, __: Turn) -> bool:
    return not marathon.confirmed


def locked_out(marathon: Marathon, _: object, turn: Turn) -> Text | None:
    lease = leases.in_the_way(turn, marathon.scope)
    return messages.LOCKED_OUT.of(holder=lease.describe()) if lease else None


def lost_its_lease(marathon: Marathon, refused: Refused, turn: Turn) -> bool:
    return "handoff.lock" in refused.rules and locked_out(marathon, refused, turn) is not None


def name_the_holder(marathon: Marathon, event: object, turn: Turn) -> None:
    turn.tell_end(Ending.STALLED, locked_out(marathon, event, turn) or "")


def not_a_read(_: Marathon, call: Call, __: Turn) -> bool:
    return not call.reads_only


def was_started(marathon: Marathon, _: object, __: Turn) -> bool:
    return bool(marathon.path)


def shelve(marathon: Marathon, _: object, __: Turn) -> Marathon:
    """Whoever takes it up again must confirm it again."""
    return evolve(marathon, confirmed=False, approved_risks=())


def discard(_: Marathon, __: object, ___: Turn) -> Marathon:
    return Marathon()
