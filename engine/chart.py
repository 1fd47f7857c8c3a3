"""A machine's table of rows and gates, and the one adapter to `transitions`.

A *row* moves: in these states, on this event, when the guard holds, go there and do that. The first row that holds is
taken, and an event with no row is ignored. A *gate* only judges: it denies, asks or warns, and changes nothing.

Guards and actions all take `(value, event, turn)`. A guard may answer with a `Text`: "yes, and this is why".
"""

from collections.abc import Callable, Collection, Iterable
from enum import StrEnum
from typing import Any, Generic, TypeVar

import transitions
from attrs import frozen

from batonpass.engine.text import Text
from batonpass.engine.verdicts import Verdict

V = TypeVar("V")
Guard = Callable[[V, Any, Any], Text | bool | None]
Step = Callable[[V, Any, Any], V | None]  # Returns the new value, or None to keep it.
States = StrEnum | Collection[StrEnum]


@frozen(eq=False)
class Row(Generic[V]):
    sources: tuple[StrEnum, ...]
    event: type
    to: StrEnum | None
    when: Guard[V] | None
    then: Step[V] | None
    because: str

    @property
    def name(self) -> str:
        condition = f" [{getattr(self.when, '__name__', 'guard')}]" if self.when else ""
        return f"{'|'.join(self.sources)}: {self.event.__name__}{condition} -> {self.to or '(stays)'}"


@frozen(eq=False)
class Gate(Generic[V]):
    rule: str
    states: tuple[StrEnum, ...]
    event: type
    verdict: Verdict
    when: Guard[V]
    saying: Text | None
    always: bool  # What it refuses is impossible, so no mode lets it through.


def _each(states: States) -> tuple[StrEnum, ...]:
    each = (states,) if isinstance(states, str) else tuple(states)  # A misspelt one is kept whole, to be named.
    if not each:
        raise ValueError("a row or a gate needs at least one state")
    return each


def row(
    states: States,
    event: type,
    *,
    to: StrEnum | None = None,
    when: Guard[V] | None = None,
    then: Step[V] | None = None,
    because: str = "",
) -> Row[V]:
    """With `because`, the row is that rule's doing: it is passed over when the rule is off."""
    return Row(_each(states), event, to, when, then, because)


def gate(
    rule: str,
    states: States,
    event: type,
    *,
    denies: Guard[V] | None = None,
    asks: Guard[V] | None = None,
    warns: Guard[V] | None = None,
    saying: Text | None = None,
    always: bool = False,
) -> Gate[V]:
    """`saying` is the message of a guard that answers only True."""
    choices = {Verdict.DENY: denies, Verdict.ASK: asks, Verdict.WARN: warns}
    given = [(verdict, guard) for verdict, guard in choices.items() if guard]
    if len(given) != 1:
        raise ValueError(f"the gate of {rule} needs exactly one of denies, asks and warns")
    return Gate(rule, _each(states), event, *given[0], saying, always)


def ever(_value: object, _event: object, _turn: object) -> bool:
    """The guard of a gate that holds for every event of its kind."""
    return True


class _Cursor:
    """The throwaway model that `transitions` moves, since our values are frozen."""

    __slots__ = ("admits", "state", "taken")

    def __init__(self, state: str, admits: Callable[[Row[Any]], bool]) -> None:
        self.state = state
        self.admits = admits
        self.taken: Row[Any] | None = None


class _Transition(transitions.Transition):
    """Asks the cursor in place of a list of conditions, and has no callbacks to run: this is the hot path."""

    def __init__(self, source: str, dest: str | None, *_: object, candidate: Row[Any]) -> None:
        super().__init__(source, dest)  # type: ignore[arg-type]  # None is a row that stays.
        self.candidate = candidate

    def execute(self, event_data: Any) -> bool:
        cursor = event_data.model
        if not cursor.admits(self.candidate):
            return False
        cursor.taken = self.candidate
        if self.dest:
            event_data.machine.set_state(self.dest, cursor)
        return True


class _Machine(transitions.Machine):
    transition_cls = _Transition


class Chart(Generic[V]):
    """One flat `transitions.Machine`, shared by all values and threads."""

    def __init__(self, states: type[StrEnum], *table: Row[V] | Gate[V]) -> None:
        self.states = states
        self.rows = tuple(entry for entry in table if isinstance(entry, Row))
        self.gates = tuple(entry for entry in table if isinstance(entry, Gate))
        _check(states, self.rows, self.gates)
        self._named = {state.value: state for state in states}
        names = list(self._named)
        self._machine = _Machine(model=None, states=names, initial=names[0], auto_transitions=False)
        for entry in self.rows:
            sources: list[Any] = [state.value for state in entry.sources]
            target = entry.to and entry.to.value
            self._machine.add_transition(repr(entry.event), sources, target, candidate=entry)
        self._triggers: dict[tuple[str, type], tuple[transitions.Event, ...]] = {}
        self._gates: dict[tuple[str, type], tuple[Gate[V], ...]] = {}

    def hears(self, event: type) -> bool:
        return any(issubclass(event, entry.event) for entry in self.rows)

    def judges(self, event: type) -> bool:
        return any(issubclass(event, entry.event) for entry in self.gates)

    def gates_for(self, state: str, event: type) -> tuple[Gate[V], ...]:
        if (found := self._gates.get((state, event))) is None:
            found = tuple(entry for entry in self.gates if state in entry.states and issubclass(event, entry.event))
            self._gates[state, event] = found
        return found

    def triggers_for(self, state: str, event: type) -> tuple[transitions.Event, ...]:
        """The rows of the event's own class come before those of its bases."""
        if (found := self._triggers.get((state, event))) is None:
            triggers = (self._machine.events.get(repr(kind)) for kind in event.__mro__)
            found = tuple(trigger for trigger in triggers if trigger and state in trigger.transitions)
            self._triggers[state, event] = found
        return found

    def dispatch(self, state: str, event: type, admits: Callable[[Row[V]], bool]) -> tuple[Row[V], StrEnum] | None:
        """The first row that `admits` accepts, and the state that it leads to."""
        cursor = _Cursor(str(state), admits)
        for trigger in self.triggers_for(state, event):
            if trigger.trigger(cursor) and cursor.taken:
                return cursor.taken, self._named[cursor.state]
        return None


def _check(states: type[StrEnum], rows: Iterable[Row[Any]], gates: Iterable[Gate[Any]]) -> None:
    """`transitions` accepts misspelt states and rows that can never be taken; we do not."""
    mentioned = [state for entry in gates for state in entry.states]
    seen: set[tuple[object, ...]] = set()
    for entry in rows:
        mentioned += [*entry.sources, *([entry.to] if entry.to else [])]
        for source in entry.sources:
            if {(source, entry.event, entry.when, entry.because), (source, entry.event, None, "")} & seen:
                raise ValueError(f"the row {entry.name} is hidden by an earlier one in {source}")
            seen.add((source, entry.event, entry.when, entry.because))
    if strangers := [state for state in mentioned if not isinstance(state, states)]:
        raise ValueError(f"{strangers[0]!r} is not a state of {states.__name__}")
