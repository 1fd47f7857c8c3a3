"""Decodes Claude Code's transcripts, and its `stream-json` output."""

import re
from datetime import datetime

from batonpass.hosts.clients.claude import tools
from batonpass.hosts.clients.common import (
    Json,
    Outcome,
    content_text,
    count,
    mapping,
    objects_in,
    refused,
    string,
    text_of,
    unfinished,
)
from batonpass.hosts.clients.hook_events import Finished, Interrupted, PlanAnswered, Response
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
    TimerFired,
    TurnOver,
    Unknown,
)

_OTHER_ROWS = """
    agent-name ai-title api-request api-request-blob api-request-route api-request-shape atis-latch attachment
    call-started cost-state custom-title file-history-snapshot last-prompt mode permission-mode pr-link progress
    queue-operation rate_limit_event stream_event summary system tag tools-used
"""
_BOOKKEEPING = _OTHER_ROWS.split()
# The client says why it did not run a call in prose only, and in the first line.
_REFUSAL = re.compile(
    r"doesn't want to (?:proceed|take)|requested permissions? to|requires? approval|was blocked|hook (?:error|blocked)"
    r"|[Pp]ermission (?:to use|for this).*denied|Sibling tool call errored|Cancelled: parallel|^\[\w+\.[a-z-]+\] "
)
_OUR_COMMAND = re.compile(r"<command-name>(/(?:batonpass:)?marathon)</command-name>")
_DECLINED = "The user doesn't want to "


class ClaudeDecoder(Decoder):
    format = "claude-code"
    marks = (
        b'"assistant"',
        b'"tool_result"',
        b'"compact_boundary"',
        b'"scheduled_task_fire"',
        b'"enqueue"',
        b'"planContent"',
        b'"planFilePath"',
        tools.INTERRUPTED.encode(),
    )
    marks_failures = answers_plans = True

    def __init__(self) -> None:
        self._request = ""
        self._background: set[str] = set()
        self._calls: dict[str, Json] = {}  # Those that have no result yet.

    @staticmethod
    def recognises(row: Json) -> bool:
        # A session in which nothing was said leaves a file of bookkeeping.
        if row.get("type") in _BOOKKEEPING:
            return any(name in row for name in ("sessionId", "leafUuid", "messageId")) and "session" not in row
        in_session = any(name in row for name in ("sessionId", "session_id", "uuid"))
        return in_session and row.get("type") in ("user", "assistant") and isinstance(row.get("message"), dict)

    def decode(self, row: Json) -> Entries:
        yield Position(
            row=string(row, "uuid"),
            session=string(row, "sessionId", "session_id"),
            agent=_agent(row),
            time=row.get("timestamp"),
            folder=string(row, "cwd"),
        )
        match row.get("type"), row.get("subtype"):
            case "assistant", _:
                yield from self._assistant(row, mapping(row.get("message")))
            case "user", _:
                yield from self._user(row, mapping(row.get("message")))
            case "system", "compact_boundary" if not _agent(row):
                yield from self.finish()
                yield Compacted()
            case "system", "scheduled_task_fire":
                yield TimerFired()
            case ("system", "stop_hook_summary" | "turn_duration") | ("result", _):
                yield from self.finish()
            case "queue-operation", _ if row.get("operation") == "enqueue":
                yield from tools.task_ends(string(row, "content"))
            case "system", "task_notification":
                self._background.discard(string(row, "task_id"))
                yield from tools.task_end(row)
            case "attachment", _ if mapping(row.get("attachment")).get("type") == "queued_command":
                yield from self._prompt(content_text(row["attachment"].get("prompt")), {**row, **row["attachment"]})
            case "attachment", _ if file := string(mapping(row.get("attachment")), "planFilePath"):
                yield PlanMode(None, file)
            case kind, _ if kind not in _BOOKKEEPING:
                yield Unknown(kind, row)

    def finish(self) -> Entries:
        yield TurnOver(bool(self._background))

    def _assistant(self, row: Json, message: Json) -> Entries:
        if parent := string(mapping(row.get("forkedFrom")), "sessionId") or string(row, "requestSessionId"):
            yield ForkedFrom(parent)
        from_model = message.get("model") != "<synthetic>"  # Else it is the client's own note, such as an API error.
        request, usage = string(message, "id"), mapping(message.get("usage"))
        tokens = tools.context_tokens(usage)
        response = Response(_time_of(row), (tokens or 0) + count(usage, "output_tokens"))
        # One request is written as a row for each of its blocks.
        yield Reading(tokens, response=response, replayed=from_model and not (request and request == self._request))
        if text := content_text(message.get("content")):
            yield Said(string(row, "uuid"), text, replayed=from_model)
        if not from_model:
            return
        self._request = request
        calls = [block for block in objects_in(message.get("content")) if block.get("type") == "tool_use"]
        for block in calls:
            self._calls[string(block, "id")] = block
            yield Called(string(block, "id"), string(block, "name"), block.get("input"), in_folder=True)
        if not _agent(row) and (calls or text.strip()):
            goes_on = calls or message.get("stop_reason") in ("tool_use", "max_tokens", "pause_turn")
            yield GoesOn() if goes_on else MayStop()

    def _user(self, row: Json, message: Json) -> Entries:
        details = mapping(row.get("toolUseResult") or row.get("tool_use_result"))
        permission = mapping(row.get("permissionDecision"))
        # A standing rule is the user's too, but nobody looked at this call.
        approved = string(permission, "source").startswith("user") and permission.get("reasonType") != "rule"
        for block in objects_in(message.get("content")):
            if block.get("type") == "tool_result":
                yield from self._result(block, row, details, approved)
        if details.get("isAsync") and (agent := string(details, "agentId")):
            self._background.add(agent)
        if plan := string(row, "planContent"):  # The user approved it, and had the context cleared.
            yield from self.finish()
            yield PlanAnswered(True, plan, string(row, "planFeedback"))
        elif "isAgent" in details and (plan := string(details, "plan")):
            by_human = (approved or not permission) and not details.get("awaitingLeaderApproval")
            typed = (block for block in objects_in(message.get("content")) if block.get("type") == "text")
            yield PlanAnswered(True, plan, content_text(list(typed)), by_human)
        else:
            yield from self._prompt(content_text(message.get("content")), row)

    def _result(self, block: Json, row: Json, details: Json, approved: bool) -> Entries:
        id = string(block, "tool_use_id")
        call = self._calls.pop(id, {})
        if task := tools.task_of(details or content_text(block.get("content"))):
            self._background.add(task.id)
            yield Backgrounded(id, task, approved)
            return
        yield Result(id, _outcome(block, details), approved)
        yield from _finished(block, row)
        if block.get("is_error") and call.get("name", "ExitPlanMode") == "ExitPlanMode":
            text = content_text(block.get("content"))
            said = text.partition("the user said:")[2] if text.startswith(_DECLINED) else ""
            yield PlanAnswered(False, text=said.partition("\n\nNote: ")[0].strip(), call=id)
        if call.get("name", "AskUserQuestion") == "AskUserQuestion" and "answers" in details:
            # A recording may begin after the call.
            dialog = call.get("input") or {"questions": [{"question": each} for each in mapping(details["answers"])]}
            yield Answered(dialog, tools.answers_in(details))
        for news in tools.task_news(string(call, "name"), call.get("input"), details):
            if isinstance(news, Finished):
                self._background.discard(news.task)
            yield news

    def _prompt(self, text: str, row: Json) -> Entries:
        yield from tools.task_ends(text)
        if not text.strip() or _agent(row):
            return
        if text.startswith(tools.INTERRUPTED):
            yield Interrupted(_time_of(row)) if row.get("type") == "user" else MayStop(interrupted=True)
        yield from self.finish()
        if text.lstrip().startswith("<command-"):  # What follows a slash command is the user's own.
            typed = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
            ours = _OUR_COMMAND.search(text.partition("<command-args>")[0])
            text = f"{ours[1]} {typed}" if ours else typed or text
        notice = _is_generated(row) or tools.is_host_notice(text)
        if notice:
            self._background = {task for task in self._background if task not in text}
        yield Heard(text, human=not notice)


def _agent(row: Json) -> str:
    return (string(row, "agentId") or "sidechain") if row.get("isSidechain") else string(row, "parent_tool_use_id")


def _time_of(row: Json) -> float:
    try:
        return datetime.fromisoformat(string(row, "timestamp")).timestamp()
    except ValueError:
        return 0


def _is_generated(row: Json) -> bool:
    """A timer's prompt, for one, is the agent's own text and has no tag around it."""
    return (
        bool(row.get("isMeta") or row.get("isCompactSummary") or row.get("isSynthetic"))
        or row.get("promptSource") == "system"
        or string(mapping(row.get("origin")), "kind") not in ("", "human")
        or row.get("commandMode") == "task-notification"
    )


def _outcome(block: Json, details: Json) -> Outcome:
    text = content_text(block.get("content"))
    if tools.INTERRUPTED in text[:100]:
        return unfinished(text)
    outcome = tools.outcome(text, details, is_error=bool(block.get("is_error")))
    unexplained = not (outcome.ok or outcome.unfinished) and outcome.exit_code is None
    return refused(text) if unexplained and _REFUSAL.search(text[:400].partition("\n")[0]) else outcome


def _finished(block: Json, row: Json) -> Entries:
    """Results come by hook first. This counts only if that hook was lost."""
    call, text = string(block, "tool_use_id"), text_of(block.get("content"))
    if not block.get("is_error"):
        yield Finished(call, tools.success(row.get("toolUseResult", text)))
    else:  # An error without an exit code may be a refusal, and a result would say that the user approved the call.
        failure = tools.failure(text)
        yield Finished(call, None if failure.exit_code is None else failure, declined=text.startswith(_DECLINED))
