"""Where CodeBuddy is told about batonpass."""

import os
from collections.abc import Iterator
from pathlib import Path

from batonpass.engine.text import Text
from batonpass.hosts.clients.claude import settings as claude
from batonpass.hosts.clients.command import markdown
from batonpass.hosts.clients.common import SERVER
from batonpass.hosts.clients.hook_events import Timer
from batonpass.hosts.setup.commands import Form, command_hooks, server
from batonpass.hosts.setup.entries import Entry, Hooks, Item, Server, Value, own_files
from batonpass.hosts.setup.installation import Installation
from batonpass.hosts.setup.status_line import status_line

_SHARED = ".codebuddy/settings.json"
_LOCAL = ".codebuddy/settings.local.json"
_GATES = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "PreCompact", "SessionEnd")
_RESULTS = ("PostToolUse", "PostToolUseFailure")
_OURS = ("mcpServers", SERVER)
_STILL_TO_DO = {
    "project": Text("Start CodeBuddy here and trust the folder.", "在这里启动 CodeBuddy，并信任此文件夹。"),
    "team": Text(
        "Start CodeBuddy here, trust the folder, and approve the MCP server “batonpass” when it asks.",
        "在这里启动 CodeBuddy，信任此文件夹，并在它询问时批准 MCP 服务器“batonpass”。",
    ),
}


def installation(form: Form = "project") -> Installation:
    still_to_do = _STILL_TO_DO.get(form, Text("Start CodeBuddy in any project.", "在任意项目里启动 CodeBuddy。"))
    if form == "plugin":
        return Installation(entries=(), still_to_do=still_to_do)
    folder = home() if form == "user" else Path(".codebuddy")
    settings = folder / ("settings.local.json" if form == "project" else "settings.json")
    below = {"project": f"${{CODEBUDDY_PROJECT_DIR:-.}}/{_SHARED}", "user": str(home() / "settings.json")}
    approval = Item(_LOCAL, ("enabledMcpjsonServers",), SERVER)  # Headless, it asks nobody, and leaves the server out.
    return Installation(
        entries=(
            Hooks(settings, command_hooks("codebuddy", form, *_GATES, *_RESULTS)),
            *_server(form),
            *([approval] if form == "project" else []),
            Item(settings, ("permissions", "allow"), f"mcp__{SERVER}"),
            *status_line("codebuddy", form, settings, **below),
            *own_files(folder, {"commands/marathon.md": markdown()}),
        ),
        traces=(Item(_LOCAL, ("disabledMcpjsonServers",), SERVER),) if form == "project" else (),
        looks_upwards=False,
        still_to_do=still_to_do,
    )


def _server(form: Form) -> Iterator[Entry]:
    """Of the files that it may have, CodeBuddy reads only the first."""
    if form == "user":
        older = (home() / "mcp.json", Path.home() / ".codebuddy.json")
        yield Server(home() / ".mcp.json", _OURS, server("codebuddy", form) | {"alwaysLoad": True}, others=older)
        return
    yield from claude.shared_server(form, "mcp.json")
    yield Value(".mcp.json", (*_OURS, "alwaysLoad"), True, others=("mcp.json",), portable=True)


def home() -> Path:
    return Path(os.environ.get("CODEBUDDY_CONFIG_DIR") or Path.home() / ".codebuddy")


def obstacles(project: Path) -> Iterator[Text]:
    return claude.obstacles_in(project / _LOCAL, project / _SHARED, home() / "settings.json")


def saved_timers(folder: str) -> list[Timer]:
    return claude.saved_timers(folder, ".codebuddy/scheduled_tasks.json")
