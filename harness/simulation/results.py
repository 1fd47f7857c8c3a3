"""What many runs add up to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from attrs import frozen

from batonpass.engine.text import digest
from batonpass.harness.simulation import cost
from batonpass.harness.simulation.comparison import MEASURES, Comparison, estimate
from batonpass.harness.simulation.fitting import Fit
from batonpass.harness.simulation.run import LineResult, RunResult
from batonpass.harness.simulation.traces import Shrunk, trace_of

CAVEAT = (
    "Agents and users are modelled, not real. The figures compare policies under that model, and promise no savings."
)


@frozen
class Broken:
    """A run that broke an invariant. The first for each policy and invariant is shrunk."""

    policy: str  # The name of the policy.
    seed: int  # `simulate(1, seed)` with the same options runs it again.
    invariant: int  # The number of the promise that was broken.
    message: str  # What happened.
    shrunk: Shrunk | None

    def __str__(self) -> str:
        short = f" (shrunk to {len(self.shrunk.steps)} steps)" if self.shrunk else ""
        return f"{self.policy}, seed {self.seed}: invariant {self.invariant}: {self.message}{short}."

    def as_dict(self) -> dict[str, Any]:
        return {
            "policy": self.policy,
            "seed": self.seed,
            "invariant": self.invariant,
            "message": self.message,
            "trace": trace_of(self.shrunk) if self.shrunk else None,
        }


@frozen
class Report:
    """The outcome of `simulate`."""

    runs: int  # How many there were under each policy.
    seed: int  # That of the first run.
    policies: dict[str, dict[str, Any]]  # The figures of each policy by its name. `none` is without batonpass.
    violations: tuple[Broken, ...]  # The runs that broke one of the engine's promises.
    timelines: dict[str, list[dict[str, Any]]]  # The journals of a few runs.
    comparisons: tuple[Comparison, ...]  # Of each policy with `none`, and with each before it.
    findings: tuple[str, ...]  # What differs and what does not, in sentences.
    fit: Fit  # The task lengths, context growth and failure rates that were used.
    swept: str = ""  # The setting, if each policy is one of its values.

    @property
    def digest(self) -> str:
        """A hash of all decisions. It is the same for the same seed, options and version."""
        return digest(*(figures["digest"] for figures in self.policies.values()))

    def as_dict(self) -> dict[str, Any]:
        """As `batonpass simulate --format json` prints it."""
        return {
            "note": CAVEAT,
            "runs": self.runs,
            "seed": self.seed,
            "digest": self.digest,
            "violations": [broken.as_dict() for broken in self.violations],
            "policies": self.policies,
            "sweep": self.swept or None,
            "findings": list(self.findings),
            "comparisons": [each.as_dict() for each in self.comparisons],
            "fit": self.fit.as_dict(),
            "cost_model": {"measured_runs": len(cost.MEASURED), "rate": cost.MODEL.rate, **cost.accuracy()},
        }


def figures_of(results: Sequence[RunResult]) -> dict[str, Any]:
    lines = [line for result in results for line in result.lines]
    agents = sorted({line.agent for line in lines})
    return {
        **_totals(lines),
        "estimates": {measure.name: estimate(measure, results)._asdict() for measure in MEASURES},
        "agents": {agent: _totals([line for line in lines if line.agent == agent]) for agent in agents},
        "events": sum(result.events for result in results),
        "faults": _summed(result.faults for result in results),
        "reached": _summed(result.reached for result in results),
        "digest": digest(*(result.digest for result in results)),
    }


def _totals(lines: Sequence[LineResult]) -> dict[str, Any]:
    return {
        "lines": len(lines),
        "completed": sum(line.completed for line in lines),
        "hollow": sum(line.hollow for line in lines),
        "returns": sum(line.returns for line in lines),
        "tokens": sum(line.tokens for line in lines),
        "sessions": sum(line.sessions for line in lines),
        "user_messages": sum(line.messages for line in lines),
        "calls": sum(line.calls for line in lines),
        "credits": round(sum(line.credits for line in lines), 2),
        "refusals": _summed(line.refusals for line in lines),
        "lapses": _summed(line.lapses for line in lines),
        "endings": _summed(line.endings for line in lines),
    }


def _summed(counts: Iterable[Iterable[str]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for each in counts:
        total.update(each)
    return dict(sorted(total.items()))
