"""Whether a call runs what a card lists as high-risk. A card is written in prose, and a command has many spellings."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile

from batonpass.analysis.commands import named, spellings
from batonpass.analysis.paths import Place
from batonpass.analysis.shell.model import CallClass, Command, Part

# An item may explain its command: "Deploy: ./ship.sh production (cannot be undone)".
_REMARK = re.compile(r": |[：（，]| \(| [-–—] |\s*——\s*")
_ORDER = re.compile(r"^(?:\d+[.)、]\s*|[-*] )?(?:(?i:run|running|execute) |运行|执行)?\s*|(?<=\w)[.。]$")
_PROSE = re.compile(r"against|on|in|to|for|with|after|before|when|once|which|that|and|then|[^\x00-\x7f]+")
_SCRIPT = re.compile(r"\./\S+|\S+\.(?:sh|bash|py|js|mjs|ts|rb|pl|php|ps1)")
_INTERPRETER = re.compile(r"(?:ba|z|da)?sh|source|\.|py|python[\d.]*|node|tsx|ts-node|ruby|perl|php|pwsh")
_RUNNER = re.compile(r"uvx?|poetry|pipenv|pdm|hatch|pipx|pixi|rye|conda|micromamba|bundle|npx|bunx?|pnpx|deno|dotenv")
_PREPARES = re.compile(r"(?:^|[\W_])(?:(?:py|vi)?tests?|lint|check|build|install|ci|format|ruff|mypy|tsc)(?:$|[\W_])")


def phrases_of(item: str) -> list[str]:
    """The stretches of an item that may each be a command."""
    texts = (text for spelling in spellings(item) for text in (spelling, *_REMARK.split(spelling)))
    return list(dict.fromkeys(_ORDER.sub("", text.strip()) for text in texts))


def runs(command: Command, phrase: str, place: Place) -> bool:
    """It runs a step of that phrase, with any further arguments."""
    spelled = [_plain(words) for part in command.parts for words in _launched(part.words)]
    return any(
        got[:1] == wanted[:1] and set(wanted) <= set(got)
        for wanted in map(_plain, _steps(command, phrase, place))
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
        if part is steps[-1] or not _PREPARES.search(" ".join(part.words[:3])):
            # Of "Rebuild the index with ./reindex.sh", which reads as a program that nobody knows, the script counts.
            unknown = kinds[part] is CallClass.RUN
            starts = [at for at, word in enumerate(part.words) if not at or (unknown and _SCRIPT.fullmatch(word))]
            for start in starts:
                words = _without_runner(part.words[start:])
                yield [words[0], *takewhile(lambda word: not _PROSE.fullmatch(word), words[1:])]


def _without_runner(words: Sequence[str]) -> Sequence[str]:
    inner = list(dropwhile(lambda word: word in ("run", "exec") or word.startswith("-"), words[1:]))
    launches = words[0].endswith("x") or {"run", "exec"} & set(words[1:2])
    return inner if inner and launches and _RUNNER.fullmatch(words[0]) else words


def _launched(words: Sequence[str]) -> list[Sequence[str]]:
    """A runner's own options may take values, so its command can start anywhere."""
    starts = len(words) if words and _RUNNER.fullmatch(posixpath.basename(words[0])) else 1
    return [words[start:] for start in range(starts)]


def _plain(words: Sequence[str]) -> list[str]:
    """The same for `./tools/purge.py ./app`, `python3 -u tools/purge.py app` and `python -m tools.purge app`."""
    plain = [posixpath.normpath(word) if word.startswith("./") else word for word in words]
    if plain and _INTERPRETER.fullmatch(posixpath.basename(plain[0])):
        script = list(dropwhile(lambda word: word.startswith("-"), plain[1:]))
        if script and "-m" in plain[: -len(script)]:
            script[0] = script[0].replace(".", "/")
        plain = script or plain
    return [posixpath.basename(word).removesuffix(".py") for word in plain[:1]] + plain[1:]
