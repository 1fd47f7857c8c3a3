"""Reads what `plugin.js` sends."""

import re
from collections.abc import Iterator

from batonpass.hosts.clients.common import Json, Outcome, count, mapping, string, unfinished
from batonpass.hosts.clients.hook_events import (
    Calling,
    Compacting,
    Ended,
    Finished,
    Hook,
    HookEvent,
    Interrupted,
    Prompted,
    Returned,
    Started,
    Stopping,
)
from batonpass.hosts.clients.opencode import tools as opencode

_QUOTED = re.compile(r'"((?:\\"|[^"])*+)"')
_REJECTED = "The user rejected permission to use this specific tool call."
_NOT_RUN = ("The user rejected permission", "The user has specified a rule which prevents")


def read(payload: Json) -> Hook:
    name = string(payload, "hook_event_name")
    return Hook(
        name,
        string(payload, "session_id"),
        tuple(_events(name, payload)),
        agent=string(payload, "agent_id"),
        cwd=string(payload, "cwd"),
        window=count(payload, "window") or None,
        tokens=count(payload, "tokens") or None,
        said=string(payload, "said"),
    )


def _events(name: str, payload: Json) -> Iterator[HookEvent]:
    id, tool, given = string(payload, "tool_use_id"), string(payload, "tool_name"), payload.get("tool_input")
    match name:
        case "SessionStart":
            yield Started(string(payload, "source"), parent=string(payload, "parent_id"))
        case "UserPromptSubmit":
            prompt = string(payload, "prompt")
            yield Prompted(_as_typed(prompt) if payload.get("headless") else prompt)
        case "PreToolUse":
            yield Calling(id, tool, given)
        case "PostToolUse":
            response = mapping(payload.get("tool_response"))
            answers = opencode.answers_in(response) if tool == "question" else {}
            yield Returned(id, tool, given, opencode.outcome(tool, response), answers)
        case "PostToolUseFailure":
            error = string(payload, "error")
            outcome = unfinished("") if error.endswith("aborted") else Outcome(False, error)
            yield Finished(id, None) if error.startswith(_NOT_RUN) else Returned(id, tool, given, outcome)
            if error == _REJECTED and not payload.get("headless"):
                yield Interrupted()  # A no without feedback ends the turn.
        case "Stop":
            yield Stopping(string(payload, "last_assistant_message"))
        case "Interrupt":
            yield Interrupted()
        case "PreCompact":
            yield Compacting()
        case "SessionEnd":
            yield Ended(cleared=payload.get("reason") == "clear")


def _as_typed(prompt: str) -> str:
    """`opencode run "two words"` keeps the quotes, and what a user only quotes is no instruction."""
    whole = _QUOTED.fullmatch(prompt)
    return whole[1].replace('\\"', '"') if whole else prompt
