"""Follows results: failures begin and lengthen streaks, and success ends them."""

from attrs import evolve

from batonpass.engine.text import Text, clip, digest, listed
from batonpass.machines.documents.progress import Excluded
from batonpass.machines.events import Call
from batonpass.machines.failures import Signature
from batonpass.machines.reset import messages, records, trail, undoing
from batonpass.machines.reset.cues import FailedAgain, Solved, Unblocked
from batonpass.machines.reset.records import Tried
from batonpass.machines.reset.state import Exclusion, Failing, Reset, State, Streak, is_armed
from batonpass.machines.reset.trail import Change
from batonpass.machines.shell.model import Part
from batonpass.machines.signals import Ran
from batonpass.machines.turn import Turn
from batonpass.machines.words import is_quotation

MAX_STREAKS = 8
MAX_CALLS = 8
MAX_UNLISTED = 5
RELAPSES_COMPARED = 50
LABEL_CHARS = 120


def has_succeeded(reset: Reset, ran: Ran, turn: Turn) -> bool:
    idle_read = ran.call.reads_only and not (reset.streaks or ran.call.command.waits)
    return ran.result.ok and not idle_read and not turn.booting


def has_failed(_: Reset, ran: Ran, turn: Turn) -> bool:
    return ran.failed and not turn.booting


def note_success(reset: Reset, ran: Ran, turn: Turn) -> Reset | None:
    call = ran.call
    _note_changes(reset, call, turn)
    if call.command.waits:
        trail.add_wait(turn)
    elif call.command.runs:
        trail.add_run(turn)
    if not reset.streaks:
        return None
    if reset.state is State.BLOCKED and not call.reads_only:
        turn.signal(Unblocked())
    if call.reads_only and any(_has(streak, _file(path)) for path in call.command.reads for streak in reset.streaks):
        trail.add_news(turn)  # Hosts refuse to edit a file until it has been read.
    subject, proven = _subject(call), {_part(part) for part in call.command.parts if part.proven}
    solved = [
        streak
        for streak in reset.streaks
        if any(failing.subject == subject or proven.issuperset(failing.subject.split()) for failing in streak.calls)
    ]
    return _end(reset, solved, turn) if solved else None


def note_failure(reset: Reset, ran: Ran, turn: Turn) -> Reset | None:
    call = ran.call
    if call.tool == "shell" and call.command.runs:
        _note_changes(reset, call, turn)  # As in `sed -i … && pytest`.
    failure, summary = _identify(call, ran.result.signature or Signature(), turn)
    same = next((streak for streak in reset.streaks if streak.failure == failure), None)
    ended = next((streak for streak in reset.streaks if streak is not same and _was_about(streak, call)), None)
    before, earlier = trail.trail_of(turn), same or ended
    writes = [] if call.edit else before.since(earlier.at if earlier else before.ran_at)
    polls = not writes and (call.command.waits or (same is not None and before.waited_at > same.at))
    if polls and not same:
        return _end_differently(reset, ended, turn)
    now = trail.add_failure(call, turn)
    if same and polls:
        return _with(reset, evolve(same, at=now.serial, calls=_calls(same, call, now.serial, 0)))

    # A write that landed while the call ran has not been tested yet.
    overtaken = ran.seconds is not None and before.written_time > turn.now - ran.seconds and not call.changes
    streak = same or _begin(reset, ended, failure, summary)
    streak = evolve(
        streak,
        count=streak.count + 1,
        calls=_calls(streak, call, 0 if overtaken else now.serial, 1),
        at=now.serial,
        reads_only=call.reads_only,
        refused_edit=call.edit is not None,
        unlisted=(*streak.unlisted, _attempt(call, writes, streak, turn))[-MAX_UNLISTED:],
        awaited=streak.awaited or bool(ended and ended.awaited),
    )
    if reset.was_restored and _was_excluded(streak, reset, turn):
        streak = evolve(streak, relapsed=True, awaited=True)
    streak = _blame(writes, streak, reset, turn)
    reset = _with(reset, streak, without=ended)
    if is_armed(streak, turn):
        reset = list_attempts(reset, [streak], turn)
        turn.signal(FailedAgain(reset.streaks[-1]))
    elif reset.state is State.BLOCKED and ended:
        turn.signal(Unblocked())
    return evolve(reset, permit=reset.permit and not (earlier or streak.relapsed))


def list_attempts(reset: Reset, streaks: list[Streak], turn: Turn) -> Reset:
    """Put their attempts on the excluded list."""
    reset = records.exclude(reset, (attempt for streak in streaks for attempt in streak.unlisted), turn)
    numbered = (
        evolve(streak, unlisted=(), number=records.number_of(streak.unlisted[-1], turn))
        if streak in streaks and streak.unlisted
        else streak
        for streak in reset.streaks
    )
    return evolve(reset, streaks=tuple(numbered))


def _note_changes(reset: Reset, call: Call, turn: Turn) -> None:
    if reset.streaks and undoing.reverts(call):
        trail.add_changes([Change(path, call.key, undoes=True) for path in call.command.writes or [""]], turn)
    elif call.changes and ((changes := trail.changes_of(call)) or not call.command.runs):
        if reset.streaks and call.edit:
            tried = records.tried_on(changes[0].path, reset, turn)
            changes = [evolve(changes[0], undoes=undoing.restores_original(changes[0], tried))]
        trail.add_changes(changes, turn)


def _subject(call: Call) -> str:
    """An edit that was refused is made good by any edit of that file; a command, by any spelling of it."""
    if call.edit:
        return _file(call.command.writes[0])
    return " ".join(map(_part, call.command.parts[-MAX_CALLS:])) or call.key


def _file(path: str) -> str:
    return digest("file", path)


def _part(part: Part) -> str:
    return digest(part.cwd, *part.words)[:8]


def _has(streak: Streak, subject: str) -> bool:
    return any(failing.subject == subject for failing in streak.calls)


def _was_about(streak: Streak, call: Call) -> bool:
    """Another edit that is refused changes nothing, so it says nothing of those before it."""
    return any(failing.key == call.key for failing in streak.calls) if call.edit else _has(streak, _subject(call))


def _identify(call: Call, signature: Signature, turn: Turn) -> tuple[str, str]:
    if not signature.key:
        return call.key, messages.NO_OUTPUT[turn.language]
    # A file tool's error, such as "File does not exist", often leaves out which file it means.
    files = () if call.tool in ("shell", "other") else (*call.command.reads, *call.command.writes)
    return digest(signature.key, *files), signature.summary


def _begin(reset: Reset, ended: Streak | None, failure: str, summary: str) -> Streak:
    if ended:
        return Streak(ended.episode, failure, summary, unlisted=ended.unlisted)
    return Streak(reset.episodes + 1, failure, summary)


def _calls(streak: Streak, call: Call, at: int, more: int) -> tuple[Failing, ...]:
    times = sum(failing.times for failing in streak.calls if failing.key == call.key)
    others = (failing for failing in streak.calls if failing.key != call.key)
    return (*others, Failing(call.key, _subject(call), times + more, at))[-MAX_CALLS:]


def _attempt(call: Call, writes: list[Change], streak: Streak, turn: Turn) -> Exclusion:
    approach = Text(clip(" ".join(call.label.split()), LABEL_CHARS))
    if writes := [change for change in writes if change.call != call.key]:
        wording = messages.AFTER_UNDO if writes[-1].undoes else messages.AFTER_WRITES
        paths = listed(dict.fromkeys(change.path for change in writes if change.path), 3)
        approach = wording.of(paths=paths, call=approach, edit=digest(*(change.call for change in writes))[:4])
    moment = turn.clock.isoformat(timespec="seconds")
    return Exclusion(Excluded(approach[turn.language], streak.summary, moment), streak.failure)


def _was_excluded(streak: Streak, reset: Reset, turn: Turn) -> bool:
    """A PROGRESS file from elsewhere has only the error's text to go by."""
    excluded = records.exclusions(reset, turn, RELAPSES_COMPARED).values()
    if seen := {exclusion.failure for exclusion in excluded if exclusion.failure}:
        return streak.failure in seen
    return any(is_quotation(streak.summary, exclusion.entry.reason) for exclusion in excluded)


def _blame(writes: list[Change], streak: Streak, reset: Reset, turn: Turn) -> Streak:
    """Record the writes that led to this failure. If they only undid others, pardon those, once."""
    pardons = streak.count > 1 and not streak.excused and bool(writes) and writes[-1].undoes
    for path in dict.fromkeys(change.path for change in writes):
        tried = records.tried_on(path, reset, turn)
        if pardons:
            tried = [evolve(old, pardoned=old.pardoned or old.failure == streak.failure) for old in tried]
        for change in {change.call: change for change in writes if change.path == path}.values():
            same = [old for old in tried if old.failure == streak.failure and change.repeats(old.change)]
            times = 1 + sum(old.times for old in same)
            first = same[0].change if same else change  # It knows what the file held before.
            tried = [*(old for old in tried if old not in same), Tried(first, streak.episode, streak.failure, times)]
        records.keep_tried(path, tried, turn)
    if pardons and not all(change.edit for change in writes):
        records.forget_tried(turn)  # A revert may name a folder, or nothing at all.
    return evolve(streak, excused=streak.count) if pardons else streak


def _with(reset: Reset, streak: Streak, without: Streak | None = None) -> Reset:
    others = [other for other in reset.streaks if other.failure != streak.failure and other is not without]
    if len(others) >= MAX_STREAKS:
        others.remove(min(others, key=lambda other: (other.awaited, other.count > 1)))
    return evolve(reset, streaks=(*others, streak), episodes=max(reset.episodes, streak.episode))


def _end_differently(reset: Reset, ended: Streak | None, turn: Turn) -> Reset | None:
    """A poll is no attempt, so its new answer starts no count."""
    if ended is None:
        return None
    trail.add_news(turn)
    return _with(reset, evolve(ended, count=0, excused=0, relapsed=False))


def _end(reset: Reset, solved: list[Streak], turn: Turn) -> Reset:
    left = tuple(streak for streak in reset.streaks if streak not in solved)
    reset = evolve(reset, streaks=left, permit=reset.permit and not any(is_armed(streak, turn) for streak in solved))
    if not left:
        records.forget_tried(turn)
    if any(streak.awaited for streak in solved) and not any(streak.awaited for streak in left):
        turn.signal(Solved())
    elif reset.state in (State.BLOCKED, State.ASKING) and not any(is_armed(streak, turn) for streak in left):
        turn.signal(Unblocked())
    if reset.excluded and not (reset.note or any(streak.number or streak.awaited for streak in left)):
        return records.forget_exclusions(reset, turn)
    return reset
