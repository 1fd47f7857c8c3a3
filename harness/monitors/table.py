"""A small mapping that can be hashed."""

from collections.abc import Iterator
from typing import Generic, Self, TypeVar

from attrs import frozen

V = TypeVar("V")


@frozen
class Table(Generic[V]):
    pairs: tuple[tuple[str, V], ...] = ()

    def get(self, key: str) -> V | None:
        return next((value for name, value in self.pairs if name == key), None)

    def put(self, key: str, value: V | None) -> Self:
        """None takes the key out."""
        if self.get(key) == value:
            return self
        others = [pair for pair in self.pairs if pair[0] != key]
        pairs = others if value is None else [*others, (key, value)]
        return type(self)(tuple(sorted(pairs, key=lambda pair: pair[0])))

    def __iter__(self) -> Iterator[tuple[str, V]]:
        return iter(self.pairs)
