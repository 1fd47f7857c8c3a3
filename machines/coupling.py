"""Where the machines meet. They never import each other, and all that passes between them stands here.

There are three kinds of coupling: the states that one machine may ask another about, the settings that one reads from
another's table, and signals.

An event goes to every machine in one fixed order: reset, marathon, handoff, boot, supervision, ledger, an
application's own, the policy's gates and workflows, and last the session. A signal raised on the way waits until
that round is over, and then makes the same round. Its sender does not hear it.

The longest exchange is a marathon that changes hands:

    marathon  HandOn  -> handoff writes the package, and registers a baton
    handoff   Offered -> boot checks the successor's fingerprint
    boot      Taken   -> handoff spends the baton; marathon is `resuming`
    boot      Booted  -> marathon goes on, or shows the resume card
    marathon  Working -> handoff withdraws any baton of the line

A session works on one thing at a time, and only the session may change which. So a machine that has other work for it
sends `ChangeWork`. The session tells all machines `SetAside`, leaves its line, and then tells them of the new work.
"""

from enum import StrEnum

from batonpass.analysis.checks.model import Run
from batonpass.engine.events import Signal
from batonpass.engine.text import Text
from batonpass.engine.values import frozen
from batonpass.formats.archive import Archive
from batonpass.formats.package import Check, Package
from batonpass.formats.policy import limit, setting
from batonpass.machines.events import Call, Result, UserMessage
from batonpass.machines.turn import Turn

# The states


class MarathonState(StrEnum):
    IDLE = "idle"
    EXPLORING = "exploring"
    PLANNED = "planned"
    RUNNING = "running"
    COMPACTED = "compacted"
    HANDED_OFF = "handed_off"
    RESUMING = "resuming"
    VERIFYING = "verifying"
    DONE = "done"
    PAUSED = "paused"
    ASKING = "asking"  # Paused by `ask_user`, so any answer starts it again.
    STOPPED = "stopped"


class ResetState(StrEnum):
    WORKING = "working"
    SIGNALLED = "signalled"
    SAVED = "saved"
    RESTORING = "restoring"
    GUARDED = "guarded"
    BLOCKED = "blocked"
    ASKING = "asking"


class HandoffState(StrEnum):
    IDLE = "idle"
    CLOSING = "closing"
    FROZEN = "frozen"
    REGISTERED = "registered"
    NOTIFIED = "notified"
    LAUNCHED = "launched"
    TAKEN = "taken"  # A successor has the line.
    STALE = "stale"


class BootState(StrEnum):
    NONE = "none"
    VERIFYING = "verifying"
    VERIFIED = "verified"
    WORKING = "working"
    HALTED = "halted"
    TURNED_AWAY = "turned_away"  # Halted on arrival, so it never got the line.


MARATHON_AT_WORK = (MarathonState.RUNNING, MarathonState.COMPACTED, MarathonState.VERIFYING)
MARATHON_OVER = (MarathonState.IDLE, MarathonState.DONE, MarathonState.STOPPED)
MARATHON_RECORDS = "marathon"  # One that is being planned follows its session onto a line, so that its gates hold.

# What one machine asks about another. One that is not in use has no state.


def uses(turn: Turn, states: type[StrEnum]) -> bool:
    return turn.state_of(states) is not None


def in_marathon(turn: Turn) -> bool:
    return turn.state_of(MarathonState) not in (None, *MARATHON_OVER)


def past_planning(turn: Turn) -> bool:
    return in_marathon(turn) and turn.state_of(MarathonState) not in (MarathonState.EXPLORING, MarathonState.PLANNED)


def marathon_at_work(turn: Turn) -> bool:
    return turn.state_of(MarathonState) in MARATHON_AT_WORK


def marathon_explores(turn: Turn) -> bool:
    return turn.state_of(MarathonState) is MarathonState.EXPLORING


def marathon_handed_off(turn: Turn) -> bool:
    """It is, or was until this very event."""
    return any(state is MarathonState.HANDED_OFF for state in (turn.state_of(MarathonState), *turn.left))


def judges_risks(turn: Turn) -> bool:
    """The marathon's rules on risky calls apply."""
    return in_marathon(turn) or bool(turn.session.baton and uses(turn, MarathonState))


def booting(turn: Turn) -> bool:
    """Only the boot steps may run now; they do not count, and no other machine holds them up."""
    return bool(turn.session.line) and turn.state_of(BootState) is BootState.VERIFYING and turn.enforces("boot.verify")


def taking_over(turn: Turn) -> bool:
    return turn.state_of(BootState) in (BootState.VERIFYING, BootState.VERIFIED)


def arrival_unsettled(turn: Turn) -> bool:
    """The session is taking a line over, or was halted in that."""
    return turn.state_of(BootState) not in (None, BootState.NONE, BootState.WORKING)


def awaits_successor(turn: Turn) -> bool:
    return turn.state_of(HandoffState) in (HandoffState.FROZEN, HandoffState.REGISTERED, HandoffState.NOTIFIED)


def blocked_by_failures(turn: Turn) -> bool:
    return turn.state_of(ResetState) in (ResetState.BLOCKED, ResetState.ASKING)


def user_is_away(turn: Turn) -> bool:
    """A question would stall the work, so it is parked."""
    session = turn.session
    if session.unattended or not (session.spoke_at and marathon_at_work(turn)):
        return session.unattended
    return 0 < turn.settings(SharedMarathonSettings).away_minutes * 60 < turn.now - session.spoke_at


def holds_session(turn: Turn) -> bool:
    """Some machine has work or a gate that "set it aside" would lift."""
    booted = turn.state_of(BootState) not in (None, BootState.NONE)
    return in_marathon(turn) or booted or turn.state_of(ResetState) not in (None, ResetState.WORKING)


# The settings that others read. Each is a part of its protocol's table.


@frozen
class SharedMarathonSettings:
    free_cleanup: bool = setting(True, "Deleting what tools can make again, or the marathon's own files, is not risky.")
    from_plans: bool = setting(False, "Any plan approved in a client's plan mode runs as a marathon.", harmless=True)
    away_minutes: float = setting(15.0, "After this long without a word from you, questions are parked; 0 for never.")


@frozen
class SharedHandoffSettings:
    token_levels: tuple[int, ...] = limit((120_000, 200_000, 300_000), "The three token levels.")
    window_shares: tuple[float, ...] = limit((0.6, 0.7, 0.8), "Or these shares of a known window, if lower.", 0.01)
    levels_everywhere: bool = setting(
        False, "Token levels apply to all sessions, not only to a marathon, a line or a handoff that was asked for."
    )
    lease_minutes: float = setting(30.0, "A lease ends after this long without an event.", 1)
    call_minutes: float = setting(120.0, "A call with no result counts as over after this long.", 1)
    check_seconds: float = limit(30.0, "How long a package's check may take.")
    jargon: tuple[str, ...] = setting(
        ("接续入口", "接续棒"), "Words that the agent should not use before the user.", harmless=True
    )


@frozen
class SupervisionSettings:
    restarts: int = limit(6, "Restarts in a row, without progress, after a server error, a crash or a hang.", 1)
    limit_waits: int = limit(20, "Usage limits that are waited out in a row, without progress.", 1)
    longest_wait_hours: float = limit(192.0, "A usage limit that lasts longer is not waited out.", 0.01)
    retry_seconds: float = setting(30.0, "The pause before a restart. It doubles each time, up to an hour.", 0.1)
    silent_minutes: float = setting(30.0, "A client hangs after this long with no event and no call under way.", 0.01)

    def pause_seconds(self, earlier_tries: int) -> float:
        return min(self.retry_seconds * 2.0 ** min(earlier_tries, 20), 3600)

    def waits_out(self, earlier_waits: int, resets_at: float, now: float) -> bool:
        return earlier_waits < self.limit_waits and resets_at - now <= self.longest_wait_hours * 3600


# To the session


@frozen
class ChangeWork(Signal):
    """Set the present work aside, unless the session has that line or task already. Then announce `work`."""

    work: Signal
    line: str = ""
    task: str = ""


# From the session


@frozen
class Ran(Signal):
    """The signal that a tool call is over, with its result. A row can hear it, but a gate cannot refuse it."""

    call: Call  # The call that ran.
    result: Result  # How it ended.
    failed: bool  # It really failed: not a search with no match, an interrupt or a transient fault.
    began: int  # The session's step at the call.
    seconds: float | None  # Unknown if a human's answer was part of the wait.
    checks: tuple[Run, ...] = ()  # A failure among them has made `result` fail, whatever its exit status.


@frozen
class LevelReached(Signal):
    """The context has reached token level 1, 2 or 3."""

    level: int


@frozen
class Approved(Signal):
    """The user said yes to a call, and not just for once. It has yet to be sent again."""

    call: Call


@frozen
class ContextCleared(Signal):
    """The signal that the agent has lost its history, by compaction or clearing."""

    calls: int = 0  # How many the lost context had made.


@frozen
class Billed(Signal):
    """A request of the agent's or a subagent's was this large."""

    tokens: int


class Remind(Signal):
    """No question is before the user. A machine that still waits for an answer asks again."""


class Interrupted(Signal):
    """The user interrupted, or said pause, stop or terminate."""


class GaveUp(Signal):
    """A stop was let through although work is left: by the stop cap, or since the user had just spoken.

    Supervision sends it too, for a client that is not started again.
    """


class SetAside(Signal):
    """The session is about to leave its marathon, line and task."""


@frozen
class Requested(Signal):
    """The session is free for the marathon that this message asked for."""

    message: UserMessage


@frozen
class ArchiveChosen(Signal):
    """The session is free for this saved marathon."""

    path: str
    line: str
    archive: Archive


@frozen
class LeftOut(Signal):
    """The session's fork or parent keeps the marathon of that line. It is empty for one in another workspace."""

    line: str


class Joined(Signal):
    """The session has come onto a line."""


@frozen
class TookUpTask(Signal):
    """The session has taken up the task of that line, which may have begun on another machine."""

    line: str


@frozen
class NoSuchLine(Signal):
    """The user resumes a line that has neither a package nor a marathon."""

    line: str


@frozen
class Unanswered(Signal):
    """A question that nobody is there to answer."""

    subject: str
    question: Text


@frozen
class Answered(Signal):
    """The user has answered a question, which may have been `Unanswered` before."""

    subject: str
    overtaken: bool = False  # Nobody has: the work was done without the answer.


@frozen
class Due(Signal):
    """A line's alarm has rung, or a user is waiting for its baton."""

    line: str
    attended: bool = False


@frozen
class Confirmed(Signal):
    """The user said yes, or no, to the question of a gate or a workflow."""

    key: str
    approve: bool


class PolicyChanged(Signal):
    """The policy's own rules are not those of the session's last event."""


class Settled(Signal):
    """The last signal of every event of a main agent's session."""


# From the marathon


class Working(Signal):
    """A marathon starts or goes on."""


class WorkEnded(Signal):
    """A marathon is done or stopped. The session sends it too, at the end of a chain that is no marathon."""


@frozen
class HandOn(Signal):
    """A marathon's context is spent; this is its package."""

    check: Check
    artifacts: tuple[str, ...]
    done: tuple[str, ...]
    unfinished: tuple[str, ...]
    next: tuple[str, ...]


# From the handoff chain


class Frozen(Signal):
    """The line's package has been written."""


@frozen
class Offered(Signal):
    """A session asks to be a line's successor."""

    line: str
    package: Package | None
    path: str = ""
    baton: str = ""  # Empty for a resume by hand.
    fault: Text | None = None
    vouched: bool = False  # A human has confirmed it in place of the check.


@frozen
class NoPackage(Signal):
    """The user resumes a line that has no package, or whose marathon has moved past it."""

    line: str


# From boot


@frozen
class Taken(Signal):
    """The successor has the line."""

    baton: str = ""


@frozen
class ResumeWanted(Signal):
    """A human wants this session to have that line."""

    line: str
    vouched: bool = False


class Booted(Signal):
    """The successor has checked and restated its package."""
