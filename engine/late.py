"""Lets a chart name guards and steps whose module is imported only when one of them is first called."""

from functools import partial
from importlib import import_module
from typing import Any

_MODULES: list[str] = []


class LateFunction(partial[Any]):
    """After its first call, no Python frame stands between the caller and the function."""

    __module__: str
    __name__: str

    def load(self) -> Any:
        function = getattr(import_module(self.__module__), self.__name__)
        self.__setstate__((function, (), None, vars(self)))  # type: ignore[attr-defined]
        return function


class _LateModule:
    """Whatever is asked of it is taken for a function."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> LateFunction:
        if name.startswith("_") or not name.islower():
            raise AttributeError(f"{self._name} is loaded late, and gives only functions: import {name} itself")
        stand_in: LateFunction = LateFunction(lambda *given, **named: stand_in.load()(*given, **named))
        stand_in.__module__, stand_in.__name__ = self._name, name
        found: LateFunction = vars(self).setdefault(name, stand_in)
        return found


def late(package: str, names: str) -> dict[str, Any]:
    """Stand-ins for these modules of the package, by name. Import the real ones for type checkers only."""
    _MODULES.extend(f"{package}.{name}" for name in names.split())
    return {name: _LateModule(f"{package}.{name}") for name in names.split()}


def load_all() -> None:
    """For whoever needs the classes that they define, as a reader of stored events, facts and effects does."""
    for name in _MODULES:
        import_module(name)
