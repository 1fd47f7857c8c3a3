"""When it is time to close."""

from batonpass.analysis.intent import Control
from batonpass.engine.text import Text, joined
from batonpass.machines import coupling
from batonpass.machines.coupling import HandoffState, LevelReached
from batonpass.machines.events import Call, UserMessage
from batonpass.machines.handoff import batons, messages
from batonpass.machines.handoff.state import Handoff
from batonpass.machines.turn import Turn


def is_full(_: Handoff, __: object, turn: Turn) -> bool:
    return turn.context.level >= 3


def has_room(handoff: Handoff, event: object, turn: Turn) -> bool:
    return not is_full(handoff, event, turn)


def _level(reached: LevelReached, turn: Turn) -> Text:
    return messages.LEVELS[reached.level].of(tokens=f"{turn.context.tokens:,}")


def _must_close(handoff: Handoff, reached: LevelReached) -> bool:
    return reached.level >= 3 and handoff.state in (HandoffState.IDLE, HandoffState.TAKEN, HandoffState.STALE)


def third_level(handoff: Handoff, reached: LevelReached, turn: Turn) -> Text | None:
    if not _must_close(handoff, reached):
        return None
    handled = coupling.marathon_handed_off(turn) or _marathon_goes_on(turn)
    return joined([_level(reached, turn), "" if handled else messages.WRITE_PACKAGE], " ")


def other_level(handoff: Handoff, reached: LevelReached, turn: Turn) -> Text | None:
    return None if _must_close(handoff, reached) else _level(reached, turn)


def asks_for_package(_: Handoff, message: UserMessage, __: Turn) -> Text | None:
    wanted = message.intent.control is Control.WRITE_HANDOFF
    return joined([messages.ASKED_FOR_PACKAGE, messages.WRITE_PACKAGE], " ") if wanted else None


def close(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    return batons.withdraw(handoff, messages.WHY_MESSAGE, turn)


def _marathon_goes_on(turn: Turn) -> bool:
    """It has its own checkpoint, so a mere warning to hand off would only contradict "go on"."""
    return not turn.enforces("handoff.close-first") and coupling.marathon_at_work(turn)


def puts_off_closing(_: Handoff, event: object, turn: Turn) -> bool:
    return not (isinstance(event, Call) and event.reads_only) and not _marathon_goes_on(turn)
