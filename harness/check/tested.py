"""Which rules a run put to the test: the rule had something to protect, and an event came that could have broken it.

Most gates stand only in the states that they are about, so it is enough that the engine asked them. Others are asked
about every call, and a policy's own rules are not asked at all once they allow a call.
"""

from collections.abc import Callable, Iterator
from typing import Any

from attrs import evolve

from batonpass.analysis.shell.model import Hazard
from batonpass.engine.facts import Need
from batonpass.formats.workflows import Gate, Limits, Pattern, Workflow
from batonpass.machines import topics
from batonpass.machines.events import Call, Stop
from batonpass.machines.handoff.state import HandoffSettings
from batonpass.machines.session.leases import live_leases
from batonpass.machines.turn import Turn
from batonpass.machines.workflows.matching import match
from batonpass.machines.workflows.parts import is_own_stop


def _value(turn: Turn, machine: str, event: object) -> Any:
    return turn.value_of(turn.book.machines[machine], event)


def _is_constrained(turn: Turn, event: object) -> bool:
    return any(each.paths or each.commands for each in _value(turn, "marathon", event).contract.constraints)


def _is_shared(call: Call, turn: Turn) -> bool:
    return any(turn.place.within(turn.settings(HandoffSettings).shared_files, path) for path in call.writes)


# What a call must be, beyond coming in the right state.
_CALLS: dict[str, Callable[[Call, Turn], object]] = {
    "boot.do-not-redo": lambda call, turn: call.command.parts and _value(turn, "boot", call).package.do_not_redo,
    "boot.evidence-limit": lambda call, _: call.reads_only,
    "boot.no-code-change": lambda call, _: call.changes,
    "engine.declared-tool": lambda call, _: any(risk.hazard is Hazard.DECLARED for risk in call.command.risks),
    "engine.policy": lambda call, turn: call.changes and turn.book.own_digest,
    "engine.user-only": lambda call, _: not call.reads_only,
    "handoff.lock": lambda call, turn: (
        not call.reads_only and any(lease.session != turn.session.id for lease in live_leases(turn))
    ),
    "handoff.shared-log": _is_shared,
    "handoff.superseded": lambda _, turn: turn.session.lost,
    "marathon.constraint": lambda call, _: not call.reads_only,
    "marathon.forbidden": lambda call, _: not call.reads_only,
    "marathon.high-risk": lambda call, _: not call.reads_only,
    "marathon.scope": lambda call, _: call.changes,
    "reset.repeated-failure": lambda call, turn: _value(turn, "reset", call).streaks,
}


class Tested:
    def __init__(self) -> None:
        self.rules: set[str] = set()
        self._armed: set[str] = set()  # The policy's gates whose `since` has happened.

    def note_asked(self, rule: str, event: object, turn: Turn) -> None:
        """The engine asked one of the rule's gates about the event, or took one of its rows."""
        if rule in self.rules:
            return
        if rule.startswith(("gate.", "workflow.")) and rule in turn.policy.own_rules:
            if not isinstance(event, Call):
                self._armed.add(rule)
        elif any(each.rule.name == rule for each in turn.reports) or self._applies(rule, event, turn):
            self.rules.add(rule)

    def note_event(self, event: object, turn: Turn) -> None:
        if isinstance(event, Call | Stop):
            untested = ((rule, source) for rule, source in turn.policy.own_rules.items() if rule not in self.rules)
            self.rules.update([rule for rule, source in untested if self._governs(rule, source, event, turn)])

    def _applies(self, rule: str, event: object, turn: Turn) -> bool:
        if rule == "ledger.early-stop":
            return not self.rules.isdisjoint(("ledger.item", "ledger.corrupt"))  # The run has written to the ledger.
        if rule == "marathon.constraint" and not _is_constrained(turn, event):
            return False
        return not (isinstance(event, Call) and rule in _CALLS) or bool(_CALLS[rule](event, turn))

    def _governs(self, rule: str, source: Gate | Workflow, event: Call | Stop, turn: Turn) -> bool:
        if isinstance(source, Gate) and source.since and rule not in self._armed:
            return False
        patterns = list(_limited(source))
        if isinstance(event, Stop):
            return is_own_stop(event) and any(pattern.stop for pattern in patterns)
        # What never allows a call is kept by other calls of the same kind. Else the call itself must have come.
        never_allows = isinstance(source, Gate) and not (source.since or source.until or source.after)
        return any(_matches(each, event, turn) or (never_allows and _is_alike(each, event)) for each in patterns)


def _limited(source: Gate | Workflow) -> Iterator[Pattern]:
    parts: list[Limits] = [source] if isinstance(source, Gate) else list(source.states.values())
    return (pattern for part in parts for patterns in part.by_verdict.values() for pattern in patterns)


def _matches(pattern: Pattern, call: Call, turn: Turn) -> bool:
    """Whatever its `if` says."""
    try:
        return match(evolve(pattern, if_=""), call, turn) is not None
    except Need:  # The files of a folder, which a recording does not show.
        return False


def _is_alike(pattern: Pattern, call: Call) -> bool:
    """It runs the same program, or writes, reads or acts where the pattern does."""
    if not pattern.is_of_calls or pattern.tool:
        return False
    if pattern.command:
        return not topics.of_pattern(Pattern(command=pattern.command)).isdisjoint(topics.of_call(call))
    if pattern.write or pattern.read:
        return bool(call.writes if pattern.write else topics.reads_of(call))
    return not call.reads_only
