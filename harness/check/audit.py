"""Takes one run's events to the machines, each as what it stands for."""

import re
from collections.abc import Mapping
from typing import Any

from attrs import evolve

from batonpass.analysis.intent import Control, Reply, read_echo
from batonpass.engine.errors import InputError
from batonpass.engine.events import Envelope
from batonpass.harness.check.actions import Actions
from batonpass.harness.check.batons import Batons
from batonpass.harness.check.papers import DocumentWrites
from batonpass.harness.check.printed import Printed
from batonpass.harness.check.replay import Replay
from batonpass.harness.check.scorecard import Scorecard
from batonpass.harness.check.seat import Seat
from batonpass.harness.check.shelf import RecordedFiles
from batonpass.harness.recordings import Event, Recording
from batonpass.harness.reports import RunReport
from batonpass.hosts.clients.common import mapping, string
from batonpass.machines import events
from batonpass.machines.records import About

UNTIMED_START = 946_684_800.0  # 2000-01-01
UNTIMED_SECONDS = 1.0
Payload = Mapping[str, Any]
_NEED_A_PASS = frozenset({"marathon.evidence", "marathon.gates"})
_ASKING_TOOL = re.compile(r"(?<![a-z])ask|(?-i:Ask)|user_?input", re.IGNORECASE)


class RunAudit:
    def __init__(self, recording: Recording, replay: Replay, shelf: RecordedFiles) -> None:
        self._recording, self._replay, self._shelf = recording, replay, shelf
        self._classifier = replay.classifier(recording.reader.tools)
        self._card = Scorecard()
        self._sessions: dict[str, SessionAudit] = {}
        self._ids: set[tuple[str, str]] = set()
        self._now = recording.starts or UNTIMED_START

    def take(self, line: int | None, payload: Event) -> None:
        self._now += 0 if self._recording.starts else UNTIMED_SECONDS
        try:
            envelope = self._replay.parse_event(payload, self._classifier, self._now)
        except InputError as error:
            self._recording.note_fault(line, error)
            return
        self._now = envelope.at
        if envelope.id:
            if (envelope.session, envelope.id) in self._ids:
                return
            self._ids.add((envelope.session, envelope.id))
            envelope = evolve(envelope, id="")
        if (session := self._sessions.get(envelope.session)) is None:
            seat = Seat(self._replay, self._card, self._classifier, timed=bool(self._recording.starts))
            session = self._sessions[envelope.session] = SessionAudit(seat, self._shelf)
        session.take(line, envelope, payload)

    def close(self) -> RunReport:
        for session in self._sessions.values():
            session.close()
        report = self._card.close(self._recording, self._replay.book)
        findings = (evolve(found, message=self._shelf.with_recorded_ids(found.message)) for found in report.findings)
        return evolve(report, findings=tuple(findings))


class SessionAudit:
    def __init__(self, seat: Seat, shelf: RecordedFiles) -> None:
        self._seat, self._shelf = seat, shelf
        self._actions = Actions(seat, shelf)
        self._papers = DocumentWrites(seat, shelf, self._actions)
        self._printed = Printed(seat, self._papers)
        self._batons = Batons(seat, shelf)
        self._open: dict[str, tuple[events.Call, dict[str, str]]] = {}
        self._in_doubt: frozenset[str] = frozenset()  # Rules that wait on a command whose status is unknown.

    def take(self, line: int | None, envelope: Envelope, payload: Payload) -> None:
        seat, event = self._seat, envelope.event
        seat.envelope, seat.line = envelope, line
        match event:
            case events.Call():
                self._call(event, payload)
            case events.Result():
                self._result(event, payload)
            case events.AgentMessage():
                seat.pass_on(payload)
                self._said(payload["text"])
            case events.Stop():
                self._stop(event, payload)
            case events.UserMessage() | events.HostMessage() | events.BatonPrompt():
                if not self._batons.arrives(payload):
                    self._message(payload)
            case events.Action() | events.BadAction():
                self._own_action(payload["name"], payload.get("args") or {}, None, {})
            case _:
                seat.pass_on(payload)

    def close(self) -> None:
        self._seat.approvals.close()
        self._seat.leave()

    def _call(self, call: events.Call, payload: Payload) -> None:
        seat, result = self._seat, mapping(payload["result"])
        seat.card.calls += 1
        if not seat.envelope.agent and (call.tool != "other" or call.changes):  # A to-do list is no work.
            self._printed.went_on()
        if own := self._actions.own(call, payload):
            self._own_action(*own, call.id, result)
        elif name := self._actions.stood_in_for(call, payload):
            if result.get("ok", True):
                self._stand_in(name, payload.get("input"), call.id)
        else:
            self._work(call, payload, result)

    def _work(self, call: events.Call, payload: Payload, result: Payload) -> None:
        seat = self._seat
        if call.tool == "other" and _ASKING_TOOL.search(payload["name"]):
            seat.approvals.proposed(_texts_in(payload.get("input")))
        documents = self._papers.touched_by(call, payload) if call.reads_only or not seat.takes_actions else {}
        self._open[call.id] = (call, documents)
        if not self._papers.is_paperwork(call, documents):
            # Under the live engine, a call without a result is one that it held back.
            seat.pass_on(payload, enforce=result.get("refused") is True or (seat.takes_actions and not result))
        if call.changes and result.get("ok", True):
            self._papers.wrote(call, payload, documents)

    def _result(self, result: events.Result, payload: Payload) -> None:
        seat, refused = self._seat, payload.get("refused") is True
        call, documents = self._open.pop(result.call, (None, {}))
        if call is None:
            return
        seat.approvals.ended(call.id, excused=refused or payload.get("approved") is True, ran=not refused)
        if result.ok and call.changes and not documents:
            seat.replay.workspace.saw_succeed(call)
            self._papers.worked(call)
        elif result.ok and call.reads_only:
            self._papers.read(documents, payload.get("output") or "")
        if result.ok and "md5" in call.label.casefold() and seat.session.line:
            self._shelf.saw_md5(seat.session.line, payload.get("output") or "")
        if not refused:
            self._weigh_status(call, result, paperwork=bool(documents))
            seat.pass_on(payload)
            if call.tool == "shell" and result.status_known:
                self._printed.ran(call.label, ok=result.ok)

    def _weigh_status(self, call: events.Call, result: events.Result, *, paperwork: bool) -> None:
        """The agent saw a status that the recording lacks, so what needs a pass is neither met nor broken."""
        seat = self._seat
        if not result.status_known:
            if seat.states.get("boot") == "verifying":
                seat.lose_sight("boot.verify", "boot.halted")
            if seat.states.get("marathon", "idle") != "idle" and not call.reads_only:
                self._in_doubt |= _NEED_A_PASS - seat.blind
                seat.lose_sight(*_NEED_A_PASS)
        elif not result.interrupted and (not result.ok if call.tool == "shell" else call.changes and not paperwork):
            # After a failure or a write, no earlier pass would count.
            seat.blind -= self._in_doubt
            self._in_doubt = frozenset()

    def _own_action(self, name: str, arguments: Any, call: str | None, result: Payload) -> None:
        """The agent heard the answer, so one that is refused stores nothing, unless the recording shows it taken."""
        self._seat.takes_actions |= not name.startswith("longhorizon_")
        if name == "ask_user":
            self._seat.approvals.proposed(_texts_in(arguments))
        self._actions.take(name, arguments, call, enforce=not result.get("ok"), output=string(result, "output"))

    def _stand_in(self, name: str, given: object, call: str) -> None:
        if name == "baton_register":
            self._batons.register(given, call)
        elif name == "baton_cancel":
            self._batons.cancel(given, call)
        else:
            self._actions.take_known_arguments(name, given, call)

    def _said(self, text: str) -> None:
        if not self._seat.envelope.agent:
            self._seat.approvals.proposed(text)
            if not self._seat.takes_actions:
                self._printed.said(text)

    def _stop(self, stop: events.Stop, payload: Payload) -> None:
        seat = self._seat
        if stop.message:
            self._said(payload["text"])
        if not (seat.takes_actions or seat.envelope.agent or stop.interrupted):
            self._printed.stopping()
        seat.pass_on(payload)

    def _message(self, payload: Payload) -> None:
        seat, message = self._seat, self._seat.envelope.event
        if not isinstance(message, events.UserMessage):
            seat.pass_on(payload)
            return
        question = seat.session.question
        # A yes to a card approves none of the risks on it.
        to_card = question is not None and question.about in (About.CARD, About.HALT)
        confirms = message.intent.reply is Reply.CONFIRM
        to_card |= self._printed.cards.heard(yes=confirms)
        seat.approvals.answered(yes=confirms and not to_card, echo=None if to_card else read_echo(message.text))
        seat.pass_on(payload)
        # What the user resumes may be from before the recording.
        if message.intent.control is Control.RESUME_MARATHON and seat.states.get("marathon") == "exploring":
            seat.lose_sight("marathon")
        elif message.intent.control is Control.RESUME_LINE and not (seat.session.line or seat.session.question):
            seat.lose_sight("marathon", "boot")


def _texts_in(given: object) -> str:
    """The strings in a tool's arguments, one a line."""
    if isinstance(given, Mapping | list):
        return "\n".join(map(_texts_in, given.values() if isinstance(given, Mapping) else given))
    return given if isinstance(given, str) else ""
