"""Where a marathon may write: its scope and its constraints."""

from attrs import evolve

from batonpass.engine.text import Text, joined, listed
from batonpass.machines import commands
from batonpass.machines.coupling import MARATHON_AT_WORK, Approved
from batonpass.machines.events import Call
from batonpass.machines.litter import swept_by
from batonpass.machines.marathon import messages, risks, survey
from batonpass.machines.marathon.state import Marathon
from batonpass.machines.turn import Turn


def outside_scope(marathon: Marathon, call: Call, turn: Turn) -> list[str]:
    if not call.changes:
        return []
    paths = [path for path in turn.changed_paths(call) if not survey.in_scope(marathon, path, turn)]
    if commands.only_makes_folders(call):
        return [path for path in paths if not any(turn.place.covers(path, scope) for scope in marathon.scope)]
    tidied = [path for risk in call.command.risks if paths for path in swept_by(risk, turn, marathon.began)]
    return [path for path in paths if path not in tidied]


def leaves_scope(marathon: Marathon, call: Call, turn: Turn) -> Text | None:
    paths = outside_scope(marathon, call, turn)
    if not paths or risks.approval_for(marathon, call, turn):
        return None
    granted = _granted(marathon, call, turn)
    widening = messages.YES_WIDENS.of(paths=listed(granted, len(granted))) if granted else ""
    return joined([messages.OUT_OF_SCOPE.of(paths=listed(paths), scope=listed(marathon.scope)), widening], " ")


def _granted(marathon: Marathon, call: Call, turn: Turn) -> list[str]:
    """What a yes adds to the scope. A yes to a risky call or a sweeping edit adds nothing."""
    if marathon.state not in MARATHON_AT_WORK or risks.needs_own_yes(marathon, call, turn):
        return []
    return [path for path in outside_scope(marathon, call, turn) if path != "."]


def widen_scope(marathon: Marathon, approved: Approved, turn: Turn) -> Marathon:
    granted = _granted(marathon, approved.call, turn) if turn.enforces("marathon.scope") else []
    if not granted:
        return marathon
    marathon = marathon.with_contract(evolve(marathon.contract, scope=(*marathon.scope, *granted)))
    turn.update_line(lambda old: evolve(old, domains=marathon.scope))
    return marathon


def breaks_constraint(marathon: Marathon, call: Call, turn: Turn) -> Text | None:
    paths = turn.changed_paths(call)
    hits = turn.place.covers if commands.only_makes_folders(call) else turn.place.overlap
    for constraint in marathon.contract.constraints:
        writes = any(hits(protected, path) for protected in constraint.paths for path in paths)
        if writes or any(commands.invokes(call, command, turn.place) for command in constraint.commands):
            return messages.CONSTRAINED.of(constraint=constraint.text)
    return None
