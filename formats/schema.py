"""The JSON Schema of `batonpass.toml`, with which editors complete and check it."""

import inspect
from collections.abc import Iterable
from types import UnionType
from typing import Any, get_args, get_origin

import attrs

from batonpass.engine.inputs import json_schema, keys_of, shorthand_of
from batonpass.engine.verdicts import Mode, Rule
from batonpass.formats.policy import Policy


def policy_schema(kind: type[Policy], rules: Iterable[Rule]) -> dict[str, Any]:
    shared: dict[str, Any] = {}
    schema, mode = _object(kind, shared), json_schema(Mode)
    schema["properties"]["rules"] = {
        "description": "The mode of each rule.",
        "type": "object",
        "properties": {rule.name: mode | {"description": rule.summary} for rule in rules if not rule.fixed},
        # Without quotes, `marathon.scope` is a table inside the table.
        "additionalProperties": {"anyOf": [mode, {"type": "object", "additionalProperties": mode}]},
    }
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "batonpass.toml"}
    return head | schema | {"definitions": shared}


def _of(kind: Any, shared: dict[str, Any]) -> dict[str, Any]:
    if isinstance(kind, UnionType):
        return _of(get_args(kind)[0], shared)
    if get_origin(kind) is tuple:
        item = _of(get_args(kind)[0], shared)
        return {"anyOf": [item, {"type": "array", "items": item}]}
    if get_origin(kind) is dict:
        return {"type": "object", "additionalProperties": _of(get_args(kind)[1], shared)}
    if kind is Any:
        return {}
    if not attrs.has(kind):
        return json_schema(kind)
    schema = _object(kind, shared)
    if key := shorthand_of(kind):
        schema = {"anyOf": [schema["properties"][key], schema]}
    shared[kind.__name__] = schema
    return {"allOf": [{"$ref": f"#/definitions/{kind.__name__}"}]}  # Beside a bare `$ref`, a description is ignored.


def _object(kind: Any, shared: dict[str, Any]) -> dict[str, Any]:
    fields = keys_of(kind)
    properties = {
        key: _described(_of(each.type, shared), each.metadata.get("description")) for key, each in fields.items()
    }
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    if required := [key for key, field in fields.items() if field.default is attrs.NOTHING]:
        schema["required"] = required
    return _described(schema, inspect.cleandoc(kind.__doc__ or ""))


def _described(schema: dict[str, Any], description: str | None) -> dict[str, Any]:
    return {"description": description} | schema if description else schema
