"""Claude Code and the Claude Agent SDK."""

import re
from collections.abc import Iterator

from attrs import evolve

from batonpass.hosts.clients.common import (
    SERVER,
    Action,
    Fields,
    Json,
    Outcome,
    action_after,
    count,
    edit,
    exit_code_of,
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
from batonpass.hosts.clients.hook_events import Finished
from batonpass.hosts.clients.tasks import Printed, Task, saved_output

# Starting a subagent is harmless in itself: its own calls meet the gates.
_HARMLESS = """
    Agent AskUserQuestion BashOutput CronList DeferredToolPlaceholder EnterPlanMode ExitPlanMode KillBash KillShell
    ListAgents ListMcpResourcesTool LSP McpTaskCheck PushNotification ReadMcpResourceDirTool ReadMcpResourceTool
    ReadNotifications RefreshMcpTools ReportFindings ScheduleWakeup SendMessage Skill StructuredOutput Task TaskCreate
    TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoRead TodoWrite ToolSearch WaitForMcpServers WebFetch WebSearch
"""
PLUGIN_TOOLS = f"mcp__plugin_{SERVER}_{SERVER}__"
TOOLS = dict.fromkeys(_HARMLESS.split(), "read")
BY_INPUT = ("Bash", "Edit", "Glob", "Grep", "Monitor", "NotebookEdit", "PowerShell", "Read", "Write")
# A schedule may be saved in the project, a worktree is a branch and a folder, and a workflow is a script.
UNKNOWN = ("CronCreate", "CronDelete", "EnterWorktree", "ExitWorktree", "Workflow")

_EXIT_CODE = re.compile(r"Exit code (-?\d{1,10})\n?")
_SENT_AWAY = re.compile(
    r"(?:Command (?:running in|.{0,80}\b(?:moved to|backgrounded))|Monitor started).{0,80}?\b(?:ID|task):? ?([\w-]*)"
)
_NOTICE_FIELD = re.compile(r"<(task-id|tool-use-id|output-file|status)>([^<]*)</\1>")
_OWN_LINE = re.compile(r"\n{0,2}^(?:Shell cwd was reset to .*|\(\w+ completed with no output\))\Z", re.MULTILINE)
_PREVIEW = re.compile(
    r"<persisted-output>\n.{0,80}saved to: (?P<path>.+)\n\nPreview.*\n(?P<start>(?s:.*))</persisted-output>"
)
_STOPPING = ("TaskStop", "KillShell", "KillBash")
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
    return action_after(f"mcp__{SERVER}__", tool, input) or action_after(PLUGIN_TOOLS, tool, input)


def outcome(output: str, details: object = None, *, is_error: bool = False) -> Outcome:
    """`details` is the tool's own record of the result: `tool_response` in a hook, `toolUseResult` in a transcript."""
    record = mapping(details)
    output = _printed(output, {} if is_error else record)
    if record.get("interrupted"):
        return unfinished(output)
    if task_of(details or output):
        return unknown()
    if not is_error:
        # The client calls it a success when `grep` or `diff` exits 1.
        return exited(1, output) if record.get("returnCodeInterpretation") else Outcome(True, output)
    status = _EXIT_CODE.match(output)
    return Outcome(False, output[status.end() :], int(status[1])) if status else Outcome(False, output)


def _printed(shown: str, record: Json) -> str:
    """A command's own output. Of a long one, the record and what the model was shown have only the start."""
    preview = _PREVIEW.match(shown)
    if "stdout" not in record:  # So the command may have printed the preview itself.
        return f"{preview['start']}…" if preview else _OWN_LINE.sub("", shown)
    stdout, log = string(record, "stdout"), string(record, "persistedOutputPath")
    if preview and not log and preview["path"] not in stdout:
        log = preview["path"]
    if log:
        stdout = saved_output(log) or f"{stdout}\n…"
    return "\n".join(filter(None, (stdout, _OWN_LINE.sub("", string(record, "stderr")))))


def task_of(result: object) -> Task | None:
    """If a command goes on in the background. Of a subagent's result only the text is recorded."""
    if isinstance(result, str):
        found = _SENT_AWAY.match(result)
        return Task(found[1], closes_log=True) if found else None
    record = mapping(result)
    id = string(record, "backgroundTaskId") or ("timeoutMs" in record and string(record, "taskId"))
    return Task(id, string(record, "backgroundOutputPath"), closes_log=True) if id else None


def task_ends(notice: str) -> Iterator[Finished]:
    """The calls that a notice says have ended in the background, and how."""
    for part in notice.split("</task-notification>"):
        head, _, summary = part.partition("<summary>")
        fields = dict(_NOTICE_FIELD.findall(head))
        if head.lstrip().startswith("<task-notification>") and "status" in fields:
            named = {name.replace("-", "_"): value for name, value in fields.items()}
            yield from task_end(named | {"summary": summary.partition("</summary>")[0]})


def task_end(notice: Json) -> Iterator[Finished]:
    """From a notice's fields. Older versions do not name the call."""
    code = _LAST_EXIT_CODE.search(string(notice, "summary"))
    if end := _ending(string(notice, "status"), code and code[1]):
        yield Finished(string(notice, "tool_use_id"), end, string(notice, "task_id"), string(notice, "output_file"))


def task_news(tool: str, input: object, response: object) -> Iterator[Printed | Finished]:
    """What the tools that look at a task, or stop it, say of it."""
    record = mapping(mapping(response).get("task", response))
    task = string(record, "task_id", "shellId", "shell_id")
    if task and tool in _STOPPING:
        yield Finished("", unfinished(""), task)
    elif task and tool in ("TaskOutput", "BashOutput"):
        if "output" in record:
            yield Printed(task, string(record, "output"))
        elif not mapping(input).get("filter"):
            pieces = (string(record, "stdout"), string(record, "stderr"))
            yield Printed(task, "".join(f"{piece}\n" for piece in pieces if piece), only_new=True)
        if end := _ending(string(record, "status"), record.get("exitCode")):
            yield Finished("", end, task)


def _ending(status: str, code: object) -> Outcome | None:
    if status in ("completed", "failed"):
        number = exit_code_of(code)
        return exited(number, "") if number is not None else unknown() if status == "completed" else Outcome(False)
    return unfinished("") if status in ("killed", "stopped") else None


def answers_in(response: Json) -> dict[str, tuple[str, ...]]:
    """From the result of `AskUserQuestion`."""
    if response.get("afkTimeoutMs") is not None:
        return {}  # Nobody was there.
    given, annotations = mapping(response.get("answers")), mapping(response.get("annotations"))
    answers: dict[str, tuple[str, ...]] = {"": (string(response, "response"),)}
    for question in given:
        annotation = mapping(annotations.get(question))
        if not annotation.get("unanswered"):
            answers[question] = (string(given, question), string(annotation, "notes"))
    return answers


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
    if task_of(response):
        return unknown()
    if "stdout" not in fields:
        return Outcome(True, text_of(fields.get("file", response)))
    result = outcome("", fields)
    return evolve(result, exit_code=0) if result.ok else result


def failure(error: str, interrupted: bool = False) -> Outcome:
    return evolve(outcome(error, is_error=True), unfinished=interrupted)
