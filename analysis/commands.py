"""Comparing a call with a command that a card or a package names."""

import json
import re
from typing import Any, Protocol

from attrs import evolve

from batonpass.analysis.paths import Place, is_outside
from batonpass.analysis.secrets import has_seals, mask_secrets, seals_of
from batonpass.analysis.shell import classify
from batonpass.analysis.shell.model import CallClass, Command, Part
from batonpass.engine.errors import InputError
from batonpass.engine.text import digest

MAX_WORD_CHARS = 200
MAX_LABEL_CHARS = 400
_QUOTED = re.compile(r"`([^`]+)`")


class Call(Protocol):
    """What is compared of a call."""

    @property
    def command(self) -> Command: ...

    @property
    def key(self) -> str: ...

    @property
    def changes(self) -> bool: ...


def spelled_out(name: str, arguments: Any) -> str:
    try:
        text = "" if arguments is None else json.dumps(arguments, ensure_ascii=False, sort_keys=True, default=str)
    except (RecursionError, TypeError, ValueError):
        raise InputError("input must be JSON, and not nested hundreds of levels deep") from None
    return f"{name} {text}".strip().encode(errors="replace").decode()


def parse(command: str, place: Place, cwd: str = ".") -> Command:
    """Classify a command, and leave in it only what may be stored."""
    parsed = classify(command, place, cwd)
    masked = mask_secrets(command)
    if masked != command:
        # What it changes stays exact, since the rules go by that.
        shown = classify(masked, place, cwd)
        parsed = evolve(parsed, parts=shown.parts, reads=shown.reads)
    if len(command) <= MAX_WORD_CHARS:
        return parsed
    return evolve(parsed, parts=tuple(evolve(part, words=tuple(map(_short, part.words))) for part in parsed.parts))


def _short(word: str) -> str:
    return word if len(word) <= MAX_WORD_CHARS else f"{word[:40]}…{digest(word)}"


def named(command: str, place: Place) -> Command:
    try:
        return parse(command, place)
    except InputError:
        return Command(CallClass.RUN, runs=True)


def spellings(text: str) -> list[str]:
    """An item of a list is a command, or prose with commands in backticks."""
    return _QUOTED.findall(text) or [text]


def _found(wanted: tuple[Part, ...], call: Call, *, anywhere: bool = False) -> list[tuple[Part, ...]]:
    """Each place where the call has those parts in a row. With `anywhere`, one that names no folder may be in any."""

    def same(got: Part, part: Part) -> bool:
        moved = anywhere and part.cwd == "." and not is_outside(got.cwd)
        return got.words == part.words and (got.cwd == part.cwd or moved)

    parts = call.command.parts
    runs = (parts[start : start + len(wanted)] for start in range(len(parts) - len(wanted) + 1)) if wanted else ()
    return [run for run in runs if all(map(same, run, wanted))]


def includes(call: Call, command: str, place: Place, *, anywhere: bool = False) -> bool:
    return bool(_found(named(command, place).parts, call, anywhere=anywhere))


def is_exactly(call: Call, command: str, place: Place) -> bool:
    wanted = named(command, place)
    same_parts = len(wanted.parts) == len(call.command.parts) and bool(_found(wanted.parts, call))
    same_effects = (wanted.writes, wanted.risks) == (call.command.writes, call.command.risks)
    return same_parts and same_effects and has_seals(call.key, seals_of(command))


def proves(call: Call, command: str, place: Place, *, anywhere: bool = False) -> bool:
    """If the call succeeded, so did `command`, and nothing in the call wrote after it."""
    wanted = named(command, place).parts
    for run in _found(wanted, call, anywhere=anywhere):
        own_status = all(got.proven or not part.proven for got, part in zip(run, wanted, strict=True))
        if own_status and (run[-1] is call.command.parts[-1] or not call.changes):
            return True
    return False


def invokes(call: Call, command: str, place: Place) -> bool:
    """The call runs that program with those arguments, among any others and in any folder."""
    wanted = named(command, place).parts
    return bool(wanted) and all(any(_extends(got, part) for got in call.command.parts) for part in wanted)


def _extends(got: Part, wanted: Part) -> bool:
    programs = {part.words[0].rpartition("/")[2] if part.words else "" for part in (got, wanted)}
    arguments = iter(got.words[1:])
    return len(programs) == 1 and all(word in arguments for word in wanted.words[1:])


def only_makes_folders(call: Call) -> bool:
    """Making the folder above a path does not touch the path."""
    command = call.command
    programs = {part.words[0] for part in command.parts if part.words}
    return "mkdir" in programs and not (command.risks or command.bulk or programs & {"mv", "cp", "rsync", "tar"})


def identity(command: Command) -> str:
    """The same for two spellings of one command."""
    return digest(*(f"{part.cwd}\0{part.words}" for part in command.parts))
