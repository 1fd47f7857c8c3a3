"""Text that only running the command would reveal.

Words stay plain strings. An unknown stretch keeps its source between two NULs, which no real argument can hold.
"""

from batonpass.engine.patterns import regex

_MARK = "\0"
_STRETCH = regex(r"\0([^\0]*)\0?")
_VARIABLE = regex(r"\$\w+")


def unknown(source: str) -> str:
    return f"{_MARK}{source}{_MARK}"


def is_known(word: str) -> bool:
    return _MARK not in word


def known_start(word: str) -> str:
    return word.partition(_MARK)[0]


def as_written(word: str) -> str:
    return word.replace(_MARK, "")


def filled(word: str, filler: str) -> str:
    return _STRETCH.sub(filler, word)


def as_script(word: str) -> str:
    """For a second shell to read: what is unknown stays so, and is not run again."""
    return _STRETCH.sub(lambda stretch: stretch[1] if _VARIABLE.fullmatch(stretch[1]) else "${UNKNOWN}", word)
