"""The four signals that a context should be reset. Each comes once per cause and context."""

from batonpass.analysis.intent import similarity
from batonpass.engine.text import Text
from batonpass.engine.values import evolve, frozen
from batonpass.machines import coupling
from batonpass.machines.coupling import Ran
from batonpass.machines.events import AgentMessage, Call, Usage, UserMessage
from batonpass.machines.records import own_key
from batonpass.machines.reset import messages, trail
from batonpass.machines.reset.state import Reset, ResetSettings, Trigger, is_lenient
from batonpass.machines.turn import Turn

COMPLAINTS_APART = 3  # In messages of the user.
_TRIGGERS = {Usage: Trigger.TOKENS, Ran: Trigger.FAILURES, UserMessage: Trigger.CIRCLING}


@frozen
class Complaint:
    """The user has said that a fix did not work."""

    message: int  # How many messages they had sent by then.
    serial: int  # Of the task's trail.


def too_many_tokens(_: Reset, usage: Usage, turn: Turn) -> Text | None:
    limit = turn.settings(ResetSettings).tokens
    return _signal(messages.TOKENS.of(limit=f"{limit:,}"), turn, "tokens") if usage.tokens > limit else None


def too_many_failures(reset: Reset, ran: Ran, turn: Turn) -> Text | None:
    """Of the failure that has just been noted. Its attempts are listed once it has come again."""
    streak = reset.streaks[-1]
    count = streak.count
    if streak.of_edits and is_lenient(turn):  # An edit of another range is a new attempt.
        count = sum(failing.times for failing in streak.refusals_of(trail.range_of(ran.call)))
    if streak.unlisted or count < turn.settings(ResetSettings).failures:
        return None
    # A signal that has expired comes again with its failure.
    anew = is_lenient(turn) and turn.enforces("reset.failures") and not streak.awaited
    why = messages.FAILURES.of(count=count, error=streak.summary.rstrip(".。"))
    return _signal(why, turn, streak.failure, anew=anew)


def says_it_again(_: Reset, message: AgentMessage, turn: Turn) -> Text | None:
    last, settings = turn.records.get(own_key(turn.session.id, "last-message"), str), turn.settings(ResetSettings)
    long_enough = len(message.text.strip()) >= settings.repetition_chars
    repeats = last and long_enough and similarity(last, message.text) > settings.repetition
    return _signal(messages.REPETITION, turn, "repetition") if repeats else None


def user_sees_circles(_: Reset, message: UserMessage, turn: Turn) -> Text | None:
    return _signal(messages.CIRCLING, turn, "circling") if message.intent.circling else None


def complains(_: Reset, message: UserMessage, turn: Turn) -> bool:
    return message.intent.complains and is_lenient(turn) and turn.follows("reset.circling")


def complains_again(_: Reset, __: UserMessage, turn: Turn) -> Text | None:
    """There was a fix since the last complaint, and the talk has not gone far from it."""
    last = turn.records.get(own_key(turn.session.id, "complaint"), Complaint)
    if last is None or turn.session.messages - last.message > COMPLAINTS_APART:
        return None
    fixed = bool(trail.trail_of(turn).since(last.serial))
    return messages.STILL_BROKEN if fixed and turn.first_time("reset", "complaint") else None


def note_only(_: Reset, __: UserMessage, ___: Turn) -> None:
    """No save is owed, so nothing is held up later."""


def keep_complaint(_: Reset, __: UserMessage, turn: Turn) -> None:
    complaint = Complaint(turn.session.messages, trail.trail_of(turn).serial)
    turn.records.put(own_key(turn.session.id, "complaint"), complaint)


def owe_a_save(reset: Reset, event: object, _: Turn) -> Reset:
    trigger = _TRIGGERS.get(type(event), Trigger.OTHER)
    failure = reset.streaks[-1].failure if isinstance(event, Ran) else ""
    streaks = (evolve(streak, awaited=streak.awaited or streak.failure == failure) for streak in reset.streaks)
    return evolve(reset, owed=tuple(dict.fromkeys((*reset.owed, trigger))), streaks=tuple(streaks))


def works_unsaved(reset: Reset, call: Call, turn: Turn) -> Text | None:
    return messages.SAVE_FIRST if reset.owed and not call.reads_only and not coupling.booting(turn) else None


def watches_wording(_: Reset, __: AgentMessage, turn: Turn) -> bool:
    return turn.follows("reset.repetition") and not turn.subagent


def keep_message(_: Reset, message: AgentMessage, turn: Turn) -> None:
    turn.records.put(own_key(turn.session.id, "last-message"), message.text)


def _signal(why: Text, turn: Turn, cause: str, *, anew: bool = False) -> Text | None:
    if turn.subagent or not (turn.first_time("reset", cause) or anew):
        return None
    return messages.SIGNAL.of(why=why)
