"""The two ends of a marathon: through the gates, or by the user's word."""

from collections.abc import Collection, Iterator

from batonpass.analysis.intent import Control
from batonpass.analysis.secrets import excerpt
from batonpass.engine.text import Text, joined, listed
from batonpass.formats import cards
from batonpass.formats.quoting import printable
from batonpass.machines.coupling import WorkEnded
from batonpass.machines.events import UserMessage
from batonpass.machines.facts import missing, unknown
from batonpass.machines.marathon import (
    constraints,
    logbook,
    messages,
    passes,
    review,
    rollback,
    survey,
    touched,
    unseen,
)
from batonpass.machines.marathon.actions import Finish
from batonpass.machines.marathon.closing import passes_of
from batonpass.machines.marathon.state import Marathon, Seen
from batonpass.machines.records import Ending
from batonpass.machines.session import lines, remarks
from batonpass.machines.turn import Turn

REASON_CHARS = 600


def _accepted(marathon: Marathon, turn: Turn) -> dict[str, list[Seen] | Text]:
    """For each acceptance command, the runs by which it has passed, or why it has not."""

    def holds(seen: Seen) -> bool:
        return seen.scope == survey.digests(marathon, turn).files

    named = (item.command for item in marathon.contract.acceptance if item.command)
    return {command: passes_of(command, marathon, holds, turn) for command in named}


def _failing(marathon: Marathon, turn: Turn) -> dict[str, Seen]:
    """The acceptance commands that were seen to fail on the files as they are now."""
    return {
        command: seen
        for command, found in _accepted(marathon, turn).items()
        if isinstance(found, Text)
        for seen in passes.failures_of(command, marathon, turn)
        if seen.scope == survey.digests(marathon, turn).files
    }


def ask_to_verify(marathon: Marathon, _: object, turn: Turn) -> None:
    due = [command for command, found in _accepted(marathon, turn).items() if isinstance(found, Text)]
    turn.tell_agent(messages.VERIFY.of(commands=listed(due)) if due else messages.VERIFIED)
    if due and _failing(marathon, turn):
        turn.tell_agent(messages.IF_IT_CANNOT_PASS)


def _unmet(marathon: Marathon, evidence: str, turn: Turn, excused: Collection[str] = ()) -> list[Text]:
    faults, acceptance = [], marathon.contract.acceptance
    if absent := missing(turn, marathon.archive.artifacts):
        faults.append(messages.GATE_ARTIFACTS.of(paths=listed(absent)))
    accepted = _accepted(marathon, turn)
    unpassed = {command: cause for command, cause in accepted.items() if isinstance(cause, Text)}
    faults += (
        messages.GATE_ACCEPTANCE.of(command=command, cause=cause)
        for command, cause in unpassed.items()
        if command not in excused
    )
    claims = [item.text for item in acceptance if not item.command]
    if claims and not evidence.strip():
        faults.append(messages.GATE_CLAIMS.of(items=listed(claims)))
    elif not (marathon.archive.evidence or len(accepted) > len(unpassed) or evidence.strip()):
        faults.append(messages.GATE_EVIDENCE)
    return faults


def gates_unmet(marathon: Marathon, finish: Finish, turn: Turn) -> Text | None:
    failing, admitted = _failing(marathon, turn), finish.unmet.strip()
    faults = _unmet(marathon, finish.evidence, turn, excused=failing if admitted else ())
    if not faults:
        return None
    # Also for one who has given up on a command that was not run as the card has it.
    stuck = failing or (admitted and any(isinstance(found, Text) for found in _accepted(marathon, turn).values()))
    return messages.GATES_FAILED.of(faults=joined([*faults, messages.IF_IT_CANNOT_PASS if stuck else ""], " "))


def gives_up_on_acceptance(marathon: Marathon, finish: Finish, turn: Turn) -> Text | None:
    """Only the user can let the work end with a command that fails."""
    failing = _failing(marathon, turn) if finish.unmet.strip() else {}
    failures = [
        messages.COMMAND_FAILS.of(command=printable(name), run=cards.run_shown(seen.run))
        for name, seen in failing.items()
    ]
    words = cards.quoted(excerpt(finish.unmet.strip(), REASON_CHARS))
    return messages.FINISH_FAILING.of(failures=listed(failures, len(failures)), words=words) if failures else None


def _strays(marathon: Marathon, turn: Turn) -> list[str]:
    """The user is not asked twice about one change."""
    paths = survey.strays(marathon, turn)
    approved = touched.as_approved(paths, turn)
    return [path for path in paths if path not in approved]


def strayed(marathon: Marathon, _: object, turn: Turn) -> Text | None:
    paths = _strays(marathon, turn)
    return messages.GATE_SCOPE.of(paths=listed(paths, 30)) if paths else None


def sum_up(marathon: Marathon, finish: Finish, turn: Turn) -> Marathon:
    # With the gates set to warn, the summary must not claim what was not seen.
    unmet = [messages.NOT_PASSED.of(gates=fault) for fault in _unmet(marathon, finish.evidence, turn)]
    unmet += [messages.SAYS_UNMET.of(words=cards.quoted(finish.unmet))] if finish.unmet.strip() else []
    unmet += unseen.concerns(marathon, turn)
    accepted = _accepted(marathon, turn)
    runs = {command: [each.run for each in seen] for command, seen in accepted.items() if not isinstance(seen, Text)}
    concerns, notes = (
        [text[turn.language] for text in texts]
        for texts in ((*unmet, *review.concerns(marathon, turn)), _notes(marathon, turn))
    )
    unchecked = unknown(turn, marathon.archive.artifacts)
    summary = cards.final_summary(
        marathon.archive, marathon.path, runs, finish.evidence, concerns, notes, turn.language, unchecked
    )
    logbook.note_finish(marathon, runs, finish.evidence, unmet, _notes(marathon, turn), turn)
    turn.tell_end(Ending.DONE, summary)
    turn.tell_agent(summary)
    turn.publish(marathon.path, None, read_back=marathon.read_back)
    turn.made_progress()
    touched.forget(turn)
    remarks.replace(turn, [])
    _end(marathon, turn)
    return Marathon(marathon.state)


def _notes(marathon: Marathon, turn: Turn) -> Iterator[Text]:
    """What was let through, and what could not be seen."""
    at_start = survey.taken(turn)
    if at_start is None or survey.changed(turn) is None:
        had_files_or_scripts = marathon.archive.artifacts or marathon.history.can_run
        if had_files_or_scripts and not turn.book.on_disk:
            yield messages.SCOPE_UNSURVEYED
        return
    if paths := _strays(marathon, turn):
        yield messages.STRAYS_ACCEPTED.of(paths=listed(paths))
    if patterns := constraints.uncompared(marathon, turn):
        yield messages.CONSTRAINTS_UNCOMPARED.of(paths=listed(patterns))
    if at_start.commit and not turn.place.within(marathon.scope, "."):
        yield messages.IGNORED_UNCOMPARED
    if elsewhere := marathon.history.unseen:
        yield messages.FINISHED_ELSEWHERE.of(batches=listed(f"B{number + 1}" for number in range(elsewhere)))


def call_off(marathon: Marathon, _: object, turn: Turn) -> None:
    turn.tell_both(messages.CALLED_OFF)
    turn.withdraw_question()
    if marathon.path:
        _end(marathon, turn)
    elif (line := turn.line) and not line.goal:
        lines.finish(turn)


def terminates(_: Marathon, message: UserMessage, __: Turn) -> bool:
    return message.intent.control is Control.TERMINATE


def terminates_started(marathon: Marathon, message: UserMessage, turn: Turn) -> bool:
    """It waits for a new card or a new confirmation, but has batches behind it."""
    return bool(marathon.path) and terminates(marathon, message, turn)


def terminate(marathon: Marathon, message: UserMessage, turn: Turn) -> None:
    finished = marathon.contract.batches[: marathon.archive.finished]
    names = [f"B{number} {batch.summary}" for number, batch in enumerate(finished, 1)]
    turn.tell_both(messages.TERMINATED.of(batches=listed(names)))
    if gates := [gate for gate in (*_unmet(marathon, "", turn), strayed(marathon, message, turn)) if gate]:
        turn.tell_user(messages.NOT_PASSED.of(gates=joined(gates, " ")))
    logbook.note_termination(marathon, turn)
    rollback.roll_back(marathon, turn)


def keep_only_the_archive(marathon: Marathon, _: object, turn: Turn) -> Marathon:
    _end(marathon, turn)
    return Marathon(marathon.state, marathon.archive, path=marathon.path)


def report_rollback(_: Marathon, outcome: touched.RolledBack, turn: Turn) -> None:
    logbook.note_rollback(outcome.restored, turn)
    rollback.report(outcome, turn)
    touched.forget(turn)


def _end(marathon: Marathon, turn: Turn) -> None:
    turn.durable = True
    turn.withdraw_question()
    survey.discard(marathon, turn)
    lines.finish(turn)
    turn.signal(WorkEnded())
