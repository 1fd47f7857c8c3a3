"""Whether a part of a shell command begins with the words that a policy gives."""

import posixpath
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import pairwise, takewhile

from batonpass.analysis.checks.spelling import program_name, unwrapped
from batonpass.analysis.checks.tools import TASK_RUNNERS
from batonpass.analysis.commands import named
from batonpass.analysis.listed import plain_words
from batonpass.analysis.paths import Place, is_outside
from batonpass.analysis.shell.model import Command, Part
from batonpass.engine.patterns import regex
from batonpass.engine.workspace import NOMINAL_ROOT

ANYWHERE = Place(NOMINAL_ROOT)  # For a policy's commands, which are read before any workspace is known.
_LETTERS = regex(r"-[A-Za-z]{1,4}")
_PIP = regex(r"pip[\d.]*")
_SAME = {
    "git": {"--force": "-f"},
    "rm": {"--force": "-f", "--recursive": "-r"},
    **{name: {"run": "", "run-script": "", "i": "install"} for name in ("npm", "pnpm", "yarn", "bun")},
}
_ASSIGNMENT = regex(r"[A-Za-z_]\w*=")


@lru_cache(maxsize=2048)
def wanted(prefix: str) -> Command:
    return named(prefix, ANYWHERE)


def fault_of(prefix: str) -> str:
    parts = wanted(prefix).parts
    if not (parts and parts[0].words):
        return 'names no program; write the first words of a command, such as "git commit"'
    if len(parts) > 1:
        return "has several commands, but is compared with one part of a call at a time; name the one that matters"
    if parts[0].cwd != "." or _ASSIGNMENT.match(prefix.lstrip()):
        return "has a folder or a variable, which is not compared; use if = \"input.command.contains('…')\" for that"
    return ""


def program_of(prefix: str) -> str:
    """Among the `programs_in` any command that has such a part. It may have a `*`."""
    return _wanted_words(prefix)[0]


def programs_in(command: Command) -> set[str]:
    return {*command.wrappers, *(words[0] for part in command.parts for words in _spellings(part))}


def parts_with(prefix: str, command: Command) -> list[int]:
    """The places of the parts that may be meant. It is generous about spellings and further arguments."""
    words = _wanted_words(prefix)
    if not set(wanted(prefix).wrappers) <= set(command.wrappers):
        return []
    if len(words) == 1 and words[0] in command.wrappers:
        return [0]
    meant = ((at, part) for at, part in enumerate(command.parts) if _is_the_script(prefix, part))
    return [at for at, part in meant if any(_begins(got, words) for got in _spellings(part))]


def _is_the_script(prefix: str, part: Part) -> bool:
    """`scripts/deploy.sh` is not `docs/deploy.sh`."""
    script = posixpath.normpath(prefix.split()[0])
    if "/" not in script or is_outside(script) or "*" in script:
        return True
    return any(f"/{posixpath.normpath(posixpath.join(part.cwd, word))}".endswith(f"/{script}") for word in part.program)


def is_spelled(prefix: str, part: Part) -> bool:
    """It begins with just those words. Use this to loosen: an option in between may change what a program does."""
    words = wanted(prefix).parts[0].words
    return any(len(got) >= len(words) and all(map(_is, got, words)) for got in (part.words, part.program))


@lru_cache(maxsize=2048)
def _wanted_words(prefix: str) -> Sequence[str]:
    """Of `python manage.py migrate` the script and its verb; of a bare `python`, that."""
    part = wanted(prefix).parts[0]
    typed, plain = (spellings := list(_spellings(part)))[0], spellings[-1]
    return plain if part.program == part.words and "-m" not in typed and not {"-c", "-e"} & set(typed) else typed


def _spellings(part: Part) -> Iterator[Sequence[str]]:
    """As it is typed, and then without what only starts the real program, such as `uv run` or `python -m`."""
    if part.words:
        for words in dict.fromkeys(
            map(tuple, (part.words, unwrapped(part.program), part.program, plain_words(part.program)))
        ):
            yield _usual(program_name(words[0]).removesuffix(".py"), [word.removeprefix("./") for word in words[1:]])


def _usual(program: str, args: list[str]) -> list[str]:
    """One spelling for the commonest that mean the same."""
    if _PIP.fullmatch(program) or (program, *args[:1]) == ("uv", "pip"):
        return ["pip", *args[program == "uv" :]]
    same = _SAME.get(program, {})
    return [program, *(same.get(arg, arg) for arg in args if same.get(arg, arg))]


def _begins(got: Sequence[str], words: Sequence[str]) -> bool:
    """Options may stand anywhere, so the words from the first option on need only be there."""
    verbs = list(takewhile(lambda word: not word.startswith("-"), words[1:]))
    has_the_rest = all(_has(got[1:], word, before) for before, word in pairwise(words[len(verbs) :]))
    takes_many = got[0] in TASK_RUNNERS and TASK_RUNNERS[got[0]].many
    return _is(got[0], words[0]) and has_the_rest and _leads(got[1:], verbs, takes_many)


def _leads(args: Sequence[str], verbs: Sequence[str], takes_many: bool) -> bool:
    """A word after an option may be that option's value, so it may be passed over too."""
    matched, after_option = {0}, False
    for arg in args:
        if len(verbs) in matched:
            break
        is_option = arg.startswith(("-", "+"))
        may_pass = is_option or after_option or takes_many or _ASSIGNMENT.match(arg)
        target = arg.rpartition(":")[2] if args[0] == "push" else arg  # As in `HEAD:main`.
        matched = {count + 1 for count in matched if _is(arg, verbs[count]) or _is(target, verbs[count])} | (
            matched if may_pass else set()
        )
        after_option = is_option and "=" not in arg
    return len(verbs) in matched


def _has(args: Sequence[str], word: str, before: str) -> bool:
    letters = "".join(filter(_LETTERS.fullmatch, args))
    if _LETTERS.fullmatch(word) and set(word) <= {*letters, *"r" * ("R" in letters)}:
        return True  # `-rf` is also `-fR` and `-r -f`.
    pieces = [piece for arg in args for piece in (arg.split("=", 1) if arg.startswith("-") else [arg])]
    values = [value for option, value in pairwise(pieces) if option == before and not value.startswith("-")]
    if values and before.startswith("--") and not word.startswith("-"):
        return any(_is(value, word) for value in values)  # `--context prod` is not `--context dev -n prod`.
    return any(_is(each, word) for each in (*pieces, *map("=".join, pairwise(pieces))))


def _is(got: str, word: str) -> bool:
    return got == word or ("*" in word and fnmatchcase(got, word))
