"""All the monitors as one value."""

from typing import Protocol, Self

from attrs import frozen

from batonpass.engine.verdicts import Mode
from batonpass.formats.policy import Policy
from batonpass.harness.monitors.approvals import Confirmation, Risks
from batonpass.harness.monitors.batches import Batches
from batonpass.harness.monitors.batons import Launches, OneBaton
from batonpass.harness.monitors.gates import Gates
from batonpass.harness.monitors.headlines import Headlines
from batonpass.harness.monitors.leases import Leases
from batonpass.harness.monitors.loops import Attempts, Exclusions
from batonpass.harness.monitors.nights import Ends, Waits
from batonpass.harness.monitors.papers import Entries, Ledger
from batonpass.harness.monitors.seen import Does, Seen


class Monitor(Protocol):
    def after(self, seen: Seen) -> Self:
        """Itself one step later, or `Violation`."""


@frozen
class Monitors:
    each: tuple[Monitor, ...]

    @classmethod
    def of(cls, policy: Policy) -> Self:
        """Those that the policy lets hold: a monitor is left out if a rule it rests on is not enforced."""
        reset = policy.tables["reset"]
        resting_on: dict[Monitor, str] = {
            OneBaton(): "handoff.one-baton handoff.launch boot.fingerprint",
            Launches(policy.auto_handoff): "handoff.consent handoff.notify handoff.stale boot.fingerprint",
            Confirmation(): "marathon.confirm marathon.unconfirmed",
            Risks(): "marathon.high-risk",
            Leases(): "handoff.lock",
            Batches(): "marathon.resume",
            Gates(): "marathon.gates marathon.evidence",
            Headlines(): "marathon.gates marathon.evidence marathon.constraint",
            Attempts(reset.arming_failures, reset.expiry_calls): "reset.repeated-failure reset.difference",
            Exclusions(): "reset.progress reset.restore-first",
            Entries(): "handoff.freeze",
            Ledger(policy.tables["ledger"].path): "ledger.item ledger.corrupt",
            Waits(): "",
            Ends(): "",
        }
        relaxed = {rule for rule, mode in policy.rules.items() if mode is not Mode.ENFORCE}
        holding = (monitor for monitor, rules in resting_on.items() if relaxed.isdisjoint(rules.split()))
        return cls(() if policy.observe else tuple(holding))

    def after(self, seen: Seen) -> Self:
        """Raises `Violation`. Leave out an event that repeats an id: it is no step."""
        if seen.before is seen.after and (seen.type == "usage" or seen.truth.does is Does.READ):
            return self
        return type(self)(tuple([monitor.after(seen) for monitor in self.each]))
