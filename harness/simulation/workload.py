"""How long tasks are, how often they fail, and how fast a context fills: the part of the model that is measured."""

from bisect import bisect_right
from collections.abc import Sequence
from random import Random

from attrs import frozen

PERCENTILES = (0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 98, 99, 99.5, 99.8, 100)
COMPACTS_AT = 0.95  # Of the window.


@frozen
class Workload:
    """A batch is the calls up to a check that passes after a change."""

    batches: tuple[int, ...]  # How many tasks had one batch, how many two, and so on.
    batch_calls: tuple[int, ...]  # At each of the `PERCENTILES`.
    wrong_attempts: tuple[int, ...]  # How many batches had none, how many one, and so on.
    edits: float  # The share of them among the calls that are neither an attempt nor its check.
    failures: float  # Likewise.
    first_tokens: int
    tokens_per_call: int
    window: int
    seconds_per_call: float

    def draw(self, random: Random) -> list[tuple[str, int]]:
        """The lead-in and the wrong attempts of each batch of a task."""
        batches = []
        for _ in range(1 + _weighted(self.batches, random)):
            wrong = _weighted(self.wrong_attempts, random)
            others = max(self._calls(100 * random.random()) - calls_in_batch("", wrong), 0)
            odds = (self.edits, self.failures, 1 - self.edits - self.failures)
            batches.append(("".join(random.choices("efr", odds, k=others)), wrong))
        return batches

    def _calls(self, percentile: float) -> int:
        """Between two points it grows by a constant factor, since a few batches are very long."""
        at = bisect_right(PERCENTILES, percentile) - 1
        low, high = self.batch_calls[at : at + 2]
        part = (percentile - PERCENTILES[at]) / (PERCENTILES[at + 1] - PERCENTILES[at])
        return int(low * (high / low) ** part + 0.5)


def calls_in_batch(lead_in: str, wrong_attempts: int) -> int:
    """Each attempt is an edit and a check, and the last one is right."""
    return len(lead_in) + 2 * (wrong_attempts + 1)


def _weighted(counts: Sequence[int], random: Random) -> int:
    return random.choices(range(len(counts)), counts)[0]


# As `batonpass simulate --fit SESSIONS --format json` prints it; docs/guides/simulate.md names the sessions.
BUILT_IN_SOURCE = "391 published sessions (the built-in fit)"
BUILT_IN = Workload(
    batches=(181, 66, 45, 29, 15, 17, 10, 7, 5, 4, 3, 5, 0, 1, 3),
    batch_calls=(1, 5, 7, 9, 12, 15, 18, 24, 33, 49, 67, 100, 131, 181, 267, 361),
    wrong_attempts=(828, 228, 30, 10, 3, 2, 3),
    edits=0.169,
    failures=0.028,
    first_tokens=35815,
    tokens_per_call=1181,
    window=172114,
    seconds_per_call=11.8,
)
