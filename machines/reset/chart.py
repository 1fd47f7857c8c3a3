"""The context reset, as a table: working → signalled → saved → restoring → guarded, with blocked and asking."""

from batonpass.engine.chart import Chart, Guard, Row, gate, row
from batonpass.engine.events import Refused
from batonpass.engine.machine import Machine
from batonpass.engine.verdicts import Rule
from batonpass.machines.events import AgentMessage, Call, Compacting, SessionEnd, Usage, UserMessage
from batonpass.machines.reset import (
    blocking,
    messages,
    nearness,
    restoring,
    resuming,
    saving,
    streaks,
    triggers,
    undoing,
)
from batonpass.machines.reset.actions import DifferenceDeclare, ProgressClose, ProgressRestore, ProgressWrite
from batonpass.machines.reset.cues import (
    Archived,
    Brought,
    FailedAgain,
    Forgotten,
    Reopened,
    Repeated,
    Restored,
    Solved,
    Unblocked,
)
from batonpass.machines.reset.state import Reset, State, home
from batonpass.machines.reset.status import add_status
from batonpass.machines.rulebook import LOOPS, Protocol
from batonpass.machines.session.actions import AskUser
from batonpass.machines.signals import ContextCleared, NoSuchLine, Ran, Remind, TookUpTask, WorkEnded

WORKING, SIGNALLED, SAVED, RESTORING, GUARDED, BLOCKED, ASKING = ANY = tuple(State)
FREE = (WORKING, SIGNALLED, SAVED, GUARDED)
STUCK = (BLOCKED, ASKING)
MAY_OWE = (SIGNALLED, *STUCK)
ON_FILE = (SAVED, RESTORING, GUARDED, *STUCK)
ENGAGED = (SIGNALLED, *ON_FILE)
E010 = "reset.repeated-failure"


def signal(rule: str, event: type, when: Guard[Reset]) -> tuple[Row[Reset], ...]:
    """A task that is held up for another reason stays so, and owes its save all the same."""
    return (
        row(FREE, event, to=SIGNALLED, when=when, then=triggers.owe_a_save, because=rule),
        row((RESTORING, *STUCK), event, when=when, then=triggers.owe_a_save, because=rule),
    )


def autosave(event: type) -> tuple[Row[Reset], ...]:
    return (
        row(MAY_OWE, event, to=SAVED, when=saving.unsaved, then=saving.autosave, because="reset.autosave"),
        row(RESTORING, event, when=saving.unsaved, then=saving.autosave, because="reset.autosave"),
    )


CHART: Chart[Reset] = Chart(
    State,
    # Watching
    row(ANY, Call, when=undoing.may_be_undone_later, then=undoing.note_old_content),
    row(ANY, Ran, when=streaks.has_succeeded, then=streaks.note_success),
    row(ANY, Ran, when=streaks.has_failed, then=streaks.note_failure),
    row(ANY, AgentMessage, when=triggers.watches_wording, then=triggers.compare_with_last),
    # A reply to the predicament comes before the signals: "try another way" is then the direction that was asked for.
    row(ENGAGED, UserMessage, when=blocking.answers, then=blocking.accept_reply),
    row(ASKING, UserMessage, to=BLOCKED, when=blocking.calls_a_halt, then=blocking.withdraw_question),
    # The four signals
    *signal("reset.tokens", Usage, triggers.too_many_tokens),
    *signal("reset.failures", FailedAgain, triggers.too_many_failures),
    *signal("reset.repetition", Repeated, triggers.says_it_again),
    *signal("reset.circling", UserMessage, triggers.user_sees_circles),
    row(ANY, UserMessage, when=blocking.gives_news, then=blocking.start_afresh),
    # Saving
    gate("reset.save-first", MAY_OWE, Call, denies=triggers.works_unsaved),
    gate("reset.progress", WORKING, ProgressWrite, denies=saving.from_subagent, always=True),
    gate("reset.progress", ANY, ProgressWrite, denies=saving.incomplete),
    row((*FREE, *STUCK), ProgressWrite, to=SAVED, then=saving.save),
    row(RESTORING, ProgressWrite, then=saving.save),
    *autosave(Compacting),
    *autosave(SessionEnd),
    # Restoring
    row(ENGAGED, ContextCleared, when=restoring.has_history, then=restoring.look_back),
    row(ENGAGED, TookUpTask, when=restoring.has_history, then=restoring.look_back),
    row(WORKING, TookUpTask, then=resuming.look_for_file),
    row(WORKING, Brought, to=SAVED, then=resuming.read_brought),
    row(ANY, NoSuchLine, then=resuming.resume_by_file),
    row(MAY_OWE, Forgotten, to=SAVED, when=saving.unsaved, then=restoring.save_late, because="reset.autosave"),
    row(SIGNALLED, Forgotten, to=SAVED, when=restoring.has_note, then=restoring.read_back),
    row(SIGNALLED, Forgotten, to=WORKING, then=restoring.drop_signals),
    row(ON_FILE, Forgotten, when=restoring.has_note, then=restoring.read_back),
    row(STUCK, Forgotten, then=restoring.drop_signals),
    row(ON_FILE, Reopened, to=RESTORING, when=restoring.needs_briefing, because="reset.restore-first"),
    gate("reset.restore-first", (SAVED, RESTORING), Call, denies=restoring.skips_restore),
    gate("reset.restore-first", ANY, ProgressRestore, denies=restoring.finds_no_file, always=True),
    gate("reset.restore-first", ANY, ProgressRestore, denies=restoring.says_no_difference),
    row(ANY, ProgressRestore, then=restoring.take_up_task),
    row((RESTORING, *MAY_OWE), Restored, to=SIGNALLED, when=saving.unsaved, then=restoring.declare_restored),
    row(ANY, Restored, to=WORKING, when=restoring.excludes_nothing, then=restoring.declare_restored),
    row(ANY, Restored, to=GUARDED, then=restoring.declare_restored),
    # E010, and the ways on from it
    gate(E010, ANY, Call, denies=nearness.repeats_a_failure),
    row(FREE, Refused, to=BLOCKED, when=blocking.by_e010),
    gate("reset.difference", ANY, DifferenceDeclare, denies=blocking.is_no_difference),
    row(ANY, DifferenceDeclare, then=blocking.accept_difference),
    row(STUCK, AskUser, to=ASKING, then=blocking.show_predicament, because="reset.ask-user"),
    row(ENGAGED, Remind, when=blocking.still_unanswered, then=blocking.ask_again),
    row(STUCK, Unblocked, to=SIGNALLED, when=saving.unsaved, then=blocking.withdraw_question),
    row(STUCK, Unblocked, to=GUARDED, when=blocking.was_guarded, then=blocking.withdraw_question),
    row(STUCK, Unblocked, to=SAVED, when=restoring.has_note, then=blocking.withdraw_question),
    row(STUCK, Unblocked, to=WORKING, then=blocking.withdraw_question),
    # Closing
    row(MAY_OWE, Solved, to=SIGNALLED, when=saving.owes_for_another_signal, then=saving.close_solved),
    row(ANY, Solved, to=WORKING, then=saving.close_solved),
    gate("reset.progress", ANY, ProgressClose, denies=saving.nothing_to_close, always=True),
    gate("reset.progress", ANY, ProgressClose, denies=saving.gives_no_reason),
    gate(E010, ANY, ProgressClose, asks=saving.still_failing),
    row(ANY, ProgressClose, to=WORKING, then=saving.close),
    row(ANY, WorkEnded, to=WORKING, then=saving.close),
    row(ON_FILE, Archived, to=WORKING, then=saving.close),
)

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
    status=add_status,
)
