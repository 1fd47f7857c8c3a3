"""What a risky call does and to which files, in the terms that people use of it."""

import posixpath

from batonpass.analysis.intent import Echo, fold
from batonpass.analysis.shell.model import Command, Hazard

DEEDS = {Hazard.DELETE: "delete", Hazard.REVERT: "revert", Hazard.MOVE: "move"}
_GIT_DEEDS = {"push": "push", "rebase": "rebase", "reset": "revert", "branch": "delete", "stash": "delete"}
_REMOVING = dict.fromkeys(("delete", "remove", "rm"), "delete")
_VERBS = {Hazard.PUBLISH: {"push": "push"}, Hazard.DATA: _REMOVING, Hazard.DESTROY: _REMOVING}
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
