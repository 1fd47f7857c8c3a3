"""Changes one member of a JSON text and leaves every other character, comments included, where it is."""

import json
import re
from typing import Any

from attrs import frozen

Key = str | int
Route = tuple[Key, ...]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_SEPARATORS = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


@frozen
class _Member:
    start: int  # Of its name, in an object.
    value: int
    end: int


def parse(text: str) -> Any:
    return json.loads(_without_comments(text))


def add(text: str, route: Route, name: str | None, value: object) -> str:
    """Adds a last member to the object at `route`, or with no name to the array."""
    bare = _without_comments(text)
    holder = _find(bare, route)
    newline = "\r\n" if "\r\n" in text else "\n"
    step = found[1] if (found := re.search(r"^([ \t]+)\S", bare, re.MULTILINE)) else "  "
    member = ("" if name is None else f"{json.dumps(name)}: ") + json.dumps(value, indent=step, ensure_ascii=False)
    member = f"\n{member}".replace("\n", newline + step * (len(route) + 1))
    last = len(bare[: holder.end - 1].rstrip())
    after_comments = len(text[: holder.end - 1].rstrip())
    if last == holder.value + 1:
        return text[:after_comments] + member + newline + step * len(route) + text[holder.end - 1 :]
    return f"{text[:last]},{text[last:after_comments]}{member}{text[after_comments:]}"


def replace(text: str, route: Route, value: object) -> str:
    member = _find(_without_comments(text), route)
    return text[: member.value] + json.dumps(value, ensure_ascii=False) + text[member.end :]


def remove(text: str, route: Route) -> str:
    bare = _without_comments(text)
    member = _find(bare, route)
    start = len(text[: member.start].rstrip())
    before, after = len(bare[: member.start].rstrip()), len(bare) - len(bare[member.end :].lstrip())
    if start > before:  # A comment comes first, and may need its line end.
        start = start if text[member.end :].lstrip(", \t")[:1] in ("\r", "\n") else member.start
    if bare[after] == ",":
        return text[:start] + text[member.end : after] + text[after + 1 :]
    if bare[before - 1] == ",":
        return text[: before - 1] + text[before:start] + text[member.end :]
    rest = text[member.end :]
    return text[:start] + (rest.lstrip() if start == before else rest)


def _without_comments(text: str) -> str:
    """The same length, so that positions carry over."""
    return _STRING_OR_COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else re.sub(r"\S", " ", found[0]), text)


def _skip(bare: str, position: int) -> int:
    found = _SEPARATORS.match(bare, position)
    return found.end() if found else position


def _find(bare: str, route: Route) -> _Member:
    start = _skip(bare, 0)
    member = _Member(start, start, _decode(bare, start)[1])
    for key in route:
        member = _members(bare, member)[key]
    return member


def _members(bare: str, holder: _Member) -> dict[Key, _Member]:
    members: dict[Key, _Member] = {}
    start = _skip(bare, holder.value + 1)
    while start < holder.end - 1:
        key, value = _decode(bare, start) if bare[holder.value] == "{" else (len(members), start)
        value = _skip(bare, value)
        members[key] = _Member(start, value, _decode(bare, value)[1])
        start = _skip(bare, members[key].end)
    return members
