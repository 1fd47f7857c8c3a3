"""Where Codex is told about batonpass."""

import os
from collections.abc import Iterator
from pathlib import Path

from batonpass.engine.text import Text
from batonpass.hosts import host_named
from batonpass.hosts.clients.command import codex_files
from batonpass.hosts.clients.common import SERVER, mapping
from batonpass.hosts.setup.commands import (
    PORTABLE,
    TIMEOUT_SECONDS,
    Form,
    command_hooks,
    mcp_hook,
    portable_powershell,
    server,
)
from batonpass.hosts.setup.entries import Entry, Hooks, Line, Server, own_files
from batonpass.hosts.setup.files import peek
from batonpass.hosts.setup.installation import Installation, Plugin, forms_for

_REVIEW = Text(
    "Start Codex here, trust the folder, type /hooks and trust each batonpass hook.",
    "在这里启动 Codex，信任此文件夹，输入 /hooks 并逐个信任 batonpass 的钩子。",
)
# Codex skips an `mcp_tool` hook that names a field which the event lacks, so these are the ones it always has.
_RESULT = ("hook_event_name", "session_id", "transcript_path", "cwd", "tool_name", "tool_use_id", "tool_response")
# Codex hides most variables from MCP servers, and ours must find the same store as the hooks.
_VARIABLES = ["BATONPASS_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"]
# Codex begins without a server that takes over a second. `required` would lock the user out if ours broke.
_WAIT = "mcp_optional_startup_grace_ms = 60000  # So that batonpass's tools are there from the first step."


def installation(form: Form = "project") -> Installation:
    folder = home() if form == "user" else Path(".codex")
    hooks = command_hooks("codex", form, "SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "PreCompact")
    hooks |= command_hooks("codex", form, "Interrupt", "SessionEnd", timeout=3)  # The most it grants.
    for event in hooks if form in PORTABLE else ():
        hooks[event]["commandWindows"] = portable_powershell("codex", form, greets=event == "SessionStart")
    hooks |= {"PostToolUse": mcp_hook(*_RESULT)}
    options = {"env_vars": _VARIABLES, "default_tools_approval_mode": "approve", "startup_timeout_sec": TIMEOUT_SECONDS}
    program, skills = server("codex", form) | options, Path.home() / ".agents" if form == "user" else ".agents"
    entries: list[Entry]
    if form == "plugin":
        entries = [Hooks("hooks/hooks.json", hooks), Server(".mcp.json", ("mcpServers", SERVER), program)]
    else:
        config = folder / "config.toml"
        entries = [
            Hooks(folder / "hooks.json", hooks),
            Server(config, ("mcp_servers", SERVER), program),
            Line(config, _WAIT),
        ]
    return Installation(
        entries=(*entries, *own_files("" if form == "plugin" else skills, codex_files())),
        plugin=_PLUGIN if form == "plugin" else None,
        first_words="$batonpass:marathon" if form == "plugin" else "$marathon",
        still_to_do=Text(
            f"{_REVIEW.en} Until then Codex skips them without a word.", f"{_REVIEW.zh}在此之前 Codex 会默默跳过它们。"
        ),
    )


def _plugins() -> list[str]:
    """The full names of ours that are switched on."""
    plugins = mapping(peek(home() / "config.toml").get("plugins"))
    return [
        name for name in plugins if name.startswith(f"{SERVER}@") and mapping(plugins[name]).get("enabled") is not False
    ]


_PLUGIN = Plugin(
    manifest=".codex-plugin/plugin.json",
    fields={"mcpServers": "./.mcp.json", "skills": "./skills/"},
    listing={
        ".agents/plugins/marketplace.json": {
            "name": SERVER,
            "plugins": [{"name": SERVER, "source": {"source": "local", "path": "./plugins/codex"}}],
        }
    },
    add=("codex plugin marketplace add {market}", "codex plugin add batonpass@batonpass"),
    remove=("codex plugin remove batonpass@batonpass", "codex plugin marketplace remove batonpass"),
    is_enabled=lambda _: bool(_plugins()),
)


def home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def obstacles(project: Path) -> Iterator[Text]:
    path = home() / "config.toml"
    config = peek(path)
    if mapping(config.get("features")).get("hooks") is False:
        yield Text(
            f"Hooks are switched off. Remove hooks = false from [features] in {path}.",
            f"钩子已被关闭。请从 {path} 的 [features] 里删掉 hooks = false。",
        )
    reviews = mapping(mapping(config.get("hooks")).get("state"))
    trusted = [
        key
        for key, review in reviews.items()
        if "trusted_hash" in mapping(review) and mapping(review).get("enabled") is not False
    ]
    sources = [
        source
        for form in forms_for(host_named("codex"), project)
        for source in (_plugins() if form == "plugin" else [str(project / installation(form).hooks_file)])
    ]
    # One route that runs is enough.
    if not any(sum(key.startswith(source) for key in trusted) >= len(installation().hooks) for source in sources):
        yield Text(
            f"Codex skips hooks that you have not reviewed. {_REVIEW.en}",
            f"Codex 会跳过你没有审核过的钩子。{_REVIEW.zh}",
        )
