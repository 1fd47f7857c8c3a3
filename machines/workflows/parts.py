"""What the charts of gates and of workflows are both made of."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from typing import Any, cast

from batonpass.analysis import prefixes
from batonpass.engine.chart import Chart, Gate, Transition, gate
from batonpass.engine.events import Refused
from batonpass.engine.machine import Machine
from batonpass.engine.records import key
from batonpass.engine.text import Text
from batonpass.engine.values import evolve, frozen
from batonpass.engine.verdicts import Rule, Verdict
from batonpass.formats.workflows import Limits, Pattern
from batonpass.machines import coupling, topics
from batonpass.machines.coupling import Confirmed, Ran
from batonpass.machines.events import Call, Stop
from batonpass.machines.records import POSITIONS, About, Position, RuleMovedOn, StoppingState
from batonpass.machines.rulebook import KEEP_GOING, RISK
from batonpass.machines.session.calls import pending_calls
from batonpass.machines.turn import Turn
from batonpass.machines.workflows import messages
from batonpass.machines.workflows.matching import Match, happened, match
from batonpass.machines.workflows.own import OwnRule, Source

MAX_STALE = 20
_VERBS = {"commit": "提交", "push": "推送", "deploy": "部署", "merge": "合并", "publish": "发布"}
_KEYWORDS = {Verdict.DENY: "denies", Verdict.ASK: "asks", Verdict.WARN: "warns"}


@frozen
class Standing:
    """A stored `Position`, as its machine sees it."""

    state: StrEnum
    used: int = 0
    stale: tuple[str, ...] = ()
    lost: str = ""  # The stored state, if the policy no longer has it.


Entry = Transition[Standing] | Gate[Standing]


class _TaskMachine(Machine[Standing]):
    """All of a task's positions share one record, so that an event reads one however many rules there are."""

    def load(self, turn: Turn, key: str | None) -> Standing:
        if (stored := turn.positions.get(self.name)) is None:
            return self.blank
        try:
            return Standing(self.chart.states(stored.state), stored.used, stored.stale)
        except ValueError:
            return evolve(self.blank, lost=stored.state)

    def save(self, turn: Turn, key: str, value: Standing) -> None:
        positions = {name: each for name, each in turn.positions.items() if name != self.name}
        if evolve(value, lost="") != self.blank:
            positions[self.name] = Position(value.state.value, value.used, value.stale)
        if positions:
            turn.records.put(key, positions)
        else:
            turn.records.delete(key)


def _of_the_task(turn: Turn, _: object) -> str | None:
    return key(POSITIONS, turn.task) if turn.session.id else None


def states_named(names: Iterable[str]) -> type[StrEnum]:
    return cast(type[StrEnum], StrEnum("State", {f"STATE_{at}": name for at, name in enumerate(names)}))


def own_rule(name: str, rule: str, summary: str, source: Source, start: StrEnum, table: Iterable[Entry]) -> OwnRule:
    concerns = frozenset(topic for pattern in source.patterns for topic in topics.of_pattern(pattern))
    chart = Chart(type(start), *table)
    machine = _TaskMachine(name, chart, Standing(start), _of_the_task, shown=False, topics=concerns)
    # At this rank, a halt, a waiting question and a handoff all let a stop through.
    rank = KEEP_GOING if any(pattern.stop for pattern in source.patterns) else RISK
    return OwnRule(name, (machine,), (Rule(rule, summary, rank),), source=source)


def gates(
    rule: str,
    state: StrEnum,
    limits: Limits,
    when: Text | str,
    ways_out: Sequence[Pattern],
    after: int = 0,
) -> Iterator[Gate[Standing]]:
    next_step = messages.steps_to(ways_out)

    def of_call(verdict: Verdict, patterns: Sequence[Pattern]) -> Any:
        def matches(standing: Standing, call: Call, turn: Turn) -> Text | None:
            found = matching(patterns, call, turn)
            if not found or (after and standing.used + times(found) <= after):
                return None
            pattern, where = found[0]
            chained = any(at < where.parts[0] for way in ways_out for at in _attempts(way, call, turn))
            return messages.finding(
                verdict, limits, pattern, where, when, messages.ONE_AT_A_TIME if chained else next_step
            )

        return matches

    def of_stop(verdict: Verdict, pattern: Pattern) -> Any:
        text = messages.finding(verdict, limits, pattern, None, when, next_step)

        def matches(standing: Standing, stop: Stop, turn: Turn) -> Text | None:
            # The agent only answers its user. In a marathon, the session lets such a stop through, and pauses.
            answers = turn.session.stopping.state is StoppingState.SPOKEN_TO and not coupling.in_marathon(turn)
            return text if is_own_stop(stop) and standing.used >= after and not answers else None

        return matches

    for verdict, patterns in limits.by_verdict.items():
        label = f"{verdict} {messages.label(patterns)}"
        if any(pattern.is_of_calls for pattern in patterns):
            yield gate(rule, state, Call, label=label, **{_KEYWORDS[verdict]: of_call(verdict, patterns)})
        for pattern in [pattern for pattern in patterns if pattern.stop][:1]:
            yield gate(rule, state, Stop, label=label, **{_KEYWORDS[verdict]: of_stop(verdict, pattern)})


def _attempts(way: Pattern, call: Call, turn: Turn) -> Sequence[int]:
    """The parts that may take that way. Only their result can tell, so what follows them needs a call of its own."""
    if check := way.passed or way.failed:
        return prefixes.parts_with(check, call.command)
    return found.parts if (found := match(way, call, turn)) and not found.doubtful else ()


def gates_ahead(
    rule: str,
    state: StrEnum,
    way: Sequence[Pattern],
    limits: Limits,
    when: Text | str,
    denied_here: Sequence[Pattern] = (),
) -> Iterator[Gate[Standing]]:
    """`echo … > src/a.py && git commit` takes the way to a state, and then does what that state forbids."""
    leading = [pattern for pattern in way if pattern.is_of_calls]
    limits = evolve(limits, deny=tuple(pattern for pattern in limits.deny if pattern not in denied_here))

    def is_on_the_way(call: Call, last: int, turn: Turn) -> bool:
        """An earlier part leads there, or a write that was sent beside this call and has no result yet."""
        for pattern in leading:
            # Behind `&&`, nothing runs after a failure.
            earlier = (call.command.parts[at] for at in _attempts(pattern, call, turn) if at < last)
            if any(not (pattern.failed and part.proven) for part in earlier):
                return True
        writes = [pattern for pattern in leading if pattern.write and not pattern.needs_result]
        others = [
            each for each in (pending_calls(turn) if writes else ()) if each.id != call.id and not each.command.runs
        ]
        return any(match(pattern, each, turn) for each in others for pattern in writes)

    def ahead(verdict: Verdict, patterns: Sequence[Pattern]) -> Any:
        def matches(_: Standing, call: Call, turn: Turn) -> Text | None:
            for pattern in patterns:
                if (found := match(pattern, call, turn)) and is_on_the_way(call, found.parts[-1], turn):
                    return messages.finding(verdict, limits, pattern, found, when, messages.ONE_AT_A_TIME)
            return None

        return matches

    for verdict, patterns in limits.by_verdict.items() if leading else ():
        yield gate(rule, state, Call, **{_KEYWORDS[verdict]: ahead(verdict, patterns)})


def matching(patterns: Sequence[Pattern], call: Call, turn: Turn) -> list[tuple[Pattern, Match]]:
    return [(pattern, found) for pattern in patterns if (found := match(pattern, call, turn))]


def times(found: Sequence[tuple[Pattern, Match]]) -> int:
    """Each part of `make deploy && make deploy` counts."""
    return len({at for pattern, each in found if pattern.command for at in each.parts}) or min(len(found), 1)


def last_match(patterns: Sequence[Pattern], standing: Standing, ran: Ran, turn: Turn, *, perhaps: bool = False) -> int:
    """The last part of the call by which one of them matches; -1 if none does."""
    trusted = [pattern for pattern in patterns if not (pattern.passed and ran.call.id in standing.stale)]
    return max((at for pattern in trusted for at in happened(pattern, ran, turn, perhaps=perhaps)), default=-1)


def answer_matches(patterns: Sequence[Pattern], key: str) -> Callable[[Standing, Confirmed, Turn], bool]:
    return lambda _, answer, __: answer.key == key and any(each.confirmed is answer.approve for each in patterns)


def is_own_stop(stop: Stop) -> bool:
    return not (stop.interrupted or stop.background)


def stops(_: Standing, stop: Stop, __: Turn) -> bool:
    return is_own_stop(stop)


def refused_by(rule: str) -> Callable[[Standing, Refused, Turn], bool]:
    return lambda _, refused, __: rule in refused.rules


def note_calls_under_way(standing: Standing, _: object, turn: Turn) -> Standing:
    stale = [call.id for call in pending_calls(turn) if call.command.runs]
    return evolve(standing, stale=tuple(stale[-MAX_STALE:]), lost="")


def ask(rule: str, key: str, limits: Limits) -> Callable[[Standing, object, Turn], None]:
    words = messages.quoted(limits.question)
    # A yes may name what waits for it, as in "yes, commit it".
    held = " ".join(word for pattern in limits.deny for word in (*pattern.command, *pattern.tool))
    goal = " ".join(
        [limits.question, held, "it this that", *(chinese for verb, chinese in _VERBS.items() if verb in held)]
    )

    def put_question(_: Standing, event: object, turn: Turn) -> None:
        """A refusal tells the agent to wait for the answer, so the question is put again, which lets it stop."""
        if isinstance(event, Refused) or all(each.key != key for each in turn.session.dialogue.unanswered):
            text, away = messages.ASKS.of(rule=rule, words=words), coupling.user_is_away(turn)
            turn.ask(About.RULE, text, key=key, goal=goal, subject=f"“{words}”", park=away)
            turn.tell_agent((messages.PARKED if away else messages.ASKED).of(words=words))

    return put_question


def withdraw(key: str) -> Callable[[Standing, object, Turn], None]:
    def withdraw_question(_: Standing, __: object, turn: Turn) -> None:
        if any(each.key == key for each in turn.session.dialogue.unanswered):
            turn.inform(RuleMovedOn(key))
            if not turn.session.dialogue.unanswered:
                turn.back_to_work()

    return withdraw_question


def say(text: Text) -> Callable[[Standing, object, Turn], None]:
    return lambda _, __, turn: turn.tell_agent(text)
