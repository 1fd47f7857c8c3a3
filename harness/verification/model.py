"""What a search is given: some machines, and the moves that can be made on them."""

from collections.abc import Callable, Mapping
from typing import Any

from attrs import field, frozen

from batonpass.engine.machine import Protocol
from batonpass.engine.search import SearchMove
from batonpass.harness.verification.state import SearchState

Condition = Callable[[SearchState], object]
Move = SearchMove[SearchState]  # One thing that an agent, a user, a host or the clock does. True reaches its goal.


@frozen
class Model:
    name: str
    machines: tuple[str, ...]  # Those that are built in.
    moves: tuple[Move, ...]  # In any order, any number of times.
    upsets: tuple[Move, ...] = ()  # Anywhere, but only so many on one path. No way out may need one.
    most_upsets: int = 1
    opening: tuple[Move, ...] = ()  # Played before the search begins.
    profiles: tuple[str, ...] = ("balanced", "original")  # Searched when no policy is given.
    limits_calls: bool = False
    policy: Mapping[str, Any] = field(factory=dict)  # What it needs in the policy, such as a rule that is off.
    own: Protocol | None = None  # The user's, if the model is about one.
