"""A tool call in any framework: what it does, and how to read its output and exit status."""

import ast
import json
import re
import shlex
from collections.abc import Mapping
from typing import Any

import attrs
from attrs import field, frozen

from batonpass.engine.errors import InputError
from batonpass.hosts.clients.common import Fields, decoded, mapping, other, text_of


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


_STATUS_NAMES = ("exit_code", "returncode", "exitCode", "return_code", "exit_status")
_STATUS_WORDS = r"exit(?:ed)?(?: with)?[ _]?(?:code|status)|return[ _]?code"
_STATUS_LINE = re.compile(
    rf"\W*(?:process |command (?:(?:failed|succeeded) with )?)?(?:{_STATUS_WORDS})\W*?(-?\d+)\W*", re.I
)
_PRINTS_A_STATUS = re.compile(rf"\b(?:echo|print)[^;&|]{{0,200}}?(?:{_STATUS_WORDS})", re.I)
_CUT_SHORT = "\n[Output was truncated due to size limits]"  # deepagents puts it after its status line.
_REPR = re.compile(r"\w+\(\w+=|\{'")
# How OpenAI's sandbox begins the answer about a command.
SANDBOX_HEAD = re.compile(
    r"Chunk ID: \w+\nWall time: .*\n"
    r"(?:Process exited with code (?P<status>-?\d+)\n)?(?:Process running with session ID (?P<process>\d+)\n)?"
)


def output_text(output: object) -> str:
    record = decoded(output)
    if streams := [_part(record, name) for name in ("output", "stdout", "stderr") if _part(record, name)]:
        return "\n".join(each.decode(errors="replace") if isinstance(each, bytes) else str(each) for each in streams)
    return _whole_text(output)


def exit_code(output: object, command: str = "") -> int | None:
    """A field of the output. Failing that, what its text states, unless that is a 0 that the command printed."""
    if stated := status_fields(output):
        return _worst(stated)
    text = _whole_text(output)
    if head := SANDBOX_HEAD.match(text):
        return int(head["status"]) if head["status"] else None
    record = _record_in(text)
    if stated := status_fields(record):
        printed = False
    else:
        body = output_text(output).strip().removesuffix(_CUT_SHORT)
        ends = (body.rpartition("\n")[2], body.partition("\n")[0])
        stated = [int(line[1]) for end in ends if (line := _STATUS_LINE.fullmatch(end[:200]))]
        printed = any(_part(each, stream) for each in (output, record) for stream in ("stdout", "stderr"))
    status = _worst(stated)
    if status == 0 and (echoes := len(_PRINTS_A_STATUS.findall(command))):
        printed |= echoes >= len(re.findall(_STATUS_WORDS, text, re.I))
    return None if status == 0 and printed else status


def status_fields(record: object) -> list[object]:
    if isinstance(record, Mapping):
        return [record[name] for name in _STATUS_NAMES if name in record]
    return [getattr(record, name) for name in _STATUS_NAMES if hasattr(record, name)]


def _worst(stated: list[object]) -> int | None:
    return max((each for each in stated if type(each) is int), key=bool, default=None)


def _record_in(text: str) -> object:
    """Frameworks turn what a tool returns into JSON, or else into its `repr`."""
    if not _REPR.match(text):
        return decoded(text)
    try:
        tree = ast.parse(text, mode="eval").body
        if isinstance(tree, ast.Call):
            return {each.arg: each.value.value for each in tree.keywords if isinstance(each.value, ast.Constant)}
        return ast.literal_eval(tree)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None


def _whole_text(output: object) -> str:
    try:
        return text_of(output)
    except (TypeError, ValueError):
        return str(output)


def _part(record: object, name: str) -> object:
    return record.get(name) if isinstance(record, Mapping) else getattr(record, name, None)
