"""Sends one recorded session's events to the engine, as its host would have, and scores the decisions."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from attrs import evolve

from batonpass.analysis.shell.model import Hazard
from batonpass.engine.events import Envelope
from batonpass.engine.records import key
from batonpass.engine.text import Text
from batonpass.engine.verdicts import Decision, Finding, Mode, Verdict
from batonpass.harness.check.approvals import Approvals
from batonpass.harness.check.replay import Replay
from batonpass.harness.check.tested import Tested
from batonpass.harness.reports import RuleResult, RunFinding, RunReport, Tally
from batonpass.machines.events import Call, Usage
from batonpass.machines.marathon.actions import BatchDone
from batonpass.machines.marathon.state import Marathon, MarathonSettings
from batonpass.machines.records import Session, session_key
from batonpass.machines.rulebook import Rulebook
from batonpass.runtime.history import summary_of
from batonpass.runtime.tools import Classifier


class Scorecard(Tally):
    """A run's findings so far, and which rules were put to the test."""

    def __init__(self) -> None:
        super().__init__()
        self.tested = Tested()
        self.uncheckable: set[str] = set()

    def close(self, name: str, format: str, skipped: Mapping[str, int], book: Rulebook) -> RunReport:
        report = self.report(name, format, book.protocols)
        violated = {finding.rule for finding in report.findings if finding.reaches(Verdict.WARN)}
        in_force = sorted(rule for rule in book.rules if book.policy.rules.get(rule) is not Mode.OFF)
        outcomes = {rule: RuleResult.VIOLATED if rule in violated else self._outcome(rule) for rule in in_force}
        return evolve(report, rules=outcomes, skipped=dict(skipped))

    def _outcome(self, rule: str) -> RuleResult:
        if rule in self.uncheckable:
            return RuleResult.NOT_CHECKABLE
        return RuleResult.PASSED if rule in self.tested.rules else RuleResult.NOT_EXERCISED


_NEED_NO_CARD = ("marathon.high-risk", "marathon.forbidden")


class ReplayHost:
    envelope: Envelope  # The recorded event that is being replayed.
    line: int | None  # Its line in the file.

    def __init__(self, replay: Replay, scorecard: Scorecard, classifier: Classifier, *, timed: bool) -> None:
        self.timed = timed
        self.replay = replay
        self.scorecard = scorecard
        self.classifier = classifier
        self.approvals = Approvals(scorecard.add_finding)
        self.states: Mapping[str, str] = {}
        self.takes_actions = False  # The agent calls the actions, so none is inferred from what it prints.
        self.suspended: set[str] = set()  # Rules, or whole machines, that need something the recording lacks.

    @property
    def session(self) -> Session:
        name = self.envelope.session
        return self.replay.record(session_key(name), Session) or Session(name)

    @property
    def marathon(self) -> Marathon:
        return self.replay.record(key("marathon", self.session.line), Marathon) or Marathon()

    def forward(self, payload: Mapping[str, Any], *, enforce: bool = False) -> Decision:
        """Sends the recorded event itself."""
        decision = self.replay.submit(self.envelope, payload, enforce=enforce)
        self.score(self.envelope, decision)
        return decision

    def send(self, event: Mapping[str, Any], *, enforce: bool = False, call: str | None = None) -> Decision:
        """Sends an event that is inferred from the recorded one."""
        own = self.envelope
        whole = {"session": own.session, "agent": own.agent, **event}
        envelope = evolve(self._parse(whole), utc_offset_minutes=own.utc_offset_minutes)
        decision = self.replay.submit(envelope, whole, enforce=enforce)
        self.score(envelope, decision, call)
        return decision

    def act(self, name: str, arguments: object, *, enforce: bool = False, call: str | None = None) -> Decision:
        if name in self.replay.checked.unused_actions:
            return Decision()
        return self.send({"type": "action", "name": name, "args": arguments}, enforce=enforce, call=call)

    def report(self, rule: str, text: Text, call: str | None = None, *, subject: str = "", warn: bool = False) -> None:
        """Adds a finding that the engine cannot make, such as a fault in a file that the agent wrote itself."""
        policy = self.replay.book.policy
        if self.uses(rule) and (mode := policy.rules.get(rule, Mode.ENFORCE)) is not Mode.OFF:
            verdict = Verdict.WARN if warn or mode is Mode.WARN else Verdict.DENY
            language = self.session.language if policy.language == "auto" else policy.language
            self.scorecard.add_finding(self._located(Finding(rule, verdict, text[language]), call, subject))

    def leave(self) -> None:
        """Ends the session, which few hosts record, so that its lease does not block the next one."""
        if self.envelope.session and not self.envelope.agent:
            end = {"type": "session_end", "session": self.envelope.session}
            self.replay.submit(self._parse(end), end)

    def uses(self, rule: str) -> bool:
        return rule in self.replay.book.rules

    def would_object(self) -> bool:
        return any(finding.verdict is not Verdict.NOTE for finding in self.replay.preview(self.envelope).findings)

    def suspend(self, *rules: str) -> None:
        """From now on, these rules or protocols count as not checkable, and their findings are dropped."""
        self.suspended.update(rules)
        self.scorecard.uncheckable.update(rule for rule in self.replay.book.rules if self._is_suspended(rule))

    @contextmanager
    def doubting(self, rules: set[str]) -> Iterator[None]:
        """As `suspend`, for one event."""
        before, self.suspended = self.suspended, self.suspended | rules
        try:
            yield
        finally:
            self.suspended = before

    def _parse(self, event: Mapping[str, Any]) -> Envelope:
        self.replay.now = self.envelope.at
        return self.replay.parse(event, self.classifier)

    def score(
        self, envelope: Envelope, decision: Decision, call: str | None = None, *, happened: bool = True
    ) -> list[RunFinding]:
        """The objections to an event that did not happen are no violations. They are returned instead."""
        event, turns, scorecard = envelope.event, self.replay.turns, self.scorecard
        if envelope.session:
            self.states = decision.states
        tokens = event.tokens if isinstance(event, Usage) and not envelope.agent else None
        scorecard.add_event(envelope.session, turns[0].clock.isoformat(" ", "seconds"), decision.states, tokens)
        scorecard.tested.note_event(event, turns[0])
        for turn in turns:
            # The marathon's gates on risk are asked about every call, but hold only in a marathon or under a baton.
            idle = self.states.get("marathon") == "idle" and not turn.session.baton
            # No recording shows the files' contents, but a batch can be judged by its calls and its artifacts.
            judged = {"marathon.evidence"} & set(turn.uncheckable) if self._shows_artifacts(event) else set()
            for rule in (*turn.exercised, *judged):
                if idle and rule.startswith("marathon."):
                    continue
                if self.suspended and self._is_suspended(rule):
                    scorecard.uncheckable.add(rule)
                else:
                    scorecard.tested.note_asked(rule, event, turn)
            scorecard.uncheckable.update(set(turn.uncheckable) - judged)
        call = event.id if isinstance(event, Call) else call
        if not happened:
            objections = (each for each in decision.findings if each.verdict is not Verdict.NOTE)
            subject = summary_of(event) or type(event).__name__.lower()
            return [self._located(each, call, subject) for each in objections if not self._is_suspended(each.rule)]
        if decision.findings:
            self._sort_findings(envelope, decision, call)
        return []

    def _shows_artifacts(self, event: object) -> bool:
        locate, workspace = self.replay.book.place.locate, self.replay.workspace
        return isinstance(event, BatchDone) and all(workspace.digest(locate(path)) for path in event.artifacts)

    def _sort_findings(self, envelope: Envelope, decision: Decision, call: str | None) -> None:
        event, asked = envelope.event, []
        for found in decision.findings:
            finding = self._located(found, call, summary_of(event) or type(event).__name__.lower())
            if self._is_suspended(found.rule) or (isinstance(event, Call) and self._may_be_cleanup(found, event)):
                self.scorecard.uncheckable.add(found.rule)
            elif found.verdict is Verdict.ASK and self.session.unattended:
                self.scorecard.add_finding(evolve(finding, verdict=Verdict.DENY))
            elif found.verdict is Verdict.ASK and isinstance(event, Call):
                asked.append(finding)
            else:
                self.scorecard.add_finding(finding)
        if isinstance(event, Call):
            self.approvals.asked(event, asked)

    def _is_suspended(self, rule: str) -> bool:
        return rule in self.suspended or (rule.partition(".")[0] in self.suspended and rule not in _NEED_NO_CARD)

    def _may_be_cleanup(self, finding: Finding, call: Call) -> bool:
        """Deleting a file that the run wrote is free if the run also made it, and a recording does not say."""
        risks, replay = call.command.risks, self.replay
        deletes = risks and all(risk.hazard is Hazard.DELETE and risk.paths for risk in risks)
        if finding.rule != "marathon.high-risk" or not (
            deletes and replay.book.policy.of(MarathonSettings).free_cleanup
        ):
            return False
        return all(replay.workspace.was_made(path) for risk in risks for path in risk.paths)

    def _located(self, finding: Finding, call: str | None, subject: str) -> RunFinding:
        where = (self.envelope.session, self.line, (self.scorecard.step,))
        return RunFinding(finding.rule, finding.verdict, finding.message, call, subject, finding.code, *where)
