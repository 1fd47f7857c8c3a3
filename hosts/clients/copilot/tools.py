"""Copilot CLI's tools. Its hooks give some of them Claude Code's names, with its own inputs."""

import re
from collections.abc import Iterator

from batonpass.hosts.clients.common import (
    SERVER,
    Action,
    Fields,
    Json,
    Outcome,
    action_after,
    edit,
    exited,
    items_of,
    mapping,
    objects_in,
    opening,
    other,
    patch_command,
    search,
    shell,
    string,
    unfinished,
    unknown,
)
from batonpass.hosts.clients.hook_events import Finished
from batonpass.hosts.clients.tasks import Printed, Task, saved_output

DIALOG = "ask_user"
_OWN_NAMES = {
    "Agent": "task",
    "AskUserQuestion": DIALOG,
    "Bash": "bash",
    "Edit": "edit",
    "Glob": "glob",
    "Grep": "grep",
    "Read": "view",
    "TodoWrite": "update_todo",
    "WebFetch": "web_fetch",
    "WebSearch": "web_search",
    "Write": "create",
}
_SHELLS = ("bash", "powershell")
_LOOKS = tuple(f"{verb}_{name}" for verb in ("read", "stop") for name in _SHELLS)
# `sql` reaches only the session's own database, which holds its to-do list.
_HARMLESS = """
    ask_user catalog_search context_board exit_plan_mode execution_subagent fetch_copilot_cli_documentation file_search
    get_context_remaining grep_search lexical_code_search list_agents list_bash list_canvas_capabilities
    list_powershell lsp manage_schedule open_canvas read_agent read_file read_inbox read_memories report_intent
    search_code_subagent semantic_code_search semantic_search send_inbox session_history session_store_sql show_file
    skill sql task task_complete tool_search_tool update_todo web_fetch web_search write_agent
"""
# What the GitHub server that comes with the client offers by default.
_GITHUB = """
    actions_get actions_list get_commit get_copilot_space get_file_contents get_job_logs issue_read list_branches
    list_commits list_copilot_spaces list_issues list_pull_requests pull_request_read search_code search_issues
    search_pull_requests search_repositories search_users web_search
"""
TOOLS = dict.fromkeys([*_HARMLESS.split(), *_LOOKS, *(f"github-mcp-server-{name}" for name in _GITHUB.split())], "read")
BY_INPUT = (*_SHELLS, "apply_patch", "create", "edit", "glob", "grep", "rg", "str_replace_editor", "view")
# They run code that no hook sees, or keep something beyond the session.
UNKNOWN = (
    "catalog_select",
    "dynamic_workflows_manage",
    "extensions_manage",
    "extensions_reload",
    "invoke_canvas_action",
    "new_context",
    "run_dynamic_workflow",
    "session_artifacts",
    "store_memory",
    "vote_memory",
    "write_bash",
    "write_powershell",
)

# The client adds one such line after a command's output.
_STATUS = re.compile(
    r"^ ?<(?:(?:detached command with )?shellId: (?P<ended>.+?) (?:completed with exit code (?P<code>-?\d{1,10})|"
    r"completed|failed|was cancelled)|exited with exit code (?P<old_code>-?\d{1,10})|"
    r"command with id: (?P<stopped>.+?) stopped|"
    r"command started in (?:detached )?background with shellId: (?P<started>.+?)|"
    r"command with shellId: (?P<running>.+?) (?:is still running|is running in the|moved to background).*)>$",
    re.MULTILINE,
)
_SAVED = re.compile(
    r"Output too large to read at once \(.{1,20}\)\. Saved to: (.+)\n(?s:.*?)^Preview .*\n", re.MULTILINE
)
_AGENT_RUNS = re.compile(r"Agent started in background with agent_id: ([\w-]+)")
_ANSWER = re.compile(r"User (?:selected|responded):\s*")
_SKILL = re.compile(r'The user explicitly invoked the "(/[^"\n]+)" skill\. .*\s+<skill-context\b')
_PLAN = re.compile(r"\A\[\[PLAN\]\] *(?:I want to create an implementation plan\. Please:\n(?s:.*?)\nMy request: ?)?")
_NOTICE_TAG = opening("system_notification", "system_reminder", "skill-context", "agent_message")
_NOTICE_STARTS = ("[Scheduled prompt #", "You have not yet marked the task as complete")


def own_name(tool: str) -> str:
    return _OWN_NAMES.get(tool, tool)


def call_fields(tool: str, input: object) -> Fields:
    given = mapping(input)
    path, patch = string(given, "path"), input if isinstance(input, str) else string(given, "input", "patch")
    if tool in ("edit", "str_replace_editor") and given.get("command") in ("view", "create"):
        tool = given["command"]  # One tool does all three, for some models.
    match tool:
        case "bash" | "powershell" if command := string(given, "command"):
            return shell(command)
        case "view" if path:
            return {"kind": "read", "path": path}
        case "grep" | "rg" | "glob":
            places = items_of(given.get("paths")) or [string(given, "paths", "path")]
            return search(string(given, "pattern"), " ".join(map(str, places)))
        case "create" if path:
            return {"kind": "write", "path": path, "content": string(given, "file_text")}
        case "edit" | "apply_patch" if patch:
            return shell(patch_command(patch))
        case "edit" | "str_replace_editor" if path:
            return edit(path, string(given, "old_str"), string(given, "new_str"))
    return other(tool, input)


def action_of(tool: str, input: object) -> Action | None:
    """With a second dash, it is a tool of another server whose name starts like ours."""
    return action_after(f"{SERVER}-", tool, input) if tool.count("-") == 1 else None


def outcome(tool: str, text: str) -> Outcome:
    """Of a call that the client counts as a success, which a command is whatever its exit code."""
    if tool not in _SHELLS:
        return Outcome(True, text)
    return _ending(*_split(text))


def task_of(tool: str, text: str) -> Task | None:
    """If the call goes on in the background."""
    if tool == "task" and (agent := _AGENT_RUNS.match(text)):
        return Task(agent[1])
    output, status = _split(text) if tool in _SHELLS else ("", None)
    task = status and (status["started"] or status["running"])
    return Task(task, seen=output) if task else None


def is_look(tool: str) -> bool:
    return tool in _LOOKS


def task_news(tool: str, text: str) -> Iterator[Printed | Finished]:
    output, status = _split(text) if is_look(tool) else ("", None)
    if status and status["running"]:
        yield Printed(status["running"], output)
    elif status and (task := status["ended"] or status["stopped"]):
        yield Finished("", _ending(output, status), task)


def _split(text: str) -> tuple[str, re.Match[str] | None]:
    """A command's own output, and the client's line after it."""
    *_, status = None, *_STATUS.finditer(text)
    output = text[: status.start()].removesuffix("\n") if status else text
    if saved := _SAVED.match(output):
        output = saved_output(saved[1]) or output[saved.end() :]
    return output, status


def _ending(output: str, status: re.Match[str] | None) -> Outcome:
    if status and (code := status["code"] or status["old_code"]):
        return exited(int(code), output)
    if status and status[0].endswith(("stopped>", "was cancelled>")):
        return unfinished(output)
    return Outcome(False, output) if status and status[0].endswith("failed>") else unknown(output)


def as_dialog(input: object) -> Json:
    """The input of `ask_user` as `dialogs` reads it. It is a question with choices, or a form with fields."""
    given = mapping(input)
    question, labels = string(given, "question", "message"), list(map(str, items_of(given.get("choices"))))
    fields = {
        name: mapping(each) for name, each in mapping(mapping(given.get("requestedSchema")).get("properties")).items()
    }
    for name, field in fields.items():
        options = objects_in(field.get("oneOf"))
        values = [*map(str, items_of(field.get("enum"))), *(string(each, "const") for each in options)]
        shown = [*map(str, items_of(field.get("enumNames"))), *(string(each, "title") for each in options)] or values
        labels += [*values, *shown, *(["true", "false"] if field.get("type") == "boolean" else [])]
        # The answer is to more than the message then, or may not be what the user read.
        if len(fields) > 1 or list(map(_first_word, shown)) != list(map(_first_word, values)):
            question += f" / {string(field, 'title') or name}"
    return {"questions": [{"question": question, "options": [{"label": _plain(each)} for each in labels]}]}


def answers_in(text: str) -> dict[str, tuple[str, ...]]:
    """None if the user declined, or if the client answered for them, as it does on autopilot."""
    return {"0": (_plain(text[found.end() :]),)} if (found := _ANSWER.match(text)) else {}


def _plain(answer: str) -> str:
    return {"true": "Yes", "false": "No"}.get(answer, answer)


def _first_word(label: str) -> list[str]:
    return re.findall(r"[^\W_]+", label.lower())[:1]


def typed_text(prompt: str) -> str:
    """A prompt without what the client makes of a skill's command, or of `/plan`."""
    prompt = _PLAN.sub("", prompt)
    if skill := _SKILL.match(prompt):
        _, has_arguments, arguments = prompt.rpartition("\n\nARGUMENTS: ")
        return f"{skill[1]} {arguments.removesuffix('</skill-context>') if has_arguments else ''}".strip()
    return prompt


def is_host_notice(text: str) -> bool:
    return bool(_NOTICE_TAG.match(text)) or text.startswith(_NOTICE_STARTS)
