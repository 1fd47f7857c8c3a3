"""Working through the batches: starts, allowances and reports."""

from batonpass.analysis.checks.weakening import is_test_file
from batonpass.analysis.secrets import excerpt, mask_secrets
from batonpass.engine.events import Asked, Refused
from batonpass.engine.text import Text, listed
from batonpass.engine.values import evolve
from batonpass.formats import cards
from batonpass.formats.contract import Batch
from batonpass.machines.coupling import Approved, MarathonState, Working
from batonpass.machines.events import Action, Call, Stop
from batonpass.machines.facts import missing
from batonpass.machines.marathon import (
    bounds,
    budget,
    closing,
    constraints,
    evidence,
    fileless,
    logbook,
    messages,
    review,
    sizes,
    survey,
    touched,
    unseen,
)
from batonpass.machines.marathon.actions import BatchDone, Finish
from batonpass.machines.marathon.checkpoint import free_path
from batonpass.machines.marathon.state import SHOWN_AS, Evidence, Marathon, MarathonSettings
from batonpass.machines.session import leases
from batonpass.machines.session.disposable import FileTime
from batonpass.machines.turn import Turn

REASON_CHARS = 300

# Starting


def all_finished(marathon: Marathon, _: object, __: Turn) -> bool:
    return not marathon.batches_left


def has_batches_left(marathon: Marathon, _: object, __: Turn) -> bool:
    return bool(marathon.batches_left)


def settle_in(marathon: Marathon, _: object, turn: Turn) -> Marathon:
    """What every start and every going-on has in common."""
    logbook.note_start(marathon, turn)
    if not marathon.began:
        marathon = evolve(marathon, began=turn.facts[FileTime()] or 0)
    if not marathon.path:
        marathon = evolve(marathon, path=free_path(marathon.archive, turn), batch_head=survey.head(turn))
        touched.forget(turn)
        budget.begin(turn)
        marathon = _take_survey(marathon, turn)
    elif survey.taken(turn) is None:
        marathon = _take_survey(marathon, turn)
    constraints.watch(marathon, turn)
    goal = marathon.archive.request or marathon.contract.goal
    turn.update_line(
        lambda old: evolve(
            old, goal=goal, domains=marathon.scope, batch_calls=_allowance(marathon, turn), finished=False
        )
    )
    turn.signal(Working())
    return review.with_promises(marathon)


def _take_survey(marathon: Marathon, turn: Turn) -> Marathon:
    survey.take(turn)
    review.keep_originals(marathon, turn)
    sizes.keep_old_lines(marathon, turn)
    return evolve(marathon, batch_began=None)


def go_on(_: Marathon, __: object, turn: Turn) -> None:
    leases.take(turn)
    turn.back_to_work()
    turn.work_goes_on()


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


def allowance_spent(marathon: Marathon, _: object, turn: Turn) -> Text | None:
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


def strays_with_a_new_file(marathon: Marathon, held: Asked | Refused, turn: Turn) -> bool:
    call = held.event
    paths = bounds.outside_scope(marathon, call, turn) if isinstance(call, Call) and not call.command.risks else []
    return bool(paths and turn.place.temp and missing(turn, tuple(paths)))


def say_where_scratch_goes(_: Marathon, __: object, turn: Turn) -> None:
    turn.tell_agent(messages.SCRATCH.of(folder=turn.place.temp[0]))


def checkpoint_due(marathon: Marathon, _: Call, turn: Turn) -> bool:
    interval = marathon.contract.limits.checkpoint_calls or turn.settings(MarathonSettings).checkpoint_calls
    return not turn.subagent and turn.context.calls % interval == 0


def note_call(marathon: Marathon, call: Call, turn: Turn) -> Marathon:
    if spent := bounds.approval_for(marathon, call, turn):
        turn.approved = True
        marathon = evolve(marathon, approved_risks=tuple(item for item in marathon.approved_risks if item != spent))
    return _note_change(marathon, call, turn) if call.changes else evidence.note_program(marathon, call, turn)


def _note_change(marathon: Marathon, call: Call, turn: Turn) -> Marathon:
    if turn.envelope.event is not call:  # The host's own prompt approved it, and its result is here already.
        return bounds.widen_scope(marathon, Approved(call), turn)
    touched.before_write(marathon, call, turn)
    return evidence.note_write(marathon, call, turn)


# Closing


def close_batch(marathon: Marathon, report: BatchDone, turn: Turn) -> Marathon:
    done, said, failing_because = map(mask_secrets, (report.done, report.evidence, report.failing))
    report = evolve(report, done=done, evidence=said, failing=failing_because)
    archive, number, history = marathon.archive, marathon.number, unseen.note_batch(marathon, report, turn)
    basis, failing = closing.basis_of(marathon, report, turn), closing.failing(marathon, turn)
    # With the rule set to warn, a batch may close on nothing.
    runs = None if isinstance(basis, Text) else [each.run for each in (*basis, *failing)]
    if runs is not None and closing.makes_no_file(marathon, report, turn):
        runs = list({run.command: run for run in (*fileless.shown(marathon.evidence), *runs)}.values())
    turn.tell_both(
        cards.batch_report(marathon.contract, number, runs, report.done, report.evidence, report.failing, turn.language)
    )
    logbook.note_batch(marathon, report, runs, turn)
    # A later batch may replace what an earlier one made.
    given = dict.fromkeys((*archive.artifacts, *map(turn.place.locate, report.artifacts)))
    artifacts = tuple(path for path in given if not closing.was_removed(path, turn))
    archive = evolve(archive, finished=number, artifacts=artifacts, evidence=(*archive.evidence, report.evidence))
    if survey.changed(turn) is None:
        tests = dict.fromkeys((*history.tests_written, *filter(is_test_file, marathon.evidence.written)))
        history = evolve(history, tests_written=tuple(tests)[: evidence.MAX_PATHS])
    reason = excerpt(report.failing.strip(), REASON_CHARS)
    seen = (
        evolve(each, waiver=(each in failing and reason) or each.waiver, fewest_failed=None)
        for each in marathon.evidence.seen
    )
    turn.made_progress()
    turn.context = evolve(turn.context, batches=turn.context.batches + 1)
    turn.durable = True
    touched.drop_old_bytes(turn, turn.session.line)
    return evolve(
        marathon,
        archive=archive,
        calls_before=turn.context.calls,
        evidence=Evidence(tuple(seen)).afresh(marathon.evidence.wrote_at),
        batch_began=survey.digests(marathon, turn),
        history=history,
        batch_head=survey.head(turn),
    )


def work_left(marathon: Marathon, _: Stop, __: Turn) -> Text:
    left = [f"B{number} {batch.summary}" for number, batch in enumerate(marathon.batches_left, marathon.number)]
    return messages.KEEP_GOING.of(left=listed(left) if left else messages.ONLY_GATES_LEFT)


def out_of_turn(marathon: Marathon, action: Action, turn: Turn) -> Text:
    summary = marathon.batches_left[0].summary if marathon.batches_left else ""
    close_it = messages.STEP_BATCH.of(number=marathon.number, summary=summary)
    steps = {
        **dict.fromkeys((MarathonState.RUNNING, MarathonState.COMPACTED), close_it),
        **dict.fromkeys(
            (MarathonState.IDLE, MarathonState.EXPLORING, MarathonState.DONE, MarathonState.STOPPED), messages.STEP_PLAN
        ),
        MarathonState.VERIFYING: messages.STEP_FINISH,
    }
    if turn.session.lost:
        return messages.MOVED_ON.of(line=turn.session.lost)
    step = steps.get(marathon.state, messages.STEP_WAIT)
    return messages.NOT_NOW.of(action=action.name, state=SHOWN_AS.get(marathon.state, marathon.state).value, step=step)
