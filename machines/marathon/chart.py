"""The marathon's table."""

from typing import Any

from batonpass.engine.chart import Chart, gate, row
from batonpass.engine.events import Asked, Refused
from batonpass.engine.machine import Machine
from batonpass.engine.rows import key
from batonpass.engine.verdicts import Rule
from batonpass.machines.events import Call, SessionEnd, Stop, UserMessage
from batonpass.machines.marathon import (
    batches,
    bounds,
    card,
    ending,
    evidence,
    halting,
    messages,
    planning,
    pressure,
    resuming,
    risks,
)
from batonpass.machines.marathon.actions import BatchDone, Finish, Plan
from batonpass.machines.marathon.checkpoint import checkpoint
from batonpass.machines.marathon.state import (
    WORKING,
    ArchiveChosen,
    BatchClosed,
    CardDrawn,
    GoAhead,
    Loosened,
    Marathon,
    Requested,
    State,
)
from batonpass.machines.marathon.touched import RolledBack
from batonpass.machines.rulebook import HANDOFF, KEEP_GOING, RISK, USER, Protocol
from batonpass.machines.session.actions import AskUser
from batonpass.machines.signals import (
    Approved,
    Booted,
    ContextCleared,
    Frozen,
    GaveUp,
    Interrupted,
    LevelReached,
    NoPackage,
    Ran,
    Remind,
    SetAside,
    Taken,
)
from batonpass.machines.turn import Turn

IDLE, EXPLORING, PLANNED, RUNNING, COMPACTED, HANDED_OFF, RESUMING, VERIFYING, DONE, PAUSED, STOPPED = State

OVER = (IDLE, DONE, STOPPED)
DRAFTING = (EXPLORING, PLANNED, RESUMING)
IN_BATCH = (RUNNING, COMPACTED)
STANDING = (PAUSED, HANDED_OFF)
STARTED = (*WORKING, *STANDING)
ACTIVE = (*DRAFTING, *STARTED)
WAITING = (PLANNED, RESUMING, *STANDING)
ANY = tuple(State)

# fmt: off
CHART: Chart[Marathon] = Chart(
    State,
    # The first round: trigger, card, confirmation.
    row(ANY, UserMessage, when=resuming.asks_to_resume, then=resuming.look_for_archives, because="marathon.resume"),
    row(OVER, UserMessage, to=EXPLORING, when=planning.triggers, then=planning.begin, because="marathon.trigger"),
    row(OVER, Requested, to=EXPLORING, then=planning.begin_requested),
    gate("marathon.explore-limit", EXPLORING, Call, denies=planning.explored_enough),
    gate("marathon.unconfirmed", (*DRAFTING, PAUSED), Call, denies=planning.changes_too_early),
    gate("marathon.unconfirmed", (*DRAFTING, PAUSED), Call, asks=planning.might_change, saying=messages.MIGHT_CHANGE),
    gate("marathon.card", ANY, Plan, denies=card.impossible_card, always=True),
    gate("marathon.card", ANY, Plan, denies=card.faulty_card),
    row(OVER, Plan, to=PLANNED, then=card.draw_first_card),
    row(ACTIVE, Plan, to=PLANNED, then=card.draw_card),
    row(PLANNED, CardDrawn, then=card.show_card, because="marathon.confirm"),
    row(PLANNED, CardDrawn, then=card.show_and_start),
    row(PLANNED, Remind, when=card.nothing_asked, then=card.show_card),
    row((PLANNED, RESUMING), UserMessage, when=planning.confirms, then=planning.confirm),
    row(DRAFTING, UserMessage, to=STOPPED, when=ending.terminates_started, then=ending.terminate, because="marathon.terminate"),
    row(DRAFTING, UserMessage, to=STOPPED, when=planning.calls_off, then=ending.call_off),
    row(RESUMING, UserMessage, to=EXPLORING, when=planning.starts_over, then=planning.start_over),
    row((PLANNED, RESUMING), UserMessage, to=EXPLORING, when=planning.adjusts, then=planning.reopen),

    # Every start and every going-on.
    row(STANDING, GoAhead, to=RESUMING, when=halting.unconfirmed),
    row(WAITING, GoAhead, to=PAUSED, when=halting.locked_out, then=halting.wait_for_lease, because="handoff.lock"),
    row(WAITING, GoAhead, to=VERIFYING, when=batches.all_finished, then=batches.go_on),
    row(WAITING, GoAhead, to=RUNNING, then=batches.go_on),

    # Calls.
    gate("marathon.forbidden", ANY, Call, denies=risks.is_forbidden),
    gate("marathon.high-risk", ANY, Call, asks=risks.is_high_risk),
    gate("marathon.constraint", (*WORKING, PAUSED), Call, denies=bounds.breaks_constraint),
    gate("marathon.scope", WORKING, Call, asks=bounds.leaves_scope),
    gate("marathon.batch-limit", WORKING, Call, denies=batches.allowance_spent),
    row(PAUSED, UserMessage, when=halting.answers_with_approval, then=halting.approve_and_go_on),
    row(STARTED, UserMessage, when=risks.approves_risks, then=risks.approve_risks),
    row(WORKING, Approved, then=bounds.widen_scope),
    row(WORKING, Asked, when=batches.asks_about_a_write, then=batches.keep_old_bytes),
    row(STARTED, Call, then=batches.note_call),
    row(STARTED, Ran, then=evidence.note_result),

    # Between batches.
    gate("marathon.evidence", (*OVER, *DRAFTING, *STANDING, VERIFYING), BatchDone, denies=batches.out_of_turn, always=True),
    gate("marathon.evidence", IN_BATCH, BatchDone, denies=evidence.lacks_evidence),
    row(IN_BATCH, BatchDone, then=batches.close_batch),
    row(IN_BATCH, BatchClosed, to=VERIFYING, when=batches.all_finished, then=batches.brief),
    row(IN_BATCH, BatchClosed, to=HANDED_OFF, when=pressure.context_spent, then=pressure.hand_on, because="marathon.handoff"),
    row(IN_BATCH, BatchClosed, to=COMPACTED, when=pressure.spent_without_consent, then=pressure.offer_sheet, because="marathon.handoff"),
    row(IN_BATCH, BatchClosed, to=COMPACTED, when=pressure.under_pressure, then=pressure.compact, because="marathon.mini-compact"),
    row(IN_BATCH, BatchClosed, then=batches.brief),
    row(WORKING, Loosened, to=RESUMING, then=resuming.show_resume_card),

    # The context runs out, or is gone.
    row(IN_BATCH, LevelReached, to=HANDED_OFF, when=pressure.context_spent, then=pressure.hand_on, because="marathon.handoff"),
    row(IN_BATCH, LevelReached, when=pressure.spent_without_consent, then=pressure.offer_sheet, because="marathon.handoff"),
    row((*WORKING, PAUSED), Frozen, to=HANDED_OFF, then=checkpoint),
    gate("marathon.handoff", HANDED_OFF, Call, denies=halting.not_a_read, saying=messages.HANDED_OFF),
    row(IN_BATCH, ContextCleared, to=RUNNING, then=pressure.refresh_and_brief),
    row(VERIFYING, ContextCleared, then=pressure.refresh_and_brief),
    row(EXPLORING, ContextCleared, then=planning.explore),
    row(WAITING, ContextCleared, then=pressure.refresh),
    row(STARTED, SessionEnd, then=checkpoint),

    # Stopping, pausing and going on.
    gate("marathon.early-stop", WORKING, Stop, denies=batches.work_left),
    row(STARTED, UserMessage, to=STOPPED, when=ending.terminates, then=ending.terminate, because="marathon.terminate"),
    row(STOPPED, RolledBack, then=ending.report_rollback),
    row((*WORKING, PAUSED), Interrupted, to=PAUSED, then=halting.pause, because="marathon.pause"),
    row(WORKING, GaveUp, to=PAUSED, then=halting.pause),
    row(WORKING, Refused, to=PAUSED, when=halting.lost_its_lease, then=halting.wait_for_lease),
    row(WORKING, AskUser, to=PAUSED, then=halting.wait_for_answer),
    row(PAUSED, UserMessage, when=halting.answers, then=halting.grant_allowance),
    row(STANDING, UserMessage, when=halting.continues, then=halting.go_ahead),
    row(WAITING, UserMessage, when=planning.triggers_another, then=planning.begin_afresh, because="marathon.trigger"),
    row(ACTIVE, UserMessage, then=planning.note_terms),
    row(ACTIVE, SetAside, to=PAUSED, when=halting.was_started, then=halting.shelve),
    row(DRAFTING, SetAside, to=IDLE, then=halting.discard),

    # Resuming.
    row(ANY, NoPackage, then=resuming.look_for_line, because="marathon.resume"),
    row(ANY, ArchiveChosen, to=RESUMING, then=resuming.take_up),
    row(HANDED_OFF, Taken, to=RESUMING, then=resuming.change_hands),
    row((*WORKING, PAUSED, RESUMING), Taken, to=RESUMING, then=resuming.change_hands_unconfirmed),
    row(EXPLORING, Booted, then=planning.explore),
    row(PLANNED, Booted, then=card.show_card),
    row(RESUMING, Booted, when=resuming.came_by_baton, then=halting.go_ahead),
    row(RESUMING, Booted, then=resuming.show_resume_card),
    row(RESUMING, Remind, then=resuming.show_resume_card),

    # The gates.
    gate("marathon.gates", (*OVER, *DRAFTING, *STANDING, *IN_BATCH), Finish, denies=batches.out_of_turn, always=True),
    gate("marathon.gates", VERIFYING, Finish, denies=ending.gates_unmet),
    gate("marathon.gates", VERIFYING, Finish, asks=ending.strayed),
    row(VERIFYING, Finish, to=DONE, then=ending.sum_up),
)
# fmt: on

RULES = (
    Rule("marathon.trigger", "A trigger phrase, used as an instruction, starts a marathon.", binding=True),
    Rule("marathon.explore-limit", "Only so many calls may come before the card."),
    Rule("marathon.unconfirmed", "Before the confirmation and in a pause, changes are denied and runs ask.", USER),
    Rule("marathon.card", "A card has all its fields and 1 to 8 batches, and keeps what the user laid down."),
    Rule("marathon.confirm", "A card waits for a human's unqualified yes.", USER, binding=True),
    Rule("marathon.refresh", "Each batch and each new context starts with the contract."),
    Rule(
        "marathon.scope",
        "A write outside the scope asks; unless the call is risky, a yes adds the path to the scope.",
        RISK,
    ),
    Rule("marathon.constraint", "A write to a constraint's paths, or one of its commands, is denied.", USER),
    Rule("marathon.high-risk", "A risky call, or one that the card lists as such, asks every time.", RISK, fixed=True),
    Rule("marathon.forbidden", "A call beyond asking is denied.", RISK, fixed=True),
    Rule("marathon.batch-limit", "A batch has only so many calls."),
    Rule("marathon.evidence", "A batch closes only when a check was seen to pass after its last write."),
    Rule("marathon.checkpoint", "The archive is written at the start, after each batch, and every few calls."),
    Rule("marathon.mini-compact", "Under pressure, a summary stands in for the history."),
    Rule("marathon.handoff", "When the context is spent, the work is saved for a new session.", HANDOFF, fixed=True),
    Rule("marathon.early-stop", "A stop is denied while batches or gates are left.", KEEP_GOING),
    Rule("marathon.gates", "The end needs artifacts, acceptance, an unbroken scope and evidence."),
    Rule("marathon.pause", "A pause, a stop word or an interrupt pauses the marathon.", USER, binding=True),
    Rule("marathon.terminate", "Terminating stops the marathon and rolls back the unfinished batch.", USER),
    Rule("marathon.resume", "A resume phrase takes a marathon up from its archive.", USER, binding=True),
)


def _status(turn: Turn, report: dict[str, Any]) -> None:
    for line in report["lines"]:
        marathon = turn.rows.get(key("marathon", line["line"]), Marathon) or Marathon()
        line["states"]["marathon"] = marathon.state.value
        if total := len(marathon.contract.batches):
            line |= {"batches": f"{marathon.archive.finished}/{total}", "archive": marathon.path}


MACHINE = Machine("marathon", CHART, Marathon(), lambda turn, event: turn.line_row("marathon", event))
MARATHON = Protocol("marathon", (MACHINE,), RULES, (Plan, BatchDone, Finish), messages.TEACHING, _status)
