"""What is kept of a decision: enough to make it again."""

from attrs import frozen

from batonpass.engine.events import Envelope
from batonpass.engine.facts import Observation
from batonpass.engine.turn import Move
from batonpass.engine.verdicts import Decision


@frozen
class Decided:
    envelope: Envelope
    decision: Decision
    settings: str  # The digest of the policy and place that it was made under.
    facts: tuple[Observation, ...] = ()
    moves: tuple[Move, ...] = ()
