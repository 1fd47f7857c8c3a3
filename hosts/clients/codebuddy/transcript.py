"""Decodes CodeBuddy's transcripts. A subagent has a file of its own."""

import re

from batonpass.hosts.clients.codebuddy import tools
from batonpass.hosts.clients.common import Json, Outcome, content_text, count, decoded, mapping, refused, string
from batonpass.hosts.clients.hook_events import Finished, Interrupted
from batonpass.hosts.clients.tasks import Task
from batonpass.hosts.clients.transcripts import (
    Answered,
    Backgrounded,
    Called,
    Compacted,
    Decoder,
    Entries,
    ForkedFrom,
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

_OTHER_ROWS = """
    ai-title custom-title file-history-snapshot model-usage reasoning session-meta summary topic turn-metrics
"""
_BOOKKEEPING = _OTHER_ROWS.split()
_INTERRUPTED = "Interrupted by user"
_REFUSAL = re.compile(r"hook blocked this tool call|Permission to use .* denied|[Uu]ser (?:rejected|declined)|^Skipped")
_ROOT_SESSION = re.compile(r"codebuddy\.session_id=([\w-]+)")
_ANSWER = re.compile(r"^ · (.*?) → (.*)$", re.MULTILINE)


class CodeBuddyDecoder(Decoder):
    format = "codebuddy"
    marks = (b'"message"', b'"function_call', b'"forkedFrom"')
    marks_failures = True

    def __init__(self) -> None:
        self._request = ""
        self._calls: dict[str, tuple[str, object]] = {}  # Those that have no result yet.
        self._background: set[str] = set()

    @staticmethod
    def recognises(row: Json) -> bool:
        is_step = row.get("type") in ("message", "function_call", "function_call_result")
        return is_step and "providerData" in row and type(row.get("timestamp")) is int

    def decode(self, row: Json) -> Entries:
        data, kind = mapping(row.get("providerData")), row.get("type")
        if kind in _BOOKKEEPING:
            if parent := string(mapping(row.get("meta")), "forkedFrom"):
                yield ForkedFrom(parent, announced=False)
            return
        # A call shares its id with the text before it.
        id = f"{string(row, 'id')} {kind} {string(row, 'callId')}" if string(row, "id") else ""
        at = count(row, "timestamp") / 1000
        own, root = string(row, "sessionId"), _ROOT_SESSION.search(string(mapping(row.get("_meta")), "baggage"))
        agent = own if root and root[1] != own and data.get("agent", "cli") != "cli" else ""
        session = root[1] if root and agent else own
        yield Position(row=id, session=session, agent=agent, time=at or None, folder=string(row, "cwd"))
        yield from self._usage(row, string(data, "messageId"))
        match kind, row.get("role"):
            case "message", _ if agent:
                pass
            case "message", "user":
                yield from self._prompt(content_text(row.get("content")), data)
            case "message", "assistant" if string(mapping(data.get("error")), "message") == _INTERRUPTED:
                yield Interrupted(at)
            case "message", "assistant":
                if not data.get("skipRun") and (text := content_text(row.get("content"))).strip():  # Else the client's.
                    yield Said(string(row, "id"), text)
                    yield MayStop()
            case "function_call", _:
                call = string(row, "callId")
                self._calls[call] = tools.undeferred(string(row, "name"), decoded(row.get("arguments")))
                yield Called(call, *self._calls[call], in_folder=True)
                if not agent:
                    yield GoesOn()
            case "function_call_result", _:
                yield from self._result(row, mapping(data.get("toolResult")))
            case _:
                yield Unknown(kind, row)

    def finish(self) -> Entries:
        yield TurnOver(bool(self._background))

    def _usage(self, row: Json, request: str) -> Entries:
        """Its input tokens include the cached ones."""
        if tokens := count(mapping(mapping(row.get("message")).get("usage")), "input_tokens"):
            yield Reading(tokens, replayed=not request or request != self._request)
            self._request = request

    def _prompt(self, text: str, data: Json) -> Entries:
        yield from self.finish()
        for end in tools.task_ends(text):
            self._background.discard(end.task)
            yield end
        if data.get("isCompacted"):
            yield Compacted()
        elif not data.get("isManualCompactCommand"):
            text = tools.as_typed(text)
            generated = data.get("isMeta") or data.get("isCompactInternal")
            yield Heard(text, human=not (generated or tools.is_host_notice(text)))

    def _result(self, row: Json, result: Json) -> Entries:
        call, shown = string(row, "callId"), content_text(row.get("output"))
        tool, given = self._calls.pop(call, (string(row, "name"), None))
        if task := string(mapping(result.get("backgroundTask")), "taskId"):
            self._background.add(task)
            yield Backgrounded(call, Task(task))
            return
        record = mapping(result.get("rawResponse"))
        failed = row.get("status") != "completed"
        outcome: Outcome = tools.outcome({**record, "is_error": failed or record.get("is_error")}, shown)
        never_ran = failed and "exitCode" not in record
        yield Result(call, refused(shown) if never_ran and _REFUSAL.search(shown.partition("\n")[0]) else outcome)
        # Results come by hook first. This counts only if there was none.
        yield Finished(call, None if never_ran else outcome)
        if file := string(record, "planFilePath"):
            yield PlanMode(None, file)
        yield from tools.plan_answer(tool, record, by_human=True)
        if tool == "AskUserQuestion" and not failed:
            yield Answered(given, {question: (answer,) for question, answer in _ANSWER.findall(shown)})
        for news in tools.task_news(tool, given, shown):
            if isinstance(news, Finished):
                self._background.discard(news.task)
            yield news
