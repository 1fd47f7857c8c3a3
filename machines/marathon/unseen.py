"""What batches closed without anybody having seen it. The summary says so, and is then no plain "Task complete"."""

from collections.abc import Iterator

from batonpass.analysis.checks.model import Kind, Outcome
from batonpass.engine.text import Text, listed
from batonpass.engine.values import evolve
from batonpass.machines.facts import unknown
from batonpass.machines.marathon import closing, constraints, deliverables, messages, survey
from batonpass.machines.marathon.actions import BatchDone
from batonpass.machines.marathon.state import History, Marathon
from batonpass.machines.turn import Turn

MAX_KEPT = 50

UNCHECKED = Text(
    "deliverables were not checked, since the files could not be seen: {paths}",
    "看不到文件，所以没有检查这些产出：{paths}",
)
UNDELIVERED = Text(
    "promised, not checked when its batch closed, and not there now: {paths}",
    "承诺过、批次结束时没能检查、现在也不存在：{paths}",
)
UNGUARDED = Text(
    "constraints were not checked, since the files could not be compared: {paths}",
    "无法比较文件，所以没有检查这些约束：{paths}",
)
NO_CHANGE = Text(
    "batches in which no call was seen to change anything: {batches}", "没有看到任何调用做出改动的批次：{batches}"
)
NOT_DONE = Text("a change was tried, and not seen to succeed: {call}", "尝试过一项改动，但没有看到它成功：{call}")


def note_batch(marathon: Marathon, report: BatchDone, turn: Turn) -> History:
    history, evidence = marathon.history, marathon.evidence
    unchecked = dict.fromkeys((*history.unchecked, *unknown(turn, deliverables.promised(marathon, turn))))
    done = {each.run.check for each in evidence.calls if each.succeeded}
    tried = (*history.not_done, *(each.run for each in evidence.calls if each.acts))
    history = evolve(
        history,
        unchecked=tuple(unchecked)[:MAX_KEPT],
        not_done=tuple({run.check: run for run in tried if run.check not in done}.values())[:MAX_KEPT],
        wrote_code=history.wrote_code or (evidence.wrote_code and survey.changed(turn) is None),
    )
    if closing.makes_no_file(marathon, report, turn):
        acted = any(each.acts and each.succeeded for each in evidence.calls)
        return history if acted else evolve(history, only_looked=(*history.only_looked, marathon.number))
    idle = closing.changed_nothing(marathon, report, turn)
    return evolve(history, idle=(*history.idle, marathon.number)) if idle else history


def concerns(marathon: Marathon, turn: Turn) -> Iterator[Text]:
    history, compared = marathon.history, survey.changed(turn) is not None
    if paths := unknown(turn, (*marathon.archive.artifacts, *history.unchecked)):
        yield UNCHECKED.of(paths=listed(dict.fromkeys(map(turn.place.locate, paths))))
    if gone := closing.not_there(history.unchecked, marathon.archive.artifacts, turn):
        yield UNDELIVERED.of(paths=listed(gone))
    if not compared and turn.book.on_disk:
        yield messages.SCOPE_UNSURVEYED  # It should have been possible. Without any access, this is only a note.
    elif not compared and (patterns := constraints.uncompared(marathon, turn)):
        yield UNGUARDED.of(paths=listed(patterns))
    runs = (each.run for each in marathon.evidence.seen if each.run.check.kind is not Kind.OTHER)
    if history.wrote_code and not compared and not any(run.outcome is Outcome.PASSED for run in runs):
        yield messages.LOOK_NEVER_RUN
    batches = enumerate(marathon.contract.batches, 1)
    if looked := [f"B{number} {batch.summary}" for number, batch in batches if number in history.only_looked]:
        yield NO_CHANGE.of(batches=listed(looked))
    yield from (NOT_DONE.of(call=run.command) for run in history.not_done)
