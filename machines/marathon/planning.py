"""From the trigger to a confirmed card."""

import re

from batonpass.analysis.intent import Control, Intent, Reply, read_message
from batonpass.analysis.paths import is_client_note
from batonpass.analysis.shell.model import CallClass
from batonpass.engine.patterns import regex
from batonpass.engine.records import key
from batonpass.engine.text import Text, clip
from batonpass.engine.values import evolve
from batonpass.formats import cards
from batonpass.machines import coupling
from batonpass.machines.coupling import MARATHON_RECORDS, ChangeWork, LeftOut, MarathonState, Requested
from batonpass.machines.events import Call, UserMessage
from batonpass.machines.marathon import messages, probing, touched
from batonpass.machines.marathon.state import NO_ARCHIVE, Evidence, History, Marathon, MarathonSettings, Terms
from batonpass.machines.records import About
from batonpass.machines.session import lines
from batonpass.machines.turn import Turn

MAX_REMARK_CHARS = 2000
_REPLACING = regex(r"换成|改成|改为|去掉|取消|删掉|不要了|replace|instead|change|drop|remove", re.IGNORECASE)
_ABOUT_CONSTRAINTS = regex(r"约束|限制|constraint", re.IGNORECASE)
_ABOUT_ACCEPTANCE = regex(r"验收|acceptance", re.IGNORECASE)

# The user's messages


def triggers(_: Marathon, message: UserMessage, __: Turn) -> bool:
    return message.intent.trigger


def triggers_another(_: Marathon, message: UserMessage, turn: Turn) -> bool:
    return message.intent.trigger and not message.intent.bare and turn.answering in (None, About.CARD)


def confirms(_: Marathon, message: UserMessage, turn: Turn) -> bool:
    return turn.answering is About.CARD and message.intent.reply is Reply.CONFIRM


def calls_off(_: Marathon, message: UserMessage, turn: Turn) -> bool:
    intent = message.intent
    gives_up = intent.stop_word and intent.reply is Reply.STOP and turn.answering is not About.APPROVAL
    return gives_up or intent.control is Control.TERMINATE


def adjusts(_: Marathon, message: UserMessage, turn: Turn) -> bool:
    # A bare "no" rejects the card, not the marathon: ending it would lift the gate on writes.
    return turn.answering is About.CARD and message.intent.reply in (Reply.ADJUST, Reply.STOP)


def starts_over(_: Marathon, message: UserMessage, __: Turn) -> bool:
    return message.intent.control is Control.START_OVER


def begin(marathon: Marathon, message: UserMessage, turn: Turn) -> Marathon:
    request = turn.heard.request if message.intent.bare else message.text
    lines.leave_finished(turn)
    turn.session = evolve(turn.session, lost="")
    turn.withdraw_question()
    turn.back_to_work()
    turn.heard = evolve(turn.heard, request=request)
    turn.tell_user(cards.banner(turn.language))
    terms = terms_heard(turn) if message.intent.bare else _amended(Terms(), message.intent, "")
    fresh = Marathon(marathon.state, evolve(NO_ARCHIVE, request=request), terms)
    fresh = explore(fresh, message, turn)
    if not request:
        turn.tell_agent(messages.ASK_FOR_THE_TASK)
        turn.tell_user(messages.SAY_THE_TASK)
    return fresh


def terms_heard(turn: Turn) -> Terms:
    """For a marathon that starts without a request of its own: what the user said last."""
    return _amended(Terms(), read_message(turn.heard.latest), "")


def begin_requested(marathon: Marathon, requested: Requested, turn: Turn) -> Marathon:
    return begin(marathon, requested.message, turn)


def begin_afresh(_: Marathon, message: UserMessage, turn: Turn) -> None:
    """Put the marathon that stands still aside, and hear the request again as a free session."""
    turn.signal(ChangeWork(Requested(message)))


def plan_anew(marathon: Marathon, left_out: LeftOut, turn: Turn) -> Marathon:
    """What the user laid down for the marathon that stays behind binds the next card too."""
    earlier = turn.records.get(key(MARATHON_RECORDS, left_out.line), Marathon) or Marathon()
    return Marathon(marathon.state, terms=earlier.terms, calls_before=turn.context.calls)


def explore(marathon: Marathon, _: object, turn: Turn) -> Marathon:
    settings = turn.settings(MarathonSettings)
    turn.tell_agent(
        messages.EXPLORE.of(calls=settings.explore_calls), messages.MAY_CHECK if settings.explore_checks else ""
    )
    return evolve(marathon, confirmed=False, calls_before=turn.context.calls)


def reopen(marathon: Marathon, message: UserMessage, turn: Turn) -> Marathon:
    if marathon.path:
        turn.tell_agent(cards.mini_compact(marathon.archive, marathon.path, turn.language))
    if turn.answering is About.CARD:
        turn.tell_agent(messages.ADJUST)
        turn.tell_user(messages.SAY_WHAT_TO_CHANGE if message.intent.bare else messages.NEW_CARD_COMING)
    else:
        turn.withdraw_question()
        turn.tell_agent(messages.NEW_TERMS)
        turn.tell_user(messages.NEW_TERMS_NEED_A_CARD)
    agreed = marathon.agreed or (marathon.contract if marathon.confirmed else None)
    if agreed:
        turn.tell_user(messages.OR_KEEP_THE_PLAN)
    return explore(evolve(note_terms(marathon, message, turn), agreed=agreed), message, turn)


def keeps_the_plan(marathon: Marathon, message: UserMessage, _: Turn) -> bool:
    """A new card was asked for or refused, and the user says to go on instead."""
    return marathon.agreed is not None and message.intent.control is Control.CONTINUE and message.intent.bare


def restore_the_plan(marathon: Marathon, _: UserMessage, turn: Turn) -> Marathon:
    assert marathon.agreed is not None, "the guard has seen to that"
    turn.tell_both(messages.PLAN_KEPT)
    return evolve(marathon.with_contract(marathon.agreed), terms=marathon.agreed_terms)


def start_over(marathon: Marathon, message: UserMessage, turn: Turn) -> Marathon:
    turn.tell_agent(cards.contract_summary(marathon.contract, turn.language))
    touched.forget(turn)  # Or terminating would roll back the earlier round's batch of the same number.
    archive = evolve(marathon.archive, finished=0, artifacts=(), evidence=())
    return explore(evolve(marathon, archive=archive, evidence=Evidence(), history=History()), message, turn)


def note_terms(marathon: Marathon, message: UserMessage, _: Turn) -> Marathon:
    if message.intent.bare:
        return marathon
    if marathon.state is MarathonState.EXPLORING and not marathon.archive.request:
        marathon = evolve(marathon, archive=evolve(marathon.archive, request=message.text))
    return evolve(marathon, terms=_amended(marathon.terms, message.intent, message.text))


def _amended(terms: Terms, intent: Intent, remark: str) -> Terms:
    def revised(earlier: tuple[str, ...], now: tuple[str, ...], subject: re.Pattern[str]) -> tuple[str, ...]:
        withdrawn = subject.search(remark) and _REPLACING.search(remark)
        return tuple(dict.fromkeys(now if withdrawn else earlier + now))

    scope = intent.scope or terms.scope
    return Terms(
        scope + intent.scope_added if scope else (),
        revised(terms.constraints, intent.constraints, _ABOUT_CONSTRAINTS),
        revised(terms.acceptance, intent.acceptance, _ABOUT_ACCEPTANCE),
        clip(f"{terms.remarks}\n{remark}", MAX_REMARK_CHARS) if scope and not intent.scope else "",
    )


def confirm(marathon: Marathon, _: object, turn: Turn) -> Marathon:
    turn.durable = True
    return evolve(
        marathon,
        confirmed=True,
        calls_before=turn.context.calls,
        agreed=None,
        agreed_terms=marathon.terms,
        changed_in_planning=(),
    )


# Calls before the confirmation


def explored_enough(marathon: Marathon, _: Call, turn: Turn) -> Text | None:
    most = turn.settings(MarathonSettings).explore_calls
    spent = not turn.subagent and turn.context.calls - marathon.calls_before >= most
    return messages.EXPLORED_ENOUGH.of(calls=most) if spent else None


def changes_too_early(marathon: Marathon, call: Call, turn: Turn) -> Text | None:
    reasons = {
        MarathonState.EXPLORING: messages.NO_CARD_YET,
        MarathonState.PAUSED: messages.IS_PAUSED,
        MarathonState.ASKING: messages.IS_PAUSED,
    }
    if coupling.taking_over(turn):
        reasons[MarathonState.RESUMING] = messages.NOT_TAKEN_OVER
    refused = call.changes and not (_only_takes_notes(call, turn) or probing.is_free(marathon, call, turn))
    return reasons.get(marathon.state, messages.NOT_CONFIRMED) if refused else None


def might_change(marathon: Marathon, call: Call, turn: Turn) -> Text | None:
    if call.reads_only or call.changes or coupling.booting(turn) or probing.is_free(marathon, call, turn):
        return None
    paused = marathon.state in (MarathonState.PAUSED, MarathonState.ASKING)
    return messages.UNKNOWN_IN_A_PAUSE if paused else messages.UNKNOWN_UNCONFIRMED


def _only_takes_notes(call: Call, turn: Turn) -> bool:
    """In the client's own plan or memory files."""
    plain = call.command.kind is CallClass.WRITE and not call.command.runs
    return plain and bool(call.writes) and all(is_client_note(path, turn.place) for path in call.writes)
