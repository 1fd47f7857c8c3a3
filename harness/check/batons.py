"""Batons in a recording: those given to a host's scheduler, and the sessions that they start."""

import json
import posixpath
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from batonpass.analysis.intent import contains_words, fold
from batonpass.engine.records import key
from batonpass.engine.text import Text
from batonpass.formats.prompt import fingerprint
from batonpass.harness.check.host import ReplayHost
from batonpass.harness.check.workspace import MD5, RecordedFiles, Scheduled
from batonpass.harness.recordings.reader import moment_of
from batonpass.hosts.clients.common import mapping, string
from batonpass.machines.coupling import HandoffState
from batonpass.machines.events import BatonPrompt
from batonpass.machines.handoff.state import Handoff, HandoffSettings

SLACK_MINUTES = 1  # The agent reads the clock a little before it calls.

SECOND_BATON = Text(
    "The line “{line}” already has a scheduled session that has neither started nor been cancelled.",
    "工作线“{line}”已有一个既未启动、也未取消的自动接续。",
)
NO_MD5 = Text("The scheduled prompt does not give the package's md5.", "自动接续的 prompt 里没有接续包的 md5。")

_ZONED = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|[+-]\d\d:?\d\d)")


class Batons:
    def __init__(self, host: ReplayHost, files: RecordedFiles) -> None:
        self._host, self._files = host, files
        self._arrived_by = ""

    def register(self, given: object, call: str) -> None:
        host, arguments = self._host, mapping(given)
        line, prompt = self._line_of(arguments), string(arguments, "prompt", "message", "instructions", "text")
        waiting = any(each.live and each.line == line for each in self._files.scheduled)
        self._files.scheduled.append(Scheduled(line, fold(prompt), host.envelope.session))
        host.suspend("handoff.notify", "handoff.freeze")  # Live, the engine does these itself.
        if not waiting and self._handoff(line).baton and not host.takes_actions:
            host.act("baton_cancel", {"line": line})  # The replayed marathon had registered one itself.
        if MD5.search(prompt) and not self._files.packages and self._handoff(line).package is None:
            host.suspend("handoff.package", "handoff.close-first")  # The package is not in the recording.
        found = set[str]()
        if "handoff.stale" not in host.suspended:
            decision = host.act("baton_register", {"line": line, "delay_minutes": self._delay(arguments)}, call=call)
            found = {finding.rule for finding in decision.findings}
        # The engine withdraws a baton when its package changes, but a scheduler keeps it.
        if waiting and "handoff.one-baton" not in found:
            host.report("handoff.one-baton", SECOND_BATON.of(line=line), call, subject="baton_register")
        if prompt and not MD5.search(prompt):
            host.report("handoff.prompt", NO_MD5, call, subject="baton_register", warn=True)

    def cancel(self, given: object, call: str) -> None:
        line = self._line_of(mapping(given))
        self._end_one(line)
        self._host.act("baton_cancel", {"line": line}, call=call)

    def arrives(self, payload: Mapping[str, Any]) -> bool:
        """If the message is a baton's prompt, replay it as the prompt of that line's baton in the replay."""
        host, event = self._host, self._host.envelope.event
        if isinstance(event, BatonPrompt):
            line, md5 = event.line, event.md5
        elif scheduled := self._scheduled_as(payload["text"]):
            line, md5 = scheduled.line, next(iter(MD5.findall(payload["text"])), "")
            self._end_one(line)
        else:
            return False
        if self._arrived_by == payload["text"]:
            return True  # A host may send a session its prompt twice.
        self._arrived_by = payload["text"]
        handoff = self._launched(line)
        if handoff.package is None or handoff.state is HandoffState.REGISTERED:
            host.suspend("boot", "marathon")  # What came before is not in the recording.
            host.send({"type": "user_message", "text": "", "origin": "host"})
            return True
        known = self._files.fingerprints.get(line)
        ours = handoff.md5 if md5 and (not known or md5.lower() in known) else md5
        text = fingerprint(line, handoff.baton.id if handoff.baton else "unknown", handoff.path, ours)
        host.send({"type": "user_message", "text": text["en"], "origin": "host"})
        return True

    def _handoff(self, line: str) -> Handoff:
        return self._host.replay.record(key("handoff", line), Handoff) or Handoff()

    def _launched(self, line: str) -> Handoff:
        """The successor arrived, so a worker must have launched it, although no transcript shows that."""
        handoff = self._handoff(line)
        if handoff.state is HandoffState.NOTIFIED and handoff.baton:
            due = datetime.fromtimestamp(handoff.baton.due + 1, UTC)
            self._host.send({"type": "tick", "line": line, "at": due.isoformat()})
        return self._handoff(line)

    def _scheduled_as(self, text: str) -> Scheduled | None:
        me, candidates = self._host.envelope.session, self._files.scheduled
        if not candidates or self._host.session.messages:
            return None
        folded = fold(text)
        return next(
            (each for each in reversed(candidates) if each.session != me and each.prompt and each.prompt in folded),
            None,
        )

    def _end_one(self, line: str) -> None:
        if waiting := next((each for each in self._files.scheduled if each.live and each.line == line), None):
            waiting.live = False

    def _line_of(self, arguments: Mapping[str, Any]) -> str:
        """The line that the arguments name, directly or by its package; else the session's."""
        text, packages = json.dumps(arguments, ensure_ascii=False, default=str), self._files.packages
        by_package = [line for path, line in packages.items() if posixpath.basename(path) in text]
        by_name = [line for line in packages.values() if contains_words(text, line)]
        own = self._host.session.line
        named = by_package or by_name
        return string(arguments, "line") or (own if own in named else next(iter(named), own)) or "main"

    def _delay(self, arguments: Mapping[str, Any]) -> float | None:
        if isinstance(minutes := arguments.get("delay_minutes"), int | float):
            return minutes
        host = self._host
        times = (moment_of(value) for value in arguments.values() if isinstance(value, str) and _ZONED.fullmatch(value))
        if not (host.timed and (due := next(times, None))):
            host.scorecard.uncheckable.add("handoff.delay")
            return None
        minutes, settings = (due.timestamp() - host.envelope.at) / 60, host.replay.book.policy.of(HandoffSettings)
        allowed = min(max(minutes, settings.min_delay_minutes), settings.max_delay_minutes or float("inf"))
        return allowed if abs(allowed - minutes) <= SLACK_MINUTES else minutes
