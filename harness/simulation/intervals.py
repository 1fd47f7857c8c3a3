"""95% confidence intervals for a figure per task. The tasks of one run affect each other, so runs are the samples."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

FEWEST_RUNS = 5
_Z = NormalDist().inv_cdf(0.975)

Sample = tuple[float, int]  # The sum over a run's tasks, and their number.


class Estimate(NamedTuple):
    value: float
    low: float | None = None  # None with too few runs.
    high: float | None = None

    @property
    def sign(self) -> int:
        """0 unless the whole interval lies on one side of zero."""
        return 0 if self.low is None or self.high is None else (self.low > 0) - (self.high < 0)


def mean(samples: Sequence[Sample], *, counted: bool) -> Estimate:
    """Student's interval. What is `counted` gets half an event more each way, so that seeing none is no certainty."""
    value, error = _ratio(samples, extra=counted)
    if len(samples) < FEWEST_RUNS:
        return Estimate(value)
    margin = _student(len(samples) - 1) * error
    return Estimate(value, value - margin, value + margin)


def share(samples: Sequence[Sample]) -> Estimate:
    """Wilson's interval, for as many independent tasks as would vary so much."""
    value, error = _ratio(samples, extra=False)
    if len(samples) < FEWEST_RUNS:
        return Estimate(value)
    tasks = min(value * (1 - value) / error**2, sum(count for _, count in samples)) if error else len(samples)
    weight = _Z**2 / tasks
    centre, margin = value + weight / 2, sqrt(weight * value * (1 - value) + weight**2 / 4)
    return Estimate(value, max((centre - margin) / (1 + weight), 0), min((centre + margin) / (1 + weight), 1))


def _ratio(samples: Sequence[Sample], *, extra: bool) -> tuple[float, float]:
    """And its standard error."""
    runs, tasks = len(samples), sum(count for _, count in samples)
    value = sum(total for total, _ in samples) / tasks
    squares = sum((total - value * count) ** 2 for total, count in samples) + extra
    return value, sqrt(squares * runs / max(runs - 1, 1)) / tasks


def _student(freedom: int) -> float:
    """The Cornish-Fisher series, within 0.01 from four degrees of freedom on."""
    z = _Z
    terms = ((z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384)
    return z + sum(term / freedom**power for power, term in enumerate(terms, 1))
