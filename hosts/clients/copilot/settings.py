"""Where Copilot CLI is told about batonpass."""

import json
import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from batonpass.engine.text import Text
from batonpass.hosts.clients.claude import settings as claude
from batonpass.hosts.clients.command import markdown
from batonpass.hosts.clients.common import SERVER, items_of
from batonpass.hosts.setup.commands import MISSING, PORTABLE, TIMEOUT_SECONDS, Form, hook_words, server
from batonpass.hosts.setup.entries import Entry, Hooks, Server, own_files
from batonpass.hosts.setup.files import peek
from batonpass.hosts.setup.installation import Installation
from batonpass.hosts.setup.status_line import status_line

_HOOKS = "hooks/batonpass.json"
_LOCAL = ".github/copilot/settings.local.json"
_SHARED = ".github/copilot/settings.json"
_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop", "SessionEnd")
_KEYS = ("mcpServers", SERVER)
_BROKEN = "batonpass did not start, so nothing is checked. Run batonpass doctor, or batonpass install copilot again."
_TRUST = Text(
    "Start Copilot CLI here, trust the folder, and let it remember that.",
    "在这里启动 Copilot CLI，信任此文件夹，并让它记住这一选择。",
)


def installation(form: Form = "project") -> Installation:
    if form == "plugin":
        return Installation(entries=(), still_to_do=_TRUST)
    folder = home() if form == "user" else Path(".github")
    hooks = {event: _hook(form, greets=event == "SessionStart") for event in _EVENTS}
    return Installation(
        entries=(
            Hooks((folder / _HOOKS) if form == "user" else f".github/{_HOOKS}", hooks, flat=True),
            *_server(form),
            *own_files(folder, {"skills/marathon/SKILL.md": markdown("")}),
            # The client takes a status line only from the user's own settings.
            *(status_line("copilot", form, home() / "settings.json") if form == "user" else ()),
        ),
        still_to_do=Text("Start Copilot CLI in any project.", "在任意项目里启动 Copilot CLI。")
        if form == "user"
        else _TRUST,
    )


def _hook(form: Form, greets: bool) -> dict[str, Any]:
    """The client denies a call if its hook exits with anything but 0. So this one never does, whatever is missing."""
    words = hook_words("copilot", form)
    warning = json.dumps({"type": "progress", "message": MISSING if form in PORTABLE else _BROKEN})
    sh, powershell = (f"echo '{warning}'", f"'{warning}'") if greets else ("true", "")
    quoted = " ".join("'" + word.replace("'", "''") + "'" for word in words)
    return {
        "type": "command",
        "command": f"{shlex.join(words)} || {sh}",
        "powershell": f"try {{ & {quoted} }} catch {{ {powershell} }}; exit 0",
        "timeoutSec": TIMEOUT_SECONDS,
    }


def _server(form: Form) -> Iterator[Entry]:
    """Where there is a `.mcp.json`, the client reads no other. So a project has one entry for it and Claude Code."""
    if form == "user":
        yield Server(home() / "mcp-config.json", _KEYS, server("copilot", form))
    else:
        yield from claude.shared_server(form, ".github/mcp.json")


def home() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")


def obstacles(project: Path) -> Iterator[Text]:
    paths = (project / _LOCAL, project / _SHARED, home() / "settings.json", home() / "config.json")
    yield from claude.obstacles_in(*paths, declined="disabledMcpServers")
    if not (_is_trusted(project) or (home() / _HOOKS).exists()):
        yield Text(
            f"Copilot CLI skips the hooks of a folder that you have not trusted. {_TRUST.en}",
            f"Copilot CLI 会跳过你没有信任的文件夹里的钩子。{_TRUST.zh}",
        )


def _is_trusted(project: Path) -> bool:
    if "true" in map(os.environ.get, ("COPILOT_ALLOW_ALL", "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS")):
        return True
    config = peek(home() / "config.json")
    folders = items_of(config.get("trustedFolders") or config.get("trusted_folders"))
    return any(project.resolve().is_relative_to(Path(str(folder)).resolve()) for folder in folders)
