"""attrs' `frozen` and `evolve`, made cheap: a process defines hundreds of values and uses few, and events copy many.

A class stays an attrs class to attrs, cattrs and type checkers. It keeps its fields in a dict instead of slots.
"""

from collections.abc import Callable
from functools import cache, cached_property, partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, cast

import attrs

__all__ = ["evolve", "frozen", "has_fields", "on_first_use", "plain_fields"]

_COPYABLE: set[type] = set()  # Their `__init__` only stores its arguments.
_BODIES: dict[type, tuple[dict[str, Any], bool]] = {}  # Each class as it was written, and its `kw_only`.
_OPTIONS: tuple[type, ...] = (type(attrs.field()), type(attrs.Factory(dict)))  # In the place of a plain default.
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
    methods = ("__init__", "__match_args__", "__repr__", *(("__eq__", "__hash__") if eq else ()))
    names = [name for name in methods if name not in body]
    _BODIES[cls] = body, kw_only
    build = partial(_build, cls, names, kw_only)
    for name in names:
        setattr(cls, name, _Unbuilt(build, name))
    cls.__attrs_attrs__ = _Unbuilt(partial(_describe, cls), "__attrs_attrs__")
    cls.__own_defaults__ = {name: body.get(name, attrs.NOTHING) for name in _own_fields(cls)}
    for name in cls.__own_defaults__:
        # As with slots, `dir` and a mock's `spec` see every field. A default here would slow each reading of it.
        setattr(cls, name, ...)
    cls.__setattr__ = cls.__delattr__ = _refuse
    return cls


def _own_fields(cls: type) -> list[str]:
    return [name for name, kind in cls.__annotations__.items() if getattr(kind, "__origin__", None) is not ClassVar]


def _lineage(cls: type) -> list[Any]:
    """The class and its bases, as far as they have fields."""
    return [base for base in cls.__mro__ if "__attrs_attrs__" in vars(base)]


@cache
def _twin(cls: Any) -> Any:
    """attrs works on a copy, so that threads need no lock and `__init_subclass__` is not called again."""
    body, kw_only = _BODIES[cls]
    bases = tuple(type(base.__name__, (), {"__attrs_attrs__": base.__attrs_attrs__}) for base in _lineage(cls)[1:])
    inherited = {name: getattr(cls, name) for name in ("__annotations__", "__attrs_post_init__") if hasattr(cls, name)}
    return attrs.frozen(type(cls.__name__, bases, body | inherited), slots=False, eq=False, repr=False, kw_only=kw_only)


def _describe(cls: Any) -> dict[str, Any]:
    cls.__attrs_attrs__ = fields = _twin(cls).__attrs_attrs__
    return {"__attrs_attrs__": fields}


def plain_fields(kind: Any) -> dict[str, tuple[Any, Any]] | None:
    """The type and the default of each field, in order. None if it takes attrs to tell them."""
    fields: dict[str, tuple[Any, Any]] = {}
    for base in reversed(_lineage(kind)):
        if (defaults := vars(base).get("__own_defaults__")) is None:
            return None
        for name, default in defaults.items():
            if isinstance(default, _OPTIONS):
                return None
            fields.pop(name, None)
            fields[name] = base.__annotations__[name], default
    return fields


def _build(cls: Any, names: list[str], kw_only: bool) -> dict[str, Any]:
    for base in _lineage(cls):
        if base.__setattr__ is not _refuse:
            raise TypeError(f"{cls.__name__} and its base {base.__name__} must use the same `frozen`")
    hidden = any(name.startswith("_") for base in _lineage(cls) for name in base.__own_defaults__)
    plain = not (hidden or hasattr(cls, "__attrs_post_init__"))
    if plain and not kw_only and (own := plain_fields(cls)) is not None:
        members = {"__init__": _storing(cls, own), "__match_args__": tuple(own)}
        members |= _comparing(*[list(own)] * 3)
    else:
        fields = _twin(cls).__attrs_attrs__
        members = {"__init__": _twin(cls).__init__, "__match_args__": _twin(cls).__match_args__}
        members |= _comparing(
            [each.name for each in fields if each.eq],
            [each.name for each in fields if (each.eq if each.hash is None else each.hash)],
            [each.name for each in fields if each.repr],
        )
        plain = plain and all(each.init and not (each.converter or each.validator) for each in fields)
    if plain and not any(isinstance(each, cached_property) for base in _lineage(cls) for each in vars(base).values()):
        _COPYABLE.add(cls)
    for name in names:
        setattr(cls, name, members[name])
    return members


def _storing(cls: type, fields: dict[str, tuple[Any, Any]]) -> Any:
    """An `__init__` for plain fields. Python reads them faster from a dict that was made whole."""
    defaults = {name: default for name, (_, default) in fields.items()}
    types = {name: declared for name, (declared, _) in fields.items()}
    given = (name if default is attrs.NOTHING else f"{name}=defaults[{name!r}]" for name, default in defaults.items())
    stored = ", ".join(f"{name!r}: {name}" for name in defaults)
    made: dict[str, Any] = {"__name__": cls.__module__, "_set": _set, "defaults": defaults}
    exec(f"def __init__(self, {', '.join(given)}): _set(self, '__dict__', {{{stored}}})", made)
    init = made["__init__"]
    init.__qualname__, init.__annotations__ = f"{cls.__qualname__}.__init__", {**types, "return": None}
    return init


def _comparing(equal: list[str], hashing: list[str], shown: list[str]) -> dict[str, Any]:
    """What attrs would compile for each class. Stored digests rest on the `repr`."""
    compared, hashed = (attrgetter(*(names or ["__class__.__name__"])) for names in (equal, hashing))

    def __eq__(self: object, other: object) -> Any:
        if self is other:
            return True
        return compared(self) == compared(other) if other.__class__ is self.__class__ else NotImplemented

    def __hash__(self: object) -> int:
        return hash(hashed(self))

    def __repr__(self: object) -> str:
        title = self.__class__.__qualname__.rpartition(">.")[2]
        return f"{title}({', '.join([f'{name}={getattr(self, name)!r}' for name in shown])})"

    return {"__eq__": __eq__, "__hash__": __hash__, "__repr__": __repr__}


def has_fields(kind: object) -> bool:
    """As `attrs.has` for a class, without having its fields built."""
    return isinstance(kind, type) and bool(_lineage(kind))


def on_first_use(make: Callable[[Any], Callable[..., Any]]) -> Callable[[Any], Callable[..., Any]]:
    """For a factory of cattrs hooks, which would compile one for every class that a value could ever hold."""

    @cache
    def factory(kind: Any) -> Callable[..., Any]:
        def first(*arguments: Any) -> Any:
            hook.__setstate__((make(kind), (), None, None))  # From now on no Python frame stands in between.
            return hook(*arguments)

        hook: Any = partial(first)
        return cast(Callable[..., Any], hook)

    return factory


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
