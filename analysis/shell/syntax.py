"""A parsed script, reduced to what decides its effects."""

from __future__ import annotations

from enum import Enum, auto

from batonpass.engine.values import frozen

HERE = "<<<"  # The operator of a redirection whose target is the input itself: a heredoc or a here-string.


@frozen
class Expansion:
    """A piece of a word that the shell computes: a variable, the output of `scripts`, or neither (arithmetic)."""

    source: str
    quoted: bool
    variable: str = ""
    scripts: tuple[Script, ...] = ()
    is_output: bool = False


@frozen
class Template:
    pieces: tuple[str | Expansion, ...]
    has_braces: bool = False


Word = str | Template


@frozen
class Redirect:
    operator: str  # Without a descriptor's number, except the "2" of standard error.
    target: Word


@frozen
class Simple:
    words: tuple[Word, ...]
    assignments: tuple[tuple[str, Word], ...] = ()
    redirects: tuple[Redirect, ...] = ()


class Shape(Enum):
    GROUP = auto()
    SUBSHELL = auto()
    CHOICE = auto()  # `if` and `case`: any of the bodies may run.
    LOOP = auto()
    FUNCTION = auto()


@frozen
class Compound:
    shape: Shape
    bodies: tuple[Script, ...]
    name: str = ""  # Of the function, or of the variable of a `for` loop.
    values: tuple[Word, ...] = ()
    redirects: tuple[Redirect, ...] = ()


@frozen
class Pipe:
    stages: tuple[Simple | Compound, ...]
    after: str = ""  # "&&" or "||", unless it is the first of its chain.
    negated: bool = False


@frozen
class Chain:
    pipelines: tuple[Pipe, ...]
    background: bool = False


@frozen
class Script:
    chains: tuple[Chain, ...]
    broken: bool = False  # It has a syntax error, and `chains` is what could be made out.
