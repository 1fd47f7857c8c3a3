"""What a card must say, and how it is shown."""

import re

from attrs import asdict

from batonpass.analysis import commands
from batonpass.analysis.checks.model import Check, Kind
from batonpass.analysis.checks.spelling import cannot_fail, checks_of
from batonpass.analysis.intent import contains_words, fold, is_quotation
from batonpass.analysis.terms import commands_in, paths_barred_by
from batonpass.engine.patterns import regex
from batonpass.engine.records import key
from batonpass.engine.text import Text, joined, listed
from batonpass.engine.values import evolve
from batonpass.formats import cards
from batonpass.formats.contract import Constraint, Contract
from batonpass.formats.quoting import printable
from batonpass.machines import coupling
from batonpass.machines.events import UserMessage
from batonpass.machines.facts import locate, missing
from batonpass.machines.marathon import budget, messages, passes
from batonpass.machines.marathon.actions import Plan
from batonpass.machines.marathon.planning import terms_heard
from batonpass.machines.marathon.state import NO_ARCHIVE, Marathon, MarathonSettings
from batonpass.machines.records import About
from batonpass.machines.session import lines, remarks
from batonpass.machines.turn import Turn

_EVERYWHERE = regex(r"整个|全部|所有|根目录|whole|entire|every|anywhere|root", re.IGNORECASE)
_PATH_LIKE = regex(r"[!-~]+|.*[/\\.*].*")


def impossible_card(marathon: Marathon, plan: Plan, turn: Turn) -> Text | None:
    if not (plan.batches and plan.goal.strip()):
        return messages.BAD_CARD.of(faults=messages.BLANK_FIELD.of(field="goal" if plan.batches else "batches"))
    if bad := [name for name, number in asdict(plan.limits).items() if number is not None and number < 1]:
        return messages.BAD_CARD.of(faults=messages.BAD_LIMIT.of(field=bad[0]))
    line = _line_of(plan, turn)
    if marathon.path and coupling.in_marathon(turn) and line != turn.session.line:
        return messages.OTHER_LINE.of(line=turn.session.line)
    return lines.name_fault(line) or lines.held_by_another(turn, line)


def faulty_card(marathon: Marathon, plan: Plan, turn: Turn) -> Text | None:
    texts = {
        "scope": plan.scope,
        "acceptance": [item.text for item in plan.acceptance],
        "stop_condition": [plan.stop_condition],
    }
    for index, batch in enumerate(plan.batches):
        texts |= {f"batches[{index}].summary": [batch.summary], f"batches[{index}].deliverable": [batch.deliverable]}
    blank = [name for name, given in texts.items() if not (given and all(text.strip() for text in given))]
    faults = [messages.BLANK_FIELD.of(field=name) for name in blank[:5]]
    if len(plan.batches) > (most := turn.settings(MarathonSettings).max_batches):
        faults.append(messages.TOO_MANY_BATCHES.of(count=len(plan.batches), most=most))
    named = dict.fromkeys((*(batch.check for batch in plan.batches), *(item.command for item in plan.acceptance)))
    faults += (
        messages.CANNOT_FAIL.of(command=text)
        for text in named
        if text and cannot_fail(commands.named(text, turn.place))
    )
    faults += _loosened_terms(marathon if coupling.in_marathon(turn) else _unrequested(marathon, turn), plan, turn)
    return messages.BAD_CARD.of(faults=joined(faults, " ")) if faults else None


def _loosened_terms(marathon: Marathon, plan: Plan, turn: Turn) -> list[Text]:
    terms, faults = marathon.terms, []
    if extra := [path for path in _beyond_terms(marathon, plan, turn) if not _mentions(terms.remarks, path)]:
        faults.append(messages.WIDER_SCOPE.of(given=listed(terms.scope), extra=listed(extra)))
    kept = {
        "constraints": (terms.constraints, [item.text for item in plan.constraints]),
        "acceptance": (terms.acceptance, [text for item in plan.acceptance for text in (item.text, item.command)]),
    }
    for name, (given, on_card) in kept.items():
        if dropped := [item for item in given if not _kept(item, on_card)]:
            faults.append(messages.DROPPED.of(field=name, items=listed(dropped)))
    carded = [check for item in plan.acceptance for check in _checks_named(item.command, turn)]
    for command in (command for item in terms.acceptance for command in commands_in(item)):
        if not all(
            any(own.covers(check) for own in carded)
            for check in _checks_named(command, turn)
            if check.kind is not Kind.PROGRAM
        ):
            faults.append(messages.NOT_THE_USERS_COMMAND.of(command=command))
    return faults


def lacks_new_terms(marathon: Marathon, message: UserMessage, turn: Turn) -> bool:
    """The user has labelled a scope, a constraint or an acceptance test that the card does not have."""
    intent, contract = message.intent, marathon.contract
    accepted = [text for item in contract.acceptance for text in (item.text, item.command)]
    return (
        not all(_kept(item, [each.text for each in contract.constraints]) for item in intent.constraints)
        or not all(_kept(item, accepted) for item in intent.acceptance)
        or not all(turn.place.within(marathon.scope, turn.place.locate(path)) for path in intent.scope_added)
        or bool(intent.scope and set(map(turn.place.locate, intent.scope)) != set(marathon.scope))
    )


def _checks_named(command: str, turn: Turn) -> list[Check]:
    """In whatever folder: the user seldom says."""
    parts = commands.named(command, turn.place).parts
    return [evolve(check, cwd=".") for part in parts for check in checks_of(part, turn.place)]


def _mentions(remarks: str, path: str) -> bool:
    # Every sentence has a full stop, so "." is no mention of the whole workspace.
    return contains_words(fold(remarks), fold(path)) if path != "." else bool(_EVERYWHERE.search(remarks))


def _kept(given: str, on_card: list[str]) -> bool:
    """The card may split what the user wrote in one breath."""
    clauses = [clause for clause in re.split(r"[,，;；、]|\band\b", given) if clause.strip()]
    return all(any(is_quotation(clause, text) or fold(clause) in fold(text) for text in on_card) for clause in clauses)


def _beyond_terms(marathon: Marathon, plan: Plan, turn: Turn) -> list[str]:
    given = marathon.terms.scope
    # A scope in prose ("the login module") cannot be compared with paths.
    if not given or missing(turn, tuple(item for item in given if not _PATH_LIKE.fullmatch(item))):
        return []
    allowed = locate(turn, given) + (marathon.scope if marathon.path else ())
    return [path for path in locate(turn, plan.scope) if not turn.place.within(allowed, path)]


def _line_of(plan: Plan, turn: Turn) -> str:
    own = turn.line
    return plan.line or (own.name if own and not own.finished else lines.free_name(plan.goal, turn))


def _unrequested(marathon: Marathon, turn: Turn) -> Marathon:
    """The agent offers a card though the user used no trigger phrase."""
    return Marathon(marathon.state, evolve(NO_ARCHIVE, request=turn.heard.request), terms_heard(turn))


def draw_first_card(marathon: Marathon, plan: Plan, turn: Turn) -> Marathon:
    return draw_card(_unrequested(marathon, turn), plan, turn)


def draw_card(marathon: Marathon, plan: Plan, turn: Turn) -> Marathon:
    earlier, terms = marathon.archive, marathon.terms
    finished = earlier.contract.batches[: earlier.finished]
    done = {(batch.summary, batch.deliverable) for batch in finished}
    contract = Contract(
        plan.goal.strip(),
        plan.scope,
        tuple(item if item.paths else evolve(item, paths=paths_barred_by(item.text)) for item in plan.constraints),
        plan.acceptance,
        plan.priority.value,
        plan.stop_condition,
        finished + tuple(batch for batch in plan.batches if (batch.summary, batch.deliverable) not in done),
        plan.high_risk,
        plan.limits,
        scope_given=bool(terms.scope) and not _beyond_terms(marathon, plan, turn),
        constraints_given=bool(terms.constraints)
        or (bool(plan.constraints) and all(_is_stated(item, earlier.request) for item in plan.constraints)),
    )
    line = _line_of(plan, turn)
    said = turn.records.scan(remarks.prefix(turn.session.line), remarks.Remark) if earlier.line else []
    if turn.session.line not in ("", line):
        turn.records.delete(key("marathon", turn.session.line))
    lines.join(turn, line)
    if earlier.line != line:
        remarks.replace(turn, [remark for _, remark in said])
    gone = missing(turn, earlier.artifacts)
    artifacts = tuple(path for path in earlier.artifacts if path not in gone)
    archive = evolve(earlier, contract=located(contract, turn), line=line, artifacts=artifacts)
    turn.withdraw_question()
    agreed = marathon.agreed or (earlier.contract if marathon.path and marathon.confirmed else None)
    return evolve(marathon, archive=archive, confirmed=False, approved_risks=(), agreed=agreed)


def _is_stated(constraint: Constraint, request: str) -> bool:
    """The request has it as a clause, without a label: in the same words, or as a ban on the same paths."""
    barred = paths_barred_by(constraint.text)
    clauses = (clause.strip() for clause in re.split(r"[\n,，;；。]|[.!](?:\s|$)", request))
    return any(
        fold(clause) == fold(constraint.text.rstrip(".。")) or (barred and paths_barred_by(clause) == barred)
        for clause in clauses
    )


def located(contract: Contract, turn: Turn) -> Contract:
    constraints = tuple(evolve(item, paths=locate(turn, item.paths)) for item in contract.constraints)
    return evolve(contract, scope=locate(turn, contract.scope), constraints=constraints)


def tell_late_changes(marathon: Marathon, _: object, turn: Turn) -> None:
    """The card is out already."""
    paths = marathon.changed_in_planning
    if paths and turn.session.question and turn.first_time("changed in planning", *paths):
        turn.tell_user(messages.CHANGED_IN_PLANNING.of(paths=listed(map(printable, paths))))


def nothing_asked(_: Marathon, __: object, turn: Turn) -> bool:
    return turn.session.question is None and not coupling.arrival_unsettled(turn)


def show_card(marathon: Marathon, _: object, turn: Turn) -> None:
    turn.ask(About.CARD, _card(marathon, turn), goal=marathon.contract.goal)
    if marathon.contract.high_risk:
        turn.tell_user(messages.RISKS_ASK_AGAIN)
    turn.tell_agent(messages.AWAIT_CONFIRMATION)


def show_without_asking(marathon: Marathon, _: object, turn: Turn) -> None:
    turn.tell_user(_card(marathon, turn))


def _card(marathon: Marathon, turn: Turn) -> Text:
    needs_consent = turn.settings(MarathonSettings).handoff_needs_consent
    outlook = messages.THEN_BATON if turn.consents else messages.THEN_GO_ON if needs_consent else messages.THEN_SHEET
    card = cards.plan_card(marathon.contract, outlook[turn.language], turn.language, budget.on_the_card(marathon, turn))
    finished = messages.ALREADY_FINISHED.of(batches=listed(f"B{n}" for n in range(1, marathon.number)))
    changes = cards.changes(marathon.agreed, marathon.contract, turn.language) if marathon.agreed else ""
    touched = messages.CHANGED_IN_PLANNING.of(paths=listed(map(printable, marathon.changed_in_planning)))
    notes = (finished if marathon.archive.finished else "", touched if marathon.changed_in_planning else "")
    return joined([changes, *notes, _failing_already(marathon, turn), card])


def _failing_already(marathon: Marathon, turn: Turn) -> Text | str:
    """Once the work has begun, a failure may be its own doing."""
    contract = marathon.contract
    named = (*(item.command for item in contract.acceptance), *(batch.check for batch in contract.batches))
    failed = (each for command in filter(None, named) for each in passes.failures_of(command, marathon, turn))
    runs = [] if marathon.path else list(dict.fromkeys(cards.run_shown(each.run) for each in failed))
    return messages.FAILS_ALREADY.of(runs=listed(runs)) if runs else ""
