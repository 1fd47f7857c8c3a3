"""What a context costs in credits, fitted to eight measured runs.

They are one user's unattended sessions on one host and one day (2026-09-16), in that host's credits.
"""

from collections.abc import Sequence
from statistics import fmean, geometric_mean
from typing import NamedTuple

from attrs import frozen


class Measured(NamedTuple):
    tokens: int  # The context's size at the end.
    calls: int
    credits: float


MEASURED = (
    Measured(200_013, 54, 13.82),
    Measured(168_040, 37, 10.05),
    Measured(141_401, 31, 8.93),
    Measured(87_177, 20, 1.93),
    Measured(64_876, 15, 1.66),
    Measured(82_712, 12, 1.20),
    Measured(63_147, 16, 1.18),
    Measured(56_422, 11, 0.82),
)


@frozen
class CostModel:
    """A context costs rate × calls × its final size. Eight points bear no more than that one parameter."""

    rate: float

    def credits(self, calls: int, tokens: int) -> float:
        return self.rate * calls * tokens

    def error(self, run: Measured) -> float:
        return abs(self.credits(run.calls, run.tokens) / run.credits - 1)


def fit(runs: Sequence[Measured]) -> CostModel:
    """The rate is by least squares on logarithms, so that a small run weighs as much as a large one."""
    return CostModel(geometric_mean(run.credits / (run.calls * run.tokens) for run in runs))


def accuracy(runs: Sequence[Measured] = MEASURED) -> dict[str, float]:
    """Relative errors on the runs themselves, and on each when it is left out of the fit."""
    fitted = [fit(runs).error(run) for run in runs]
    left_out = [fit([*runs[:at], *runs[at + 1 :]]).error(run) for at, run in enumerate(runs)]
    return {
        "mean_error": fmean(fitted),
        "worst_error": max(fitted),
        "mean_error_left_out": fmean(left_out),
        "worst_error_left_out": max(left_out),
    }


MODEL = fit(MEASURED)
