"""Claude Code and the Claude Agent SDK."""

import re

from attrs import evolve

from batonpass.hosts.clients.common import (
    SERVER,
    Action,
    Fields,
    Outcome,
    action_after,
    count,
    edit,
    exited,
    mapping,
    opening,
    other,
    search,
    shell,
    string,
    text_of,
    unfinished,
    unknown,
)

# Starting a subagent is harmless in itself: its own calls meet the gates.
_HARMLESS = """
    Agent AskUserQuestion BashOutput CronList EnterPlanMode ExitPlanMode ListMcpResourcesTool LSP ReadMcpResourceTool
    SendMessage Skill StructuredOutput Task TaskCreate TaskGet TaskList TaskOutput TaskUpdate TodoRead TodoWrite
    ToolSearch WebFetch WebSearch
"""
TOOLS = dict.fromkeys(_HARMLESS.split(), "read")

_EXIT_CODE = re.compile(r"Exit code (-?\d{1,10})\n?")
_SENT_AWAY = re.compile(
    r"(?:Command (?:running in|.{0,80}\b(?:moved to|backgrounded))|Monitor started).{0,80}\b(?:ID|task)"
)
_TASK_ENDED = re.compile(
    r"<task-notification>.*?<tool-use-id>(?P<call>[^<]+)</tool-use-id>.*?<status>(?P<status>\w+)</status>"
    r"\s*(?:<summary>(?P<summary>.*?)</summary>)?",
    re.DOTALL,
)
_LAST_EXIT_CODE = re.compile(r'exit(?: code)? (-?\d{1,10})[^"]*$')  # What is in quotes is the agent's description.
INTERRUPTED = "[Request interrupted by user"
_NOTICE_TAG = opening(
    "task-notification",
    "system-reminder",
    "local-command-[a-z]+",
    "bash-(?:input|stdout|stderr)",
    "command-(?:name|message)",
    "[a-z-]*(?:teammate|agent|session|non-user)-message",
    "artifact-room-event",
    "user-prompt-submit-hook",
    "channel",
)
_NOTICE_STARTS = (
    INTERRUPTED,
    "Stop hook feedback:",
    "Another Claude session sent a message",
    "A peer session sent a message",
    "The coordinator sent a message",
    "This session is being continued from a previous conversation",
    "Caveat: The messages below were generated",
)


def call_fields(tool: str, input: object) -> Fields:
    given = mapping(input)
    path = string(given, "file_path", "notebook_path", "path")
    match tool:
        case "Bash" | "PowerShell" | "Monitor" if command := string(given, "command"):
            return shell(command)
        case "Read" | "NotebookRead" | "LS" if path:
            return {"kind": "read", "path": path}
        case "Grep" | "Glob":
            return search(string(given, "pattern"), path)
        case "Write" if path:
            return {"kind": "write", "path": path, "content": string(given, "content")}
        case "Edit" | "NotebookEdit" if path:
            return edit(path, string(given, "old_string"), string(given, "new_string", "new_source"))
        case "MultiEdit" if path and isinstance(edits := given.get("edits"), list):
            old, new = ("\n".join(string(mapping(each), key) for each in edits) for key in ("old_string", "new_string"))
            return edit(path, old, new)
        case "ExitWorktree" if given.get("action") == "remove" and given.get("discard_changes"):
            return shell("git worktree remove --force .")
    return other(tool, input)


def action_of(tool: str, input: object) -> Action | None:
    return action_after(f"mcp__{SERVER}__", tool, input)


def outcome(output: str, details: object = None, *, is_error: bool = False) -> Outcome:
    """`details` is the tool's own record of the result: `tool_response` in a hook, `toolUseResult` in a transcript."""
    record = mapping(details)
    if record.get("interrupted"):
        return unfinished(output)
    if is_running(details or output):
        return unknown(output)
    if not is_error:
        # The client calls it a success when `grep` or `diff` exits 1.
        return exited(1, output) if record.get("returnCodeInterpretation") else Outcome(True, output)
    status = _EXIT_CODE.match(output)
    return Outcome(False, output[status.end() :], int(status[1])) if status else Outcome(False, output)


def is_running(result: object) -> bool:
    """Whether a command goes on in the background. Of a subagent's result only the text is recorded."""
    if isinstance(result, str):
        return bool(_SENT_AWAY.match(result))
    record = mapping(result)
    return bool(record.get("backgroundTaskId")) or {"taskId", "timeoutMs"} <= record.keys()


def task_ends(notice: str) -> list[tuple[str, Outcome]]:
    """The calls that a notice says have ended in the background, and how."""
    ends = []
    for part in notice.split("</task-notification>"):
        if found := _TASK_ENDED.match(part.lstrip()):
            summary = found["summary"] or ""
            code = _LAST_EXIT_CODE.search(summary) if found["status"] in ("completed", "failed") else None
            ends.append((found["call"], exited(int(code[1]), summary) if code else unknown(summary)))
    return ends


def context_tokens(usage: object) -> int | None:
    """Cached tokens are listed apart from the input. A record of several inner requests sums them: take the last."""
    request = mapping(usage)
    if isinstance(iterations := request.get("iterations"), list):
        own = [each for each in map(mapping, iterations) if each.get("type", "message") == "message"]
        request = own[-1] if own else request
    parts = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    return sum(count(request, part) for part in parts) or None


def is_host_notice(text: str) -> bool:
    return bool(_NOTICE_TAG.match(text)) or text.lstrip().startswith(_NOTICE_STARTS)


def success(response: object) -> Outcome:
    """From the `tool_response` of a PostToolUse hook."""
    fields = mapping(response)
    if is_running(response):
        return unknown()
    if "stdout" not in fields:
        return Outcome(True, text_of(fields.get("file", response)))
    result = outcome("\n".join(filter(None, (string(fields, "stdout"), string(fields, "stderr")))), fields)
    return evolve(result, exit_code=0) if result.ok else result


def failure(error: str, interrupted: bool = False) -> Outcome:
    return evolve(outcome(error, is_error=True), unfinished=interrupted)
