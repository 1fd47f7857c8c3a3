"""Adds our entries to the text of a JSON settings file, and takes them out."""

from collections.abc import Collection, Iterator, Mapping
from functools import reduce
from operator import getitem
from typing import Any

from batonpass.hosts.clients.common import items_of, mapping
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
    found: dict[Route, Mapping[str, Any]] = {}
    for event, members in mapping(settings.get("hooks")).items():
        for place, member in enumerate(items_of(members)):
            found["hooks", event, place] = member
            for number, hook in enumerate(items_of(mapping(member).get("hooks"))):
                found["hooks", event, place, "hooks", number] = hook
    return {route: hook for route, hook in found.items() if is_ours(hook)}


def has_hooks(settings: Mapping[str, Any], hooks: Mapping[str, Mapping[str, Any]]) -> bool:
    """Whether these hooks are there, once each, and no others of ours."""
    present = our_hooks(settings)
    return len(present) == len(hooks) and {route[1]: hook for route, hook in present.items()} == hooks


def with_hooks(text: str, hooks: Mapping[str, Mapping[str, Any]], flat: bool = False) -> str:
    if has_hooks(jsontext.parse(text), hooks):  # Codex would want moved hooks reviewed again.
        return text
    text = without_hooks(text, keep=[()])
    for event, hook in hooks.items():
        text = _append(text, ("hooks", event), hook if flat else {"hooks": [hook]})
    return text


def without_hooks(text: str, keep: Collection[Route]) -> str:
    for route in reversed(our_hooks(jsontext.parse(text))):
        alone = route[-2] == "hooks" and len(_at(text, route[:-1])) == 1
        text = _prune(text, route[:-2] if alone else route, keep)
    return text


def value_at(text: str, keys: tuple[str, ...]) -> Any:
    """None if there is none."""
    return reduce(lambda holder, key: mapping(holder).get(key), keys, jsontext.parse(text))


def with_item(text: str, keys: tuple[str, ...], item: object) -> str:
    return text if item in items_of(value_at(text, keys)) else _append(text, keys, item)


def without_item(text: str, keys: tuple[str, ...], item: object, keep: Collection[Route]) -> str:
    items = items_of(value_at(text, keys))
    return _prune(text, (*keys, items.index(item)), keep) if item in items else text


def with_value(text: str, keys: tuple[str, ...], value: object) -> str:
    """Of an object, only the members that differ are rewritten."""
    text = _ensure(text, keys[:-1], {})
    if keys[-1] not in _at(text, keys[:-1]):
        return jsontext.add(text, keys[:-1], keys[-1], value)
    if isinstance(present := _at(text, keys), dict) and isinstance(value, dict):
        for key, member in value.items():
            text = with_value(text, (*keys, key), member)
        for key in present.keys() - value.keys():
            text = jsontext.remove(text, (*keys, key))
        return text
    return text if present == value else jsontext.replace(text, keys, value)


def without_value(text: str, keys: tuple[str, ...], keep: Collection[Route]) -> str:
    return _prune(text, keys, keep) if keys[-1] in mapping(value_at(text, keys[:-1])) else text


def with_server(text: str, keys: tuple[str, ...], server: Mapping[str, Any]) -> str:
    text = _ensure(text, keys, {})
    for key, value in server.items():
        if key in ("command", "args") or key not in _at(text, keys):
            text = with_value(text, (*keys, key), value)
    return text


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
