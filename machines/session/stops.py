"""When the agent may stop, whatever the machines would say."""

from batonpass.engine.text import Text, joined
from batonpass.engine.turn import Report
from batonpass.engine.verdicts import Verdict
from batonpass.machines.events import Stop
from batonpass.machines.rulebook import KEEP_GOING
from batonpass.machines.session import messages
from batonpass.machines.session.calls import ground_flights
from batonpass.machines.session.weighing import judge, pass_on, weigh
from batonpass.machines.signals import GaveUp, Interrupted
from batonpass.machines.turn import Turn


def on_stop(turn: Turn, stop: Stop) -> Verdict:
    if turn.subagent:
        return Verdict.ALLOW
    if stop.message:
        weigh(turn, stop.message, judge(turn, stop.message))
    if stop.interrupted:
        turn.amend(told_to_stop=True)
        turn.book.dispatcher.move(turn, Interrupted())
    verdict = weigh(turn, stop, _within_cap(turn, _objections(turn, stop)))
    if verdict is Verdict.DENY:
        turn.amend(refused_stops=turn.session.refused_stops + 1)
    elif not stop.background:
        turn.amend(refused_stops=0)
    if not stop.background:
        ground_flights(turn)
    pass_on(turn, stop, verdict)
    return verdict


def _objections(turn: Turn, stop: Stop) -> list[Report]:
    session = turn.session
    if stop.background or session.told_to_stop or (session.may_stop and session.question):
        return []
    reports = judge(turn, stop)
    if session.may_stop or session.lost or turn.state_of("handoff") in ("frozen", "registered", "notified"):
        return [report for report in reports if report.rule.rank < KEEP_GOING]
    return reports


def _within_cap(turn: Turn, reports: list[Report]) -> list[Report]:
    refusals = [report.text for report in reports if report.verdict is Verdict.DENY]
    refused = turn.session.refused_stops
    if not refusals or refused < turn.policy.engine.stop_cap or not turn.follows("engine.stop-cap"):
        return reports
    notice = messages.STOP_CAP.of(count=refused + 1, left=joined(map(_without_next_step, refusals)))
    turn.report("engine.stop-cap", notice)
    turn.notify(notice)
    turn.signal(GaveUp())
    return []


def _without_next_step(refusal: Text) -> Text:
    """That step was for an agent that goes on."""
    return Text(refusal["en"].rsplit("Next: ", 1)[0].rstrip(), refusal["zh"].rsplit("下一步：", 1)[0].rstrip())
