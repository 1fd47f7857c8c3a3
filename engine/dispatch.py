"""Judge, then move: the two passes of an event over the machines. `transitions` does the moving."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import transitions

from batonpass.engine.chart import Automatic, Branch, Chart, Choice, Step
from batonpass.engine.machine import Machine
from batonpass.engine.text import Text
from batonpass.engine.turn import Move, RawFinding, Turn
from batonpass.engine.values import evolve
from batonpass.engine.verdicts import Mode, Verdict

MAX_SIGNALS = 100_000
_CHOOSE = "choose"
_ENFORCE, _WARN, _OFF = Mode.ENFORCE, Mode.WARN, Mode.OFF


class _Audience:
    """The machines that have gates, or rows, for one class of event."""

    def __init__(self, machines: Iterable[Machine[Any]]) -> None:
        self._machines = list(machines)
        self._always = [at for at, machine in enumerate(self._machines) if machine.topics is None]
        self._by_topic: dict[str, list[int]] = {}
        for at, machine in enumerate(self._machines):
            for topic in machine.topics or ():
                self._by_topic.setdefault(topic, []).append(at)
        self.everyone = self._machines if len(self._always) == len(self._machines) else []  # If topics do not matter.

    def of(self, turn: Turn, event: object) -> list[Machine[Any]]:
        if not self._machines or (topics := turn.topics(event)) is None:
            return self._machines
        concerned = {at for topic in topics for at in self._by_topic.get(topic, ())}
        return [self._machines[at] for at in sorted((*self._always, *concerned))]


class Dispatcher:
    """The machines in their fixed order."""

    def __init__(self, machines: Sequence[Machine[Any]]) -> None:
        self.machines = tuple(machines)
        self._judges: dict[type, _Audience] = {}
        self._hearers: dict[type, _Audience] = {}
        self._runners: dict[Machine[Any], _Runner] = {}

    def judge(self, turn: Turn, event: object) -> list[RawFinding]:
        """What the gates have to say, modes applied. Nothing changes."""
        kind = type(event)
        if (judges := self._judges.get(kind)) is None:
            judges = self._judges[kind] = _Audience(each for each in self.machines if each.chart.judges(kind))
        reports = []
        facts = turn.facts
        for machine in judges.everyone or judges.of(turn, event):
            value = machine.load(turn, machine.key(turn, event))
            for gate in machine.chart.gates_for(value.state, kind):
                mode = _ENFORCE if gate.always else turn.mode(gate.rule)
                if mode is _OFF:
                    continue
                unknowns = facts.unknowns
                answer = gate.when(value, event, turn)
                (turn.exercised if facts.unknowns == unknowns else turn.uncheckable).append(gate.rule)
                if answer:
                    rule = turn.rules[gate.rule]
                    text = answer if isinstance(answer, Text) else gate.saying or Text(rule.summary)
                    verdict = gate.verdict if mode is Mode.ENFORCE else Verdict.WARN
                    reports.append(RawFinding(rule, verdict, text, gate.always))
        return reports

    def move(self, turn: Turn, event: object) -> None:
        """Give the event to every machine, and then each signal that this raises."""
        self.deliver(turn, event)
        if turn.signals:
            self.settle(turn)

    def settle(self, turn: Turn) -> None:
        """Give each waiting signal to every machine but the one that raised it."""
        for _ in range(MAX_SIGNALS):
            if not turn.signals:
                return
            signal, sender = turn.signals.popleft()
            self.deliver(turn, signal, sender)
        raise RuntimeError(f"the machines keep signalling {type(signal).__name__}")

    def deliver(self, turn: Turn, event: object, sender: Machine[Any] | None = None) -> bool:
        """One round, which leaves signals waiting. Says whether any machine had a row for the event."""
        kind = type(event)
        if (hearers := self._hearers.get(kind)) is None:
            hearers = self._hearers[kind] = _Audience(each for each in self.machines if each.chart.hears(kind))
        taken, outer = False, turn.moving
        for machine in hearers.everyone or hearers.of(turn, event):
            if machine is not sender and (key := machine.key(turn, event)) is not None:
                value = machine.load(turn, key)
                runner = self._runners.get(machine) or self._runners.setdefault(machine, _runner_of(machine.chart))
                if triggers := runner.triggers[value.state, kind]:
                    turn.moving = machine
                    taken |= runner.run(_Model(machine, key, value, event, turn), triggers)
        turn.moving = outer
        return taken


class _Model:
    """What `transitions` moves: one value on its way through one event. The values themselves are frozen."""

    __slots__ = ("because", "event", "key", "machine", "state", "taken", "turn", "value")

    def __init__(self, machine: Machine[Any], key: str, value: Any, event: object, turn: Turn) -> None:
        self.machine, self.key, self.value, self.event, self.turn = machine, key, value, event, turn
        self.state = str(value.state)
        self.taken: Branch[Any] | None = None
        self.because = ""  # The last rule that held on the way.

    def admits(self, part: Branch[Any] | Step[Any]) -> bool:
        turn = self.turn
        mode = turn.mode(part.because) if part.because else _ENFORCE
        answer = mode is not _OFF and (part.when is None or part.when(self.value, self.event, turn))
        if not (answer and part.because):
            return bool(answer)
        turn.exercised.append(part.because)
        rule = turn.rules[part.because]
        if mode is _WARN and rule.binding:
            turn.report(rule.name, answer if isinstance(answer, Text) else Text(rule.summary), Verdict.WARN)
            return False
        if isinstance(answer, Text):
            turn.report(rule.name, answer)
        self.because = rule.name
        return True

    def take(self, branch: Branch[Any]) -> None:
        machine, turn, before = self.machine, self.turn, self.value
        turn.taken.append(branch)
        self.taken = branch
        if not (branch.to is None or isinstance(branch.to, Choice) or branch.to is before.state):
            source, target = machine.chart.shown(before.state), machine.chart.shown(branch.to)
            if source != target and machine.journalled:
                turn.moves.append(Move(machine.name, source, target, type(self.event).__name__, self.because))
            turn.left.append(before.state)
            self.value = evolve(before, state=branch.to)
        for step in branch.steps:
            if not (step.when or step.because) or self.admits(step):
                self.value = step.update(self.value, self.event, turn) or self.value
        if self.value is not before:
            # A step may have changed where the value lives, as when a session joins a line.
            self.key = machine.key(turn, self.event) or self.key
            machine.save(turn, self.key, self.value)


class _Transition(transitions.Transition):
    """Without the log lines and the unused kinds of callback, which cost more than most guards."""

    def execute(self, event_data: Any) -> bool:
        for condition in self.conditions:
            if not condition.check(event_data):
                return False
        if self.dest:
            self._change_state(event_data)
        for callback in self.after:
            event_data.machine.callback(callback, event_data)
        return True


class _Machine(transitions.Machine):
    transition_cls = _Transition


class _Triggers(dict[tuple[str, type], tuple[transitions.Event, ...]]):
    """By state and class of event. The rows of the event's own class come before those of its bases."""

    def __init__(self, machine: transitions.Machine) -> None:
        self._events = machine.events

    def __missing__(self, key: tuple[str, type]) -> tuple[transitions.Event, ...]:
        state, event = key
        triggers = (self._events.get(repr(kind)) for kind in ((Automatic,) if event is Automatic else event.__mro__))
        found = self[key] = tuple(trigger for trigger in triggers if trigger and state in trigger.transitions)
        return found


class _Runner:
    """A chart as one flat `transitions.Machine`, shared by all values and threads. A choice is a state of it.

    The hierarchical machine would not do: it is not safe from threads.
    """

    def __init__(self, chart: Chart[Any]) -> None:
        choices = dict.fromkeys(branch.to for branch in chart.branches if isinstance(branch.to, Choice))
        self._choices = {each: f"choice {number}" for number, each in enumerate(choices)}
        names = [*(state.value for state in chart.states), *self._choices.values()]
        self._machine = _Machine(None, names, names[0], auto_transitions=False, send_event=True)
        self.triggers = _Triggers(self._machine)
        for transition in chart.transitions:
            self._add(repr(transition.event), [state.value for state in transition.sources], transition.branch)
        for each, name in self._choices.items():
            for branch in each.branches:
                self._add(_CHOOSE, [name], branch)

    def run(self, model: _Model, triggers: tuple[transitions.Event, ...]) -> bool:
        if not self._fire(model, triggers):
            return False
        model.state = str(model.value.state)
        if automatic := self.triggers[model.state, Automatic]:
            self._fire(model, automatic)
        return True

    def _fire(self, model: _Model, triggers: tuple[transitions.Event, ...]) -> bool:
        for trigger in triggers:
            if trigger.trigger(model):
                while model.taken and isinstance(model.taken.to, Choice):
                    self._machine.events[_CHOOSE].trigger(model)
                return True
        return False

    def _add(self, trigger: str, sources: list[Any], branch: Branch[Any]) -> None:
        target = self._choices[branch.to] if isinstance(branch.to, Choice) else branch.to and branch.to.value
        conditions = partial(_holds, branch) if branch.when or branch.because else None
        self._machine.add_transition(trigger, sources, target, conditions=conditions, after=partial(_take, branch))


def _holds(branch: Branch[Any], data: Any) -> bool:
    return bool(data.model.admits(branch))


def _take(branch: Branch[Any], data: Any) -> None:
    data.model.take(branch)


_RUNNERS: WeakKeyDictionary[Chart[Any], _Runner] = WeakKeyDictionary()


def _runner_of(chart: Chart[Any]) -> _Runner:
    """Made when the chart first hears something, and then kept for all engines."""
    return _RUNNERS.get(chart) or _RUNNERS.setdefault(chart, _Runner(chart))
