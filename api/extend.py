"""What a machine or a store of your own is made of. `examples/custom_machine.py` shows a machine.

A `Chart` is a table: a `row` moves between states, and a `gate` judges an event under a `Rule`. A `Machine` says where
the chart's value is kept, and a `Protocol` is what you give to `Engine(machines=[...])`.
"""

from collections.abc import Callable

from batonpass.engine.chart import Chart, gate, row
from batonpass.engine.codec import Record
from batonpass.engine.machine import Machine, Protocol
from batonpass.engine.store import Commit, Entry, Scope, Snapshot, Store
from batonpass.engine.text import Text
from batonpass.engine.verdicts import Rule
from batonpass.machines.coupling import ContextCleared, Ran
from batonpass.machines.events import Action, AgentMessage, Call, Stop, Usage, UserMessage
from batonpass.machines.records import own_key
from batonpass.machines.rulebook import KEEP_GOING
from batonpass.machines.turn import Turn

__all__ = [
    "KEEP_GOING",
    "Action",
    "AgentMessage",
    "Call",
    "Chart",
    "Commit",
    "ContextCleared",
    "Entry",
    "Machine",
    "Protocol",
    "Ran",
    "Record",
    "Rule",
    "Scope",
    "Snapshot",
    "Stop",
    "Store",
    "Text",
    "Turn",
    "Usage",
    "UserMessage",
    "gate",
    "per_session",
    "row",
]


def per_session(machine: str) -> Callable[[Turn, object], str | None]:
    """The key of a machine with one value for each session. The value follows the session through a clear."""
    return lambda turn, _: own_key(turn.session.id, "custom", machine) if turn.session.id else None
