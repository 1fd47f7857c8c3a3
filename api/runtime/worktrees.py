"""What a call does to the repository's other worktrees."""

from collections.abc import Iterable, Sequence

from batonpass.analysis.paths import Place
from batonpass.analysis.shell.model import SOMEWHERE, CallClass, Hazard, Part, Risk
from batonpass.engine.values import evolve
from batonpass.machines.events import Call, worktree_of

_LEAVES_FILES = {"fetch", "worktree", "gc"}


def own_worktree(cwd: str, place: Place, worktrees: Sequence[str]) -> str:
    """The folder of the one in which a subagent works."""
    found = worktree_of(place.locate(cwd), _others(place, worktrees))
    return place.absolute(found) if found else place.root


def among_worktrees(call: Call, cwd: str, place: Place, worktrees: Sequence[str], workspace: str) -> Call:
    """`place` has the agent's own worktree for its root, and `worktrees` begin with the main checkout."""
    command, others = call.command, _others(place, worktrees)
    not_its_own = {place.locate(worktrees[0]), place.locate(workspace)} - {"."}
    changed = (*call.writes, *(part.cwd for part in command.parts if _changes_its_folder(part)))
    strays = [path for path in changed if worktree_of(path, others) in not_its_own]
    deleted = [path for risk in command.risks if risk.hazard is Hazard.DELETE for path in risk.paths]
    discarded = [root for root in others if place.within(deleted, f"{root}/.git")]
    found = ((Hazard.STRAY, strays), (Hazard.WORKTREE, discarded))
    if risks := [Risk(hazard, tuple(dict.fromkeys(paths))) for hazard, paths in found if paths]:
        command = evolve(command, kind=max(command.kind, CallClass.RISKY), risks=(*command.risks, *risks))
    entered = _holding((place.locate(cwd), *(part.cwd for part in command.parts)), others)
    touched = tuple(dict.fromkeys((*_holding((*call.writes, *call.reads), others), *entered)))
    return evolve(call, command=command, worktrees=touched, works_in=entered)


def _others(place: Place, worktrees: Sequence[str]) -> list[str]:
    """Located. Each is a place of its own, also if it lies inside another."""
    return [root for root in map(place.locate, worktrees) if root != "."]


def _holding(paths: Iterable[str], worktrees: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (worktree_of(path, worktrees) for path in paths))))


def _changes_its_folder(part: Part) -> bool:
    by_git = part.words[:1] == ("git",) and part.runs and _LEAVES_FILES.isdisjoint(part.words[1:2])
    return by_git or SOMEWHERE in part.writes
