"""What a client's transcript says, in terms that fit every client.

Each client has one `Decoder`, from rows to entries. Hooks take the entries that a transcript has just gained, with
`new_entries`; `batonpass check` replays all of them. Each passes over the kinds that it has no use for.
"""

import json
import os
from collections.abc import Iterator, Mapping
from typing import ClassVar

from attrs import frozen

from batonpass.hosts.clients.common import Json, Outcome
from batonpass.hosts.clients.dialogs import Answers
from batonpass.hosts.clients.hook_events import Finished, Interrupted, PlanAnswered, Response
from batonpass.hosts.clients.tasks import Printed, Task

MAX_BYTES = 4 << 20
FIRST_LOOK_BYTES = 256 << 10


@frozen(kw_only=True)
class Position:
    """Where and when the entries after it happened. What it leaves out stays as it was."""

    row: str = ""  # The row's id. A resumed session may write its rows again.
    session: str = ""
    agent: str | None = None  # Empty for the main agent.
    time: object = None
    folder: str = ""
    project: str = ""  # Stands for the workspace where its folder is not named.
    history: bool = False  # The row is a copy of the conversation so far.


@frozen(kw_only=True)
class _Repeatable:
    """Clients write some things more than once. These flags say which copy counts."""

    live: bool = True  # For the hooks.
    replayed: bool = True


@frozen
class Reading(_Repeatable):
    tokens: int | None = None
    window: int | None = None
    response: Response | None = None


@frozen
class Said(_Repeatable):
    id: str
    text: str


@frozen
class Heard:
    text: str
    human: bool = True


@frozen
class Answered:
    """In the client's question dialog."""

    dialog: object  # The tool's input.
    answers: Answers


@frozen
class Called:
    id: str
    tool: str
    input: object
    in_folder: bool = False  # It runs in the latest `Position.folder`.


@frozen
class Result:
    """A call's end as the model was shown it. `Finished` is the same end as a hook would report it."""

    id: str
    outcome: Outcome
    approved: bool = False  # By a person, at the client's own prompt.


@frozen
class Backgrounded:
    """The call goes on as a task. Its end is a `Finished`, in a replay too."""

    id: str
    task: Task
    approved: bool = False


@frozen
class MayStop:
    """The agent stops here, unless `GoesOn` comes before `TurnOver`."""

    interrupted: bool = False


@frozen
class GoesOn:
    pass


@frozen
class TurnOver:
    background: bool = False  # Some of the agent's work is still running.


@frozen
class Compacted:
    announced: bool = True  # By a hook.


@frozen
class TimerFired:
    """The next prompt is a timer's."""


@frozen
class PlanMode:
    on: bool | None  # None if the row may be out of date.
    file: str = ""  # The one that the client lets the agent write then.


@frozen
class Proposed:
    """The client will show this plan in its dialog when the agent stops."""

    plan: str


@frozen
class ForkedFrom:
    session: str
    announced: bool = True  # A hook has said that it is a fork.


@frozen
class Unknown:
    kind: object
    row: Json


TranscriptEntry = (
    Position
    | Reading
    | Said
    | Heard
    | Answered
    | Called
    | Result
    | Finished
    | Backgrounded
    | Printed
    | MayStop
    | GoesOn
    | TurnOver
    | Interrupted
    | Compacted
    | TimerFired
    | PlanMode
    | Proposed
    | PlanAnswered
    | ForkedFrom
    | Unknown
)
Entries = Iterator[TranscriptEntry]


class Decoder:
    """Reads the rows of one transcript in order. A hook starts a new one in the middle of the file."""

    format: ClassVar[str]  # Its name in the reports of `check`.
    marks: ClassVar[tuple[bytes, ...]]  # A hook need not parse a row that has none of these.
    marks_failures: ClassVar[bool] = False  # So a command that is not marked has passed, even without an exit code.
    answers_plans: ClassVar[bool] = False  # The answer to a plan is known from here, and not from a hook.
    extra_tools: ClassVar[Mapping[str, str]] = {}  # The classes of tools that only transcripts name.

    @staticmethod
    def recognises(row: Json) -> bool:
        raise NotImplementedError

    def decode(self, row: Json) -> Entries:
        raise NotImplementedError

    def finish(self) -> Entries:
        yield TurnOver()


def new_entries(decoder: type[Decoder], path: str, offset: int | None) -> tuple[list[TranscriptEntry], int]:
    """The entries of the whole rows after `offset`, and where to go on. A missing transcript has none.

    The cost does not grow with the length of the file.
    """
    if not os.path.isfile(path):
        return [], offset or 0
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            known = offset if offset is not None and offset <= size else None
            start = max(size - FIRST_LOOK_BYTES, 0) if known is None else max(size - MAX_BYTES, known)
            file.seek(start)
            rows, end, _unfinished = file.read(size - start).rpartition(b"\n")
    except OSError:
        return [], offset or 0
    entries = list(_live_entries(decoder(), rows))
    if known is None:  # These rows may be old: nothing in them is happening now.
        entries = [each for each in entries if not isinstance(each, Interrupted | Proposed)]
        entries = [Compacted() if isinstance(each, Compacted) else each for each in entries]
    return entries, start + len(rows) + len(end)


def _live_entries(decoder: Decoder, rows: bytes) -> Entries:
    """Of a subagent's rows, and of a copy of the history, only the ends of calls count."""
    for line in rows.split(b"\n"):
        if not any(mark in line for mark in decoder.marks):
            continue
        try:
            row = json.loads(line)
            entries = list(decoder.decode(row)) if isinstance(row, dict) else []
        except (ValueError, RecursionError):  # Such as the end of a row whose start was skipped.
            continue
        if any(isinstance(each, Position) and (each.agent or each.history) for each in entries):
            yield from (each for each in entries if isinstance(each, Finished))
        else:
            yield from (each for each in entries if not isinstance(each, _Repeatable) or each.live)
