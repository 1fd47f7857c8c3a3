"""Runs every policy over the same seeds."""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from batonpass.engine.errors import InputError
from batonpass.formats.policy import Profile
from batonpass.harness.simulation.agents import AGENTS
from batonpass.harness.simulation.results import NO_POLICY, Broken, Report, figures_of
from batonpass.harness.simulation.run import Run, RunResult, Setup
from batonpass.harness.simulation.traces import shrink
from batonpass.harness.simulation.view import Agent
from batonpass.harness.simulation.world import GivenPolicy
from batonpass.machines.marathon.state import MarathonSettings
from batonpass.runtime.home import PathName
from batonpass.runtime.policies import load_policy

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
) -> Report:
    """Run modelled agents and users under each policy, and under none. Run n has the seed `seed + n`.

    policies: profiles' names and policy files; or by a name of your choice, those or mappings like `batonpass.toml`.
    agents: built-in ones by name, and functions from a `View` to the next move; by default all built-in ones.
    jobs: processes. The report does not depend on it.
    """
    if runs < 1 or jobs < 1:
        raise InputError(f"{'runs' if runs < 1 else 'jobs'} must be at least 1")
    loaded, most_batches = _load(policies)
    cast = dict(map(_named, [agents] if isinstance(agents, str) else agents)) or AGENTS
    setup = Setup(cast, FAULT_ODDS * faults, most_batches, shown_seeds=range(seed, seed + TIMELINES))
    compared: dict[str, GivenPolicy | None] = {**loaded, NO_POLICY: None}
    work = [(name, number) for name in compared for number in range(seed, seed + runs)]
    results: dict[str, list[RunResult]] = {name: [] for name in compared}
    for done, ((name, _), result) in enumerate(
        zip(work, _map(partial(_run, setup, compared), work, jobs), strict=True), 1
    ):
        results[name].append(result)
        progress(done, len(work))
    violations = tuple(broken for name in loaded for broken in _violations(setup, name, loaded[name], results[name]))
    timelines = {
        _label(name, result): result.journal
        for name in loaded
        for result in sorted(results[name], key=lambda result: not result.violation)[:TIMELINES]
    }
    return Report(runs, seed, {name: figures_of(each) for name, each in results.items()}, violations, timelines)


def _load(policies: Mapping[str, GivenPolicy] | Iterable[PathName]) -> tuple[dict[str, GivenPolicy], int]:
    """Each by its name, and the number of batches that all of them allow on a card."""
    if not isinstance(policies, Mapping):
        policies = {
            os.fspath(each): each for each in ([policies] if isinstance(policies, str | os.PathLike) else policies)
        }
    if not policies or NO_POLICY in policies:
        raise InputError(f"policies must have at least one, and none that is called {NO_POLICY!r}")
    loaded, most_batches = {}, []
    for name, given in policies.items():
        loaded[name] = {"profile": given} if given in tuple(Profile) else given
        most_batches.append(load_policy(loaded[name]).policy.of(MarathonSettings).max_batches)
    return loaded, min(most_batches)


def _named(agent: str | Agent) -> tuple[str, Agent]:
    if callable(agent):
        name = getattr(agent, "__name__", type(agent).__name__)
        return name if AGENTS.get(name, agent) is agent else f"{name} (yours)", agent
    if agent not in AGENTS:
        raise InputError(f"there is no agent {agent!r}; the built-in ones are {', '.join(AGENTS)}")
    return agent, AGENTS[agent]


def _run(setup: Setup, policies: Mapping[str, GivenPolicy | None], job: tuple[str, int]) -> RunResult:
    name, seed = job
    return Run(setup, policies[name], seed).play().result()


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
