"""What the monitors remember things in: values that can be hashed, and that stay the same object while unchanged."""

from collections.abc import Iterator
from typing import Any, Generic, Self, TypeVar

from attrs import evolve, frozen

V = TypeVar("V")


def updated(value: V, **changes: Any) -> V:
    """As `evolve`, but most steps change nothing, and then it costs next to nothing."""
    for name, new in changes.items():
        if getattr(value, name) is not new:
            return evolve(value, **changes)  # type: ignore[misc]  # Any attrs class.
    return value


@frozen
class Table(Generic[V]):
    pairs: tuple[tuple[str, V], ...] = ()

    def get(self, key: str) -> V | None:
        for name, value in self.pairs:
            if name == key:
                return value
        return None

    def put(self, key: str, value: V | None) -> Self:
        """None takes the key out."""
        if self.get(key) == value:
            return self
        others = [pair for pair in self.pairs if pair[0] != key]
        pairs = others if value is None else [*others, (key, value)]
        return type(self)(tuple(sorted(pairs, key=lambda pair: pair[0])))

    def __iter__(self) -> Iterator[tuple[str, V]]:
        return iter(self.pairs)
