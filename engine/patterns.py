"""`re.compile` for a module's constants. Compiling them all would take a tenth of the start-up, and few are used."""

import re
from typing import TYPE_CHECKING, Any

__all__ = ["regex"]


class _Regex:
    """It has the methods of a compiled pattern, but the functions of `re` do not take it."""

    def __init__(self, pattern: str | bytes, flags: int = 0) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        found = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return found


if TYPE_CHECKING:
    from re import compile as regex
else:
    regex = _Regex
