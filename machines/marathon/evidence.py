"""What the engine saw pass and fail since the last write, and whether that closes a batch."""

from attrs import evolve

from batonpass.analysis import commands
from batonpass.engine.text import Text, joined, listed
from batonpass.machines.coupling import Ran
from batonpass.machines.events import Call
from batonpass.machines.facts import missing
from batonpass.machines.marathon import messages, survey, touched
from batonpass.machines.marathon.actions import BatchDone
from batonpass.machines.marathon.state import Evidence, Marathon
from batonpass.machines.turn import Turn

MAX_FAILING = 20


def note_result(marathon: Marathon, ran: Ran, turn: Turn) -> Marathon:
    call, evidence, passed = ran.call, marathon.evidence, marathon.passed
    fresh = ran.began >= evidence.wrote_at
    written = touched.written_by(call, turn) if ran.result.ok or call.tool == "shell" else []
    if written:
        touched.after_write(call, turn)
        evidence = Evidence(turn.session.step)
        if any(turn.place.overlap(scope, path) for scope in marathon.scope for path in written):
            passed = {}
    if not ran.result.status_known and _is_a_check(marathon, call, turn):
        turn.tell_agent(messages.STATUS_UNKNOWN)
    if fresh and ran.result.passed:
        evidence, passed = _after_success(marathon, evidence, passed, call, bool(written), turn)
    elif ran.failed and call.tool == "shell":
        evidence, passed = _after_failure(marathon, evidence, passed, call, turn)
    if (evidence, passed) != (marathon.evidence, marathon.passed):
        marathon = evolve(marathon, evidence=evidence, passed=passed)
    return marathon


def call_failed(_: Marathon, ran: Ran, __: Turn) -> bool:
    return ran.failed


def _check_of(marathon: Marathon) -> str:
    return marathon.batches_left[0].check if marathon.batches_left else ""


def _passes(call: Call, command: str, turn: Turn) -> bool:
    return commands.proves(call, command, turn.place, anywhere=True)


def _tries(call: Call, command: str, turn: Turn) -> bool:
    return commands.includes(call, command, turn.place, anywhere=True)


def _is_a_check(marathon: Marathon, call: Call, turn: Turn) -> bool:
    named = (_check_of(marathon), *(item.command for item in marathon.contract.acceptance))
    return any(_tries(call, command, turn) for command in named if command)


def _after_success(
    marathon: Marathon, evidence: Evidence, passed: dict[str, str], call: Call, wrote: bool, turn: Turn
) -> tuple[Evidence, dict[str, str]]:
    acceptance = (item.command for item in marathon.contract.acceptance)
    accepted = [command for command in acceptance if command and _passes(call, command, turn)]
    if accepted:
        passed = passed | dict.fromkeys(accepted, survey.scope_digest(marathon, turn))
    check = _check_of(marathon)
    # `pytest > log` writes, but only its own output.
    ran_only = bool(accepted) or not wrote or (call.command.runs and len(call.command.parts) == 1)
    checks = _passes(call, check, turn) if check else ran_only
    identity = commands.identity(call.command)
    failing = {
        other: label
        for other, label in evidence.failing.items()
        if not commands.proves(call, label, turn.place) and not (other == identity and _all_proven(call))
    }
    return Evidence(evidence.wrote_at, evidence.checked or checks, failing), passed


def _all_proven(call: Call) -> bool:
    return all(part.proven for part in call.command.parts)


def _after_failure(
    marathon: Marathon, evidence: Evidence, passed: dict[str, str], call: Call, turn: Turn
) -> tuple[Evidence, dict[str, str]]:
    check = _check_of(marathon)
    checked = evidence.checked and not (check and _tries(call, check, turn))
    failing = dict([*evidence.failing.items(), (commands.identity(call.command), call.label)][-MAX_FAILING:])
    passed = {command: seen for command, seen in passed.items() if not _tries(call, command, turn)}
    return Evidence(evidence.wrote_at, checked, failing), passed


def lacks_evidence(marathon: Marathon, report: BatchDone, turn: Turn) -> Text | None:
    given = {"done": report.done.strip(), "evidence": report.evidence.strip(), "artifacts": report.artifacts}
    faults = [messages.BLANK_FIELD.of(field=name) for name, value in given.items() if not value]
    if absent := missing(turn, report.artifacts):
        faults.append(messages.MISSING.of(paths=listed(absent)))
    if not marathon.evidence.checked:
        check = _check_of(marathon)
        faults.append(messages.CHECK_NOT_PASSED.of(check=check) if check else messages.UNCHECKED)
    if marathon.evidence.failing and not report.failing.strip():
        faults.append(messages.STILL_FAILING.of(commands=listed(marathon.evidence.failing.values())))
    return messages.NO_EVIDENCE.of(faults=joined(faults, " ")) if faults else None
