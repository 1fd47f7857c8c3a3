"""CEL expressions over a tool's input: checked when a policy is read, and evaluated at a bounded cost."""

import json
import re
from collections.abc import Mapping
from datetime import date
from enum import Enum
from functools import lru_cache
from typing import Any

from batonpass.engine.inputs import nearest
from batonpass.engine.patterns import regex

MAX_EXPRESSION_CHARS = 1_000
MAX_LOOPS = 2
MAX_STEPS = 100_000
CHARS_PER_STEP = 10_000

_STRING = regex(r"""r?(\'\'\'|\"\"\"|'|")(?:\\.|.)*?\1""", re.DOTALL)
LOOP = regex(r"\.\s*(?:all|exists|exists_one|existsOne|map|filter)\s*\(\s*(\w+)")
_TYPES = {"bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"}
_FUNCTIONS = _TYPES | {"contains", "duration", "dyn", "endsWith", "matches", "size", "startsWith", "timestamp"}
_OF_A_TIME = regex(r"get(Date|DayOf(Month|Week|Year)|FullYear|Hours|Milliseconds|Minutes|Month|Seconds)")


def fault_of(expression: str) -> str:
    """Why it could never be evaluated; empty if it can."""
    from difflib import get_close_matches

    if len(expression) > MAX_EXPRESSION_CHARS:
        return f"is longer than the limit of {MAX_EXPRESSION_CHARS:,} characters"
    if (depth := _loop_depth(expression)) > MAX_LOOPS:
        return f"has {depth} loops (all, exists, map, filter) inside one another; the limit is {MAX_LOOPS}"
    try:
        program = _program(expression)
    except ValueError as error:
        column = re.search(r"<input>:\d+:(\d+)", str(error))
        return "is not valid CEL" + (f", at character {column[1]}" if column else "")
    bound = LOOP.findall(_STRING.sub("''", expression))
    for name in program.variables():
        if name.isidentifier() and name not in {"input", *bound, *_TYPES}:
            meant = get_close_matches(name, ("input", "true", "false"), 1) or [f"input.{name}"]
            return f'has the unknown name "{name}" (did you mean "{meant[0]}"?)'
    for name in program.functions():
        if name[0].isalpha() and name not in _FUNCTIONS and not _OF_A_TIME.fullmatch(name):
            hint = nearest(name, _FUNCTIONS) if get_close_matches(name, _FUNCTIONS) else ""
            return f'has the unknown function "{name}"{hint}'
    for found in _STRING.finditer(expression):
        if (
            expression[: found.start()].replace(" ", "").endswith(".matches(")
            and holds(f"''.matches({found[0]})", {}) is None
        ):
            return f"has {found[0]}, which is no regular expression"
    return ""


def holds(expression: str, given: Mapping[str, Any]) -> bool | None:
    """None if it cannot be evaluated on this input, or would cost too much."""
    text = json.dumps(given, default=_as_json)
    data = json.loads(text)
    if _values(data) ** _loop_depth(expression) * (1 + len(text) // CHARS_PER_STEP) > MAX_STEPS:
        return None
    try:
        answer = _program(expression).execute({"input": data})
    except Exception:  # The library raises another class for each kind of fault.
        return None
    return answer if isinstance(answer, bool) else None


def _as_json(value: object) -> object:
    """A framework may have made these of what the model sent."""
    from decimal import Decimal

    match value:
        case Enum():
            return value.value
        case Decimal() if value.is_finite():
            return float(value)
        case date():
            return value.isoformat()
        case set() | frozenset():
            return list(value)
    return str(value)


def _values(data: object) -> int:
    inner = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    return 1 + sum(map(_values, inner))


@lru_cache(maxsize=2048)
def _loop_depth(expression: str) -> int:
    opened: list[bool] = []  # For each open bracket, whether it is a loop's.
    deepest = 0
    for mark in re.findall(r"[()\0]", LOOP.sub("\0", _STRING.sub("''", expression))):
        opened = opened[:-1] if mark == ")" else [*opened, mark == "\0"]
        deepest = max(deepest, sum(opened))
    return deepest


@lru_cache(maxsize=2048)
def _program(expression: str) -> Any:
    import cel  # Slow to import, and most policies have no expression.

    return cel.compile(expression)
