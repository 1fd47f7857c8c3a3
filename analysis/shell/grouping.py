"""Groups tokens into commands, pipelines and chains, by bash's precedence. Splits plain commands by itself."""

from collections.abc import Iterable
from typing import NamedTuple

from batonpass.analysis.shell import quoting
from batonpass.analysis.shell.call import names
from batonpass.analysis.shell.syntax import Chain, Compound, Pipe, Redirect, Script, Simple, Template, Word
from batonpass.engine.patterns import regex
from batonpass.engine.values import evolve


class Operator(NamedTuple):
    text: str


Token = Word | Compound | Operator

KEYWORDS = names("if then elif else fi for select while until do done case esac function")
_ASSIGNMENT = regex(r"([A-Za-z_]\w*)(\+?)=")
_CONTROL = frozenset({"|", "|&", "&&", "||", "&", ";", "\n"})
# After a syntax error, these arrive as words, with a command behind them.
_STRAY_KEYWORDS = names("if then elif else fi while until do done { } !")


def group(tokens: Iterable[Token]) -> Script:
    grouper = _Grouper()
    for token in tokens:
        if isinstance(token, Operator):
            grouper.add_operator(token.text)
        elif isinstance(token, Compound):
            grouper.add_block(token)
        else:
            grouper.add_word(token)
    grouper.add_operator(";")
    return Script(tuple(grouper.chains))


class _Grouper:
    def __init__(self) -> None:
        self.chains: list[Chain] = []
        self.pipelines: list[Pipe] = []
        self.stages: list[Simple | Compound] = []
        self.after = ""
        self.negated = False
        self._start_command()

    def _start_command(self) -> None:
        self.block: Compound | None = None
        self.words: list[Word] = []
        self.assignments: list[tuple[str, Word]] = []
        self.redirects: list[Redirect] = []
        self.redirecting = ""

    def add_block(self, block: Compound) -> None:
        if self.words == ["time"]:
            self.words = []
        elif self.words or self.block:
            self.add_operator(";")
        self.block = block

    def add_word(self, word: Word) -> None:
        if self.redirecting:
            self.redirects.append(Redirect(self.redirecting, word))
            self.redirecting = ""
            return
        if self.block:
            self.add_operator(";")
        if self.words:
            self.words.append(word)
        elif assignment := _assignment(word):
            self.assignments.append(assignment)
        elif isinstance(word, str) and word in _STRAY_KEYWORDS:
            self.negated = True  # Its status proves nothing.
        else:
            self.words.append(word)

    def add_operator(self, text: str) -> None:
        if text == "!":
            self.add_word(text)
        elif text not in _CONTROL:
            self.redirecting = "" if text.endswith("-") else text
        elif self._end_command() or text != "\n":  # A line may end after `|` or `&&`.
            self._end_list(text)

    def _end_command(self) -> bool:
        if self.block:
            self.stages.append(evolve(self.block, redirects=tuple(self.redirects)) if self.redirects else self.block)
        elif self.words or self.assignments or self.redirects:
            self.stages.append(Simple(tuple(self.words), tuple(self.assignments), tuple(self.redirects)))
        else:
            return False
        self._start_command()
        return True

    def _end_list(self, operator: str) -> None:
        if operator in ("|", "|&"):
            return
        if self.stages:
            self.pipelines.append(Pipe(tuple(self.stages), self.after, self.negated))
        self.stages, self.negated = [], False
        self.after = operator if operator in ("&&", "||") else ""
        if self.pipelines and not self.after:
            self.chains.append(Chain(tuple(self.pipelines), background=operator == "&"))
            self.pipelines = []


def _assignment(word: Word) -> tuple[str, Word] | None:
    first = word if isinstance(word, str) else word.pieces[0]
    found = _ASSIGNMENT.match(first) if isinstance(first, str) else None
    if found is None:
        return None
    value = found.string[found.end() :]
    return found[1] + found[2], value if isinstance(word, str) else Template((value, *word.pieces[1:]))


_MAX_CHARACTERS = 2000
_BARE, _IN_SINGLE, _IN_DOUBLE = r"[\w./:@%+,=*?~^-]++", "[^']*+", r'(?:[^"$`\\]|\\.)*+'
_WORD = f"""(?:{_BARE}|'{_IN_SINGLE}'|"{_IN_DOUBLE}")++"""
_OUTPUT = r">>|>&(?=[0-9](?![^ ;&|\n]))|>"
_JOINT = r"&&|\|\||[|;\n]"
_COMMAND = rf"{_WORD}(?: ++(?:[0-9]?(?:{_OUTPUT}) *+)?{_WORD})*+"
_SCRIPT = regex(rf"[ \n]*+{_COMMAND}(?: *+(?:{_JOINT})[ \n]*+{_COMMAND})*+[ \n]*+")
_TOKENS = regex(rf"[013-9]?(2?(?:{_OUTPUT}))|({_JOINT})|({_WORD})")
_PIECES = regex(f"({_BARE})|'({_IN_SINGLE})'|\"({_IN_DOUBLE})\"")


def parse_plain(text: str) -> Script | None:
    """A short cut for commands with nothing to expand, in a fraction of the grammar's time. None for any other.

    A test compares the two. They differ only where the grammar errs, as on `cat - 2>&1` and `A=1 >o`.
    """
    if len(text) > _MAX_CHARACTERS or not _SCRIPT.fullmatch(text):
        return None
    tokens: list[Token] = []
    for output, joint, word in _TOKENS.findall(text):
        if word in KEYWORDS:
            return None
        tokens.append(_unquoted(word) if word else Operator(output or joint))
    return group(tokens)


def _unquoted(word: str) -> str:
    if "'" not in word and '"' not in word:
        return word
    pieces = _PIECES.findall(word)
    return quoting.joined(
        bare or quoting.in_quotes(single) or quoting.double_quoted(double) for bare, single, double in pieces
    )
