"""What a search is given: some machines, and the moves that can be made on them."""

from collections.abc import Callable, Mapping
from typing import Any

from attrs import evolve, field, frozen

from batonpass.harness.verification.scene import Scene

Condition = Callable[[Scene], object]


@frozen
class Goal:
    """What must stay possible for a session, from every state in which it is there."""

    session: str
    what: str


@frozen
class Move:
    """One thing that an agent, a user, a host or the clock does."""

    name: str
    play: Callable[[Scene], object]
    when: Condition = lambda scene: True
    cooperative: bool = True  # It may be part of a way out.
    goal: Goal | None = None  # It is reached when `play` answers true.

    def only(self, when: Condition) -> "Move":
        return evolve(self, when=lambda scene: self.when(scene) and when(scene))

    def unhelpful(self) -> "Move":
        return evolve(self, cooperative=False, goal=None)


@frozen
class Model:
    name: str
    machines: tuple[str, ...]
    moves: tuple[Move, ...]  # In any order, any number of times.
    upsets: tuple[Move, ...] = ()  # Anywhere, but only so many on one path. No way out may need one.
    most_upsets: int = 1
    opening: tuple[Move, ...] = ()  # Played before the search begins.
    profiles: tuple[str, ...] = ("balanced", "original")  # Searched when no policy is given.
    limits_calls: bool = False
    policy: Mapping[str, Any] = field(factory=dict)  # What it needs in the policy, such as a rule that is off.
