"""Makes up a tool's arguments that turn CEL expressions true and false, from their fields and constants."""

import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from random import Random
from typing import Any

from batonpass.analysis.conditions import LOOP, holds

Field = tuple[str, ...]  # `input.a.b` is ("a", "b").
Values = Mapping[Field, Any]

MOST_TRIES = 300  # For one expression.
MOST_ITEMS = 200  # Of a text or a list that is made for its size.
_ABSENT = object()

_STRING = re.compile(r"""(r?)(['"])((?:\\.|.)*?)\2""")
_FIELD = re.compile(r"""\binput((?:\.\w+\b(?!\s*\()|\[['"][^'"]+['"]\])+)|['"](\w+)['"]\s+in\s+input\b(?![.[])""")
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?")
_REGEX_TO_TEXT = (
    (r"\(\?\w+\)|\\b|^\^|\$$", ""),
    (r"\((?:\?:)?([^|()]*)[^()]*\)", r"\1"),
    (r"\|.*", ""),
    (r"\[(\\?.)[^]]*\]", r"\1"),
    (r"\\d", "1"),
    (r"\\s", " "),
    (r"\\w|(?<!\\)\.", "a"),
    (r"(?<!\\)[*+?]", ""),
)


def arguments_for(expressions: Sequence[str], limiting: Collection[str]) -> list[dict[str, Any]]:
    """One for each way in which they were seen to come out. The first makes as many of `limiting` false as it can."""
    related = {
        one: [other for other in expressions if _choices(one).keys() & _choices(other).keys()] for one in expressions
    }
    base: Values = {}
    for expression in sorted(expressions, key=limiting.__contains__):
        if holds(expression, _nested(base)) is None or (expression in limiting and holds(expression, _nested(base))):
            limits = [each for each in related[expression] if each in limiting]
            tries = ({**base, **values} for values in _tries(expression, ()))
            base = min(tries, key=lambda values: _badness(expression, limits, _nested(values)))
    found: dict[object, dict[str, Any]] = {None: _nested(base)}
    tried = {repr(found[None])}
    for expression, others in related.items():
        for given in (_nested({**base, **values}) for values in _tries(expression, others)):
            if repr(given) not in tried and holds(expression, given) is not None:
                tried.add(repr(given))
                found.setdefault(tuple((each, holds(each, given)) for each in others), given)
    return list(found.values())


def texts_for(expression: str) -> list[str]:
    """What a command, a path or a file's content may have to hold."""
    return [value for values in _choices(expression).values() for value in values if isinstance(value, str) and value]


def _badness(expression: str, limits: Iterable[str], given: Mapping[str, Any]) -> tuple[bool, int]:
    return holds(expression, given) is None, sum(holds(each, given) is not False for each in limits)


def _tries(expression: str, related: Sequence[str]) -> Iterator[Values]:
    """First with its own constants, and then with those that others compare the same fields with."""
    own = _choices(expression)
    shared = {field: _distinct(value for each in related for value in _choices(each).get(field, ())) for field in own}
    for choices in (own, shared) if len(related) > 1 else (own,):
        if math.prod(map(len, choices.values())) <= MOST_TRIES:
            yield from (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))
        else:
            random = Random(0)
            yield from ({field: random.choice(values) for field, values in choices.items()} for _ in range(MOST_TRIES))


@lru_cache(maxsize=2048)
def _choices(expression: str) -> dict[Field, list[Any]]:
    found: dict[Field, list[Any]] = {}
    for clause in [expression] if LOOP.search(expression) else re.split(r"&&|\|\|", expression):
        for dotted, key in _FIELD.findall(clause):
            field = (key,) if key else tuple(a or b for a, b in re.findall(r"""\.(\w+)|\[.([^'"]+).\]""", dotted))
            found[field] = _distinct([*found.get(field, ()), *_values(clause)])
    return found


def _values(clause: str) -> list[Any]:
    written = (text if raw else text.replace("\\\\", "\\") for raw, _, text in _STRING.findall(_FIELD.sub("", clause)))
    texts = [_matching(text) if "matches" in clause else text for text in written]
    numbers = [float(each) if "." in each else int(each) for each in _NUMBER.findall(_STRING.sub("", clause))]
    near = [number + step for number in numbers for step in (0, 1, -1)]
    plain = [*near, *texts, *["other"] * bool(texts)] or [False, True, 1, 2, "other", None]
    values = list(plain)
    if "size" in clause:
        sizes = [size for size in near if isinstance(size, int) and 0 <= size <= MOST_ITEMS]
        values += ["x" * size for size in sizes]
    if loop := LOOP.search(clause):
        names = dict.fromkeys(re.findall(rf"\b{loop[1]}\.(\w+)\b(?!\s*\()", clause))
        items = (dict(zip(names, each, strict=True)) for each in product(plain, repeat=len(names))) if names else plain
        values += [[], *([item] for _, item in zip(range(MOST_TRIES), items, strict=False))]
    elif re.search(r"\bin\s+input\b", clause):
        values += [[], *([value] for value in plain)]
    return [*values, *[_ABSENT] * bool(re.search(r"\bhas\(|\bin\s+input\b", clause))]


def _matching(regex: str) -> str:
    """A text that a simple one matches."""
    for pattern, instead in _REGEX_TO_TEXT:
        regex = re.sub(pattern, instead, regex)
    return re.sub(r"(\\?.)\{(\d{1,2})[\d,]*\}", lambda found: found[1] * int(found[2]), regex).replace("\\", "")


def _nested(values: Values) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for field in sorted(values, key=len):
        table = given
        for name in field[:-1]:
            table[name] = table[name] if isinstance(table.get(name), dict) else {}
            table = table[name]
        if values[field] is not _ABSENT:
            table[field[-1]] = values[field]
    return given


def _distinct(values: Iterable[Any]) -> list[Any]:
    return list({json.dumps(value, default=id): value for value in values}.values())
