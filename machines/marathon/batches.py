"""Working through the batches: starts, allowances and reports."""

from attrs import evolve

from batonpass.engine.events import Asked
from batonpass.engine.text import Text, listed
from batonpass.engine.workspace import ABSENT
from batonpass.formats import cards
from batonpass.formats.contract import Batch
from batonpass.machines.coupling import Approved, MarathonState, Working
from batonpass.machines.events import Action, Call, Stop
from batonpass.machines.marathon import bounds, messages, survey, touched
from batonpass.machines.marathon.actions import BatchDone, Finish
from batonpass.machines.marathon.checkpoint import free_path
from batonpass.machines.marathon.state import SHOWN_AS, Evidence, Marathon, MarathonSettings
from batonpass.machines.session import leases
from batonpass.machines.session.disposable import FileTime
from batonpass.machines.turn import Turn

# Starting


def all_finished(marathon: Marathon, _: object, __: Turn) -> bool:
    return not marathon.batches_left


def has_batches_left(marathon: Marathon, _: object, __: Turn) -> bool:
    return bool(marathon.batches_left)


def settle_in(marathon: Marathon, _: object, turn: Turn) -> Marathon:
    """What every start and every going-on has in common."""
    if not marathon.began:
        marathon = evolve(marathon, began=turn.facts[FileTime()] or 0)
    if not marathon.path:
        marathon = evolve(marathon, path=free_path(marathon.archive, turn), batch_head=survey.head(turn))
        touched.forget(turn)
        survey.take(turn)
    elif survey.taken(turn) is None:
        survey.take(turn)
    goal = marathon.archive.request or marathon.contract.goal
    turn.update_line(
        lambda old: evolve(
            old, goal=goal, domains=marathon.scope, batch_calls=_allowance(marathon, turn), finished=False
        )
    )
    turn.signal(Working())
    return marathon


def go_on(_: Marathon, __: object, turn: Turn) -> None:
    leases.take(turn)
    turn.back_to_work()


def ask_to_verify(marathon: Marathon, _: object, turn: Turn) -> None:
    commands = (item.command for item in marathon.contract.acceptance if item.command)
    turn.tell_agent(messages.VERIFY.of(commands=listed(commands)))


def brief_on_batch(marathon: Marathon, _: object, turn: Turn) -> None:
    contract, batch = marathon.contract, marathon.batches_left[0]
    turn.tell_both(cards.batch_header(contract, marathon.number, turn.language))
    turn.tell_agent(
        cards.contract_summary(contract, turn.language),
        messages.BATCH_BRIEF.of(deliverable=deliverable_of(batch), check=batch.check or messages.ANY_CHECK),
    )


def deliverable_of(batch: Batch) -> str:
    """The published schema has none for an archive's current batch."""
    return batch.deliverable or batch.summary


# Calls


def _allowance(marathon: Marathon, turn: Turn) -> int:
    return marathon.contract.limits.calls_per_batch or turn.settings(MarathonSettings).calls_per_batch


def allowance_spent(marathon: Marathon, _: Call, turn: Turn) -> Text | None:
    most = _allowance(marathon, turn)
    if turn.subagent or turn.context.calls - marathon.calls_before < most:
        return None
    return messages.BATCH_LIMIT.of(calls=most, action=BatchDone.name if marathon.batches_left else Finish.name)


def asks_about_a_write(_: Marathon, asked: Asked, __: Turn) -> bool:
    return isinstance(asked.event, Call) and asked.event.changes


def keep_old_bytes(marathon: Marathon, asked: Asked, turn: Turn) -> None:
    """The host's own prompt may approve the call, and then we hear of it only afterwards."""
    if isinstance(asked.event, Call):
        touched.before_write(marathon, asked.event, turn)


def checkpoint_due(marathon: Marathon, _: Call, turn: Turn) -> bool:
    interval = marathon.contract.limits.checkpoint_calls or turn.settings(MarathonSettings).checkpoint_calls
    return not turn.subagent and turn.context.calls % interval == 0


def note_call(marathon: Marathon, call: Call, turn: Turn) -> Marathon:
    if spent := bounds.approval_for(marathon, call, turn):
        turn.approved = True
        marathon = evolve(marathon, approved_risks=tuple(item for item in marathon.approved_risks if item != spent))
    return _note_change(marathon, call, turn) if call.changes else marathon


def _note_change(marathon: Marathon, call: Call, turn: Turn) -> Marathon:
    if turn.envelope.event is not call:  # The host's own prompt approved it, and its result is here already.
        return bounds.widen_scope(marathon, Approved(call), turn)
    touched.before_write(marathon, call, turn)
    return evolve(marathon, evidence=Evidence(turn.session.step)) if touched.written_by(call, turn) else marathon


# Closing


def close_batch(marathon: Marathon, report: BatchDone, turn: Turn) -> Marathon:
    archive, number = marathon.archive, marathon.number
    turn.tell_both(
        cards.batch_report(marathon.contract, number, report.done, report.evidence, report.failing, turn.language)
    )
    kept = (path for path in archive.artifacts if not _was_removed(path, turn))
    artifacts = tuple(dict.fromkeys((*kept, *map(turn.place.locate, report.artifacts))))
    archive = evolve(archive, finished=number, artifacts=artifacts, evidence=(*archive.evidence, report.evidence))
    turn.made_progress()
    turn.context = evolve(turn.context, batches=turn.context.batches + 1)
    turn.durable = True
    touched.drop_old_bytes(turn, turn.session.line)
    return evolve(
        marathon,
        archive=archive,
        calls_before=turn.context.calls,
        evidence=Evidence(marathon.evidence.wrote_at),
        batch_head=survey.head(turn),
    )


def _was_removed(path: str, turn: Turn) -> bool:
    """A later batch may replace what an earlier one made."""
    touch = touched.touch_of(path, turn)
    return touch is not None and touch.seen == ABSENT and touch.before != ABSENT


def work_left(marathon: Marathon, _: Stop, __: Turn) -> Text:
    left = [f"B{number} {batch.summary}" for number, batch in enumerate(marathon.batches_left, marathon.number)]
    return messages.KEEP_GOING.of(left=listed(left) if left else messages.ONLY_GATES_LEFT)


def out_of_turn(marathon: Marathon, action: Action, turn: Turn) -> Text:
    steps = {
        **dict.fromkeys((MarathonState.RUNNING, MarathonState.COMPACTED), messages.STEP_BATCH),
        **dict.fromkeys(
            (MarathonState.IDLE, MarathonState.EXPLORING, MarathonState.DONE, MarathonState.STOPPED), messages.STEP_PLAN
        ),
        MarathonState.VERIFYING: messages.STEP_FINISH,
    }
    if turn.session.lost:
        return messages.MOVED_ON.of(line=turn.session.lost)
    step = steps.get(marathon.state, messages.STEP_WAIT)
    return messages.NOT_NOW.of(action=action.name, state=SHOWN_AS.get(marathon.state, marathon.state).value, step=step)
