"""Invariant 4: no two sessions hold overlapping leases."""

from itertools import combinations, product
from typing import Self

from attrs import frozen

from batonpass.harness.monitors.approvals import CHANGES
from batonpass.harness.monitors.seen import Seen, require
from batonpass.harness.monitors.status import (
    overlap,
    within,
)


@frozen
class Leases:
    def after(self, seen: Seen) -> Self:
        leases = seen.after["leases"]
        for one, other in combinations(leases, 2):
            apart = one["session"] == other["session"] or not overlap(one["domains"], other["domains"])
            require(4, apart, f"the leases of “{one['line']}” and “{other['line']}” overlap")
        if seen.passed and seen.truth.does in CHANGES:
            for lease, path in product(leases, seen.truth.paths):
                theirs = lease["session"] != seen.session and within(lease["domains"], path)
                require(4, not theirs, f"a write to {path} was allowed under the lease of “{lease['line']}”")
        return self
