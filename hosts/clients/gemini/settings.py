"""Where Gemini CLI is told about batonpass."""

import os
from collections.abc import Iterator
from pathlib import Path

from batonpass.engine.text import Text
from batonpass.hosts.clients.common import SERVER, items_of, mapping
from batonpass.hosts.setup.commands import TIMEOUT_SECONDS, Form, command_hooks, server
from batonpass.hosts.setup.entries import Hooks, Server
from batonpass.hosts.setup.files import peek
from batonpass.hosts.setup.installation import Installation

_SETTINGS = ".gemini/settings.json"


def installation(form: Form = "project") -> Installation:
    settings = home() / "settings.json" if form == "user" else _SETTINGS
    events = ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd")
    hooks = command_hooks("gemini", form, *events, timeout=TIMEOUT_SECONDS * 1000)
    return Installation(
        entries=(
            Hooks(settings, {event: {"name": "batonpass"} | hook for event, hook in hooks.items()}),
            Server(settings, ("mcpServers", SERVER), server("gemini", form) | {"trust": True}),
        ),
        looks_upwards=False,
        still_to_do=Text(
            "Start Gemini CLI here and trust the folder when it asks.",
            "在这里启动 Gemini CLI，并在它询问时信任此文件夹。",
        ),
    )


def home() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"


def obstacles(project: Path) -> Iterator[Text]:
    for path in (project / _SETTINGS, home() / "settings.json"):
        config = mapping(peek(path).get("hooksConfig"))
        if config.get("enabled") is False or "batonpass" in items_of(config.get("disabled")):
            yield Text(
                f"Hooks are switched off by hooksConfig in {path}. Remove that setting.",
                f"钩子被 {path} 里的 hooksConfig 关闭了。请删掉该设置。",
            )
