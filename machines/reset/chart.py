"""The context reset, as a table: working → signalled → saved → restoring → guarded, with blocked and asking."""

from typing import TYPE_CHECKING, Any

from batonpass.engine.chart import Branch, Chart, Choice, branch, choice, gate, row, step, whenever
from batonpass.engine.events import Refused
from batonpass.engine.late import late
from batonpass.engine.machine import Lifetime, Machine, Protocol, RecordKind
from batonpass.engine.verdicts import Rule
from batonpass.machines.coupling import ContextCleared, NoSuchLine, Ran, Remind, ResetState, TookUpTask, WorkEnded
from batonpass.machines.events import AgentMessage, Call, Compacting, SessionEnd, Usage, UserMessage
from batonpass.machines.reset import messages
from batonpass.machines.reset.actions import DifferenceDeclare, ProgressClose, ProgressRestore, ProgressWrite
from batonpass.machines.reset.state import PROFILES, Reset, ResetSettings, home, task_key
from batonpass.machines.rulebook import LOOPS
from batonpass.machines.session.actions import AskUser
from batonpass.machines.turn import Turn

if TYPE_CHECKING:
    from batonpass.machines.reset import (
        blocking,
        expiry,
        nearness,
        records,
        restoring,
        saving,
        streaks,
        triggers,
        undoing,
    )
else:
    globals().update(late("batonpass.machines.reset", "blocking expiry nearness records"))
    globals().update(late("batonpass.machines.reset", "restoring saving streaks triggers undoing"))


def add_status(turn: Turn, report: dict[str, Any]) -> None:
    report["progress"] = [found.note.path for found in records.opened("", "", turn)]
    for shown in report["lines"]:
        line = turn.line_named(shown["line"])
        reset = turn.records.get(task_key(line.task), Reset) if line else None
        shown["states"]["reset"] = (reset or Reset()).state.value


WORKING, SIGNALLED, SAVED, RESTORING, GUARDED, BLOCKED, ASKING = ANY = tuple(ResetState)
FREE = (WORKING, SIGNALLED, SAVED, GUARDED)
STUCK = (BLOCKED, ASKING)
MAY_OWE = (SIGNALLED, *STUCK)
E010 = "reset.repeated-failure"

# fmt: off
# Steps and choices that several rows share.
NOTE_FAILURE = (streaks.note_failure, step(triggers.owe_a_save, when=triggers.too_many_failures, because="reset.failures"))
POLL: Branch[Reset] = branch(streaks.is_poll, then=streaks.note_poll)
FAILURE: Branch[Reset] = branch(then=NOTE_FAILURE)
NEWS = step(blocking.start_afresh, when=blocking.gives_news)
UNBLOCK: Choice[Reset] = choice(
    (saving.unsaved, SIGNALLED), (blocking.was_guarded, GUARDED), (restoring.has_note, SAVED), otherwise=WORKING,
)
# The agent no longer knows the task's history: the file is read back, and the agent is briefed on it.
BRIEF: Branch[Reset] = branch(restoring.needs_briefing, RESTORING, because="reset.restore-first", label="briefed")
BRIEF_ON_SAVED: Choice[Reset] = choice(BRIEF, otherwise=branch(to=SAVED, minor=True))
BRIEF_OR_STAY: Choice[Reset] = choice(BRIEF)
READ_BACK = (restoring.read_back, restoring.reopen)
SAVE_LATE: Branch[Reset] = branch(saving.unsaved, BRIEF_ON_SAVED, then=(saving.autosave, restoring.reopen), because="reset.autosave")
ARCHIVED: Branch[Reset] = branch(restoring.was_archived, WORKING, then=saving.close, minor=True)
LOOK_BACK: dict[tuple[ResetState, ...], Choice[Reset]] = {
    (SIGNALLED,): choice(SAVE_LATE, ARCHIVED, branch(restoring.has_note, BRIEF_ON_SAVED, then=READ_BACK), otherwise=branch(to=WORKING, then=restoring.drop_signals, minor=True)),
    STUCK: choice(SAVE_LATE, ARCHIVED, branch(restoring.has_note, BRIEF_OR_STAY, then=READ_BACK), otherwise=branch(then=restoring.drop_signals)),
    (SAVED, RESTORING, GUARDED): choice(ARCHIVED, otherwise=branch(to=BRIEF_OR_STAY, then=READ_BACK)),
}

CHART: Chart[Reset] = Chart(
    ResetState,
    # Watching
    row(ANY, Call, when=undoing.may_be_undone_later, then=undoing.note_old_content),
    row(ANY, Ran, when=streaks.solves_it, then=streaks.note_success, label="solved or expired", to=choice(
        branch(saving.owes_for_another_signal, SIGNALLED, then=saving.close_solved, minor=True),
        otherwise=branch(to=WORKING, then=saving.close_solved),
    )),
    row(STUCK, Ran, when=streaks.gets_on, then=(streaks.note_success, blocking.withdraw_question), to=UNBLOCK, label="other work succeeds"),
    row(ANY, Ran, when=streaks.has_succeeded, then=streaks.note_success),
    row(BLOCKED, Ran, when=streaks.has_failed, then=streaks.note_changes_before_failure, label="a call fails", minor=True, to=choice(
        POLL, branch(streaks.fails_differently, UNBLOCK, then=(*NOTE_FAILURE, blocking.withdraw_question), label="differently"), otherwise=FAILURE,
    )),
    row((*FREE, RESTORING, ASKING), Ran, when=streaks.has_failed, then=streaks.note_changes_before_failure, to=choice(POLL, otherwise=FAILURE)),

    # A reply to the agent's question comes before the signals: "try another way" is then the direction that was asked for.
    row(STUCK, UserMessage, when=blocking.answers, then=blocking.accept_reply, to=UNBLOCK, label="the user answers"),
    row((SIGNALLED, SAVED, RESTORING, GUARDED), UserMessage, when=blocking.answers, then=blocking.accept_reply),
    row(ASKING, UserMessage, to=BLOCKED, when=blocking.calls_a_halt, then=blocking.withdraw_question, minor=True),

    # The other three signals. A task that is held up for another reason stays so, and owes its save all the same.
    row(ANY, Usage, when=triggers.too_many_tokens, then=triggers.owe_a_save, because="reset.tokens"),
    row(ANY, AgentMessage, when=triggers.watches_wording, then=(step(triggers.owe_a_save, when=triggers.says_it_again, because="reset.repetition"), triggers.keep_message)),
    row(ANY, UserMessage, when=triggers.user_sees_circles, then=triggers.owe_a_save, because="reset.circling"),
    whenever((WORKING, SAVED, GUARDED), saving.unsaved, to=SIGNALLED, label="tokens, failures, repetition or circling"),
    row(ANY, UserMessage, when=triggers.complains, then=(step(triggers.note_only, when=triggers.complains_again, because="reset.circling"), triggers.keep_complaint, NEWS)),
    row(SIGNALLED, UserMessage, when=expiry.user_moves_on, then=(NEWS, expiry.withdraw_signal), to=UNBLOCK, label="the user moves on", minor=True),
    row(ANY, UserMessage, when=blocking.gives_news, then=blocking.start_afresh),

    # Saving
    gate("reset.save-first", MAY_OWE, Call, denies=triggers.works_unsaved),
    gate("reset.progress", WORKING, ProgressWrite, denies=saving.from_subagent, always=True),
    gate("reset.progress", ANY, ProgressWrite, denies=saving.incomplete),
    row((*FREE, *STUCK), ProgressWrite, to=SAVED, then=saving.save),
    row(RESTORING, ProgressWrite, then=saving.save),
    *(row(MAY_OWE, event, to=SAVED, when=saving.unsaved, then=saving.autosave, because="reset.autosave", label="autosave") for event in (Compacting, SessionEnd)),
    *(row(RESTORING, event, when=saving.unsaved, then=saving.autosave, because="reset.autosave") for event in (Compacting, SessionEnd)),

    # Restoring
    *(row(states, event, when=restoring.has_history, to=to, label="a new context") for states, to in LOOK_BACK.items() for event in (ContextCleared, TookUpTask)),
    row(WORKING, TookUpTask, when=restoring.has_file_from_elsewhere, then=(restoring.take_in_file, *READ_BACK), to=BRIEF_ON_SAVED, label="a file from elsewhere", minor=True),
    row(WORKING, TookUpTask, then=restoring.say_what_stands),
    row(ANY, NoSuchLine, then=restoring.resume_by_file),
    gate("reset.restore-first", (SAVED, RESTORING), Call, denies=restoring.skips_restore),
    gate("reset.restore-first", ANY, ProgressRestore, denies=restoring.finds_no_file, always=True),
    gate("reset.restore-first", ANY, ProgressRestore, denies=restoring.says_no_difference),
    row(ANY, ProgressRestore, then=restoring.declare_restored, to=choice((saving.unsaved, SIGNALLED), (restoring.excludes_nothing, WORKING), otherwise=GUARDED)),

    # E010, and the ways on from it
    gate(E010, ANY, Call, denies=nearness.repeats_a_failure),
    row(FREE, Refused, to=BLOCKED, when=blocking.by_e010, label="E010"),
    gate("reset.difference", ANY, DifferenceDeclare, denies=blocking.is_no_difference),
    row(STUCK, DifferenceDeclare, then=blocking.accept_difference, to=UNBLOCK),
    row((*FREE, RESTORING), DifferenceDeclare, then=blocking.accept_difference),
    row(STUCK, AskUser, to=ASKING, then=blocking.show_what_failed, because="reset.ask-user", label="ask_user"),
    row((SIGNALLED, SAVED, RESTORING, GUARDED, *STUCK), Remind, when=blocking.still_unanswered, then=blocking.ask_again),

    # Closing
    gate("reset.progress", ANY, ProgressClose, denies=saving.nothing_to_close, always=True),
    gate("reset.progress", ANY, ProgressClose, denies=saving.gives_no_reason),
    gate(E010, ANY, ProgressClose, asks=saving.still_failing),
    row(ANY, ProgressClose, to=WORKING, then=saving.close),
    row(ANY, WorkEnded, to=WORKING, then=saving.close),
)
# fmt: on

RULES = (
    Rule("reset.tokens", "A large context signals a reset.", LOOPS, binding=True),
    Rule("reset.failures", "The same failure, again and again, signals a reset.", LOOPS, binding=True),
    Rule("reset.repetition", "A message much like the one before signals a reset.", LOOPS, binding=True),
    Rule("reset.circling", "The user's word that the work goes in circles signals a reset.", LOOPS, binding=True),
    Rule("reset.save-first", "After a signal, only reading is allowed until PROGRESS is written.", LOOPS),
    Rule("reset.progress", "PROGRESS needs every section, and a hypothesis that is not excluded.", LOOPS),
    Rule("reset.autosave", "An unsaved signal is saved to PROGRESS before the context is lost.", LOOPS, binding=True),
    Rule("reset.restore-first", "After a reset, work waits for a declaration of what differs.", LOOPS, binding=True),
    Rule(E010, "An attempt near a failed one needs a declared difference.", LOOPS, "E010_repeatedFailurePattern"),
    Rule("reset.difference", "A declared difference is concrete and new, and permits one attempt.", LOOPS),
    Rule("reset.ask-user", "A blocked agent's question comes with what has been ruled out.", LOOPS),
)

RESET = Protocol(
    "reset",
    (Machine("reset", CHART, Reset(), home),),
    RULES,
    (ProgressWrite, ProgressRestore, DifferenceDeclare, ProgressClose),
    messages.TEACHING,
    settings=ResetSettings,
    profiles=PROFILES,
    records=(
        RecordKind(
            "reset", Lifetime.TASK, in_use=lambda stored, task: (stored.get(task_key(task), Reset) or Reset()).note
        ),
        *(RecordKind(name, Lifetime.TASK) for name in ("tried", "failed", "excluded", "declared", "trail")),
        *(RecordKind(name, Lifetime.WORKSPACE) for name in ("progress", "taken-in")),
    ),
    status=add_status,
)
