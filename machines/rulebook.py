"""The machines in use, with the policy and the place that they run under."""

import copy
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from attrs import frozen

from batonpass.engine.dispatch import Dispatcher
from batonpass.engine.facts import Fact
from batonpass.engine.machine import Machine
from batonpass.engine.text import Text
from batonpass.engine.verdicts import Rule
from batonpass.machines.events import Action
from batonpass.machines.namespaces import archive_folder, own_policy
from batonpass.machines.paths import Place
from batonpass.machines.settings import Policy

if TYPE_CHECKING:
    from batonpass.machines.turn import Turn

# When rules pull apart, the lower rank wins.
USER, RISK, HANDOFF, LOOPS, KEEP_GOING = 10, 20, 30, 40, 200


@frozen(eq=False)
class Protocol:
    """What an application picks by name: machines, with their rules and actions."""

    name: str
    machines: tuple[Machine[Any], ...]
    rules: tuple[Rule, ...] = ()
    actions: tuple[type[Action], ...] = ()
    teaching: Text | None = None  # What an agent needs to know to follow it.
    status: Callable[["Turn", dict[str, Any]], None] | None = None  # Adds its part to the status report.
    watches: Callable[[Policy], tuple[Fact[Any], ...]] | None = None  # Cheap facts that most events need.


class Rulebook:
    def __init__(self, protocols: Sequence[Protocol], policy: Policy, place: Place, *, on_disk: bool) -> None:
        self.protocols = tuple(protocols)
        self.given_policy = policy
        self.place = place  # It follows no symlinks: in a decision, that takes a fact.
        self.on_disk = on_disk
        self.rules = {rule.name: rule for protocol in protocols for rule in protocol.rules}
        self.actions = {action.name: action for protocol in protocols for action in protocol.actions}
        self.machines = {machine.name: machine for protocol in protocols for machine in protocol.machines}
        self.shown = [machine for machine in self.machines.values() if machine.shown]
        self.dispatcher = Dispatcher(list(self.machines.values()))
        self._place_documents("")

    def within(self, namespace: str) -> "Rulebook":
        """The same rules, with the documents of that namespace."""
        other = copy.copy(self)
        other._place_documents(namespace if self.place.home else "")  # Only a real folder has one, and is shared.
        return other

    def _place_documents(self, namespace: str) -> None:
        self.policy = policy = own_policy(self.given_policy, namespace)
        self.archive_folder = archive_folder(namespace)
        self.watched = tuple(fact for each in self.protocols if each.watches for fact in each.watches(policy))
