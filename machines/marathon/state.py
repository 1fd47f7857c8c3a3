"""A line's marathon."""

from enum import StrEnum

from attrs import field, frozen

from batonpass.engine.events import Signal
from batonpass.engine.values import evolve
from batonpass.machines.documents.archive import Archive
from batonpass.machines.documents.contract import Batch, Contract
from batonpass.machines.events import UserMessage


class State(StrEnum):
    IDLE = "idle"
    EXPLORING = "exploring"
    PLANNED = "planned"
    RUNNING = "running"
    COMPACTED = "compacted"
    HANDED_OFF = "handed_off"
    RESUMING = "resuming"
    VERIFYING = "verifying"
    DONE = "done"
    PAUSED = "paused"
    STOPPED = "stopped"


WORKING = (State.RUNNING, State.COMPACTED, State.VERIFYING)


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
    state: State = State.IDLE
    archive: Archive = NO_ARCHIVE
    terms: Terms = Terms()
    confirmed: bool = False  # A human has approved the contract as it now stands.
    path: str = ""  # Of the archive, from the first confirmation on.
    read_back: str = ""  # The digest of the outside edit of it that was last taken in.
    calls_before: int = 0  # The context's calls when the present allowance began.
    evidence: Evidence = Evidence()
    passed: dict[str, str] = field(factory=dict)  # An acceptance command, and the scope's digest when it passed.
    approved_risks: tuple[str, ...] = ()
    awaits_answer: bool = False  # Paused by `ask_user`.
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


@frozen
class Requested(Signal):
    """A request for a marathon, heard again now that the session is free."""

    message: UserMessage


class CardDrawn(Signal):
    """There is a new card."""


class GoAhead(Signal):
    """Nothing on the user's side holds the marathon any longer."""


class BatchClosed(Signal):
    """Between two batches, where the pressure on the context is judged."""


class Loosened(Signal):
    """An outside edit of the archive asks less than the user approved."""


@frozen
class ArchiveChosen(Signal):
    path: str
    line: str
    archive: Archive
