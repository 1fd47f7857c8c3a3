"""The reference pages, written from the code that they describe."""

import inspect
import json
from collections.abc import Iterable, Iterator
from typing import Any

import api_page
import attrs
import click

from batonpass.cli import batonpass
from batonpass.engine.inputs import json_schema
from batonpass.engine.verdicts import Mode
from batonpass.formats import wire
from batonpass.formats.policy import each_setting
from batonpass.formats.schema import policy_schema
from batonpass.machines.registry import Registry

PROFILES = [Registry().policy({"profile": name}) for name in ("balanced", "original")]


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [list(header), *map(list, rows)]
    lines.insert(1, ["---"] * len(lines[0]))
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def api() -> str:
    return api_page.page()


def rules() -> str:
    def modes(name: str) -> list[str]:
        fixed = Registry().rules[name].fixed
        return ["always" if fixed else policy.rules.get(name, Mode.ENFORCE).value for policy in PROFILES]

    return "\n\n".join(
        f"## {protocol.name.capitalize()}\n\n"
        + table(
            ["rule", "what it does", "balanced", "original"],
            ([f"`{rule.name}`", rule.summary, *modes(rule.name)] for rule in protocol.rules),
        )
        for protocol in Registry().protocols
    )


def policy() -> str:
    def shown(value: object) -> str:
        return f"`{json.dumps(value, ensure_ascii=False)}`"

    rows = (
        [f"`{name}`", shown(usual), "" if strict == usual else shown(strict), field.metadata["description"]]
        for (name, field, usual), (_, _, strict) in zip(*map(each_setting, PROFILES), strict=True)
    )
    return table(["key", "balanced", "original, if it differs", "meaning"], rows)


def schema() -> str:
    return json.dumps(policy_schema(type(PROFILES[0]), Registry().rules.values()), indent=2, ensure_ascii=False) + "\n"


def _type(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    if "properties" in schema:
        names = (name + "?" * (name not in schema.get("required", ())) for name in schema["properties"])
        return f"`{{{', '.join(names)}}}`"
    return {"string": "text"}.get(schema["type"], str(schema["type"]))


def _fields(kind: type) -> str:
    def describe(field: Any) -> str:
        optional = "" if field.default is attrs.NOTHING else "?"
        kind = "JSON" if field.type is Any else _type(json_schema(field.type))
        return f"`{field.name}{optional}` ({kind}) {field.metadata.get('description', '')}".strip()

    return "<br>".join(map(describe, attrs.fields(kind)))


def _summary(kind: type) -> str:
    return " ".join((inspect.getdoc(kind) or "").split())


def events() -> str:
    def types(known: dict[str, type]) -> str:
        return table(["`type`", "meaning", "fields"], ([f"`{n}`", _summary(k), _fields(k)] for n, k in known.items()))

    kinds = table(["`kind`", "fields"], ([f"`{name}`", _fields(kind)] for name, kind in wire.CALL_KINDS.items()))
    return "\n\n".join(
        [
            "### On every event",
            "\n".join(f"- {field}" for field in _fields(wire.Common).split("<br>")),
            "### In a session",
            types(wire.IN_SESSION),
            "### Kinds of call",
            kinds,
            "### About the workspace",
            types(wire.IN_WORKSPACE),
        ]
    )


def actions() -> str:
    every = (action for protocol in Registry().protocols for action in protocol.actions)
    return table(["action", "meaning", "arguments"], ([f"`{a.name}`", _summary(a), _fields(a)] for a in every))


def each_command(
    command: click.Command = batonpass, parent: click.Context | None = None, name: str = "batonpass"
) -> Iterator[click.Context]:
    context = click.Context(command, parent, name, terminal_width=110, max_content_width=110)
    yield context
    if isinstance(command, click.Group):
        for inner in command.list_commands(context):
            if found := command.get_command(context, inner):
                yield from each_command(found, context, inner)


def commands() -> str:
    return "\n\n".join(f"## {context.command_path}\n\n```text\n{context.get_help()}\n```" for context in each_command())
