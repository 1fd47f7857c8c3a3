"""The two ends of a marathon: through the gates, or by the user's word."""

from attrs import evolve

from batonpass.analysis.intent import Control
from batonpass.engine.text import Text, joined, listed
from batonpass.formats import cards
from batonpass.machines.coupling import WorkEnded
from batonpass.machines.events import UserMessage
from batonpass.machines.facts import missing
from batonpass.machines.marathon import messages, rollback, survey, touched
from batonpass.machines.marathon.actions import Finish
from batonpass.machines.marathon.state import Marathon
from batonpass.machines.session import lines
from batonpass.machines.turn import Turn


def _not_passed(marathon: Marathon, turn: Turn) -> list[str]:
    scope, acceptance = survey.scope_digest(marathon, turn), marathon.contract.acceptance
    return [item.command for item in acceptance if item.command and marathon.passed.get(item.command) != scope]


def _unmet(marathon: Marathon, evidence: str, turn: Turn) -> list[Text]:
    faults, acceptance = [], marathon.contract.acceptance
    if absent := missing(turn, marathon.archive.artifacts):
        faults.append(messages.GATE_ARTIFACTS.of(paths=listed(absent)))
    if stale := _not_passed(marathon, turn):
        faults.append(messages.GATE_ACCEPTANCE.of(commands=listed(stale)))
    claims = [item.text for item in acceptance if not item.command]
    if claims and not evidence.strip():
        faults.append(messages.GATE_CLAIMS.of(items=listed(claims)))
    elif not (marathon.archive.evidence or marathon.passed or evidence.strip()):
        faults.append(messages.GATE_EVIDENCE)
    return faults


def gates_unmet(marathon: Marathon, finish: Finish, turn: Turn) -> Text | None:
    faults = _unmet(marathon, finish.evidence, turn)
    return messages.GATES_FAILED.of(faults=joined(faults, " ")) if faults else None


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
    notes: list[Text] = [messages.NOT_PASSED.of(gates=fault) for fault in _unmet(marathon, finish.evidence, turn)]
    if survey.changed(turn) is None:
        notes.append(messages.SCOPE_UNSURVEYED)
    elif paths := _strays(marathon, turn):
        notes.append(messages.STRAYS_ACCEPTED.of(paths=listed(paths)))
    language, contract, unseen = turn.language, marathon.contract, _not_passed(marathon, turn)
    acceptance = tuple(evolve(item, command="") if item.command in unseen else item for item in contract.acceptance)
    archive = marathon.with_contract(evolve(contract, acceptance=acceptance)).archive
    summary = cards.final_summary(archive, marathon.path, [note[language] for note in notes], language)
    turn.notify(summary)
    turn.tell_agent(summary)
    turn.publish(marathon.path, None, read_back=marathon.read_back)
    turn.made_progress()
    touched.forget(turn)
    _end(marathon, turn)
    return Marathon(marathon.state)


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
    rollback.roll_back(marathon, turn)


def keep_only_the_archive(marathon: Marathon, _: object, turn: Turn) -> Marathon:
    _end(marathon, turn)
    return Marathon(marathon.state, marathon.archive, path=marathon.path)


def report_rollback(_: Marathon, outcome: touched.RolledBack, turn: Turn) -> None:
    rollback.report(outcome, turn)
    touched.forget(turn)


def _end(marathon: Marathon, turn: Turn) -> None:
    turn.durable = True
    turn.withdraw_question()
    survey.discard(marathon, turn)
    lines.finish(turn)
    turn.signal(WorkEnded())
