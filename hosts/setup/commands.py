"""The hook and MCP commands that go into a client's settings."""

import json
import re
import shlex
import sys
from pathlib import Path
from typing import Any, Literal

from batonpass.hosts import NAMES
from batonpass.hosts.clients.common import SERVER, mapping, string

# For one person in one project, for all their projects, committed for a team, or as the client's own kind of plugin.
Form = Literal["project", "user", "team", "plugin"]
PORTABLE: tuple[Form, ...] = ("team", "plugin")  # These find batonpass on the PATH, and do without it.

TIMEOUT_SECONDS = 60
HOOK_TOOL = "hook"
PROGRAM = "batonpass-hook"
MISSING = (
    "batonpass is set up here but is not on your PATH, so nothing is checked. You can work as usual. To use it, "
    "install the Python package batonpass with uv tool install or pipx install, as its README says, and start again."
)
_GREETING = json.dumps({"systemMessage": MISSING})
_OUR_COMMAND = re.compile(rf"""batonpass[-_ ]hook(?:\.py)?['"]? (?:{"|".join(NAMES)})\b""")


def command_hooks(host: str, form: Form, *events: str, timeout: int = TIMEOUT_SECONDS) -> dict[str, dict[str, Any]]:
    return {event: command_hook(host, form, timeout, greets=event == "SessionStart") for event in events}


def command_hook(
    host: str, form: Form = "project", timeout: int = TIMEOUT_SECONDS, greets: bool = False
) -> dict[str, Any]:
    command = _portable_command(host, form, greets) if form in PORTABLE else hook_command(host, form)
    return {"type": "command", "command": command, "timeout": timeout}


def hook_words(host: str, form: Form) -> list[str]:
    """The hook's program and arguments, for a client that starts it without a shell."""
    words = _arguments(host, form).split()
    if form in PORTABLE:
        return [PROGRAM, *words]
    return [sys.executable, "-I", "-S", str(Path(__file__).parents[1] / "batonpass_hook.py"), *words]


def _arguments(host: str, form: Form) -> str:
    """The form tells a hook that comes by two routes from two hooks."""
    return host if form == "project" else f"{host} {form}"


def _failing(host: str, form: Form) -> str:
    """Copilot CLI runs the hooks in Claude Code's settings too, and denies a call if one exits with anything but 0."""
    return 'test -n "$COPILOT_CLI"' if host == "claude" and form != "plugin" else "exit 1"


def _portable_command(host: str, form: Form, greets: bool) -> str:
    """Without braces, which fish would not take."""
    found = f"command -v {PROGRAM} >/dev/null"
    greeting = f"{found} || echo '{_GREETING}'; " if greets else ""
    return f"{greeting}{found} || exit 0; {PROGRAM} {_arguments(host, form)} || {_failing(host, form)}"


def portable_powershell(host: str, form: Form, greets: bool) -> str:
    missing = f"'{_GREETING}'; " if greets else ""
    found = f"Get-Command {PROGRAM} -ErrorAction Ignore"
    return f"if (-not ({found})) {{ {missing}exit 0 }}; {PROGRAM} {_arguments(host, form)}"


def for_both_shells(sh: str, powershell: str) -> str:
    """One line for a client that has one field for every system. Each shell takes the other's part for a comment."""
    return f"echo `# <#` >/dev/null; {sh}; exit #> | Out-Null; {powershell}"


def hook_command(host: str, form: Form = "project") -> str:
    """Whatever goes missing, it exits 1, which no client takes for a refusal. Python alone would exit 2."""
    if sys.platform == "win32":
        return f"{windows_program(sys.executable)} -E -P -m batonpass.hosts.batonpass_hook {_arguments(host, form)}"
    return f"{shlex.join(hook_words(host, form))} || {_failing(host, form)}"


def windows_program(path: str) -> str:
    """One spelling for PowerShell, cmd and Git Bash, since a client may use any.

    A quote opens after the drive: PowerShell would print a word that begins with one, and run nothing.
    """
    drive, slash, rest = path.replace("\\", "/").partition("/")
    if re.fullmatch(r"[\w./~+-]*", rest):
        return drive + slash + rest
    # Within double quotes only cmd leaves these two alone. It is the shell that clients use least.
    pieces = re.split(r"([$`]+)", rest)
    return drive + slash + "".join(f"'{each}'" if each[0] in "$`" else f'"{each}"' for each in pieces if each)


def mcp_hook(*fields: str) -> dict[str, Any]:
    """Faster than a command, but skipped while the server is down. So it carries results, and never guards a call."""
    given = {field: f"${{{field}}}" for field in fields}
    return {"type": "mcp_tool", "server": SERVER, "tool": HOOK_TOOL, "input": given, "timeout": TIMEOUT_SECONDS}


def server(host: str, form: Form = "project") -> dict[str, Any]:
    if form in PORTABLE:
        return {"command": "batonpass", "args": ["mcp", "--host", host]}
    return {"command": sys.executable, "args": ["-E", "-P", "-m", "batonpass.hosts.mcp", host]}


def is_ours(hook: object) -> bool:
    fields = mapping(hook)
    return (fields.get("server"), fields.get("tool")) == (SERVER, HOOK_TOOL) or bool(
        _OUR_COMMAND.search(string(fields, "command"))
    )
