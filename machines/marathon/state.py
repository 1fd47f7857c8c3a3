"""A line's marathon, and the policy's table [marathon]. The defaults are the `balanced` profile's."""

from enum import StrEnum
from typing import Any

from attrs import evolve, field, frozen

from batonpass.formats.archive import Archive
from batonpass.formats.contract import Batch, Contract
from batonpass.formats.policy import limit, setting
from batonpass.machines.coupling import MarathonState, SharedMarathonSettings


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


SHOWN_AS = {MarathonState.ASKING: MarathonState.PAUSED}


@frozen
class Terms:
    """What the user laid down, which a card may not loosen."""

    scope: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    acceptance: tuple[str, ...] = ()
    remarks: str = ""  # Later messages, which may widen the scope in free words.


@frozen
class Evidence:
    """What was seen since the last write."""

    wrote_at: int = 0  # A step of the session.
    checked: bool = False
    failing: dict[str, str] = field(factory=dict)  # A command's identity, and its label.


NO_ARCHIVE = Archive(Contract("", (), (), (), "robust", "", ()), 0)


@frozen
class Marathon:
    state: MarathonState = MarathonState.IDLE
    archive: Archive = NO_ARCHIVE
    terms: Terms = Terms()
    confirmed: bool = False  # A human has approved the contract as it now stands.
    path: str = ""  # Of the archive, from the first confirmation on.
    read_back: str = ""  # The digest of the outside edit of it that was last taken in.
    calls_before: int = 0  # The context's calls when the present allowance began.
    evidence: Evidence = Evidence()
    passed: dict[str, str] = field(factory=dict)  # An acceptance command, and the scope's digest when it passed.
    approved_risks: tuple[str, ...] = ()
    batch_head: str = ""  # The commit at which the present batch began.
    began: float = 0  # When it first ran here, by the clock that dates the files.

    @property
    def contract(self) -> Contract:
        return self.archive.contract

    @property
    def scope(self) -> tuple[str, ...]:
        """An archive written by hand may name none."""
        return self.contract.scope or (".",)

    @property
    def number(self) -> int:
        """Of the present batch."""
        return self.archive.finished + 1

    @property
    def batches_left(self) -> tuple[Batch, ...]:
        return self.contract.batches[self.archive.finished :]

    def with_contract(self, contract: Contract) -> "Marathon":
        return evolve(self, archive=evolve(self.archive, contract=contract))

    @staticmethod
    def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
        """Format 1 had a flag in place of the state `asking`."""
        new = dict(stored)
        return new | {"state": "asking"} if new.pop("awaits_answer", False) and new["state"] == "paused" else new
