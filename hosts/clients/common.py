"""What the dialects share."""

import re
from collections.abc import Mapping
from typing import Any

Fields = dict[str, Any]
Action = tuple[str, dict[str, Any]]

SERVER = "batonpass"
# A hook adds this argument to an action, so that the MCP server knows who is calling.
CALLER = "_caller"


def mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def string(record: Mapping[str, Any], *keys: str) -> str:
    """The first of the keys that holds any text."""
    return next((value for key in keys if isinstance(value := record.get(key), str) and value), "")


def count(record: Mapping[str, Any], key: str) -> int:
    value = record.get(key)
    return value if type(value) is int and value > 0 else 0


def other(tool: str, arguments: object) -> Fields:
    given = arguments if isinstance(arguments, Mapping) else {"input": arguments} if arguments else {}
    return {"kind": "other", "name": tool, "input": dict(given)}


def shell(command: str, cwd: str = "") -> Fields:
    return {"kind": "shell", "command": command} | ({"cwd": cwd} if cwd else {})


def edit(path: str, old: str, new: str) -> Fields:
    return {"kind": "edit", "path": path, "new": new} | ({"old": old} if old else {})


def search(pattern: str, place: str) -> Fields:
    return {"kind": "search", "query": f"{pattern} {place}".strip()}


def action_after(prefix: str, tool: str, arguments: object) -> Action | None:
    if not tool.startswith(prefix):
        return None
    return tool.removeprefix(prefix), {key: value for key, value in mapping(arguments).items() if key != CALLER}


def opening(*tags: str) -> re.Pattern[str]:
    """Matches a text that opens with one of the XML tags."""
    return re.compile(rf"\s*<(?:{'|'.join(tags)})[\s>]")
