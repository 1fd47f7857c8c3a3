"""The two ways on from E010: a declared difference, or the user's word."""

from batonpass.analysis.intent import is_vague
from batonpass.engine.events import Refused
from batonpass.engine.text import Text, clip, joined, listed
from batonpass.engine.values import evolve
from batonpass.machines.coupling import Remind, ResetState
from batonpass.machines.events import Call, UserMessage
from batonpass.machines.records import About
from batonpass.machines.reset import messages, records, trail
from batonpass.machines.reset.actions import DifferenceDeclare
from batonpass.machines.reset.state import Reset, is_armed, is_lenient
from batonpass.machines.session.actions import AskUser
from batonpass.machines.turn import Turn

EXCLUSIONS_SHOWN = 20


def by_e010(_: Reset, refused: Refused, turn: Turn) -> bool:
    return "reset.repeated-failure" in refused.rules and isinstance(refused.event, Call) and not turn.subagent


def is_no_difference(reset: Reset, action: DifferenceDeclare, turn: Turn) -> Text | None:
    if not (reset.excluded or reset.streaks):
        return messages.NOTHING_FAILED
    if not 1 <= action.failure <= max(reset.excluded, 1):
        return messages.NO_SUCH_FAILURE.of(number=action.failure, count=max(reset.excluded, 1))
    fields = {"changed": action.changed, "why": action.why, "verify": action.verify}
    if vague := [name for name, text in fields.items() if is_vague(text)]:
        return messages.VAGUE.of(fields=listed(vague))
    return messages.USED if records.was_declared(action.changed, reset, turn) else None


def accept_difference(reset: Reset, action: DifferenceDeclare, turn: Turn) -> Reset:
    changed, why, verify = (clip(" ".join(text.split()), 400) for text in (action.changed, action.why, action.verify))
    turn.tell_both(messages.DECLARED.of(number=action.failure, changed=changed, why=why, verify=verify))
    return _permit(records.declare(action.changed, reset, turn), turn)


def show_what_failed(reset: Reset, action: AskUser, turn: Turn) -> Reset:
    """The session adds the question itself."""
    turn.notify(_what_failed(reset, turn))
    return evolve(reset, question=action.question)


def still_unanswered(reset: Reset, _: Remind, turn: Turn) -> bool:
    return bool(reset.question) and turn.session.question is None


def ask_again(reset: Reset, _: Remind, turn: Turn) -> None:
    turn.ask(About.AGENT, joined([_what_failed(reset, turn), reset.question]))


def answers(reset: Reset, _: UserMessage, turn: Turn) -> bool:
    asked = bool(reset.question) or reset.state is ResetState.BLOCKED
    return asked and turn.answering is About.AGENT and not turn.session.told_to_stop


def calls_a_halt(_: Reset, __: UserMessage, turn: Turn) -> bool:
    return turn.session.told_to_stop


def withdraw_question(reset: Reset, _: object, __: Turn) -> Reset:
    return evolve(reset, question="")


def accept_reply(reset: Reset, _: UserMessage, turn: Turn) -> Reset:
    return _permit(reset, turn)


def gives_news(reset: Reset, message: UserMessage, turn: Turn) -> bool:
    """As in "I have started the database", or a new request."""
    return is_lenient(turn) and bool(reset.streaks) and not (message.intent.bare or message.intent.circling)


def start_afresh(reset: Reset, _: UserMessage, turn: Turn) -> Reset:
    """Other work is free again. A call that was refused stays so until it is asked about."""
    if reset.state is not ResetState.BLOCKED:
        trail.add_news(turn)
    return evolve(reset, streaks=tuple(evolve(streak, excused=streak.count) for streak in reset.streaks))


def was_guarded(reset: Reset, _: object, __: Turn) -> bool:
    return reset.note is not None and reset.note.restored


def _permit(reset: Reset, turn: Turn) -> Reset:
    turn.tell_agent(messages.ONE_ATTEMPT)
    return evolve(reset, permit=True, question="")


def _what_failed(reset: Reset, turn: Turn) -> Text:
    worst = sorted(reset.streaks, key=lambda streak: is_armed(streak, turn))[-1:]
    error = listed(streak.summary for streak in worst)
    excluded = messages.numbered(records.exclusions(reset, turn, EXCLUSIONS_SHOWN), error[turn.language])
    return messages.PREDICAMENT.of(error=error, excluded=excluded)
