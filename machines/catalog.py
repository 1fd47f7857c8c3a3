"""The protocols that come with batonpass, in the order in which they hear an event."""

from collections.abc import Iterable

import attrs

from batonpass.engine.errors import InputError
from batonpass.engine.inputs import nearest
from batonpass.engine.schema import json_schema
from batonpass.engine.verdicts import Rule
from batonpass.machines.boot.chart import BOOT
from batonpass.machines.events import Action
from batonpass.machines.handoff.chart import HANDOFF
from batonpass.machines.ledger.chart import LEDGER
from batonpass.machines.marathon.chart import MARATHON
from batonpass.machines.reset.chart import RESET
from batonpass.machines.rulebook import Protocol
from batonpass.machines.session.chart import SESSION

BUILT_IN: dict[str, Protocol] = {protocol.name: protocol for protocol in (RESET, MARATHON, HANDOFF, BOOT, LEDGER)}


def select(wanted: Iterable[str | Protocol] | None = None) -> list[Protocol]:
    chosen = list(BUILT_IN) if wanted is None else [wanted] if isinstance(wanted, str | Protocol) else list(wanted)
    names = {str(name) for name in chosen if not isinstance(name, Protocol)}
    for name in sorted(names - BUILT_IN.keys()):
        raise InputError(f'unknown machine "{name}"{nearest(name, BUILT_IN)}')
    if names & {"handoff", "boot"}:
        names |= {"handoff", "boot"}  # Two ends of one protocol.
    custom = [protocol for protocol in chosen if isinstance(protocol, Protocol)]
    protocols = [*(protocol for name, protocol in BUILT_IN.items() if name in names), *custom, SESSION]
    for protocol in custom:
        for action in protocol.actions:
            _check_action(action, known_rules(custom))
    _check(protocols)
    return protocols


def known_rules(protocols: Iterable[Protocol] = ()) -> dict[str, Rule]:
    """A policy may name the rules of machines that are not in use."""
    return {rule.name: rule for protocol in (SESSION, *BUILT_IN.values(), *protocols) for rule in protocol.rules}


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


def _check(protocols: list[Protocol]) -> None:
    machines = [machine for protocol in protocols for machine in protocol.machines]
    rules = [rule.name for protocol in protocols for rule in protocol.rules]
    actions = [action.name for protocol in protocols for action in protocol.actions]
    for kind, names in (("machine", [machine.name for machine in machines]), ("rule", rules), ("action", actions)):
        for name in {name for name in names if names.count(name) > 1}:
            raise InputError(f'the {kind} "{name}" is defined twice')
    known = {"", *known_rules(protocols)}
    for machine in machines:
        used = {gate.rule for gate in machine.chart.gates} | {row.because for row in machine.chart.rows}
        for name in used - known:
            raise InputError(f'the machine "{machine.name}" uses the rule "{name}", which no protocol declares')
