"""A pipeline that shows how it came to its decisions."""

from collections.abc import Mapping
from typing import Any

from batonpass.engine.events import Envelope
from batonpass.engine.pipeline import Pipeline, Step
from batonpass.machines.turn import Turn


class WatchedPipeline(Pipeline):
    turns: list[Turn]  # Set it before an event. It gets that event's turn, and those of its effects' outcomes.

    def step(self, envelope: Envelope, payload: Mapping[str, Any], *, done: str = "", commit: bool = True) -> Step:
        step = super().step(envelope, payload, done=done, commit=commit)
        if step.turn and commit:
            self.turns.append(step.turn)
        return step
