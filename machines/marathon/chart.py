"""The marathon's table: trigger, plan card, confirmation, batches, Mini-Compact, handoff, and the gates at the end."""

from typing import TYPE_CHECKING, Any

from batonpass.engine.chart import Chart, Choice, Step, branch, choice, gate, row, step, whenever
from batonpass.engine.events import Asked, Refused
from batonpass.engine.late import late
from batonpass.engine.machine import Lifetime, Machine, Protocol, RecordKind
from batonpass.engine.records import key
from batonpass.engine.verdicts import Rule
from batonpass.machines.coupling import (
    MARATHON_AT_WORK,
    MARATHON_OVER,
    MARATHON_RECORDS,
    Approved,
    ArchiveChosen,
    Billed,
    Booted,
    ContextCleared,
    Frozen,
    GaveUp,
    Interrupted,
    LeftOut,
    LevelReached,
    MarathonState,
    NoPackage,
    Ran,
    Remind,
    Requested,
    SetAside,
    Taken,
)
from batonpass.machines.events import Call, PlanProposed, SessionEnd, SessionStart, Stop, UserMessage
from batonpass.machines.marathon import messages
from batonpass.machines.marathon.actions import BatchDone, Finish, Plan
from batonpass.machines.marathon.state import (
    LOGBOOK_RECORDS,
    PROFILES,
    SHOWN_AS,
    SPENT_RECORDS,
    Marathon,
    MarathonSettings,
)
from batonpass.machines.marathon.touched import RolledBack
from batonpass.machines.rulebook import HANDOFF, KEEP_GOING, RISK, USER
from batonpass.machines.session.actions import AskUser
from batonpass.machines.turn import Turn

if TYPE_CHECKING:
    from batonpass.machines.marathon import (
        batches,
        bounds,
        budget,
        card,
        checkpoint,
        closing,
        constraints,
        ending,
        evidence,
        formatting,
        halting,
        logbook,
        plan_mode,
        planning,
        pressure,
        probing,
        questions,
        resuming,
    )
else:
    globals().update(
        late("batonpass.machines.marathon", "batches bounds budget card checkpoint closing constraints ending evidence")
    )
    globals().update(
        late(
            "batonpass.machines.marathon",
            "formatting halting logbook plan_mode planning pressure probing questions resuming",
        )
    )

IDLE, EXPLORING, PLANNED, RUNNING, COMPACTED, HANDED_OFF, RESUMING, VERIFYING, DONE, PAUSED, ASKING, STOPPED = (
    MarathonState
)

OVER, WORKING = MARATHON_OVER, MARATHON_AT_WORK
DRAFTING = (EXPLORING, PLANNED, RESUMING)
IN_BATCH = (RUNNING, COMPACTED)
HELD = (PAUSED, ASKING)
STANDING = (*HELD, HANDED_OFF)
STARTED = (*WORKING, *STANDING)
ACTIVE = (*DRAFTING, *STARTED)
WAITING = (PLANNED, RESUMING, *STANDING)
ANY = tuple(MarathonState)

# fmt: off
# Steps and choices that several rows share.
CHECKPOINT: Step[Marathon] = step(checkpoint.save, when=halting.was_started, because="marathon.checkpoint")
REFRESH = (step(pressure.summarise, when=halting.was_started, because="marathon.refresh"), budget.note_context)
BRIEF = (
    step(ending.ask_to_verify, when=batches.all_finished),
    step(batches.brief_on_batch, when=batches.has_batches_left, because="marathon.refresh"),
)
PAUSE = (halting.pause, CHECKPOINT)
WAIT_FOR_LEASE = (halting.name_the_holder, batches.settle_in, *PAUSE)
SCRATCH: Step[Marathon] = step(batches.say_where_scratch_goes, when=batches.strays_with_a_new_file)
WORK = (batches.settle_in, budget.go_on, CHECKPOINT, batches.go_on, *BRIEF)
TERMINATE = (ending.terminate, CHECKPOINT, ending.keep_only_the_archive)

START: Choice[Marathon] = choice(
    branch(halting.locked_out, PAUSED, then=WAIT_FOR_LEASE, because="handoff.lock", minor=True),
    branch(batches.all_finished, VERIFYING, then=WORK, minor=True),
    otherwise=branch(to=RUNNING, then=WORK),
)
GO_ON: Choice[Marathon] = choice(branch(halting.unconfirmed, RESUMING, minor=True), otherwise=START)
SHOW_CARD: Choice[Marathon] = choice(
    branch(to=PLANNED, then=card.show_card, because="marathon.confirm"),
    otherwise=branch(to=START, then=(card.show_without_asking, planning.confirm), label="confirmation off", minor=True),
)

CHART: Chart[Marathon] = Chart(
    MarathonState,
    # The user asks for a marathon: a saved one, or a new one.
    row(OVER, UserMessage, when=resuming.asks_to_resume, because="marathon.resume", label="resume phrase", minor=True, to=choice(
        branch(resuming.nothing_is_saved, EXPLORING, then=(resuming.say_nothing_is_saved, planning.begin)),
        otherwise=branch(then=resuming.look_for_archives),
    )),
    row(ACTIVE, UserMessage, when=resuming.asks_to_resume, then=resuming.look_for_archives, because="marathon.resume"),
    row(OVER, UserMessage, to=EXPLORING, when=planning.triggers, then=planning.begin, because="marathon.trigger", label="trigger"),
    row(OVER, Requested, to=EXPLORING, then=planning.begin_requested, label="trigger"),

    # The plan card, and its confirmation.
    gate("marathon.explore-limit", EXPLORING, Call, denies=planning.explored_enough),
    gate("marathon.unconfirmed", (*DRAFTING, *HELD), Call, denies=planning.changes_too_early),
    gate("marathon.unconfirmed", (*DRAFTING, *HELD), Call, asks=planning.might_change),
    row(DRAFTING, Call, when=probing.is_free, then=probing.look_before),
    row(DRAFTING, Ran, when=probing.was_free, then=(probing.look_after, card.tell_late_changes)),
    gate("marathon.card", ANY, Plan, denies=card.impossible_card, always=True),
    gate("marathon.card", ANY, Plan, denies=card.faulty_card),
    row(OVER, Plan, then=card.draw_first_card, to=SHOW_CARD, label="plan card", minor=True),
    row(EXPLORING, Plan, then=card.draw_card, to=SHOW_CARD, label="plan card"),
    row((PLANNED, RESUMING, *STARTED), Plan, then=card.draw_card, to=SHOW_CARD, label="new plan card", minor=True),
    gate("marathon.plan-mode", (*OVER, *DRAFTING), PlanProposed, denies=plan_mode.lacks_the_card),
    row((*OVER, *DRAFTING), Refused, when=plan_mode.was_sent_back, then=plan_mode.count_refusal),
    row(PLANNED, Remind, when=card.nothing_asked, then=card.show_card),
    row((PLANNED, RESUMING), UserMessage, when=planning.confirms, then=planning.confirm, to=START, label="the user confirms"),
    row(EXPLORING, UserMessage, when=planning.keeps_the_plan, then=(planning.restore_the_plan, planning.confirm), to=START, label="keep the plan", minor=True),
    row(DRAFTING, UserMessage, to=STOPPED, when=ending.terminates_started, then=TERMINATE, because="marathon.terminate", label="terminate", minor=True),
    row(DRAFTING, UserMessage, to=STOPPED, when=planning.calls_off, then=ending.call_off, label="call off", minor=True),
    row(RESUMING, UserMessage, to=EXPLORING, when=planning.starts_over, then=planning.start_over, label="start over", minor=True),
    row((PLANNED, RESUMING), UserMessage, to=EXPLORING, when=planning.adjusts, then=planning.reopen, label="the user adjusts"),

    # Calls.
    gate("marathon.forbidden", ANY, Call, denies=bounds.is_forbidden),
    gate("marathon.high-risk", ANY, Call, asks=bounds.is_high_risk),
    gate("marathon.constraint", (*WORKING, *HELD), Call, denies=bounds.breaks_constraint),
    gate("marathon.scope", WORKING, Call, asks=bounds.leaves_scope),
    gate("marathon.batch-limit", WORKING, Call, denies=batches.allowance_spent),
    row((*WORKING, *HELD), UserMessage, to=EXPLORING, when=card.lacks_new_terms, then=planning.reopen, label="new terms", minor=True),
    row(ASKING, UserMessage, when=halting.answers_with_approval, then=(bounds.approve_risks, halting.grant_allowance), to=GO_ON, label="the user answers"),
    row(STARTED, UserMessage, when=bounds.approves_risks, then=bounds.approve_risks),
    row(WORKING, Approved, then=bounds.widen_scope),
    row(WORKING, Asked, when=batches.asks_about_a_write, then=(batches.keep_old_bytes, SCRATCH)),
    row(WORKING, Call, then=(budget.count, batches.note_call, formatting.note_call, step(checkpoint.save, when=batches.checkpoint_due, because="marathon.checkpoint"))),
    row(STANDING, Call, then=(batches.note_call, step(checkpoint.save, when=batches.checkpoint_due, because="marathon.checkpoint"))),
    row(STARTED, Ran, then=(formatting.tell_strays, evidence.note_result, step(checkpoint.save, when=evidence.call_failed, because="marathon.checkpoint"))),

    # Between batches.
    gate("marathon.evidence", (*OVER, *DRAFTING, *STANDING, VERIFYING), BatchDone, denies=batches.out_of_turn, always=True),
    gate("marathon.evidence", IN_BATCH, BatchDone, denies=closing.lacks_evidence),
    gate("marathon.constraint", IN_BATCH, BatchDone, asks=constraints.broken),
    row(IN_BATCH, BatchDone, then=(constraints.note_breaches, batches.close_batch, CHECKPOINT), label="batch done", to=choice(
        (halting.unconfirmed, None),
        branch(batches.all_finished, VERIFYING, then=BRIEF),
        branch(pressure.context_spent, HANDED_OFF, then=pressure.hand_on, because="marathon.handoff", label="handoff"),
        branch(pressure.spent_without_consent, COMPACTED, then=(pressure.compact, *BRIEF, pressure.offer_sheet), because="marathon.handoff", minor=True),
        branch(pressure.under_pressure, COMPACTED, then=(pressure.compact, *BRIEF), because="marathon.mini-compact", label="mini-compact"),
        otherwise=branch(then=BRIEF, label="next batch"),
    )),
    # Any checkpoint may find that the archive was edited to ask less than the user confirmed.
    whenever(WORKING, halting.unconfirmed, to=RESUMING, then=resuming.show_resume_card, label="archive loosened"),

    # Time and tokens.
    row(WORKING, Billed, then=budget.count),
    row(WORKING, SessionStart, then=budget.skip_the_wait),
    whenever(WORKING, budget.is_used_up, to=PAUSED, then=(budget.tell_used_up, CHECKPOINT), because="marathon.budget", label="out of budget"),
    whenever(WORKING, budget.is_stalled, to=PAUSED, then=(budget.tell_stalled, CHECKPOINT), because="marathon.budget", label="no progress"),

    # The context runs out, or is gone.
    row(IN_BATCH, LevelReached, to=HANDED_OFF, when=pressure.context_spent, then=pressure.hand_on, because="marathon.handoff", label="context spent [handoff]"),
    row(IN_BATCH, LevelReached, when=pressure.spent_without_consent, then=pressure.offer_sheet, because="marathon.handoff"),
    row((*WORKING, *HELD), Frozen, to=HANDED_OFF, then=CHECKPOINT, label="package written", minor=True),
    gate("marathon.handoff", HANDED_OFF, Call, denies=halting.not_a_read, saying=messages.HANDED_OFF),
    row(IN_BATCH, ContextCleared, to=RUNNING, then=(*REFRESH, *BRIEF)),
    row(VERIFYING, ContextCleared, then=(*REFRESH, *BRIEF)),
    row(EXPLORING, ContextCleared, then=planning.explore),
    row(WAITING, ContextCleared, then=REFRESH),
    row(STARTED, SessionEnd, then=CHECKPOINT),

    # Stopping, pausing and going on.
    gate("marathon.early-stop", WORKING, Stop, denies=batches.work_left),
    row(STARTED, UserMessage, to=STOPPED, when=ending.terminates, then=TERMINATE, because="marathon.terminate", label="terminate"),
    row(STOPPED, RolledBack, then=ending.report_rollback),
    row((*WORKING, *HELD), Interrupted, to=PAUSED, then=PAUSE, because="marathon.pause", label="pause"),
    row(WORKING, GaveUp, to=PAUSED, then=PAUSE, label="stop let through", minor=True),
    row(WORKING, Refused, to=PAUSED, when=halting.lost_its_lease, then=WAIT_FOR_LEASE, label="lease lost", minor=True),
    row(WORKING, Refused, then=SCRATCH),
    gate("marathon.early-stop", WORKING, AskUser, denies=halting.asks_nothing),
    row(WORKING, AskUser, to=ASKING, when=halting.user_is_there, then=CHECKPOINT),
    row(WORKING, UserMessage, when=halting.answers_the_agent, then=(halting.grant_allowance, budget.skip_the_wait)),
    row(ASKING, UserMessage, when=halting.answers, then=halting.grant_allowance, to=GO_ON, label="the user answers"),
    row(STANDING, UserMessage, when=halting.continues, to=GO_ON, label="continue"),
    row(WAITING, UserMessage, when=planning.triggers_another, then=planning.begin_afresh, because="marathon.trigger"),
    row(PAUSED, UserMessage, when=halting.leaves_it_paused, then=(planning.note_terms, halting.say_it_is_paused)),
    row(WORKING, UserMessage, then=(planning.note_terms, budget.skip_the_wait)),
    row((*DRAFTING, *STANDING), UserMessage, then=planning.note_terms),
    row(ACTIVE, SetAside, to=PAUSED, when=halting.was_started, then=(CHECKPOINT, halting.shelve), minor=True),
    row(DRAFTING, SetAside, to=IDLE, then=halting.discard, minor=True),
    row(ANY, LeftOut, to=EXPLORING, then=planning.plan_anew, label="forked", minor=True),

    # Resuming.
    row(ANY, NoPackage, then=resuming.look_for_line, because="marathon.resume"),
    row(ANY, ArchiveChosen, to=RESUMING, then=resuming.take_up, label="resume phrase"),
    row(HANDED_OFF, Taken, to=RESUMING, then=resuming.change_hands, label="a successor arrives"),
    row((*WORKING, *HELD, RESUMING), Taken, to=RESUMING, then=resuming.change_hands_unconfirmed, label="taken over", minor=True),
    row(EXPLORING, Booted, then=planning.explore),
    row(PLANNED, Booted, then=card.show_card),
    row(RESUMING, Booted, when=resuming.came_by_baton, to=START, label="booted by baton"),
    row(RESUMING, Booted, then=resuming.show_resume_card),
    row(RESUMING, Remind, then=resuming.show_resume_card),

    # The gates.
    gate("marathon.gates", (*OVER, *DRAFTING, *STANDING, *IN_BATCH), Finish, denies=batches.out_of_turn, always=True),
    gate("marathon.gates", VERIFYING, Finish, denies=ending.gates_unmet),
    gate("marathon.gates", VERIFYING, Finish, asks=ending.gives_up_on_acceptance),
    gate("marathon.gates", VERIFYING, Finish, asks=ending.strayed),
    gate("marathon.constraint", VERIFYING, Finish, asks=constraints.broken),
    row(VERIFYING, Finish, to=DONE, then=(constraints.note_breaches, questions.drop_overtaken, ending.sum_up), label="the gates pass"),
    shown_as=SHOWN_AS,
)
# fmt: on

RULES = (
    Rule("marathon.trigger", "A trigger phrase, used as an instruction, starts a marathon.", binding=True),
    Rule("marathon.explore-limit", "Only so many calls may come before the card."),
    Rule(
        "marathon.unconfirmed",
        "Before the confirmation and in a pause, changes are denied and unknown programs ask.",
        USER,
    ),
    Rule(
        "marathon.card",
        "A card has all its fields, 1 to 8 batches and commands that can fail, and keeps what the user laid down.",
    ),
    Rule("marathon.confirm", "A card waits for a human's unqualified yes.", USER, binding=True),
    Rule("marathon.plan-mode", "A plan for the client's dialog is sent back, at most twice, to show the card."),
    Rule("marathon.refresh", "Each batch and each new context starts with the contract."),
    Rule(
        "marathon.scope",
        "A write outside the scope asks; unless the call is risky, a yes adds the path to the scope.",
        RISK,
    ),
    Rule(
        "marathon.constraint",
        "A write to a constraint's paths, or one of its commands, is denied; a change by other means asks.",
        USER,
    ),
    Rule("marathon.high-risk", "A risky call, or one that the card lists as such, asks every time.", RISK, fixed=True),
    Rule("marathon.forbidden", "A call beyond asking is denied.", RISK, fixed=True),
    Rule("marathon.batch-limit", "A batch has only so many calls, whatever becomes of the context."),
    Rule(
        "marathon.evidence", "A batch closes only when something that could fail was seen to pass after its last write."
    ),
    Rule("marathon.budget", "Its total time or tokens, or several contexts without progress, pause it."),
    Rule("marathon.checkpoint", "The archive is written at the start, after each batch, and every few calls."),
    Rule("marathon.mini-compact", "Under pressure, a summary stands in for the history."),
    Rule("marathon.handoff", "When the context is spent, the work is saved for a new session.", HANDOFF, fixed=True),
    Rule(
        "marathon.early-stop",
        "A stop, or asking only whether to go on, is denied while batches or gates are left.",
        KEEP_GOING,
    ),
    Rule("marathon.gates", "The end needs artifacts, acceptance, an unbroken scope and evidence."),
    Rule("marathon.pause", "A pause, a stop word or an interrupt pauses the marathon.", USER, binding=True),
    Rule("marathon.terminate", "Terminating stops the marathon and rolls back the unfinished batch.", USER),
    Rule("marathon.resume", "A resume phrase takes a marathon up from its archive.", USER, binding=True),
)


def _status(turn: Turn, report: dict[str, Any]) -> None:
    for line in report["lines"]:
        marathon = turn.records.get(key(MARATHON_RECORDS, line["line"]), Marathon) or Marathon()
        line["states"]["marathon"] = CHART.shown(marathon.state)
        if total := len(marathon.contract.batches):
            line |= {"batches": f"{marathon.archive.finished}/{total}", "archive": marathon.path}


MACHINE = Machine("marathon", CHART, Marathon(), lambda turn, event: turn.line_record(MARATHON_RECORDS, event))
MARATHON = Protocol(
    "marathon",
    (MACHINE,),
    RULES,
    (Plan, BatchDone, Finish),
    messages.TEACHING,
    settings=MarathonSettings,
    profiles=PROFILES,
    records=(
        # A marathon can be resumed at any later time, and deletes these itself when it ends.
        *(
            RecordKind(name, Lifetime.WORKSPACE)
            for name in (MARATHON_RECORDS, SPENT_RECORDS, "survey", "touch", "writing")
        ),
        RecordKind(LOGBOOK_RECORDS, Lifetime.WORKSPACE, expired=logbook.expired),
    ),
    status=_status,
)
