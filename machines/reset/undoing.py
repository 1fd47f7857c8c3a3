"""Taking attempts back, which is never an attempt itself."""

from batonpass.analysis.edits import puts_back
from batonpass.analysis.shell.model import Hazard, Part
from batonpass.engine.patterns import regex
from batonpass.engine.values import evolve
from batonpass.machines.events import Call
from batonpass.machines.facts import Digest
from batonpass.machines.reset.records import Tried
from batonpass.machines.reset.state import Reset, is_lenient
from batonpass.machines.reset.trail import Change, keep, trail_of
from batonpass.machines.turn import Turn

_PUTTING_ASIDE = ("push", "save")
_REVERSE = regex(r"--reverse|-[flNst]*R\w*")


def reverts(call: Call) -> bool:
    """It throws changes away or puts them aside, by version control or a reversed patch."""
    command = call.command
    if call.reads_only:
        return False
    return any(risk.hazard is Hazard.REVERT for risk in command.risks) or any(map(_reverts, command.parts))


def only_tidies(call: Call) -> bool:
    """It reverts, deletes, or brings back what was put aside."""
    command = call.command
    deletes = not command.runs and any(risk.hazard is Hazard.DELETE for risk in command.risks)
    return deletes or reverts(call) or any(_git(part, "stash") for part in command.parts)


def takes_back(change: Change, tried: list[Tried]) -> bool:
    """An undo may go edit by edit, through texts that failed. Making a failed write once more is no undo."""
    whole = change.edit is not None and change.edit.whole
    repeated = [attempt for attempt in _attempts(tried) if change.repeats(attempt)]
    return _puts_back(change, tried) and not any(whole or attempt.call == change.call for attempt in repeated)


def restores_original(change: Change, tried: list[Tried]) -> bool:
    return _puts_back(change, tried) and not any(map(change.repeats, _attempts(tried)))


def may_be_undone_later(reset: Reset, call: Call, turn: Turn) -> bool:
    """Looking at the old file has a cost, so it is done only where a block could follow."""
    watchful = bool(reset.streaks) or not is_lenient(turn)
    return call.edit is not None and call.edit.whole and watchful and turn.follows("reset.repeated-failure")


def note_old_content(_: Reset, call: Call, turn: Turn) -> None:
    if old := turn.facts[Digest(call.command.writes[0])]:
        keep(evolve(trail_of(turn), overwriting=(call.key, old)), turn)


def _attempts(tried: list[Tried]) -> list[Change]:
    return [earlier.change for earlier in tried if not earlier.change.undoes]


def _puts_back(change: Change, tried: list[Tried]) -> bool:
    return any(attempt.edit and change.edit and puts_back(attempt.edit, change.edit) for attempt in _attempts(tried))


def _reverts(part: Part) -> bool:
    if part.words[:1] not in (("git",), ("patch",)):
        return False
    if _git(part, "stash"):
        return all(word in _PUTTING_ASIDE or word.startswith("-") for word in part.words[2:3])
    if _git(part, "apply") or part.words[:1] == ("patch",):
        return any(map(_REVERSE.fullmatch, part.words))
    return _git(part, "revert") or (_git(part, "reset") and "--hard" in part.words)


def _git(part: Part, verb: str) -> bool:
    """A part comes without git's own options, so the subcommand is its second word."""
    return part.words[:2] == ("git", verb)
