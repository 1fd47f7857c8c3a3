"""What keeps a marathon from burning time and tokens unseen: its totals, and contexts that get nowhere."""

from batonpass.engine.records import key
from batonpass.engine.text import Text, digest
from batonpass.engine.values import evolve, frozen
from batonpass.formats import cards
from batonpass.machines.coupling import Billed, ContextCleared, SharedHandoffSettings
from batonpass.machines.events import UserMessage
from batonpass.machines.marathon import messages, survey
from batonpass.machines.marathon.state import SPENT_RECORDS, Marathon, MarathonSettings
from batonpass.machines.records import Ending
from batonpass.machines.session import lines
from batonpass.machines.turn import Turn


@frozen
class Spent:
    """It changes with every call, so it is a small record of its own. It is the line's, in all its sessions."""

    seconds: float = 0
    tokens: int = 0
    at: float = 0  # Until when the time is counted.
    # What had been used when the user last granted the limits anew.
    granted_seconds: float = 0
    granted_tokens: int = 0


def spent_on(line: str, turn: Turn) -> Spent:
    return turn.records.get(key(SPENT_RECORDS, line), Spent) or Spent()


def _keep(spent: Spent, turn: Turn) -> None:
    turn.records.put(key(SPENT_RECORDS, turn.session.line), spent)


def _limits(marathon: Marathon, turn: Turn) -> tuple[int, int]:
    on_card, settings = marathon.contract.limits, turn.settings(MarathonSettings)
    return on_card.total_minutes or settings.total_minutes, on_card.total_tokens or settings.total_tokens


def on_the_card(marathon: Marathon, turn: Turn) -> str:
    if not any(limits := _limits(marathon, turn)):
        return ""
    spent = spent_on(turn.session.line, turn) if marathon.path else Spent()
    used = cards.budget_shown(int(spent.seconds // 60), spent.tokens)
    return messages.BUDGET.of(limits=cards.budget_shown(*limits), used=used)[turn.language]


def begin(turn: Turn) -> None:
    _keep(Spent(at=turn.now), turn)


def go_on(marathon: Marathon, event: object, turn: Turn) -> Marathon:
    """The time in which it stood still is not counted. Only a human grants more."""
    spent = evolve(spent_on(turn.session.line, turn), at=turn.now)
    by_user = isinstance(event, UserMessage)
    if by_user and is_used_up(marathon, event, turn):
        spent = evolve(spent, granted_seconds=spent.seconds, granted_tokens=spent.tokens)
    _keep(spent, turn)
    return evolve(marathon, idle_contexts=0) if by_user else marathon


def skip_the_wait(_: Marathon, __: object, turn: Turn) -> None:
    """It waited for the user, or its client was down."""
    _keep(evolve(spent_on(turn.session.line, turn), at=turn.now), turn)


def count(_: Marathon, event: object, turn: Turn) -> None:
    spent = spent_on(turn.session.line, turn)
    longest_call = turn.settings(SharedHandoffSettings).call_minutes * 60
    passed = min(max(turn.now - spent.at, 0), longest_call) if spent.at else 0
    tokens = event.tokens if isinstance(event, Billed) else 0
    _keep(evolve(spent, seconds=spent.seconds + passed, tokens=spent.tokens + tokens, at=turn.now), turn)


def is_used_up(marathon: Marathon, _: object, turn: Turn) -> bool:
    (minutes, tokens), spent = _limits(marathon, turn), spent_on(turn.session.line, turn)
    over = (
        0 < minutes * 60 <= spent.seconds - spent.granted_seconds or 0 < tokens <= spent.tokens - spent.granted_tokens
    )
    return over and not turn.observing


def tell_used_up(marathon: Marathon, _: object, turn: Turn) -> None:
    _pause(Ending.OUT_OF_BUDGET, messages.OUT_OF_BUDGET.of(budget=on_the_card(marathon, turn)), turn)


def note_context(marathon: Marathon, cleared: ContextCleared, turn: Turn) -> Marathon:
    """The calls of its batch are carried over."""
    files = survey.digests(marathon, turn).files if survey.changed(turn) is not None else marathon.evidence.wrote_at
    now = digest(str(files), str(marathon.archive.finished))
    idle = marathon.idle_contexts + 1 if now == (marathon.context_began or digest(digest(), "0")) else 0
    return evolve(marathon, context_began=now, idle_contexts=idle, calls_before=marathon.calls_before - cleared.calls)


def is_stalled(marathon: Marathon, _: object, turn: Turn) -> bool:
    stalled = 0 < turn.settings(MarathonSettings).idle_contexts <= marathon.idle_contexts
    return stalled and not turn.observing


def tell_stalled(marathon: Marathon, _: object, turn: Turn) -> None:
    _pause(Ending.STALLED, messages.STALLED.of(count=marathon.idle_contexts), turn)


def _pause(ending: Ending, why: Text, turn: Turn) -> None:
    turn.tell_end(ending, messages.PAUSED_BECAUSE.of(why=why, phrase=lines.resume_phrase(turn.session.line)))
    turn.tell_agent(messages.IS_PAUSED)
    turn.let_stop()
