"""Writing a PROGRESS file, by the agent or for it, and closing it."""

from batonpass.analysis.intent import same_idea
from batonpass.analysis.secrets import excerpt, mask_data
from batonpass.engine.text import Text, clip, joined
from batonpass.engine.values import evolve
from batonpass.formats.faults import progress_faults
from batonpass.formats.progress import Excluded, Progress, render_progress
from batonpass.machines.reset import attempts, files, messages, records
from batonpass.machines.reset.actions import ProgressClose, ProgressWrite
from batonpass.machines.reset.state import Exclusion, Note, Reset, Streak, Trigger, is_armed
from batonpass.machines.turn import Turn

GOAL_CHARS = 600
HYPOTHESES_COMPARED = 200
CHANGE_WITHOUT_LINE = "session"


def from_subagent(_: Reset, __: object, turn: Turn) -> Text | None:
    return messages.MAIN_AGENT_ONLY if turn.subagent else None


def incomplete(reset: Reset, action: ProgressWrite, turn: Turn) -> Text | None:
    given = tuple(Excluded(entry.approach, entry.reason) for entry in action.excluded)
    failures = 0 if reset.note and reset.excluded else sum(streak.count for streak in _open_failures(reset, turn))
    faults = progress_faults(
        Progress("", "", "", "", failures, action.goal, given, action.hypothesis, action.next_action)
    )
    faults = faults or [
        messages.OLD_HYPOTHESIS.of(number=number, approach=clip(exclusion.entry.approach, 120))
        for number, exclusion in records.exclusions(reset, turn, HYPOTHESES_COMPARED).items()
        if same_idea(action.hypothesis, exclusion.entry.approach)
    ]
    return messages.BAD_PROGRESS.of(faults=joined(faults)) if faults else None


def save(reset: Reset, action: ProgressWrite, turn: Turn) -> Reset:
    change, task = _ids(reset, turn, action.change, action.task)
    now = turn.clock.isoformat(timespec="seconds")
    given = [
        Exclusion(Excluded(entry.approach.strip(), entry.reason.strip(), now)) for entry in mask_data(action.excluded)
    ]
    reset, path = _write(reset, Note("", change, task, action.goal, action.hypothesis, action.next_action), given, turn)
    turn.result["path"] = path
    turn.tell_agent(messages.SAVED.of(path=path))
    turn.tell_user(messages.MAY_CLEAR.of(path=path))
    return reset


def unsaved(reset: Reset, _: object, __: Turn) -> bool:
    return bool(reset.owed)


def autosave(reset: Reset, _: object, turn: Turn) -> Reset:
    earlier = reset.note or Note("", "", "")
    goal = earlier.goal or (turn.line.goal if turn.line else "") or turn.heard.request
    note = Note(
        "",
        *_ids(reset, turn),
        (goal if len(goal) <= GOAL_CHARS else excerpt(goal, GOAL_CHARS)) or messages.UNKNOWN_GOAL[turn.language],
        messages.UNKNOWN_HYPOTHESIS[turn.language],
        messages.FIRST_RESTORE[turn.language],
    )
    if reset.note and not reset.note.restored:
        note = evolve(note, hypothesis=earlier.hypothesis, next_action=earlier.next_action)
    reset, path = _write(reset, note, [], turn, unasked=True)
    turn.report("reset.autosave", messages.AUTOSAVED.of(path=path))
    turn.tell_user(messages.AUTOSAVED.of(path=path))
    return reset


def nothing_to_close(reset: Reset, action: ProgressClose, turn: Turn) -> Text | None:
    if turn.subagent:
        return messages.MAIN_AGENT_ONLY
    return None if reset.note or still_failing(reset, action, turn) else messages.NOTHING_TO_CLOSE


def gives_no_reason(_: Reset, action: ProgressClose, __: Turn) -> Text | None:
    return None if action.note.strip() else messages.BLANK_NOTE


def still_failing(reset: Reset, action: ProgressClose, turn: Turn) -> Text | None:
    armed = [streak for streak in reset.streaks if is_armed(streak, turn)]
    return messages.CLOSE_WHILE_ARMED.of(error=armed[-1].summary, note=clip(action.note, 300)) if armed else None


def close(reset: Reset, event: object, turn: Turn) -> Reset:
    """The file stays, as a record."""
    if reset.note or isinstance(event, ProgressClose):
        turn.tell_agent(messages.CLOSED)
    records.forget_exclusions(reset, turn)
    records.forget_tried(turn)
    records.forget_counts(turn)
    return Reset()


def owes_for_another_signal(reset: Reset, _: object, __: Turn) -> bool:
    return any(trigger is not Trigger.FAILURES for trigger in reset.owed)


def close_solved(reset: Reset, event: object, turn: Turn) -> Reset:
    """Another failure that keeps coming keeps its streak and its place on the excluded list."""
    owed = tuple(trigger for trigger in reset.owed if trigger is not Trigger.FAILURES)
    if not any(is_armed(streak, turn) for streak in reset.streaks):
        return evolve(close(reset, event, turn), state=reset.state, owed=owed)
    return evolve(records.close_note(reset, turn), owed=owed, question="")


def _ids(reset: Reset, turn: Turn, change: str = "", task: str = "") -> tuple[str, str]:
    line = turn.session.line
    usual = (reset.note.change, reset.note.task) if reset.note else (line or CHANGE_WITHOUT_LINE, line or turn.task)
    return files.as_id(change) or files.as_id(usual[0]), files.as_id(task) or files.as_id(usual[1])


def _open_failures(reset: Reset, turn: Turn) -> list[Streak]:
    """One mistyped path is not worth a line in the file."""
    return [streak for streak in reset.streaks if is_armed(streak, turn) or not streak.reads_only]


def _write(reset: Reset, note: Note, given: list[Exclusion], turn: Turn, *, unasked: bool = False) -> tuple[Reset, str]:
    progress_files = files.progress_files(note.change, note.task, turn)
    turn.tell_both(*(messages.UNREADABLE.of(error=error) for error in progress_files.errors))
    # The new file will rule, so it takes over what the last one excluded, unless that was closed.
    for last in progress_files.readable[-1:]:
        if not last.ours or records.opened(note.change, note.task, turn):
            reset = records.exclude(reset, map(Exclusion, last.progress.excluded), turn)
    reset = records.exclude(attempts.exclude(reset, _open_failures(reset, turn), turn), given, turn)
    failures = _open_failures(reset, turn)
    awaited = [streak for streak in failures if streak.awaited] or sorted(failures, key=lambda s: s.count > 1)[-1:]
    progress = Progress(
        note.task,
        note.change,
        turn.clock.isoformat(timespec="seconds"),
        reset.owed[0].value if reset.owed else Trigger.OTHER.value,
        max((streak.count for streak in failures), default=0),
        note.goal,
        tuple(exclusion.entry for exclusion in records.exclusions(reset, turn).values()),
        note.hypothesis,
        note.next_action,
    )
    path = files.free_path(note.change, note.task, progress_files.paths, turn)
    # The file is meant to be committed. The note in the store keeps the words intact.
    turn.publish(path, render_progress(mask_data(progress), turn.language), unasked=unasked)
    turn.durable = True
    streaks = tuple(evolve(streak, awaited=streak.awaited or streak in awaited) for streak in reset.streaks)
    reset = evolve(reset, owed=(), streaks=streaks, autosaved=unasked and (reset.autosaved or not reset.note))
    return records.open_note(reset, evolve(note, path=path), turn), path
