"""Splits a program's arguments into options and operands, the way getopt does."""

from collections.abc import Sequence
from functools import cache

from attrs import frozen


@cache
def names(spaced: str) -> frozenset[str]:
    """Tables list their names in one string, with spaces between them."""
    return frozenset(spaced.split())


@frozen
class Options:
    given: list[tuple[str, str]]  # Each option, with its value or "".
    operands: list[str]

    def has(self, spaced: str) -> bool:
        wanted = names(spaced)
        return any(name in wanted for name, _ in self.given)

    def values(self, spaced: str) -> list[str]:
        return [value for name, value in self.given if name in names(spaced)]

    def value(self, spaced: str, default: str = "") -> str:
        return (self.values(spaced) or [default])[-1]


def read_options(args: Sequence[str], valued: str = "", *, glued: str = "", in_order: bool = False) -> Options:
    """`valued` options take a value, `glued` ones only in the same word. `in_order` stops at the first operand."""
    given: list[tuple[str, str]] = []
    operands: list[str] = []
    takes_value = names(valued)
    rest = iter(args)
    for arg in rest:
        if arg == "--":
            operands += rest
        elif arg == "-" or not arg.startswith("-"):
            operands += [arg, *rest] if in_order else [arg]
        elif arg in takes_value:
            given.append((arg, next(rest, "")))
        elif arg.startswith("--"):
            name, _, value = arg.partition("=")
            given.append((name, value))
        else:
            for at, letter in enumerate(arg[1:], start=2):
                name = "-" + letter
                if name in takes_value or name in names(glued):
                    given.append((name, arg[at:] or (next(rest, "") if name in takes_value else "")))
                    break
                given.append((name, ""))
    return Options(given, operands)
