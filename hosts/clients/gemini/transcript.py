"""Decodes Gemini CLI's chat files: a message a line, written again whenever it changes, or one object with all."""

import hashlib
import json
import re
from pathlib import PurePosixPath

from batonpass.hosts.clients.common import (
    Json,
    Outcome,
    content_text,
    mapping,
    objects_in,
    refused,
    string,
)
from batonpass.hosts.clients.gemini import tools
from batonpass.hosts.clients.hook_events import Finished, Interrupted
from batonpass.hosts.clients.tasks import Task
from batonpass.hosts.clients.transcripts import (
    Answered,
    Backgrounded,
    Called,
    Compacted,
    Decoder,
    Entries,
    GoesOn,
    Heard,
    MayStop,
    PlanMode,
    Position,
    Reading,
    Result,
    Said,
    TurnOver,
    Unknown,
)

SEARCHED_ROWS = 40
_PLAN_FILE = re.compile(r"/\.gemini/tmp/(?:[\w-]+/){1,2}plans/[\w-]+\.md\Z".replace("/", r"[\\/]"))
_PATH = re.compile(r'(?<![\w./])/[^\n"\\`*]{1,300}')


class GeminiDecoder(Decoder):
    format = "gemini-cli"
    marks = (b'"gemini"', b'"info"')

    def __init__(self) -> None:
        self._session = self._project = ""
        self._searches_left = SEARCHED_ROWS
        self._seen: set[tuple[str, str]] = set()
        self._ends: list[Finished] = []  # They wait while the agent may yet read the output.

    @staticmethod
    def recognises(row: Json) -> bool:
        return ("sessionId" in row and "projectHash" in row) or row.get("type") == "gemini"

    def decode(self, row: Json) -> Entries:
        if "type" in row:
            yield from self._message(row)
        elif "sessionId" in row or "$set" in row:
            self._session = string(row, "sessionId") or self._session
            self._project = string(row, "projectHash") or self._project
            agent = (self._session or "run") if row.get("kind") == "subagent" else None
            yield Position(session=self._session, agent=agent, project=self._project, history=True)
            for message in objects_in(mapping(row.get("$set") or row).get("messages")):
                yield from self._message(message)
        elif not row.keys() & {"$rewindTo", "$patch"}:  # What was taken back or rewritten did happen.
            yield Unknown(None, row)

    def finish(self) -> Entries:
        yield from self._waiting_ends()
        yield TurnOver()

    def _waiting_ends(self) -> Entries:
        ends, self._ends = self._ends, []
        yield from ends

    def _message(self, message: Json) -> Entries:
        yield Position(time=message.get("timestamp"), folder=self._workspace_in(message))
        id, content, tokens = string(message, "id"), message.get("content"), message.get("tokens")
        text = content_text([part.get("text") for part in objects_in(content)] or content)
        fresh = bool(text.strip()) and self._is_new("text", id)
        match message.get("type"):
            case "user" if fresh:
                yield from self.finish()
                yield Heard(tools.typed_text(text), human=not tools.is_host_notice(text))
            case "gemini" if fresh and not tokens and text == tools.AFTER_SUMMARY:
                yield Compacted(announced=False)
            case "gemini":
                if tokens:
                    yield Reading(tools.context_tokens(tokens), replayed=self._is_new("tokens", id))
                if text:  # It is complete once it has its tokens.
                    yield Said(id, text, live=bool(tokens), replayed=fresh)
                if fresh:
                    yield MayStop()
                for call in objects_in(message.get("toolCalls")):
                    yield from self._call(call)
            case "info" if fresh and text == tools.CANCELLED:
                yield Interrupted()
            case kind if kind not in ("user", "info", "warning", "error"):
                yield Unknown(kind, message)

    def _call(self, call: Json) -> Entries:
        id, tool = string(call, "id"), string(call, "name")
        if self._is_new("call", id):
            if tool not in tools.LOOKS:
                yield from self._waiting_ends()
            yield GoesOn()
            if _PLAN_FILE.search(path := string(mapping(call.get("args")), "file_path")):
                yield PlanMode(None, path)
            yield Called(id or tool, tool, call.get("args"))
        if call.get("status") in ("success", "error", "cancelled") and self._is_new("result", id):
            yield Position(time=call.get("timestamp"))
            if pid := tools.background_pid(tool, _text(call)):
                yield Backgrounded(id or tool, Task(str(pid)))
                return
            yield Result(id or tool, outcome := _outcome(call))
            for news in tools.task_news(tool, call.get("args"), outcome.output):
                if isinstance(news, Finished):
                    self._ends.append(news)
                else:
                    yield news
            yield from tools.plan_answer(tool, outcome.output, by_human=True)
            if tool == "ask_user":
                yield Answered(call.get("args"), tools.answers_in(outcome.output))

    def _is_new(self, part: str, id: str) -> bool:
        known = (part, id) in self._seen
        self._seen.add((part, id))
        return not (known and id)

    def _workspace_in(self, message: Json) -> str:
        """The file names its workspace only by a hash, which some folder that it mentions early on will match."""
        self._searches_left -= 1
        if self._project and self._searches_left >= 0:
            for path in map(PurePosixPath, _PATH.findall(json.dumps(message, ensure_ascii=False)[:20_000])):
                for folder in map(str, (path, *path.parents)):
                    if hashlib.sha256(folder.encode()).hexdigest() == self._project:
                        self._searches_left = 0
                        return folder
        return ""


def _text(call: Json) -> str:
    parts = [mapping(part.get("functionResponse")) for part in objects_in(call.get("result"))]
    response = mapping(parts[0].get("response")) if parts else {}
    return tools.unwrapped(content_text(response.get("output") or response.get("error") or call.get("result")))


def _outcome(call: Json) -> Outcome:
    text = _text(call)
    if call.get("status") == "cancelled" or text.startswith(("Tool execution blocked", "Tool execution denied")):
        return refused(text)
    return tools.outcome(string(call, "name"), text, is_error=call.get("status") != "success")
