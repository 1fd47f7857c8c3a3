"""The policy that runs are checked against, and the engine that replays the runs of one workspace."""

import math
from collections.abc import Mapping
from typing import Any

from attrs import evolve, frozen

from batonpass.engine.errors import InputError
from batonpass.engine.events import Envelope
from batonpass.engine.inputs import nearest
from batonpass.engine.verdicts import Decision
from batonpass.engine.workspace import NOMINAL_ROOT
from batonpass.formats.policy import Policy
from batonpass.harness.check.workspace import RecordedWorkspace
from batonpass.harness.driver import Driver, Event
from batonpass.hosts.clients.common import mapping
from batonpass.machines.registry import Registry
from batonpass.runtime.home import PathName
from batonpass.runtime.policies import load_policy
from batonpass.runtime.tools import Classifier, Tool

PolicyName = PathName | Mapping[str, Any] | None

_JOURNAL_EVENTS = 1_000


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
    registry: Registry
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
    return CheckPolicy(loaded, Registry(), tools, tuple(sorted(stand_ins, key=lambda each: -len(each.arguments))))


def _stand_in(pattern: str, action: str) -> StandIn:
    known = [action.name for protocol in Registry().protocols for action in protocol.actions]
    if action not in known:
        raise InputError(f'check.actions: unknown action "{action}"{nearest(action, known)}')
    tool, *conditions = pattern.split() or [""]
    if not tool or not all("=" in condition for condition in conditions):
        raise InputError(f'check.actions: write "tool" or "tool argument=value", not "{pattern}"')
    return StandIn(tool, {name: value for name, _, value in (each.partition("=") for each in conditions)}, action)


class Replay(Driver):
    """What is recorded did happen, so the policy only observes, unless an event is submitted with `enforce`."""

    workspace: RecordedWorkspace

    def __init__(self, checked: CheckPolicy, root: str) -> None:
        workspace = RecordedWorkspace(root or NOMINAL_ROOT)
        super().__init__(checked.registry, evolve(checked.policy, observe=True), workspace)
        self.checked = checked
        self._events = 0

    def classifier(self, tools: Mapping[str, str]) -> Classifier:
        return Classifier(self.book.place, {name: Tool(kind) for name, kind in tools.items()} | self.checked.tools)

    def submit(self, envelope: Envelope, payload: Event, *, enforce: bool = False) -> Decision:
        self._events += 1
        if self._events % _JOURNAL_EVENTS == 0:  # Nobody reads the journal, and a long run would fill the memory.
            self.store.prune(self.scope, math.inf)
        return super().submit(envelope, payload, enforce=enforce)
