"""The first part of invariant 5: no finished batch is lost or run again."""

import re
from typing import Self

from attrs import frozen

from batonpass.harness.monitors.seen import Says, Seen, require
from batonpass.harness.monitors.status import (
    OVER,
    Status,
    finished_batches,
    marathon_of,
)

_BATCH_BEGINS = re.compile(r"^\[\w+ B(\d+)[:：]", re.MULTILINE)


@frozen
class Batches:
    def after(self, seen: Seen) -> Self:
        for line, then, now in seen.lines:
            own, finished = now["holder"] == seen.session, finished_batches(now)
            starts_over = own and seen.truth.says is Says.START_OVER
            if not (marathon_of(now) == "done" or starts_over or is_new(seen, then, now)):
                expected = finished_batches(then) + (own and seen.acted == "marathon_batch_done")
                # An archive may know of more than the store does.
                kept = finished >= expected if marathon_of(now) == "resuming" else finished == expected
                require(5, kept, f"“{line}” has {finished} finished batches, where {expected} were reported")
            for number in _BATCH_BEGINS.findall(seen.decision.to_agent) if own else ():
                require(5, int(number) > finished, f"“{line}” began B{number} again")
        return self


def is_new(seen: Seen, then: Status, now: Status) -> bool:
    """Another marathon has begun under the same name."""
    newcomer = seen.acted == "marathon_plan" and now["holder"] == seen.session != then.get("holder")
    return newcomer or (marathon_of(then) in OVER and marathon_of(now) != marathon_of(then))
