"""What quotes, backslashes and braces in a word stand for."""

import re

_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPE_IN_STRING = re.compile(r'\\([$`"\\])')
_C_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)", re.DOTALL)
_C_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_WINDOWS_PATH = re.compile(r"\\\w|^[A-Za-z]:\\|^\.\.?\\|\\\.\w")
_BRACES = re.compile(r"\{(?:(?=[^{}\0]*,)([^{}\0]*+)|([0-9]{1,9})\.\.([0-9]{1,9}))\}")
_MAX_ALTERNATIVES = 64


def bare(text: str) -> str:
    """Nobody escapes a letter in bash, so `src\\app` is a Windows path and keeps its backslashes."""
    return text if "\\" not in text or _WINDOWS_PATH.search(text) else _ESCAPE.sub(r"\1", text)


def double_quoted(text: str) -> str:
    return _ESCAPE_IN_STRING.sub(r"\1", text) if "\\" in text else text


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
