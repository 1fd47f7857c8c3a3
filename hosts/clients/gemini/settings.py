"""Where Gemini CLI is told about batonpass."""

import os
from collections.abc import Iterator
from pathlib import Path

from batonpass.engine.text import Text
from batonpass.hosts.clients.command import gemini_files
from batonpass.hosts.clients.common import SERVER, items_of, mapping
from batonpass.hosts.setup.commands import (
    PORTABLE,
    TIMEOUT_SECONDS,
    Form,
    command_hooks,
    for_both_shells,
    portable_powershell,
    server,
)
from batonpass.hosts.setup.entries import Hooks, Server, own_files
from batonpass.hosts.setup.files import peek
from batonpass.hosts.setup.installation import Installation, Plugin

_SETTINGS = ".gemini/settings.json"
_MANIFEST = "gemini-extension.json"
_TRUST = Text(
    "Start Gemini CLI here and trust the folder when it asks.", "在这里启动 Gemini CLI，并在它询问时信任此文件夹。"
)
_ALLOW = Text(
    "An extension cannot allow its own tools, so when it first asks, allow all of batonpass's for good.",
    "扩展不能自行放行自己的工具，所以它第一次询问时，请永久允许 batonpass 的全部工具。",
)


def installation(form: Form = "project") -> Installation:
    events = ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "Notification", "AfterAgent", "SessionEnd")
    hooks = command_hooks("gemini", form, *events, timeout=TIMEOUT_SECONDS * 1000)
    for event, hook in hooks.items() if form in PORTABLE else ():
        powershell = portable_powershell("gemini", form, greets=event == "SessionStart")
        hook["command"] = for_both_shells(hook["command"], powershell)
    named, keys = {event: {"name": "batonpass"} | hook for event, hook in hooks.items()}, ("mcpServers", SERVER)
    if form == "plugin":
        return Installation(
            entries=(
                Hooks("hooks/hooks.json", named),
                Server(_MANIFEST, keys, server("gemini", form)),
                *own_files("", gemini_files()),
            ),
            plugin=Plugin(
                manifest=_MANIFEST,
                add=("gemini extensions install {folder}",),
                remove=("gemini extensions uninstall batonpass",),
                is_enabled=_has_extension,
            ),
            still_to_do=Text(f"{_TRUST.en} {_ALLOW.en}", _TRUST.zh + _ALLOW.zh),
        )
    folder = home() if form == "user" else Path(".gemini")
    return Installation(
        entries=(
            Hooks(folder / "settings.json", named),
            Server(folder / "settings.json", keys, server("gemini", form) | {"trust": True}),
            *own_files(folder, gemini_files()),
        ),
        looks_upwards=False,
        still_to_do=_TRUST,
    )


def _has_extension(project: Path) -> bool:
    """The last rule that covers the folder decides. One that begins with "!" switches it off."""
    extensions = home() / "extensions"
    rules = items_of(mapping(peek(extensions / "extension-enablement.json").get(SERVER)).get("overrides"))
    here = f"/{project.as_posix().strip('/')}/"
    covering = [rule for rule in map(str, rules) if _covers(rule.removeprefix("!"), here)]
    return (extensions / SERVER).is_dir() and not (covering and covering[-1].startswith("!"))


def _covers(rule: str, folder: str) -> bool:
    return folder.startswith(rule[:-1]) if rule.endswith("*") else folder == rule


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
