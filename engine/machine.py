"""A chart, bound to the rows that hold its values."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from attrs import frozen

from batonpass.engine.chart import Chart

V = TypeVar("V")


@frozen(eq=False)
class Machine(Generic[V]):
    name: str
    chart: Chart[V]
    blank: V  # A frozen value with a `state`. It stands in wherever there is no row.
    # From (turn, event) to its row, or to None if the event is not its concern. To report states, the event is None.
    key: Callable[[Any, Any], str | None]
    shown: bool = True  # Whether its state is among a decision's `states`.


def stateless(_turn: object, _event: object) -> str:
    """The key of a machine that is only gates and steps, and stores nothing of its own."""
    return ""
