"""An application's tool calls, in the engine's terms."""

import json
import shlex
from collections.abc import Mapping
from typing import Any

import attrs
from attrs import field, frozen

from batonpass.engine.errors import InputError
from batonpass.hosts.clients.common import Fields, mapping, other
from batonpass.hosts.output import decoded


@frozen
class ToolCall:
    """A call that the model asked for. `arguments` is a mapping, or one in JSON."""

    id: str
    name: str
    arguments: Any = field(default=None, converter=decoded)
    # The id of the model's message, where a framework may present the same call again. It is then judged only once.
    message: str = field(default="", kw_only=True)
    # Those of the `tool_call` event, for a tool that the adapter knows itself.
    fields: Fields | None = field(default=None, kw_only=True)


class Kind:
    """What a tool does. Each field names the tool's argument that holds it."""

    __slots__ = ()


@frozen
class Shell(Kind):
    """Runs a command, given as a line or as a list of words."""

    command: str = "command"
    cwd: str = "cwd"


@frozen
class Read(Kind):
    path: str = "path"


@frozen
class Search(Kind):
    query: str = "query"


@frozen
class Write(Kind):
    path: str = "path"
    content: str = "content"


@frozen
class Edit(Kind):
    path: str = "path"
    new: str = "new"
    old: str = "old"


@frozen
class Delete(Kind):
    path: str = "path"


def event_fields(call: ToolCall, kind: Kind | None) -> Fields:
    known = call.fields or other(call.name, call.arguments)
    if kind is None or known["kind"] != "other":
        return known
    names: dict[str, str] = attrs.asdict(kind)  # type: ignore[arg-type]
    given = mapping(call.arguments)
    found = {part: _as_text(part, given[name]) for part, name in names.items() if given.get(name) is not None}
    subject = next(iter(names))
    if not found.get(subject):
        # To pass it as an unknown call would let a misspelt declaration switch the gates off.
        raise InputError(f'the argument "{names[subject]}" is missing or empty')
    blanks = {part: "" for part in ("content", "new") if part in names}
    return {"kind": type(kind).__name__.lower()} | blanks | found


def _as_text(part: str, value: object) -> str:
    if part == "command" and isinstance(value, list):
        return shlex.join(map(str, value))
    return json.dumps(value, default=str) if isinstance(value, list | Mapping) else str(value)
