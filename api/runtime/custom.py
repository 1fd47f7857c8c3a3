"""The facts, effects and events that an application defines. Their mistakes are named before they can be stored."""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, Self, TypeVar, get_args

import attrs

from batonpass.engine import effects, events, facts
from batonpass.engine.codec import Record
from batonpass.engine.errors import StoreError

T = TypeVar("T")


class _Stored:
    """A class is decorated after it is made, so that can be checked only when it is first used."""

    __slots__ = ()

    def __new__(cls, *_: Any, **__: Any) -> Self:
        _prepare(cls)  # type: ignore[arg-type]
        return super().__new__(cls)

    @classmethod
    def tag(cls) -> str:
        """With its module, so that it is never stored under the name of one of ours."""
        return f"{cls.__module__}.{cls.__name__}"


class Event(_Stored, events.Event):
    """The outcome of an effect: a frozen class that rows can hear."""

    __slots__ = ()


class Fact(_Stored, facts.Fact[T]):
    """A question about the world, which a guard or a step asks as `turn.facts[question]`.

    Make a frozen subclass with `fetch`, and give the answer's type as in `Fact[int]`. The answer goes into the
    journal, and is None if it cannot be known. To get it, the engine stops the decision with an exception and then
    decides again, so do not ask inside `try … except Exception`.
    """

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        _check_method(cls, "fetch", facts.Fact.fetch)
        if "answer" in inspect.get_annotations(cls) and "ClassVar" not in str(inspect.get_annotations(cls)["answer"]):
            raise TypeError(f"{cls.__name__} cannot have a field named answer: that is the type of what fetch returns")
        given = [kind for base in vars(cls).get("__orig_bases__", ()) for kind in get_args(base)]
        if given and "answer" not in vars(cls):
            cls.answer = given[0]
        if not hasattr(cls, "answer") or inspect.isfunction(cls.answer):
            raise TypeError(f"{cls.__name__} must say what its fetch returns, as in class {cls.__name__}(Fact[int])")


class Effect(_Stored, effects.Effect):
    """A change to the world, which a step orders with `turn.perform`. Make a frozen subclass with `run`.

    It is saved with the decision and run afterwards, and again after a crash, so running it twice must do no harm. If
    it raises, the user is told, and it is tried three times in all.
    """

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        _check_method(cls, "run", effects.Effect.run)


def _check_method(kind: type, name: str, missing: object) -> None:
    method = getattr(kind, name)
    try:
        inspect.signature(method).bind("self", "context")
    except TypeError:
        method = missing
    if method is missing or inspect.iscoroutinefunction(method):
        raise TypeError(f"{kind.__name__} needs a method {name}(self, context), and not an async one")


@cache
def _prepare(kind: Any) -> None:
    if "__attrs_attrs__" not in vars(kind) or kind.__setattr__ is object.__setattr__ or not kind.__hash__:
        raise TypeError(f"{kind.__name__} must be decorated with attrs.frozen")
    for field in attrs.fields(kind):
        if issubclass(kind, Fact) and getattr(field.type, "__origin__", field.type) in (list, dict, set):
            raise TypeError(f"the field {field.name} of {kind.__name__} must be hashable: use a tuple")
    if issubclass(kind, Fact):
        kind.fetch = _checking(kind.fetch, _answer)
    elif issubclass(kind, Effect):
        kind.run = _checking(kind.run, _outcome)


def _checking(method: Callable[[Any, Any], Any], check: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    @wraps(method)
    def checked(self: Any, context: Any) -> Any:
        result = method(self, context)
        return None if result is None else check(self, result)

    return checked


def _answer(fact: Fact[Any], answer: Any) -> Any:
    """A replay reads the answer from the journal, and must find the same."""
    try:
        if Record(text=Record(answer).text).load(fact.answer) == answer:
            return answer
    except (StoreError, TypeError):
        pass
    wanted = fact.answer.__name__ if isinstance(fact.answer, type) else fact.answer
    raise TypeError(f"{type(fact).__name__}.fetch must return {wanted} or None, not this {type(answer).__name__}")


def _outcome(effect: Effect, outcome: object) -> object:
    if not isinstance(outcome, events.Event):
        raise TypeError(f"{type(effect).__name__}.run must return an Event or None, not {type(outcome).__name__}")
    return outcome
