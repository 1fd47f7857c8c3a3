"""CodeBuddy's tools. Those for files and commands are Claude Code's, but it reports results in its own way."""

import re
from collections.abc import Iterator

from attrs import evolve

from batonpass.hosts.clients.claude import tools as claude
from batonpass.hosts.clients.common import (
    Action,
    Fields,
    Json,
    Outcome,
    exit_code_of,
    exited,
    mapping,
    opening,
    string,
    unfinished,
    unknown,
    unpacked,
)
from batonpass.hosts.clients.hook_events import Finished, PlanAnswered
from batonpass.hosts.clients.tasks import Printed, saved_output

# The calls of a subagent or a teammate meet the gates themselves.
_HARMLESS = """
    A2AGetAgentCard A2AGetTask Agent AskUserForStructuredInput AskUserQuestion AudioTranscribe Compact CronList
    EnterPlanMode ExitPlanMode ListColleagues ListMcpResources LSP MemoryRecall PushNotification ReadMcpResource
    ReportFindings SendMessage SendUserMessage Skill StructuredOutput TaskCreate TaskGet TaskList TaskOutput TaskUpdate
    TeamCreate ToolSearch WaitForMcpServers WebFetch WebSearch
"""
TOOLS = dict.fromkeys(_HARMLESS.split(), "read")
_BY_INPUT = "Bash DeferExecuteTool Edit Glob Grep Monitor NotebookEdit PowerShell Read ViewImage Write"
BY_INPUT = tuple(_BY_INPUT.split())
# These publish, write files that the call does not name, or start and end work elsewhere.
_UNKNOWN = """
    A2ACancelTask A2ASendMessage Artifact ArtifactControl ChannelTasks Component ComputerProvider ComputerUse
    CreateChannel CreateColleague CronCreate CronDelete DelegateTool DeleteColleague EnterWorktree ImageGen KillShell
    LeaveWorktree LibraryUpload ManageChannel ManageColleague MemoryUpdate MessageColleague Mods RemoteHostAutomation
    RemoteHostContext SkillManage SlashCommand SpeakInChannel TaskStop TeamDelete VideoGen WeChatReply WeComChannel
    REPL WeComReply Workflow
"""
UNKNOWN = tuple(_UNKNOWN.split())

PLAN_DIALOG = "ExitPlanMode"
# The prompt's hook gets the lines run together. Our own prompts have this separator at the end of each.
LINE_MARK = "\u2028"
_PASTED_BATON = re.compile(r"\A(\W*\[batonpass\] baton .*?)(md5[:：] ?[0-9a-f]{32})")
_COMMAND = re.compile(
    r"\s*<command-message>.*?<command-name>(/[^<]+)</command-name>(?: <command-args>(.*?)</command-args>)?", re.S
)
_SUMMARY = opening("cb_summary", "conversation_history_summary")
_HINTS = re.compile(r'\n<system-reminder data-role="tool-hint">.*', re.S)
_STREAMS = re.compile(r"Stdout: (.*)\nStderr: (.*)\nExit Code: .*\nSignal: .*", re.S)
_SAVED = re.compile(
    r"<persisted-output>\n.{0,80}saved to: (.+)\n\nPreview.*\n(?:Exit Code: .*\n)?((?s:.*))</persisted-"
)
_LOGS = re.compile(r"<output(?:-stderr)?-file>([^<]*)</")
_TASK = re.compile(
    r"Shell ID: (?P<id>\S+)\nCommand: (?s:.*?)\nStatus: (?P<status>\w+)\n(?P<unsure>Exit code: unknown.*\n)?"
    r"Duration: .*\nTimestamp: .*\n\n(?P<output>(?s:.*))"
)
_TASK_LABEL = re.compile(r"^Std(?:out|err)(?: \(.*\))?:.*\n?|^\(no (?:new |matching )?output\)\n?", re.M)


def undeferred(tool: str, input: object) -> tuple[str, object]:
    """The tool that the agent means, and its input."""
    if tool == "DeferExecuteTool" and (meant := string(mapping(input), "toolName")):
        return meant, unpacked(mapping(input).get("params"))
    return tool, input


def call_fields(tool: str, input: object) -> Fields:
    tool, input = undeferred(tool, input)
    given = mapping(input)
    if tool == "ViewImage" and (path := string(given, "image_path")):
        return {"kind": "read", "path": path}
    if tool == "LeaveWorktree" and given.get("action") == "remove" and given.get("force"):
        return claude.call_fields("ExitWorktree", {**given, "discard_changes": True})
    return claude.call_fields(tool, input)


def action_of(tool: str, input: object) -> Action | None:
    return claude.action_of(*undeferred(tool, input))


def is_host_notice(text: str) -> bool:
    return bool(_SUMMARY.match(text)) or claude.is_host_notice(text)


def as_typed(prompt: str) -> str:
    """With the line breaks that can be told, and a slash command without what it expands to."""
    prompt = _PASTED_BATON.sub(r"\1\n\2\n", re.sub(f"{LINE_MARK}\n?", "\n", prompt))
    found = _COMMAND.match(prompt)
    return " ".join(filter(None, found.groups())) if found else prompt


def outcome(record: Json, shown: str) -> Outcome:
    """`record` is the tool's own, and `shown` what the model was told. Each has only the start of a long output."""
    shown = _HINTS.sub("", shown)
    if "exitCode" not in record:
        return Outcome(False, shown or string(record, "error")) if record.get("is_error") else Outcome(True, shown)
    streams = [string(record, "stdout"), string(record, "stderr")]
    if "stdout" not in record:
        found = _STREAMS.fullmatch(shown)
        streams = [each for each in found.groups() if each != "(empty)"] if found else [shown]
    output = "\n".join(filter(None, streams))
    if (saved := _SAVED.match(output)) and (record.get("stdoutBytesTruncated") or record.get("stderrBytesTruncated")):
        output = saved_output(saved[1]) or saved[2]
    code = exit_code_of(record["exitCode"])
    if record.get("interrupted"):
        return unfinished(output)
    return Outcome(False, output) if code is None else exited(code, output)


def plan_answer(tool: str, record: Json, by_human: bool) -> Iterator[PlanAnswered]:
    """The plan dialog has a result only if the plan was approved."""
    if tool == PLAN_DIALOG and (plan := string(record, "plan")):
        yield PlanAnswered(True, plan, by_human=by_human)


def task_ends(notices: str) -> Iterator[Finished]:
    """As in Claude Code, but a task has a file for each of its two streams."""
    for notice in notices.replace("&quot;", '"').split("</task-notification>"):
        for end in claude.task_ends(notice[max(notice.find("<task-notification>"), 0) :]):
            output = "".join(saved_output(log) or "" for log in _LOGS.findall(notice))
            yield evolve(end, outcome=evolve(end.outcome or unknown(), output=output), log="")


def task_news(tool: str, input: object, shown: str) -> Iterator[Printed | Finished]:
    """What the tools that look at a task, or stop it, say of it. Neither gives an exit code."""
    if tool in ("TaskStop", "KillShell") and (task := string(mapping(input), "task_id", "shell_id")):
        yield Finished("", unfinished(""), task)
    elif tool == "TaskOutput" and (found := _TASK.match(_HINTS.sub("", shown))):
        if not mapping(input).get("filter"):
            yield Printed(found["id"], _TASK_LABEL.sub("", found["output"]), only_new=not mapping(input).get("full"))
        ends = {"completed": exited(0, ""), "failed": Outcome(False), "killed": unfinished("")}
        if end := ends.get(found["status"].replace("cancelled", "killed")):
            yield Finished("", unknown() if found["unsure"] else end, found["id"])
