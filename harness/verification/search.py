"""Breadth first through every state of one model, then backwards from its goals."""

import time
from collections import defaultdict, deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from attrs import frozen

from batonpass.harness.monitors import Violation
from batonpass.harness.verification.model import Goal, Model, Move
from batonpass.harness.verification.scene import FILES, Scene
from batonpass.harness.verification.stage import Stage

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
    counterexample: Counterexample | None


class _Path(NamedTuple):
    """A way to a state, as a list linked backwards."""

    before: "_Path | None"
    move: Move
    crash_at: int = 0

    def steps(self) -> list["_Path"]:
        return [*(self.before.steps() if self.before else ()), self]


class _Fault(Exception):
    def __init__(self, invariant: int, message: str, path: _Path | None) -> None:
        self.invariant, self.message, self.path = invariant, message, path


class _Visit(NamedTuple):
    scene: Scene
    state: int
    path: _Path | None
    upsets: int
    depth: int


def search(model: Model, policy: Mapping[str, Any]) -> Searched:
    """Stops at the first fault, which is one of the shortest."""
    began, stage = time.process_time(), Stage(model.machines, policy)
    graph, counterexample = _Graph(model), None
    try:
        graph.explore(Scene(stage))
        graph.check_goals()
    except _Fault as fault:
        steps = fault.path.steps() if fault.path else []
        moves = tuple(step.move.name for step in steps)
        counterexample = Counterexample(
            fault.invariant, fault.message, moves, _events(steps, stage), policy, model.machines
        )
    rows = frozenset(
        (name, position)
        for name, machine in stage.book.machines.items()
        for position, branch in enumerate(machine.chart.branches)
        if branch in graph.taken
    )
    counts = len(graph.paths), graph.transitions, graph.crashes, graph.depth
    return Searched(model.name, policy["profile"], *counts, time.process_time() - began, rows, counterexample)


class _Graph:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.paths: list[_Path | None] = []  # The shortest to each state.
        self.transitions = self.crashes = self.depth = 0
        self.taken: set[object] = set()
        self._crashed: set[object] = set()
        self._states: dict[int, int] = {}
        self._present: list[set[str]] = []  # The sessions of each state.
        self._fewest_upsets: list[int] = []
        self._queue: deque[_Visit] = deque()
        self._leads_to: defaultdict[int, set[int]] = defaultdict(set)  # From where, by a cooperative move.
        self._reaching: dict[Goal, set[int]] = {move.goal: set() for move in model.moves if move.goal}

    def explore(self, scene: Scene) -> None:
        path = None
        for move in self.model.opening:
            if move.when(scene):  # Under a user's policy, an opening may not get as far.
                path = _Path(path, move)
                scene = self._play(scene, path)[0]
        self._arrive(scene, path, 0, 0)
        while self._queue:
            visit = self._queue.popleft()
            if visit.depth > self.depth or not self._queue:
                self.depth = visit.depth
                _check_replay(visit)
            for move in self.model.moves:
                self._try(visit, move, upset=False)
            for move in self.model.upsets if visit.upsets < self.model.most_upsets else ():
                self._try(visit, move, upset=True)

    def check_goals(self) -> None:
        for reaching in self._reaching.values():
            pending = list(reaching)
            while pending:
                fresh = self._leads_to[pending.pop()] - reaching
                reaching |= fresh
                pending += fresh
        for state, path in enumerate(self.paths):
            for goal, reaching in self._reaching.items():
                if state not in reaching and goal.session in self._present[state]:
                    raise _Fault(9, f"a dead end: no cooperation lets session {goal.session} {goal.what}", path)

    def _try(self, visit: _Visit, move: Move, *, upset: bool) -> None:
        if not move.when(visit.scene):
            return
        path = _Path(visit.path, move)
        scene, reached = self._play(visit.scene, path)
        state = self._arrive(scene, path, visit.upsets + upset, visit.depth + 1)
        if move.cooperative and not (upset or scene.capped):
            self._leads_to[state].add(visit.state)
            if reached and move.goal:
                self._reaching[move.goal].add(visit.state)

    def _play(self, before: Scene, path: _Path) -> tuple[Scene, bool]:
        scene, reached = _play(before, path)
        self.transitions += 1
        self.taken |= scene.probe.taken
        kind = path.move.name, scene.verdicts, frozenset(scene.probe.taken), scene.probe.points
        if kind not in self._crashed:
            self._crashed.add(kind)
            self._crash(before, path, scene)
        return scene, reached

    def _arrive(self, scene: Scene, path: _Path | None, upsets: int, depth: int) -> int:
        state = self._states.setdefault(scene.fingerprint(calls=self.model.limits_calls), len(self._states))
        if state == len(self.paths):
            if state == MAX_STATES:
                raise _Fault(0, f"the search has not ended after {MAX_STATES:,} states", path)
            self.paths.append(path)
            self._present.append({session["id"] for session in scene.status["sessions"]})
            self._fewest_upsets.append(upsets + 1)
        if upsets < self._fewest_upsets[state]:
            self._fewest_upsets[state] = upsets
            self._queue.append(_Visit(scene, state, path, upsets, depth))
        return state

    def _crash(self, before: Scene, path: _Path, unharmed: Scene) -> None:
        """Dying anywhere in a move, and hearing the event again, must come to the same as not dying."""
        expected = unharmed.verdicts, unharmed.fingerprint(calls=self.model.limits_calls)
        for point in range(1, unharmed.probe.points + 1):
            crashed = path._replace(crash_at=point)
            scene = _play(before, crashed)[0]
            self.crashes += 1
            if (scene.verdicts, scene.fingerprint(calls=self.model.limits_calls)) != expected:
                raise _Fault(8, "an event that was sent again after a crash had another outcome", crashed)


def _play(before: Scene, path: _Path) -> tuple[Scene, bool]:
    scene = before.branch(path.crash_at)
    try:
        return scene, bool(path.move.play(scene))
    except Violation as violation:
        raise _Fault(violation.invariant, violation.message, path) from None
    except Exception as error:
        raise _Fault(0, f"an error was raised: {error!r}", path) from error


def _check_replay(visit: _Visit) -> None:
    try:
        visit.scene.check_replay()
    except Violation as violation:
        raise _Fault(violation.invariant, violation.message, visit.path) from None


def _events(steps: list[_Path], stage: Stage) -> tuple[dict[str, Any], ...]:
    """Play the moves again, this time writing down what is sent."""
    scene = Scene(stage, recorded=True)
    events = scene.events
    with suppress(_Fault):
        for step in steps:
            scene = _play(scene, step)[0]
    return tuple(events or ())
