"""What the readers share. Each turns its format's records into events as `batonpass feed` takes them.

A recording adds two fields to a `tool_result`: `approved`, if a person allowed the call at the host's prompt,
and `refused`, if the call never ran.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, ClassVar

from cattrs.errors import BaseValidationError

from batonpass.analysis.paths import is_outside
from batonpass.engine.codec import converter
from batonpass.engine.text import clip
from batonpass.formats import wire
from batonpass.formats.recorded import LIVE, Site
from batonpass.hosts.clients.common import Fields, Outcome, mapping, string

Event = dict[str, Any]
Row = Mapping[str, Any]

MAX_SKIPPED_TYPES = 50
_YEARS = range(1971, 3000)


class Reader:
    """The state of reading one run."""

    format: ClassVar[str]
    tools: ClassVar[Mapping[str, str]] = {}  # The classes of the format's own tools.
    row_is_a_run: ClassVar[bool] = False
    # A benchmark's runs all name the same folder, but each has a container of its own.
    shares_workspace: ClassVar[bool] = False
    marks_failures: ClassVar[bool] = False  # So a command that is not marked has passed, even without an exit code.
    knows_every_call: ClassVar[bool] = False  # It reads or skips each one, so its records need no search for more.

    def __init__(self) -> None:
        self.root = ""
        self.site = Site()
        self.session = "run"
        self.agent = ""
        self.at = ""
        self.skipped: Counter[str] = Counter()
        self.skipped_calls = False
        self._commands: set[str] = set()

    @staticmethod
    def recognises(row: Row) -> bool:
        raise NotImplementedError

    @property
    def workspace(self) -> str:
        """Runs for which this is the same, and not empty, worked in one folder."""
        return self.root if self.shares_workspace else ""

    @property
    def origin(self) -> str:
        """Of two runs that start at one moment with this the same, one is a copy or a fork of the other."""
        return f"{self.session} {self.agent}"

    def read(self, row: Row) -> Iterator[Event]:
        raise NotImplementedError

    def finish(self) -> Iterator[Event]:
        return iter(())

    def event(self, type: str, /, **fields: Any) -> Event:
        return {"type": type, "session": self.session, "agent": self.agent, "at": self.at, **fields}

    def said(self, text: str) -> Iterator[Event]:
        if text.strip():
            yield self.event("agent_message", text=text)

    def heard(self, text: str, *, human: bool = True) -> Iterator[Event]:
        if text.strip():
            # What a subagent is told comes from the agent that started it.
            yield self.event("user_message", text=text, origin="human" if human and not self.agent else "host")

    def used(self, tokens: int | None, window: int | None = None) -> Iterator[Event]:
        if tokens:
            yield self.event("usage", context_tokens=tokens, window=window)

    def called(self, call: str, fields: Fields) -> Event:
        if fields["kind"] == "shell":
            self._commands.add(call)
        return self.event("tool_call", call=call, **fields)

    def returned(self, call: str, outcome: Outcome) -> Event:
        """A command that shows neither an exit code nor a failure has not passed."""
        unknown = call in self._commands and outcome.ok and outcome.exit_code is None and not self.marks_failures
        self._commands.discard(call)
        return self.event("tool_result", call=call, **outcome.fields()) | ({"status_known": False} if unknown else {})

    def compacted(self) -> Iterator[Event]:
        yield self.event("compact")
        yield self.event("session_start", source="compact")

    def see_root(self, folder: str) -> None:
        """The first absolute folder that a run names is its workspace."""
        folder = folder.replace("\\", "/")
        if not self.root and is_outside(folder):
            self.root = folder.rstrip("/") or "/"

    def see_time(self, value: object) -> None:
        """A record without a usable time keeps that of the one before."""
        if moment := moment_of(value):
            self.at = moment.isoformat()

    def skip(self, kind: object, record: object) -> None:
        self.skipped_calls = self.skipped_calls or may_be_call(record)
        name = clip(kind, 60) if isinstance(kind, str) and kind else "(no type)"
        self.skipped[name if name in self.skipped or len(self.skipped) < MAX_SKIPPED_TYPES else "(others)"] += 1


def moment_of(value: object) -> datetime | None:
    """From ISO 8601, where no zone means UTC, or from seconds since 1970."""
    moment = None
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, str):
            moment = datetime.fromisoformat(value.upper())
        elif isinstance(value, int | float):
            moment = datetime.fromtimestamp(value, UTC)
    if moment is None or moment.year not in _YEARS:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


_EVENT_TYPES = (*wire.IN_SESSION, *wire.IN_WORKSPACE)


class Events(Reader):
    """Events as `batonpass feed` takes them. One of the first may name the `workspace`, and an engine adds `live`."""

    format = "events"
    shares_workspace = True
    knows_every_call = True

    @staticmethod
    def recognises(row: Row) -> bool:
        return row.get("type") in _EVENT_TYPES

    def read(self, row: Row) -> Iterator[Event]:
        if not self.root and (site := mapping(row.get(LIVE)).get("site")):
            with suppress(BaseValidationError):  # The replay names the line.
                self.site = converter.structure(site, Site)
        if "workspace" in row:
            self.see_root(string(row, "workspace"))
        self.session, self.agent = string(row, "session"), string(row, "agent")
        kind = row.get("type")
        # What names a session is meant as an event, so a misspelt type is an error and not another tool's record.
        if kind in _EVENT_TYPES or "session" in row or not isinstance(kind, str):
            yield dict(row)
        else:
            self.skip(kind, row)


_CALL = re.compile(r"(?i)(?:custom_|mcp_)?(?:tool|function)[_-]?(?:use|calls?|result|response)(?:_output)?|tool")
_RESULT_KEYS = ("tool_call_id", "returncode")
_LIKE_A_CALL = re.compile(r"(?i)tool[_.-]?(?!s)|call|(?<![a-z])(?:action|exec|command|shell)|(?-i:Action|Observation)")
_ARGUMENT_KEYS = {"action", "args", "arguments", "cmd", "command", "observation", "tool_name"}


def holds_calls(record: object) -> bool:
    """Whether it has a call or a result in a usual shape, at any depth. This tells missed calls from a mere chat."""
    return any(
        any(_CALL.fullmatch(kind) for kind in _kinds(part))
        or any(value and key != "tool" and _CALL.fullmatch(str(key)) for key, value in part.items())
        or any(part.get(key) is not None for key in _RESULT_KEYS)
        for part in _objects(record)
    )


def may_be_call(record: object) -> bool:
    """For a record of an unknown type, less is enough."""
    return holds_calls(record) or any(
        part.keys() & _ARGUMENT_KEYS or any(map(_LIKE_A_CALL.search, _kinds(part))) for part in _objects(record)
    )


def _kinds(part: Mapping[str, Any]) -> list[str]:
    return [kind for key in ("type", "kind", "role") if isinstance(kind := part.get(key), str)]


def _objects(record: object) -> Iterator[Mapping[str, Any]]:
    waiting = [record]
    while waiting:
        if isinstance(value := waiting.pop(), Mapping):
            yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
