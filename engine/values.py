"""attrs' `frozen` and `evolve`, made cheap: a process defines hundreds of values and uses few, and events copy many.

A class stays an attrs class to attrs, cattrs and type checkers. It keeps its fields in a dict instead of slots.
"""

from functools import cached_property, partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar

import attrs

__all__ = ["evolve", "frozen"]

_COPYABLE: set[type] = set()  # Their `__init__` only stores its arguments.
_new, _set = object.__new__, object.__setattr__


class _Unbuilt:
    """Stands for a member of a class until the first of them is needed."""

    def __init__(self, build: partial[dict[str, Any]], name: str) -> None:
        self._build, self._name = build, name

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        member = self._build()[self._name]
        return member.__get__(instance, owner) if callable(member) else member


def _frozen(cls: Any = None, *, eq: bool = True, kw_only: bool = False) -> Any:
    if cls is None:
        return partial(_frozen, eq=eq, kw_only=kw_only)
    body = {name: member for name, member in vars(cls).items() if name not in ("__dict__", "__weakref__")}
    wanted = ("__init__", "__attrs_attrs__", "__match_args__", "__repr__", *(("__eq__", "__hash__") if eq else ()))
    names = [name for name in wanted if name not in body]
    build = partial(_build, cls, body, names, kw_only)
    for name in names:
        setattr(cls, name, _Unbuilt(build, name))
    for name, kind in cls.__annotations__.items():
        if name not in body and getattr(kind, "__origin__", None) is not ClassVar:
            setattr(cls, name, attrs.NOTHING)  # As with slots, `dir` and a mock's `spec` see every field.
    cls.__setattr__ = cls.__delattr__ = _refuse
    return cls


def _build(cls: Any, body: dict[str, Any], names: list[str], kw_only: bool) -> dict[str, Any]:
    """attrs works on a twin, so that threads need no lock and `__init_subclass__` is not called again."""
    bases = [base for base in cls.__mro__[1:] if "__attrs_attrs__" in vars(base)]
    if any(vars(base).get("__slots__") for base in bases):
        raise TypeError(f"{cls.__name__} and its bases must all use the same `frozen`")
    stand_ins = tuple(type(base.__name__, (), {"__attrs_attrs__": base.__attrs_attrs__}) for base in bases)
    checks = {name: getattr(cls, name) for name in ("__attrs_post_init__",) if hasattr(cls, name)}
    twin: Any = type(cls.__name__, stand_ins, body | checks | {"__annotations__": cls.__annotations__})
    twin = attrs.frozen(twin, slots=False, eq=False, repr=False, kw_only=kw_only)
    fields = twin.__attrs_attrs__
    members = _comparing(fields) | {
        name: getattr(twin, name) for name in ("__init__", "__attrs_attrs__", "__match_args__")
    }
    plain = all(each.init and each.alias == each.name and not (each.converter or each.validator) for each in fields)
    caches = any(isinstance(member, cached_property) for base in cls.__mro__ for member in vars(base).values())
    if plain and not (checks or caches):
        _COPYABLE.add(cls)
    for name in names:
        setattr(cls, name, members[name])
    return members


def _comparing(fields: tuple[Any, ...]) -> dict[str, Any]:
    """What attrs would compile for each class. Stored digests rest on the `repr`."""
    compared = attrgetter("__class__.__name__", *(each.name for each in fields if each.eq))
    shown = [each.name for each in fields if each.repr]

    def __eq__(self: object, other: object) -> Any:
        if self is other:
            return True
        return compared(self) == compared(other) if other.__class__ is self.__class__ else NotImplemented

    def __hash__(self: object) -> int:
        return hash(compared(self))

    def __repr__(self: object) -> str:
        title = self.__class__.__qualname__.rpartition(">.")[2]
        return f"{title}({', '.join([f'{name}={getattr(self, name)!r}' for name in shown])})"

    return {"__eq__": __eq__, "__hash__": __hash__, "__repr__": __repr__}


def _refuse(*_: object) -> None:
    raise attrs.exceptions.FrozenInstanceError


def _evolve(value: Any, /, **changes: Any) -> Any:
    kind = type(value)
    if kind in _COPYABLE:
        old = value.__dict__
        if len(fields := old | changes) == len(old):
            copy = _new(kind)
            _set(copy, "__dict__", fields)
            return copy
    return attrs.evolve(value, **changes)


if TYPE_CHECKING:
    from attrs import evolve, frozen
else:
    evolve, frozen = _evolve, _frozen
