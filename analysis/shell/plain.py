"""A short cut for the commonest commands: words, quotes, lists, pipes and output to files, with nothing to expand.

It reads them as bash does, in a fraction of the grammar's time. A test compares the two, which differ only where the
grammar errs: it drops the `-` of `cat - 2>&1`, and finds a syntax error in `A=1 >o`.
"""

import re

from batonpass.analysis.shell import quoting
from batonpass.analysis.shell.grouping import KEYWORDS, Operator, Token, group
from batonpass.analysis.shell.syntax import Script

_MAX_CHARACTERS = 2000
_BARE, _IN_SINGLE, _IN_DOUBLE = r"[\w./:@%+,=*?~^-]++", "[^']*+", r'(?:[^"$`\\]|\\.)*+'
_WORD = f"""(?:{_BARE}|'{_IN_SINGLE}'|"{_IN_DOUBLE}")++"""
_OUTPUT = r">>|>&(?=[0-9](?![^ ;&|\n]))|>"
_JOINT = r"&&|\|\||[|;\n]"
_COMMAND = rf"{_WORD}(?: ++(?:[0-9]?(?:{_OUTPUT}) *+)?{_WORD})*+"
_SCRIPT = re.compile(rf"[ \n]*+{_COMMAND}(?: *+(?:{_JOINT})[ \n]*+{_COMMAND})*+[ \n]*+")
_TOKENS = re.compile(rf"[0-9]?({_OUTPUT})|({_JOINT})|({_WORD})")
_PIECES = re.compile(f"({_BARE})|'({_IN_SINGLE})'|\"({_IN_DOUBLE})\"")


def parse_plain(text: str) -> Script | None:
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
