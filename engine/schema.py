"""JSON schemas for the classes that `inputs.structure` reads."""

from enum import StrEnum
from types import UnionType
from typing import Any, get_args, get_origin

import attrs

from batonpass.engine.inputs import is_shorthand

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
    fields = attrs.fields(kind)
    schema: dict[str, Any] = {"type": "object", "properties": {field.name: _described(field) for field in fields}}
    if required := [field.name for field in fields if field.default is attrs.NOTHING]:
        schema["required"] = required
    return {"anyOf": [{"type": "string"}, schema]} if is_shorthand(kind) else schema


def _described(field: "attrs.Attribute[Any]") -> dict[str, Any]:
    description = field.metadata.get("description")
    return json_schema(field.type) | ({"description": description} if description else {})
