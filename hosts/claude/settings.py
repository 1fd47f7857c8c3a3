"""Where Claude Code is told about batonpass."""

import os
from collections.abc import Iterator
from pathlib import Path

from batonpass.hosts.output import items_of
from batonpass.hosts.setup.files import peek
from batonpass.hosts.setup.wiring import Wiring, command_hook, mcp_hook, server

_SETTINGS = ".claude/settings.json"
_EVERY_CALL = ("hook_event_name", "session_id", "transcript_path", "cwd", "agent_id", "context_window")
_ONE_CALL = (*_EVERY_CALL, "tool_name", "tool_input", "tool_use_id")


def wiring() -> Wiring:
    gates = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "PreCompact", "SessionEnd")
    return Wiring(
        hooks_file=_SETTINGS,
        hooks={event: command_hook("claude") for event in gates}
        | {
            "PostToolUse": mcp_hook(*_ONE_CALL, "tool_response"),
            "PostToolUseFailure": mcp_hook(*_ONE_CALL, "error", "is_interrupt"),
            "PostToolBatch": mcp_hook(*_EVERY_CALL, "tool_calls"),
        },
        server_file=".mcp.json",
        server=server("claude"),
        allow="mcp__batonpass",
        still_to_do="Start Claude Code here, trust the folder, and approve the MCP server “batonpass” when it asks.",
    )


def obstacles(project: Path) -> Iterator[str]:
    user = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    files = {
        path: peek(path)
        for path in (project / ".claude/settings.local.json", project / _SETTINGS, user / "settings.json")
    }
    deciding = next((path for path, settings in files.items() if "disableAllHooks" in settings), None)
    if deciding and files[deciding]["disableAllHooks"]:
        yield f"Hooks are switched off. Remove disableAllHooks from {deciding}."
    for path, settings in files.items():
        if "batonpass" in items_of(settings.get("disabledMcpjsonServers")):
            yield f"The MCP server was declined. Remove batonpass from disabledMcpjsonServers in {path}."
