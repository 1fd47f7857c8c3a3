"""A pipeline that shows how it came to its decisions."""

from collections.abc import Mapping
from typing import Any

from batonpass.engine.events import Envelope
from batonpass.engine.pipeline import Pipeline, Transaction
from batonpass.machines.turn import Turn


class WatchedPipeline(Pipeline):
    turns: list[Turn]  # Set it before an event. It gets that event's turn, and those of its effects' outcomes.

    def step(
        self, envelope: Envelope, payload: Mapping[str, Any], *, done: str = "", commit: bool = True
    ) -> Transaction:
        step = super().step(envelope, payload, done=done, commit=commit)
        if isinstance(step.turn, Turn) and commit:
            self.turns.append(step.turn)
        return step
