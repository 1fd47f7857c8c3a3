"""From the gates' findings to one verdict: approvals, precedence and observing."""

from batonpass.engine.events import Asked, Event, Refused
from batonpass.engine.text import Text, digest, joined, spoken
from batonpass.engine.turn import RawFinding
from batonpass.engine.values import evolve
from batonpass.engine.verdicts import Verdict, strictest
from batonpass.machines import coupling
from batonpass.machines.coupling import Unanswered
from batonpass.machines.events import Action, Call
from batonpass.machines.facts import as_typed
from batonpass.machines.records import About, ApprovalUsed
from batonpass.machines.session import messages
from batonpass.machines.session.wording import without_next_step
from batonpass.machines.turn import Turn

_BLOCKING = (Verdict.DENY, Verdict.ASK)


def judge(turn: Turn, event: Event) -> list[RawFinding]:
    reports = turn.book.dispatcher.judge(turn, event)
    return reports and sorted(reports, key=lambda report: (report.verdict not in _BLOCKING, report.rule.rank))


def resolve_verdict(turn: Turn, event: Event, reports: list[RawFinding]) -> Verdict:
    if not reports:
        return Verdict.ALLOW
    verdict = strictest(report.verdict for report in reports if report.always or not turn.observing)
    if verdict is Verdict.ASK:
        return _ask(turn, event, reports)
    turn.reports += reports
    return verdict


def pass_on(turn: Turn, event: Event, verdict: Verdict) -> None:
    """Give the machines the event as allowed, asked or refused."""
    if verdict is Verdict.DENY:
        rules = frozenset(report.rule.name for report in turn.reports if report.verdict is Verdict.DENY)
        turn.book.dispatcher.move(turn, Refused(event, rules))
    else:
        turn.book.dispatcher.move(turn, Asked(event) if verdict is Verdict.ASK else event)


def judge_and_move(turn: Turn, event: Event) -> Verdict:
    verdict = resolve_verdict(turn, event, judge(turn, event))
    pass_on(turn, event, verdict)
    return verdict


def spend_approval(turn: Turn, key: str) -> bool:
    return key in turn.session.dialogue.approved and turn.inform(ApprovalUsed(key))


def tell_findings(turn: Turn, verdict: Verdict) -> None:
    """Put the findings first in the agent's text. One that blocks nothing is not repeated within a context."""
    texts: list[Text | str] = []
    for report in turn.reports:
        if verdict is Verdict.DENY and report.verdict is Verdict.ASK:
            continue  # Its question is not asked.
        blocks = verdict is not Verdict.ALLOW and report.verdict in _BLOCKING
        if blocks or report.verdict is Verdict.NOTE or turn.first_time(report.rule.name, report.text.en):
            unheeded = report.verdict in _BLOCKING and not blocks
            code = f"{report.rule.code}:" if report.rule.code and report.verdict is not Verdict.NOTE else ""
            texts.append(
                joined([f"[{report.rule.name}]", code, report.text, messages.ONLY_OBSERVING if unheeded else ""], " ")
            )
    turn.to_agent[:0] = texts


def _ask(turn: Turn, event: Event, reports: list[RawFinding]) -> Verdict:
    why = joined(without_next_step(report.text) for report in reports if report.verdict is Verdict.ASK)
    what = event.label if isinstance(event, Call) else event.name if isinstance(event, Action) else "stop"
    # An action is approved for what was found, so a new finding asks again.
    key = event.key if isinstance(event, Call) else digest(what, why.en)
    if spend_approval(turn, key):
        turn.approved = True
        turn.reports += [report for report in reports if report.verdict is not Verdict.ASK]
        return Verdict.ALLOW
    call, away = event if isinstance(event, Call) else None, coupling.user_is_away(turn)
    subject = what if call else spoken(messages.STEPS.get(what, what.replace("_", " ")), turn.language)
    text = messages.APPROVAL.of(what=as_typed(call, turn) if call else subject, why=why)
    turn.ask(About.APPROVAL, text, key=key, call=call, subject="" if call else subject, park=away)
    if away:
        turn.reports += [evolve(r, verdict=Verdict.DENY) if r.verdict is Verdict.ASK else r for r in reports]
        turn.tell_agent(messages.NOBODY_TO_ASK)
        turn.signal(Unanswered(subject, why))
        return Verdict.DENY
    # A host may show these findings in a dialog of its own, and the agent is given another next step.
    turn.reports += [evolve(r, text=without_next_step(r.text)) if r.verdict is Verdict.ASK else r for r in reports]
    turn.tell_agent(_meanwhile(turn))
    return Verdict.ASK


def _meanwhile(turn: Turn) -> Text:
    if coupling.marathon_at_work(turn):  # Whoever confirmed it may have left at once, long before they count as away.
        return messages.AWAIT_IN_A_MARATHON
    return messages.AWAIT_IN_PLANNING if coupling.marathon_explores(turn) else messages.AWAIT_APPROVAL
