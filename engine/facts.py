"""What a rule needs to know of the world. A fact is never fetched while the store is locked."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from batonpass.engine.codec import Tagged, converter
from batonpass.engine.values import frozen
from batonpass.engine.workspace import EffectContext

T = TypeVar("T")

MAX_ROUNDS = 200
_LACKING: Any = object()


class AnyFact(Tagged):
    """The stored base of facts. `Fact` itself cannot be, because it is generic."""

    __slots__ = ()
    answer: ClassVar[Any]  # The type of what `fetch` returns, for the journal.


class Fact(AnyFact, Generic[T]):
    """A frozen question about the world. Its answer is None where it cannot be known, as in a recording."""

    __slots__ = ()

    def fetch(self, context: EffectContext) -> T | None:
        """Look at the world, and return the answer, or None if it cannot be known."""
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


class LiveAnswers(dict[Fact[Any], Any]):
    """The facts of one event. Where the store can pause, they grow while the decision waits."""

    pause: Callable[[Callable[[], object]], bool] | None = None  # Of the present transaction.
    given_up = False  # That transaction may not commit.
    _rounds = 0
    _error: Exception | None = None

    def __init__(self, context: EffectContext, payload: Mapping[str, Any]) -> None:
        self._context, self._payload = context, payload

    def supply(self, facts: list[Fact[Any]]) -> bool:
        """Says whether the decision may go on."""
        if self.pause and not self.given_up:
            self.given_up = not self.pause(partial(self._fetch, facts)) or self._error is not None
            return not self.given_up
        return False

    def fetch(self, facts: Iterable[Fact[Any]]) -> None:
        """Between two transactions."""
        if self._error is None:
            self._fetch(facts)
        if self._error is not None:
            raise self._error

    def _fetch(self, facts: Iterable[Fact[Any]]) -> None:
        """An error is kept for later, so that no guard takes it for its own."""
        context = self._context.with_payload(self._payload)
        self._rounds += 1
        try:
            if self._rounds > MAX_ROUNDS:
                raise RuntimeError(f"no decision after {MAX_ROUNDS} rounds of facts")
            for fact in facts:
                if fact not in self:
                    self[fact] = fact.fetch(context)
        except Exception as error:
            self._error = error


class Facts:
    __slots__ = ("_answers", "unknowns")

    def __init__(self, answers: Mapping[Fact[Any], Any]) -> None:
        self._answers = answers
        self.unknowns = 0  # How often a rule had to do without an answer.

    def __getitem__(self, fact: Fact[T]) -> T | None:
        answer: T | None = self._answers.get(fact, _LACKING)
        if answer is _LACKING:
            self._need([fact])
            answer = self._answers[fact]
        self.unknowns += answer is None
        return answer

    def each(self, facts: Iterable[Fact[T]]) -> list[T | None]:
        """Several facts in one round trip."""
        wanted = list(facts)
        if missing := [fact for fact in wanted if fact not in self._answers]:
            self._need(missing)
        return [self[fact] for fact in wanted]

    def _need(self, missing: list[Fact[Any]]) -> None:
        if not (isinstance(self._answers, LiveAnswers) and self._answers.supply(missing)):
            raise Need(missing)
