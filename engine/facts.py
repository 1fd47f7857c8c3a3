"""What a rule needs to know of the world. A decision that lacks a fact is made again once it is fetched."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Generic, TypeVar

from batonpass.engine.codec import Tagged, converter
from batonpass.engine.values import frozen
from batonpass.engine.workspace import EffectContext

T = TypeVar("T")


class AnyFact(Tagged):
    """The stored base of facts. `Fact` itself cannot be, because it is generic."""

    __slots__ = ()
    answer: ClassVar[Any]  # The type of what `fetch` returns, for the journal.


class Fact(AnyFact, Generic[T]):
    """A frozen question about the world. Its answer is None where it cannot be known, as in a recording."""

    __slots__ = ()

    def fetch(self, context: EffectContext) -> T | None:
        raise NotImplementedError


class Need(Exception):
    """The decision cannot be made without these facts."""

    def __init__(self, facts: Iterable[Fact[Any]]) -> None:
        self.facts = tuple(facts)


@frozen
class Observation:
    fact: AnyFact
    answer: Any = None


def _structure_observation(data: dict[str, Any], _: type) -> Observation:
    fact, answer = converter.structure(data["fact"], AnyFact), data.get("answer")
    known = answer is not None and isinstance(fact, AnyFact)
    return Observation(fact, converter.structure(answer, fact.answer) if known else answer)


converter.register_structure_hook(Observation, _structure_observation)


class Facts:
    __slots__ = ("_answers", "unknowns")

    def __init__(self, answers: Mapping[Fact[Any], Any]) -> None:
        self._answers = answers
        self.unknowns = 0  # How often a rule had to do without an answer.

    def __getitem__(self, fact: Fact[T]) -> T | None:
        try:
            answer: T | None = self._answers[fact]
        except KeyError:
            raise Need([fact]) from None
        self.unknowns += answer is None
        return answer

    def each(self, facts: Iterable[Fact[T]]) -> list[T | None]:
        """Several facts in one round trip."""
        wanted = list(facts)
        if missing := [fact for fact in wanted if fact not in self._answers]:
            raise Need(missing)
        return [self[fact] for fact in wanted]
