"""opencode."""

import re

from batonpass.hosts.clients.common import (
    SERVER,
    Action,
    Fields,
    Json,
    Outcome,
    action_after,
    edit,
    exit_code_of,
    exited,
    items_of,
    mapping,
    other,
    patch_command,
    search,
    shell,
    string,
    text_of,
    unfinished,
)
from batonpass.hosts.clients.tasks import saved_output

# `task` and `execute` are harmless in themselves: the calls that they make meet the gates.
_HARMLESS = """
    execute invalid list_mcp_resource_templates list_mcp_resources lsp plan_exit question read_mcp_resource skill task
    todowrite webfetch websearch
"""
TOOLS = dict.fromkeys(_HARMLESS.split(), "read")
BY_INPUT = ("apply_patch", "bash", "edit", "glob", "grep", "read", "write")
UNKNOWN: tuple[str, ...] = ()

_OWN_LINES = re.compile(r"\A\(no output\)|\n\n<shell_metadata>\n[^<]*</shell_metadata>\Z")
_ABORTED = "User aborted the command\n</shell_metadata>"


def call_fields(tool: str, input: object) -> Fields:
    given = mapping(input)
    path = string(given, "filePath", "path")
    match tool:
        case "bash" if command := string(given, "command"):
            return shell(command, string(given, "workdir"))
        case "read" if path:
            return {"kind": "read", "path": path}
        case "grep" | "glob":
            return search(string(given, "pattern"), path)
        case "write" if path:
            return {"kind": "write", "path": path, "content": string(given, "content")}
        case "edit" if path:
            return edit(path, string(given, "oldString"), string(given, "newString"))
        case "apply_patch" if text := string(given, "patchText"):
            return shell(patch_command(text))
    return other(tool, input)


def action_of(tool: str, input: object) -> Action | None:
    return action_after(f"{SERVER}_", tool, input)


def outcome(tool: str, response: Json) -> Outcome:
    """A command that exits with an error is no error to the client. One that it had to end has no exit code."""
    text, details = text_of(response.get("content") or response.get("output")), mapping(response.get("metadata"))
    if tool != "bash":
        return Outcome(response.get("isError") is not True, text)
    log = string(details, "outputPath")
    output = (log and saved_output(log)) or _OWN_LINES.sub("", text)
    if (code := exit_code_of(details.get("exit"))) is not None:
        return exited(code, output)
    return unfinished(output) if text.endswith(_ABORTED) else Outcome(False, output)


def answers_in(response: Json) -> dict[str, tuple[str, ...]]:
    """From the result of `question`."""
    answers = items_of(mapping(response.get("metadata")).get("answers"))
    return {str(number): tuple(map(text_of, items_of(given))) for number, given in enumerate(answers)}


def is_host_notice(text: str) -> bool:
    """The client marks its own text, and the plugin leaves that out."""
    return False
