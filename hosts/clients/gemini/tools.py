"""Gemini CLI."""

import re
from collections.abc import Iterator

from batonpass.hosts.clients.common import (
    SERVER,
    Action,
    Fields,
    Outcome,
    action_after,
    count,
    decoded,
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
from batonpass.hosts.clients.hook_events import Finished, PlanAnswered
from batonpass.hosts.clients.plan_files import saved_plan
from batonpass.hosts.clients.tasks import Printed

_HARMLESS = """
    activate_skill ask_user cli_help codebase_investigator complete_task enter_plan_mode exit_plan_mode
    get_internal_docs google_web_search invoke_agent list_background_processes list_mcp_resources
    read_background_output read_many_files read_mcp_resource tracker_add_dependency tracker_create_task
    tracker_get_task tracker_list_tasks tracker_update_task tracker_visualize update_topic web_fetch write_todos
"""
TOOLS = dict.fromkeys(_HARMLESS.split(), "read")
BY_INPUT = ("glob", "grep_search", "list_directory", "read_file", "replace", "run_shell_command", "write_file")
UNKNOWN = ()
# When it is headless, the client hides every tool that is named like its own `ask_user`, whatever the server.
ALIASES = {"ask_user": "ask_user_question"}

# PreCompress fires before every request, so the only sign of a real compression is this made-up reply to the summary.
AFTER_SUMMARY = "Got it. Thanks for the additional context!"
CANCELLED = "Request cancelled."

_WRAPPER = re.compile(r"\A(?:Output too large\. Showing .*\n)?(?:<untrusted_context>\n)?|\n</untrusted_context>\s*\Z")
# The client adds these lines after a command's output, in this order, each only if it applies.
_TRAILER = ("Exit Code", "Signal", "Background PIDs", "Process Group PGID")
_RUNNING = re.compile(r"Command (?:moved to|is running in) background\W+PID: (\d{1,9})\b")
LOOKS = ("list_background_processes", "read_background_output")
_LOG_HEADING = re.compile(r"Full Log Output:\n|Showing last \d+ of \d+ lines:\n")
_LISTED = re.compile(r"^- \[PID (\d+)\] (\w+): `", re.MULTILINE)
_LISTED_END = re.compile(r"`(?: \(Exit Code: (\S{1,11})\))?( \(Signal: \w+\))?\s*\Z")
_PLAN_APPROVED = re.compile(r"Plan approved\..*\n\nThe approved implementation plan is stored at: (.+)")
_PLAN_REJECTED = re.compile(r"Plan rejected\. User feedback: (.+)\n\nThe plan is stored at: ", re.DOTALL)
_HOOK_CONTEXT = re.compile(r"<hook_context>.*?</hook_context>", re.DOTALL)
_NOTICE_TAG = opening("session_context", "state_snapshot")
_NOTICE_STARTS = ("System: ", "This is the Gemini CLI. We are setting up the context")


def call_fields(tool: str, input: object) -> Fields:
    given = mapping(input)
    path = string(given, "file_path", "absolute_path", "dir_path", "path")
    match tool:
        case "run_shell_command" if command := string(given, "command"):
            return shell(command, string(given, "dir_path", "directory"))
        case "read_file" | "list_directory" if path:
            return {"kind": "read", "path": path}
        case "grep_search" | "search_file_content" | "glob":
            return search(string(given, "pattern"), path)
        case "write_file" if path:
            return {"kind": "write", "path": path, "content": string(given, "content")}
        case "replace" if path:
            return edit(path, string(given, "old_string"), string(given, "new_string"))
    return other(tool, input)


def action_of(tool: str, input: object) -> Action | None:
    action = action_after(f"mcp_{SERVER}_", tool, input)
    return action and (next((name for name, alias in ALIASES.items() if alias == action[0]), action[0]), action[1])


def unwrapped(result: str) -> str:
    """A tool's result without the tags that mark it as untrusted, or the note that its middle was cut."""
    return _WRAPPER.sub("", result)


def outcome(tool: str, text: str, *, is_error: bool = False) -> Outcome:
    """From the `unwrapped` result. A command that exits with an error is no error to the client."""
    if tool != "run_shell_command":
        return Outcome(not is_error, text)
    if text.startswith("Command was cancelled"):
        return unfinished(text)
    if background_pid(tool, text):
        return unknown()
    lines, trailer = text.split("\n"), {}
    for label in reversed(_TRAILER):
        if lines and lines[-1].startswith(f"{label}: "):
            trailer[label] = lines.pop().removeprefix(f"{label}: ")
    output = "\n".join(lines).removeprefix("Output: ")
    output = "" if output == "(empty)" else output
    if re.fullmatch(r"-?\d{1,10}", code := trailer.get("Exit Code", "")):
        return exited(int(code), output)
    if is_error or "Signal" in trailer or text.startswith("Command was automatically cancelled"):
        return Outcome(False, output)
    # No line means 0, but only in a result that has the client's own form.
    return exited(0, output) if trailer or text.startswith("Output: ") else unknown(output)


def background_pid(tool: str, text: str) -> int:
    """Zero unless the command goes on in the background."""
    found = _RUNNING.match(text) if tool == "run_shell_command" else None
    return int(found[1]) if found else 0


def task_news(tool: str, input: object, text: str) -> Iterator[Printed | Finished]:
    """One tool shows a background command's output, and only the other its exit code."""
    if tool == "read_background_output" and (heading := _LOG_HEADING.match(text)):
        yield Printed(str(mapping(input).get("pid")), text[heading.end() :])
    elif tool == "list_background_processes":
        parts = _LISTED.split(text)
        for pid, status, rest in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            if status == "EXITED" and (end := _LISTED_END.search(rest)):
                code = exit_code_of(end[1])
                yield Finished("", Outcome(False) if end[2] else unknown() if code is None else exited(code, ""), pid)


def plan_answer(tool: str, text: str, by_human: bool | None) -> Iterator[PlanAnswered]:
    """The result says "approved" also where the client asked nobody, as when it is headless."""
    if tool == "exit_plan_mode" and (approved := _PLAN_APPROVED.match(text)):
        yield PlanAnswered(True, saved_plan(approved[1]), by_human=by_human)
    elif tool == "exit_plan_mode" and (rejected := _PLAN_REJECTED.match(text)):
        yield PlanAnswered(False, text=rejected[1])


def answers_in(text: str) -> dict[str, tuple[str, ...]]:
    """From the `unwrapped` result of `ask_user`."""
    return {key: (text_of(answer),) for key, answer in mapping(mapping(decoded(text)).get("answers")).items()}


def context_tokens(usage: object) -> int | None:
    """Cached tokens are already part of the input."""
    return count(mapping(usage), "input") or None


def typed_text(prompt: str) -> str:
    """A prompt without the text that hooks added to it."""
    return _HOOK_CONTEXT.sub("", prompt).strip()


def is_host_notice(text: str) -> bool:
    typed = typed_text(text)
    return not typed or bool(_NOTICE_TAG.match(typed)) or typed.startswith(_NOTICE_STARTS)
