"""From a value to plain data, as cattrs would. Every event writes several values, most of whose fields are defaults."""

from collections.abc import Callable
from types import NoneType, UnionType
from typing import Any, TypeVar

import attrs
from cattrs import Converter
from cattrs.fns import identity

from batonpass.engine.values import plain_fields


def writer(converter: Converter, kind: Any) -> Callable[[Any], Any]:
    """Unlike cattrs' own, it knows a default by its identity, and needs attrs to build nothing."""
    fields = plain_fields(kind)
    if fields is None or any(isinstance(declared, str | TypeVar) for declared, _ in fields.values()):
        return converter.gen_unstructure_attrs_fromdict(kind)
    made: dict[str, Any] = {}
    always, unless_default = [], []
    for name, (declared, default) in fields.items():
        if default is None and isinstance(declared, UnionType) and declared.__args__[1:] == (NoneType,):
            declared = declared.__args__[0]  # None is left out.
        hook = made[f"write_{name}"] = converter.get_unstructure_hook(declared)
        made[f"default_{name}"] = default
        written = f"value.{name}" if hook is identity else f"write_{name}(value.{name})"
        if default is attrs.NOTHING:
            always.append(f"{name!r}: {written}")
        else:
            differs = f"value.{name} is not default_{name} and value.{name} != default_{name}"
            unless_default.append(f"if {differs}: data[{name!r}] = {written}")
    exec("\n ".join(["def write(value):", f"data = {{{', '.join(always)}}}", *unless_default, "return data"]), made)
    write: Callable[[Any], Any] = made["write"]
    return write
