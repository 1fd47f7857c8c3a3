"""Judge, then move: the two passes of an event over the machines. `transitions` does the moving."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

import transitions

from batonpass.engine.chart import Automatic, Branch, Chart, Choice, Gate, Step
from batonpass.engine.machine import Machine
from batonpass.engine.text import Text
from batonpass.engine.turn import Move, RawFinding, Turn
from batonpass.engine.values import evolve
from batonpass.engine.verdicts import Mode, Verdict

T = TypeVar("T")

MAX_SIGNALS = 100_000
_CHOOSE = "choose"
_ENFORCE, _WARN, _OFF = Mode.ENFORCE, Mode.WARN, Mode.OFF


class _Parts(dict[str, tuple[T, ...]]):
    """By state, the gates or the triggers that one machine has for one class of event."""

    def __init__(self, find: Callable[[str], tuple[T, ...]]) -> None:
        self._find = find

    def __missing__(self, state: str) -> tuple[T, ...]:
        found = self[state] = self._find(state)
        return found


class _Audience(Generic[T]):
    """The machines that have gates, or rows, for one class of event, each with what it has in each state."""

    def __init__(
        self, machines: Iterable[Machine[Any]], kind: type, find: Callable[[Chart[Any], type, str], tuple[T, ...]]
    ) -> None:
        self._members = [(machine, _Parts(partial(find, machine.chart, kind))) for machine in machines]
        self._always = [at for at, (machine, _) in enumerate(self._members) if machine.topics is None]
        self._by_topic: dict[str, list[int]] = {}
        for at, (machine, _) in enumerate(self._members):
            for topic in machine.topics or ():
                self._by_topic.setdefault(topic, []).append(at)
        self.everyone = self._members if len(self._always) == len(self._members) else []  # If topics do not matter.

    def of(self, turn: Turn, event: object) -> list[tuple[Machine[Any], _Parts[T]]]:
        if not self._members or (topics := turn.topics(event)) is None:
            return self._members
        concerned = {at for topic in topics for at in self._by_topic.get(topic, ())}
        return [self._members[at] for at in sorted((*self._always, *concerned))]


class Dispatcher:
    """The machines in their fixed order."""

    def __init__(self, machines: Sequence[Machine[Any]]) -> None:
        self.machines = tuple(machines)
        self._judges: dict[type, _Audience[Gate[Any]]] = {}
        self._hearers: dict[type, _Audience[_Trigger]] = {}

    def judge(self, turn: Turn, event: object) -> list[RawFinding]:
        """What the gates have to say, modes applied. Nothing changes."""
        kind = type(event)
        if (judges := self._judges.get(kind)) is None:
            machines = (each for each in self.machines if each.chart.judges(kind))
            judges = self._judges[kind] = _Audience(machines, kind, _gates)
        reports = []
        facts = turn.facts
        for machine, gates in judges.everyone or judges.of(turn, event):
            value = machine.load(turn, machine.key(turn, event))
            for gate in gates[value.state]:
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
            machines = (each for each in self.machines if each.chart.hears(kind))
            hearers = self._hearers[kind] = _Audience(machines, kind, _triggers)
        taken, outer = False, turn.moving
        for machine, rows in hearers.everyone or hearers.of(turn, event):
            if machine is not sender and (key := machine.key(turn, event)) is not None:
                value = machine.load(turn, key)
                for trigger in rows[value.state]:
                    turn.moving = machine
                    if trigger.machine.run(trigger, _Model(machine, key, value, event, turn)):
                        taken = True
                        break
        turn.moving = outer
        return taken


class _Model:
    """What `transitions` moves: one value on its way through one event. The values themselves are frozen."""

    __slots__ = ("because", "event", "key", "machine", "state", "taken", "turn", "value")

    def __init__(self, machine: Machine[Any], key: str, value: Any, event: object, turn: Turn) -> None:
        self.machine, self.key, self.value, self.event, self.turn = machine, key, value, event, turn
        self.state: str = value.state
        self.taken: Branch[Any] | None = None
        self.because = ""  # The last rule that held on the way.

    def admits(self, part: Branch[Any] | Step[Any]) -> bool:
        turn = self.turn
        if not part.because:
            return part.when is None or bool(part.when(self.value, self.event, turn))
        mode = turn.mode(part.because)
        if not (answer := mode is not _OFF and (part.when is None or part.when(self.value, self.event, turn))):
            return False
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

    after: list[Any]

    def execute(self, event_data: Any) -> bool:
        for condition in self.conditions:
            if not condition.check(event_data):
                return False
        if self.dest:
            self._change_state(event_data)
        for callback in self.after:
            callback(event_data)
        return True


class _Trigger(transitions.Event):
    """Likewise, and without the queue. It is pulled only in a state that has transitions for it."""

    machine: "_Runner"

    def trigger(self, model: Any, *args: Any, **kwargs: Any) -> bool:
        data = transitions.EventData(self.machine.states[model.state], self, self.machine, model, args, kwargs)
        self._process(data)
        return bool(data.result)


class _Runner(transitions.Machine):
    """A chart as one flat `transitions.Machine`, shared by all values and threads. A choice is a state of it.

    The hierarchical machine would not do: it is not safe from threads.
    """

    transition_cls = _Transition
    event_cls = _Trigger

    def __init__(self, chart: Chart[Any]) -> None:
        choices = dict.fromkeys(branch.to for branch in chart.branches if isinstance(branch.to, Choice))
        self._choices = {each: f"choice {number}" for number, each in enumerate(choices)}
        names = [*(state.value for state in chart.states), *self._choices.values()]
        super().__init__(None, names, names[0], auto_transitions=False, send_event=True)
        for transition in chart.transitions:
            self._add(repr(transition.event), [state.value for state in transition.sources], transition.branch)
        for each, name in self._choices.items():
            for branch in each.branches:
                self._add(_CHOOSE, [name], branch)
        self._automatic = {state: self.triggers([Automatic], state) for state in names}

    def triggers(self, kinds: Iterable[type], state: str) -> tuple[_Trigger, ...]:
        found = (self.events.get(repr(kind)) for kind in kinds)
        return tuple(each for each in found if isinstance(each, _Trigger) and state in each.transitions)

    def run(self, trigger: _Trigger, model: _Model) -> bool:
        if not trigger.trigger(model):
            return False
        self._choose(model)
        model.state = model.value.state
        for automatic in self._automatic[model.state]:
            if automatic.trigger(model):
                self._choose(model)
        return True

    def _choose(self, model: _Model) -> None:
        while model.taken and isinstance(model.taken.to, Choice):
            self.events[_CHOOSE].trigger(model)

    def _add(self, trigger: str, sources: list[Any], branch: Branch[Any]) -> None:
        target = self._choices[branch.to] if isinstance(branch.to, Choice) else branch.to and branch.to.value
        conditions = partial(_holds, branch) if branch.when or branch.because else None
        self.add_transition(trigger, sources, target, conditions=conditions, after=partial(_take, branch))


def _holds(branch: Branch[Any], data: Any) -> bool:
    model: _Model = data.model
    return model.admits(branch)


def _take(branch: Branch[Any], data: Any) -> None:
    data.model.take(branch)


_RUNNERS: WeakKeyDictionary[Chart[Any], _Runner] = WeakKeyDictionary()


def _gates(chart: Chart[Any], kind: type, state: str) -> tuple[Gate[Any], ...]:
    return chart.gates_for(state, kind)


def _triggers(chart: Chart[Any], kind: type, state: str) -> tuple[_Trigger, ...]:
    """The rows of the event's own class come before those of its bases."""
    if not any(state in each.sources and issubclass(kind, each.event) for each in chart.transitions):
        return ()
    return _runner_of(chart).triggers(kind.__mro__, state)


def _runner_of(chart: Chart[Any]) -> _Runner:
    """Made when the chart first has a row to try, and then kept for all engines."""
    return _RUNNERS.get(chart) or _RUNNERS.setdefault(chart, _Runner(chart))
