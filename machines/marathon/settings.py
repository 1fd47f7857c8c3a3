"""The policy's table [marathon]. The defaults are the `balanced` profile's."""

from enum import StrEnum
from typing import Any

from attrs import frozen

from batonpass.machines.coupling import SharedMarathonSettings
from batonpass.machines.policy import limit, setting


class Pressure(StrEnum):
    CALLS = "calls"
    TOKENS = "tokens"


@frozen
class MarathonSettings(SharedMarathonSettings):
    explore_calls: int = limit(15, "Calls allowed before the card.")
    max_batches: int = limit(8, "Batches on one card.")
    calls_per_batch: int = limit(60, "Calls allowed in one batch.")
    checkpoint_calls: int = limit(10, "Calls between checkpoints.")
    pressure: Pressure = setting(Pressure.TOKENS, "`tokens`: call counts matter only without token readings.")
    mini_compact_calls: int = limit(60, "Calls in a context that bring a Mini-Compact.")
    mini_compact_batches: int = limit(0, "Finished batches in a context that bring one; 0 for never.", 0)
    handoff_calls: int = limit(150, "Calls in a context that bring the handoff.")
    handoff_batches: int = limit(0, "Finished batches in a context that bring it; 0 for never.", 0)
    handoff_needs_consent: bool = setting(True, "Without consent to a baton, give the sheet and go on working.")


PROFILES: dict[str, dict[str, Any]] = {
    "original": {
        "marathon": {
            "explore_calls": 3,
            "calls_per_batch": 25,
            "pressure": "calls",
            "mini_compact_calls": 20,
            "mini_compact_batches": 4,
            "handoff_calls": 35,
            "handoff_batches": 6,
            "handoff_needs_consent": False,
            "free_cleanup": False,
        },
    },
}
