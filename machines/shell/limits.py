"""How large a command may be. Past these, it is refused rather than judged in part."""

from batonpass.engine.errors import InputError

MAX_CHARACTERS = 1_000_000
MAX_TOKENS = 10_000  # Words and operators. Plain text in quotes or in a heredoc is free.
MAX_DEPTH = 32
MAX_WORK = 2_000_000  # Characters of words, once variables, loops and nested scripts are expanded.


def too_large(what: str) -> InputError:
    return InputError(f"command: {what}; put the script in a file and run that")


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise too_large(f"nested more than {MAX_DEPTH} levels deep")
