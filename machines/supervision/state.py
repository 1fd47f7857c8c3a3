"""What is kept of a session whose client may fail."""

from enum import StrEnum

from batonpass.engine.events import Signal
from batonpass.engine.values import frozen
from batonpass.formats.wire import Cause
from batonpass.machines.events import Tick

RECORDS = "supervision"


class SupervisionState(StrEnum):
    WORKING = "working"
    WATCHED = "watched"  # It is expected to work on by itself, so each tick looks at it.
    WAITING = "waiting"  # Its client has ended, and is to be started again.
    SILENT = "silent"  # The user has been told that nothing happens.


@frozen
class Supervision:
    state: SupervisionState = SupervisionState.WORKING
    session: str = ""
    since: float = 0  # When the wait or the watch began.
    # Since the last progress.
    limits: int = 0
    failures: int = 0
    # Of the wait.
    cause: Cause | None = None
    due: float = 0
    client: str = ""
    attended: bool = False


@frozen
class Visit(Signal):
    """A tick looks at one session."""

    tick: Tick
