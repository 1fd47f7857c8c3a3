"""Where Claude Code is told about batonpass."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

from batonpass.engine.text import Text
from batonpass.hosts.clients.common import items_of, mapping, string
from batonpass.hosts.clients.hook_events import Timer
from batonpass.hosts.clients.host import Installation
from batonpass.hosts.setup.commands import command_hook, portable_server
from batonpass.hosts.setup.files import peek

_SHARED = ".claude/settings.json"
_LOCAL = ".claude/settings.local.json"  # The only one that it loads in a new worktree, or from a subfolder.
_GATES = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "PreCompact", "SessionEnd")
_RESULTS = ("PostToolUse", "PostToolUseFailure", "PostToolBatch")


def installation() -> Installation:
    server, variables = portable_server("claude")  # A team commits .mcp.json.
    return Installation(
        hooks_file=_LOCAL,
        # Only commands: Copilot CLI reads this file too, and drops all its hooks if one is of another type.
        hooks=dict.fromkeys((*_GATES, *_RESULTS), command_hook("claude")),
        shared_file=_SHARED,
        server_file=".mcp.json",
        server=server,
        variables=variables,
        allow="mcp__batonpass",
        still_to_do=Text(
            "Start Claude Code here, trust the folder, and approve the MCP server “batonpass” when it asks.",
            "在这里启动 Claude Code，信任此文件夹，并在它询问时批准 MCP 服务器“batonpass”。",
        ),
    )


def home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def obstacles(project: Path) -> Iterator[Text]:
    user = home()
    files = {path: peek(path) for path in (project / _LOCAL, project / _SHARED, user / "settings.json")}
    deciding = next((path for path, settings in files.items() if "disableAllHooks" in settings), None)
    if deciding and files[deciding]["disableAllHooks"]:
        yield Text(
            f"Hooks are switched off. Remove disableAllHooks from {deciding}.",
            f"钩子已被关闭。请从 {deciding} 里删掉 disableAllHooks。",
        )
    for path, settings in files.items():
        if "batonpass" in items_of(settings.get("disabledMcpjsonServers")):
            yield Text(
                f"The MCP server was declined. Remove batonpass from disabledMcpjsonServers in {path}.",
                f"MCP 服务器已被拒绝。请从 {path} 的 disabledMcpjsonServers 里删掉 batonpass。",
            )


def saved_timers(folder: str) -> list[Timer]:
    """The file does not say when they are due."""
    tasks = items_of(peek(Path(folder, ".claude/scheduled_tasks.json")).get("tasks"))
    return [Timer(string(mapping(task), "prompt"), math.inf) for task in tasks]
