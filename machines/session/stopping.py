"""When the agent may stop, whatever the protocols would say."""

from batonpass.analysis.checks.harmless import only_checks
from batonpass.analysis.intent import Control, Reply
from batonpass.engine.chart import Chart, branch, choice, row, step
from batonpass.engine.events import Refused
from batonpass.engine.text import Text, joined
from batonpass.engine.turn import RawFinding
from batonpass.engine.values import evolve
from batonpass.engine.verdicts import Verdict
from batonpass.machines import coupling
from batonpass.machines.coupling import GaveUp, Interrupted, Ran
from batonpass.machines.events import Stop
from batonpass.machines.records import (
    Ask,
    BackToWork,
    Ending,
    MayStop,
    Objected,
    Park,
    Progressed,
    Replied,
    Stopping,
    StoppingState,
)
from batonpass.machines.rulebook import KEEP_GOING
from batonpass.machines.session import ends, messages
from batonpass.machines.session.calls import awaits_a_result, drop_pending_calls
from batonpass.machines.session.verdicts import judge, pass_on, resolve_verdict
from batonpass.machines.session.wording import without_next_step
from batonpass.machines.turn import Turn

WORKING, RELEASED, SPOKEN_TO, HALTED = ANY = tuple(StoppingState)
AT_WORK = (WORKING, SPOKEN_TO)


def calls_a_halt(_: Stopping, replied: Replied, __: Turn) -> bool:
    intent = replied.message.intent
    return intent.stop_word or intent.control in (Control.PAUSE, Control.TERMINATE)


def keeps_the_work(_: Stopping, replied: Replied, __: Turn) -> bool:
    return replied.message.intent.control is not Control.SET_ASIDE


def interrupt(_: Stopping, __: Replied, turn: Turn) -> None:
    turn.signal(Interrupted())


def question_waits(_: Stopping, __: Replied, turn: Turn) -> bool:
    return turn.session.question is not None


def breaks_in(_: Stopping, replied: Replied, turn: Turn) -> bool:
    """It may be a halt in words that are not known. The agent reads them better, and shows it by stopping."""
    intent = replied.message.intent
    goes_on = intent.reply is Reply.CONFIRM or intent.control in (Control.CONTINUE, Control.APPROVE_RISKY)
    return coupling.marathon_at_work(turn) and not (replied.to or goes_on or (intent.consent and intent.bare))


def asks_something(_: Stopping, replied: Replied, turn: Turn) -> bool:
    """A team's rule must not keep the agent from answering."""
    return bool(turn.book.own_digest) and replied.message.text.endswith(("?", "？")) and not coupling.in_marathon(turn)


def breaks_in_or_asks(stopping: Stopping, replied: Replied, turn: Turn) -> bool:
    return breaks_in(stopping, replied, turn) or asks_something(stopping, replied, turn)


def ran_a_program(_: Stopping, ran: Ran, turn: Turn) -> bool:
    """It may have changed anything. A test or a linter may be part of an answer."""
    return ran.call.tool == "shell" and ran.call.command.runs and not only_checks(ran.call.command, turn.place)


def user_just_spoke(_: Stopping, __: Objected, turn: Turn) -> bool:
    return coupling.marathon_at_work(turn) and not coupling.user_is_away(turn)


def take_it_as_a_halt(_: Stopping, __: Objected, turn: Turn) -> None:
    turn.tell_end(Ending.WAITING, messages.STOPPED_WHEN_SPOKEN_TO)
    turn.signal(GaveUp())


def is_a_stop(_: Stopping, refused: Refused, __: Turn) -> bool:
    return isinstance(refused.event, Stop)


def count_refusal(stopping: Stopping, _: Refused, __: Turn) -> Stopping:
    return evolve(stopping, refused=stopping.refused + 1)


def ends_the_turn(_: Stopping, stop: Stop, __: Turn) -> bool:
    return not stop.background


def count_afresh(stopping: Stopping, _: object, __: Turn) -> Stopping:
    return evolve(stopping, refused=0)


def refused_enough(stopping: Stopping, objected: Objected, turn: Turn) -> Text | None:
    if stopping.refused < turn.policy.engine.stop_cap:
        return None
    return messages.STOP_CAP.of(count=stopping.refused + 1, left=joined(map(without_next_step, objected.refusals)))


def give_up(stopping: Stopping, objected: Objected, turn: Turn) -> None:
    turn.tell_end(Ending.STALLED, joined([refused_enough(stopping, objected, turn) or "", ends.how_to_go_on(turn)]))
    turn.signal(GaveUp())


CHART: Chart[Stopping] = Chart(
    StoppingState,
    row(
        ANY,
        Replied,
        then=count_afresh,
        to=choice(
            branch(calls_a_halt, HALTED, then=step(interrupt, when=keeps_the_work)),
            (question_waits, RELEASED),
            (breaks_in_or_asks, SPOKEN_TO),
            otherwise=WORKING,
        ),
    ),
    row((*AT_WORK, RELEASED), Interrupted, to=HALTED),
    row(AT_WORK, Ask, to=RELEASED),
    row(AT_WORK, Park, to=RELEASED),
    row(AT_WORK, MayStop, to=RELEASED),
    row(RELEASED, BackToWork, to=WORKING),
    row(SPOKEN_TO, Ran, when=ran_a_program, to=WORKING),
    row((*AT_WORK, RELEASED), Progressed, to=WORKING, then=count_afresh),
    row(ANY, Refused, when=is_a_stop, then=count_refusal),
    row(ANY, Stop, when=ends_the_turn, then=count_afresh),
    row(SPOKEN_TO, Objected, when=user_just_spoke, then=take_it_as_a_halt),
    row((*AT_WORK, RELEASED), Objected, when=refused_enough, then=give_up, because="engine.stop-cap"),
)


def on_stop(turn: Turn, stop: Stop) -> Verdict:
    if turn.subagent:
        return Verdict.ALLOW
    if stop.background and not awaits_a_result(turn):
        stop = evolve(stop, background=False)
    if stop.message:
        if turn.session.line:
            ends.keep_words(None, stop.message, turn)
        resolve_verdict(turn, stop.message, judge(turn, stop.message))
    if stop.interrupted:
        turn.book.dispatcher.move(turn, Interrupted())
    reports = _objections(turn, stop)
    refusals = tuple(report.text for report in reports if report.verdict is Verdict.DENY)
    gave_up = bool(refusals) and turn.inform(Objected(refusals))
    verdict = resolve_verdict(turn, stop, [] if gave_up else reports)
    if verdict is not Verdict.DENY and not stop.background:  # After a refusal the turn goes on, and so may its calls.
        drop_pending_calls(turn)
    pass_on(turn, stop, verdict)
    if verdict is Verdict.ALLOW:
        ends.after_stop(turn, stop)
    return verdict


def _objections(turn: Turn, stop: Stop) -> list[RawFinding]:
    session, state = turn.session, turn.session.stopping.state
    if stop.background or state is HALTED or (state is RELEASED and session.dialogue.unanswered):
        return []
    reports = judge(turn, stop)
    if state is RELEASED or session.lost or coupling.awaits_successor(turn):
        return [report for report in reports if report.rule.rank < KEEP_GOING]
    return reports
