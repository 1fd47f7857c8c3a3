"""Follows results: failures begin and lengthen streaks, and success ends them."""

from batonpass.analysis.checks.model import Kind, Outcome
from batonpass.analysis.failures import Signature
from batonpass.engine.text import digest
from batonpass.engine.values import evolve
from batonpass.machines import coupling
from batonpass.machines.coupling import Ran, ResetState
from batonpass.machines.events import Call
from batonpass.machines.reset import attempts, expiry, messages, records, trail, undoing
from batonpass.machines.reset.state import Failing, Reset, ResetSettings, Streak, is_armed, is_lenient
from batonpass.machines.reset.trail import Change, attempt_key, file_subject, makes_good, range_of, subject_of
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
    """The call that the reset was about has succeeded, or the work has moved on from it."""
    awaited = [streak for streak in reset.streaks if streak.awaited]
    solved = _ended_by(ran, reset, turn) if awaited and has_succeeded(reset, ran, turn) else []
    return bool(solved) and all(streak in solved for streak in awaited)


def gets_on(reset: Reset, ran: Ran, turn: Turn) -> bool:
    """The agent has turned to something else, or nothing that is armed still fails."""
    if not has_succeeded(reset, ran, turn):
        return False
    solved = _ended_by(ran, reset, turn)
    disarms = bool(solved) and not any(is_armed(streak, turn) for streak in reset.streaks if streak not in solved)
    return disarms or (reset.state is ResetState.BLOCKED and not ran.call.reads_only)


def _ended_by(ran: Ran, reset: Reset, turn: Turn) -> list[Streak]:
    return [
        streak
        for streak in reset.streaks
        if expiry.outlives(ran.call, streak, reset, turn) or any(makes_good(ran, failing) for failing in streak.calls)
    ]


def has_failed(_: Reset, ran: Ran, turn: Turn) -> bool:
    return ran.failed and not coupling.booting(turn)


def note_success(reset: Reset, ran: Ran, turn: Turn) -> Reset:
    call = ran.call
    _note_changes(reset, call, turn)
    if call.command.waits:
        trail.add_wait(turn)
    elif call.command.runs:
        trail.add_run(turn)
    elif call.reads_only and _prepares(call, reset):
        trail.add_news(turn)
    if solved := _ended_by(ran, reset, turn):
        reset = _end(reset, solved, call, turn)
    return expiry.grow_older(reset, call, turn)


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
    if same and is_lenient(turn) and (_ran_beside(ran, same, turn) or _looks_closer(ran, same, writes)):
        return _with(reset, _seen_again(same, ran, turn), without=ended)
    in_all = records.count_in_all(attempt_key(call), failure, turn)
    streak = _lengthen(same or _begin(reset, ended, failure, summary), ran, in_all, turn)
    unlisted = (*streak.unlisted, attempts.describe(call, writes, streak, turn))[-MAX_UNLISTED:]
    relapsed = streak.relapsed or (reset.was_restored and attempts.was_excluded(streak, reset, turn))
    awaited = streak.awaited or relapsed or bool(ended and ended.awaited)
    streak = attempts.blame(writes, evolve(streak, unlisted=unlisted, relapsed=relapsed, awaited=awaited), reset, turn)

    reset = _with(evolve(reset, permit=reset.permit and not (same or ended or relapsed)), streak, without=ended)
    if is_armed(streak, turn) or in_all >= turn.settings(ResetSettings).arming_failures:
        reset = attempts.exclude(reset, [streak], turn)
    return reset


def _ran_beside(ran: Ran, streak: Streak, turn: Turn) -> bool:
    """It was sent before the agent could know of the last failure, so it is no new attempt."""
    return streak.seen_in == turn.session.id and ran.began < streak.seen_step


def _looks_closer(ran: Ran, streak: Streak, writes: list[Change]) -> bool:
    """A check that is run another way on the same files, narrowed or through another filter, tries no fix."""
    checks = any(run.check.kind is not Kind.PROGRAM for run in ran.checks)
    return checks and not writes and streak.failing(attempt_key(ran.call)) is None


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
        return attempt_key(call), messages.NO_OUTPUT[turn.language]
    # A file tool's error, such as "File does not exist", often leaves out which file it means.
    files = () if call.tool in ("shell", "other") else (*call.command.reads, *call.command.writes)
    return digest(signature.key, *files), signature.summary


def _was_about(streak: Streak, call: Call) -> bool:
    """Another edit that is refused changes nothing, so it says nothing of those before it."""
    if call.edit:
        return streak.failing(attempt_key(call)) is not None
    return subject_of(call) in (failing.subject for failing in streak.calls)


def note_poll(reset: Reset, ran: Ran, turn: Turn) -> Reset | None:
    """A poll is no attempt: the same answer adds nothing to a count, and a new answer starts none."""
    same, ended = _streaks_of(reset, ran, turn)
    if same:
        return _with(reset, _seen_again(same, ran, turn))
    if ended is None:
        return None
    calls = tuple(evolve(failing, times=0) for failing in ended.calls)
    return _with(reset, evolve(ended, count=0, calls=calls, excused=0, relapsed=False))


def _begin(reset: Reset, ended: Streak | None, failure: str, summary: str) -> Streak:
    if ended:
        return Streak(ended.episode, failure, summary, unlisted=ended.unlisted, number=ended.number)
    return Streak(reset.episodes + 1, failure, summary)


def _lengthen(streak: Streak, ran: Ran, in_all: int, turn: Turn) -> Streak:
    call, known = ran.call, streak.failing(attempt_key(ran.call))
    # Detours end a streak, but a failure that comes back this often is a loop all the same.
    times = in_all if 0 < turn.settings(ResetSettings).stuck_failures <= in_all else 1 + (known.times if known else 0)
    count, session = max(streak.count + 1, times), turn.session
    streak = evolve(streak, count=count, reads_only=call.reads_only, seen_in=session.id, seen_step=session.step)
    return _with_call(streak, ran, times, turn)


def _seen_again(streak: Streak, ran: Ran, turn: Turn) -> Streak:
    """Without counting it."""
    known = streak.failing(attempt_key(ran.call))
    return _with_call(streak, ran, known.times if known else 1, turn)


def _with_call(streak: Streak, ran: Ran, times: int, turn: Turn) -> Streak:
    call, now = ran.call, trail.add_failure(ran.call, turn)
    # A write that landed while the call ran has not been tested yet.
    written_since = now.written_in == turn.session.id and now.written_step > ran.began
    overtaken = written_since and ran.seconds is not None and not call.changes
    checks = tuple(run.check for run in ran.checks if run.outcome is Outcome.FAILED and run.fault_found)
    failing = Failing(
        attempt_key(call), subject_of(call), times, 0 if overtaken else now.serial, range_of(call), checks
    )
    others = (other for other in streak.calls if other.key != failing.key)
    return evolve(streak, at=now.serial, age=0, calls=(*others, failing)[-MAX_CALLS:])


def _with(reset: Reset, streak: Streak, without: Streak | None = None) -> Reset:
    others = [other for other in reset.streaks if other.failure != streak.failure and other is not without]
    if len(others) >= MAX_STREAKS:
        others.remove(min(others, key=lambda other: (other.awaited, other.count > 1)))
    return evolve(reset, streaks=(*others, streak), episodes=max(reset.episodes, streak.episode))


def _end(reset: Reset, solved: list[Streak], call: Call, turn: Turn) -> Reset:
    left = tuple(streak for streak in reset.streaks if streak not in solved)
    reset = evolve(reset, streaks=left, permit=reset.permit and not any(is_armed(streak, turn) for streak in solved))
    others = [failing.key for streak in solved for failing in streak.calls if not (call.edit and failing.range)]
    for key in dict.fromkeys([attempt_key(call), *others]):
        records.forget_counts(turn, key)
    if not left:
        records.forget_tried(turn)
    if reset.excluded and not (reset.note or any(streak.number or streak.awaited for streak in left)):
        return records.forget_exclusions(reset, turn)
    return reset
