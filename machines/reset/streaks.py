"""Follows results: failures begin and lengthen streaks, and success ends them."""

from attrs import evolve

from batonpass.analysis.failures import Signature
from batonpass.engine.text import digest
from batonpass.machines import coupling
from batonpass.machines.coupling import Ran, ResetState
from batonpass.machines.events import Call
from batonpass.machines.reset import attempts, messages, records, trail, undoing
from batonpass.machines.reset.state import Failing, Reset, ResetSettings, Streak, is_armed
from batonpass.machines.reset.trail import Change, file_subject, proven_by, subject_of
from batonpass.machines.turn import Turn

MAX_STREAKS = 8
MAX_CALLS = 8
MAX_UNLISTED = 5


def has_succeeded(reset: Reset, ran: Ran, turn: Turn) -> bool:
    return (
        ran.result.ok
        and ran.result.status_known
        and bool(reset.streaks or not ran.call.reads_only)
        and not coupling.booting(turn)
    )


def solves_it(reset: Reset, ran: Ran, turn: Turn) -> bool:
    """The call that the reset was about has succeeded."""
    awaited = [streak for streak in reset.streaks if streak.awaited]
    solved = _solved_by(ran, reset) if awaited and has_succeeded(reset, ran, turn) else []
    return bool(solved) and all(streak in solved for streak in awaited)


def gets_on(reset: Reset, ran: Ran, turn: Turn) -> bool:
    """The agent has turned to something else, or nothing that is armed still fails."""
    if not has_succeeded(reset, ran, turn):
        return False
    solved = _solved_by(ran, reset)
    disarms = bool(solved) and not any(is_armed(streak, turn) for streak in reset.streaks if streak not in solved)
    return disarms or (reset.state is ResetState.BLOCKED and not ran.call.reads_only)


def _solved_by(ran: Ran, reset: Reset) -> list[Streak]:
    if not reset.streaks:
        return []
    proves = proven_by(ran)
    return [streak for streak in reset.streaks if any(proves(failing.subject) for failing in streak.calls)]


def has_failed(_: Reset, ran: Ran, turn: Turn) -> bool:
    return ran.failed and not coupling.booting(turn)


def note_success(reset: Reset, ran: Ran, turn: Turn) -> Reset | None:
    call = ran.call
    _note_changes(reset, call, turn)
    if call.command.waits:
        trail.add_wait(turn)
    elif call.command.runs:
        trail.add_run(turn)
    elif call.reads_only and _prepares(call, reset):
        trail.add_news(turn)
    solved = _solved_by(ran, reset)
    return _end(reset, solved, call, turn) if solved else None


def note_changes_before_failure(reset: Reset, ran: Ran, turn: Turn) -> None:
    """As in `sed -i … && pytest`."""
    if ran.call.command.runs:
        _note_changes(reset, ran.call, turn)


def is_poll(reset: Reset, ran: Ran, turn: Turn) -> bool:
    (same, ended), before = _streaks_of(reset, ran, turn), trail.trail_of(turn)
    waited = ran.call.command.waits or (same is not None and before.waited_at > same.at)
    return waited and not attempts.writes_before(ran.call, same or ended, before)


def fails_differently(reset: Reset, ran: Ran, turn: Turn) -> bool:
    return _streaks_of(reset, ran, turn)[1] is not None


def _streaks_of(reset: Reset, ran: Ran, turn: Turn) -> tuple[Streak | None, Streak | None]:
    """The streak with this same failure, and the one that the call ends by failing otherwise."""
    failure, _ = _identify(ran.call, ran.result.signature or Signature(), turn)
    same = next((streak for streak in reset.streaks if streak.failure == failure), None)
    return same, next((streak for streak in reset.streaks if streak is not same and _was_about(streak, ran.call)), None)


def note_failure(reset: Reset, ran: Ran, turn: Turn) -> Reset:
    call = ran.call
    failure, summary = _identify(call, ran.result.signature or Signature(), turn)
    same, ended = _streaks_of(reset, ran, turn)
    writes = attempts.writes_before(call, same or ended, trail.trail_of(turn))
    in_all = records.count_in_all(call, failure, turn)
    streak = _lengthen(same or _begin(reset, ended, failure, summary), ran, in_all, turn)
    unlisted = (*streak.unlisted, attempts.describe(call, writes, streak, turn))[-MAX_UNLISTED:]
    relapsed = streak.relapsed or (reset.was_restored and attempts.was_excluded(streak, reset, turn))
    awaited = streak.awaited or relapsed or bool(ended and ended.awaited)
    streak = attempts.blame(writes, evolve(streak, unlisted=unlisted, relapsed=relapsed, awaited=awaited), reset, turn)

    reset = _with(evolve(reset, permit=reset.permit and not (same or ended or relapsed)), streak, without=ended)
    if is_armed(streak, turn) or in_all >= turn.settings(ResetSettings).arming_failures:
        reset = attempts.exclude(reset, [streak], turn)
    return reset


def _note_changes(reset: Reset, call: Call, turn: Turn) -> None:
    if reset.streaks and undoing.reverts(call):
        trail.add_changes([Change(path, call.key, undoes=True) for path in call.command.writes or [""]], turn)
    elif call.changes and ((changes := trail.changes_of(call)) or not call.command.runs):
        if reset.streaks and call.edit:
            tried = records.tried_on(changes[0].path, reset, turn)
            changes = [evolve(changes[0], undoes=undoing.restores_original(changes[0], tried))]
        trail.add_changes(changes, turn)


def _prepares(call: Call, reset: Reset) -> bool:
    """`export` or `cd` changes the next result; and hosts refuse to edit a file until it has been read."""
    sets_up_shell = call.tool == "shell" and not call.command.parts
    subjects = [file_subject(path) for path in call.command.reads]
    return sets_up_shell or any(streak.times_of(subject) for subject in subjects for streak in reset.streaks)


def _identify(call: Call, signature: Signature, turn: Turn) -> tuple[str, str]:
    if not signature.key:
        return call.key, messages.NO_OUTPUT[turn.language]
    # A file tool's error, such as "File does not exist", often leaves out which file it means.
    files = () if call.tool in ("shell", "other") else (*call.command.reads, *call.command.writes)
    return digest(signature.key, *files), signature.summary


def _was_about(streak: Streak, call: Call) -> bool:
    """Another edit that is refused changes nothing, so it says nothing of those before it."""
    if call.edit:
        return streak.failing(call.key) is not None
    return subject_of(call) in (failing.subject for failing in streak.calls)


def note_poll(reset: Reset, ran: Ran, turn: Turn) -> Reset | None:
    """A poll is no attempt: the same answer adds nothing to a count, and a new answer starts none."""
    call = ran.call
    same, ended = _streaks_of(reset, ran, turn)
    if same:
        known = same.failing(call.key)
        at = trail.add_failure(call, turn).serial
        return _with(reset, _with_call(same, call, known.times if known else 1, at, at))
    if ended is None:
        return None
    calls = tuple(evolve(failing, times=0) for failing in ended.calls)
    return _with(reset, evolve(ended, count=0, calls=calls, excused=0, relapsed=False))


def _begin(reset: Reset, ended: Streak | None, failure: str, summary: str) -> Streak:
    if ended:
        return Streak(ended.episode, failure, summary, unlisted=ended.unlisted, number=ended.number)
    return Streak(reset.episodes + 1, failure, summary)


def _lengthen(streak: Streak, ran: Ran, in_all: int, turn: Turn) -> Streak:
    call, known = ran.call, streak.failing(ran.call.key)
    # Detours end a streak, but a failure that comes back this often is a loop all the same.
    times = in_all if 0 < turn.settings(ResetSettings).stuck_failures <= in_all else 1 + (known.times if known else 0)
    now = trail.add_failure(call, turn)
    # A write that landed while the call ran has not been tested yet.
    written_since = now.written_in == turn.session.id and now.written_step > ran.began
    overtaken = written_since and ran.seconds is not None and not call.changes
    streak = evolve(streak, count=max(streak.count + 1, times), reads_only=call.reads_only)
    return _with_call(streak, call, times, now.serial, 0 if overtaken else now.serial)


def _with_call(streak: Streak, call: Call, times: int, at: int, tested_at: int) -> Streak:
    others = (failing for failing in streak.calls if failing.key != call.key)
    return evolve(streak, at=at, calls=(*others, Failing(call.key, subject_of(call), times, tested_at))[-MAX_CALLS:])


def _with(reset: Reset, streak: Streak, without: Streak | None = None) -> Reset:
    others = [other for other in reset.streaks if other.failure != streak.failure and other is not without]
    if len(others) >= MAX_STREAKS:
        others.remove(min(others, key=lambda other: (other.awaited, other.count > 1)))
    return evolve(reset, streaks=(*others, streak), episodes=max(reset.episodes, streak.episode))


def _end(reset: Reset, solved: list[Streak], call: Call, turn: Turn) -> Reset:
    left = tuple(streak for streak in reset.streaks if streak not in solved)
    reset = evolve(reset, streaks=left, permit=reset.permit and not any(is_armed(streak, turn) for streak in solved))
    other_spellings = [] if call.edit else [failing.key for streak in solved for failing in streak.calls]
    for key in dict.fromkeys([call.key, *other_spellings]):
        records.forget_counts(turn, key)
    if not left:
        records.forget_tried(turn)
    if reset.excluded and not (reset.note or any(streak.number or streak.awaited for streak in left)):
        return records.forget_exclusions(reset, turn)
    return reset
