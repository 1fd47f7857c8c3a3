"""Strict reading of what people and agents write, with errors that name the field, and its JSON schemas."""

import json
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from functools import cache, partial
from keyword import iskeyword
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

import attrs
import cattrs
from cattrs.errors import ClassValidationError, ForbiddenExtraKeysError, IterableValidationError
from cattrs.gen import make_dict_structure_fn, make_mapping_structure_fn, override

from batonpass.engine.errors import InputError
from batonpass.engine.text import clip
from batonpass.engine.values import has_fields, on_first_use

T = TypeVar("T")

MAX_ITEMS = 1_000
MAX_MAGNITUDE = 2**64
_KINDS = {str: "a text", bool: "true or false", int: "a whole number", float: "a number"}


def structure(data: object, kind: type[T], where: str = "") -> T:
    """Read `data` as `kind`. Nulls count as left out, and one item stands for a list of one."""
    try:
        value: T = _converter().structure(data, kind)
    except (ValueError, TypeError, ClassValidationError, IterableValidationError) as error:
        raise InputError(_whole("; ".join(list(_faults(error, where))[:5]))) from None
    return value


def read_fields(data: Mapping[str, Any], kind: type[T]) -> T:
    """As `structure`, but keys that `kind` lacks are left alone, so that a recording may carry its own."""
    given, plain = {}, True
    for name, exact in _plain_types(cast(Any, kind)):
        if name in data:
            value = given[name] = data[name]
            if type(value) is str and not value.isascii():
                given[name] = _whole(value)
            if type(value) is not exact or (exact is int and abs(data[name]) > MAX_MAGNITUDE):
                plain = False
    if plain:  # As most events are. There is nothing to convert.
        try:
            return kind(**given)
        except TypeError:
            pass  # A field is missing, and `structure` names it.
    return structure(given, kind)


@cache
def _plain_types(kind: Any) -> tuple[tuple[str, type | None], ...]:
    """Each field, with the type of the values that it takes as they are."""
    types = ((each.name, each.type) for each in attrs.fields(kind))
    return tuple(
        (name, next((one for one in (str, int, bool) if declared in (one, one | None)), None))
        for name, declared in types
    )


def _whole(value: Any) -> Any:
    """Half of a surrogate pair can be in a Python string, but not in a store."""
    return value.encode(errors="replace").decode() if type(value) is str and not value.isascii() else value


def key_text(key: object) -> str:
    """Any key of a Python mapping, as a text that can be shown and stored."""
    try:
        return (key if isinstance(key, str) else str(key)).encode(errors="replace").decode()
    except (ValueError, RecursionError):  # Python will not print a huge number.
        return f"<{type(key).__name__}>"


def nearest(name: str, known: Iterable[str]) -> str:
    """A hint to append to the error about an unknown name."""
    import difflib

    close = difflib.get_close_matches(name[:100], list(known), 1, 0)
    return f' (did you mean "{close[0]}"?)' if close else ""


def _wrong(expected: str, value: object) -> ValueError:
    if value is None or isinstance(value, bool):
        shown = json.dumps(value)
    elif isinstance(value, int) and abs(value) > MAX_MAGNITUDE:
        shown = "a huge number"
    elif isinstance(value, str | int | float):
        shown = clip(repr(value), 40)
    else:
        shown = "an object" if isinstance(value, Mapping) else f"a {type(value).__name__}"
    return ValueError(f"must be {expected}, not {shown}")


def _plain(value: Any, kind: type) -> object:
    if type(value) in (int, float):
        if not -MAX_MAGNITUDE <= value <= MAX_MAGNITUDE:
            raise ValueError(f"must be {_KINDS[kind]}, not a number that is huge, infinite or NaN")
        if kind is float or (kind is int and value % 1 == 0):
            return kind(value)
    elif isinstance(value, kind) and kind is not int:  # To Python, True is an int.
        return value
    raise _wrong(_KINDS[kind], value)


def _choice(value: object, kind: type[StrEnum]) -> StrEnum:
    if isinstance(value, str) and value in kind._value2member_map_:
        return kind(value)
    raise _wrong("one of " + ", ".join(kind), value)


def _is_list(kind: Any) -> bool:
    return get_origin(kind) is tuple


def _list_reader(kind: Any, converter: cattrs.Converter) -> Callable[[object, Any], object]:
    read_items = converter.get_structure_hook(list[get_args(kind)[0]])  # type: ignore[misc]

    def read(value: object, _: Any) -> object:
        items = value if isinstance(value, list | tuple) else [value]
        if len(items) > MAX_ITEMS:
            raise ValueError(f"has {len(items)} items; the limit is {MAX_ITEMS}")
        return tuple(read_items(items, list[get_args(kind)[0]]))  # type: ignore[misc]

    return read


def _is_table(kind: Any) -> bool:
    return get_origin(kind) is dict


def _table_reader(kind: Any, converter: cattrs.Converter) -> Callable[[object, Any], object]:
    read_members = make_mapping_structure_fn(kind, converter)

    def read(value: object, _: Any) -> object:
        if not isinstance(value, (dict, Mapping)):
            raise _wrong("an object", value)
        for name in value:
            if not isinstance(name, str):
                raise _wrong("keyed by texts", name)
        return read_members(value, kind)

    return read


def _object_reader(kind: Any, converter: cattrs.Converter) -> Callable[[object, Any], object]:
    renamed: dict[str, Any] = {each.name: override(rename=key) for key, each in keys_of(kind).items()}
    read_members = make_dict_structure_fn(kind, converter, _cattrs_forbid_extra_keys=True, **renamed)

    def read(value: object, _: Any) -> object:
        if isinstance(value, str) and (key := shorthand_of(kind)):
            value = {key: value}
        if not isinstance(value, (dict, Mapping)):
            raise _wrong("an object", value)
        return read_members({name: item for name, item in value.items() if item is not None}, kind)

    return read


def keys_of(kind: Any) -> dict[str, Any]:
    """The fields by their keys. A key that is a word of Python's, such as `if`, has the field `if_`."""
    fields = attrs.fields_dict(kind).items()
    return {(name[:-1] if name[-1] == "_" and iskeyword(name[:-1]) else name): field for name, field in fields}


def shorthand_of(kind: type) -> str:
    """An object that needs only its `text`, or only its `class`, may be given as just that."""
    needed = [key for key, field in keys_of(kind).items() if field.default is attrs.NOTHING]
    return needed[0] if needed in (["text"], ["class"]) else ""


@cache
def _converter() -> Any:
    converter: Any = cattrs.Converter()
    for kind in _KINDS:
        converter.register_structure_hook(kind, _plain)
    converter.register_structure_hook(StrEnum, _choice)
    converter.register_structure_hook_factory(_is_list, _list_reader)
    converter.register_structure_hook_factory(_is_table, _table_reader)
    converter.register_structure_hook_factory(has_fields, on_first_use(partial(_object_reader, converter=converter)))
    return converter


def _faults(error: BaseException, where: str) -> Iterable[str]:
    prefix = f"{where}." if where else ""
    if isinstance(error, ClassValidationError):
        noted, others = error.group_exceptions()
        for fault in others:
            yield from _faults(fault, where)
        for fault, note in noted:
            key = next(key for key, field in keys_of(error.cl).items() if field.name == note.name)
            if isinstance(fault, KeyError):
                yield f"{prefix}{key} is missing"
            else:
                yield from _faults(fault, prefix + key)
    elif isinstance(error, IterableValidationError):
        for fault, place in error.group_exceptions()[0]:
            inner = f".{clip(place.index, 60)}" if isinstance(place.index, str) else f"[{place.index}]"
            yield from _faults(fault, where + inner)
    elif isinstance(error, ForbiddenExtraKeysError):
        for name in sorted(map(key_text, error.extra_fields)):
            yield f'unknown key "{prefix}{clip(name, 60)}"{nearest(name, keys_of(error.cl))}'
    else:
        yield f"{where} {error.args[0]}".strip()


_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


def about(description: str, **options: Any) -> Any:
    """An attrs field with a description for schemas and references."""
    return attrs.field(metadata={"description": description, **options.pop("metadata", {})}, **options)


def json_schema(kind: Any) -> dict[str, Any]:
    if isinstance(kind, UnionType):
        return json_schema(get_args(kind)[0])
    if get_origin(kind) is tuple:
        return {"type": "array", "items": json_schema(get_args(kind)[0])}
    if kind in _TYPES:
        return {"type": _TYPES[kind]}
    if issubclass(kind, StrEnum):
        return {"type": "string", "enum": [choice.value for choice in kind]}
    fields = keys_of(kind)
    schema: dict[str, Any] = {"type": "object", "properties": {key: _described(each) for key, each in fields.items()}}
    if required := [key for key, field in fields.items() if field.default is attrs.NOTHING]:
        schema["required"] = required
    return {"anyOf": [{"type": "string"}, schema]} if shorthand_of(kind) else schema


def _described(field: "attrs.Attribute[Any]") -> dict[str, Any]:
    description = field.metadata.get("description")
    return json_schema(field.type) | ({"description": description} if description else {})
