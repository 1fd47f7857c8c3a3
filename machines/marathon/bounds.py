"""What a call may do: its risks, the scope and the constraints."""

from itertools import product

from batonpass.analysis import commands
from batonpass.analysis.intent import Control
from batonpass.analysis.listed import phrases_of, runs
from batonpass.analysis.paths import Disposable, disposable_kind, is_glob, is_hook_settings, is_outside
from batonpass.analysis.shell.model import CallClass, Hazard, Risk
from batonpass.engine.facts import Fact
from batonpass.engine.text import Text, joined, listed
from batonpass.engine.values import evolve, frozen
from batonpass.engine.workspace import FOLDER, NOTHING, EffectContext
from batonpass.formats.policy import POLICY_FILE
from batonpass.machines import coupling
from batonpass.machines.coupling import MARATHON_AT_WORK, Approved
from batonpass.machines.events import Call, UserMessage, worktree_of
from batonpass.machines.marathon import formatting, messages, survey, touched
from batonpass.machines.marathon.state import Marathon, MarathonSettings
from batonpass.machines.session.disposable import disposable_paths, tracked
from batonpass.machines.turn import Turn

MAX_LISTED_FILES = 200


@frozen
class Files(Fact[dict[str, str]]):
    """The digests of all that a file, folder or glob names; unknown if that is very many."""

    answer = dict[str, str]
    path: str

    def fetch(self, context: EffectContext) -> dict[str, str] | None:
        workspace = context.workspace
        paths = workspace.glob(".", self.path) if is_glob(self.path) else [self.path]
        paths += [inner for path in paths if workspace.digest(path) == FOLDER for inner in workspace.glob(path, "**")]
        if len(paths) > MAX_LISTED_FILES:
            return None
        sight = workspace.look(paths)  # It takes a link for a link, but a recording cannot look.
        found = {path: sight.entries.get(path, NOTHING).content if sight else workspace.digest(path) for path in paths}
        return {path: content for path, content in found.items() if content and content != FOLDER}


def is_forbidden(_: Marathon, call: Call, turn: Turn) -> Text | None:
    if call.command.kind is not CallClass.FORBIDDEN or not coupling.judges_risks(turn):
        return None
    return messages.FORBIDDEN.of(risks=listed(_describe(risk) for risk in call.command.risks if risk.forbidden))


def is_high_risk(marathon: Marathon, call: Call, turn: Turn) -> Text | None:
    if call.command.kind is CallClass.FORBIDDEN or not coupling.judges_risks(turn):
        return None
    reasons = [_describe(risk) for risk in _costly_risks(marathon, call, turn)] if call.command.risks else []
    reasons += _other_reasons(marathon, call, turn)
    if not reasons or approval_for(marathon, call, turn):
        return None
    return messages.RISKY.of(risks=listed(dict.fromkeys(reasons)))


def _costly_risks(marathon: Marathon, call: Call, turn: Turn) -> list[Risk]:
    free = {
        Hazard.BULK: set(formatting.free_folders(marathon, call, turn)),
        Hazard.REVERT: formatting.restored_by(call, turn),
        Hazard.STRAY: {path for path in call.writes if call.worktrees and turn.place.within(marathon.scope, path)},
    }
    risks = (risk for risk in call.command.risks if not (risk.paths and free.get(risk.hazard, set()) >= {*risk.paths}))
    return [risk for risk in risks if not _is_free(marathon, risk, turn)]


def needs_own_yes(marathon: Marathon, call: Call, turn: Turn) -> bool:
    """A yes to such a call is for that call alone."""
    return bool(call.command.risks or _other_reasons(marathon, call, turn))


def _other_reasons(marathon: Marathon, call: Call, turn: Turn) -> list[Text]:
    """The risks that do not show in the command alone."""
    place, reasons = turn.place, []
    if call.command.bulk and marathon.path:
        named = [path for risk in call.command.risks if risk.hazard is Hazard.BULK for path in risk.paths]
        if any(not place.within((*marathon.scope, *named), path) for path in _bulk(marathon, call, turn)):
            reasons.append(messages.HAZARDS["bulk"])
    if any(path == POLICY_FILE or is_hook_settings(path) for path in map(place.fold, call.command.writes)):
        reasons.append(messages.HAZARDS["guard"])
    if coupling.in_marathon(turn) and is_on_the_card(marathon, call, turn):
        reasons.append(messages.ON_THE_CARD)
    return reasons


def is_on_the_card(marathon: Marathon, call: Call, turn: Turn) -> bool:
    return any(_is_listed(call, item, turn) for item in marathon.contract.high_risk)


def _is_listed(call: Call, item: str, turn: Turn) -> bool:
    if call.tool == "other":
        return any(phrase.split()[:1] == call.label.split()[:1] for phrase in phrases_of(item))
    return any(runs(call.command, phrase, turn.place) for phrase in phrases_of(item) if call.command.parts)


def _bulk(marathon: Marathon, call: Call, turn: Turn) -> list[str]:
    formatted = formatting.free_folders(marathon, call, turn)
    return [path for path in call.command.bulk if not (turn.place.is_temp(path) or path in formatted)]


def _describe(risk: Risk) -> Text:
    hazard = messages.HAZARDS.get(risk.hazard, messages.DECLARED_HAZARD)
    return joined([hazard, " (", listed(risk.paths, 5), ")"], "") if risk.paths else hazard


def _is_free(marathon: Marathon, risk: Risk, turn: Turn) -> bool:
    if not (
        turn.settings(MarathonSettings).free_cleanup and risk.paths and risk.hazard in (Hazard.DELETE, Hazard.REVERT)
    ):
        return False
    if touched.holds_moved_files(risk.paths, turn):
        return False
    deleting, disposable = risk.hazard is Hazard.DELETE, disposable_paths(risk, turn, marathon.began)
    return all(path in disposable or _is_own_work(path, deleting, turn) for path in risk.paths)


def _is_own_work(path: str, deleting: bool, turn: Turn) -> bool:
    """Nothing would be lost that this marathon did not write itself."""
    if is_outside(path) and touched.touch_of(path, turn) is None:
        return False  # Looking through it could mean the whole disk.
    at_start = survey.taken(turn) if turn.session.line else None
    files = turn.facts[Files(path)] if at_start else None
    if not (at_start and files):
        return False
    for name, digest in files.items():
        touch = touched.touch_of(name, turn)
        ours = touch is not None and not touch.shared and touch.seen == digest
        nothing_before = touch and touch.created if deleting else not at_start.was_uncommitted(name)
        generated = deleting and disposable_kind(name) is Disposable.GENERATED
        if not ((ours and nothing_before) or (generated and name not in tracked(path, turn))):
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


def _changed(call: Call, turn: Turn) -> list[str]:
    """A worktree is no scratch space, even in the temp folder."""
    in_worktrees = (path for path in call.writes if call.counterpart(path) != path)
    return list(dict.fromkeys((*turn.changed_paths(call), *in_worktrees)))


def _in_scope(marathon: Marathon, path: str, call: Call, turn: Turn) -> bool:
    """The scope follows a call into the worktree in which it runs. Any other may be someone else's."""
    followed = call.counterpart(path) if worktree_of(path, call.worktrees) in call.works_in else path
    return any(survey.in_scope(marathon, each, turn) for each in {path, followed})


def outside_scope(marathon: Marathon, call: Call, turn: Turn) -> list[str]:
    if not call.changes:
        return []
    paths = [path for path in _changed(call, turn) if not _in_scope(marathon, path, call, turn)]
    if commands.only_makes_folders(call):
        return [path for path in paths if not any(turn.place.covers(path, scope) for scope in marathon.scope)]
    tidied = [path for risk in call.command.risks if paths for path in disposable_paths(risk, turn, marathon.began)]
    free = (
        {*tidied, *formatting.free_folders(marathon, call, turn), *formatting.restored_by(call, turn)} if paths else ()
    )
    return [path for path in paths if path not in free]


def leaves_scope(marathon: Marathon, call: Call, turn: Turn) -> Text | None:
    # For a file that is only in the wrong checkout, the rule on risks asks, and names that cause.
    strays = (path for risk in call.command.risks if risk.hazard is Hazard.STRAY for path in risk.paths)
    misplaced = {path for path in strays if survey.in_scope(marathon, call.counterpart(path), turn)}
    paths = [path for path in outside_scope(marathon, call, turn) if path not in misplaced]
    if not paths or approval_for(marathon, call, turn):
        return None
    granted = _granted(marathon, call, turn)
    widening = messages.YES_WIDENS.of(paths=listed(granted, len(granted))) if granted else ""
    return joined([messages.OUT_OF_SCOPE.of(paths=listed(paths), scope=listed(marathon.scope)), widening], " ")


def _granted(marathon: Marathon, call: Call, turn: Turn) -> list[str]:
    """What a yes adds to the scope. A yes to a risky call or a sweeping edit adds nothing."""
    if marathon.state not in MARATHON_AT_WORK or needs_own_yes(marathon, call, turn):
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
    if not marathon.contract.constraints:
        return None
    paths = call.with_counterparts(_changed(call, turn))
    hits = turn.place.covers if commands.only_makes_folders(call) else turn.place.overlap
    for constraint in marathon.contract.constraints:
        if any(commands.invokes(call, command, turn.place) for command in constraint.commands):
            return messages.CONSTRAINED.of(constraint=constraint.text)
        for protected, path in product(constraint.paths, paths):
            if not hits(protected, path):
                continue
            if (reach := formatting.reach_of(marathon, call, path, turn)) is None:
                return messages.CONSTRAINED.of(constraint=constraint.text)
            if protected in reach.barred:
                return messages.FORMATTER_CONSTRAINED.of(path=protected, constraint=constraint.text)
    return None
