"""Reads and answers Codex's hooks."""

from collections.abc import Iterator

from attrs import evolve

from batonpass.hosts.clients import hook_events
from batonpass.hosts.clients.codex.tools import answers_in, approved_plan, printed
from batonpass.hosts.clients.common import Json, Outcome, mapping, string, text_of
from batonpass.hosts.clients.hook_events import (
    Answer,
    Calling,
    Compacting,
    Ended,
    Hook,
    HookEvent,
    Interrupted,
    Prompted,
    Returned,
    Started,
    Stopping,
)


def read(payload: Json) -> Hook:
    name = string(payload, "hook_event_name")
    return Hook(
        name,
        string(payload, "session_id"),
        tuple(_events(name, payload)),
        agent=string(payload, "agent_id"),
        cwd=string(payload, "cwd"),
        transcript=string(payload, "transcript_path"),
    )


def _events(name: str, payload: Json) -> Iterator[HookEvent]:
    call, tool, given = string(payload, "tool_use_id"), string(payload, "tool_name"), payload.get("tool_input")
    match name:
        case "SessionStart":
            yield Started(string(payload, "source"))
        case "UserPromptSubmit":
            yield Prompted(prompt := string(payload, "prompt"), approved_plan(prompt))
        case "PreToolUse":
            yield Calling(call, tool, given, string(payload, "parent_tool_use_id"))
        case "PostToolUse" if tool == "Bash":
            # The hook has no exit code.
            yield Returned(call, tool, given, None, output=printed(text_of(payload.get("tool_response"))))
        case "PostToolUse":
            response = payload.get("tool_response")
            outcome = Outcome(not mapping(response).get("isError"), text_of(response))
            yield Returned(call, tool, given, outcome, answers_in(response) if tool == "request_user_input" else {})
        case "Stop":
            yield Stopping(string(payload, "last_assistant_message"))
        case "Interrupt":
            yield Interrupted()
        case "PreCompact":
            yield Compacting()
        case "SessionEnd":
            yield Ended()


def reply(hook: Hook, answer: Answer) -> Json:
    """Codex names the session to MCP tools by itself, and runs the call if a reply has a key that it rejects."""
    return hook_events.reply(hook, evolve(answer, input=None))


def shows(meta: Json) -> bool:
    """`codex exec` prints no hook messages."""
    return mapping(meta.get("x-codex-turn-metadata")).get("turn_trigger") == "user"
