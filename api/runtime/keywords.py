"""Refuses a misspelt keyword before anything has changed."""

import functools
import inspect
from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar, cast

from batonpass.engine.errors import InputError
from batonpass.engine.inputs import nearest

F = TypeVar("F", bound=Callable[..., Any])


def refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f'unknown keyword "{name}"{nearest(name, known)}')


def keywords_of(function: Callable[..., Any], *, without: Collection[str] = ()) -> list[str]:
    return [
        name
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        and name not in ("self", *without)
    ]


def strict(*further: str) -> Callable[[F], F]:
    """The function takes only the keywords that it names, and these further ones."""

    def decorate(function: F) -> F:
        known = dict.fromkeys([*keywords_of(function), *further])

        @functools.wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            refuse_unknown(keywords, known)
            return function(*arguments, **keywords)

        @functools.wraps(function)
        async def awaited(*arguments: Any, **keywords: Any) -> Any:
            return await checked(*arguments, **keywords)

        return cast(F, awaited if inspect.iscoroutinefunction(function) else checked)

    return decorate
