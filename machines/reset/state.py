"""A task's value. It is bounded; what accumulates is in `records`."""

from enum import StrEnum

from attrs import frozen

from batonpass.engine.rows import key
from batonpass.machines.coupling import ResetState
from batonpass.machines.documents.progress import Excluded
from batonpass.machines.reset.settings import ResetSettings
from batonpass.machines.turn import Turn


class Trigger(StrEnum):
    """As a PROGRESS file names it."""

    TOKENS = "token-limit"
    FAILURES = "repeated-failure"
    CIRCLING = "user-feeling-stuck"
    OTHER = "other"


@frozen
class Failing:
    """One exact call of a streak."""

    key: str
    subject: str  # Shared by the calls whose result stands for this one's.
    times: int = 0
    at: int = 0  # The trail's serial at its last failure.


@frozen
class Exclusion:
    entry: Excluded
    failure: str = ""  # Its key, if the engine saw it.


@frozen
class Streak:
    """One failure, as long as it keeps coming."""

    episode: int  # Passed on when the call fails differently: it ends only with success.
    failure: str
    summary: str
    count: int = 0
    calls: tuple[Failing, ...] = ()
    at: int = 0  # The trail's serial at the last failure.
    reads_only: bool = False
    excused: int = 0  # The count when an undo or the user gave it a fresh start.
    unlisted: tuple[Exclusion, ...] = ()  # Attempts get their numbers once they matter.
    number: int = 0  # Of its latest exclusion.
    awaited: bool = False  # A signal or a PROGRESS file is about it.
    relapsed: bool = False  # It was excluded, and came back after a restore.

    def failing(self, call: str) -> Failing | None:
        return next((failing for failing in self.calls if failing.key == call), None)

    def times_of(self, subject: str) -> int:
        return sum(failing.times for failing in self.calls if failing.subject == subject)


@frozen
class Note:
    """The open PROGRESS file."""

    path: str
    change: str
    task: str
    goal: str = ""
    hypothesis: str = ""
    next_action: str = ""
    restored: bool = False
    unheeded: bool = False  # A restore is owed, but the rule only warns.


@frozen
class Reset:
    state: ResetState = ResetState.WORKING
    streaks: tuple[Streak, ...] = ()  # The latest is last.
    episodes: int = 0
    excluded: int = 0  # How many exclusions have a number.
    declared: int = 0
    owed: tuple[Trigger, ...] = ()  # Signals that no PROGRESS file has answered yet.
    note: Note | None = None
    was_restored: bool = False
    permit: bool = False  # One attempt may be near an excluded one.
    question: str = ""  # Put to the user while blocked.


def own(turn: Turn, table: str, *parts: str) -> str:
    """A row of the task, or of the subagent, which has failures of its own."""
    return key(table, turn.task, turn.subagent, *parts)


def task_key(task: str, subagent: str = "") -> str:
    return key("reset", task, subagent)


def home(turn: Turn, event: object) -> str | None:
    """The state that a decision shows is always the main agent's."""
    return task_key(turn.task, "" if event is None else turn.subagent) if turn.session.id else None


def is_armed(streak: Streak, turn: Turn) -> bool:
    return streak.relapsed or streak.count >= turn.settings(ResetSettings).arming_failures
