"""Replays one run. Each event is forwarded as it is, or as the action that it stands for."""

import re
from collections.abc import Mapping
from typing import Any

from attrs import evolve
from cattrs.errors import BaseValidationError

from batonpass.analysis.intent import Control, Reply, read_echo
from batonpass.engine.codec import converter
from batonpass.engine.errors import InputError
from batonpass.engine.events import Envelope
from batonpass.formats.recorded import LIVE, Live
from batonpass.harness.check import doubts
from batonpass.harness.check.actions import Actions
from batonpass.harness.check.batons import Batons
from batonpass.harness.check.documents import DocumentWrites
from batonpass.harness.check.guarded import GuardedSession, Shared, Step
from batonpass.harness.check.host import ReplayHost, Scorecard
from batonpass.harness.check.printed import Printed
from batonpass.harness.check.replay import Replay
from batonpass.harness.check.workspace import RecordedFiles
from batonpass.harness.recordings import Event, Recording
from batonpass.harness.reports import RunReport
from batonpass.hosts.clients.common import mapping, string
from batonpass.machines import events
from batonpass.machines.records import About
from batonpass.runtime.arguments import as_input
from batonpass.runtime.tools import Classifier, Tool

UNTIMED_START = 946_684_800.0  # 2000-01-01
UNTIMED_SECONDS = 1.0
Payload = Mapping[str, Any]
_ASKING_TOOL = re.compile(r"(?<![a-z])ask|(?-i:Ask)|user_?input", re.IGNORECASE)


class RunAudit:
    def __init__(self, recording: Recording, replay: Replay, files: RecordedFiles, shared: Shared) -> None:
        self._recording, self._replay, self._files, self._shared = recording, replay, files, shared
        self._guarded: dict[str, tuple[ReplayHost, GuardedSession]] = {}
        self._classifier = replay.classifier(recording.reader.tools)
        self._scorecard = Scorecard()
        self._sessions: dict[str, SessionAudit] = {}
        self._ids: set[tuple[str, str]] = set()
        self._now = recording.starts or UNTIMED_START

    def take(self, line: int | None, payload: Event) -> None:
        self._now += 0 if self._recording.starts else UNTIMED_SECONDS
        self._replay.now = self._now  # For an event without a time.
        try:
            live = _live_in(payload)
            envelope = self._replay.parse(payload, self._classifier_for(payload, live))
        except InputError as error:
            self._recording.note_fault(line, error)
            return
        self._now = envelope.at
        if envelope.id:
            if (envelope.session, envelope.id) in self._ids:
                return
            self._ids.add((envelope.session, envelope.id))
            envelope = evolve(envelope, id="")
        if live:
            self._guarded_session(envelope.session).take(
                Step(line, envelope, payload, live, self._blind(envelope, payload))
            )
            return
        if (session := self._sessions.get(envelope.session)) is None:
            session = self._sessions[envelope.session] = SessionAudit(self._new_host(), self._files)
        session.take(line, envelope, payload)

    def close(self) -> RunReport:
        for session in self._sessions.values():
            session.close()
        for host, guarded in self._guarded.values():
            guarded.close()
            host.leave()
        reader = self._recording.reader
        report = self._scorecard.close(self._recording.name, reader.format, reader.skipped, self._replay.book)
        findings = (evolve(found, message=self._files.with_recorded_ids(found.message)) for found in report.findings)
        return evolve(report, findings=tuple(findings))

    def _new_host(self) -> ReplayHost:
        return ReplayHost(self._replay, self._scorecard, self._classifier, timed=bool(self._recording.starts))

    def _guarded_session(self, name: str) -> GuardedSession:
        if name not in self._guarded:
            host = self._new_host()
            batons = Batons(host, self._files)
            self._guarded[name] = host, GuardedSession(host, self._shared, self._recording.reader.skipped, batons)
        return self._guarded[name][1]

    def _classifier_for(self, payload: Payload, live: Live | None) -> Classifier:
        if not (live and live.tool):
            return self._classifier
        names = [string(payload, key) for key in (("name",) if payload.get("kind") == "other" else ("kind", "tool"))]
        tool = Tool(live.tool.kind, live.tool.paths, live.tool.transient)
        return self._replay.classifier(dict.fromkeys(filter(None, names), tool))

    def _blind(self, envelope: Envelope, payload: Payload) -> set[str]:
        """The rules with an `if` on a field in which a secret was masked."""
        if not (isinstance(call := envelope.event, events.Call) and self._replay.book.conditions):
            return set()
        given = as_input(payload.get("input")) if call.tool == "other" else {**payload, "result": None}
        return doubts.blind_rules(self._replay.book, call, doubts.hidden_fields(given))


def _live_in(payload: Payload) -> Live | None:
    try:
        return converter.structure(payload[LIVE], Live) if isinstance(payload.get(LIVE), Mapping) else None
    except BaseValidationError:
        raise InputError(f'"{LIVE}" is not as an engine records it') from None


class SessionAudit:
    def __init__(self, host: ReplayHost, files: RecordedFiles) -> None:
        self._host, self._files = host, files
        self._actions = Actions(host, files)
        self._documents = DocumentWrites(host, files, self._actions)
        self._printed = Printed(host, self._documents)
        self._batons = Batons(host, files)
        self._open: dict[str, tuple[events.Call, dict[str, str]]] = {}
        self._in_doubt: frozenset[str] = frozenset()  # Rules that wait on a command whose status is unknown.

    def take(self, line: int | None, envelope: Envelope, payload: Payload) -> None:
        host, event = self._host, envelope.event
        host.envelope, host.line = envelope, line
        match event:
            case events.Call():
                self._call(event, payload)
            case events.Result():
                self._result(event, payload)
            case events.AgentMessage():
                host.forward(payload)
                self._said(payload["text"])
            case events.Stop():
                self._stop(event, payload)
            case events.UserMessage() | events.HostMessage() | events.BatonPrompt():
                if not self._batons.arrives(payload):
                    self._message(payload)
            case events.PlanAnswered(approve, card, by_human=True):
                self._printed.cards.heard(yes=approve and bool(card))
                host.approvals.answered(yes=False)  # Approving the plan does not approve a risky call that it lists.
                waiting = host.session.question
                if card and waiting and waiting.about is About.CARD:  # Another policy or version words it otherwise.
                    host.send({**payload, "plan": waiting.text})
                elif host.forward(payload).states.get("marathon") == "exploring" and card:
                    host.suspend("marathon")  # The card is from before the recording: the context was cleared.
            case events.Action() | events.BadAction():
                self._own_action(payload["name"], payload.get("args") or {}, None, {})
            case _:
                host.forward(payload)

    def close(self) -> None:
        self._host.approvals.close()
        self._host.leave()

    def _call(self, call: events.Call, payload: Payload) -> None:
        host, result = self._host, mapping(payload["result"])
        host.scorecard.calls += 1
        if not host.envelope.agent and (call.tool != "other" or call.changes):  # A to-do list is no work.
            self._printed.went_on()
        if own := self._actions.own(call, payload):
            self._own_action(*own, call.id, result)
        elif name := self._actions.stood_in_for(call, payload):
            if result.get("ok", True):
                self._stand_in(name, payload.get("input"), call.id)
        else:
            self._work(call, payload, result)

    def _work(self, call: events.Call, payload: Payload, result: Payload) -> None:
        host = self._host
        if call.tool == "other" and _ASKING_TOOL.search(payload["name"]):
            host.approvals.proposed(_texts_in(payload.get("input")))
        documents = self._documents.touched_by(call, payload) if call.reads_only or not host.takes_actions else {}
        self._open[call.id] = (call, documents)
        if not self._documents.only_touches_documents(call, documents):
            # If the run was guarded live, a call without a result is one that the engine refused.
            host.forward(payload, enforce=result.get("refused") is True or (host.takes_actions and not result))
        if call.changes and result.get("ok", True):
            self._documents.wrote(call, payload, documents)

    def _result(self, result: events.Result, payload: Payload) -> None:
        host, refused = self._host, payload.get("refused") is True
        call, documents = self._open.pop(result.call, (None, {}))
        if call is None:
            return
        host.approvals.ended(call.id, excused=refused or payload.get("approved") is True, ran=not refused)
        if result.ok and call.changes and not documents:
            host.replay.workspace.saw_succeed(call)
            self._documents.worked(call)
        elif result.ok and call.reads_only:
            self._documents.read(documents, payload.get("output") or "")
        if result.ok and "md5" in call.label.casefold() and host.session.line:
            self._files.saw_md5(host.session.line, payload.get("output") or "")
        if not refused:
            self._track_unknown_status(call, result, on_documents=bool(documents))
            host.forward(payload)

    def _track_unknown_status(self, call: events.Call, result: events.Result, *, on_documents: bool) -> None:
        """If the recording lacks an exit status, the rules that need a passing command cannot be checked."""
        host = self._host
        if not result.status_known:
            if host.states.get("boot") == "verifying":
                host.suspend("boot.verify", "boot.halted")
            if host.states.get("marathon", "idle") != "idle" and not call.reads_only:
                self._in_doubt |= doubts.NEED_A_PASS - host.suspended
                host.suspend(*doubts.NEED_A_PASS)
        elif not result.interrupted and (not result.ok if call.tool == "shell" else call.changes and not on_documents):
            # After a failure or a write, no earlier pass would count.
            host.suspended -= self._in_doubt
            self._in_doubt = frozenset()

    def _own_action(self, name: str, arguments: Any, call: str | None, result: Payload) -> None:
        """The agent heard the engine's answer, so a refusal holds, unless the recording shows that it succeeded."""
        self._host.takes_actions |= name not in self._host.replay.checked.side_actions
        if name == "ask_user":
            self._host.approvals.proposed(_texts_in(arguments))
        self._actions.take(name, arguments, call, enforce=not result.get("ok"), output=string(result, "output"))

    def _stand_in(self, name: str, given: object, call: str) -> None:
        if name == "baton_register":
            self._batons.register(given, call)
        elif name == "baton_cancel":
            self._batons.cancel(given, call)
        else:
            self._actions.take_known_arguments(name, given, call)

    def _said(self, text: str) -> None:
        if not self._host.envelope.agent:
            self._host.approvals.proposed(text)
            if not self._host.takes_actions:
                self._printed.said(text)

    def _stop(self, stop: events.Stop, payload: Payload) -> None:
        host = self._host
        if stop.message:
            self._said(payload["text"])
        if not (host.takes_actions or host.envelope.agent or stop.interrupted):
            self._printed.stopping()
        host.forward(payload)

    def _message(self, payload: Payload) -> None:
        host, message = self._host, self._host.envelope.event
        if not isinstance(message, events.UserMessage):
            host.forward(payload)
            return
        question = host.session.question
        # Confirming the plan does not approve a risky call that it lists.
        to_card = question is not None and question.about in (About.CARD, About.HALT)
        confirms = message.intent.reply is Reply.CONFIRM
        to_card |= self._printed.cards.heard(yes=confirms)
        host.approvals.answered(yes=confirms and not to_card, echo=None if to_card else read_echo(message.text))
        host.forward(payload)
        # What the user resumes may be from before the recording.
        if message.intent.control is Control.RESUME_MARATHON and host.states.get("marathon") == "exploring":
            host.suspend("marathon")
        elif message.intent.control is Control.RESUME_LINE and not (host.session.line or host.session.question):
            host.suspend("marathon", "boot")


def _texts_in(given: object) -> str:
    """The strings in a tool's arguments, one a line."""
    if isinstance(given, Mapping | list):
        return "\n".join(map(_texts_in, given.values() if isinstance(given, Mapping) else given))
    return given if isinstance(given, str) else ""
