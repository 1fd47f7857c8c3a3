"""The keywords of `Session`'s methods, for a type checker. A test holds them to the events in `formats.wire`."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

from batonpass.formats import wire

Source = Literal["new", "resume", "compact", "clear", "fork"] | wire.Source
Origin = Literal["human", "host"] | wire.Origin


class Common(TypedDict, total=False):
    session: str
    at: str
    id: str
    agent: str


class UserMessage(Common, total=False):
    asked: str
    picked: str


class ToolResult(Common, total=False):
    status_known: bool


class ToolCall(Common, total=False):
    cwd: str
    tool: str
    arguments: Any


class Shell(ToolCall):
    command: str


class Read(ToolCall):
    path: str


class Search(ToolCall):
    query: str


class Write(ToolCall):
    path: str
    content: str


class Edit(ToolCall):
    path: str
    new: str
    old: NotRequired[str | None]
    lines: NotRequired[Sequence[int]]


class Delete(ToolCall):
    path: str


class Other(ToolCall):
    name: str
    input: NotRequired[Any]
