"""The policy that runs are checked against, and the engine that replays the runs of one workspace."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from attrs import evolve, frozen

from batonpass.analysis.paths import Place
from batonpass.engine.errors import InputError
from batonpass.engine.events import Envelope
from batonpass.engine.inputs import nearest
from batonpass.engine.machine import Protocol
from batonpass.engine.pipeline import Decided
from batonpass.engine.verdicts import Decision, Verdict
from batonpass.engine.workspace import NOMINAL_ROOT
from batonpass.formats.policy import Policy
from batonpass.formats.recorded import Site
from batonpass.harness.check.workspace import RecordedWorkspace
from batonpass.harness.driver import Driver, Event
from batonpass.hosts.clients.common import mapping
from batonpass.machines.ledger.chart import LEDGER
from batonpass.machines.registry import Registry, in_force
from batonpass.machines.rulebook import Rulebook
from batonpass.runtime.assembly import as_tools
from batonpass.runtime.home import PathName
from batonpass.runtime.policies import load_policy
from batonpass.runtime.tools import Classifier, Tool

PolicyName = PathName | Mapping[str, Any] | None
Machines = Iterable[str | Protocol] | None

_JOURNAL_EVENTS = 1_000
NO_SITE = Site()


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
    return check_policy(loaded.policy, loaded.registry)


def check_policy(policy: Policy, registry: Registry) -> CheckPolicy:
    known, used = _actions_of(registry.known), _actions_of(registry.protocols)
    given = (_stand_in(pattern, action, known) for pattern, action in policy.check.actions.items())
    stand_ins = sorted((each for each in given if each.action in used), key=lambda each: -len(each.arguments))
    return CheckPolicy(
        policy,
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

    def __init__(self, checked: CheckPolicy, root: str, site: Site = NO_SITE) -> None:
        workspace = RecordedWorkspace(root or NOMINAL_ROOT, on_disk=site.on_disk)
        super().__init__(checked.registry, checked.policy, workspace, namespace=site.namespace)
        self._events = 0
        self.hold_to(checked, workspace.root, site)

    def hold_to(self, checked: CheckPolicy, root: str, site: Site) -> None:
        place = Place(root, site.home, site.temp, ignores_case=site.ignores_case)
        protocols = in_force(checked.registry.protocols, checked.policy)
        observing, enforcing = (
            Rulebook(protocols, evolve(checked.policy, observe=observe), place, on_disk=site.on_disk)
            for observe in (True, False)
        )
        # Going from one to the other must not look like an edit of the policy.
        observing.own_rules, observing.own_digest = enforcing.own_rules, enforcing.own_digest
        self.checked, self.enforcing, self._pipelines = checked, enforcing.within(site.namespace), {}
        self._enforcing = evolve(self._parts, book=self.enforcing)
        self._parts = evolve(self._parts, book=observing.within(site.namespace))

    def classifier(self, tools: Mapping[str, Tool | str]) -> Classifier:
        return Classifier(self.book.place, as_tools(tools), policy=self.checked.policy)

    def verdict_on(self, envelope: Envelope, payload: Event) -> Verdict:
        """What the policy would do if it were enforced. Nothing is committed."""
        return self._pipeline(enforce=True).step(envelope, payload, commit=False).decision.verdict

    def unanswered(self) -> set[type]:
        """The kinds of fact that the last event had to do without."""
        decided = (entry.body.load(Decided) for entry in self.store.journal(self.scope, last=len(self.turns)))
        return {type(seen.fact) for each in decided for seen in each.facts if seen.answer is None}

    def submit(self, envelope: Envelope, payload: Event, *, enforce: bool = False) -> Decision:
        self._events += 1
        if self._events % _JOURNAL_EVENTS == 0:  # Nobody reads the journal, and a long run would fill the memory.
            self.store.prune(self.scope, math.inf)
        return super().submit(envelope, payload, enforce=enforce)
