"""Reads CodeBuddy's hook input, which has the shape of Claude Code's."""

from collections.abc import Iterator

from attrs import evolve

from batonpass.hosts.clients.claude import hooks as claude
from batonpass.hosts.clients.codebuddy import tools
from batonpass.hosts.clients.codebuddy.transcript import CodeBuddyDecoder
from batonpass.hosts.clients.common import Json, mapping, string, text_of, unpacked
from batonpass.hosts.clients.hook_events import Calling, Hook, HookEvent, Interrupted, Prompted, Returned
from batonpass.hosts.clients.plan_files import saved_plan
from batonpass.hosts.clients.transcripts import Called, PlanMode, new_entries

DIALOG = "AskUserQuestion"
_NEW_FOLDER = {"EnterWorktree": "worktreePath", "LeaveWorktree": "currentDirectory"}


def read(payload: Json) -> Hook:
    """It never asks in the client's own prompt: when headless, that denies the call and drops our reason."""
    name, agent = string(payload, "hook_event_name"), string(payload, "agent_id")
    return Hook(
        name,
        string(payload, "session_id"),
        tuple(_events(name, payload)),
        agent=agent,
        cwd=string(payload, "cwd"),
        transcript="" if agent else string(payload, "transcript_path"),  # For a subagent it names no real file.
        planning=payload.get("permission_mode") == "plan",
    )


def _events(name: str, payload: Json) -> Iterator[HookEvent]:
    match name, payload.get("stop_reason"):
        case "UserPromptSubmit", _:
            if not payload.get("is_internal_continuation"):
                yield Prompted(prompt := tools.as_typed(string(payload, "prompt")))
                yield from tools.task_ends(prompt)
        case "PreToolUse", _:
            call = evolve(claude.call_in(payload), repeats=True)
            yield _completed(call, string(payload, "transcript_path"))
        case "PostToolUse", _:
            yield from _results(claude.call_in(payload), payload.get("tool_response"))
            asks = payload.get("permission_mode") in ("default", "acceptEdits")
            yield from tools.plan_answer(string(payload, "tool_name"), mapping(payload.get("tool_response")), asks)
        case "Stop", "cancelled":
            yield Interrupted()
        case "Stop", "failed":  # The model's server did, so the agent has not stopped.
            pass
        case _:
            yield from claude.events_in(name, payload)


def _completed(call: Calling, transcript: str) -> Calling:
    """With what only the transcript says about the call of a dialog."""
    if call.tool not in (DIALOG, tools.PLAN_DIALOG):
        return call
    entries = new_entries(CodeBuddyDecoder, transcript, None)[0][::-1]
    if call.tool == tools.PLAN_DIALOG:
        file = next((each.file for each in entries if isinstance(each, PlanMode)), "")
        return evolve(call, plan=saved_plan(file) or None)
    # The hook comes with the answers already in its input, so it does not show whether the agent put them in.
    sent = (each.input for each in entries if isinstance(each, Called) and each.id == call.id)
    return evolve(call, input=next(sent, call.input))


def _results(call: Calling, response: object) -> Iterator[HookEvent]:
    record = mapping(response)
    if "stdout" in record and "exitCode" not in record:  # It goes on as a task, which the transcript names.
        yield Returned(call.id, call.tool, call.input, None)
        return
    shown = string(record, "content", "error") if record.get("is_error") else text_of(response)
    given = mapping(mapping(call.input).get("answers")) if call.tool == DIALOG else {}
    answers: dict[str, tuple[str, ...]] = {question: (text_of(answer),) for question, answer in given.items()}
    folder = string(unpacked(response), _NEW_FOLDER[call.tool]) if call.tool in _NEW_FOLDER else ""
    yield Returned(call.id, call.tool, call.input, tools.outcome(record, shown), answers, folder=folder)
    yield from tools.task_news(call.tool, call.input, shown)
