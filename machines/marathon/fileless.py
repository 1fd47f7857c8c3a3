"""Work that makes no file. Its evidence is the results of its calls, and of the tools that the card names as checks."""

import re

from batonpass.analysis.checks.model import Check, Doubt, Kind, Outcome, Run
from batonpass.analysis.checks.spelling import cannot_fail
from batonpass.engine.text import Text
from batonpass.engine.values import evolve
from batonpass.machines.coupling import Ran
from batonpass.machines.events import Call
from batonpass.machines.marathon import deliverables, passes
from batonpass.machines.marathon.state import Called, Evidence, Marathon
from batonpass.machines.turn import Turn

MAX_CALLS = 8

NOTHING_SEEN = Text(
    "This batch names no artifact, and no call of it was seen to succeed: do its work, or look its result up.",
    "本批次没有列出产出，也没有看到任何调用成功：请完成这项工作，或查询它的结果。",
)
LEAVE_EMPTY = Text("If this batch makes no file, leave artifacts empty.", "如果本批次不产生文件，请把 artifacts 留空。")
OTHER_ARGUMENTS = Text(
    "This call does not count as `{command}`: its arguments differ from the card's.",
    "这次调用不算 `{command}`：它的参数与方案卡上的不同。",
)


def may_be(marathon: Marathon, turn: Turn) -> bool:
    """The present batch has promised no file, and no call of it has written one."""
    return bool(marathon.batches_left) and not (marathon.evidence.written or deliverables.promised(marathon, turn))


def acts_elsewhere(call: Call) -> bool:
    """It changes something that is no file, as a refund or an UPDATE does."""
    return call.changes and not call.writes and (call.tool == "other" or bool(call.command.risks))


def note_result(marathon: Marathon, ran: Ran, turn: Turn, *, shows_content: bool) -> Evidence:
    call, evidence = ran.call, marathon.evidence
    acts = acts_elsewhere(call)
    if acts:
        evidence = _after_change(marathon, call, turn)
    could_fail = call.tool != "shell" or ((call.command.runs or shows_content) and not cannot_fail(call.command))
    looked = ran.result.passed and could_fail and not (ran.checks or call.changes)
    if not ((acts or looked) and may_be(marathon, turn)):
        return evidence
    new = Called(_run_of(ran, call.key), acts)
    calls = [old for old in evidence.calls if old.run.check != new.run.check]
    if len(calls) >= MAX_CALLS:
        # A failure is worth more than a change, and a change more than a look. One that succeeded is always kept.
        sound = [old for old in calls if old.succeeded]
        spare = calls if len(sound) > 1 or new.succeeded else [old for old in calls if old not in sound]
        calls.remove(min(spare, key=lambda old: (not old.succeeded, old.acts)))
    return evolve(evidence, calls=(*calls, new))


def _after_change(marathon: Marathon, call: Call, turn: Turn) -> Evidence:
    """What was checked before may no longer hold. A test of files does, and so does a change that was made."""
    evidence = marathon.evidence
    has_files = bool(evidence.written or marathon.archive.artifacts)
    seen = tuple(
        each
        if each.acts or (has_files and (call.tool != "other" or each.run.check.kind is not Kind.OTHER))
        else evolve(each, fresh=False, scope="")
        for each in evidence.seen
    )
    return evolve(evidence, seen=seen, wrote_at=evidence.wrote_at if has_files else turn.session.step)


def as_named(commands: list[str], ran: Ran, turn: Turn) -> list[Run]:
    """The runs of those commands that name this tool, such as `count_rows` or `lookup {"order": 7}`."""
    call, runs = ran.call, []
    for command in commands if call.tool == "other" and not ran.result.interrupted else ():
        if re.split(r"[\s({]", command.strip(), maxsplit=1)[0] != call.name:
            continue
        if command.strip() == call.name and ran.checks and passes.known_checks(command, turn):
            continue  # It is read as a script of that name.
        if _terms(command) <= _terms(call.label):  # The call may need an argument that the card could not know.
            runs.append(_run_of(ran, command))
        elif turn.first_time("other arguments", command):
            turn.tell_agent(OTHER_ARGUMENTS.of(command=command))
    return runs


def _terms(text: str) -> set[object]:
    """Its words, and each name with the start of its value."""
    return {*re.findall(r"\w+", text.lower()), *re.findall(r"(\w+)[\"']?\s*[:=]\W*(\w+)", text.lower())}


def _run_of(ran: Ran, name: str) -> Run:
    check, label, result = Check(Kind.OTHER, name), ran.call.label, ran.result
    counts = ran.checks[0].counts if len(ran.checks) == 1 else None
    if not result.ok:
        return Run(check, label, Outcome.FAILED, counts, fault_found=ran.failed)
    if not result.passed:
        return Run(check, label, Outcome.UNKNOWN, doubt=Doubt.STATUS)
    ran_nothing = any(run.outcome is Outcome.NOTHING for run in ran.checks)
    return Run(check, label, Outcome.NOTHING if ran_nothing else Outcome.PASSED, counts)


def shown(evidence: Evidence) -> list[Run]:
    """For the batch's report: what it changed or failed to, and its last looks."""
    looks = [each for each in evidence.calls if not each.acts][-3:]
    known = (each for each in evidence.calls if each.run.outcome is not Outcome.UNKNOWN)
    return [each.run for each in known if each.acts or each in looks]
