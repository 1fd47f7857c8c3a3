"""The policy's table [reset]. The defaults are the `balanced` profile's."""

from enum import StrEnum
from typing import Any

from attrs import frozen

from batonpass.engine.errors import InputError
from batonpass.machines.policy import limit, location, setting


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
    refused_edits: int = limit(4, "Edits of a file that the tool refuses before the next is near; 0 for never.", 0)

    def check(self) -> None:
        if self.repetition > 1:
            raise InputError("reset.repetition is a share, so it must be at most 1")


PROFILES: dict[str, dict[str, Any]] = {
    "balanced": {"rules": {"reset.tokens": "off", "reset.repetition": "off", "reset.save-first": "warn"}},
    "original": {"reset": {"failures": 2, "nearness": "approach", "stuck_failures": 0, "refused_edits": 0}},
}
