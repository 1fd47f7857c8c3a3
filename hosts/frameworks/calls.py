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
    """A call that the model asked for, as `Guard.check` takes it."""

    id: str  # As the model gave it.
    name: str  # The tool's or the action's.
    arguments: Any = field(default=None, converter=decoded)  # A mapping, or one in JSON.
    # The id of the model's message, where a framework may present the same call again. It is then judged only once.
    message: str = field(default="", kw_only=True)
    # Those of the `tool_call` event, for a tool that the adapter knows itself.
    fields: Fields | None = field(default=None, kw_only=True)


class Kind:
    """What a tool does. Each field names the tool's argument that holds it."""

    __slots__ = ()


@frozen
class Shell(Kind):
    """Declares a tool that runs a command. It passes only by showing the exit status 0.

    The status is a field `exit_code` or `returncode` of the result or of its LangChain artifact. Else it is the text's
    first or last line, such as `Exit code: 1`; if these differ, the failure counts. With no status, the call is neither
    a pass nor a failure. A 0 that the command line itself echoes does not count. But if a tool returns only a program's
    output, a status that this program prints cannot be told from the tool's.
    """

    command: str = "command"  # The argument with the command, as a line or a list of words.
    cwd: str = "cwd"  # The argument with the folder that it runs in.


@frozen
class Read(Kind):
    """Declares a tool that reads a file."""

    path: str = "path"  # The argument with the file's path.


@frozen
class Search(Kind):
    """Declares a tool that searches, and changes nothing."""

    query: str = "query"  # The argument with what is searched for.


@frozen
class Write(Kind):
    """Declares a tool that makes or replaces a file."""

    path: str = "path"  # The argument with the file's path.
    content: str = "content"  # The argument with its text.


@frozen
class Edit(Kind):
    """Declares a tool that replaces a part of a file."""

    path: str = "path"  # The argument with the file's path.
    new: str = "new"  # The argument with the new text.
    old: str = "old"  # The argument with the text that it replaces.


@frozen
class Delete(Kind):
    """Declares a tool that deletes a file."""

    path: str = "path"  # The argument with the file's path.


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
