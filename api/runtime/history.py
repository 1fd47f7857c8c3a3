"""Reads the journal back: for people, and to make its decisions again."""

from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from typing import Any

from batonpass.analysis.paths import Place
from batonpass.analysis.secrets import excerpt, mask_data
from batonpass.engine.codec import Foreign, converter
from batonpass.engine.events import Event
from batonpass.engine.facts import Fact
from batonpass.engine.machine import Protocol
from batonpass.engine.pipeline import Decided, DecisionSettings, settings_key
from batonpass.engine.records import Records
from batonpass.engine.store import Commit, Entry, Scope, Snapshot, Store
from batonpass.engine.verdicts import Decision
from batonpass.formats.policy import Policy
from batonpass.machines import events
from batonpass.machines.decide import decide
from batonpass.machines.registry import BUILT_IN, Registry, in_force
from batonpass.machines.rulebook import Rulebook
from batonpass.runtime.policies import protocols_of

_TYPES = {
    events.SessionStart: "session_start",
    events.Answer: "answer",
    events.PlanProposed: "plan_proposed",
    events.PlanAnswered: "plan_answered",
    events.UserMessage: "user_message",
    events.HostMessage: "user_message",
    events.BatonPrompt: "user_message",
    events.AgentMessage: "agent_message",
    events.Call: "tool_call",
    events.Result: "tool_result",
    events.Usage: "usage",
    events.BadAction: "action",
    events.Stop: "stop",
    events.Compacting: "compact",
    events.SessionEnd: "session_end",
    events.ClientEnded: "client_ended",
    events.Tick: "tick",
    events.LaunchFailed: "launch_failed",
    events.Switch: "switch",
    events.Unlock: "unlock",
}


def describe_entry(entry: Entry) -> dict[str, Any]:
    decided = entry.body.load(Decided)
    envelope, event = decided.envelope, decided.envelope.event
    zone = timezone(timedelta(minutes=envelope.utc_offset_minutes))
    return {
        "seq": entry.seq,
        "at": datetime.fromtimestamp(entry.at, zone).isoformat(timespec="seconds"),
        "session": entry.session,
        "agent": envelope.agent,
        "type": "action" if isinstance(event, events.Action) else _TYPES.get(type(event), "outcome"),
        "summary": summary_of(event),
        "context_tokens": event.tokens if isinstance(event, events.Usage) else None,
        **mask_data(decided.decision.as_dict()),
        "moves": [
            {"machine": move.machine, "from": str(move.source), "to": str(move.target), "rule": move.because}
            for move in decided.moves
        ],
    }


def summary_of(event: Event | Foreign) -> str:
    match event:
        case events.Call():
            return mask_data(event.label)  # An earlier version masked less as it came in.
        case events.Result(ok=True, status_known=False):
            return "status unknown"
        case events.Result():
            return "ok" if event.ok else f"failed: {mask_data(event.signature.summary) if event.signature else ''}"
        case events.UserMessage() | events.AgentMessage():
            return excerpt(event.text, 200)
        case events.Answer():
            return f"{'approved' if event.approve else 'declined'} {event.question}"
        case events.PlanAnswered(approve, _, by_human, remark):
            answer = "not answered by a human" if not by_human else "approved" if approve else "declined"
            return f"{answer}: {summary_of(remark)}" if remark else answer
        case events.Action() | events.BadAction():
            return event.name
        case events.BatonPrompt():
            return f"baton {event.baton} of {event.line}"
        case events.Usage():
            return f"{event.tokens:,} tokens"
        case events.SessionStart():
            return event.source.value
        case events.ClientEnded() | events.LaunchFailed():
            return f"{event.cause}: {excerpt(event.error, 200)}".removesuffix(": ")
        case events.Switch():
            return event.mode.value
    if isinstance(event, Foreign):  # Of a protocol that is not loaded.
        return str(event.data["is"]).rpartition(".")[2]
    return "" if type(event) in _TYPES else type(event).__name__


def replay(source: Store, scope: Scope, target: Store, custom: tuple[Protocol, ...] = ()) -> Iterator[Decision]:
    """Make the journal's decisions again in `target`, with their recorded facts and policy. No effect runs.

    Protocols that are neither built in nor in `custom` are taken from the workspace's policy, if it is trusted.
    """
    books: dict[str, Rulebook] = {}
    for entry in source.journal(scope):
        decided = entry.body.load(Decided)
        if decided.settings not in books:
            books[decided.settings] = _rulebook(source, scope, decided.settings, custom).within(scope.namespace)
        yield _decide_again(target, scope, books[decided.settings], decided)


def _decide_again(target: Store, scope: Scope, book: Rulebook, decided: Decided) -> Decision:
    facts = {seen.fact: seen.answer for seen in decided.facts if isinstance(seen.fact, Fact)}

    def again(snapshot: Snapshot) -> tuple[Commit, Decision]:
        records = Records(snapshot)
        decision = decide(book, records, decided.envelope, facts).decision
        return Commit(records.changes), decision

    return target.transact(scope, again)


def policy_in(settings: DecisionSettings, registry: Registry) -> Policy:
    """Its profile is already applied."""
    return converter.structure(settings.policy, type(registry.policy({})))


def _rulebook(store: Store, scope: Scope, name: str, custom: tuple[Protocol, ...]) -> Rulebook:
    settings = store.transact(
        scope, lambda snapshot: (None, Records(snapshot).get(settings_key(name), DecisionSettings))
    )
    if settings is None:
        raise LookupError(f"the store no longer has the settings {name}")
    if set(settings.machines) - BUILT_IN.keys() - {protocol.name for protocol in custom}:
        custom = (*protocols_of(scope.workspace).custom, *custom)
    by_name = {protocol.name: protocol for protocol in custom}
    registry = Registry(by_name.get(machine, machine) for machine in settings.machines)
    place = Place(settings.root, settings.home, settings.temp, ignores_case=settings.ignores_case)
    policy = policy_in(settings, registry)
    return Rulebook(in_force(registry.protocols, policy), policy, place, on_disk=settings.on_disk)
