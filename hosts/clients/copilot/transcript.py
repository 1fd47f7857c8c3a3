"""Decodes Copilot CLI's `events.jsonl`. A subagent's rows are among the others, with its id."""

import re

from batonpass.hosts.clients.common import (
    Json,
    Outcome,
    count,
    exit_code_of,
    exited,
    mapping,
    objects_in,
    refused,
    string,
    unfinished,
    unknown,
)
from batonpass.hosts.clients.copilot import tools
from batonpass.hosts.clients.hook_events import Finished, Interrupted, PlanAnswered
from batonpass.hosts.clients.tasks import Printed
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
    new_entries,
)

FILE = "events.jsonl"
_FAMILIES = (
    *("assistant", "external_tool", "hook", "human_response", "mcp", "model", "permission", "session", "skill"),
    *("subagent", "system", "tool", "tool_search"),
)
_FORKED = re.compile(r"Forked from .*\(([\w-]{36})\) as .*\([\w-]{36}\)\.", re.DOTALL)
_FROM_HOOKS = re.compile(r'\n\nTool "[^"\n]+" \w+\. Additional guidance from \w+ hooks:\n')


class CopilotDecoder(Decoder):
    format = "copilot-cli"
    answers_plans = True
    marks = (
        b'"session.',
        b'.message"',
        b'"tool.execution',
        b'"permission.',
        b'"system.notification"',
        b'"abort"',
        b'"human_response.',
    )

    def __init__(self) -> None:
        self._calls: dict[str, tuple[str, object]] = {}
        self._answered_plan = ""
        self._approved: set[str] = set()
        self._running: set[str] = set()
        self._ends: dict[str, Finished] = {}  # By task. They wait while the agent may yet read the output.

    @staticmethod
    def recognises(row: Json) -> bool:
        return row.get("type") in ("session.start", "session.resume", "user.message") and "data" in row

    def decode(self, row: Json) -> Entries:
        kind, data, agent = string(row, "type"), mapping(row.get("data")), string(row, "agentId")
        agent = agent or string(data, "parentToolCallId")
        context = data if kind == "session.context_changed" else mapping(data.get("context"))
        yield Position(
            row=string(row, "id"),
            session=string(data, "sessionId") if kind == "session.start" else "",
            agent=agent,
            time=row.get("timestamp"),
            folder=string(context, "cwd"),
        )
        match kind:
            case "user.message":
                text = string(data, "content")
                written = agent or data.get("isAutopilotContinuation") or tools.is_host_notice(text)
                written = written or string(data, "source") not in ("", "user")
                yield from () if agent else self._turn_over()
                yield Heard(tools.typed_text(text), human=not written)
            case "assistant.message":
                if (text := string(data, "content")).strip():
                    yield Said(string(data, "messageId"), text)
                if not agent:
                    yield GoesOn() if objects_in(data.get("toolRequests")) else MayStop()
            case "session.task_complete" if not agent:
                yield Said(string(row, "id"), string(data, "summary"))
                yield MayStop()
            case "session.usage_record" if (usage := mapping(data.get("usage"))).get("interactionType") in (
                "conversation-agent",
                "conversation-user",
            ):  # Cached tokens are part of the input.
                yield Reading(count(usage, "inputTokens") or None, count(usage, "maxPromptTokens") or None)
            case "tool.execution_start":
                yield from self._call(data)
            case "tool.execution_complete":
                yield from self._result(data)
            case "permission.requested" if (asked := mapping(data.get("permissionRequest"))).get("kind") == "hook":
                self._calls[string(asked, "toolCallId")] = string(asked, "toolName"), asked.get("toolArgs")
            case "permission.completed":
                yield from self._permission(data)
            case "system.notification":
                yield from self._turn_over()
                yield from self._notice(mapping(data.get("kind")))
            case "session.compaction_complete" if data.get("success") and not agent:
                yield Compacted(announced=False)
            case "session.mode_changed":
                yield PlanMode(data.get("newMode") == "plan")
            case "human_response.recorded" if (given := mapping(data.get("response"))).get(
                "responseKind"
            ) == "exit_plan_mode":
                self._answered_plan = string(data, "toolCallId")
                approve = given.get("approved") is True and given.get("selectedAction") != "exit_only"
                by_human = data.get("actor") == "human_response"
                yield PlanAnswered(approve, string(given, "summary"), string(given, "feedback"), by_human)
            case "session.info" if forked := _FORKED.fullmatch(string(data, "message")):
                yield ForkedFrom(forked[1])
            case "abort":
                if not agent:
                    yield Interrupted()
            case _ if kind.partition(".")[0] not in _FAMILIES:
                yield Unknown(kind, row)

    def finish(self) -> Entries:
        yield from self._waiting_ends()
        yield from self._turn_over()

    def _turn_over(self) -> Entries:
        yield TurnOver(background=bool(self._running))

    def _waiting_ends(self) -> Entries:
        ends, self._ends = self._ends, {}
        yield from ends.values()

    def _call(self, data: Json) -> Entries:
        id, tool, given = string(data, "toolCallId"), string(data, "toolName"), data.get("arguments")
        self._calls[id] = tool, given
        if not tools.is_look(tool):
            yield from self._waiting_ends()
        yield Called(id, tool, given, in_folder=True)

    def _permission(self, data: Json) -> Entries:
        id, choice = string(data, "toolCallId"), string(mapping(data.get("result")), "kind")
        if choice.startswith("approved") and data.get("decisionSource") == "human_response":
            self._approved.add(id)
        elif choice == "denied-interactively-by-user" and id in self._calls:
            yield Finished(id, None, declined=True, input=self._calls[id][1])

    def _result(self, data: Json) -> Entries:
        id, error = string(data, "toolCallId"), mapping(data.get("error"))
        (tool, given), approved = self._calls.pop(id, ("", None)), id in self._approved
        text = _FROM_HOOKS.split(string(mapping(data.get("result")), "content") or string(error, "message"))[0]
        if not data.get("success"):
            never_ran = error.get("code") in ("denied", "rejected")
            stopped = error.get("code") in ("aborted", "cancelled")
            yield Result(
                id, refused(text) if never_ran else unfinished(text) if stopped else Outcome(False, text), approved
            )
        elif task := tools.task_of(tool, text):
            self._running.add(task.id)
            yield Backgrounded(id, task, approved)
        else:
            yield Result(id, tools.outcome(tool, text), approved)
            for news in tools.task_news(tool, text):
                if isinstance(news, Finished):
                    self._running.discard(news.task)
                    self._ends.pop(news.task, None)
                yield news
            if text.startswith("Plan approved! Exited plan mode.") and id != self._answered_plan:
                yield PlanAnswered(True, by_human=False)  # As with `--plan --mode autopilot`.
            if tool == tools.DIALOG:
                yield Answered(tools.as_dialog(given), tools.answers_in(text))

    def _notice(self, about: Json) -> Entries:
        task = string(about, "shellId", "agentId")
        self._running.discard(task)
        if (code := exit_code_of(about.get("exitCode"))) is not None:
            self._ends[task] = Finished("", exited(code, ""), task)
            yield Printed(task, "", only_new=True, exit_code=code)
        elif "agentId" in about:
            yield Finished("", Outcome(about.get("status") != "failed"), task)
        elif task:
            yield Finished("", unknown(), task)


def parent_of_new_fork(path: str) -> str:
    """A fork starts as a resumed session, whose copy of the history ends with a note."""
    entries, _ = new_entries(CopilotDecoder, path, None)
    last = next((each for each in reversed(entries) if isinstance(each, ForkedFrom | Heard)), None)
    return last.session if isinstance(last, ForkedFrom) else ""
