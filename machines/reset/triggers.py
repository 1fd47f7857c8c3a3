"""The four signals that a context should be reset. Each comes once per cause and context."""

from batonpass.engine.text import Text
from batonpass.engine.values import evolve
from batonpass.machines.events import AgentMessage, Call, Usage, UserMessage
from batonpass.machines.reset import messages
from batonpass.machines.reset.cues import FailedAgain, Repeated
from batonpass.machines.reset.state import Reset, Trigger
from batonpass.machines.state import own_key
from batonpass.machines.turn import Turn
from batonpass.machines.words import similarity

_TRIGGERS = {Usage: Trigger.TOKENS, FailedAgain: Trigger.FAILURES, UserMessage: Trigger.CIRCLING}


def too_many_tokens(_: Reset, usage: Usage, turn: Turn) -> Text | None:
    limit = turn.policy.reset.tokens
    return _signal(messages.TOKENS.of(limit=f"{limit:,}"), turn, "tokens") if usage.tokens > limit else None


def too_many_failures(_: Reset, again: FailedAgain, turn: Turn) -> Text | None:
    streak = again.streak
    if streak.count < turn.policy.reset.failures:
        return None
    return _signal(messages.FAILURES.of(count=streak.count, error=streak.summary), turn, streak.failure)


def says_it_again(_: Reset, __: Repeated, turn: Turn) -> Text | None:
    return _signal(messages.REPETITION, turn, "repetition")


def user_sees_circles(_: Reset, message: UserMessage, turn: Turn) -> Text | None:
    return _signal(messages.CIRCLING, turn, "circling") if message.intent.circling else None


def owe_a_save(reset: Reset, event: object, _: Turn) -> Reset:
    trigger = _TRIGGERS.get(type(event), Trigger.OTHER)
    failure = event.streak.failure if isinstance(event, FailedAgain) else ""
    streaks = (evolve(streak, awaited=streak.awaited or streak.failure == failure) for streak in reset.streaks)
    return evolve(reset, owed=tuple(dict.fromkeys((*reset.owed, trigger))), streaks=tuple(streaks))


def works_unsaved(reset: Reset, call: Call, turn: Turn) -> Text | None:
    return messages.SAVE_FIRST if reset.owed and not call.reads_only and not turn.booting else None


def watches_wording(_: Reset, __: AgentMessage, turn: Turn) -> bool:
    return turn.follows("reset.repetition") and not turn.subagent


def compare_with_last(_: Reset, message: AgentMessage, turn: Turn) -> None:
    row, settings = own_key(turn.session.id, "last-message"), turn.policy.reset
    last = turn.rows.get(row, str)
    turn.rows.put(row, message.text)
    long_enough = len(message.text.strip()) >= settings.repetition_chars
    if last and long_enough and similarity(last, message.text) > settings.repetition:
        turn.signal(Repeated())


def _signal(why: Text, turn: Turn, cause: str) -> Text | None:
    if turn.subagent or not turn.first_time("reset", cause):
        return None
    return messages.SIGNAL.of(why=why)
