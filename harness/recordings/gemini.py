"""Gemini CLI's chat files: a message a line, written again whenever it changes, or one object with all of them."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from batonpass.harness.recordings.reader import Event, Reader, Row, content_text, rows_in, unpacked
from batonpass.hosts.clients.common import Outcome, mapping, refused, string
from batonpass.hosts.clients.gemini import tools as dialect

SEARCHED_ROWS = 40
_PATH = re.compile(r'(?<![\w./])/[^\n"\\`*]{1,300}')


class Gemini(Reader):
    format = "gemini-cli"
    tools = dialect.TOOLS
    shares_workspace = True

    def __init__(self) -> None:
        super().__init__()
        self._project = ""
        self._searched = 0
        self._given: set[tuple[str, str]] = set()
        self._stop: Event | None = None  # Due, unless the message is written again with calls.

    @staticmethod
    def recognises(row: Row) -> bool:
        return ("sessionId" in row and "projectHash" in row) or row.get("type") == "gemini"

    @property
    def workspace(self) -> str:
        return self.root or self._project

    def read(self, row: Row) -> Iterator[Event]:
        if "type" in row:
            yield from self._message(row)
        elif "sessionId" in row or "$set" in row:
            self.session = string(row, "sessionId") or self.session
            self._project = string(row, "projectHash") or self._project
            self.agent = self.session if row.get("kind") == "subagent" else self.agent
            for message in rows_in(mapping(row.get("$set") or row).get("messages")):
                yield from self._message(message)
        elif not row.keys() & {"$rewindTo", "$patch"}:  # What was taken back or rewritten did happen.
            self.skip(None, row)

    def finish(self) -> Iterator[Event]:
        stop, self._stop = self._stop, None
        yield from filter(None, [stop])

    def _message(self, message: Row) -> Iterator[Event]:
        self._look_for_root(message)
        self.see_time(message.get("timestamp"))
        content = message.get("content")
        text = content_text([part.get("text") for part in rows_in(content)] or content)
        fresh = text.strip() and self._first("text", string(message, "id"))
        match message.get("type"):
            case "user" if fresh:
                yield from self.finish()
                yield from self.heard(dialect.typed_text(text), human=not dialect.is_host_notice(text))
            case "gemini" if fresh and text == dialect.AFTER_SUMMARY:
                yield from self.compacted()
            case "gemini":
                if message.get("tokens") and self._first("tokens", string(message, "id")):
                    yield from self.used(dialect.context_tokens(message["tokens"]))
                if fresh:
                    yield from self.said(text)
                    self._stop = self.event("stop")
                yield from self._calls(rows_in(message.get("toolCalls")))
            case "info" if fresh and text == dialect.CANCELLED:
                self._stop = self.event("stop", interrupted=True)
            case kind if kind not in ("user", "info", "warning", "error"):
                self.skip(kind, message)

    def _calls(self, calls: list[Row]) -> Iterator[Event]:
        for call in calls:
            name, tool = string(call, "id"), string(call, "name")
            if self._first("call", name):
                self._stop = None
                yield self.called(name or tool, dialect.call_fields(tool, call.get("args")))
            if call.get("status") in ("success", "error", "cancelled") and self._first("result", name):
                self.see_time(call.get("timestamp"))
                yield self.returned(name or tool, outcome := _outcome(call))
                if tool == "ask_user":
                    answers = mapping(unpacked(outcome.output).get("answers"))
                    yield from self.heard(content_text(list(answers.values())))

    def _first(self, part: str, name: str) -> bool:
        known = (part, name) in self._given
        self._given.add((part, name))
        return not (known and name)

    def _look_for_root(self, message: Row) -> None:
        """The file names its workspace only by a hash, which some folder that it mentions early on will match."""
        self._searched += 1
        if self.root or self._searched > SEARCHED_ROWS:
            return
        for path in map(PurePosixPath, _PATH.findall(json.dumps(message, ensure_ascii=False)[:20_000])):
            for folder in map(str, (path, *path.parents)):
                if hashlib.sha256(folder.encode()).hexdigest() == self._project:
                    self.see_root(folder)


def _outcome(call: Row) -> Outcome:
    parts = [mapping(part.get("functionResponse")) for part in rows_in(call.get("result"))]
    response = mapping(parts[0].get("response")) if parts else {}
    text = content_text(response.get("output") or response.get("error") or call.get("result"))
    if call.get("status") == "cancelled" or text.startswith(("Tool execution blocked", "Tool execution denied")):
        return refused(text)
    return dialect.outcome(string(call, "name"), dialect.unwrapped(text), is_error=call.get("status") != "success")
