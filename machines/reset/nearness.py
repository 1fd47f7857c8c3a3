"""E010: whether a call is near an attempt that has already failed."""

from collections.abc import Iterator

from batonpass.analysis.edits import same_region
from batonpass.engine.text import Text
from batonpass.engine.values import evolve
from batonpass.machines import coupling
from batonpass.machines.events import Call
from batonpass.machines.reset import messages, records, undoing
from batonpass.machines.reset.records import Tried
from batonpass.machines.reset.state import Reset, ResetSettings, Streak, is_armed, is_lenient
from batonpass.machines.reset.trail import Change, Trail, attempt_key, changes_of, range_of, subject_of, trail_of
from batonpass.machines.turn import Turn

EXCLUSIONS_SHOWN = 5
EXCLUSIONS_SEARCHED = 50

Near = tuple[Streak, Text]
Writes = list[tuple[Change, list[Tried]]]


def repeats_a_failure(reset: Reset, call: Call, turn: Turn) -> Text | None:
    polls = call.command.waits and not changes_of(call)
    if not reset.streaks or reset.permit or polls or coupling.booting(turn):
        return None
    near = next(_reasons(reset, call, turn), None)
    if near is None:
        return None
    streak, why = near
    excluded = messages.numbered(records.exclusions(reset, turn, EXCLUSIONS_SHOWN), streak.summary)
    return messages.E010.of(why=why, error=streak.summary, excluded=excluded, step=_next_step(streak, call, turn))


def _next_step(streak: Streak, call: Call, turn: Turn) -> Text:
    if call.edit and is_lenient(turn) and streak.of_edits:
        return messages.NEXT_READ.of(path=call.command.writes[0])
    return messages.NEXT_FOR_SUBAGENT if turn.subagent else messages.NEXT_DECLARE.of(number=streak.number or 1)


def _reasons(reset: Reset, call: Call, turn: Turn) -> Iterator[Near]:
    """The most specific first."""
    trail, strict = trail_of(turn), not is_lenient(turn)
    armed = [streak for streak in reversed(reset.streaks) if is_armed(streak, turn)]
    yield from _same_call(armed, call, trail, 1 if strict else turn.settings(ResetSettings).arming_failures)
    if call.reads_only or undoing.only_tidies(call):
        return
    # A call that writes and then tests is, after any other news, a run of the tests.
    retests = call.command.runs and trail.news_at > reset.streaks[-1].at
    writes = [(change, records.tried_on(change.path, reset, turn)) for change in ([] if retests else changes_of(call))]
    yield from _same_write(reset, writes, turn)
    if any(undoing.takes_back(change, tried) for change, tried in writes):
        return
    yield from _same_range(reset, armed, call, trail, turn.settings(ResetSettings).refused_edits)
    if strict:
        yield from _same_region(armed, writes)
    if not turn.subagent:  # It may have no way to declare a difference.
        yield from _anything([streak for streak in armed if not _tests_an_undo(streak, call, trail)], strict, turn)


def _same_call(armed: list[Streak], call: Call, trail: Trail, times: int) -> Iterator[Near]:
    for streak in armed:
        failing = streak.failing(attempt_key(call))
        if failing and failing.times >= times and failing.at > max(trail.news_at, trail.waited_at):
            yield streak, messages.SAME_CALL.of(count=streak.count)


def _same_write(reset: Reset, writes: Writes, turn: Turn) -> Iterator[Near]:
    """Also across streaks: two edits that take turns may each bring an error of their own."""
    times = turn.settings(ResetSettings).arming_failures
    for change, tried in writes:
        for earlier in tried:
            if earlier.times >= times and not earlier.pardoned and change.repeats(earlier.change):
                yield _streak_after(earlier, reset, turn), messages.SAME_WRITE.of(path=change.path, count=earlier.times)


def _streak_after(write: Tried, reset: Reset, turn: Turn) -> Streak:
    """With the error that this write led to, which need not be the latest."""
    streak = next(streak for streak in reset.streaks if streak.episode == write.episode)
    for number, exclusion in reversed(records.exclusions(reset, turn, EXCLUSIONS_SEARCHED).items()):
        if exclusion.failure == write.failure:
            return evolve(streak, summary=exclusion.entry.reason, number=number)
    return streak


def _same_range(reset: Reset, armed: list[Streak], call: Call, trail: Trail, limit: int) -> Iterator[Near]:
    """The tool keeps refusing edits of this file, and of this very range, and the file was not read since."""
    if not (limit and call.edit):
        return
    subject, wanted = subject_of(call), range_of(call)
    count = sum(streak.times_of(subject) for streak in reset.streaks)
    refused = [failing for streak in reset.streaks for failing in streak.refusals_of(wanted)]
    again = sum(failing.times for failing in refused) > 1
    if count >= limit and again and any(failing.at > trail.news_at for failing in refused):
        why = messages.SAME_RANGE.of(path=call.command.writes[0], count=count)
        yield from ((streak, why) for streak in armed if streak.times_of(subject))


def _same_region(armed: list[Streak], writes: Writes) -> Iterator[Near]:
    for streak in armed:
        for change, tried in writes:
            blamed = (old.change for old in tried if old.failure == streak.failure and not old.pardoned)
            if any(_overlaps(earlier, change) for earlier in blamed if not earlier.undoes):
                yield streak, messages.SAME_REGION.of(path=change.path, count=streak.count)


def _overlaps(earlier: Change, change: Change) -> bool:
    if earlier.appends or change.appends:
        return change.repeats(earlier)
    return same_region(earlier.edit, change.edit)


def _anything(armed: list[Streak], strict: bool, turn: Turn) -> Iterator[Near]:
    limit = turn.settings(ResetSettings).stuck_failures
    for streak in armed:
        if streak.reads_only or (streak.of_edits and not strict):
            continue  # A read or an edit that the tool refuses says nothing against other work.
        if strict and streak.relapsed and streak.count > streak.excused:
            yield streak, messages.CAME_BACK
        if limit and _longest(streak) - streak.excused >= limit:
            yield streak, messages.STUCK.of(count=streak.count)


def _longest(streak: Streak) -> int:
    """Many commands may meet one error by chance, a time limit say; that is no loop."""
    return min(streak.count, max(streak.times_of(failing.subject) for failing in streak.calls))


def _tests_an_undo(streak: Streak, call: Call, trail: Trail) -> bool:
    since = trail.since(streak.at)
    return bool(since) and since[-1].undoes and call.command.runs
