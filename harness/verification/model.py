"""What a search is given: some machines, and the moves that can be made on them."""

from collections.abc import Callable, Hashable, Mapping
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
    rules: tuple[str, ...] = ()  # The policy's gates and workflows that it is about.
    identity: Callable[[SearchState], Hashable] | None = None  # In place of the usual abstraction.
    # More words on a dead end, from its first state and from one that it ends in.
    explain: Callable[[SearchState, SearchState], str] | None = None
    crashes: bool = True

    @property
    def is_made_up(self) -> bool:
        return bool(self.own or self.rules)
