"""A task's value, and the policy's table [reset]. The value is bounded; what accumulates is in `records`."""

from enum import StrEnum
from typing import Any

from batonpass.analysis.checks.model import Check
from batonpass.engine.errors import InputError
from batonpass.engine.records import key
from batonpass.engine.values import frozen
from batonpass.formats.policy import limit, location, setting
from batonpass.formats.progress import Excluded
from batonpass.machines.coupling import ResetState
from batonpass.machines.turn import Turn


class Nearness(StrEnum):
    REPEAT = "repeat"
    APPROACH = "approach"


@frozen
class ResetSettings:
    root: str = location("specforge", "Where PROGRESS files go.")
    tokens: int = limit(50_000, "`reset.tokens` signals above this many.")
    failures: int = limit(3, "Same failures in a row that signal a reset.")
    repetition: float = limit(0.7, "`reset.repetition` signals above this likeness.", 0.01)
    repetition_chars: int = limit(40, "Shorter messages are never repetition.")
    arming_failures: int = limit(2, "Same failures after which E010 judges the next attempt.")
    nearness: Nearness = setting(Nearness.REPEAT, "What E010 blocks: an exact `repeat`, or a similar `approach`.")
    stuck_failures: int = limit(6, "Same failures of one call after which any attempt is near; 0 for never.", 0)
    refused_edits: int = limit(3, "Refused edits of a file before a twice-refused range is near; 0 for never.", 0)
    expiry_calls: int = setting(10, "Successful changes and runs after which a failure is forgotten; 0 for never.")

    def check(self) -> None:
        if self.repetition > 1:
            raise InputError("reset.repetition is a share, so it must be at most 1")


PROFILES: dict[str, dict[str, Any]] = {
    "balanced": {"rules": {"reset.tokens": "off", "reset.repetition": "off", "reset.save-first": "warn"}},
    "original": {
        "reset": {"failures": 2, "nearness": "approach", "stuck_failures": 0, "refused_edits": 0, "expiry_calls": 0}
    },
}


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
    range: str = ""  # Of a refused edit.
    checks: tuple[Check, ...] = ()  # Those of its checks that failed.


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
    age: int = 0  # Calls that have gone well since it last came.
    seen_in: str = ""  # The session of its last counted failure,
    seen_step: int = 0  # and that session's step then.

    def failing(self, call: str) -> Failing | None:
        return next((failing for failing in self.calls if failing.key == call), None)

    @property
    def of_edits(self) -> bool:
        """A tool has refused them."""
        return any(failing.range for failing in self.calls)

    def refusals_of(self, range: str) -> list[Failing]:
        return [failing for failing in self.calls if failing.range == range]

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
    autosaved: bool = False  # Only the engine has written to the open PROGRESS file.
    was_restored: bool = False
    permit: bool = False  # One attempt may be near an excluded one.
    question: str = ""  # Put to the user while blocked.


def own(turn: Turn, table: str, *parts: str) -> str:
    """A record of the task, or of the subagent, which has failures of its own."""
    return key(table, turn.task, turn.subagent, *parts)


def task_key(task: str, subagent: str = "") -> str:
    return key("reset", task, subagent)


def home(turn: Turn, event: object) -> str | None:
    """The state that a decision shows is always the main agent's."""
    return task_key(turn.task, "" if event is None else turn.subagent) if turn.session.id else None


def is_lenient(turn: Turn) -> bool:
    """Only exact repeats are near, and only separate attempts are counted."""
    return turn.settings(ResetSettings).nearness is Nearness.REPEAT


def is_armed(streak: Streak, turn: Turn) -> bool:
    return streak.relapsed or streak.count >= turn.settings(ResetSettings).arming_failures
