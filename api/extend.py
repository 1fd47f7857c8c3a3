"""The parts for a machine, a store or a sandbox of your own.

A `Chart` is a table: a `row` moves between states, and a `gate` judges an event under a `Rule`. A `Machine` says where
the chart's value is kept. A `Protocol` bundles machines, for `Engine(machines=[...])` or the policy's `machines`.
"""

from collections.abc import Callable

from batonpass.engine.chart import Chart, branch, choice, gate, row, step, whenever
from batonpass.engine.codec import Record
from batonpass.engine.events import Signal
from batonpass.engine.machine import Lifetime, Machine, Protocol, RecordKind
from batonpass.engine.records import key
from batonpass.engine.store import Commit, Entry, Scope, Snapshot, Store
from batonpass.engine.text import Text
from batonpass.engine.verdicts import Rule
from batonpass.engine.workspace import EffectContext
from batonpass.formats.policy import limit, setting
from batonpass.machines.coupling import ContextCleared, Ran
from batonpass.machines.events import Action, AgentMessage, Call, Stop, Usage, UserMessage
from batonpass.machines.records import own_key
from batonpass.machines.rulebook import KEEP_GOING
from batonpass.machines.turn import Turn
from batonpass.runtime.custom import Effect, Event, Fact
from batonpass.runtime.workspaces.remote import Files

__all__ = [
    "KEEP_GOING",
    "Action",
    "AgentMessage",
    "Call",
    "Chart",
    "Commit",
    "ContextCleared",
    "Effect",
    "EffectContext",
    "Entry",
    "Event",
    "Fact",
    "Files",
    "Lifetime",
    "Machine",
    "Protocol",
    "Ran",
    "Record",
    "RecordKind",
    "Rule",
    "Scope",
    "Signal",
    "Snapshot",
    "Stop",
    "Store",
    "Text",
    "Turn",
    "Usage",
    "UserMessage",
    "branch",
    "choice",
    "gate",
    "limit",
    "per_session",
    "record_key",
    "row",
    "setting",
    "step",
    "whenever",
]


def per_session(machine: str) -> Callable[[Turn, object], str | None]:
    """The key of a machine with one value for each session. The value follows the session through a clear."""
    return lambda turn, _: own_key(turn.session.id, "custom", machine) if turn.session.id else None


def record_key(kind: RecordKind, turn: Turn, *parts: str) -> str:
    """The key of a record of that kind, under this turn's session or task if that is how long it lives."""
    owner = {Lifetime.SESSION: [turn.session.id], Lifetime.TASK: [turn.task], Lifetime.WORKSPACE: []}
    return key(kind.name, *owner[kind.lifetime], *parts)
