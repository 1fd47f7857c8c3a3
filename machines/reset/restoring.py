"""After a reset or a resume phrase: reading the PROGRESS file back, and the declaration that lets work go on."""

from batonpass.analysis.intent import is_vague, same_idea
from batonpass.analysis.secrets import mask_secrets
from batonpass.engine.text import Text, clip, listed
from batonpass.engine.values import evolve
from batonpass.engine.verdicts import Mode
from batonpass.formats.cards import restore_declaration
from batonpass.machines import coupling
from batonpass.machines.coupling import ChangeWork, NoSuchLine, ResetState, TookUpTask
from batonpass.machines.events import Call
from batonpass.machines.facts import locate
from batonpass.machines.reset import files, messages, records
from batonpass.machines.reset.actions import ProgressRestore
from batonpass.machines.reset.state import Exclusion, Note, Reset, is_armed, task_key
from batonpass.machines.session import lines
from batonpass.machines.turn import Turn

EXCLUSIONS_SHOWN = 50
SECTION_CHARS = 600


def has_history(reset: Reset, _: object, __: Turn) -> bool:
    return bool(reset.note or reset.owed)


def has_note(reset: Reset, _: object, __: Turn) -> bool:
    return reset.note is not None


def was_archived(reset: Reset, _: object, turn: Turn) -> bool:
    """The task's PROGRESS file has gone to the archive with its change."""
    return reset.note is not None and files.is_archived(reset.note, turn)


def read_back(reset: Reset, _: object, turn: Turn) -> Reset | None:
    return _adopt(reset, reset.note.change, reset.note.task, turn) if reset.note else None


def reopen(reset: Reset, _: object, turn: Turn) -> Reset:
    note = reset.note and evolve(reset.note, unheeded=turn.mode("reset.restore-first") is Mode.WARN)
    return evolve(reset, note=note, owed=(), permit=False)


def drop_signals(reset: Reset, _: object, __: Turn) -> Reset:
    """They were about a context that is gone."""
    return evolve(reset, owed=())


def needs_briefing(reset: Reset, _: object, turn: Turn) -> Text | None:
    note = reset.note
    if note is None:
        return None
    return messages.BRIEFING.of(
        path=note.path,
        goal=_in_short(note.goal),
        excluded=messages.numbered(records.exclusions(reset, turn, EXCLUSIONS_SHOWN)),
        hypothesis=_in_short(note.hypothesis),
        next_action=_in_short(note.next_action),
    )


def skips_restore(reset: Reset, call: Call, turn: Turn) -> Text | None:
    if reset.note is None or coupling.booting(turn) or not (reset.state is ResetState.RESTORING or reset.note.unheeded):
        return None
    if call.reads_only and set(call.command.reads) == set(locate(turn, (reset.note.path,))):
        return None
    return messages.RESTORE_FIRST.of(path=reset.note.path)


def finds_no_file(reset: Reset, action: ProgressRestore, turn: Turn) -> Text | None:
    if turn.subagent:
        return messages.MAIN_AGENT_ONLY
    candidates = _candidates(reset, action, turn)
    if len(candidates) > 1:
        return messages.WHICH_TASK.of(tasks=listed(f"change={change} task={task}" for change, task in candidates))
    if candidates:
        return None
    named = files.as_id(action.change), files.as_id(action.task)
    if any(named) and (errors := files.progress_files(*named, turn).errors):
        return messages.CANNOT_RESTORE.of(error=errors[-1])
    return messages.NOT_THAT_TASK.of(path=reset.note.path) if reset.note else messages.NOTHING_TO_RESTORE


def says_no_difference(reset: Reset, action: ProgressRestore, turn: Turn) -> Text | None:
    excluded = records.exclusions(reset, turn, EXCLUSIONS_SHOWN).values()
    repeats = any(same_idea(action.difference, exclusion.entry.approach) for exclusion in excluded)
    return messages.NO_DIFFERENCE if not action.approach.strip() or is_vague(action.difference) or repeats else None


def excludes_nothing(reset: Reset, _: object, __: Turn) -> bool:
    return not reset.excluded


def declare_restored(reset: Reset, restored: ProgressRestore, turn: Turn) -> Reset:
    """If it names another task, the session takes that up, and the value is then that task's."""
    [(change, task)] = _candidates(reset, restored, turn)
    named_anew = not _is_named(reset.note, change, task)
    # Only a context that is new to the task starts afresh. Otherwise restoring again would be a way round E010.
    fresh = named_anew or reset.state is ResetState.RESTORING
    if named_anew and (found := records.opened(change, task, turn)):
        turn.session = evolve(turn.session, task=found[-1].owner)
        turn.update_line(lambda old: evolve(old, task=turn.task))
        reset = turn.records.get(task_key(turn.task), Reset) or Reset()
    reset = _adopt(reset, change, task, turn)
    note = reset.note or Note("", change, task)
    excluded = [exclusion.entry for exclusion in records.exclusions(reset, turn, EXCLUSIONS_SHOWN).values()]
    turn.tell_both(restore_declaration(note.path, excluded, restored.approach, restored.difference, turn.language))
    turn.result["path"] = note.path
    if not excluded:
        return records.close_note(reset, turn)
    streaks = tuple(evolve(streak, relapsed=streak.relapsed and not fresh) for streak in reset.streaks)
    return evolve(reset, note=evolve(note, restored=True, unheeded=False), was_restored=True, streaks=streaks)


def _adopt(reset: Reset, change: str, task: str, turn: Turn) -> Reset:
    """The newest file rules. What it adds is excluded from now on; what it leaves out stays excluded."""
    progress_files = files.progress_files(change, task, turn)
    turn.tell_both(*(messages.UNREADABLE.of(error=error) for error in progress_files.errors))
    if not progress_files.readable:
        return reset
    newest = progress_files.readable[-1]
    if turn.published(newest.note.path) is None:
        records.take_in(newest.note, turn)
    reset = records.exclude(reset, map(Exclusion, newest.progress.excluded), turn)
    # Our own newest may be missing or damaged; an older one of ours does not replace it.
    lost = reset.note and all(saved.note.path != reset.note.path for saved in progress_files.readable)
    if lost and newest.ours and _is_named(reset.note, change, task):
        return reset
    return records.open_note(reset, _unmasked(newest.note, turn), turn)


def _unmasked(filed: Note, turn: Turn) -> Note:
    """What the file masks, and nobody has edited since, is given back as it was written."""
    kept = [found.note for found in records.opened(filed.change, filed.task, turn)]
    sections = (section for note in kept for section in (note.goal, note.hypothesis, note.next_action))
    intact = {masked.strip(): text for text in sections if (masked := mask_secrets(text)) != text}
    goal, hypothesis, step = (intact.get(text, text) for text in (filed.goal, filed.hypothesis, filed.next_action))
    return evolve(filed, goal=goal, hypothesis=hypothesis, next_action=step)


def _candidates(reset: Reset, action: ProgressRestore, turn: Turn) -> list[tuple[str, str]]:
    change, task = files.as_id(action.change), files.as_id(action.task)
    if reset.note and _is_named(reset.note, change, task):
        return [(reset.note.change, reset.note.task)]
    if not (change or task):
        return []
    notes = [found.note for found in records.opened(change, task, turn)]
    notes = notes or [saved.note for saved in files.progress_files(change, task, turn).readable]
    return list(dict.fromkeys((note.change, note.task) for note in notes))


def _is_named(note: Note | None, change: str, task: str) -> bool:
    return note is not None and change in ("", note.change) and task in ("", note.task)


def _in_short(section: str) -> str:
    return clip(" ".join(section.split()), SECTION_CHARS)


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
    return evolve(reset, note=_brought(taken.line, turn), autosaved=False)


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
    readable = files.progress_files(files.as_id(line), "", turn).readable if line else ()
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
    errors = files.progress_files(files.as_id(line), "", turn).errors if line else ()
    turn.tell_both(*(messages.UNREADABLE.of(error=error) for error in errors))
