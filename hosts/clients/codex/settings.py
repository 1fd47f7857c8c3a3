"""Where Codex is told about batonpass."""

import os
from collections.abc import Iterator
from pathlib import Path

from batonpass.engine.text import Text
from batonpass.hosts.clients.common import SERVER, mapping
from batonpass.hosts.setup.commands import TIMEOUT_SECONDS, Form, command_hooks, mcp_hook, server
from batonpass.hosts.setup.entries import Hooks, Line, Server
from batonpass.hosts.setup.files import peek
from batonpass.hosts.setup.installation import Installation

_HOOKS = ".codex/hooks.json"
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
    hooks |= {"PostToolUse": mcp_hook(*_RESULT)}
    options = {"env_vars": _VARIABLES, "default_tools_approval_mode": "approve", "startup_timeout_sec": TIMEOUT_SECONDS}
    return Installation(
        entries=(
            Hooks(folder / "hooks.json", hooks),
            Server(folder / "config.toml", ("mcp_servers", SERVER), server("codex", form) | options),
            Line(folder / "config.toml", _WAIT),
        ),
        still_to_do=Text(
            f"{_REVIEW.en} Until then Codex skips them without a word.", f"{_REVIEW.zh}在此之前 Codex 会默默跳过它们。"
        ),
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
    ours = [mapping(review) for key, review in reviews.items() if key.startswith(str(project / _HOOKS))]
    if sum("trusted_hash" in review and review.get("enabled") is not False for review in ours) < len(
        installation().hooks
    ):
        yield Text(
            f"Codex skips hooks that you have not reviewed. {_REVIEW.en}",
            f"Codex 会跳过你没有审核过的钩子。{_REVIEW.zh}",
        )
