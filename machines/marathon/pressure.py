"""What a marathon does as its context fills up, and when the context is gone."""

import re
import shlex

from batonpass.analysis.checks.model import Kind, Outcome
from batonpass.analysis.secrets import excerpt
from batonpass.engine.text import Text
from batonpass.formats import cards
from batonpass.formats.package import Check
from batonpass.machines.coupling import HandoffState, HandOn, LevelReached, uses
from batonpass.machines.facts import missing
from batonpass.machines.marathon import messages, survey
from batonpass.machines.marathon.actions import BatchDone
from batonpass.machines.marathon.batches import deliverable_of
from batonpass.machines.marathon.checkpoint import save
from batonpass.machines.marathon.state import Marathon, MarathonSettings, Pressure
from batonpass.machines.turn import Turn

# The package must stay small, and the archive has everything in full.
SUMMARY_CHARS = 40
ARTIFACTS_NAMED = 4
MAX_CHECK_CHARS = 200


def _reached(turn: Turn, calls: int, batches: int) -> bool:
    context = turn.context
    counts_calls = turn.settings(MarathonSettings).pressure is Pressure.CALLS or context.tokens is None
    return (counts_calls and context.calls >= calls) or 0 < batches <= context.batches


def under_pressure(marathon: Marathon, _: object, turn: Turn) -> Text | None:
    settings, context = turn.settings(MarathonSettings), turn.context
    on_card = marathon.contract.limits.mini_compact_calls
    pressed = (
        _reached(turn, on_card or settings.mini_compact_calls, settings.mini_compact_batches)
        or (settings.pressure is Pressure.TOKENS and context.level >= 1)
        or (on_card is not None and context.calls >= on_card)
    )
    return messages.COMPACTED if pressed else None


def _spent(event: BatchDone | LevelReached, turn: Turn) -> bool:
    settings = turn.settings(MarathonSettings)
    between_batches = isinstance(event, BatchDone)
    counted_out = between_batches and _reached(turn, settings.handoff_calls, settings.handoff_batches)
    return turn.context.level >= 3 or counted_out


def context_spent(_: Marathon, event: BatchDone | LevelReached, turn: Turn) -> Text | None:
    must_go = turn.consents or not turn.settings(MarathonSettings).handoff_needs_consent
    return messages.SPENT if must_go and _spent(event, turn) else None


def spent_without_consent(_: Marathon, event: BatchDone | LevelReached, turn: Turn) -> Text | None:
    return messages.SPENT_BUT_ON if _spent(event, turn) and not turn.was_told("sheet") else None


def compact(marathon: Marathon, _: object, turn: Turn) -> None:
    turn.tell_both(cards.mini_compact(marathon.archive, marathon.path, turn.language))


def _give_sheet(marathon: Marathon, turn: Turn) -> Marathon:
    marathon = save(marathon, None, turn)
    by_hand = not (turn.consents and uses(turn, HandoffState))
    path = turn.place.absolute(marathon.path)
    turn.tell_user(cards.continuation_sheet(marathon.archive, path, turn.language, by_hand))
    return marathon


def offer_sheet(marathon: Marathon, _: object, turn: Turn) -> Marathon:
    turn.first_time("sheet")
    return _give_sheet(marathon, turn)


def hand_on(marathon: Marathon, _: object, turn: Turn) -> Marathon:
    marathon = _give_sheet(marathon, turn)
    turn.let_stop()
    number, path, archive = marathon.number, marathon.path, marathon.archive
    names = [f"B{n} {excerpt(batch.summary, SUMMARY_CHARS)}" for n, batch in enumerate(marathon.contract.batches, 1)]
    first = [
        messages.FIRST_STEP.of(
            deliverable=excerpt(deliverable_of(batch), 3 * SUMMARY_CHARS),
            number=number,
            summary=excerpt(batch.summary, SUMMARY_CHARS),
            archive=path,
        )[turn.language]
        for batch in marathon.batches_left[:1]
    ]
    # In a list of things not to redo, backticks would mark a command to deny.
    done = tuple(name.replace("`", "") for name in names[: archive.finished])
    latest = archive.artifacts[-ARTIFACTS_NAMED:]
    gone = missing(turn, latest)
    # Only the archive's current batch has a status. Without a disk, the successor has nothing to check.
    check = Check(f"{_quick_check(marathon, turn)}cat {shlex.quote(path)}", f'"id": "B{number}", "status"')
    turn.signal(
        HandOn(
            check if turn.book.on_disk else Check("", ""),
            (path, *(artifact for artifact in latest if artifact not in gone)),
            done,
            tuple(names[archive.finished :]),
            tuple(first),
        )
    )
    return marathon


def _quick_check(marathon: Marathon, turn: Turn) -> str:
    """To put before another command: one that has passed on the files as they are now, tests before all others."""
    passed = [each for each in marathon.evidence.seen if each.repeatable and each.run.outcome is Outcome.PASSED]
    holding = [each for each in passed if each.scope == survey.digests(marathon, turn).files]
    best = max(reversed(holding), key=lambda each: (each.run.check.kind is Kind.TEST, each.most_tests), default=None)
    if best is None or len(best.repeatable) > MAX_CHECK_CHARS:
        return ""
    return f"({best.repeatable}) && " if re.search(r"[;&|#]", best.repeatable) else f"{best.repeatable} && "


def summarise(marathon: Marathon, _: object, turn: Turn) -> None:
    """A new context knows only what we tell it."""
    turn.tell_agent(cards.mini_compact(marathon.archive, marathon.path, turn.language))
