"""A gate as a chart: `waiting` for its `since`, then `armed`, and after its `until` `waiting` again or `lifted`."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache

from batonpass.engine.chart import row
from batonpass.engine.events import Refused
from batonpass.engine.text import Text, joined
from batonpass.engine.values import evolve
from batonpass.formats.workflows import MAX_RULES, Gate, Pattern
from batonpass.machines.coupling import Confirmed, Ran
from batonpass.machines.events import Call, Stop
from batonpass.machines.turn import Turn
from batonpass.machines.workflows import messages, parts
from batonpass.machines.workflows.own import OwnRule
from batonpass.machines.workflows.parts import Entry, Standing


@lru_cache(maxsize=2 * MAX_RULES)
def compile_gate(name: str, gate: Gate) -> OwnRule:
    rule = f"gate.{name}"
    states = parts.states_named(["waiting", "armed"] if gate.since else ["armed", *["lifted"] * bool(gate.until)])
    ((verdict, patterns),) = gate.by_verdict.items()
    summary = f"The policy's gate: {verdict} {messages.label(patterns)}."
    return parts.own_rule(rule, rule, summary, gate, next(iter(states)), _table(rule, gate, patterns, states))


def _table(rule: str, gate: Gate, patterns: Sequence[Pattern], states: type[StrEnum]) -> Iterator[Entry]:
    armed = states("armed")
    since = messages.SINCE.of(what=messages.described(gate.since[0])) if gate.since else ""
    used_up = messages.USED_UP.of(count=gate.after) if gate.after > 1 else messages.USED_ONCE if gate.after else ""
    when = joined([used_up, since], "")
    yield from parts.gates(rule, armed, gate, when, gate.until, gate.after)
    if gate.after:
        yield from _counting(rule, patterns, gate.after, armed)
    if gate.until:
        yield from _disarming(rule, gate, armed, states("waiting" if gate.since else "lifted"))
    if gate.since:
        yield from _arming(rule, gate, when, states("waiting"), armed)


def _counting(rule: str, patterns: Sequence[Pattern], most: int, armed: StrEnum) -> Iterator[Entry]:
    """A call counts when it is let through, so that calls in parallel cannot all be the last."""

    def times(standing: Standing, event: Call | Stop, turn: Turn) -> int:
        found = (
            parts.times(parts.matching(patterns, event, turn)) if isinstance(event, Call) else parts.is_own_stop(event)
        )
        return max(0, min(found, most - standing.used))

    def counts(standing: Standing, event: Call | Stop, turn: Turn) -> bool:
        return times(standing, event, turn) > 0

    def count(standing: Standing, event: Call | Stop, turn: Turn) -> Standing:
        return evolve(standing, used=standing.used + times(standing, event, turn))

    if any(pattern.is_of_calls for pattern in patterns):
        yield row(armed, Call, when=counts, then=count, because=rule, label=f"the first {most} pass")
    if any(pattern.stop for pattern in patterns):
        yield row(armed, Stop, when=counts, then=count, because=rule, label=f"the first {most} stops pass")


def _arming(rule: str, gate: Gate, when: Text, waiting: StrEnum, armed: StrEnum) -> Iterator[Entry]:
    def arms(standing: Standing, ran: Ran, turn: Turn) -> bool:
        """`sed -i … && pytest` has disarmed it again."""
        at = parts.last_match(gate.since, standing, ran, turn, perhaps=True)
        return at >= 0 and at > parts.last_match(gate.until, standing, ran, turn)

    label, steps = messages.label(gate.since), (parts.note_calls_under_way, parts.withdraw(rule))
    if not gate.after:
        yield from parts.gates_ahead(rule, waiting, gate.since, gate, when)
    if any(pattern.is_of_calls for pattern in gate.since):
        yield row(waiting, Ran, when=arms, to=armed, then=steps, because=rule, label=label)
        yield row(armed, Ran, when=arms, then=steps, because=rule)
    if any(pattern.stop for pattern in gate.since):
        yield row(waiting, Stop, when=parts.stops, to=armed, because=rule, label="stop")


def _disarming(rule: str, gate: Gate, armed: StrEnum, free: StrEnum) -> Iterator[Entry]:
    def disarms(standing: Standing, ran: Ran, turn: Turn) -> bool:
        at = parts.last_match(gate.until, standing, ran, turn)
        return at >= 0 and at >= parts.last_match(gate.since, standing, ran, turn, perhaps=True)

    def start_afresh(standing: Standing, _: object, __: Turn) -> Standing:
        return Standing(standing.state)

    steps = (start_afresh, parts.withdraw(rule))
    if of_calls := [pattern for pattern in gate.until if pattern.is_of_calls]:
        yield row(armed, Ran, when=disarms, to=free, then=steps, because=rule, label=messages.label(of_calls))
    if any(pattern.stop for pattern in gate.until):
        yield row(armed, Stop, when=parts.stops, to=free, then=steps, because=rule, label="stop")
    if gate.question:
        said_yes = parts.answer_matches(gate.until, rule)
        lift = (start_afresh, parts.say(messages.LIFTED.of(rule=rule)))
        yield row(armed, Confirmed, when=said_yes, to=free, then=lift, because=rule, label="confirmed")
        yield row(armed, Refused, when=parts.refused_by(rule), then=parts.ask(rule, rule, gate), because=rule)
