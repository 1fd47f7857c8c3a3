"""Signs of tool calls in records of any format, to tell a run whose calls were missed from a chat that has none."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

_CALL = re.compile(r"(?i)(?:custom_|mcp_)?(?:tool|function)[_-]?(?:use|calls?|result|response)(?:_output)?|tool")
_RESULT_KEYS = ("tool_call_id", "returncode")
_LIKE_A_CALL = re.compile(r"(?i)tool[_.-]?(?!s)|call|(?<![a-z])(?:action|exec|command|shell)|(?-i:Action|Observation)")
_ARGUMENT_KEYS = {"action", "args", "arguments", "cmd", "command", "observation", "tool_name"}


def holds_calls(record: object) -> bool:
    """Whether it has a call or a result in one of the usual shapes, at any depth."""
    return any(
        any(_CALL.fullmatch(kind) for kind in _kinds(part))
        or any(value and key != "tool" and _CALL.fullmatch(str(key)) for key, value in part.items())
        or any(part.get(key) is not None for key in _RESULT_KEYS)
        for part in _objects(record)
    )


def may_be_call(record: object) -> bool:
    """For a record of an unknown type, less is enough."""
    return holds_calls(record) or any(
        part.keys() & _ARGUMENT_KEYS or any(map(_LIKE_A_CALL.search, _kinds(part))) for part in _objects(record)
    )


def _kinds(part: Mapping[str, Any]) -> list[str]:
    return [kind for key in ("type", "kind", "role") if isinstance(kind := part.get(key), str)]


def _objects(record: object) -> Iterator[Mapping[str, Any]]:
    waiting = [record]
    while waiting:
        if isinstance(value := waiting.pop(), Mapping):
            yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
