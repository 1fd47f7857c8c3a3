"""Whether a call runs what a card lists as high-risk. A card is written in prose, and a command has many spellings."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile

from batonpass.analysis.commands import named, spellings
from batonpass.analysis.paths import Place
from batonpass.analysis.shell.model import CallClass, Command, Part
from batonpass.engine.patterns import regex

# An item may explain its command: "Deploy: ./ship.sh production (cannot be undone)".
_REMARK = regex(r": |[：（，]| \(| [-–—] |\s*——\s*")
_ORDER = regex(r"^(?:\d+[.)、]\s*|[-*] )?(?:(?i:run|running|execute) |运行|执行)?\s*|(?<=\w)[.。]$")
_PROSE = regex(r"against|on|in|to|for|with|after|before|when|once|which|that|and|then")
_BY_MEANS_OF = regex(r"(?i:run|running|execute|with|via|using|through)|.*(?:运行|执行|用|通过)")
_SCRIPT = regex(r"\./\S+|[\w./~-]+\.(?:sh|bash|py|js|mjs|ts|rb|pl|php|ps1)")
_INTERPRETER = regex(r"(?:ba|z|da)?sh|source|\.|py|python[\d.]*|node|tsx|ts-node|ruby|perl|php|pwsh")
_PREPARES = regex(r"(?<![a-z])(?:tests?|lint|check|build)(?![a-z])")


def phrases_of(item: str) -> list[str]:
    """The stretches of an item that may each be a command."""
    texts = (text for spelling in spellings(item) for text in (spelling, *_REMARK.split(spelling)))
    return list(dict.fromkeys(_ORDER.sub("", text.strip()) for text in texts))


def runs(command: Command, phrase: str, place: Place) -> bool:
    """It runs a step of that phrase, with any further arguments."""
    spelled = [plain_words(part.program) for part in command.parts if part.words]
    return any(
        got[:1] == wanted[:1] and set(wanted) <= set(got)
        for wanted in map(plain_words, _steps(command, phrase, place))
        for got in spelled
    )


def _steps(command: Command, phrase: str, place: Place) -> Iterator[Sequence[str]]:
    """In `pytest && ./ship.sh | tee log`, the only step is `ship.sh`."""
    wanted = named(phrase, place)
    kinds: dict[Part, CallClass] = {p: named(shlex.join(p.words), place).kind for p in wanted.parts if p.words}
    steps = [part for part, kind in kinds.items() if kind not in (CallClass.READ, CallClass.WRITE)]
    if not steps and set(wanted.writes) <= set(command.writes):
        yield from [part.words for part in kinds][-1:]
    for part in steps:
        words = part.program
        own_script = _is_a_script(words) and not _PREPARES.search(" ".join(words[:2]))
        if part is steps[-1] or own_script or kinds[part] is not CallClass.RUN:
            yield _without_prose(words)
        # "Rebuild the index with ./reindex.sh" reads as a program that nobody knows.
        for at, word in enumerate(words[:-1]):
            if _BY_MEANS_OF.fullmatch(word) and _is_a_script(words[at + 1 :]):
                yield _without_prose(words[at + 1 :])


def _is_a_script(words: Sequence[str]) -> bool:
    interpreted = _INTERPRETER.fullmatch(posixpath.basename(words[0]))
    return any(map(_SCRIPT.fullmatch, words[1:] if interpreted else words[:1]))


def _without_prose(words: Sequence[str]) -> Sequence[str]:
    """Of "./sync.sh against production with --all", the script and its option. A bare `git` would say too little."""
    script = _is_a_script(words)
    kept = list(takewhile(lambda word: not _PROSE.fullmatch(word) and (word.isascii() or not script), words[1:]))
    options = [word for word in words[len(kept) + 1 :] if word.startswith("-")]
    return [words[0], *kept, *options] if kept or script else words


def plain_words(words: Sequence[str]) -> list[str]:
    """The same for `./tools/purge.py ./app`, `python3 -u tools/purge.py app` and `python -m tools.purge app`."""
    plain = [posixpath.normpath(word) if word.startswith("./") else word for word in words]
    if plain and _INTERPRETER.fullmatch(posixpath.basename(plain[0])):
        script = list(dropwhile(lambda word: word.startswith("-"), plain[1:]))
        if script and "-m" in plain[: -len(script)]:
            script[0] = script[0].replace(".", "/")
        plain = script or plain
    return [posixpath.basename(word).removesuffix(".py") for word in plain[:1]] + plain[1:]
