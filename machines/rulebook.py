"""The machines in use, with the policy and the place that they run under."""

import copy
from collections.abc import Sequence
from typing import Any

from batonpass.analysis.paths import Place
from batonpass.engine.dispatch import Dispatcher
from batonpass.engine.machine import Protocol
from batonpass.engine.patterns import regex
from batonpass.engine.text import digest
from batonpass.formats.classes import ToolCase
from batonpass.formats.policy import Policy, archive_folder, each_setting, own_policy
from batonpass.formats.workflows import ToolClass
from batonpass.machines import topics

# When rules pull apart, the lower rank wins.
USER, RISK, HANDOFF, LOOPS = 10, 20, 30, 40
#: The `rank` for a rule that refuses a stop. It yields to the user, to risk, to a handoff and to a loop.
KEEP_GOING = 200
_WORDING = regex(r"""\b(?:message|question)=(['"])(?:\\.|.)*?\1""")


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
        self.starts = {name: workflow.start for name, workflow in policy.workflow.items()}
        self.conditions: dict[str, list[str]] = {}  # The policy's expressions, by the topics of their patterns.
        for pattern in (pattern for each in policy.own_rules.values() for pattern in each.patterns if pattern.if_):
            for topic in topics.of_pattern(pattern):
                self.conditions.setdefault(topic, []).append(pattern.if_)
        self.own_rules = _digests(policy)
        self.own_digest = digest(*self.own_rules.values()) if self.own_rules else ""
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


def _digests(policy: Policy) -> dict[str, str]:
    """Of all that a team has added to hold its agents back, by a name for people. New wording changes nothing."""
    commands = policy.commands
    rules = {name: (_WORDING.sub("", repr(rule)), policy.rules.get(name)) for name, rule in policy.own_rules.items()}
    tools = {f"tools.{name}": cases for name, cases in policy.tools.items() if _restricts(cases)}
    listed = {f"commands: {each}": each in commands.forbidden for each in (*commands.risky, *commands.forbidden)}
    added: dict[str, object] = {**rules, **tools, **listed, **{f"machines: {name}": "" for name in policy.machines}}
    return {name: digest(name, repr(value), str(policy.observe)) for name, value in added.items()}


def _restricts(cases: Sequence[ToolCase]) -> bool:
    return any(case.class_ not in (ToolClass.READ, ToolClass.RUN) for case in cases)
