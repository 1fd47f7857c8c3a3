"""Changed copies of frozen values."""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

import attrs

T = TypeVar("T")


def evolve(value: T, /, **changes: Any) -> T:
    """`attrs.evolve` in half the time, which counts since every event makes several."""
    kind: Any = type(value)
    read, places = _layout(kind)
    if read is None or not changes.keys() <= places.keys():
        return attrs.evolve(value, **changes)  # type: ignore[misc]
    fields = list(read(value))
    for name in changes:
        fields[places[name]] = changes[name]
    copy: T = kind(*fields)
    return copy


@cache
def _layout(kind: Any) -> tuple[Callable[[Any], Any] | None, dict[str, int]]:
    """How to read the fields, and their places, if all can be given by position."""
    fields = attrs.fields(kind)
    if len(fields) < 2 or not all(field.init and not field.kw_only for field in fields):
        return None, {}
    return attrgetter(*(field.name for field in fields)), {field.alias: place for place, field in enumerate(fields)}
