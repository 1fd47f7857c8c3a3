"""The one door for protocols: those that come with batonpass, and an application's own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import starmap
from typing import TYPE_CHECKING, Any

import attrs

from batonpass.engine.errors import InputError
from batonpass.engine.events import Signal
from batonpass.engine.inputs import json_schema, nearest
from batonpass.engine.late import late
from batonpass.engine.machine import Lifetime, Machine, Protocol, RecordKind
from batonpass.engine.verdicts import Rule
from batonpass.formats.policy import Policy, build_policy
from batonpass.machines.events import Action, Result
from batonpass.machines.handoff.boot.chart import BOOT
from batonpass.machines.handoff.chart import HANDOFF
from batonpass.machines.ledger.chart import LEDGER
from batonpass.machines.marathon.chart import MARATHON
from batonpass.machines.reset.chart import RESET
from batonpass.machines.session.chart import SESSION
from batonpass.machines.supervision.chart import SUPERVISION
from batonpass.machines.workflows.own import OwnRule

if TYPE_CHECKING:
    from batonpass.machines.workflows import gates, workflows
else:
    globals().update(late("batonpass.machines.workflows", "gates workflows"))

# In the order in which they hear an event.
BUILT_IN: dict[str, Protocol] = {each.name: each for each in (RESET, MARATHON, HANDOFF, BOOT, SUPERVISION, LEDGER)}
# The first parts of the keys of records that no protocol declares.
_ENGINE_RECORDS = {
    "alarm",
    "attendant",
    "document",
    "inbox",
    "lease",
    "line",
    "session",
    "site",
    "unasked",
    "workspace",
}


def is_built_in(protocol: Protocol) -> bool:
    return protocol is SESSION or BUILT_IN.get(protocol.name) is protocol


def own_rules(policy: Policy) -> tuple[OwnRule, ...]:
    """The policy's gates and workflows."""
    compiled = starmap(gates.compile_gate, policy.gate.items())
    return (*compiled, *starmap(workflows.compile_workflow, policy.workflow.items()))


def in_force(protocols: Iterable[Protocol], policy: Policy) -> tuple[Protocol, ...]:
    """Those protocols, with the gates and workflows of this policy in place of any other's."""
    chosen = (each for each in protocols if each is not SESSION and not isinstance(each, OwnRule))
    return (*chosen, *own_rules(policy), SESSION)


class Registry:
    """The protocols that are chosen, checked against each other. By default, all that are built in."""

    def __init__(self, wanted: Iterable[str | Protocol] | None = None) -> None:
        chosen = list(BUILT_IN) if wanted is None else [wanted] if isinstance(wanted, str | Protocol) else list(wanted)
        self.custom = tuple(dict.fromkeys(each for each in chosen if isinstance(each, Protocol)))
        for protocol in self.custom:
            _check_parts(protocol)
            _check_gates(protocol)
        names = {str(name) for name in chosen if not isinstance(name, Protocol)}
        for name in sorted(names - BUILT_IN.keys()):
            raise InputError(f'unknown machine "{name}"{nearest(name, BUILT_IN)}')
        names |= {name for each in (*self.custom, *map(BUILT_IN.__getitem__, names)) for name in each.needs}
        self.protocols = (*(each for name, each in BUILT_IN.items() if name in names), *self.custom, SESSION)
        # A policy may speak of built-in protocols that are not in use.
        self.known = (SESSION, *BUILT_IN.values(), *self.custom)
        self.rules = {rule.name: rule for protocol in self.known for rule in protocol.rules}
        for protocol in self.custom:
            _check_settings(protocol)
            for action in protocol.actions:
                _check_action(action, self.rules)
        _check_records(self.known)
        _check_names(self.protocols, self.rules)

    def adding(self, protocols: Sequence[Protocol]) -> "Registry":
        built_in = (name for name, protocol in BUILT_IN.items() if protocol in self.protocols)
        return Registry([*built_in, *self.custom, *protocols]) if protocols else self

    def named(self, name: str, policy: Policy | None = None) -> tuple[Machine[Any], ...]:
        """A protocol's machines, or the one machine of that name. A gate or a workflow also goes by its rule."""
        own = {rule.name: each.machines for each in (own_rules(policy) if policy else ()) for rule in each.rules}
        names = {machine.name: (machine,) for protocol in self.known for machine in protocol.machines}
        everything = {rule.partition(".")[2]: machines for rule, machines in own.items()} | own | names
        everything |= {protocol.name: protocol.machines for protocol in self.known}
        if name not in everything:
            raise InputError(f'unknown machine "{name}"{nearest(name, everything)}')
        return everything[name]

    def policy(self, given: Mapping[str, Any], name: str = "policy", read: Callable[[], str] = str) -> Policy:
        return build_policy(given, self.known, name, read)


def _check_parts(protocol: Protocol) -> None:
    for part, kind in (("machines", Machine), ("rules", Rule), ("records", RecordKind), ("actions", object)):
        given = getattr(protocol, part)
        if not (isinstance(given, tuple | list) and all(isinstance(each, kind) for each in given)):
            raise InputError(f'the {part} of "{protocol.name}" must be a tuple of them; one alone needs a comma: (x,)')


def _check_gates(protocol: Protocol) -> None:
    for gate in (gate for machine in protocol.machines for gate in machine.chart.gates):
        if issubclass(gate.event, Result | Signal):
            raise InputError(
                f'the gate of "{gate.rule}" would never be asked, since {gate.event.__name__} tells of what has '
                "happened already: note it with a row, and put the gate on Call, Stop or an action"
            )


def _check_records(protocols: tuple[Protocol, ...]) -> None:
    """Pruning goes by the start of a key, so a shared name would delete another protocol's records."""
    taken = set(_ENGINE_RECORDS)
    for kind in (kind for protocol in protocols for kind in protocol.records):
        if kind.name in taken or "/" in kind.name or not kind.name:
            raise InputError(f'"{kind.name}" cannot name a kind of record: choose a word that is not taken')
        if not isinstance(kind.lifetime, Lifetime):
            raise InputError(f'the records "{kind.name}" need a Lifetime, such as Lifetime.SESSION')
        taken.add(kind.name)


def _check_settings(protocol: Protocol) -> None:
    kind, name = protocol.settings, protocol.name
    if kind is None:
        return
    if not name.isidentifier() or hasattr(Policy, name) or name in BUILT_IN:
        raise InputError(f'"{name}" cannot be a table of the policy: give the protocol another name, of one word')
    if not attrs.has(kind) or any(field.default is attrs.NOTHING for field in attrs.fields(kind)):
        raise InputError(f'the settings of "{name}" must be an attrs class with a default for each field')


def _check_action(action: type[Action], rules: dict[str, Rule]) -> None:
    title = getattr(action, "__name__", repr(action))
    if not (isinstance(action, type) and issubclass(action, Action) and hasattr(action, "__attrs_attrs__")):
        raise InputError(f"the action {title} must be a subclass of Action, decorated with attrs.frozen")
    # With an annotation, attrs makes it an argument.
    if not (isinstance(name := getattr(action, "name", None), str) and name):
        raise InputError(f'the action {title} has no name: give its class a line such as name = "ping", unannotated')
    if action.rule not in rules:
        raise InputError(f'the action "{name}" uses the rule "{action.rule}", which no protocol declares')
    for field in attrs.fields(action):  # type: ignore[arg-type]
        try:
            json_schema(field.type)
        except (TypeError, attrs.exceptions.NotAnAttrsClassError):
            raise InputError(
                f'the argument "{field.name}" of the action "{name}" has the type {field.type!r}: '
                "use str, int, float, bool, a StrEnum, an attrs class, tuple[X, ...] or X | None"
            ) from None


def _check_names(protocols: tuple[Protocol, ...], known: dict[str, Rule]) -> None:
    machines = [machine for protocol in protocols for machine in protocol.machines]
    rules = [rule.name for protocol in protocols for rule in protocol.rules]
    actions = [action.name for protocol in protocols for action in protocol.actions]
    named = {"machine": [machine.name for machine in machines], "rule": rules, "action": actions}
    for kind, names in (named | {"protocol": [protocol.name for protocol in protocols]}).items():
        for name in {name for name in names if names.count(name) > 1}:
            raise InputError(f'the {kind} "{name}" is defined twice')
    for machine in machines:
        for name in machine.chart.rules - known.keys():
            raise InputError(f'the machine "{machine.name}" uses the rule "{name}", which no protocol declares')
