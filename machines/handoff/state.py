"""A line's package and baton."""

from enum import StrEnum

from attrs import frozen

from batonpass.engine.events import Signal
from batonpass.machines.documents.package import Package


class State(StrEnum):
    IDLE = "idle"
    CLOSING = "closing"
    FROZEN = "frozen"
    REGISTERED = "registered"
    NOTIFIED = "notified"
    LAUNCHED = "launched"
    STALE = "stale"


@frozen
class Baton:
    id: str
    delay_minutes: float
    due: float  # While it is claimed, when the claim expires.
    chain: int  # Its number in the chain.
    idle: int  # The sessions in a row before it that made no progress.
    attempts: int = 0


@frozen
class Handoff:
    """The one row of a line holds its one baton, so no interleaving can make a second."""

    state: State = State.IDLE
    line: str = ""
    package: Package | None = None
    path: str = ""
    md5: str = ""
    outdated: bool = False  # The line's marathon has gone on since.
    baton: Baton | None = None  # Until it is taken or withdrawn.
    last_taken: Baton | None = None  # The one that started the session now on the line.
    owes_rewrite: bool = False  # Its own session made it stale,
    withdrew_baton: bool = False  # and that cost a baton.


class PassBaton(Signal):
    """A marathon has frozen its package, and registers the baton itself."""
