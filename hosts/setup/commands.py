"""The hook and MCP commands that go into a client's settings."""

import re
import shlex
import sys
from pathlib import Path
from typing import Any

from batonpass.hosts import NAMES
from batonpass.hosts.clients.common import SERVER, mapping, string

TIMEOUT_SECONDS = 60
HOOK_TOOL = "hook"
_OUR_COMMAND = re.compile(rf"""batonpass[_ ]hook(?:\.py)?['"]? (?:{"|".join(NAMES)})\b""")


def command_hook(host: str, timeout: int = TIMEOUT_SECONDS) -> dict[str, Any]:
    return {"type": "command", "command": hook_command(host), "timeout": timeout}


def hook_command(host: str) -> str:
    """Whatever goes missing, it exits 1, which no client takes for a refusal. Python alone would exit 2."""
    if sys.platform == "win32":
        python = Path(sys.executable).as_posix()
        if " " in python:  # Gemini CLI runs hooks in PowerShell, where a quoted program needs the call operator.
            python = f'& "{python}"' if host == "gemini" else f'"{python}"'
        return f"{python} -E -P -m batonpass.hosts.batonpass_hook {host}"
    client = Path(__file__).parents[1] / "batonpass_hook.py"
    return f"{shlex.join([sys.executable, '-I', '-S', str(client), host])} || exit 1"


def mcp_hook(*fields: str) -> dict[str, Any]:
    """Faster than a command, but skipped while the server is down. So it carries results, and never guards a call."""
    given = {field: f"${{{field}}}" for field in fields}
    return {"type": "mcp_tool", "server": SERVER, "tool": HOOK_TOOL, "input": given, "timeout": TIMEOUT_SECONDS}


def server(host: str) -> dict[str, Any]:
    return {"command": sys.executable, "args": ["-E", "-P", "-m", "batonpass.hosts.mcp", host]}


def portable_server(host: str) -> tuple[dict[str, Any], dict[str, str]]:
    """An entry that is the same on every machine, and the variables that it needs. Windows has no `sh`."""
    local = server(host)
    if sys.platform == "win32":
        return local, {}
    command = f'exec "$BATONPASS_PYTHON" {shlex.join(local["args"])}'
    return {"command": "sh", "args": ["-c", command]}, {"BATONPASS_PYTHON": sys.executable}


def is_ours(hook: object) -> bool:
    fields = mapping(hook)
    return (fields.get("server"), fields.get("tool")) == (SERVER, HOOK_TOOL) or bool(
        _OUR_COMMAND.search(string(fields, "command"))
    )
