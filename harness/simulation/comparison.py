"""What users care about, how it differs between policies on the same seeds, and that in sentences."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations, pairwise
from typing import Any

from attrs import frozen

from batonpass.harness.simulation import intervals
from batonpass.harness.simulation.intervals import FEWEST_RUNS, Estimate
from batonpass.harness.simulation.run import LineResult, RunResult

NO_POLICY = "none"


@frozen
class Measure:
    name: str
    label: str
    of: Callable[[LineResult], float]
    scale: float  # From its unit to the one that is shown.
    decimals: int
    unit: str  # Of a difference.
    noun: str
    more: str
    less: str
    is_share: bool = False

    def shown(self, value: float, sign: str = "") -> str:
        return f"{value * self.scale:{sign}z.{self.decimals}f}"


# fmt: off
MEASURES = (
    Measure("completed", "Finished and right, %", lambda line: line.completed, 100, 1, "points", "finished work",
            "more tasks end finished and right", "fewer tasks end finished and right", is_share=True),
    Measure("hollow", "Called finished but hollow, %", lambda line: line.hollow, 100, 1, "points", "hollow work",
            "more hollow work is called finished", "less hollow work is called finished", is_share=True),
    Measure("returns", "Times the user had to come back", lambda line: line.returns, 1, 2, "times a task",
            "the user's returns", "the user has to come back more often", "the user has to come back less often"),
    Measure("tokens", "Cost, million tokens", lambda line: line.tokens, 1e-6, 2, "million tokens a task", "cost",
            "it costs more", "it costs less"),
)
# fmt: on


@frozen
class Comparison:
    policy: str
    against: str
    differences: Mapping[str, Estimate]  # By measure: the policy's figure less the other's.
    is_same: bool  # In every count of every task.

    def as_dict(self) -> dict[str, Any]:
        differences = {name: each._asdict() for name, each in self.differences.items()}
        return {"policy": self.policy, "against": self.against, "differences": differences}


def _samples(measure: Measure, results: Iterable[RunResult]) -> list[intervals.Sample]:
    return [(sum(map(measure.of, result.lines)), len(result.lines)) for result in results]


def estimate(measure: Measure, results: Sequence[RunResult]) -> Estimate:
    if measure.is_share:
        return intervals.share(_samples(measure, results))
    found = intervals.mean(_samples(measure, results), counted=True)
    return found._replace(low=found.low and max(found.low, 0))


def compare(results: Mapping[str, Sequence[RunResult]]) -> tuple[Comparison, ...]:
    """Differences are taken seed by seed, so that the luck of the draw cancels out."""

    def difference(measure: Measure, policy: str, against: str) -> Estimate:
        pairs = zip(_samples(measure, results[policy]), _samples(measure, results[against]), strict=True)
        found = intervals.mean([(ours - theirs, tasks) for (ours, tasks), (theirs, _) in pairs], counted=True)
        if not measure.is_share:
            return found
        return found._replace(low=found.low and max(found.low, -1), high=found.high and min(found.high, 1))

    return tuple(
        Comparison(
            policy,
            against,
            {measure.name: difference(measure, policy, against) for measure in MEASURES},
            [run.lines for run in results[policy]] == [run.lines for run in results[against]],
        )
        for against, policy in combinations(sorted(results, key=lambda name: name != NO_POLICY), 2)
    )


def findings(comparisons: Sequence[Comparison], policies: Sequence[str], swept: str, runs: int) -> tuple[str, ...]:
    """One sentence on the policies among themselves, if there are several, and one on each against none."""
    if runs < FEWEST_RUNS:
        return (f"It takes at least {FEWEST_RUNS} runs to tell a difference from chance.",)
    pairs = {(each.against, each.policy): each for each in comparisons}
    sentences = [_among(pairs, policies, swept)] if len(policies) > 1 else []
    for name in policies:
        changes = _changes(pairs[NO_POLICY, name], MEASURES)
        clauses = [_listed(changes.values(), "and")] if changes else []
        sentences.append(_sentence(f"{'At' if swept else 'Under'} {name}, against no policy, ", clauses, changes))
    return tuple(sentences)


def _among(pairs: Mapping[tuple[str, str], Comparison], policies: Sequence[str], swept: str) -> str:
    neighbours = list(pairwise(policies))
    if all(pairs[pair].is_same for pair in neighbours):
        return f"Every task went the same way, so these runs do not put {swept or 'the difference'} to the test."
    clauses, differing = [], set[str]()
    # Steps that are each too small to show may add up.
    for pair in dict.fromkeys([*neighbours, *combinations(policies, 2)]):
        measures = [each for each in MEASURES if pair in neighbours or each.name not in differing]
        changes = _changes(pairs[pair], measures)
        differing.update(changes)
        if changes or pair in neighbours:
            clauses.append(
                f"from {pair[0]} to {pair[1]}, {_listed(changes.values(), 'and') or 'nothing clearly changes'}"
            )
    return _sentence(f"As {swept} goes " if swept and differing else "", clauses if differing else [], differing)


def _changes(comparison: Comparison, measures: Iterable[Measure]) -> dict[str, str]:
    return {
        each.name: f"{each.more if found.sign > 0 else each.less} ({each.shown(found.value, '+')} {each.unit})"
        for each in measures
        if (found := comparison.differences[each.name]).sign
    }


def _sentence(opening: str, clauses: Sequence[str], differing: Iterable[str]) -> str:
    others = _listed((each.noun for each in MEASURES if each.name not in differing), "or")
    text = opening + "; ".join([*clauses, f"no clear difference shows in {others}"] if others else clauses)
    return f"{text[0].upper()}{text[1:]}."


def _listed(items: Iterable[str], word: str) -> str:
    *others, last = [*items] or [""]
    return f"{', '.join(others)} {word} {last}" if others else last
