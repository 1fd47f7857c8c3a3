"""Searches one model on the real engine, with the monitors watching and with crashes."""

import time
from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import Any

from attrs import frozen

from batonpass.engine.search import Path, Played, Search, TooManyStates
from batonpass.formats.policy import overlaid
from batonpass.harness.monitors import Violation
from batonpass.harness.verification.model import Model
from batonpass.harness.verification.state import FILES, SearchState
from batonpass.machines.registry import Registry

MAX_STATES = 20_000


@frozen
class Counterexample:
    invariant: int  # 0 if the engine raised an error, or the search did not end.
    message: str
    moves: tuple[str, ...]
    events: tuple[dict[str, Any], ...]  # For `batonpass feed`.
    policy: Mapping[str, Any]  # With the small limits.
    machines: tuple[str, ...]
    files: Mapping[str, str] = FILES  # The workspace at the start.


@frozen
class Searched:
    model: str
    profile: str
    states: int
    transitions: int
    crashes: int
    depth: int
    cpu_seconds: float
    rows: frozenset[tuple[str, int]]  # Those taken, by machine and position.
    said: frozenset[tuple[str, str]]  # Each finding's rule and text.
    counterexample: Counterexample | None


class _Fault(Exception):
    def __init__(self, invariant: int, message: str, path: Path[SearchState] | None, crash_at: int = 0) -> None:
        self.invariant, self.message, self.moves = invariant, message, path.moves() if path else []
        self.crash_at = crash_at  # In the last move.


def search(model: Model, policy: Mapping[str, Any], known: Registry) -> Searched:
    """Stops at the first fault, which is one of the shortest. `known` has all that the policy speaks of."""
    began, counterexample = time.process_time(), None
    start, searching = _start(model, policy, known), _ModelSearch(model)
    try:
        searching.run(start)
    except _Fault as fault:
        events = _events(_start(model, policy, known, recorded=True), fault)
        machines = (*model.machines, *(each.name for each in start.registry.custom))
        moves = tuple(move.name for move in fault.moves)
        counterexample = Counterexample(fault.invariant, fault.message, moves, events, policy, machines)
    rows = frozenset(
        (name, position)
        for name, machine in start.book.machines.items()
        for position, branch in enumerate(machine.chart.branches)
        if branch in searching.taken
    )
    counts = len(searching.paths), searching.transitions, searching.crashes, searching.depth
    seconds, said = time.process_time() - began, frozenset(start.memory.said)
    return Searched(model.name, policy["profile"], *counts, seconds, rows, said, counterexample)


def _start(model: Model, policy: Mapping[str, Any], known: Registry, *, recorded: bool = False) -> SearchState:
    registry = Registry([*model.machines, *filter(None, [model.own])])
    # The monitors go by the policy alone, so it must say that the other machines' rules are off.
    used = {rule for protocol in registry.protocols for rule in protocol.rules}
    unused = {name: "off" for name, rule in known.rules.items() if not (rule in used or rule.fixed)}
    # They also need to be told what each move means, which nobody knows of the moves that are made up.
    return SearchState(
        registry, known.policy(overlaid(policy, {"rules": unused})), watched=not model.is_made_up, recorded=recorded
    )


class _ModelSearch(Search[SearchState]):
    def __init__(self, model: Model) -> None:
        super().__init__(model.moves, model.upsets, model.most_upsets, MAX_STATES)
        self.model = model
        self.crashes = 0
        self.taken: set[object] = set()
        self._crashed: set[object] = set()  # The kinds of transition.

    def run(self, start: SearchState) -> None:
        try:
            self.explore(start, self.model.opening)
        except TooManyStates:
            raise _Fault(0, f"the search has not ended after {MAX_STATES:,} states", self.paths[-1]) from None
        if found := self.dead_end():
            message = f"a dead end: no cooperation lets session {found.goal.who} {found.goal.what}"
            if explain := self.model.explain:
                message += f". {explain(replayed(start, found.path), replayed(start, found.last))}"
            raise _Fault(9, message, found.path)

    def play(self, state: SearchState, path: Path[SearchState]) -> Played[SearchState]:
        after, reached = _play(state, path)
        self.taken |= after.taken
        kind = path.move.name, after.verdicts, frozenset(after.taken), after.crash_points.passed
        if self.model.crashes and kind not in self._crashed:
            self._crashed.add(kind)
            self._crash(state, path, after)
        return Played(after, reached, fair=not after.capped)

    def identity(self, state: SearchState) -> Hashable:
        return self.model.identity(state) if self.model.identity else state.fingerprint(calls=self.model.limits_calls)

    def present(self, state: SearchState) -> frozenset[str]:
        return frozenset(session["id"] for session in state.seen_status["sessions"])

    def sample(self, state: SearchState, path: Path[SearchState] | None) -> None:
        try:
            state.check_replay()
        except Violation as violation:
            raise _Fault(violation.invariant, violation.message, path) from None

    def _crash(self, before: SearchState, path: Path[SearchState], unharmed: SearchState) -> None:
        """Dying anywhere in a move, and hearing the event again, must come to the same as not dying."""
        expected = unharmed.verdicts, self.identity(unharmed)
        for point in range(1, unharmed.crash_points.passed + 1):
            after = _play(before, path, point)[0]
            self.crashes += 1
            if (after.verdicts, self.identity(after)) != expected:
                raise _Fault(8, "an event that was sent again after a crash had another outcome", path, point)


def _play(before: SearchState, path: Path[SearchState], crash_at: int = 0) -> tuple[SearchState, bool]:
    after = before.branch(crash_at)
    try:
        return after, bool(path.move.play(after))
    except Violation as violation:
        raise _Fault(violation.invariant, violation.message, path, crash_at) from None
    except Exception as error:
        raise _Fault(0, f"an error was raised: {error!r}", path, crash_at) from error


def replayed(state: SearchState, path: Path[SearchState] | None) -> SearchState:
    for move in path.moves() if path else ():
        state = _play(state, Path(None, move))[0]
    return state


def _events(state: SearchState, fault: _Fault) -> tuple[dict[str, Any], ...]:
    """Play the moves again, this time writing down what is sent."""
    with suppress(_Fault):
        for number, move in enumerate(fault.moves, 1):
            state = _play(state, Path(None, move), fault.crash_at if number == len(fault.moves) else 0)[0]
    return tuple(state.events or ())
