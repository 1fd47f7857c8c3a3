"""Checks that run before the confirmation, or in a pause. They should change nothing, so any change is named."""

from batonpass.analysis.checks.harmless import only_checks
from batonpass.analysis.checks.model import Outcome
from batonpass.engine.codec import Record
from batonpass.engine.effects import Effect
from batonpass.engine.facts import Fact
from batonpass.engine.values import evolve, frozen
from batonpass.engine.workspace import EffectContext
from batonpass.machines.coupling import Ran
from batonpass.machines.events import Call
from batonpass.machines.marathon import evidence, survey
from batonpass.machines.marathon.state import Marathon, MarathonSettings, Seen
from batonpass.machines.marathon.survey import Survey
from batonpass.machines.records import own_key
from batonpass.machines.turn import Turn

MAX_PATHS = 100


@frozen
class ListBeforeCheck(Effect):
    record_key: str

    def run(self, context: EffectContext) -> None:
        baseline = context.workspace.baseline()
        commit = baseline.head if baseline else ""
        context.keep({self.record_key: Record(Survey(0, commit, context.workspace.changes(commit, {})))})


@frozen
class ChangedByCheck(Fact[tuple[str, ...]]):
    answer = tuple[str, ...]
    record_key: str

    def fetch(self, context: EffectContext) -> tuple[str, ...] | None:
        found = survey.differences(context, context.read(lambda records: records.get(self.record_key, Survey)))
        return None if found is None else tuple(found)[:MAX_PATHS]


def is_free(_: Marathon, call: Call, turn: Turn) -> bool:
    allowed = turn.settings(MarathonSettings).explore_checks and call.command.runs
    return allowed and only_checks(call.command, turn.place)


def was_free(marathon: Marathon, ran: Ran, turn: Turn) -> bool:
    return is_free(marathon, ran.call, turn)


def look_before(_: Marathon, call: Call, turn: Turn) -> None:
    if turn.book.on_disk:
        turn.perform(ListBeforeCheck(_key(call, turn)))


def look_after(marathon: Marathon, ran: Ran, turn: Turn) -> Marathon:
    record_key = _key(ran.call, turn)
    found = (turn.facts[ChangedByCheck(record_key)] if turn.book.on_disk else None) or ()
    turn.records.delete(record_key)
    new = [path for path in found if not survey.is_document(path, turn)]
    # Kept for the card, and for "fewer tests than before". What failed then is not the marathon's doing.
    seen = marathon.evidence.seen
    for run in (run for run in ran.checks if run.fault_found or (run.counts and run.outcome is not Outcome.UNKNOWN)):
        seen = evidence.with_run(seen, Seen(evolve(run, fault_found=False), fresh=False))
    return evolve(
        marathon,
        changed_in_planning=tuple(dict.fromkeys((*marathon.changed_in_planning, *new)))[:MAX_PATHS],
        evidence=evolve(marathon.evidence, seen=seen),
    )


def _key(call: Call, turn: Turn) -> str:
    return own_key(turn.session.id, "before-check", turn.subagent, call.id)
