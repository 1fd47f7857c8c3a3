"""The file tools of deepagents, whose paths start at a `/` that its backend defines."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import Any

from batonpass.hosts.clients.common import Fields, edit, search, shell, string

# The arguments of the actions that hold paths, at any depth.
_PATH_ARGUMENTS = ("scope", "paths", "deliverable", "artifacts", "domains", "refs")


def call_fields(backend: Any, tool: str, arguments: Mapping[str, Any]) -> Fields | None:
    given = string(arguments, "file_path")
    path = given and _real_path(backend, given)
    match tool:
        case "execute" if command := string(arguments, "command"):
            return shell(command, _folder(getattr(backend, "default", backend)))
        case "read_file" if path:
            return {"kind": "read", "path": path}
        case "write_file" if path:
            return {"kind": "write", "path": path, "content": string(arguments, "content")}
        case "edit_file" if path:
            return edit(path, string(arguments, "old_string"), string(arguments, "new_string"))
        case "delete" if path:
            return {"kind": "delete", "path": path}
        case "ls" | "glob" | "grep" | "read_file" | "write_file" | "edit_file" | "delete" | "execute":
            return search(tool, str(dict(arguments)))  # No file of the user's changes.
    return None


def action_arguments(backend: Any, value: Any, workspace: str, is_path: bool = False) -> Any:
    """The agent spells a plan's paths as it does for its tools."""
    match value:
        case Mapping():
            return {
                key: action_arguments(backend, item, workspace, key in _PATH_ARGUMENTS) for key, item in value.items()
            }
        case list():
            return [action_arguments(backend, item, workspace, is_path) for item in value]
        case str() if is_path and value.startswith("/"):
            # Its shell shows it real paths too.
            real = value if f"{value}/".startswith(f"{workspace}/") and _folder(backend) else _real_path(backend, value)
            inside = f"{real}/".startswith(f"{workspace}/")
            return (real.removeprefix(workspace).lstrip("/") or ".") if inside else real or value
    return value


def _real_path(backend: Any, path: str) -> str:
    """Empty for a file that the agent keeps for itself, in the graph's state or store."""
    path = posixpath.normpath("/" + path.replace("\\", "/").lstrip("/"))
    has_files = any(map(_has_files, _leaves(backend)))
    while hasattr(backend, "sorted_routes"):
        routes = ((prefix.rstrip("/"), inner) for prefix, inner in backend.sorted_routes)
        prefix, backend = next((each for each in routes if f"{path}/".startswith(f"{each[0]}/")), ("", backend.default))
        path = path.removeprefix(prefix) or "/"
        has_files |= bool(prefix)
    if getattr(backend, "virtual_mode", False):
        return posixpath.normpath(_folder(backend) + path)
    if _has_files(backend):
        return path
    return "" if has_files else path.lstrip("/") or "."  # With no other files, these are the workspace.


def _leaves(backend: Any) -> Iterator[Any]:
    if hasattr(backend, "sorted_routes"):
        for inner in (backend.default, *backend.routes.values()):
            yield from _leaves(inner)
    else:
        yield backend


def _has_files(backend: Any) -> bool:
    return hasattr(backend, "virtual_mode") or hasattr(backend, "execute")


def _folder(backend: Any) -> str:
    return str(backend.cwd.as_posix()) if hasattr(backend, "virtual_mode") else ""
