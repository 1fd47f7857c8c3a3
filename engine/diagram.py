"""Any machine as a Mermaid state diagram, drawn by `transitions` from the machine's table."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from transitions.extensions import GraphMachine

from batonpass.engine.chart import Automatic, Branch, Transition
from batonpass.engine.machine import Machine
from batonpass.engine.patterns import regex

# A row that leaves this many states would hide the others. It is drawn once, from a node that stands for them all.
MANY_SOURCES = 4
# What Mermaid takes as a state's id: a plain word that is none of its own.
_ID = regex(r"(?!(?i:as|class|classdef|click|default|direction|end|note|scale|state|style)$)[A-Za-z]\w*", re.ASCII)


def mermaid(machine: Machine[Any], *, everything: bool = False) -> str:
    """The main ways through the chart; with `everything`, also those that its author marked as minor."""
    chart = machine.chart
    ids = {
        state.value: state.value if _ID.fullmatch(state.value) else f"state_{number}"
        for number, state in enumerate(chart.states, 1)
    }
    titles = {
        ids[state]: state.value if chart.shown(state) == state else f"{state} (shown as {chart.shown(state)})"
        for state in chart.states
    }
    groups: dict[tuple[StrEnum, ...], str] = {}
    edges = dict.fromkeys(_edges(machine, groups, everything))
    titles |= {name: _title(sources, tuple(chart.states)) for sources, name in groups.items()}
    drawing = GraphMachine(
        graph_engine="mermaid",
        auto_transitions=False,
        states=list(titles),
        initial=ids[machine.blank.state],
        transitions=[{"trigger": "on", "source": ids.get(a, a), "dest": ids[b], "label": text} for a, b, text in edges],
    )
    lines = drawing.get_graph().draw(None).splitlines()
    # Its colours are for a live machine's present state, and its flat machine cannot give a state a title.
    arrows = [line.replace(" | ", "<br>") for line in lines if " --> " in line]
    nodes = [f'  state "{title}" as {name}' for name, title in titles.items() if title != name]
    return "\n".join(["stateDiagram-v2", *nodes, *arrows, *_limits(machine, ids)])


def _limits(machine: Machine[Any], ids: dict[str, str]) -> Iterator[str]:
    for state in machine.chart.states:
        if labels := dict.fromkeys(gate.label for gate in machine.chart.gates if gate.label and state in gate.states):
            yield f"  note right of {ids[state]}: {'<br>'.join(map(_plain, labels))}"


def _plain(text: str) -> str:
    """These would end a label or a statement, so they are written as Mermaid's entities."""
    return re.sub(r'[#;:|<>%"]', lambda mark: f"#{ord(mark[0])};", " ".join(text.split()))


def _edges(
    machine: Machine[Any], groups: dict[tuple[StrEnum, ...], str], everything: bool
) -> Iterator[tuple[str, str, str]]:
    for transition, route in machine.chart.routes:
        if not everything and any(branch.minor for branch in route):
            continue
        target, label = route[-1].to, _label(transition, route)
        sources = tuple(state for state in machine.chart.states if state in transition.sources)
        if target is None:
            # A row that stays is drawn only if its author named it.
            yield from ((state.value, state.value, label) for state in sources[:1] if route[-1].label)
        elif len(sources) >= MANY_SOURCES:
            yield groups.setdefault(sources, f"any_{len(groups) + 1}"), str(target), label
        else:
            yield from ((state.value, str(target), label) for state in sources if state != target or route[-1].label)


def _title(sources: tuple[StrEnum, ...], states: tuple[StrEnum, ...]) -> str:
    others = [state for state in states if state not in sources]
    if len(others) < len(sources):
        return f"any state but {', '.join(others)}" if others else "any state"
    return f"any of {', '.join(sources)}"


def _label(transition: Transition[Any], route: tuple[Branch[Any], ...]) -> str:
    """The cause, and in brackets the branches that lead on from it."""
    first, event = route[0], transition.event
    name = getattr(event, "name", None)
    cause = name if isinstance(name, str) else re.sub(r"(?<=[a-z])(?=[A-Z])", " ", event.__name__).lower()
    words = [_words(branch) for branch in route]
    head = words[0] if first.label or event is Automatic else ", ".join(filter(None, (cause, words[0])))
    conditions = ", ".join(filter(None, words[1:]))
    return _plain(f"{head} [{conditions}]" if conditions else head)


def _words(branch: Branch[Any]) -> str:
    guard = getattr(branch.when, "__name__", "")
    return branch.label or ("" if guard == "<lambda>" else guard.replace("_", " ").strip())
