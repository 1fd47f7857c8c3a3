"""Breadth first through every state that some moves can reach, then backwards from the goals.

It knows nothing of what a state is. A subclass of `Search` says how a move is played and when two states count as one.
"""

from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, NamedTuple, Self, TypeVar

from batonpass.engine.values import evolve, frozen

S = TypeVar("S")


@frozen
class Goal:
    """What must stay possible for somebody, from every state in which they are present."""

    who: str
    what: str


@frozen
class SearchMove(Generic[S]):
    name: str
    play: Callable[[S], object]
    when: Callable[[S], object] = lambda state: True
    cooperative: bool = True  # It may be part of a way to a goal.
    goal: Goal | None = None  # The one that it may reach.

    def only(self, when: Callable[[S], object]) -> Self:
        return evolve(self, when=lambda state: self.when(state) and when(state))

    def unhelpful(self) -> Self:
        return evolve(self, cooperative=False, goal=None)


@frozen(eq=False)
class Path(Generic[S]):
    """A way to a state, as a list linked backwards."""

    before: "Path[S] | None"
    move: SearchMove[S]

    def moves(self) -> list[SearchMove[S]]:
        path, moves = self, [self.move]
        while path.before:
            path = path.before
            moves.append(path.move)
        return moves[::-1]


class Played(NamedTuple, Generic[S]):
    state: S
    reached: bool = False  # The move's goal.
    fair: bool = True  # If false, the move is no part of a way to a goal this time.


class DeadEnd(NamedTuple, Generic[S]):
    goal: Goal
    path: Path[S] | None
    last: Path[S] | None  # To a state beyond it, from which every move can be undone.


class TooManyStates(Exception):
    pass


class _Visit(NamedTuple, Generic[S]):
    state: S
    number: int
    path: Path[S] | None
    upsets: int
    depth: int


def _spread(numbers: set[int], edges: defaultdict[int, set[int]]) -> set[int]:
    found, pending = set(numbers), list(numbers)
    while pending:
        fresh = edges[pending.pop()] - found
        found |= fresh
        pending += fresh
    return found


class Search(ABC, Generic[S]):
    """moves: in any order, any number of times.
    upsets: anywhere, but at most `most_upsets` on one path. No way to a goal may need one.
    """

    def __init__(
        self, moves: Sequence[SearchMove[S]], upsets: Sequence[SearchMove[S]], most_upsets: int, most_states: int
    ) -> None:
        self._moves, self._upsets, self._most_upsets, self._most_states = moves, upsets, most_upsets, most_states
        self.paths: list[Path[S] | None] = []  # The shortest to each state, in the order in which they were found.
        self.transitions = self.depth = 0
        self._numbers: dict[Hashable, int] = {}
        self._present: list[frozenset[str]] = []
        self._fewest_upsets: list[int] = []
        self._queue: deque[_Visit[S]] = deque()
        self._sources: defaultdict[int, set[int]] = defaultdict(set)  # Of the cooperative moves into each state.
        self._reaching: dict[Goal, set[int]] = {move.goal: set() for move in moves if move.goal}

    @abstractmethod
    def play(self, state: S, path: Path[S]) -> Played[S]:
        """The path's last move. `state` must stay as it is."""

    @abstractmethod
    def identity(self, state: S) -> Hashable:
        """The same for states that count as one."""

    @abstractmethod
    def present(self, state: S) -> frozenset[str]:
        """Those whose goals must be reachable from this state."""

    @abstractmethod
    def sample(self, state: S, path: Path[S] | None) -> None:
        """Called with one state of each depth, and with the last: for a check that is too slow for all."""

    def explore(self, state: S, opening: Sequence[SearchMove[S]] = ()) -> None:
        """The search begins after the opening, whose moves are passed over where they do not apply."""
        path = None
        for move in opening:
            if move.when(state):
                path = Path(path, move)
                state = self._play(state, path).state
        self._arrive(state, path, 0, 0)
        while self._queue:
            visit = self._queue.popleft()
            if visit.depth > self.depth or not self._queue:
                self.depth = visit.depth
                self.sample(visit.state, visit.path)
            for move in self._moves:
                self._try(visit, move, upset=False)
            for move in self._upsets if visit.upsets < self._most_upsets else ():
                self._try(visit, move, upset=True)

    def dead_end(self) -> DeadEnd[S] | None:
        """After `explore`: the nearest state from which no cooperative moves lead to some goal."""
        leading = {goal: _spread(reaching, self._sources) for goal, reaching in self._reaching.items()}
        for number, path in enumerate(self.paths):
            for goal, reaching in leading.items():
                if number not in reaching and goal.who in self._present[number]:
                    return DeadEnd(goal, path, self.paths[self._last_beyond(number)])
        return None

    def _last_beyond(self, number: int) -> int:
        targets: defaultdict[int, set[int]] = defaultdict(set)
        for target, sources in self._sources.items():
            for source in sources:
                targets[source].add(target)
        while beyond := _spread({number}, targets) - _spread({number}, self._sources):
            number = min(beyond)
        return number

    def _try(self, visit: _Visit[S], move: SearchMove[S], *, upset: bool) -> None:
        if not move.when(visit.state):
            return
        path = Path(visit.path, move)
        played = self._play(visit.state, path)
        number = self._arrive(played.state, path, visit.upsets + upset, visit.depth + 1)
        if move.cooperative and played.fair and not upset:
            self._sources[number].add(visit.number)
            if played.reached and move.goal:
                self._reaching[move.goal].add(visit.number)

    def _play(self, state: S, path: Path[S]) -> Played[S]:
        self.transitions += 1
        return self.play(state, path)

    def _arrive(self, state: S, path: Path[S] | None, upsets: int, depth: int) -> int:
        number = self._numbers.setdefault(self.identity(state), len(self._numbers))
        if number == len(self.paths):
            if number == self._most_states:
                raise TooManyStates
            self.paths.append(path)
            self._present.append(self.present(state))
            self._fewest_upsets.append(upsets + 1)
        if upsets < self._fewest_upsets[number]:  # With more upsets left, more can be reached from it.
            self._fewest_upsets[number] = upsets
            self._queue.append(_Visit(state, number, path, upsets, depth))
        return number
