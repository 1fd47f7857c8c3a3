"""What the clients share: lenient readers of their JSON, the fields of a call, and how a call ended."""

import json
import re
from collections.abc import Mapping
from typing import Any

from attrs import frozen

from batonpass.engine.decoding import load_json
from batonpass.engine.errors import InputError

Json = Mapping[str, Any]
Fields = dict[str, Any]
Action = tuple[str, dict[str, Any]]

SERVER = "batonpass"
# A hook adds this argument to an action, so that the MCP server knows who is calling.
CALLER = "_caller"


def mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def string(record: Mapping[str, Any], *keys: str) -> str:
    """The first of the keys that holds any text."""
    return next((value for key in keys if isinstance(value := record.get(key), str) and value), "")


def count(record: Mapping[str, Any], key: str) -> int:
    value = record.get(key)
    return value if type(value) is int and value > 0 else 0


def other(tool: str, arguments: object) -> Fields:
    given = arguments if isinstance(arguments, Mapping) else {"input": arguments} if arguments else {}
    return {"kind": "other", "name": tool, "input": dict(given)}


WAIT = other("wait", {})  # A look at a command that is still running.


def shell(command: str, cwd: str = "") -> Fields:
    return {"kind": "shell", "command": command} | ({"cwd": cwd} if cwd else {})


def edit(path: str, old: str, new: str) -> Fields:
    return {"kind": "edit", "path": path, "new": new} | ({"old": old} if old else {})


def patch_command(patch: str) -> str:
    """The shell command that does what an `apply_patch` tool does."""
    end = "EOF"
    while end in patch:
        end += "_END"
    return f"apply_patch <<'{end}'\n{patch.strip()}\n{end}"


def search(pattern: str, place: str) -> Fields:
    return {"kind": "search", "query": f"{pattern} {place}".strip()}


def action_after(prefix: str, tool: str, arguments: object) -> Action | None:
    if not tool.startswith(prefix):
        return None
    return tool.removeprefix(prefix), {key: value for key, value in mapping(arguments).items() if key != CALLER}


def opening(*tags: str) -> re.Pattern[str]:
    """Matches a text that opens with one of the XML tags."""
    return re.compile(rf"\s*<(?:{'|'.join(tags)})[\s>]")


def text_of(content: object) -> str:
    """Reads a string, a list of content blocks, or an MCP result."""
    match content:
        case None:
            return ""
        case str():
            return content
        case list():
            return "\n".join(map(text_of, content))
        case {"text": inner} | {"content": inner}:
            return text_of(inner)
        case Mapping() if content.get("type") in ("image", "audio", "document"):
            return ""
    return json.dumps(content, ensure_ascii=False)


def decoded(value: object) -> object:
    """The value, or what it holds if it is JSON in a string."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except ValueError:
        return value


def items_of(value: object) -> list[Any]:
    """Empty unless it is a list."""
    return value if isinstance(value, list) else []


@frozen
class Outcome:
    ok: bool
    output: str = ""
    exit_code: int | None = None
    unfinished: bool = False  # Interrupted: neither evidence nor a failure.
    refused: bool = False  # It never ran. Only a recording reports such a call.
    status_known: bool = True

    def fields(self) -> Fields:
        """Those of the `tool_result` event."""
        fields: Fields = {"ok": self.ok, "output": self.output}
        if self.exit_code is not None:
            fields["exit_code"] = self.exit_code
        if self.unfinished:
            fields["interrupted"] = True
        if self.refused:
            fields["refused"] = True
        if not self.status_known:
            fields["status_known"] = False
        return fields


def exited(code: int, output: str) -> Outcome:
    return Outcome(code == 0, output, code)


def unfinished(output: str) -> Outcome:
    return Outcome(False, output, unfinished=True)


def unknown(output: str = "") -> Outcome:
    """It ran, or still runs, and nothing says how it ended."""
    return Outcome(False, output, status_known=False)


def refused(output: str) -> Outcome:
    return Outcome(False, output, refused=True)


def exit_code_of(value: object) -> int | None:
    """Also when a table on the way has made "1" or 1.0 of it."""
    whole = re.fullmatch(r"(-?\d{1,10})(?:\.0+)?", str(value)) if isinstance(value, int | float | str) else None
    return int(whole[1]) if whole else None


def objects_in(value: object) -> list[Json]:
    return [row for row in value if isinstance(row, Mapping)] if isinstance(value, list) else []


def unpacked(value: object) -> Json:
    """An object, also when it is given as JSON in a string."""
    try:
        return mapping(load_json(value, "") if isinstance(value, str) else value)
    except InputError:
        return {}


def content_text(content: object) -> str:
    """The text in a string or in content blocks. Any other value is given as JSON."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(content_text, content)))
    if isinstance(content, Mapping) and ("text" in content or "type" in content):
        return content_text(content.get("text"))
    return content if isinstance(content, str) else "" if content is None else json.dumps(content, ensure_ascii=False)
