"""Replays a session that an engine decided on as it ran: from its recording, or from its journal.

Nothing is inferred from prose. What the engine refused did not happen, unless a result shows that it did.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from attrs import define, evolve, field, frozen

from batonpass.analysis.intent import Reply, read_echo
from batonpass.engine.codec import Foreign
from batonpass.engine.events import Envelope
from batonpass.engine.verdicts import Decision, Verdict
from batonpass.formats.recorded import Live, live_of
from batonpass.formats.wire import Source
from batonpass.harness.check import doubts
from batonpass.harness.check.batons import Batons
from batonpass.harness.check.host import ReplayHost
from batonpass.harness.reports import RunFinding
from batonpass.machines import events
from batonpass.machines.marathon.actions import Finish
from batonpass.machines.registry import BUILT_IN
from batonpass.runtime.recorder import policy_digest

_REFUSED = "Refused as the session ran, so it did not happen: "
_TAKES_UP_WORK = (events.UserMessage, events.BatonPrompt, events.SessionStart)
_NAMING_AN_ID = {events.Answer: "question", events.BatonPrompt: "baton", events.LaunchFailed: "baton"}
_ON_AN_ITEM = ("longhorizon_update", "longhorizon_close")


@frozen(eq=False)
class Step:
    line: int | None
    envelope: Envelope
    payload: Mapping[str, Any]
    live: Live
    blind: Collection[str] = ()  # Rules that need a part of the event which was not kept.

    @property
    def subject(self) -> object:
        """The same for a second try of the same thing."""
        event = self.envelope.event
        return event.key if isinstance(event, events.Call) else type(event)


@define
class Shared:
    """What the sessions of one workspace have in common."""

    ids: dict[str, str] = field(factory=dict)  # From those that the engine gave out to those of the replay.
    doubted: dict[str, set[str]] = field(factory=dict)  # By task, the rules whose state is unknown.
    sessions: set[str] = field(factory=set)


class GuardedSession:
    def __init__(self, host: ReplayHost, shared: Shared, skipped: Counter[str], batons: Batons | None = None) -> None:
        """Without `batons`, the ticks that start successors are among the events."""
        self._host, self._shared, self._skipped, self._batons = host, shared, skipped, batons
        self._attempts: dict[Step, list[RunFinding]] = {}  # What the engine refused, and why the replay would.
        self._held: dict[tuple[str, str], tuple[Step, Verdict]] = {}  # Such calls, with the replay's verdict.
        self._running: dict[tuple[str, str], events.Call] = {}
        self._user_was_asked = False  # Live, a question waits, so the agent may stop. The replay may have put none.
        self._apart: set[str] = set()  # Machines that are in another state than they were live.

    def take(self, step: Step) -> None:
        host, event = self._host, step.envelope.event
        host.envelope, host.line = step.envelope, step.line
        self._note_the_past(step)
        if unknown := self._unknown(step):
            self._skipped[unknown] += 1
            return
        step = evolve(step, envelope=evolve(step.envelope, event=self._with_own_ids(event), id=""))
        is_reply = isinstance(event, events.UserMessage | events.Answer | events.PlanAnswered)
        self._user_was_asked = "question" in step.live.ids or (self._user_was_asked and not is_reply)
        if isinstance(event, events.Call):
            host.scorecard.calls += 1
            self._held.pop((step.envelope.agent, event.id), None)
        if isinstance(event, events.Result):
            self._result(event, step)
        elif step.live.verdict is not Verdict.ALLOW:
            self._refused(step)
        elif isinstance(event, events.BatonPrompt) and self._batons:
            self._batons.arrives(step.payload)
            self._compare(step, host.states)
        else:
            asked = [
                each for each in self._attempts if each.live.verdict is Verdict.ASK and each.subject == step.subject
            ]
            for each in asked:
                del self._attempts[each]
            self._listen(event)
            self._happened(step, approved=bool(asked))

    def close(self) -> None:
        self._host.approvals.close()
        for found in (found for findings in self._attempts.values() for found in findings):
            self._host.scorecard.add_finding(evolve(found, verdict=Verdict.NOTE, message=_REFUSED + found.message))

    def _unknown(self, step: Step) -> str:
        """The name of an event that belongs to a protocol which the check lacks."""
        event: object = step.envelope.event
        if isinstance(event, Foreign):
            return str(event.data["is"])
        if isinstance(event, events.BadAction):
            return event.name if step.live.verdict is Verdict.ALLOW else ""
        return (
            event.name if isinstance(event, events.Action) and event.name not in self._host.replay.book.actions else ""
        )

    def _with_own_ids(self, event: Any) -> Any:
        name = "id" if _is_on_an_item(event) else _NAMING_AN_ID.get(type(event))
        given = name and getattr(event, name)
        return evolve(event, **{name: self._shared.ids[given]}) if name and given in self._shared.ids else event

    def _refused(self, step: Step) -> None:
        """If the replay would allow it, it is left out: a call that never ran counts for nothing."""
        host, event = self._host, step.envelope.event
        verdict = host.replay.verdict_on(step.envelope, step.payload)
        self._attempts[step] = [] if verdict is Verdict.ALLOW else self._submit(step, enforce=True, happened=False)
        if isinstance(event, events.Call):
            self._held[step.envelope.agent, event.id] = step, verdict

    def _happened(self, step: Step, *, approved: bool = False) -> None:
        host, event = self._host, step.envelope.event
        allows = host.replay.verdict_on(step.envelope, step.payload) is Verdict.ALLOW
        if not allows and isinstance(event, events.Action):
            self._excuse(event)
        self._submit(step, enforce=allows, happened=True)
        if isinstance(event, events.Call):
            self._running[step.envelope.agent, event.id] = event
            if approved:
                host.approvals.ended(event.id, excused=True)

    def _result(self, result: events.Result, step: Step) -> None:
        host, name = self._host, (step.envelope.agent, result.call)
        never_ran = step.payload.get("refused") is True
        if held := self._held.pop(name, None):
            call, verdict = held
            approved = call.live.verdict is Verdict.ASK
            # A host may report a denial back as the call's failure.
            if never_ran or not (approved or result.ok or result.exit_code is not None):
                return
            self._attempts.pop(call, None)
            if approved and verdict is Verdict.ASK and isinstance(call.envelope.event, events.Call):
                self._running[name] = call.envelope.event
            else:
                self._happened(call, approved=approved)
        host.approvals.ended(result.call, excused=never_ran or step.payload.get("approved") is True, ran=not never_ran)
        if never_ran:
            return
        if (ran := self._running.pop(name, None)) and result.ok and ran.changes and self._batons:
            host.replay.workspace.saw_succeed(ran)
        self._submit(step, enforce=True, happened=True)
        guessed = any(turn.facts.unknowns for turn in host.replay.turns)
        if ran and guessed and not doubts.MOVING_FACTS.isdisjoint(host.replay.unanswered()):
            waiting = {rule for rule, _ in doubts.concerned(host.replay.book, ran)}
            waiting |= doubts.NEED_A_PASS if host.states.get("marathon", "idle") != "idle" else set()
            self._doubt(waiting & doubts.remembering(host.replay.book))

    def _submit(self, step: Step, *, enforce: bool, happened: bool) -> list[RunFinding]:
        host = self._host
        host.envelope, host.line = step.envelope, step.line
        if step.blind and happened:
            self._doubt(set(step.blind) & doubts.remembering(host.replay.book) & set(host.replay.book.policy.own_rules))
        decision = host.replay.submit(step.envelope, step.payload, enforce=enforce)
        own = live_of(decision)
        self._shared.ids |= {step.live.ids[name]: own.ids[name] for name in step.live.ids.keys() & own.ids.keys()}
        self._compare(step, decision.states)
        disputed = self._disputed(step.live, decision)
        if happened and not enforce and self._user_was_asked and isinstance(step.envelope.event, events.Stop):
            disputed |= set(own.rules) - set(step.live.rules)
        host.scorecard.uncheckable |= disputed
        with host.doubting({*step.blind, *disputed}):
            return host.score(step.envelope, decision, happened=happened)

    def _disputed(self, live: Live, decision: Decision) -> set[str]:
        """Under the very same policy, a rule that says otherwise than it did live lacks something."""
        if live.policy != policy_digest(self._host.replay.book):
            return set()
        return set(live.rules) ^ set(live_of(decision).rules)

    def _listen(self, event: object) -> None:
        """Where the engine did not ask, the agent may have."""
        host = self._host
        said = event.message if isinstance(event, events.Stop) else event
        if isinstance(said, events.AgentMessage) and not host.envelope.agent:
            host.approvals.proposed(said.text)
        elif isinstance(event, events.UserMessage):
            is_free = not host.session.question
            yes, echo = is_free and event.intent.reply is Reply.CONFIRM, read_echo(event.text) if is_free else None
            host.approvals.answered(yes=yes, echo=echo)

    def _note_the_past(self, step: Step) -> None:
        host, shared, event = self._host, self._shared, step.envelope.event
        is_missing = step.live.gap
        if isinstance(event, events.SessionStart) and event.source is not Source.NEW:
            # After a clear or a fork, the count of steps goes on from the other session's, which looks like a gap.
            is_missing = (event.previous or step.envelope.session) not in shared.sessions
            is_missing |= step.live.gap and not event.previous
        if is_missing:
            self._doubt(doubts.remembering(host.replay.book))
        shared.sessions.add(step.envelope.session)
        if shared.doubted and (doubted := shared.doubted.get(self._task, set())) - host.suspended:
            host.suspend(*doubted)

    def _compare(self, step: Step, states: Mapping[str, str]) -> None:
        """A protocol may part from its live state because the policy is stricter. Else the replay has lost track."""
        host, live = self._host, step.live.states
        apart = {name for name in BUILT_IN.keys() & live.keys() & states.keys() if live[name] != states[name]}
        for name in apart - self._apart:
            turns = host.replay.turns
            moved = any(move.machine == name for turn in turns for move in turn.moves)
            guessed = any(turn.facts.unknowns for turn in turns)
            if name in ("boot", "marathon") and isinstance(step.envelope.event, _TAKES_UP_WORK):
                self._doubt(doubts.remembering(host.replay.book))  # It goes on with a task from before.
            elif guessed or not moved or name in ("boot", "handoff"):
                self._doubt({rule.name for rule in BUILT_IN[name].rules})
        self._apart = apart

    def _excuse(self, action: events.Action) -> None:
        """The engine took this action. The replay may refuse it only for want of what led up to it."""
        host = self._host
        if _is_on_an_item(action) and getattr(action, "id", "") not in self._shared.ids.values():
            host.suspend("ledger")
        if self._shared.doubted and isinstance(action, Finish):
            host.suspend("marathon.gates")  # Changes outside the scope may be those of a session that is not whole.
        for name in self._apart:
            if type(action) in BUILT_IN[name].actions:
                host.suspend("engine.action", name)

    def _doubt(self, rules: set[str]) -> None:
        if rules:
            self._host.suspend(*rules)
            self._shared.doubted.setdefault(self._task, set()).update(rules)

    @property
    def _task(self) -> str:
        session = self._host.session
        return session.task or session.id


def _is_on_an_item(event: object) -> bool:
    return isinstance(event, events.Action) and event.name in _ON_AN_ITEM
