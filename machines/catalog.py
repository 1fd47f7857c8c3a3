"""The protocols that come with batonpass, in the order in which they hear an event."""

from collections.abc import Iterable

from batonpass.engine.errors import InputError
from batonpass.engine.inputs import nearest
from batonpass.engine.verdicts import Rule
from batonpass.machines.boot.chart import BOOT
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
    _check(protocols)
    return protocols


def known_rules(protocols: Iterable[Protocol] = ()) -> dict[str, Rule]:
    """A policy may name the rules of machines that are not in use."""
    return {rule.name: rule for protocol in (SESSION, *BUILT_IN.values(), *protocols) for rule in protocol.rules}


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
