"""Compares a call with a command that a card or a package names, and with what the user agreed to."""

import json
import posixpath
from functools import lru_cache
from typing import Any, Protocol

from batonpass.analysis.intent import Echo, fold
from batonpass.analysis.paths import Place, is_outside
from batonpass.analysis.secrets import has_seals, mask_secrets, seals_of
from batonpass.analysis.shell import classify
from batonpass.analysis.shell.model import CallClass, Command, Hazard, Part
from batonpass.engine.errors import InputError
from batonpass.engine.patterns import regex
from batonpass.engine.text import digest
from batonpass.engine.values import evolve

MAX_WORD_CHARS = 200
MAX_LABEL_CHARS = 400
_QUOTED = regex(r"`([^`]+)`")


class Comparable(Protocol):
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
    return evolve(parsed, parts=tuple(map(_shortened, parsed.parts)))


def _shortened(part: Part) -> Part:
    return evolve(part, words=tuple(map(_short, part.words)), launched=tuple(map(_short, part.launched)))


def _short(word: str) -> str:
    return word if len(word) <= MAX_WORD_CHARS else f"{word[:40]}…{digest(word)}"


def named(command: str, place: Place) -> Command:
    """A card's commands are compared with every call. Only a place that never looks at the disk always agrees."""
    looks = (place.resolve, place.is_folder) != (_NOWHERE.resolve, _NOWHERE.is_folder)
    return _named(command, place) if looks else _named_before(command, place)


def _named(command: str, place: Place) -> Command:
    try:
        return parse(command, place)
    except InputError:
        return Command(CallClass.RUN, runs=True)


_NOWHERE = Place("/")
_named_before = lru_cache(maxsize=128)(_named)


def spellings(text: str) -> list[str]:
    """An item of a list is a command, or prose with commands in backticks."""
    return _QUOTED.findall(text) or [text]


def _found(wanted: tuple[Part, ...], call: Comparable, *, anywhere: bool = False) -> list[tuple[Part, ...]]:
    """Each place where the call has those parts in a row. With `anywhere`, one that names no folder may be in any."""

    def same(got: Part, part: Part) -> bool:
        moved = anywhere and part.cwd == "." and not is_outside(got.cwd)
        return got.words == part.words and (got.cwd == part.cwd or moved)

    parts = call.command.parts
    runs = (parts[start : start + len(wanted)] for start in range(len(parts) - len(wanted) + 1)) if wanted else ()
    return [run for run in runs if all(map(same, run, wanted))]


def includes(call: Comparable, command: str, place: Place, *, anywhere: bool = False) -> bool:
    return bool(_found(named(command, place).parts, call, anywhere=anywhere))


def is_exactly(call: Comparable, command: str, place: Place) -> bool:
    wanted = named(command, place)
    same_parts = len(wanted.parts) == len(call.command.parts) and bool(_found(wanted.parts, call))
    same_effects = (wanted.writes, wanted.risks) == (call.command.writes, call.command.risks)
    return same_parts and same_effects and has_seals(call.key, seals_of(command))


def proves(call: Comparable, command: str, place: Place, *, anywhere: bool = False) -> bool:
    """If the call succeeded, so did `command`, and nothing in the call wrote after it."""
    wanted = named(command, place).parts
    for run in _found(wanted, call, anywhere=anywhere):
        own_status = all(got.proven or not part.proven for got, part in zip(run, wanted, strict=True))
        if own_status and (run[-1] is call.command.parts[-1] or not call.changes):
            return True
    return False


def invokes(call: Comparable, command: str, place: Place) -> bool:
    """The call runs that program with those arguments, among any others and in any folder."""
    wanted = named(command, place).parts
    return bool(wanted) and all(any(_extends(got, part) for got in call.command.parts) for part in wanted)


def _extends(got: Part, wanted: Part) -> bool:
    programs = {part.words[0].rpartition("/")[2] if part.words else "" for part in (got, wanted)}
    arguments = iter(got.words[1:])
    return len(programs) == 1 and all(word in arguments for word in wanted.words[1:])


def only_makes_folders(call: Comparable) -> bool:
    """Making the folder above a path does not touch the path."""
    command = call.command
    programs = {part.words[0] for part in command.parts if part.words}
    return "mkdir" in programs and not (command.risks or command.bulk or programs & {"mv", "cp", "rsync", "tar"})


def identity(command: Command) -> str:
    """The same for two spellings of one command."""
    return digest(*(f"{part.cwd}\0{part.words}" for part in command.parts))


DEEDS = {Hazard.DELETE: "delete", Hazard.REVERT: "revert", Hazard.MOVE: "move"}
_GIT_DEEDS = {"push": "push", "rebase": "rebase", "reset": "revert", "branch": "delete", "stash": "delete"}
_REMOVING = dict.fromkeys(("delete", "remove", "rm"), "delete")
_VERBS = {Hazard.PUBLISH: {"push": "push"}, Hazard.DATA: _REMOVING, Hazard.DESTROY: _REMOVING}
_HARMLESS_GIT = {"add", "commit", "diff", "fetch", "log", "status"}
_UNNAMED = ""  # An operation that has no verb, so that no reply can repeat it.


def agrees_to(echo: Echo, command: Command) -> bool:
    """The reply repeats every risky verb of the call and no other. If it names a file, it names all of them."""
    if echo.deeds != _deeds_of(command):
        return False
    if not echo.files:
        return True
    paths = [path for risk in command.risks for path in risk.paths]
    known = all(risk.paths for risk in command.risks)
    return known and all(any(posixpath.normpath(file) in names_of(path) for file in echo.files) for path in paths)


def names_of(path: str) -> list[str]:
    """`src/a/b.py` may be called that, `a/b.py` or `b.py`."""
    folders = fold(path).split("/")
    return ["/".join(folders[start:]) for start in range(len(folders))]


def _deeds_of(command: Command) -> set[str]:
    hazards = {risk.hazard for risk in command.risks}
    deeds = {DEEDS.get(hazard) or _deed_by_verb(hazard, command) for hazard in hazards - {Hazard.GIT}}
    if Hazard.GIT in hazards:
        steps = {part.words[1] for part in command.parts if part.words[:1] == ("git",) and part.words[1:]}
        deeds |= {_GIT_DEEDS.get(step, _UNNAMED) for step in steps - _HARMLESS_GIT} or {_UNNAMED}
    return deeds


def _deed_by_verb(hazard: Hazard, command: Command) -> str:
    """`docker push` pushes, and `kubectl delete` deletes. Among several parts, the verb could be another's."""
    words = command.parts[0].words if len(command.parts) == 1 else ()
    verbs = _VERBS.get(hazard, {})
    return next((verbs[word] for word in words if word in verbs), _UNNAMED)
