"""The policy that runs are checked against, and the engine that replays the runs of one workspace."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from attrs import evolve, frozen

from batonpass.engine.errors import InputError
from batonpass.engine.events import Envelope
from batonpass.engine.inputs import nearest
from batonpass.engine.machine import Protocol
from batonpass.engine.verdicts import Decision
from batonpass.engine.workspace import NOMINAL_ROOT
from batonpass.formats.policy import Policy
from batonpass.harness.check.workspace import RecordedWorkspace
from batonpass.harness.driver import Driver, Event
from batonpass.hosts.clients.common import mapping
from batonpass.machines.ledger.chart import LEDGER
from batonpass.machines.registry import Registry
from batonpass.runtime.home import PathName
from batonpass.runtime.policies import load_policy
from batonpass.runtime.tools import Classifier, Tool

PolicyName = PathName | Mapping[str, Any] | None
Machines = Iterable[str | Protocol] | None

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
    stand_ins: tuple[StandIn, ...]  # The most specific first.
    unused_actions: frozenset[str]  # Those of the built-in protocols that `machines=` leaves out.
    side_actions: frozenset[str]  # An agent may call these, and still follow the other protocols as a prompt.


def load_check_policy(profile: str | None, policy: PolicyName, machines: Machines) -> CheckPolicy:
    """Nothing comes from the user's own configuration, so that a check gives the same result on every machine."""
    loaded = load_policy(policy, profile, machines=machines)
    settings, registry = loaded.policy.check, loaded.registry
    known, used = _actions_of(registry.known), _actions_of(registry.protocols)
    given = (_stand_in(pattern, action, known) for pattern, action in settings.actions.items())
    stand_ins = sorted((each for each in given if each.action in used), key=lambda each: -len(each.arguments))
    return CheckPolicy(
        loaded.policy,
        registry,
        tuple(stand_ins),
        unused_actions=frozenset(known) - frozenset(used),
        side_actions=frozenset(_actions_of((LEDGER, *registry.custom))),
    )


def _actions_of(protocols: Iterable[Protocol]) -> list[str]:
    return [action.name for protocol in protocols for action in protocol.actions]


def _stand_in(pattern: str, action: str, known: list[str]) -> StandIn:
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
        declared = {name: Tool(kind) for name, kind in tools.items()}
        return Classifier(self.book.place, declared, policy=self.checked.policy)

    def submit(self, envelope: Envelope, payload: Event, *, enforce: bool = False) -> Decision:
        self._events += 1
        if self._events % _JOURNAL_EVENTS == 0:  # Nobody reads the journal, and a long run would fill the memory.
            self.store.prune(self.scope, math.inf)
        return super().submit(envelope, payload, enforce=enforce)
