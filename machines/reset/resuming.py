"""A resume phrase takes up the PROGRESS file that is filed under its line's name."""

from batonpass.engine.values import evolve
from batonpass.machines import lines
from batonpass.machines.reset import files, messages, records, restoring
from batonpass.machines.reset.cues import Brought, Forgotten
from batonpass.machines.reset.state import Note, Reset, is_armed
from batonpass.machines.signals import NoSuchLine, SetAside, TookUpTask
from batonpass.machines.turn import Turn


def resume_by_file(_: Reset, unknown: NoSuchLine, turn: Turn) -> None:
    """There is no package and no marathon of that name, but there may be a change."""
    owner = _owner(unknown.line, turn)
    if owner == turn.task:
        turn.signal(TookUpTask(unknown.line))
    elif owner or _brought(unknown.line, turn):
        turn.signal(SetAside())
        turn.signal(TookUpTask(unknown.line))
    else:
        _report_unreadable(unknown.line, turn)
        lines.list_resumable(turn, unknown.line)


def look_for_file(reset: Reset, taken: TookUpTask, turn: Turn) -> None:
    """A line has a task of its own, so it never takes one from another session here."""
    if not turn.session.line and (owner := _owner(taken.line, turn)):
        turn.amend(task=owner)
        turn.signal(Forgotten())
    elif note := _brought(taken.line, turn):
        turn.signal(Brought(note))
    else:
        _report_unreadable(taken.line, turn)
        _name_standing_failure(reset, turn)


def _name_standing_failure(reset: Reset, turn: Turn) -> None:
    """E010 can be armed before there is a file, and the new session would first hear of it in a refusal."""
    armed = [streak for streak in reset.streaks if is_armed(streak, turn)]
    if armed and turn.follows("reset.repeated-failure"):
        turn.tell_agent(messages.INHERITED_FAILURE.of(error=armed[-1].summary))


def read_brought(reset: Reset, brought: Brought, turn: Turn) -> Reset | None:
    return restoring.read_back(evolve(reset, note=brought.note), brought, turn)


def _owner(line: str, turn: Turn) -> str:
    opened = records.opened(files.as_id(line), "", turn) if line else []
    owners = [found.owner for found in opened]
    return turn.task if turn.task in owners else next(reversed(owners), "")


def _brought(line: str, turn: Turn) -> Note | None:
    """The newest one that this store has never had open. A file does not say whether it was closed."""
    readable = files.shelf(files.as_id(line), "", turn).readable if line else ()
    ruling = {saved.note.task: saved for saved in readable}
    unknown = [
        saved.note
        for saved in readable
        if saved is ruling[saved.note.task]
        and turn.published(saved.note.path) is None
        and not records.was_taken_in(saved.note, turn)
    ]
    return unknown[-1] if unknown else None


def _report_unreadable(line: str, turn: Turn) -> None:
    errors = files.shelf(files.as_id(line), "", turn).errors if line else ()
    turn.tell_both(*(messages.UNREADABLE.of(error=error) for error in errors))
