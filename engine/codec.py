"""The one codec for stored values, and for open families of them: events, facts and effects."""

import json
from collections.abc import Callable, Mapping
from datetime import time
from functools import partial
from typing import Any, ClassVar, TypeVar

import orjson
from cattrs.errors import BaseValidationError
from cattrs.gen import make_dict_structure_fn
from cattrs.preconf.json import make_converter

from batonpass.engine.errors import StoreError
from batonpass.engine.late import load_all
from batonpass.engine.values import has_fields, on_first_use
from batonpass.engine.writing import writer

T = TypeVar("T")

# Leaving defaults out keeps records small, and lets a later version add fields without a migration.
converter = make_converter(omit_if_default=True)
converter.register_structure_hook_factory(has_fields, on_first_use(converter.gen_structure_attrs_fromdict))
converter.register_unstructure_hook_factory(has_fields, on_first_use(partial(writer, converter)))
# orjson writes these by itself, so they must come back too. The core may not import `uuid`, which has randomness.
converter.register_structure_hook_func(lambda kind: repr(kind) == "<class 'uuid.UUID'>", lambda text, kind: kind(text))
converter.register_structure_hook(time, lambda text, _: time.fromisoformat(text))
_UNSET: Any = object()


def _tuple_writer(kind: Any) -> Callable[[Any], Any]:
    write = converter.get_unstructure_hook(kind.__args__[0])
    return lambda items: tuple(map(write, items))


# cattrs' own hooks give the same, but call a Python function for each item.
converter.register_unstructure_hook_factory(
    lambda kind: getattr(kind, "__origin__", None) is tuple and kind.__args__[1:] == (...,), _tuple_writer
)
converter.register_unstructure_hook_func(lambda kind: kind == tuple[str, ...], tuple)
converter.register_unstructure_hook_func(lambda kind: kind in (dict[str, str], Mapping[str, str]), dict)


def _upgrading(kind: Any) -> Callable[[dict[str, Any], Any], Any]:
    """A class whose stored form has changed migrates it as it is read, which works on every store."""
    structure = make_dict_structure_fn(kind, converter)
    return lambda data, _: structure(kind.upgrade(data), kind)


converter.register_structure_hook_factory(lambda kind: hasattr(kind, "upgrade"), on_first_use(_upgrading))


def _as_orjson_writes(value: object) -> object:
    """What can be stored must not depend on which writer the rest of the record needs."""
    return json.loads(orjson.dumps(value))


_dumps_anything = json.JSONEncoder(
    ensure_ascii=False, separators=(",", ":"), check_circular=False, default=_as_orjson_writes
).encode


def _dumps(data: object) -> str:
    try:
        # orjson saves a tenth of an event's time, but writes an infinite number as null.
        if "null" not in (text := orjson.dumps(data).decode()):
            return text
    except TypeError:
        pass  # Half a surrogate pair, a huge number, or a key that is no text.
    return _dumps_anything(data)


class Record:
    """A value in a store. Keep its `text`, and give it back as `Record(text=…)`.

    A store in memory may keep the object itself, and then never pays for encoding.
    """

    __slots__ = ("_text", "_value")

    def __init__(self, value: Any = _UNSET, *, text: str | None = None) -> None:
        self._value = value
        self._text = text

    @property
    def text(self) -> str:
        """The value as JSON."""
        if self._text is None:
            self._text = _dumps(converter.unstructure(self._value))
        return self._text

    @property
    def loaded(self) -> bool:
        return self._value is not _UNSET

    def load(self, kind: type[T]) -> T:
        if self._value is _UNSET:
            try:
                self._value = converter.structure(json.loads(self.text), kind)
            except (ValueError, TypeError, BaseValidationError) as error:
                raise StoreError(
                    f"The store is damaged: a stored {kind.__name__} cannot be read. "
                    "Run `batonpass store restore`, or `batonpass store forget` to start afresh."
                ) from error
        value: T = self._value
        return value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"Record(text={self.text!r})"


class Tagged:
    """Stored with its class's name. A direct subclass is the base of a family, and as a type holds any member."""

    __slots__ = ()
    _members: ClassVar[dict[str, type]]
    _tag: ClassVar[str]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if Tagged in cls.__bases__:
            cls._members = {}
            converter.register_unstructure_hook_func(lambda kind: kind is cls, _unstructure)
            converter.register_structure_hook_func(lambda kind: kind is cls, _structure)
        else:
            cls._tag = cls.tag()
            cls._members[cls._tag] = cls

    @classmethod
    def tag(cls) -> str:
        """The stored name. Ours leave out the module, so that they can move; an application's keep it."""
        return cls.__name__ if cls.__module__.startswith("batonpass.") else f"{cls.__module__}.{cls.__name__}"


class Foreign:
    """A stored member whose class this process lacks: it belongs to another application's machine."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data


def _unstructure(value: Tagged | Foreign) -> dict[str, Any]:
    return value.data if isinstance(value, Foreign) else {"is": value._tag, **converter.unstructure(value)}


def _structure(data: dict[str, Any], family: type[Tagged]) -> Any:
    if data["is"] not in family._members:
        load_all()
    member = family._members.get(data["is"])
    return converter.structure(data, member) if member else Foreign(data)
