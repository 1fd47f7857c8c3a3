"""The four signals that a context should be reset. Each comes once per cause and context."""

from attrs import evolve

from batonpass.analysis.intent import similarity
from batonpass.engine.text import Text
from batonpass.machines import coupling
from batonpass.machines.coupling import Ran
from batonpass.machines.events import AgentMessage, Call, Usage, UserMessage
from batonpass.machines.records import own_key
from batonpass.machines.reset import messages
from batonpass.machines.reset.state import Reset, ResetSettings, Trigger
from batonpass.machines.turn import Turn

_TRIGGERS = {Usage: Trigger.TOKENS, Ran: Trigger.FAILURES, UserMessage: Trigger.CIRCLING}


def too_many_tokens(_: Reset, usage: Usage, turn: Turn) -> Text | None:
    limit = turn.settings(ResetSettings).tokens
    return _signal(messages.TOKENS.of(limit=f"{limit:,}"), turn, "tokens") if usage.tokens > limit else None


def too_many_failures(reset: Reset, _: Ran, turn: Turn) -> Text | None:
    """Of the failure that has just been noted. Its attempts are listed once it has come again."""
    streak = reset.streaks[-1]
    if streak.unlisted or streak.count < turn.settings(ResetSettings).failures:
        return None
    return _signal(messages.FAILURES.of(count=streak.count, error=streak.summary), turn, streak.failure)


def says_it_again(_: Reset, message: AgentMessage, turn: Turn) -> Text | None:
    last, settings = turn.records.get(own_key(turn.session.id, "last-message"), str), turn.settings(ResetSettings)
    long_enough = len(message.text.strip()) >= settings.repetition_chars
    repeats = last and long_enough and similarity(last, message.text) > settings.repetition
    return _signal(messages.REPETITION, turn, "repetition") if repeats else None


def user_sees_circles(_: Reset, message: UserMessage, turn: Turn) -> Text | None:
    return _signal(messages.CIRCLING, turn, "circling") if message.intent.circling else None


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


def _signal(why: Text, turn: Turn, cause: str) -> Text | None:
    if turn.subagent or not turn.first_time("reset", cause):
        return None
    return messages.SIGNAL.of(why=why)
