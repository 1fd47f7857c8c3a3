"""One recorded run, read as it is replayed."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from batonpass.engine.errors import InputError
from batonpass.harness.recordings.reader import Event, Reader, holds_calls, moment_of
from batonpass.hosts.clients.common import string

Numbered = tuple[int | None, Any]  # A record's line, if it has one, and its value or `InputError`.

HEAD_EVENTS = 20
LOOKAHEAD_EVENTS = 100
MAX_FAULTS = 20
CONVERT = "Convert the run to ATIF or to batonpass events."


class Recording:
    """Its events can be taken once. What cannot be read is noted in `faults`, and the rest goes on.

    Each `tool_call` has the field `result`: its `tool_result`, or None if that does not follow soon.
    """

    def __init__(self, name: str, reader: Reader, records: Iterable[Numbered]) -> None:
        self.name = name
        self.reader = reader
        self.faults: list[str] = []
        self.calls_missed = False  # Known once its events are taken.
        rest = self._read(records)
        # The workspace and the time must be known before the replay starts.
        head = []
        for numbered in rest:
            head.append(numbered)
            if len(head) == HEAD_EVENTS or (reader.root and numbered[1].get("at")):
                break
        self.starts = next((at.timestamp() for _, event in head if (at := moment_of(event.get("at")))), None)
        self.events: Iterator[tuple[int | None, Event]] = _with_results(chain(head, rest))

    def note_fault(self, line: int | None, error: object) -> None:
        self.faults.append(f"line {line}: {error}" if line else str(error))
        if len(self.faults) == MAX_FAULTS:
            self.faults.append(f"not read any further, after {MAX_FAULTS} faults")

    def _read(self, records: Iterable[Numbered]) -> Iterator[tuple[int | None, Event]]:
        reader, line, has_calls = self.reader, None, False
        types: set[str] = set()
        for line, row in records:
            if len(self.faults) >= MAX_FAULTS:
                return
            if not isinstance(row, Mapping):
                self.note_fault(line, row if isinstance(row, InputError) else "a record must be a JSON object")
                continue
            for event in reader.read(row):
                types.add(string(event, "type"))
                yield line, event
            if not (has_calls or "tool_call" in types or reader.knows_every_call):
                has_calls = holds_calls(row)
        for event in reader.finish():
            types.add(string(event, "type"))
            yield line, event
        # A client's file may hold only bookkeeping of a new kind. In another, unknown records may be all the work.
        unexplained = bool(reader.skipped) and "agent_message" not in types and not reader.shares_workspace
        if not types & {"tool_call", "action"} and (has_calls or reader.skipped_calls or unexplained):
            self._note_missed_calls()

    def _note_missed_calls(self) -> None:
        self.calls_missed = True
        skipped = ", ".join(f"{kind} ({count})" for kind, count in self.reader.skipped.items())
        cause = f"these records were skipped: {skipped}" if skipped else "they are not where that format has them"
        self.faults.append(f"none of its tool calls could be read as {self.reader.format}: {cause}. {CONVERT}")


def _with_results(events: Iterable[tuple[int | None, Event]]) -> Iterator[tuple[int | None, Event]]:
    ahead: deque[tuple[int | None, Event]] = deque()
    for line, event in events:
        if event.get("type") == "tool_call":
            event["result"] = None
        elif event.get("type") == "tool_result":
            calls = (call for _, call in reversed(ahead) if _waits(call) and _is_same_call(call, event))
            next(calls, {})["result"] = event
        ahead.append((line, event))
        while ahead and (len(ahead) > LOOKAHEAD_EVENTS or not _waits(ahead[0][1])):
            yield ahead.popleft()
    yield from ahead


def _waits(event: Event) -> bool:
    return event.get("type") == "tool_call" and event["result"] is None


def _is_same_call(call: Event, result: Event) -> bool:
    return all(call.get(name) == result.get(name) for name in ("call", "session"))
