"""The session as a protocol: its dialogue, its stopping, and the rules and actions that work in every state."""

from enum import StrEnum

from batonpass.analysis.shell.model import Hazard, Risk
from batonpass.engine.chart import Chart, gate, row
from batonpass.engine.documents import Displaced, Unwritten
from batonpass.engine.events import Refused
from batonpass.engine.machine import Lifetime, Machine, Protocol, RecordKind, stateless
from batonpass.engine.text import Text
from batonpass.engine.values import evolve, frozen
from batonpass.engine.verdicts import Rule
from batonpass.machines import coupling
from batonpass.machines.coupling import ChangeWork, ContextCleared, Taken, Unanswered
from batonpass.machines.events import AgentMessage, Call, Unlock
from batonpass.machines.records import POSITIONS, About, Dialogue, PolicySeen, Stopping, own_key
from batonpass.machines.rulebook import KEEP_GOING, RISK, USER
from batonpass.machines.session import authors, dialogue, ends, leases, lines, messages, policy, remarks, stopping
from batonpass.machines.session.actions import AskUser, Status
from batonpass.machines.session.status import describe, status_of
from batonpass.machines.turn import Turn


class State(StrEnum):
    OPEN = "open"


OPEN = State.OPEN


@frozen
class Stateless:
    state: State = OPEN


def speaks_for_user(_: Stateless, call: Call, __: Turn) -> bool:
    return call.command.speaks_for_user or call.touches_store


def declared_risky(_: Stateless, call: Call, turn: Turn) -> bool:
    return Risk(Hazard.DECLARED) in call.command.risks and not coupling.judges_risks(turn)


def declared_forbidden(_: Stateless, call: Call, turn: Turn) -> bool:
    return Risk(Hazard.DECLARED, forbidden=True) in call.command.risks and not coupling.judges_risks(turn)


def blank_question(_: Stateless, action: AskUser, __: Turn) -> bool:
    return not action.question.strip()


def repeats_a_question(_: Stateless, action: AskUser, turn: Turn) -> bool:
    return dialogue.waits_already(turn, action.question)


def asked_again(state: Stateless, refused: Refused, turn: Turn) -> bool:
    return isinstance(refused.event, AskUser) and repeats_a_question(state, refused.event, turn)


def let_stop(_: Stateless, __: Refused, turn: Turn) -> None:
    """The agent needs the answer, just as if it had asked first."""
    turn.let_stop()


def put_question(_: Stateless, action: AskUser, turn: Turn) -> None:
    away = coupling.user_is_away(turn)
    # While something else waits for the user, no work goes on that parking could keep going.
    parks = away and turn.session.question is None
    turn.ask(About.AGENT, action.question, park=parks)
    turn.tell_agent(messages.QUESTION_PARKED if parks else messages.AWAIT_ANSWER)
    if away:
        turn.signal(Unanswered(action.question, Text(action.question)))


def show_status(_: Stateless, __: Status, turn: Turn) -> None:
    turn.result = status_of(turn)
    if turn.session.id:
        turn.tell_agent(describe(turn.result))


def change_work(_: Stateless, change: ChangeWork, turn: Turn) -> None:
    if not ((change.line and change.line == turn.session.line) or change.task == turn.task):
        lines.leave(turn)
    if change.task:
        turn.session = evolve(turn.session, task=change.task)
    turn.signal(change.work)


def end_leases(_: Stateless, unlock: Unlock, turn: Turn) -> None:
    ended = [lease.line for lease in leases.live_leases(turn) if unlock.line in ("", lease.line)]
    for line in ended:
        leases.release(turn, line)
    turn.result["unlocked"] = ended


def show_unwritten(_: Stateless, failure: Unwritten, turn: Turn) -> None:
    # Prose is for people, who can keep it from here. JSON is rewritten often, and is no use in a chat.
    prose = None if failure.path.endswith(".json") else turn.published(failure.path)
    if prose or turn.first_time("unwritten", failure.path):
        turn.notify(messages.UNWRITTEN.of(path=failure.path, error=failure.error))
        turn.tell_user(prose or "")


def name_the_copy(_: Stateless, displaced: Displaced, turn: Turn) -> None:
    turn.notify(messages.DISPLACED.of(path=displaced.path, copy=displaced.copy))


CHART: Chart[Stateless] = Chart(
    State,
    gate("engine.user-only", OPEN, Call, denies=speaks_for_user, saying=messages.USER_ONLY),
    gate("engine.declared-tool", OPEN, Call, denies=declared_forbidden, saying=messages.DECLARED_FORBIDDEN),
    gate("engine.declared-tool", OPEN, Call, asks=declared_risky, saying=messages.DECLARED_RISKY),
    gate("engine.action", OPEN, AskUser, denies=blank_question, saying=messages.BLANK_QUESTION, always=True),
    gate("engine.action", OPEN, AskUser, denies=repeats_a_question, saying=messages.ASKED_ALREADY),
    row(OPEN, Refused, when=asked_again, then=let_stop),
    row(OPEN, AskUser, then=put_question),
    row(OPEN, Status, then=show_status),
    row(OPEN, ChangeWork, then=change_work),
    row(OPEN, ContextCleared, then=remarks.give),
    row(OPEN, Taken, then=remarks.give),
    row(OPEN, AgentMessage, when=ends.is_on_a_line, then=ends.keep_words),
    row(OPEN, Unlock, then=end_leases),
    row(OPEN, Unwritten, then=show_unwritten),
    row(OPEN, Displaced, then=name_the_copy),
)


class _DialogueMachine(Machine[Dialogue]):
    """Its value, like those of the next two, is a part of the session's record, which every event loads anyway."""

    def load(self, turn: Turn, key: str | None) -> Dialogue:
        return turn.session.dialogue

    def save(self, turn: Turn, key: str, value: Dialogue) -> None:
        for topic in {each.topic for each in turn.session.dialogue.waiting} - {each.topic for each in value.unanswered}:
            turn.drop_notices(turn.session.line, topic)
        turn.session = evolve(turn.session, dialogue=value)


class _StoppingMachine(Machine[Stopping]):
    def load(self, turn: Turn, key: str | None) -> Stopping:
        return turn.session.stopping

    def save(self, turn: Turn, key: str, value: Stopping) -> None:
        turn.session = evolve(turn.session, stopping=value)


class _PolicyMachine(Machine[PolicySeen]):
    def load(self, turn: Turn, key: str | None) -> PolicySeen:
        return turn.session.policy

    def save(self, turn: Turn, key: str, value: PolicySeen) -> None:
        turn.session = evolve(turn.session, policy=value)


SESSION = Protocol(
    "session",
    (
        _DialogueMachine("dialogue", dialogue.CHART, Dialogue(), stateless, shown=False, journalled=False),
        _StoppingMachine("stopping", stopping.CHART, Stopping(), stateless, shown=False, journalled=False),
        _PolicyMachine("policy", policy.CHART, PolicySeen(), stateless, shown=False),
        Machine("session", CHART, Stateless(), stateless, shown=False),
    ),
    (
        Rule("engine.action", "An action must exist, with well-formed arguments.", USER, fixed=True),
        Rule("engine.user-only", "The agent may not speak for the user or write to the store.", USER),
        Rule("engine.declared-tool", "What is declared risky asks; what is forbidden is denied.", RISK, fixed=True),
        Rule(policy.RULE, "Where a policy has rules of its own, changing them needs the user's yes.", RISK),
        Rule("engine.stop-cap", "After some refused stops without progress, the stop is allowed.", KEEP_GOING),
    ),
    (AskUser, Status),
    messages.TEACHING,
    records=(
        # A client can reopen a session that has ended, so one that still has a gate on it stays.
        RecordKind(
            "of", Lifetime.SESSION, in_use=lambda records, session: records.keys(own_key(session, "lineless", ""))
        ),
        RecordKind("flight", Lifetime.SESSION),
        RecordKind(POSITIONS, Lifetime.TASK),
        RecordKind(remarks.RECORDS, Lifetime.WORKSPACE),
        RecordKind("written", Lifetime.WORKSPACE, expired=authors.expired),
    ),
)
