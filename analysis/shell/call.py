"""One simple command, as the tables of programs see it, and its options as getopt reads them."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Protocol

from attrs import define, field

from batonpass.analysis.paths import is_outside
from batonpass.analysis.shell.effects import Effects
from batonpass.analysis.shell.model import Risk
from batonpass.analysis.shell.quoting import literal
from batonpass.analysis.shell.unknown import is_known, unknown
from batonpass.engine.values import frozen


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


@define
class Output:
    output: str | None = None  # What it prints, if that is known.
    is_listing: bool = False  # The output is globs that bound the paths it would print.
    may_answer_no: bool = False
    may_fail: bool = False  # It does more than read, so a bad status may be a real failure.
    cannot_fail: bool = False
    file: str = ""  # The file whose content it prints.


class Interpreter(Protocol):
    effects: Effects

    def execute(self, call: Invocation) -> Output: ...

    def run_script(self, text: str, call: Invocation, args: Sequence[str], flags: frozenset[str]) -> Output: ...

    def run_elsewhere(self, text: str, call: Invocation) -> tuple[Risk, ...]: ...


@define
class Invocation:
    words: Sequence[str]
    cwd: str
    stdin: Output
    proven: bool
    interpreter: Interpreter
    is_part: bool = True  # False for a wrapper: what it runs is listed instead.
    name: str = ""
    outcome: Output = field(factory=Output)
    launched: Sequence[str] = ()

    @property
    def args(self) -> Sequence[str]:
        return self.words[1:]

    @property
    def effects(self) -> Effects:
        return self.interpreter.effects

    @property
    def literal_args(self) -> list[str]:
        """For a program that expands nothing itself."""
        return [literal(arg) for arg in self.args]

    def folder(self, word: str) -> str:
        """Where `cd word` would lead."""
        word = literal(word)
        if is_known(word) and (is_known(self.cwd) or is_outside(word)):
            return self.effects.place.locate(word, self.cwd if is_known(self.cwd) else ".")
        return word if is_known(self.cwd) else posixpath.join(self.cwd, word)

    def is_folder(self, word: str) -> bool:
        place = self.effects.place
        if word.endswith(("/", "\\", "/.", "/..")) or word in (".", "..", "~", *place.temp):
            return True
        folder = self.folder(word)
        return folder == "." or (is_known(folder) and place.is_folder(place.absolute(folder)))

    def lists(self, globs: Sequence[str]) -> None:
        self.outcome.output, self.outcome.is_listing = "\n".join(globs), True

    def input_words(self, *, whole_lines: bool = False) -> list[str]:
        """What `xargs` would make of the input."""
        text = self.stdin.output
        if text is None or not is_known(text):
            return [unknown("{}")]
        return text.splitlines() if self.stdin.is_listing or whole_lines else text.split()

    def wraps(self, words: Sequence[str], *, cwd: str = "", proven: bool = True) -> None:
        """It only runs `words`, which take its place."""
        if words:
            inner = Invocation(
                words, cwd or self.cwd, self.stdin, self.proven and proven, self.interpreter, self.is_part
            )
            self.is_part = False
            self.outcome, self.launched = self.interpreter.execute(inner), inner.launched or inner.words

    def launches(self, words: Sequence[str], *, cwd: str = "", is_part: bool = False) -> Output:
        """It runs `words`, and stays a part itself."""
        inner = Invocation(words, cwd or self.cwd, self.stdin, False, self.interpreter, is_part)
        return self.interpreter.execute(inner) if words else Output()

    def starts(self, words: Sequence[str], *, cwd: str = "") -> None:
        """It prepares an environment, and then is `words`: their output and status are its own."""
        inner = Invocation(words, cwd or self.cwd, self.stdin, False, self.interpreter, is_part=False)
        if words:
            self.outcome.cannot_fail = self.interpreter.execute(inner).cannot_fail
            self.launched, self.cwd = inner.launched or inner.words, inner.cwd

    def interprets(self, script: str, args: Sequence[str] = (), flags: frozenset[str] = frozenset()) -> None:
        self.is_part = False
        self.outcome = self.interpreter.run_script(script, self, args, flags)


Program = Callable[[Invocation], None]


def table(rows: Mapping[str, Program]) -> dict[str, Program]:
    """Each key may name several programs."""
    return {name: program for spaced, program in rows.items() for name in names(spaced)}
