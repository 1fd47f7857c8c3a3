"""What quotes, backslashes and braces in a word stand for."""

import re
from collections.abc import Iterable

from batonpass.engine.patterns import regex

_ESCAPE = regex(r"\\(.)", re.DOTALL)
_ESCAPE_IN_STRING = regex(r'\\([$`"\\])')
_C_ESCAPE = regex(r"\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)", re.DOTALL)
_C_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_WINDOWS_PATH = regex(r"\\\w|^[A-Za-z]:\\|^\.\.?\\|\\\.\w")
_BRACES = regex(r"\{(?:(?=[^{}\0]*,)([^{}\0]*+)|([0-9]{1,9})\.\.([0-9]{1,9}))\}")
_MAX_ALTERNATIVES = 64
_SPECIAL = regex(r"\*|(?<!^[\\/]{2})\?|^~")  # Not the `?` that starts a long Windows path.
_TILDE = "\ue002"  # Stands for a quoted `~`, which matters only at the start of a whole word.


class Quoted(str):
    """A word in which quotes kept the shell from expanding `~`, `*` or `?`. Any change to it gives a plain string."""

    __slots__ = ("escaped",)
    escaped: str


def _with_escapes(text: str, escaped: str) -> str:
    if escaped == text:
        return text
    word = Quoted(text)
    word.escaped = escaped
    return word


def in_quotes(text: str) -> str:
    return _with_escapes(text, _SPECIAL.sub(lambda found: _TILDE if found[0] == "~" else f"[{found[0]}]", text))


def joined(pieces: Iterable[str]) -> str:
    texts = list(pieces)
    return _with_escapes("".join(texts), "".join(text.escaped if isinstance(text, Quoted) else text for text in texts))


def literal(word: str) -> str:
    """As a path that names only itself: `'~'` gives `./~`, and `'*'` gives `[*]`."""
    if not isinstance(word, Quoted) or word.startswith("-"):
        return word
    return "./" * word.escaped.startswith(_TILDE) + word.escaped.replace(_TILDE, "~")


def unless_home(word: str) -> str:
    """For a program that may expand wildcards itself, as git does. None expands a `~`."""
    return f"./{word}" if isinstance(word, Quoted) and word.escaped.startswith(_TILDE) else word


def bare(text: str) -> str:
    """Nobody escapes a letter in bash, so `src\\app` is a Windows path and keeps its backslashes."""
    if "\\" not in text or _WINDOWS_PATH.search(text):
        return text
    return joined(in_quotes(piece) if at % 2 else piece for at, piece in enumerate(_ESCAPE.split(text)))


def double_quoted(text: str) -> str:
    return in_quotes(_ESCAPE_IN_STRING.sub(r"\1", text) if "\\" in text else text)


def c_escaped(text: str) -> str:
    return _C_ESCAPE.sub(_character, text)


def _character(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8)).replace("\0", "\n")
    if code[0] == "x" and len(code) > 1:
        return chr(int(code[1:], 16)).replace("\0", "\n")
    return _C_LETTERS.get(code, escape[0])


def expand_braces(text: str) -> list[str]:
    """`a{b,c}` gives `ab` and `ac`. A group with too many choices becomes `*`."""
    words = [text]
    for _ in range(_MAX_ALTERNATIVES):
        grown = [word for old in words for word in _expand_first(old, _MAX_ALTERNATIVES // len(words))]
        if grown == words:
            break
        words = grown
    return list(dict.fromkeys(words))


def _expand_first(word: str, room: int) -> list[str]:
    group = _BRACES.search(word)
    if group is None:
        return [word]
    if group[1] is not None:
        choices = group[1].split(",")
    else:
        low, high = sorted((int(group[2]), int(group[3])))
        width = len(group[2]) if group[2].startswith("0") else 0
        choices = [str(number).zfill(width) for number in range(low, min(high, low + room) + 1)]
    return [
        word[: group.start()] + choice + word[group.end() :] for choice in (choices if len(choices) <= room else "*")
    ]
