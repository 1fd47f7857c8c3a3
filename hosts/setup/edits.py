"""Adds our entries to the text of a JSON settings file, and takes them out."""

from collections.abc import Collection, Iterator, Mapping
from functools import reduce
from operator import getitem
from typing import Any

from batonpass.hosts.clients.common import SERVER, items_of, mapping
from batonpass.hosts.setup import jsontext
from batonpass.hosts.setup.commands import is_ours
from batonpass.hosts.setup.jsontext import Route


class ShapeError(Exception):
    """A place where we must add something holds the wrong kind of value."""


def empty_places(value: object, route: Route = ()) -> Iterator[Route]:
    if isinstance(value, dict | list):
        if not value:
            yield route
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from empty_places(member, (*route, key))


def our_hooks(settings: Mapping[str, Any]) -> dict[Route, Mapping[str, Any]]:
    return {
        ("hooks", event, group_number, "hooks", number): hook
        for event, groups in mapping(settings.get("hooks")).items()
        for group_number, group in enumerate(items_of(groups))
        for number, hook in enumerate(items_of(mapping(group).get("hooks")))
        if is_ours(hook)
    }


def has_hooks(settings: Mapping[str, Any], hooks: Mapping[str, Mapping[str, Any]]) -> bool:
    """Whether these hooks are there, once each, and no others of ours."""
    present = our_hooks(settings)
    return len(present) == len(hooks) and {route[1]: hook for route, hook in present.items()} == hooks


def with_hooks(text: str, hooks: Mapping[str, Mapping[str, Any]]) -> str:
    if has_hooks(jsontext.parse(text), hooks):  # Codex would want moved hooks reviewed again.
        return text
    text = without_hooks(text, keep=[()])
    for event, hook in hooks.items():
        text = _append(text, ("hooks", event), {"hooks": [hook]})
    return text


def without_hooks(text: str, keep: Collection[Route]) -> str:
    for route in reversed(our_hooks(jsontext.parse(text))):
        alone = len(_at(text, route[:-1])) == 1
        text = _prune(text, route[:-2] if alone else route, keep)
    return text


def with_permission(text: str, rule: str) -> str:
    return text if rule in _allowed(text) else _append(text, ("permissions", "allow"), rule)


def without_permission(text: str, rule: str, keep: Collection[Route]) -> str:
    allowed = _allowed(text)
    return _prune(text, ("permissions", "allow", allowed.index(rule)), keep) if rule in allowed else text


def with_variables(text: str, variables: Mapping[str, str]) -> str:
    for name, value in variables.items():
        text = _ensure(text, ("env",), {})
        if name not in (present := _at(text, ("env",))):
            text = jsontext.add(text, ("env",), name, value)
        elif present[name] != value:
            text = jsontext.replace(text, ("env", name), value)
    return text


def without_variables(text: str, names: Collection[str], keep: Collection[Route]) -> str:
    for name in mapping(jsontext.parse(text).get("env")).keys() & names:
        text = _prune(text, ("env", name), keep)
    return text


def with_server(text: str, server: Mapping[str, Any]) -> str:
    """Whatever else the user put into the entry, such as `env`, stays."""
    route = ("mcpServers", SERVER)
    text = _ensure(text, route, {})
    for key, value in server.items():
        if key not in (present := _at(text, route)):
            text = jsontext.add(text, route, key, value)
        elif key in ("command", "args") and present[key] != value:
            text = jsontext.replace(text, (*route, key), value)
    return text


def without_server(text: str, keep: Collection[Route]) -> str:
    present = SERVER in mapping(jsontext.parse(text).get("mcpServers"))
    return _prune(text, ("mcpServers", SERVER), keep) if present else text


def _allowed(text: str) -> list[Any]:
    return items_of(mapping(jsontext.parse(text).get("permissions")).get("allow"))


def _at(text: str, route: Route) -> Any:
    return reduce(getitem, route, jsontext.parse(text))


def _ensure(text: str, route: tuple[str, ...], empty: object) -> str:
    """Makes the objects on the way to `route`, and `empty` at its end, where they are missing."""
    for depth, name in enumerate(route, 1):
        wanted = empty if depth == len(route) else {}
        if name not in _at(text, route[: depth - 1]):
            text = jsontext.add(text, route[: depth - 1], name, wanted)
        elif not isinstance(_at(text, route[:depth]), type(wanted)):
            raise ShapeError(f"{'.'.join(route[:depth])} must be {'an object' if wanted == {} else 'a list'}")
    return text


def _append(text: str, route: tuple[str, ...], value: object) -> str:
    return jsontext.add(_ensure(text, route, []), route, None, value)


def _prune(text: str, route: Route, keep: Collection[Route]) -> str:
    """Removes a member, and the containers that held nothing else."""
    while len(route) > 1 and route[:-1] not in keep and len(_at(text, route[:-1])) == 1:
        route = route[:-1]
    return jsontext.remove(text, route)
