"""Reads Claude Code's hook input. Through an `mcp_tool` hook every value arrives as a string."""

from collections.abc import Iterator

from batonpass.hosts.claude.outcomes import failure, success
from batonpass.hosts.host import Json
from batonpass.hosts.moments import (
    Calling,
    Compacting,
    Ended,
    Hook,
    Moment,
    Prompted,
    Rejected,
    Returned,
    Started,
    Stopping,
)
from batonpass.hosts.output import decoded, items_of, text_of
from batonpass.runtime.dialects.common import count, mapping, string

_EDITING = ("Edit", "MultiEdit", "NotebookEdit", "Write")


def read(payload: Json) -> Hook:
    event, agent = string(payload, "hook_event_name"), string(payload, "agent_id")
    return Hook(
        event,
        string(payload, "session_id"),
        tuple(_moments(event, payload)),
        agent=agent,
        cwd=string(payload, "cwd"),
        transcript=_transcript(string(payload, "transcript_path"), agent),
        window=count(mapping(decoded(payload.get("context_window"))), "context_window_size") or None,
        can_ask=payload.get("permission_mode") not in ("bypassPermissions", "dontAsk"),
    )


def _transcript(sessions: str, agent: str) -> str:
    return f"{sessions.removesuffix('.jsonl')}/subagents/agent-{agent}.jsonl" if sessions and agent else sessions


def _moments(event: str, payload: Json) -> Iterator[Moment]:
    call = _call(payload)
    match event:
        case "SessionStart":
            yield Started(string(payload, "source"))
        case "UserPromptSubmit":
            yield Prompted(string(payload, "prompt"))
        case "PreToolUse":
            yield call
        case "PostToolUse":
            response = decoded(payload.get("tool_response"))
            answers = mapping(mapping(response).get("answers")) if call.tool == "AskUserQuestion" else {}
            yield Returned(call.id, call.tool, call.input, success(response), text_of(list(answers.values())))
        case "PostToolUseFailure":
            outcome = failure(string(payload, "error"), interrupted=decoded(payload.get("is_interrupt")) is True)
            yield Returned(call.id, call.tool, call.input, outcome)
        case "PostToolBatch":
            yield from _rejected_edits(decoded(payload.get("tool_calls")))
        case "Stop":
            tasks = map(mapping, items_of(decoded(payload.get("background_tasks"))))
            running = any(task.get("status", "running") == "running" for task in tasks)
            yield Stopping(string(payload, "last_assistant_message"), running)
        case "PreCompact":
            yield Compacting()
        case "SessionEnd":
            yield Ended(cleared=payload.get("reason") == "clear")


def _call(payload: Json) -> Calling:
    return Calling(string(payload, "tool_use_id"), string(payload, "tool_name"), decoded(payload.get("tool_input")))


def _rejected_edits(batch: object) -> Iterator[Rejected]:
    for each in map(mapping, items_of(batch)):
        response = string(each, "tool_response")
        if each.get("tool_name") in _EDITING and response.startswith("<tool_use_error>"):
            yield Rejected(_call(each), response.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>"))
