"""The machines in use, with the policy and the place that they run under."""

import copy
from collections.abc import Sequence
from typing import Any

from batonpass.analysis.paths import Place
from batonpass.engine.dispatch import Dispatcher
from batonpass.engine.machine import Protocol
from batonpass.formats.policy import Policy, archive_folder, each_setting, own_policy

# When rules pull apart, the lower rank wins.
USER, RISK, HANDOFF, LOOPS, KEEP_GOING = 10, 20, 30, 40, 200


class Rulebook:
    def __init__(self, protocols: Sequence[Protocol], policy: Policy, place: Place, *, on_disk: bool) -> None:
        self.protocols = tuple(protocols)
        self.given_policy = policy
        self.place = place  # It follows no symlinks: in a decision, that takes a fact.
        self.on_disk = on_disk
        self.rules = {rule.name: rule for protocol in protocols for rule in protocol.rules}
        self.actions = {action.name: action for protocol in protocols for action in protocol.actions}
        self.machines = {machine.name: machine for protocol in protocols for machine in protocol.machines}
        self.by_states = {machine.chart.states: machine for machine in self.machines.values()}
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
        self.settings: dict[type, Any] = {kind: table for table in policy.tables.values() for kind in type(table).mro()}
        files = (
            (self.place.locate(given), self.place.locate(own))
            for (_, field, given), (_, _, own) in zip(
                each_setting(self.given_policy), each_setting(policy), strict=True
            )
            if field.metadata.get("path") == "file"
        )
        self.document_files = dict(files)  # From the name in the policy to this namespace's own.
        watching = ((each.watches, policy.tables.get(each.name)) for each in self.protocols if each.watches)
        self.watched = tuple(fact for watches, table in watching for fact in watches(table))
