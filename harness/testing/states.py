"""Brings a gate, a workflow or a machine of your own to each of its states."""

from typing import Any

from batonpass.engine.errors import InputError
from batonpass.engine.machine import Machine, Protocol
from batonpass.harness.check.replay import Machines, PolicyName
from batonpass.harness.verification.reaching import Runs, runs_to_states
from batonpass.machines.registry import own_rules
from batonpass.runtime.policies import Loaded, load_policy


def shortest_runs(
    name: str, *, policy: PolicyName = None, profile: str | None = None, machines: Machines = None
) -> dict[str, list[dict[str, Any]]]:
    """For each state of a gate, workflow or machine, the fewest events that bring session `a` of a new engine there.

    The other arguments are as for `Engine`. A gate's states are `waiting`, `armed` and `lifted`, as far as it has them.
    It tries the moves that `batonpass verify` makes up, and raises `InputError` for a state that those do not reach.
    """
    return runs_to_all_states(load_policy(policy, profile, machines=machines), name)


def runs_to_all_states(loaded: Loaded, name: str) -> Runs:
    named = [machine.name for machine in loaded.registry.named(name, loaded.policy)]
    owned = [(protocol, machine) for protocol, machine in own_machines(loaded) if machine.name in named]
    if not owned:
        raise InputError(f'"{name}" is built in; name a gate, a workflow or a machine of your own')
    if len(owned) > 1 and not (owned := [pair for pair in owned if pair[1].name == name]):
        raise InputError(f'"{name}" has several machines; name one of {", ".join(named)}')
    runs = runs_to_states(loaded, *owned[0])
    if missing := [state.value for state in owned[0][1].chart.states if state not in runs]:
        raise InputError(
            f'no way was found to bring "{name}" to {", ".join(missing)}; '
            "`batonpass verify` lists the rows that are never taken, and what it could not search"
        )
    return runs


def own_machines(loaded: Loaded) -> list[tuple[Protocol, Machine[Any]]]:
    protocols = (*own_rules(loaded.policy), *loaded.registry.custom)
    return [(protocol, machine) for protocol in protocols for machine in protocol.machines]
