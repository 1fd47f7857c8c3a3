"""State diagrams, drawn from the machines' tables."""

import re
from collections import defaultdict
from typing import Any

from batonpass.engine.chart import Row
from batonpass.engine.machine import Machine
from batonpass.machines.events import Action
from batonpass.machines.rulebook import Protocol

# An edge that leaves most states would hide the rest; it is drawn once, from "any state".
MANY_SOURCES = 0.7
MAX_LABELS = 3


def diagrams(protocol: Protocol) -> str:
    return "\n\n".join(_diagram(machine) for machine in protocol.machines if len(machine.chart.states) > 1)


def _diagram(machine: Machine[Any]) -> str:
    edges: dict[tuple[str, str], list[str]] = defaultdict(list)
    states = machine.chart.states
    for row in machine.chart.rows:
        if row.to is not None:
            everywhere = len(states) > 3 and len(row.sources) >= MANY_SOURCES * len(states)
            for source in ["any"] if everywhere else [source for source in row.sources if source != row.to]:
                edges[source, row.to].append(_label(row))
    lines = ["```mermaid", "stateDiagram-v2", f"    [*] --> {machine.blank.state}"]
    if any(source == "any" for source, _ in edges):
        lines.append('    state "(most states)" as any')
    for (source, target), found in edges.items():
        labels = list(dict.fromkeys(found))
        shown = labels[:MAX_LABELS] + ["…"] * (len(labels) > MAX_LABELS)
        lines.append(f"    {source} --> {target}: {'<br>'.join(shown)}")
    return "\n".join([*lines, "```"])


def _label(row: Row[Any]) -> str:
    if row.when:
        return row.when.__name__.replace("_", " ")
    if issubclass(row.event, Action) and hasattr(row.event, "name"):
        return row.event.name
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", row.event.__name__).lower()
