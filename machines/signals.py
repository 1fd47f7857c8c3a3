"""How the machines are coupled. They never import each other; all that passes between them is listed here.

An event goes to every machine in one fixed order: reset, marathon, handoff, boot, ledger, an application's own, and
last the session. A signal raised on the way waits until that round is over, and then makes the same round.

The longest exchange is a marathon that changes hands:

    marathon  HandOn  -> handoff writes the package, and registers a baton
    handoff   Frozen  -> marathon is `handed_off`
    handoff   Offered -> boot checks the successor's fingerprint
    boot      Taken   -> handoff spends the baton; marathon is `resuming`
    boot      Booted  -> marathon goes on, or shows the resume card
    marathon  Working -> handoff withdraws any baton of the line
"""

from attrs import frozen

from batonpass.engine.events import Signal
from batonpass.engine.text import Text
from batonpass.machines.documents.package import Check, Package
from batonpass.machines.events import Call, Result

# From the session


@frozen
class Ran(Signal):
    """A call's result, joined with the call."""

    call: Call
    result: Result
    failed: bool  # Not for a search with no match, an interrupt or a transient fault.
    began: int  # The session's step at the call.
    seconds: float | None  # Unknown if a human's answer was part of the wait.


@frozen
class LevelReached(Signal):
    """The context has reached token level 1, 2 or 3."""

    level: int


@frozen
class Approved(Signal):
    """The user said yes to a call, which has yet to be sent again."""

    call: Call


class ContextCleared(Signal):
    """The agent has lost its history, by compaction or clearing."""


class Remind(Signal):
    """No question is before the user. A machine that still waits for an answer asks again."""


class Interrupted(Signal):
    """The user interrupted, or said pause, stop or terminate."""


class GaveUp(Signal):
    """A stop was let through only because of the stop cap."""


class SetAside(Signal):
    """The session is about to leave its marathon, line and task."""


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
class Due(Signal):
    """A line's alarm has rung, or a user is waiting for its baton."""

    line: str
    attended: bool = False


class Settled(Signal):
    """The last signal of every event of a main agent's session."""


# From the marathon


class Working(Signal):
    """A marathon starts or goes on."""


class WorkEnded(Signal):
    """A marathon is done or stopped."""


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
