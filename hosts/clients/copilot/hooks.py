"""Reads and answers Copilot CLI's hooks. Under Claude Code's names for the events, their input is much like its."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from batonpass.hosts.clients.common import Json, Outcome, mapping, string
from batonpass.hosts.clients.copilot import settings
from batonpass.hosts.clients.copilot import tools as copilot
from batonpass.hosts.clients.copilot.transcript import FILE, parent_of_new_fork
from batonpass.hosts.clients.hook_events import (
    Answer,
    Calling,
    Ended,
    Hook,
    HookEvent,
    Prompted,
    Returned,
    Started,
    Stopping,
)
from batonpass.hosts.messages import clipped
from batonpass.hosts.state import leave, state_file
from batonpass.runtime.processes import process_field

_OF_CALLS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_HIDES_HOOKS = re.compile(r" -(?:\w*s|-silent|-output-format|-acp|-ahp|-server|-headless|-stdio)")
_MARKDOWN = re.compile(r"[\\`*_~<\[#]")


def read(payload: Json) -> Hook:
    name, agent = string(payload, "hook_event_name"), string(payload, "agent_id")
    session = _session(payload)
    folder = settings.home() / "session-state" / session
    named = string(payload, "transcript_path")
    # VS Code runs the same file of hooks, with other tools. A subagent's prompt and stop are not the session's.
    ignored = (named and not named.endswith(FILE)) or (agent and name not in _OF_CALLS)
    return Hook(
        name,
        session,
        () if ignored else tuple(_events(name, payload, folder)),
        agent=agent,
        cwd=string(payload, "cwd"),
        transcript="" if agent else str(folder / FILE),
        can_ask=True,
        planning=string(payload, "prompt").startswith("[[PLAN]]") or None,  # The transcript tells the rest.
        process=_process(folder) if name in ("SessionStart", "UserPromptSubmit") else "",
    )


def _session(payload: Json) -> str:
    """A subagent's hooks name only whoever started it, which may be another subagent."""
    if not (session := string(payload, "parent_agent_id")):
        return string(payload, "session_id")
    with contextlib.suppress(OSError):
        session = state_file("subagents", session).read_text("utf-8")
    if payload.get("hook_event_name") == "UserPromptSubmit":
        with contextlib.suppress(OSError):
            leave("subagents", string(payload, "agent_id"), value=session)
    return session


def _process(folder: Path) -> str:
    """The client marks a session that it has open with its process id. Ids come round again, as in a container."""
    pid = next((lock.name.split(".")[1] for lock in folder.glob("inuse.*.lock")), "")
    return pid and f"{pid} {process_field(pid, 'lstart')}"


def _events(name: str, payload: Json, folder: Path) -> Iterator[HookEvent]:
    tool, given = copilot.own_name(string(payload, "tool_name")), payload.get("tool_input")
    given = copilot.as_dialog(given) if tool == copilot.DIALOG else given
    match name:
        case "SessionStart" if payload.get("source") == "resume":
            parent = parent_of_new_fork(str(folder / FILE))
            yield Started("fork", parent=parent) if parent else Started("resume")
        case "SessionStart":
            yield Started("startup")
        case "UserPromptSubmit":
            yield Prompted(copilot.typed_text(string(payload, "prompt")))
        case "PreToolUse":
            yield Calling("", tool, given, plan=string(mapping(given), "summary") if tool == "exit_plan_mode" else None)
        case "PostToolUse":
            text = string(mapping(payload.get("tool_result")), "text_result_for_llm")
            answers = copilot.answers_in(text) if tool == copilot.DIALOG else {}
            yield Returned("", tool, given, copilot.outcome(tool, text), answers, copilot.task_of(tool, text))
            yield from copilot.task_news(tool, text)
        case "PostToolUseFailure":
            yield Returned("", tool, given, Outcome(False, string(payload, "error")))
        case "Stop":
            yield Stopping("")
        case "SessionEnd":
            yield Ended(unless_busy=payload.get("reason") == "complete")


def reply(hook: Hook, answer: Answer) -> Json:
    to_agent = clipped(answer.to_agent)
    whole: dict[str, Any] = {"systemMessage": clipped(answer.to_user)} if answer.to_user else {}
    if answer.verdict != "allow":
        if isinstance(hook.events[0], Stopping | Prompted):
            return whole | {"decision": "block", "reason": to_agent}
        return whole | {"permissionDecision": answer.verdict, "permissionDecisionReason": to_agent}
    if answer.input is not None:  # One of our own actions. No setting of a project can allow those.
        whole |= {"permissionDecision": "allow", "modifiedArgs": answer.input}
    return whole | ({"additionalContext": to_agent} if to_agent else {})


def shows(_meta: Json) -> bool:
    """It does, unless it was told to print only the agent's words, or runs inside another program."""
    started = process_field(str(os.getppid()), "args")
    return "copilot" in "".join(started.split()[:1]) and not _HIDES_HOOKS.search(started)


def encode(reply: Json) -> str:
    """The client ignores `systemMessage`. It shows a line of progress that comes before the reply, as Markdown."""
    rest = dict(reply)
    message = _MARKDOWN.sub(r"\\\g<0>", rest.pop("systemMessage", ""))
    shown = [{"type": "progress", "message": message}] if message else []
    return "\n".join(map(json.dumps, [*shown, rest]))
