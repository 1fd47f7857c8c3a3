"""Judge, then move: the two passes of an event over the machines."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from batonpass.engine.chart import Row
from batonpass.engine.machine import Machine
from batonpass.engine.text import Text
from batonpass.engine.turn import Move, Report, Turn
from batonpass.engine.values import evolve
from batonpass.engine.verdicts import Mode, Verdict

MAX_SIGNALS = 100_000


class Dispatcher:
    """The machines in their fixed order."""

    def __init__(self, machines: Sequence[Machine[Any]]) -> None:
        self.machines = tuple(machines)
        self._judges: dict[type, list[Machine[Any]]] = {}
        self._hearers: dict[type, list[Machine[Any]]] = {}

    def judge(self, turn: Turn, event: object) -> list[Report]:
        """What the gates have to say, modes applied. Nothing changes."""
        kind = type(event)
        if (judges := self._judges.get(kind)) is None:
            judges = self._judges[kind] = [machine for machine in self.machines if machine.chart.judges(kind)]
        reports = []
        for machine in judges:
            value = turn.value_of(machine, event)
            for gate in machine.chart.gates_for(value.state, kind):
                mode = Mode.ENFORCE if gate.always else turn.mode(gate.rule)
                if mode is Mode.OFF:
                    continue
                unknowns = turn.facts.unknowns
                answer = gate.when(value, event, turn)
                (turn.exercised if turn.facts.unknowns == unknowns else turn.uncheckable).append(gate.rule)
                if answer:
                    rule = turn.rules[gate.rule]
                    text = answer if isinstance(answer, Text) else gate.saying or Text(rule.summary)
                    verdict = gate.verdict if mode is Mode.ENFORCE else Verdict.WARN
                    reports.append(Report(rule, verdict, text, gate.always))
        return reports

    def move(self, turn: Turn, event: object) -> None:
        """Give the event to every machine, and then each signal that this raises."""
        for _ in range(MAX_SIGNALS):
            kind = type(event)
            if (hearers := self._hearers.get(kind)) is None:
                hearers = self._hearers[kind] = [machine for machine in self.machines if machine.chart.hears(kind)]
            for machine in hearers:
                _step(machine, turn, event)
            if not turn.signals:
                return
            event = turn.signals.popleft()
        raise RuntimeError(f"the machines keep signalling {type(event).__name__}")


def _step(machine: Machine[Any], turn: Turn, event: object) -> None:
    home = machine.key(turn, event)
    if home is None:
        return
    value = (home and turn.rows.get(home, type(machine.blank))) or machine.blank
    if machine.chart.triggers_for(value.state, type(event)):
        taken = machine.chart.dispatch(value.state, type(event), partial(_admits, value, event, turn))
        if taken:
            _take(*taken, machine, home, value, event, turn)


def _take(row: Row[Any], state: str, machine: Machine[Any], home: str, value: Any, event: object, turn: Turn) -> None:
    turn.taken.append(row)
    moved = value
    if state is not value.state:
        turn.moves.append(Move(machine.name, value.state, state, type(event).__name__, row.because))
        moved = evolve(value, state=state)
    if row.then:
        moved = row.then(moved, event, turn) or moved
    if moved is not value:
        # The step may have changed where the value lives, as when a session joins a line.
        home = machine.key(turn, event) or home
        if moved == machine.blank:
            turn.rows.delete(home)
        else:
            turn.rows.put(home, moved)


def _admits(value: object, event: object, turn: Turn, row: Row[Any]) -> bool:
    if not row.because:
        return row.when is None or bool(row.when(value, event, turn))
    mode = turn.mode(row.because)
    answer = mode is not Mode.OFF and (row.when is None or row.when(value, event, turn))
    if not answer:
        return False
    turn.exercised.append(row.because)
    rule = turn.rules[row.because]
    if mode is Mode.WARN and rule.binding:
        turn.report(rule.name, answer if isinstance(answer, Text) else Text(rule.summary), Verdict.WARN)
        return False
    if isinstance(answer, Text):
        turn.report(rule.name, answer)
    return True
