"""A workflow as a chart: its limits are gates, and each entry of a state's `on` is a row."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import lru_cache, partial
from typing import Any

from batonpass.engine.chart import row
from batonpass.engine.events import Refused
from batonpass.engine.text import Text, joined
from batonpass.engine.values import evolve
from batonpass.formats.workflows import MAX_RULES, Way, Workflow
from batonpass.machines.coupling import Confirmed, ContextCleared, Joined, PolicyChanged, Ran
from batonpass.machines.events import Stop
from batonpass.machines.turn import Turn
from batonpass.machines.workflows import messages, parts
from batonpass.machines.workflows.own import OwnRule
from batonpass.machines.workflows.parts import Entry, Standing

Step = Callable[[Standing, object, Turn], Standing | None]


@lru_cache(maxsize=2 * MAX_RULES)
def compile_workflow(name: str, workflow: Workflow) -> OwnRule:
    compiler = _Compiler(name, workflow)
    summary = f"The policy's workflow: {', '.join(workflow.states)}."
    return parts.own_rule(name, compiler.rule, summary, workflow, compiler.start, compiler.table())


class _Compiler:
    def __init__(self, name: str, workflow: Workflow) -> None:
        self.name, self.rule, self.stages = name, f"workflow.{name}", workflow.states
        self.states = parts.states_named(workflow.states)
        self.start = self.states(workflow.start)

    def table(self) -> Iterator[Entry]:
        for state in self.states:
            stage = self.stages[state]
            onward = [way for way in stage.on if way.to != state and way.confirmed is not False]
            # A question is the way on. The other ways out of its state are for work that was not good yet.
            ways_out = [way for way in onward if way.confirmed] or onward
            yield from parts.gates(self.rule, state, stage, self._while_in(state), ways_out)
            for way in stage.on:
                yield self._row(state, way)
                if way.to != state:
                    there, when = self.stages[way.to], self._while_in(way.to)
                    yield from parts.gates_ahead(self.rule, state, [way], there, when, stage.deny)
            yield from self._asking_again(state)
            if state is not self.start or stage.message:
                yield row(state, ContextCleared, then=self._announce(state), because=self.rule, minor=True)
            if state is not self.start:
                yield row(state, Joined, then=self._announce(state), because=self.rule, minor=True)
        yield row(self.start, PolicyChanged, when=state_is_gone, then=self._start_over, minor=True)
        yield row(self.start, Joined, when=state_is_gone, then=self._start_over, minor=True)

    def _row(self, state: StrEnum, way: Way) -> Entry:
        def matches(standing: Standing, ran: Ran, turn: Turn) -> bool:
            return parts.last_match([way], standing, ran, turn) >= 0

        target, label = self.states(way.to), messages.label([way])
        leaving = (parts.note_calls_under_way, parts.withdraw(self._key(state)))
        agreed = (parts.say(messages.AGREED.of(rule=self.rule)),) if way.confirmed else ()
        entering = self._announce(target) if target is not state else self._ask(target)
        steps = (*leaving, *agreed, *entering)
        event: type = Stop if way.stop else Ran if way.is_of_calls else Confirmed
        answers = parts.answer_matches([way], self._key(state))
        guard: Any = {Stop: partial(parts.stops), Ran: matches, Confirmed: answers}[event]  # Each row needs its own.
        return row(state, event, when=guard, to=target, then=steps, because=self.rule, label=label)

    def _asking_again(self, state: StrEnum) -> Iterator[Entry]:
        """After a no, or in a new session, the question comes back when the agent needs its answer."""
        if not any(way.confirmed for way in self.stages[state].on):
            return
        key, ask, declined = self._key(state), self._ask(state), parts.say(messages.DECLINED.of(rule=self.rule))
        if all(way.confirmed is not False for way in self.stages[state].on):
            yield row(state, Confirmed, when=lambda _, answer, __: answer.key == key, then=declined, minor=True)
        yield row(state, Refused, when=parts.refused_by(self.rule), then=ask, because=self.rule, minor=True)
        if not any(way.stop for way in self.stages[state].on):
            yield row(state, Stop, when=parts.stops, then=ask, because=self.rule, minor=True)

    def _announce(self, state: StrEnum) -> tuple[Step, ...]:
        message = self.stages[state].message
        own = messages.SAYS.of(words=messages.quoted(message)) if message.strip() else ""
        return (parts.say(joined([messages.ENTERED.of(rule=self.rule, state=state), own], " ")), *self._ask(state))

    def _ask(self, state: StrEnum) -> tuple[Step, ...]:
        stage = self.stages[state]
        return (parts.ask(self.rule, self._key(state), stage),) if stage.question.strip() else ()

    def _start_over(self, standing: Standing, event: object, turn: Turn) -> Standing:
        parts.withdraw(self._key(standing.lost))(standing, event, turn)
        text = messages.STATE_IS_GONE.of(workflow=self.name, lost=standing.lost, start=self.start)
        turn.notify(text)
        turn.tell_agent(text)
        return evolve(standing, lost="")

    def _key(self, state: str) -> str:
        return f"{self.rule} {state}"

    def _while_in(self, state: str) -> Text:
        return messages.IN_STATE.of(workflow=self.name, state=state)


def state_is_gone(standing: Standing, _: object, __: Turn) -> bool:
    return bool(standing.lost)
