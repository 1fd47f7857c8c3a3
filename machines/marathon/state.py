"""A line's marathon, and the policy's table [marathon]. The defaults are the `balanced` profile's."""

from enum import StrEnum
from typing import Any

from attrs import field

from batonpass.analysis.checks.model import Outcome, Run
from batonpass.engine.values import evolve, frozen
from batonpass.formats.archive import Archive
from batonpass.formats.contract import Batch, Contract
from batonpass.formats.policy import limit, setting
from batonpass.machines.coupling import MarathonState, SharedMarathonSettings

SPENT_RECORDS, LOGBOOK_RECORDS = "spent", "logbook"


class Pressure(StrEnum):
    CALLS = "calls"
    TOKENS = "tokens"


@frozen
class MarathonSettings(SharedMarathonSettings):
    explore_calls: int = limit(15, "Calls allowed before the card.")
    explore_checks: bool = setting(True, "Tests, type checks and linters run unasked in planning and in a pause.")
    max_batches: int = limit(8, "Batches on one card.")
    calls_per_batch: int = limit(60, "Calls allowed in one batch.")
    renew_calls: bool = setting(True, "A check that is seen to improve renews the calls of its batch.")
    idle_contexts: int = limit(3, "Contexts in a row without progress that pause it; 0 for never.", 0)
    total_minutes: int = limit(720, "Its working time, in all sessions; 0 for no limit.", 0)
    total_tokens: int = limit(200_000_000, "The tokens of all its requests, cached ones too; 0 for no limit.", 0)
    check_ins: bool = setting(False, "The agent may stop only to ask whether it should continue.")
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
            "explore_checks": False,
            "renew_calls": False,
            "check_ins": True,
            "away_minutes": 0,
            "total_minutes": 0,
            "total_tokens": 0,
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
class Seen:
    """The last run of one check."""

    run: Run
    fresh: bool = True  # It is of this batch, and no call has written since.
    code: str = ""  # The digest of the scope's code when it ran.
    scope: str = ""  # That of the whole scope, until a call writes there.
    most_tests: int = 0  # That any run of it has run.
    fewest_failed: int | None = None  # In any run of it in this batch.
    waiver: str = ""  # Why it fails, in the agent's words.
    repeatable: str = ""  # The whole command, if it is quick and writes nothing.
    acts: bool = False  # It is a tool that changes something, so nobody should be told to call it again.


@frozen
class Called:
    """A call in a batch that makes no file."""

    run: Run
    acts: bool = False  # It changes something.

    @property
    def succeeded(self) -> bool:
        return self.run.outcome is Outcome.PASSED


@frozen
class Evidence:
    seen: tuple[Seen, ...] = ()  # The latest last.
    wrote_at: int = 0  # A step of the session.
    before_program: tuple[str, ...] = ()  # The last call that ran a program, and the digest of the code before it.
    # These four are of the present batch.
    wrote_code: bool = False
    written: tuple[str, ...] = ()  # The latest last.
    read: tuple[str, ...] = ()  # Since each was last written.
    calls: tuple[Called, ...] = ()  # The latest last.

    def afresh(self, wrote_at: int) -> "Evidence":
        return evolve(self, seen=tuple(evolve(each, fresh=False) for each in self.seen), wrote_at=wrote_at)


@frozen
class Digests:
    """Of the scope's changed files."""

    files: str
    code: str


@frozen
class History:
    """What the summary must not forget."""

    promised: tuple[Batch, ...] = ()  # Every batch that the user has confirmed.
    idle: tuple[int, ...] = ()  # The batches that changed nothing.
    tests_written: tuple[str, ...] = ()  # For a workspace whose files cannot be compared.
    unseen: int = 0  # How many batches were finished before this store knew the marathon.
    breaches: dict[str, str] = field(factory=dict)  # Constrained files that changed, with the content let through.
    unchecked: tuple[str, ...] = ()  # Promised paths that nobody could look at when their batch closed.
    only_looked: tuple[int, ...] = ()  # The batches that made no file, and in which no call changed anything.
    not_done: tuple[Run, ...] = ()  # Their changing calls that never succeeded.
    wrote_code: bool = False  # While the files could not be compared.
    can_run: bool = False  # The agent was seen to have a shell, or a tool that runs programs.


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
    batch_began: Digests | None = None  # None for the first batch.
    history: History = History()
    context_began: str = ""  # A digest of the progress at that time,
    idle_contexts: int = 0  # and how many in a row have ended with none.
    agreed: Contract | None = None  # What the user last confirmed, while a new card waits.
    agreed_terms: Terms = Terms()  # As they were then.
    changed_in_planning: tuple[str, ...] = ()  # By the checks that ran then.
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
        """Format 1 had a flag in place of the state `asking`. Formats 1 and 2 kept only which commands had passed."""
        new = dict(stored)
        if new.pop("awaits_answer", False) and new["state"] == "paused":
            new["state"] = "asking"
        evidence = dict(new.get("evidence", {}))
        seen = [_old(name, "passed", fresh=False, scope=scope) for name, scope in new.pop("passed", {}).items()]
        if evidence.pop("checked", False):
            batches = new["archive"]["contract"]["batches"][new["archive"]["finished"] :]
            seen += [_old(batch.get("check", "…"), "passed") for batch in batches[:1]]
        seen += [_old(label, "failed") for label in evidence.pop("failing", {}).values()]
        return new | {"evidence": evidence | {"seen": seen}} if seen else new


def _old(command: str, outcome: str, **fields: object) -> dict[str, Any]:
    run = {"check": {"kind": "other", "tool": command}, "command": command, "outcome": outcome}
    return {"run": run | {"fault_found": True} if outcome == "failed" else run, **fields}
