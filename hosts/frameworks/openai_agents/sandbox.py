"""A `SandboxAgent`'s folder and tools in the engine's terms."""

import posixpath
import re
from collections.abc import Mapping
from typing import Any

from agents import Agent
from attrs import frozen

from batonpass.hosts.clients.common import Fields, decoded, mapping, search, shell, string


@frozen
class Mount:
    """The sandbox's root, which stands for the workspace's. Both are empty if paths need no translating."""

    theirs: str = ""
    ours: str = ""
    cwd: str = "."  # As the engine knows it.

    def inward(self, value: Any) -> Any:
        """What the agent wrote, with the workspace's paths."""
        match value:
            case str():
                return _moved(value, self.theirs, self.ours)
            case Mapping():
                return {key: self.inward(item) for key, item in value.items()}
            case list():
                return [self.inward(item) for item in value]
        return value

    def outward(self, text: str) -> str:
        return _moved(text, self.ours, self.theirs)


def mount_of(agent: Agent[Any], workspace: str) -> Mount:
    """Only the copy that the SDK prepares for a run knows its sandbox."""
    for capability in getattr(agent, "capabilities", ()):
        if capability.session:
            root = posixpath.normpath(capability.session.state.manifest.root)
            cwd = str(capability.workspace_scope.cwd or ".")
            if f"{root}/".startswith(f"{workspace}/"):
                return Mount(cwd=posixpath.join(root, cwd))
            return Mount(root, workspace, cwd)
    return Mount()


def call_fields(tool: str, arguments: object, mount: Mount) -> Fields | None:
    given = mount.inward(mapping(decoded(arguments)))
    match tool:
        case "exec_command" if command := string(given, "cmd"):
            return shell(command, posixpath.join(mount.cwd, string(given, "workdir").strip() or "."))
        case "write_stdin":
            # What is typed may reach a shell.
            typed = string(given, "chars")
            return shell(typed, mount.cwd) if typed.strip() else search("process", str(given.get("session_id")))
        case "view_image" if path := string(given, "path"):
            return {"kind": "read", "path": path, "cwd": mount.cwd}
    return None


def _moved(text: str, old: str, new: str) -> str:
    return re.sub(rf"(?<![\w./-]){re.escape(old)}(?![\w.-])", lambda _: new, text) if old else text
