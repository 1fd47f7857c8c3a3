"""Reads and answers Gemini CLI's hooks."""

import time
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from batonpass.hosts.clients.common import Json, Outcome, mapping, string, text_of
from batonpass.hosts.clients.gemini import tools as gemini
from batonpass.hosts.clients.hook_events import (
    Answer,
    Calling,
    Ended,
    Hook,
    HookEvent,
    PlanShown,
    Prompted,
    Returned,
    Started,
    Stopping,
    for_this_event,
)
from batonpass.hosts.clients.plan_files import saved_plan
from batonpass.hosts.clients.tasks import Task
from batonpass.hosts.messages import clipped

LOG_AGE_SECONDS = 60  # The most by which a log can precede the hook. The client never replaces an older one.


def read(payload: Json) -> Hook:
    name = string(payload, "hook_event_name")
    return Hook(
        name,
        string(payload, "session_id"),
        tuple(_events(name, payload)),
        cwd=string(payload, "cwd"),
        transcript=string(payload, "transcript_path"),
        planning=True,  # It never says.
    )


def _events(name: str, payload: Json) -> Iterator[HookEvent]:
    tool, given = string(payload, "tool_name"), payload.get("tool_input")
    match name:
        case "SessionStart":
            yield Started(string(payload, "source"))
        case "BeforeAgent":
            yield Prompted(gemini.typed_text(string(payload, "prompt")))
        case "BeforeTool":
            yield Calling("", tool, given, plan=_plan(payload) if tool == "exit_plan_mode" else None)
        case "Notification" if mapping(payload.get("details")).get("type") == "exit_plan_mode":
            yield PlanShown()
        case "AfterTool":
            response = mapping(payload.get("tool_response"))
            text = gemini.unwrapped(text_of(response.get("llmContent")))
            chosen = gemini.answers_in(text) if tool == "ask_user" else {}
            task = _task(gemini.background_pid(tool, text), string(payload, "transcript_path"))
            yield Returned("", tool, given, _outcome(tool, text, response), chosen, task)
            yield from gemini.task_news(tool, given, text)
            yield from gemini.plan_answer(tool, text, by_human=None)
        case "AfterAgent":
            yield Stopping(string(payload, "prompt_response"))
        case "SessionEnd":
            yield Ended(cleared=payload.get("reason") == "clear")


def _plan(payload: Json) -> str | None:
    """None if it is not in the usual folder. The call's result names its file in any case."""
    folder = PurePath(string(payload, "transcript_path")).parent.parent / string(payload, "session_id") / "plans"
    return saved_plan(str(folder / string(mapping(payload.get("tool_input")), "plan_filename"))) or None


def _task(pid: int, transcript: str) -> Task | None:
    """The logs are beside the projects' folders, each of which has its transcripts in `chats`."""
    log = PurePath(transcript).parent.parent.parent / "background-processes" / f"background-{pid}.log"
    return Task(str(pid), str(log), since=time.time() - LOG_AGE_SECONDS, pid=pid) if pid else None


def _outcome(tool: str, text: str, response: Json) -> Outcome:
    if tool != "run_shell_command":
        text = string(mapping(response.get("error")), "message") or text
    return gemini.outcome(tool, text, is_error=bool(response.get("error")))


def reply(hook: Hook, answer: Answer) -> Json:
    whole: dict[str, Any] = {"systemMessage": clipped(answer.to_user)} if answer.to_user else {}
    if answer.verdict != "allow":
        return whole | {"decision": "deny", "reason": clipped(answer.to_agent)}
    specific: dict[str, Any] = {"additionalContext": clipped(answer.to_agent)} if answer.to_agent else {}
    if answer.input is not None:
        specific["tool_input"] = answer.input
    return whole | for_this_event(hook, specific)
