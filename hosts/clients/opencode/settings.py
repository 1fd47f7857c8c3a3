"""Where opencode is told about batonpass: one plugin, which also brings the MCP server and the command."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from batonpass.engine.errors import InputError
from batonpass.engine.text import Text
from batonpass.hosts.clients import command
from batonpass.hosts.clients.common import mapping
from batonpass.hosts.setup.commands import MISSING, TIMEOUT_SECONDS, Form, hook_words, server
from batonpass.hosts.setup.entries import MARK, OwnFile
from batonpass.hosts.setup.files import load
from batonpass.hosts.setup.installation import Installation

_PLUGIN = "plugins/batonpass.js"
_FOR_PLUGINS = {".gitignore", "bun.lock", "node_modules", "package-lock.json", "package.json"}
_LIBRARY = "@opencode-ai/plugin"
_GATES = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "Interrupt", "PreCompact", "SessionEnd")
_RESULTS = ("PostToolUse", "PostToolUseFailure")
_BROKEN = "batonpass's hook failed, so nothing is checked. Run `batonpass doctor`."


def installation(form: Form = "project") -> Installation:
    file = home() / _PLUGIN if form == "user" else f".opencode/{_PLUGIN}"
    plugin = OwnFile(file, _plugin(form), hooks=(*_GATES, *_RESULTS), portable=form == "team")
    return Installation(
        entries=() if form == "plugin" else (plugin,),
        unused_folder=_unused_folder,
        still_to_do=Text("Start opencode here.", "在这里启动 opencode。"),
    )


def _unused_folder(project: Path) -> Path | None:
    """The client installs its library there by itself. Users add their own packages to the same `package.json`."""
    folder = project / ".opencode"
    with contextlib.suppress(OSError, InputError):
        names, package = {path.name for path in folder.iterdir()}, load(folder / "package.json")
        asked_for = {*package, *mapping(package.get("dependencies"))}
        if names and names <= _FOR_PLUGINS and asked_for <= {"dependencies", _LIBRARY}:
            return folder
    return None


def _plugin(form: Form) -> str:
    program = server("opencode", form)
    settings = {
        "hook": hook_words("opencode", form),
        "server": [program["command"], *program["args"]],
        "seconds": TIMEOUT_SECONDS,
        "marathon": {"description": command.DESCRIPTION, "template": command.prompt("$ARGUMENTS")},
        "missing": MISSING if form == "team" else _BROKEN,
    }
    code = Path(__file__).with_name("plugin.js").read_text(encoding="utf-8")
    return f"// {MARK}\n" + code.replace("{/* settings */}", json.dumps(settings))


def home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"


def obstacles(_project: Path) -> Iterator[Text]:
    if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
        yield Text("OPENCODE_PURE switches plugins off. Unset it.", "OPENCODE_PURE 关闭了插件。请取消这个环境变量。")
