"""What a machine can be told."""

from batonpass.engine.codec import Tagged
from batonpass.engine.values import frozen


class Event(Tagged):
    """Something that happened outside, already classified. Gates may refuse it."""

    __slots__ = ()


class Signal:
    """A message from one machine to all the others, within a decision. It is never refused or stored.

    Make a frozen subclass, send it with `turn.signal`, and hear it with a `row`.
    """

    __slots__ = ()


@frozen
class Refused(Signal):
    """Reaches the machines in place of an event that was denied."""

    event: Event
    rules: frozenset[str]


@frozen
class Asked(Signal):
    """Reaches the machines in place of an event that waits for the user's approval."""

    event: Event


@frozen
class Envelope:
    event: Event
    at: float
    session: str = ""
    agent: str = ""  # A subagent's id.
    id: str = ""
    utc_offset_minutes: int = 0
