"""Reads Claude Code's hook input. Through an `mcp_tool` hook every value arrives as a string."""

import os
import time
from collections.abc import Iterator

from attrs import evolve

from batonpass.hosts.clients import hook_events
from batonpass.hosts.clients.claude import tools as claude
from batonpass.hosts.clients.claude.tools import failure, success
from batonpass.hosts.clients.common import Json, count, decoded, items_of, mapping, string
from batonpass.hosts.clients.hook_events import (
    AllReturned,
    Answer,
    Calling,
    Compacting,
    Ended,
    Hook,
    HookEvent,
    Prompted,
    Rejected,
    Response,
    Returned,
    Started,
    Stopping,
    Timer,
)

_EDITING = ("Edit", "MultiEdit", "NotebookEdit", "Write")
_TIMERS = ("CronCreate", "ScheduleWakeup")
_NEW_FOLDER = {"EnterWorktree": "worktreePath", "ExitWorktree": "originalCwd"}


def read(payload: Json) -> Hook:
    name, agent = string(payload, "hook_event_name"), string(payload, "agent_id")
    return Hook(
        name,
        string(payload, "session_id"),
        () if _is_copilots(payload) else tuple(events_in(name, payload)),
        agent=agent,
        cwd=string(payload, "cwd"),
        transcript=_transcript(string(payload, "transcript_path"), agent),
        window=count(mapping(decoded(payload.get("context_window"))), "context_window_size") or None,
        can_ask=payload.get("permission_mode") not in ("bypassPermissions", "dontAsk"),
        planning=payload["permission_mode"] == "plan" if "permission_mode" in payload else None,
    )


def reply(hook: Hook, answer: Answer) -> Json:
    if "\n" in answer.to_user:  # The client puts the hook's name before the first line.
        answer = evolve(answer, to_user=f"\n{answer.to_user}")
    # A `block` is shown as an error, and stays in the footer. Context for the agent keeps it going too, in every
    # release that reports its window.
    if isinstance(hook.events[0], Stopping) and answer.verdict == "deny" and answer.to_agent and hook.window:
        answer = evolve(answer, verdict="allow")
    whole = hook_events.reply(hook, answer)
    match hook.events[0]:
        # `install` allows our own tools in the settings, which a plugin cannot. The user's deny rules still hold.
        case Calling(tool=tool) if tool.startswith(claude.PLUGIN_TOOLS) and answer.verdict == "allow":
            specific = whole.get("hookSpecificOutput", {}) | {"permissionDecision": "allow"}
            whole |= hook_events.for_this_event(hook, specific)
    return whole


def shows(_meta: Json) -> bool:
    """Its terminal does. With `-p`, or inside another program, it has another entry point."""
    return os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "cli"


def _is_copilots(payload: Json) -> bool:
    """Copilot CLI runs the hooks in Claude Code's settings too, but its tools and results are its own."""
    transcript = string(payload, "transcript_path")
    return "timestamp" in payload and (not transcript or transcript.endswith("events.jsonl"))


def _transcript(sessions: str, agent: str) -> str:
    return f"{sessions.removesuffix('.jsonl')}/subagents/agent-{agent}.jsonl" if sessions and agent else sessions


def events_in(name: str, payload: Json) -> Iterator[HookEvent]:
    call = call_in(payload)
    match name:
        case "SessionStart":
            yield Started(string(payload, "source"), _last_response(payload))
        case "UserPromptSubmit":
            yield Prompted(prompt := string(payload, "prompt"))
            yield from claude.task_ends(prompt)
        case "PreToolUse":
            yield call
        case "PostToolUse":
            response = decoded(payload.get("tool_response"))
            answers = claude.answers_in(mapping(response)) if call.tool == "AskUserQuestion" else {}
            folder = string(mapping(response), _NEW_FOLDER[call.tool]) if call.tool in _NEW_FOLDER else ""
            yield Returned(call.id, call.tool, call.input, success(response), answers, claude.task_of(response), folder)
            yield from claude.task_news(call.tool, call.input, response)
        case "PostToolUseFailure":
            outcome = failure(string(payload, "error"), interrupted=decoded(payload.get("is_interrupt")) is True)
            yield Returned(call.id, call.tool, call.input, outcome)
        case "PostToolBatch":
            yield from tuple(_rejected_edits(decoded(payload.get("tool_calls")))) or (AllReturned(),)
        case "Stop":
            tasks = map(mapping, items_of(decoded(payload.get("background_tasks"))))
            running = any(task.get("status", "running") == "running" for task in tasks)
            yield Stopping(string(payload, "last_assistant_message"), running, _timers(payload))
        case "PreCompact":
            yield Compacting()
        case "SessionEnd":
            yield Ended(cleared=payload.get("reason") == "clear")


def call_in(payload: Json) -> Calling:
    tool, given = string(payload, "tool_name"), decoded(payload.get("tool_input"))
    prompt = string(mapping(given), "prompt") if tool in _TIMERS else ""
    plan = string(mapping(given), "plan") if tool == "ExitPlanMode" else None  # The client reads it from its file.
    return Calling(string(payload, "tool_use_id"), tool, given, timer=Timer(prompt) if prompt else None, plan=plan)


def _last_response(payload: Json) -> Response | None:
    seconds = payload.get("seconds_since_last_response")
    if not isinstance(seconds, int | float):
        return None
    return Response(time.time() - seconds, count(payload, "context_tokens"))


def _timers(payload: Json) -> tuple[Timer, ...] | None:
    if not isinstance(listed := payload.get("session_crons"), list):
        return None
    return tuple(Timer(string(each, "prompt"), _seconds(each.get("next_fire_at"))) for each in map(mapping, listed))


def _seconds(milliseconds: object) -> float:
    return milliseconds / 1000 if isinstance(milliseconds, int | float) else 0


def _rejected_edits(batch: object) -> Iterator[Rejected]:
    for each in map(mapping, items_of(batch)):
        response = string(each, "tool_response")
        if each.get("tool_name") in _EDITING and response.startswith("<tool_use_error>"):
            yield Rejected(call_in(each), response.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>"))
