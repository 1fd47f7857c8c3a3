"""The shortest events that bring a user's machine to each of its states, under their policy as it is."""

from collections.abc import Collection, Hashable, Sequence
from contextlib import suppress
from typing import Any

from batonpass.engine.machine import Machine, Protocol
from batonpass.engine.search import Path, Played, Search, TooManyStates
from batonpass.harness.verification.groups import OwnRules
from batonpass.harness.verification.model import Model
from batonpass.harness.verification.models.own import own_models
from batonpass.harness.verification.models.rules import RuleModels
from batonpass.harness.verification.run import MOST_ROUNDS
from batonpass.harness.verification.state import SearchState
from batonpass.machines.workflows.own import OwnRule
from batonpass.runtime.policies import Loaded

Runs = dict[str, list[dict[str, Any]]]

MOST_STATES = 2_000


def runs_to_states(loaded: Loaded, protocol: Protocol, machine: Machine[Any], own: OwnRules | None = None) -> Runs:
    """By state, in the chart's order. One that no made-up move reaches is left out."""
    found: Runs = {machine.blank.state.value: []}
    states = [state.value for state in machine.chart.states]

    def look(model: Model) -> Collection[tuple[str, str]]:
        if not (wanted := set(states) - found.keys()):
            return ()
        start, search = (
            SearchState(loaded.registry, loaded.policy, watched=False),
            _Reaching(model, machine.name, wanted),
        )
        with suppress(TooManyStates, _AllFound):
            search.explore(start, model.opening)
        found.update({state: _events(loaded, path, machine.name, state) for state, path in search.found.items()})
        return start.memory.said

    if isinstance(protocol, OwnRule):
        own = own or OwnRules(loaded.policy)
        if (rule := protocol.rules[0].name) in own.rules:
            look(RuleModels(own, own.around(rule)).free())
    else:
        said: set[tuple[str, str]] = set()
        for _ in range(MOST_ROUNDS):
            if not (fresh := set(look(own_models(protocol, loaded.policy, said)[0])) - said):
                break
            said |= fresh
        look(own_models(protocol, loaded.policy, said)[1])
    return {state: found[state] for state in states if state in found}


class _AllFound(Exception):
    pass


class _Reaching(Search[SearchState]):
    def __init__(self, model: Model, machine: str, wanted: set[str]) -> None:
        super().__init__(model.moves, (), 0, MOST_STATES)
        self._model, self._machine, self._wanted = model, machine, wanted
        self.found: dict[str, Path[SearchState]] = {}

    def play(self, state: SearchState, path: Path[SearchState]) -> Played[SearchState]:
        path.move.play(after := state.branch())
        for name in self._wanted.intersection(each.get(self._machine) for each in after.entered):
            self.found.setdefault(name, path)
        if len(self.found) == len(self._wanted):
            raise _AllFound
        return Played(after)

    def identity(self, state: SearchState) -> Hashable:
        return self._model.identity(state) if self._model.identity else state.fingerprint(calls=False)

    def present(self, state: SearchState) -> frozenset[str]:
        return frozenset()

    def sample(self, state: SearchState, path: Path[SearchState] | None) -> None:
        pass


def _events(loaded: Loaded, path: Path[SearchState], machine: str, wanted: str) -> list[dict[str, Any]]:
    """Up to the one that enters the state. They have a time only if some has to pass."""
    state = SearchState(loaded.registry, loaded.policy, watched=False, recorded=True)
    for move in path.moves():
        move.play(state)
    last = [each.get(machine) for each in state.entered].index(wanted)
    events: Sequence[dict[str, Any]] = (state.events or [])[: last + 1]
    dropped = ("id", "before", *["at"] * (events[0]["at"] == events[-1]["at"]))
    return [{name: value for name, value in event.items() if name not in dropped} for event in events]
