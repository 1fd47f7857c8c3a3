"""An attempt is a failing call with the writes that led to it."""

from batonpass.analysis.intent import is_quotation
from batonpass.engine.text import Text, clip, listed
from batonpass.engine.values import evolve
from batonpass.formats.progress import Excluded
from batonpass.machines.events import Call
from batonpass.machines.reset import messages, records
from batonpass.machines.reset.records import Tried
from batonpass.machines.reset.state import Exclusion, Reset, Streak
from batonpass.machines.reset.trail import Change, Trail
from batonpass.machines.turn import Turn

RELAPSES_COMPARED = 50
LABEL_CHARS = 120
PATHS_NAMED = 3


def writes_before(call: Call, earlier: Streak | None, trail: Trail) -> list[Change]:
    """Those since it last failed; the first time, those since anything last ran."""
    writes = [] if call.edit else trail.since(earlier.at if earlier else trail.ran_at)
    return [change for change in writes if not call.reads_only or change.path in call.command.reads]


def describe(call: Call, writes: list[Change], streak: Streak, turn: Turn) -> Exclusion:
    approach = Text(clip(" ".join(call.label.split()), LABEL_CHARS))
    if writes := [change for change in writes if change.call != call.key]:
        wording = messages.AFTER_UNDO if writes[-1].undoes else messages.AFTER_WRITES
        gists = {change.path: change.gist for change in writes if change.path}
        named = (f"{path} (`{gist}`)" if gist else path for path, gist in gists.items())
        approach = wording.of(paths=listed(named, PATHS_NAMED), call=approach)
    elif call.edit and call.edit.gist:
        approach = Text(f"{approach.en} (`{call.edit.gist}`)")
    moment = turn.clock.isoformat(timespec="seconds")
    return Exclusion(Excluded(approach[turn.language], streak.summary, moment), streak.failure)


def blame(writes: list[Change], streak: Streak, reset: Reset, turn: Turn) -> Streak:
    """Record the writes that led to this failure. If they undid others, pardon those: but only once, or an edit and
    its undoing could take turns for ever."""
    pardons = streak.count > 1 and not streak.excused and bool(writes) and writes[-1].undoes
    if pardons:
        writes = [change for change in writes if change.undoes]
        if writes[-1].edit is None:
            records.forget_tried(turn)  # A revert may name a folder, or nothing at all.
    for path in dict.fromkeys(change.path for change in writes):
        tried = records.tried_on(path, reset, turn)
        if pardons:
            tried = [evolve(old, pardoned=old.pardoned or old.failure == streak.failure) for old in tried]
        for change in {change.call: change for change in writes if change.path == path}.values():
            tried = _with_one_more(tried, change, streak)
        records.keep_tried(path, tried, turn)
    return evolve(streak, excused=streak.count) if pardons else streak


def exclude(reset: Reset, streaks: list[Streak], turn: Turn) -> Reset:
    """Put their attempts on the excluded list."""
    reset = records.exclude(reset, (attempt for streak in streaks for attempt in streak.unlisted), turn)
    numbered = (
        evolve(streak, unlisted=(), number=records.number_of(streak.unlisted[-1], turn))
        if streak.unlisted and streak in streaks
        else streak
        for streak in reset.streaks
    )
    return evolve(reset, streaks=tuple(numbered))


def was_excluded(streak: Streak, reset: Reset, turn: Turn) -> bool:
    """For an error that the engine never saw, there is only its text in PROGRESS to go by."""
    excluded = records.exclusions(reset, turn, RELAPSES_COMPARED).values()
    seen = [exclusion for exclusion in excluded if exclusion.failure]
    if any(exclusion.failure == streak.failure for exclusion in seen):
        return True
    if any(is_quotation(streak.summary, exclusion.entry.reason) for exclusion in seen):
        return False  # The same words, from another place.
    return any(is_quotation(streak.summary, exclusion.entry.reason) for exclusion in excluded)


def _with_one_more(tried: list[Tried], change: Change, streak: Streak) -> list[Tried]:
    same = [old for old in tried if old.failure == streak.failure and change.repeats(old.change)]
    first = same[0].change if same else change  # It knows what the file held before.
    again = Tried(first, streak.episode, streak.failure, 1 + sum(old.times for old in same))
    return [*(old for old in tried if old not in same), again]
