"""One session of a run, as it is put before the machines."""

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from batonpass.analysis.shell.model import Hazard
from batonpass.engine.events import Envelope
from batonpass.engine.records import key
from batonpass.engine.text import Text
from batonpass.engine.verdicts import Decision, Finding, Mode, Verdict
from batonpass.harness.check.approvals import Approvals
from batonpass.harness.check.replay import Judged, Replay
from batonpass.harness.check.scorecard import Scorecard
from batonpass.harness.reports import RunFinding
from batonpass.machines.events import Call, Usage
from batonpass.machines.marathon.state import Marathon, MarathonSettings
from batonpass.machines.records import Session
from batonpass.runtime.history import summary_of
from batonpass.runtime.tools import Classifier

_NEED_NO_CARD = ("marathon.high-risk", "marathon.forbidden")


class Seat:
    envelope: Envelope  # The recorded event that is being replayed,
    line: int | None  # and where it stands in its file.

    def __init__(self, replay: Replay, card: Scorecard, classifier: Classifier, *, timed: bool) -> None:
        self.timed = timed
        self.replay = replay
        self.card = card
        self.classifier = classifier
        self.approvals = Approvals(card.add_finding)
        self.states: Mapping[str, str] = {}
        self.takes_actions = False  # It calls batonpass's actions, so what it prints is only their echo.
        self.blind: set[str] = set()  # Rules, or whole machines, that need something the recording lacks.

    @property
    def session(self) -> Session:
        return self.replay.session(self.envelope.session)

    @property
    def marathon(self) -> Marathon:
        return self.replay.row(key("marathon", self.session.line), Marathon) or Marathon()

    def pass_on(self, payload: Mapping[str, Any], *, enforce: bool = False) -> Decision:
        """The recorded event itself."""
        return self._score(self.envelope, self.replay.submit(self.envelope, payload, enforce=enforce))

    def send(self, event: Mapping[str, Any], *, enforce: bool = False, call: str | None = None) -> Decision:
        """An event that the recorded one stands for."""
        own = self.envelope
        whole = {"session": own.session, "agent": own.agent, **event}
        envelope = self.replay.parse_event(whole, self.classifier, own.at)
        envelope = evolve(envelope, utc_offset_minutes=own.utc_offset_minutes)
        return self._score(envelope, self.replay.submit(envelope, whole, enforce=enforce), call)

    def act(self, name: str, arguments: object, *, enforce: bool = False, call: str | None = None) -> Decision:
        return self.send({"type": "action", "name": name, "args": arguments}, enforce=enforce, call=call)

    def report(self, rule: str, text: Text, call: str | None = None, *, subject: str = "", warn: bool = False) -> None:
        """A fault that only a recording can show."""
        policy = self.replay.book.policy
        if (mode := policy.rules.get(rule, Mode.ENFORCE)) is not Mode.OFF:
            verdict = Verdict.WARN if warn or mode is Mode.WARN else Verdict.DENY
            language = self.session.language if policy.language == "auto" else policy.language
            self.card.add_finding(self._placed(Finding(rule, verdict, text[language]), call, subject))

    def leave(self) -> None:
        """Few hosts record a session's end, but one that does no more holds no lease against the next."""
        if self.envelope.session and not self.envelope.agent:
            end = {"type": "session_end", "session": self.envelope.session}
            self.replay.submit(self.replay.parse_event(end, self.classifier, self.envelope.at), end)

    def would_object(self) -> bool:
        return any(finding.verdict is not Verdict.NOTE for finding in self.replay.preview(self.envelope).findings)

    def lose_sight(self, *rules: str) -> None:
        self.blind.update(rules)
        self.card.uncheckable.update(rule for rule in self.replay.book.rules if self._is_blind(rule))

    def _score(self, envelope: Envelope, judged: Judged, call: str | None = None) -> Decision:
        event, decision, card = envelope.event, judged.decision, self.card
        if envelope.session:
            self.states = decision.states
        tokens = event.tokens if isinstance(event, Usage) and not envelope.agent else None
        card.add_event(envelope.session, judged.turns[0].clock.isoformat(" ", "seconds"), decision.states, tokens)
        for turn in judged.turns:
            # The marathon's gates on risk are asked about every call, but hold only in a marathon or under a baton.
            idle = self.states.get("marathon") == "idle" and not turn.session.baton
            for rule in turn.exercised:
                if not (idle and rule.startswith("marathon.")):
                    (card.uncheckable if self.blind and self._is_blind(rule) else card.exercised).add(rule)
            card.uncheckable.update(turn.uncheckable)
        if decision.findings:
            self._sort_findings(envelope, decision, event.id if isinstance(event, Call) else call)
        return decision

    def _sort_findings(self, envelope: Envelope, decision: Decision, call: str | None) -> None:
        event, asked = envelope.event, []
        for found in decision.findings:
            finding = self._placed(found, call, summary_of(event) or type(event).__name__.lower())
            if self._is_blind(found.rule) or (isinstance(event, Call) and self._may_be_tidying(found, event)):
                self.card.uncheckable.add(found.rule)
            elif found.verdict is Verdict.ASK and self.session.unattended:
                self.card.add_finding(evolve(finding, verdict=Verdict.DENY))
            elif found.verdict is Verdict.ASK and isinstance(event, Call):
                asked.append(finding)
            else:
                self.card.add_finding(finding)
        if isinstance(event, Call):
            self.approvals.asked(event, asked)

    def _is_blind(self, rule: str) -> bool:
        return rule in self.blind or (rule.partition(".")[0] in self.blind and rule not in _NEED_NO_CARD)

    def _may_be_tidying(self, finding: Finding, call: Call) -> bool:
        """Deleting a file that the run wrote is free if the run also made it, and a recording does not say."""
        risks, replay = call.command.risks, self.replay
        deletes = risks and all(risk.hazard is Hazard.DELETE and risk.paths for risk in risks)
        if finding.rule != "marathon.high-risk" or not (
            deletes and replay.book.policy.of(MarathonSettings).free_cleanup
        ):
            return False
        return all(replay.workspace.was_made(path) for risk in risks for path in risk.paths)

    def _placed(self, finding: Finding, call: str | None, subject: str) -> RunFinding:
        where = (self.envelope.session, self.line, (self.card.step,))
        return RunFinding(finding.rule, finding.verdict, finding.message, call, subject, finding.code, *where)
