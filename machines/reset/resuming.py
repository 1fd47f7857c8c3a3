"""A resume phrase takes up the PROGRESS file that is filed under its line's name."""

from attrs import evolve

from batonpass.machines import lines
from batonpass.machines.coupling import ChangeWork, NoSuchLine, TookUpTask
from batonpass.machines.reset import files, messages, records
from batonpass.machines.reset.state import Note, Reset, is_armed
from batonpass.machines.turn import Turn


def resume_by_file(_: Reset, unknown: NoSuchLine, turn: Turn) -> None:
    """There is no package and no marathon of that name, but there may be a change."""
    owner = _owner(unknown.line, turn)
    if owner or _brought(unknown.line, turn):
        turn.signal(ChangeWork(TookUpTask(unknown.line), task=owner))
    else:
        _report_unreadable(unknown.line, turn)
        lines.list_resumable(turn, unknown.line)


def has_file_from_elsewhere(_: Reset, taken: TookUpTask, turn: Turn) -> bool:
    """One from another machine, or written by hand."""
    return _brought(taken.line, turn) is not None


def take_in_file(reset: Reset, taken: TookUpTask, turn: Turn) -> Reset:
    return evolve(reset, note=_brought(taken.line, turn))


def say_what_stands(reset: Reset, taken: TookUpTask, turn: Turn) -> None:
    """E010 can be armed before there is a file, and the new session would first hear of it in a refusal."""
    _report_unreadable(taken.line, turn)
    armed = [streak for streak in reset.streaks if is_armed(streak, turn)]
    if armed and turn.follows("reset.repeated-failure"):
        turn.tell_agent(messages.INHERITED_FAILURE.of(error=armed[-1].summary))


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
