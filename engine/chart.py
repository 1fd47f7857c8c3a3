"""A machine's table of transitions and gates.

A transition, written with `row`, moves: in these states, on this event, when the guard holds, go there and do that.
The first row that holds is taken, and an event with no row is ignored. Where the target depends on what the row's
steps have done, it is a `choice`. A `gate` only judges: it denies, asks or warns, and changes nothing.

Guards and steps all take `(value, event, turn)`. A guard may answer with a `Text`: "yes, and this is why".
"""

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from enum import StrEnum
from types import FunctionType
from typing import Any, Generic, TypeAlias, TypeVar

from batonpass.engine.late import LateFunction
from batonpass.engine.text import Text
from batonpass.engine.values import frozen
from batonpass.engine.verdicts import Verdict

V = TypeVar("V")
E = TypeVar("E")
Guard: TypeAlias = Callable[[V, E, Any], Text | bool | None]
Update: TypeAlias = Callable[[V, E, Any], V | None]  # Returns the new value, or None to keep it.
States: TypeAlias = StrEnum | Collection[StrEnum]
Target: TypeAlias = "StrEnum | Choice[V] | None"  # None stays.
Steps: TypeAlias = "Update[V, E] | Step[V] | tuple[Update[V, E] | Step[V], ...]"


class Automatic:
    """Stands in the table for the event of a transition that needs none."""


@frozen(eq=False)
class Step(Generic[V]):
    update: Update[V, Any]
    when: Guard[V, Any] | None = None
    because: str = ""


@frozen(eq=False)
class Branch(Generic[V]):
    to: "Target[V]"
    when: Guard[V, Any] | None
    steps: tuple[Step[V], ...]
    because: str
    label: str
    minor: bool

    @property
    def name(self) -> str:
        condition = f"[{getattr(self.when, '__name__', 'guard')}] " if self.when else ""
        return f"{condition}-> {'(choice)' if isinstance(self.to, Choice) else self.to or '(stays)'}"

    def routes(self) -> Iterator[tuple["Branch[V]", ...]]:
        """Each way from here, through any choices, to a branch that ends."""
        if isinstance(self.to, Choice):
            yield from ((self, *route) for later in self.to.branches for route in later.routes())
        else:
            yield (self,)


@frozen(eq=False)
class Choice(Generic[V]):
    branches: tuple[Branch[V], ...]  # The last has no condition.


@frozen(eq=False)
class Transition(Generic[V]):
    sources: tuple[StrEnum, ...]
    event: type
    branch: Branch[V]

    @property
    def name(self) -> str:
        return f"{'|'.join(self.sources)}: {self.event.__name__} {self.branch.name}"


@frozen(eq=False)
class Gate(Generic[V]):
    rule: str
    states: tuple[StrEnum, ...]
    event: type
    verdict: Verdict
    when: Guard[V, Any]
    saying: Text | None
    always: bool  # What it refuses is impossible, so no mode lets it through.
    label: str = ""


def row(
    states: States,
    event: type[E],
    *,
    to: "Target[V]" = None,
    when: Guard[V, E] | None = None,
    then: "Steps[V, E] | None" = None,
    because: str = "",
    label: str = "",
    minor: bool = False,
) -> Transition[V]:
    """A line of a `Chart`: in one of these states, on an event of this class, move to another state.

    Guards and steps take `(value, event, turn)`. They may run several times for one event, so they must not look at
    the world or change it: use a `Fact` or an `Effect`.

    to: a state or a `choice`. With None the machine stays.
    when: a guard. The row is taken only if it holds.
    then: a step, or a tuple of them. Each returns the new value, or None to keep it. They run after the move to a
        state, and before a choice is made.
    because: a rule's name. The row is passed over when that rule is off.
    label: names the row in diagrams.
    minor: it is drawn only when all rows are asked for.
    """
    return Transition(_each(states), event, branch(when, to, then=then, because=because, label=label, minor=minor))


def whenever(
    states: States,
    when: Guard[V, Any],
    *,
    to: StrEnum,
    then: "Steps[V, Any] | None" = None,
    because: str = "",
    label: str = "",
) -> Transition[V]:
    """A row without an event. It is tried once after each of the machine's other transitions."""
    return Transition(_each(states), Automatic, branch(when, to, then=then, because=because, label=label))


def choice(
    *branches: "Branch[V] | tuple[Guard[V, Any], Target[V]]", otherwise: "Branch[V] | Target[V]" = None
) -> Choice[V]:
    """A target that depends on what a row's steps have done: the first branch whose guard holds, else `otherwise`.

    A pair `(guard, target)` is a `branch` without steps.
    """
    last = otherwise if isinstance(otherwise, Branch) else branch(to=otherwise)
    given = [each if isinstance(each, Branch) else branch(*each) for each in branches]
    if last.when or last.because:
        raise ValueError("otherwise is the branch that always holds, so it takes neither a guard nor a rule")
    if not all(each.when or each.because for each in given):
        raise ValueError("a branch without a guard or a rule hides those after it; give it as otherwise")
    return Choice((*given, last))


def branch(
    when: Guard[V, Any] | None = None,
    to: "Target[V]" = None,
    *,
    then: "Steps[V, Any] | None" = None,
    because: str = "",
    label: str = "",
    minor: bool = False,
) -> Branch[V]:
    """One way out of a `choice`. Its parts mean what they do in a `row`."""
    given = () if then is None else then if isinstance(then, tuple) else (then,)
    steps = tuple(each if isinstance(each, Step) else step(each) for each in given)
    return Branch(to, None if when is None else _checked(when), steps, because, label, minor)


def step(update: Update[V, Any], *, when: Guard[V, Any] | None = None, because: str = "") -> Step[V]:
    """A step that is left out when its guard fails or its rule is off, while its row is taken all the same."""
    return Step(_checked(update), None if when is None else _checked(when), because)


def gate(
    rule: str,
    states: States,
    event: type[E],
    *,
    denies: Guard[V, E] | None = None,
    asks: Guard[V, E] | None = None,
    warns: Guard[V, E] | None = None,
    saying: Text | None = None,
    always: bool = False,
    label: str = "",
) -> Gate[V]:
    """A line of a `Chart` that judges an event in these states, under the `Rule` of that name. It changes nothing.

    Put it on `Call`, `Stop` or an action: a signal, such as `Ran`, cannot be refused.

    denies, asks, warns: give one of them, a guard that takes `(value, event, turn)`. To object, it returns True or a
        `Text`.
    saying: the message of a guard that returns only True.
    always: what it refuses is impossible, so no mode of the rule lets it through.
    label: is drawn as a note beside its states.
    """
    choices = {Verdict.DENY: denies, Verdict.ASK: asks, Verdict.WARN: warns}
    given = [(verdict, _checked(guard)) for verdict, guard in choices.items() if guard]
    if len(given) != 1:
        raise ValueError(f"the gate of {rule} needs exactly one of denies, asks and warns")
    return Gate(rule, _each(states), event, *given[0], saying, always, label)


def ever(_value: object, _event: object, _turn: object) -> bool:
    """The guard of a gate that holds for every event of its kind."""
    return True


class Chart(Generic[V]):
    """A machine's table: an enum of its states, then its rows and gates.

    It fails when it is built if a state is misspelt or unreachable, a row is hidden by an earlier one, or a guard has
    the wrong shape. `shown_as` maps a state to the one whose name decisions give for it.
    """

    def __init__(
        self, states: type[StrEnum], *table: Transition[V] | Gate[V], shown_as: Mapping[Any, StrEnum] | None = None
    ) -> None:
        for entry in table:
            if not isinstance(entry, Transition | Gate):
                raise ValueError(f"a chart takes rows and gates, not a {type(entry).__name__}; unpack a list with *")
            if not isinstance(entry.event, type):
                raise ValueError(f"the event of a row or a gate is a class, such as Call, not {entry.event!r}")
        self.states = states
        self.transitions = tuple(entry for entry in table if isinstance(entry, Transition))
        self.gates = tuple(entry for entry in table if isinstance(entry, Gate))
        self.routes = tuple((each, route) for each in self.transitions for route in each.branch.routes())
        self._shown = {state: (shown_as or {}).get(state, state).value for state in states}
        self._check_names()
        self._check_order()
        # The machine checks its own first state. Without one, no state at all may do as the first.
        if all(map(self._unreachable, states)):
            self.check_reach(min(states, key=lambda state: len(self._unreachable(state))))

    def shown(self, state: StrEnum) -> str:
        return self._shown[state]

    @property
    def branches(self) -> dict[Branch[V], str]:
        """Those of the rows and of their choices, each once, with a name that finds it in the table."""
        named: dict[Branch[V], str] = {}
        for transition, route in self.routes:
            for depth, each in enumerate(route, 1):
                named.setdefault(each, " ".join([transition.name, *(later.name for later in route[1:depth])]))
        return named

    @property
    def rules(self) -> set[str]:
        """All that the table names."""
        branches = {each for _, route in self.routes for each in route}
        of_steps = {part.because for each in branches for part in each.steps}
        return ({each.because for each in branches} | of_steps | {entry.rule for entry in self.gates}) - {""}

    def hears(self, event: type) -> bool:
        return any(issubclass(event, entry.event) for entry in self.transitions)

    def judges(self, event: type) -> bool:
        return any(issubclass(event, entry.event) for entry in self.gates)

    def gates_for(self, state: str, event: type) -> tuple[Gate[V], ...]:
        return tuple(entry for entry in self.gates if state in entry.states and issubclass(event, entry.event))

    def check_reach(self, first: StrEnum) -> None:
        if lost := self._unreachable(first):
            raise ValueError(f"no row leads from {first} to {', '.join(lost)} in {self.states.__name__}: unreachable")

    def _unreachable(self, first: StrEnum) -> list[StrEnum]:
        reached: set[object] = {first}
        while fresh := {route[-1].to for each, route in self.routes if reached.intersection(each.sources)} - reached:
            reached |= fresh
        return [state for state in self.states if state not in reached]

    def _check_names(self) -> None:
        mentioned: list[object] = [state for entry in self.gates for state in entry.states]
        for transition, route in self.routes:
            mentioned += [*transition.sources, *filter(None, [route[-1].to])]
        if strangers := [state for state in mentioned if not isinstance(state, self.states)]:
            raise ValueError(f"{strangers[0]!r} is not a state of {self.states.__name__}")

    def _check_order(self) -> None:
        seen: set[tuple[object, ...]] = set()
        for entry in self.transitions:
            for source in entry.sources:
                condition = (source, entry.event, entry.branch.when, entry.branch.because)
                if {condition, (source, entry.event, None, "")} & seen:
                    raise ValueError(f"the row {entry.name} is hidden by an earlier one in {source}")
                seen.add(condition)


def _each(states: States) -> tuple[StrEnum, ...]:
    each = (states,) if isinstance(states, str) else tuple(states)  # A misspelt one is kept whole, to be named.
    if not each:
        raise ValueError("a row or a gate needs at least one state")
    return each


F = TypeVar("F", bound=Callable[..., Any])


def _checked(function: F) -> F:
    """A function of another shape would fail only when its event comes, which may be in the night."""
    if isinstance(function, LateFunction):
        return function  # One of ours, which the tests check.
    if not (_takes_three(function) or _binds_three(function)):
        raise ValueError(f"{getattr(function, '__name__', function)!r} must take (value, event, turn)")
    if inspect.iscoroutinefunction(function):
        raise ValueError(f"{function.__name__!r} is async, but a decision never waits: ask for a fact instead")
    if inspect.isgeneratorfunction(function):
        raise ValueError(f"{function.__name__!r} yields, so it would always hold: return the answer instead")
    return function


def _takes_three(function: object) -> bool:
    """The usual case, told without `inspect.signature`: a start-up asks hundreds of times."""
    if not isinstance(function, FunctionType) or vars(function):
        return False
    return (function.__code__.co_argcount, function.__code__.co_kwonlyargcount) == (3, 0)


def _binds_three(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind("value", "event", "turn")
    except TypeError:
        return False
    return True
