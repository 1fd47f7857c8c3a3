"""Runs every policy over the same seeds."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from batonpass.engine.errors import InputError
from batonpass.harness.simulation.agents import AGENTS
from batonpass.harness.simulation.comparison import NO_POLICY, compare, findings
from batonpass.harness.simulation.fitting import Fit
from batonpass.harness.simulation.policies import named_policies
from batonpass.harness.simulation.results import Broken, Report, figures_of
from batonpass.harness.simulation.run import Run, RunResult, Setup
from batonpass.harness.simulation.traces import shrink
from batonpass.harness.simulation.view import Agent
from batonpass.harness.simulation.world import GivenPolicy, load
from batonpass.machines.marathon.state import MarathonSettings
from batonpass.runtime.home import PathName

FAULT_ODDS = 0.1
TIMELINES = 3  # For each policy.
RUNS_PER_PARCEL = 10


def simulate(
    runs: int = 100,
    seed: int = 0,
    *,
    policies: Mapping[str, GivenPolicy] | Iterable[PathName] = ("balanced",),
    agents: Iterable[str | Agent] = (),
    faults: bool = True,
    jobs: int = 1,
    progress: Callable[[int, int], object] = lambda done, total: None,
    fit: Fit | None = None,
    sweep: Mapping[str, Iterable[object]] | None = None,
) -> Report:
    """Run modelled agents and users under each policy, and under none. Run n has the seed `seed + n`.

    policies: profiles' names and policy files; or by a name of your choice, those or mappings like `batonpass.toml`.
    agents: built-in ones by name, and functions from a `View` to the next move; by default all built-in ones.
    jobs: processes. The report does not depend on it.
    fit: what the function `fit` made of your recordings; by default the built-in one.
    sweep: one setting of one policy, with the values to compare, as in `{"marathon.calls_per_batch": [25, 60]}`.
    """
    if runs < 1 or jobs < 1:
        raise InputError(f"{'runs' if runs < 1 else 'jobs'} must be at least 1")
    fit, loaded = fit or Fit(), named_policies(policies, sweep)
    cast = dict(map(_named, [agents] if isinstance(agents, str) else agents)) or AGENTS
    compared: dict[str, tuple[Setup, GivenPolicy | None]] = {}
    for name, policy in loaded.items():
        most_batches = load(policy).policy.of(MarathonSettings).max_batches
        setup = Setup(cast, FAULT_ODDS * faults, most_batches, fit.workload, range(seed, seed + TIMELINES))
        compared[name] = setup, policy
    compared[NO_POLICY] = next(iter(compared.values()))[0], None
    work = [(name, number) for name in compared for number in range(seed, seed + runs)]
    results: dict[str, list[RunResult]] = {name: [] for name in compared}
    for done, ((name, _), result) in enumerate(zip(work, _map(partial(_run, compared), work, jobs), strict=True), 1):
        results[name].append(result)
        progress(done, len(work))
    violations = (each for name in loaded for each in _violations(compared[name][0], name, loaded[name], results[name]))
    timelines = {
        _label(name, result): result.journal
        for name in loaded
        for result in sorted(results[name], key=lambda result: not result.violation)[:TIMELINES]
    }
    figures, swept = {name: figures_of(each) for name, each in results.items()}, next(iter(sweep or ()), "")
    comparisons = compare(results)
    sentences = findings(comparisons, list(loaded), swept, runs)
    return Report(runs, seed, figures, tuple(violations), timelines, comparisons, sentences, fit, swept)


def _named(agent: str | Agent) -> tuple[str, Agent]:
    if callable(agent):
        name = getattr(agent, "__name__", type(agent).__name__)
        return name if AGENTS.get(name, agent) is agent else f"{name} (yours)", agent
    if agent not in AGENTS:
        raise InputError(f"there is no agent {agent!r}; the built-in ones are {', '.join(AGENTS)}")
    return agent, AGENTS[agent]


def _run(compared: Mapping[str, tuple[Setup, GivenPolicy | None]], job: tuple[str, int]) -> RunResult:
    name, seed = job
    return Run(*compared[name], seed).play().result()


def _map(run: Callable[[tuple[str, int]], RunResult], work: list[tuple[str, int]], jobs: int) -> Iterator[RunResult]:
    if jobs == 1:
        yield from map(run, work)
        return
    try:
        pickle.dumps(run)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(f"with several jobs, an agent must be defined at the top of a module: {error}") from error
    with ProcessPoolExecutor(min(jobs, len(work) // RUNS_PER_PARCEL + 1)) as pool:
        yield from pool.map(run, work, chunksize=RUNS_PER_PARCEL)


def _label(policy: str, result: RunResult) -> str:
    agents = ", ".join(line.agent for line in result.lines)
    broke = f": broke invariant {result.violation[0]}" if result.violation else ""
    return f"{policy}, seed {result.seed} ({agents}){broke}"


def _violations(setup: Setup, name: str, policy: GivenPolicy, results: list[RunResult]) -> Iterator[Broken]:
    shrunk: set[int] = set()
    for result in results:
        if result.violation:
            invariant, message = result.violation
            again = None if invariant in shrunk else Run(setup, policy, result.seed).play()
            shrunk.add(invariant)
            # An agent with a randomness of its own may not fail twice.
            yield Broken(name, result.seed, invariant, message, shrink(again) if again and again.violation else None)
