"""Codex. Its hooks say `Bash` where its transcripts say `exec_command` or `shell`; both are understood."""

import re
import shlex

from attrs import frozen

from batonpass.hosts.clients.common import (
    SERVER,
    Action,
    Fields,
    action_after,
    count,
    decoded,
    items_of,
    mapping,
    opening,
    other,
    patch_command,
    shell,
    string,
    text_of,
)
from batonpass.hosts.clients.plan_files import saved_plan

_AGENT_TOOLS = """
    close_agent followup_task interrupt_agent list_agents resume_agent send_input send_message spawn_agent wait_agent
"""
_HARMLESS = """
    get_context_remaining get_goal list_agent_models list_mcp_resource_templates list_mcp_resources read_mcp_resource
    request_user_input tool_search update_goal update_plan web_search
    mcp__codex_tui__list_archived_threads mcp__codex_tui__list_threads mcp__codex_tui__open_in_codex
    mcp__codex_tui__read_thread mcp__codex_tui__set_thread_title mcp__codex_tui__wait_threads
"""
# Hooks get the namespace and the name of most of these run together.
_SPACES = ("", "collaboration", "multi_agent_v1")
TOOLS = dict.fromkeys(
    [*_HARMLESS.split(), *(space + tool for tool in _AGENT_TOOLS.split() for space in _SPACES)], "read"
)
BY_INPUT = ("apply_patch", "exec_command", "view_image")
# Another thread is a session of its own, outside this one's gates.
_THREAD_TOOLS = "create_thread create_worktree fork_thread send_message_to_thread set_thread_archived"
# A goal has the client start turns by itself. No hook sees what is typed into a running command.
UNKNOWN = ("create_goal", "write_stdin", *(f"mcp__codex_tui__{tool}" for tool in _THREAD_TOOLS.split()))

PATCH_FAILED = "apply_patch verification failed"
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_CUT_NOTE = re.compile(
    r"\A(?:Warning: truncated output \(.*\)\n|Total output lines: \d+\n|\.\.\. \d+ bytes omitted \.\.\.\n){1,3}\n"
)

_PLAN_IN_FILE = re.compile(r"Read the approved plan at (.+approved-plan\.md) and implement it\.")
_SHELLS = ("Bash", "exec_command", "shell", "shell_command", "local_shell", "container.exec")
_NOTICE_TAG = opening(
    "environment_context",
    "user_instructions",
    "hook_prompt",
    "turn_aborted",
    "subagent_notification",
    "user_shell_command",
    "goal_context",
    "codex_internal_context",
    "codex_delegation",
    "agent_message_board_notification",
    "heartbeat",
    "skill",
)
_NOTICE_STARTS = ("# AGENTS.md instructions", "Another language model started to solve this problem", "Message Type: ")


@frozen
class CommandResult:
    """A tool's result as the model gets it: for a command, some lines about it and then its output."""

    head: str  # The whole text, if it has no such parts.
    output: str
    exit_code: int | None
    process: str  # Its id, while it is still running.


def call_fields(tool: str, input: object) -> Fields:
    given = mapping(input)
    if tool == "apply_patch" and (patch := input if isinstance(input, str) else string(given, "command", "input")):
        return shell(patch_command(patch))
    if tool in _SHELLS and (command := _command(given.get("command") or given.get("cmd"))):
        return shell(command, string(given, "workdir"))
    if tool == "view_image" and (path := string(given, "path")):
        return {"kind": "read", "path": path}
    return other(tool, input)


def _command(given: object) -> str:
    match given:
        case str():
            return given
        case [str(), "-c" | "-lc", str(script)]:
            return script
        case ["apply_patch", str(patch)]:
            return patch_command(patch)
        case list():
            return shlex.join(map(str, given))
    return ""


def action_of(tool: str, input: object) -> Action | None:
    return action_after(f"mcp__{SERVER}__", tool, input)


def command_result(text: str) -> CommandResult:
    head, _, output = text.partition("\nOutput:\n")
    status, running = _EXIT_CODE.search(head), _RUNNING.search(head)
    return CommandResult(head, printed(output), int(status[1]) if status else None, running[1] if running else "")


def printed(output: str) -> str:
    """Without the lines that the client puts before an output whose middle it has cut."""
    return _CUT_NOTE.sub("", output)


def answers_in(response: object) -> dict[str, tuple[str, ...]]:
    """From the result of `request_user_input`."""
    answers = mapping(mapping(decoded(response)).get("answers"))
    return {
        key: tuple(text_of(each).removeprefix("user_note: ") for each in items_of(mapping(answer).get("answers")))
        for key, answer in answers.items()
    }


def approved_plan(prompt: str) -> str | None:
    """If its plan dialog sent the prompt. It names the plan, by a file, only when it has cleared the context."""
    if found := _PLAN_IN_FILE.fullmatch(prompt):
        return saved_plan(found[1])
    return "" if prompt == "Implement the plan." else None


def context_tokens(usage: object) -> int | None:
    """Cached tokens are already part of the input."""
    return count(mapping(usage), "input_tokens") or None


def is_host_notice(text: str) -> bool:
    return bool(_NOTICE_TAG.match(text)) or text.lstrip().startswith(_NOTICE_STARTS)
