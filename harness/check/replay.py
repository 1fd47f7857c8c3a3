"""The policy that runs are checked against, and the engine that replays the runs of one workspace."""

import math
from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import evolve, frozen

from batonpass.analysis.paths import Place
from batonpass.engine.codec import Record
from batonpass.engine.errors import InputError
from batonpass.engine.events import Envelope
from batonpass.engine.inputs import nearest
from batonpass.engine.store import Scope
from batonpass.engine.verdicts import Decision
from batonpass.engine.workspace import NOMINAL_ROOT
from batonpass.formats.policy import Policy
from batonpass.harness.check.workspace import RecordedWorkspace
from batonpass.harness.probes.turns import WatchedPipeline
from batonpass.hosts.clients.common import mapping
from batonpass.machines.decide import RulebookDecider
from batonpass.machines.records import Session, session_key
from batonpass.machines.registry import Registry
from batonpass.machines.rulebook import Rulebook
from batonpass.machines.turn import Turn
from batonpass.runtime.effects import LiveContext
from batonpass.runtime.home import PathName
from batonpass.runtime.parsing import parse_event
from batonpass.runtime.policies import load_policy
from batonpass.runtime.tools import Classifier, Tool
from batonpass.stores.memory import MemoryStore

PolicyName = PathName | Mapping[str, Any] | None


@frozen
class StandIn:
    """A recorded tool that stands for an action, when its arguments have these values."""

    tool: str
    arguments: dict[str, str]
    action: str

    def matches(self, tool: str, given: object) -> bool:
        same = (str(mapping(given).get(name)).lower() == value.lower() for name, value in self.arguments.items())
        return tool == self.tool and all(same)


@frozen
class CheckPolicy:
    policy: Policy
    tools: dict[str, Tool]
    stand_ins: tuple[StandIn, ...]  # The most specific first.


def load_check_policy(profile: str | None, policy: PolicyName) -> CheckPolicy:
    """Nothing comes from the user's own configuration, so that a check gives the same result on every machine."""
    loaded = load_policy(policy, profile).policy
    try:
        tools = {name: Tool(kind) for name, kind in loaded.check.tools.items()}
    except InputError as error:
        raise InputError(f"check.tools: {error}") from None
    stand_ins = (_stand_in(pattern, action) for pattern, action in loaded.check.actions.items())
    return CheckPolicy(loaded, tools, tuple(sorted(stand_ins, key=lambda each: -len(each.arguments))))


def _stand_in(pattern: str, action: str) -> StandIn:
    known = [action.name for protocol in Registry().protocols for action in protocol.actions]
    if action not in known:
        raise InputError(f'check.actions: unknown action "{action}"{nearest(action, known)}')
    tool, *conditions = pattern.split() or [""]
    if not tool or not all("=" in condition for condition in conditions):
        raise InputError(f'check.actions: write "tool" or "tool argument=value", not "{pattern}"')
    return StandIn(tool, {name: value for name, _, value in (each.partition("=") for each in conditions)}, action)


T = TypeVar("T")

JOURNAL_EVENTS = 1_000
_SCOPE = Scope("", "")
_NO_SETTINGS = Record({})


@frozen
class Judged:
    decision: Decision
    turns: list[Turn]  # The event's own, and those of its effects' outcomes.


class Replay:
    def __init__(self, standard: CheckPolicy, root: str) -> None:
        self.standard = standard
        self.workspace = RecordedWorkspace(root or NOMINAL_ROOT)
        self._site = LiveContext(self.workspace, MemoryStore(), _SCOPE)
        self._protocols = Registry().protocols
        self.book = self._rulebook(observe=True)
        self._observing = self._pipeline(self.book)
        self._enforcing = self._pipeline(self._rulebook(observe=False))
        self.place = self.book.place
        self._events = 0

    def classifier(self, tools: Mapping[str, str]) -> Classifier:
        return Classifier(self.place, {name: Tool(kind) for name, kind in tools.items()} | self.standard.tools)

    def parse_event(self, event: Mapping[str, Any], classifier: Classifier, now: float) -> Envelope:
        return parse_event(event, self.book, classifier, lambda: (now, 0))

    def submit(self, envelope: Envelope, payload: Mapping[str, Any], *, enforce: bool = False) -> Judged:
        """What is recorded did happen, so it goes through whatever is found, unless `enforce` is given."""
        self._events += 1
        if self._events % JOURNAL_EVENTS == 0:
            self._site.store.prune(_SCOPE, math.inf)
        pipeline = self._enforcing if enforce else self._observing
        pipeline.turns = []
        return Judged(pipeline.submit(envelope, payload), pipeline.turns)

    def preview(self, envelope: Envelope) -> Decision:
        return self._observing.step(envelope, {}, commit=False).decision

    def row(self, name: str, kind: type[T]) -> T | None:
        return self._site.read(lambda rows: rows.get(name, kind))

    def session(self, name: str) -> Session:
        return self.row(session_key(name), Session) or Session(name)

    def _rulebook(self, *, observe: bool) -> Rulebook:
        policy, place = evolve(self.standard.policy, observe=observe), Place(self.workspace.root)
        return Rulebook(self._protocols, policy, place, on_disk=True)

    def _pipeline(self, book: Rulebook) -> WatchedPipeline:
        return WatchedPipeline(RulebookDecider(book), self._site, _NO_SETTINGS)
