"""What a call may do: scope, constraints and risk."""

from attrs import frozen

from batonpass.engine.facts import Fact
from batonpass.engine.text import Text, joined, listed
from batonpass.engine.values import evolve
from batonpass.engine.workspace import FOLDER, Site
from batonpass.machines import commands
from batonpass.machines.events import Call, UserMessage
from batonpass.machines.litter import swept_by
from batonpass.machines.marathon import messages, survey, touched
from batonpass.machines.marathon.state import Marathon
from batonpass.machines.paths import covers, is_disposable, is_glob, is_hook_settings, overlap, within
from batonpass.machines.policy import POLICY_FILE
from batonpass.machines.shell.model import CallClass, Hazard, Risk
from batonpass.machines.signals import Approved
from batonpass.machines.turn import Turn
from batonpass.machines.words import Control

MAX_LISTED_FILES = 200


@frozen
class Files(Fact[dict[str, str]]):
    """The digests of all that a file, folder or glob names; unknown if that is very many."""

    answer = dict[str, str]
    path: str

    def fetch(self, site: Site) -> dict[str, str] | None:
        workspace = site.workspace
        paths = workspace.glob(".", self.path) if is_glob(self.path) else [self.path]
        paths += [inner for path in paths if workspace.digest(path) == FOLDER for inner in workspace.glob(path, "**")]
        if len(paths) > MAX_LISTED_FILES:
            return None
        return {path: digest for path in paths if (digest := workspace.digest(path)) and digest != FOLDER}


def outside_scope(marathon: Marathon, call: Call, turn: Turn) -> list[str]:
    if not call.changes:
        return []
    tidied = [path for risk in call.command.risks for path in swept_by(risk, turn)]
    paths = [
        path for path in turn.changed_paths(call) if path not in tidied and not survey.in_scope(marathon, path, turn)
    ]
    if commands.only_makes_folders(call):
        return [path for path in paths if not any(covers(path, scope) for scope in marathon.scope)]
    return paths


def leaves_scope(marathon: Marathon, call: Call, turn: Turn) -> Text | None:
    paths = outside_scope(marathon, call, turn)
    return messages.OUT_OF_SCOPE.of(paths=listed(paths), scope=listed(marathon.scope)) if paths else None


def widen_scope(marathon: Marathon, approved: Approved, turn: Turn) -> Marathon:
    """Approving one sweeping edit does not open its whole folder."""
    call = approved.call
    granted = [path for path in outside_scope(marathon, call, turn) if path not in (".", *call.command.bulk)]
    if not granted:
        return marathon
    marathon = marathon.with_contract(evolve(marathon.contract, scope=(*marathon.scope, *granted)))
    turn.amend_line(domains=marathon.scope)
    return marathon


def breaks_constraint(marathon: Marathon, call: Call, turn: Turn) -> Text | None:
    paths = turn.changed_paths(call)
    hits = covers if commands.only_makes_folders(call) else overlap
    for constraint in marathon.contract.constraints:
        writes = any(hits(protected, path) for protected in constraint.paths for path in paths)
        if writes or any(commands.invokes(call, command, turn.place) for command in constraint.commands):
            return messages.CONSTRAINED.of(constraint=constraint.text)
    return None


def is_forbidden(_: Marathon, call: Call, turn: Turn) -> Text | None:
    if call.command.kind is not CallClass.FORBIDDEN or not (turn.in_marathon or turn.session.baton):
        return None
    return messages.FORBIDDEN.of(risks=listed(_describe(risk) for risk in call.command.risks if risk.forbidden))


def is_high_risk(marathon: Marathon, call: Call, turn: Turn) -> Text | None:
    if call.command.kind not in (CallClass.WRITE, CallClass.RISKY) or not (turn.in_marathon or turn.session.baton):
        return None
    risks = [_describe(risk) for risk in call.command.risks if not _is_free(risk, turn)]
    if marathon.path and any(not within(marathon.scope, path) for path in _bulk(call, turn)):
        risks.append(messages.HAZARDS["bulk"])
    if any(path == POLICY_FILE or is_hook_settings(path) for path in call.command.writes):
        risks.append(messages.HAZARDS["guard"])
    if not risks or approval_for(marathon, call, turn):
        return None
    return messages.RISKY.of(risks=listed(dict.fromkeys(risks)))


def _bulk(call: Call, turn: Turn) -> list[str]:
    return [path for path in call.command.bulk if not turn.place.is_temp(path)]


def _describe(risk: Risk) -> Text:
    hazard = messages.HAZARDS.get(risk.hazard, messages.DECLARED_HAZARD)
    return joined([hazard, " (", listed(risk.paths, 5), ")"], "") if risk.paths else hazard


def _is_free(risk: Risk, turn: Turn) -> bool:
    if not (turn.policy.marathon.free_cleanup and risk.paths and risk.hazard in (Hazard.DELETE, Hazard.REVERT)):
        return False
    deleting, litter = risk.hazard is Hazard.DELETE, swept_by(risk, turn)
    return all(path in litter or _is_own_work(path, deleting, turn) for path in risk.paths)


def _is_own_work(path: str, deleting: bool, turn: Turn) -> bool:
    """Nothing would be lost that this marathon did not write itself."""
    at_start = survey.taken(turn) if turn.session.line else None
    files = turn.facts[Files(path)] if at_start else None
    if not (at_start and files):
        return False
    for name, digest in files.items():
        touch = touched.touch_of(name, turn)
        ours = touch is not None and not touch.shared and touch.seen == digest
        nothing_before = touch and touch.created if deleting else name not in (at_start.files or ())
        if not ((ours and nothing_before) or (deleting and is_disposable(name))):
            return False
    return True


def approval_for(marathon: Marathon, call: Call, turn: Turn) -> str | None:
    """The item of the card that the user approved beforehand, and that this call is exactly."""
    for item in marathon.approved_risks:
        if any(commands.is_exactly(call, command, turn.place) for command in commands.spellings(item)):
            return item
    return None


def approves_risks(marathon: Marathon, message: UserMessage, _: Turn) -> bool:
    return marathon.confirmed and message.intent.control is Control.APPROVE_RISKY


def approve_risks(marathon: Marathon, _: UserMessage, turn: Turn) -> Marathon:
    turn.tell_both(messages.RISKS_APPROVED.of(commands=listed(marathon.contract.high_risk)))
    turn.durable = True
    return evolve(marathon, approved_risks=tuple(dict.fromkeys(marathon.contract.high_risk)))
