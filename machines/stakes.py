"""What a risky call does and to which files, in the terms that people use of it."""

import posixpath

from batonpass.machines.shell.model import Command, Hazard
from batonpass.machines.words import Echo, fold

DEEDS = {Hazard.DELETE: "delete", Hazard.REVERT: "revert", Hazard.MOVE: "move"}
_GIT_DEEDS = {"push": "push", "rebase": "rebase", "reset": "revert", "branch": "delete", "stash": "delete"}
_HARMLESS_GIT = {"add", "commit", "diff", "fetch", "log", "status"}
_UNNAMED = ""  # A deed that no reply repeats.


def agrees_to(echo: Echo, command: Command) -> bool:
    """It repeats every risky deed of the call and no other. If it names a file, it names all that are at stake."""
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
    deeds = {DEEDS.get(hazard, _UNNAMED) for hazard in hazards - {Hazard.GIT}}
    if Hazard.GIT in hazards:
        steps = {part.words[1] for part in command.parts if part.words[:1] == ("git",) and part.words[1:]}
        deeds |= {_GIT_DEEDS.get(step, _UNNAMED) for step in steps - _HARMLESS_GIT} or {_UNNAMED}
    return deeds
