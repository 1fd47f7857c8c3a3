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
    key: Callable[[Any, Any], str | None]  # From (turn, event) to the row; the event is None when states are reported.
    shown: bool = True  # Whether its state is among a decision's `states`.
