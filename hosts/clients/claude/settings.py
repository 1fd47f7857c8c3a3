"""Where Claude Code is told about batonpass."""

import math
import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from attrs import evolve

from batonpass.engine.text import Text
from batonpass.hosts.clients.command import claude_files
from batonpass.hosts.clients.common import SERVER, items_of, mapping, string
from batonpass.hosts.clients.hook_events import Timer
from batonpass.hosts.setup.commands import Form, command_hooks, server
from batonpass.hosts.setup.entries import ABOUT, MARK, Entry, Hooks, Item, OwnFile, Server, Value, own_files
from batonpass.hosts.setup.files import peek
from batonpass.hosts.setup.installation import Installation, Plugin
from batonpass.hosts.setup.status_line import status_line

_SHARED = ".claude/settings.json"
_LOCAL = ".claude/settings.local.json"  # The only one that it loads in a new worktree, or from a subfolder.
_BELOW_LOCAL = {
    "project": f"$CLAUDE_PROJECT_DIR/{_SHARED}",
    "user": "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json",
}
_GATES = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "PreCompact", "SessionEnd")
_RESULTS = ("PostToolUse", "PostToolUseFailure", "PostToolBatch")
_ALLOW = ("permissions", "allow"), "mcp__batonpass"
_APPROVALS = ("enabledMcpjsonServers", "disabledMcpjsonServers")
# A team commits .mcp.json, so its entry finds this machine's Python elsewhere: in a variable of the local settings, or,
# for the other clients that read it, in the nearest such file of this user's.
_PYTHON_FILE = ".batonpass/python-path"
_FIND_PYTHON = (
    "printenv BATONPASS_PYTHON || "
    f"(until test -O {_PYTHON_FILE}; do test . -ef .. && exit; cd -P .. || exit; done; tail -n 1 {_PYTHON_FILE})"
)


def installation(form: Form = "project") -> Installation:
    places: dict[Form, tuple[str | Path, str | Path]] = {
        "project": (_LOCAL, ".mcp.json"),
        "team": (_SHARED, ".mcp.json"),
        "user": (home() / "settings.json", Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")),
        "plugin": ("hooks/hooks.json", ".mcp.json"),
    }
    settings, servers = places[form]
    # Only commands: Copilot CLI reads these files too, and drops all its hooks if one is of another type.
    entries: list[Entry] = [Hooks(settings, command_hooks("claude", form, *_GATES, *_RESULTS))]
    program = server("claude", form)
    if by_variable := form == "project" and sys.platform != "win32":  # Windows has no `sh`.
        program = {"command": "sh", "args": ["-c", f'exec "$({_FIND_PYTHON})" {shlex.join(program["args"])}']}
        entries.append(Value(settings, ("env", "BATONPASS_PYTHON"), sys.executable))
    entries.append(Server(servers, ("mcpServers", SERVER), program, portable=by_variable))
    entries += own_files(home() if form == "user" else "" if form == "plugin" else ".claude", claude_files())
    if form != "plugin":
        entries.append(Item(settings, *_ALLOW))
    entries += status_line("claude", form, settings, **_BELOW_LOCAL)
    return Installation(
        entries=tuple(entries),
        former=(Hooks(_SHARED, {}), Item(_SHARED, *_ALLOW)) if form == "project" else (),
        traces=tuple(Item(_LOCAL, (key,), SERVER) for key in _APPROVALS if form == "project"),
        plugin=_PLUGIN if form == "plugin" else None,
        still_to_do=Text(
            "Start Claude Code here, trust the folder, and approve the MCP server “batonpass” when it asks.",
            "在这里启动 Claude Code，信任此文件夹，并在它询问时批准 MCP 服务器“batonpass”。",
        )
        if form in ("project", "team")
        else Text("Start Claude Code in any project.", "在任意项目里启动 Claude Code。"),
    )


def shared_server(form: Form, *others: str) -> Iterator[Entry]:
    """For a client that reads the project's `.mcp.json` too, or else one of these files."""
    entry = next(entry for entry in installation(form).entries if isinstance(entry, Server))
    yield evolve(entry, others=others)
    if form == "project" and entry.portable:
        yield OwnFile(_PYTHON_FILE, f"# {MARK}\n{sys.executable}\n")


def _has_plugin(project: Path) -> bool:
    """The nearest settings decide."""
    switches: dict[str, object] = {}
    for path in (home() / "settings.json", project / _SHARED, project / _LOCAL):
        switches |= mapping(peek(path).get("enabledPlugins"))
    return any(name.startswith(f"{SERVER}@") and on for name, on in switches.items())


_PLUGIN = Plugin(
    manifest=".claude-plugin/plugin.json",
    fields={"author": {"name": SERVER}},
    listing={
        ".claude-plugin/marketplace.json": {
            "name": SERVER,
            "owner": {"name": SERVER},
            "description": ABOUT,
            "plugins": [{"name": SERVER, "source": "./plugins/claude", "description": ABOUT}],
        }
    },
    add=("claude plugin marketplace add {market}", "claude plugin install batonpass@batonpass"),
    remove=("claude plugin uninstall batonpass@batonpass", "claude plugin marketplace remove batonpass"),
    is_enabled=_has_plugin,
)


def home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def obstacles(project: Path) -> Iterator[Text]:
    return obstacles_in(project / _LOCAL, project / _SHARED, home() / "settings.json")


def obstacles_in(*paths: Path, declined: str = "disabledMcpjsonServers") -> Iterator[Text]:
    """The nearest settings come first. `declined` is the setting that lists the servers not to start."""
    files = {path: peek(path) for path in paths}
    deciding = next((path for path, settings in files.items() if "disableAllHooks" in settings), None)
    if deciding and files[deciding]["disableAllHooks"]:
        yield Text(
            f"Hooks are switched off. Remove disableAllHooks from {deciding}.",
            f"钩子已被关闭。请从 {deciding} 里删掉 disableAllHooks。",
        )
    for path, settings in files.items():
        if "batonpass" in items_of(settings.get(declined)):
            yield Text(
                f"The MCP server was declined. Remove batonpass from {declined} in {path}.",
                f"MCP 服务器已被拒绝。请从 {path} 的 {declined} 里删掉 batonpass。",
            )


def saved_timers(folder: str, file: str = ".claude/scheduled_tasks.json") -> list[Timer]:
    """The file does not say when they are due."""
    tasks = items_of(peek(Path(folder, file)).get("tasks"))
    return [Timer(string(mapping(task), "prompt"), math.inf) for task in tasks]
