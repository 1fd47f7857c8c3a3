"""A failure that the agent has worked around never succeeds, so it ends when the work has moved on."""

from batonpass.engine.values import evolve
from batonpass.machines.events import Call, UserMessage
from batonpass.machines.reset.state import Reset, ResetSettings, Streak, Trigger
from batonpass.machines.turn import Turn


def outlives(call: Call, streak: Streak, reset: Reset, turn: Turn) -> bool:
    """With this call's success, enough other work has gone well since the failure last came."""
    return _ages(call, streak, reset, turn) and streak.age + 1 >= turn.settings(ResetSettings).expiry_calls


def grow_older(reset: Reset, call: Call, turn: Turn) -> Reset:
    streaks = [evolve(each, age=each.age + 1) if _ages(call, each, reset, turn) else each for each in reset.streaks]
    return reset if tuple(streaks) == reset.streaks else evolve(reset, streaks=tuple(streaks))  # A copy would be saved.


def user_moves_on(reset: Reset, message: UserMessage, turn: Turn) -> bool:
    """The user has said something new, so the signal may be about work that is no longer wanted."""
    intent = message.intent
    expires = bool(turn.settings(ResetSettings).expiry_calls) and Trigger.FAILURES in reset.owed
    return expires and not (intent.bare or intent.circling or intent.complains)


def withdraw_signal(reset: Reset, _: UserMessage, __: Turn) -> Reset:
    """The streaks stay, so the same failure brings the signal back at once."""
    owed = tuple(trigger for trigger in reset.owed if trigger is not Trigger.FAILURES)
    streaks = (evolve(streak, awaited=streak.awaited and reset.note is not None) for streak in reset.streaks)
    return evolve(reset, owed=owed, streaks=tuple(streaks))


def _ages(call: Call, streak: Streak, reset: Reset, turn: Turn) -> bool:
    """Reading and waiting are how a failure is studied. What the agent chose to save stays until it is solved."""
    works = streak.reads_only or not (call.reads_only or call.command.waits)
    saved = streak.awaited and reset.note is not None and not reset.autosaved
    return bool(turn.settings(ResetSettings).expiry_calls) and works and not saved
