"""Reads recordings and stores, and measures each session in which the agent changed something."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from attrs import Factory, define

from batonpass.analysis.checks.model import Outcome, Run
from batonpass.analysis.checks.results import read_results
from batonpass.analysis.failures import READ_CHARS
from batonpass.analysis.paths import Place
from batonpass.analysis.shell import Command, classify
from batonpass.engine.errors import InputError, StoreError
from batonpass.engine.pipeline import Decided
from batonpass.engine.text import clip
from batonpass.engine.workspace import NOMINAL_ROOT
from batonpass.formats.wire import Source
from batonpass.harness.recordings import Event, NotARun, Recording, files_under, open_runs
from batonpass.harness.recordings.reader import Events, moment_of
from batonpass.hosts.clients.common import string
from batonpass.machines import events
from batonpass.machines.session.calls import Checked
from batonpass.runtime.home import PathName
from batonpass.stores.reading import names_a_store, view_of

LONGEST_CALL_SECONDS = 600  # A longer gap was more likely a wait for the user.


@define
class MeasuredBatch:
    calls: int = 0
    wrong_attempts: int = 0
    changes: bool = False


@define
class Measured:
    """One session, without its subagents. It is told what happened, in order."""

    stretches: list[MeasuredBatch] = Factory(lambda: [MeasuredBatch()])
    edits: int = 0
    failures: int = 0  # Of calls that are no check.
    contexts: list[list[tuple[int, int]]] = Factory(lambda: [[]])  # The readings in each: calls so far, and tokens.
    tokens: int = 0  # The context's size, summed over the calls.
    gaps: list[float] = Factory(list)  # Seconds from one call to the next in a turn.
    calls: int = 0
    _untested: bool = False
    _last_call_at: float = 0

    @property
    def batches(self) -> list[MeasuredBatch]:
        """Calls after the last pass belong to its batch, unless they change something."""
        *closed, rest = self.stretches
        if rest.changes or not closed:
            return self.stretches
        return [*closed[:-1], MeasuredBatch(closed[-1].calls + rest.calls, closed[-1].wrong_attempts, True)]

    def call(self, at: float, *, changes: bool) -> None:
        batch = self.stretches[-1]
        self.calls, batch.calls, self.edits = self.calls + 1, batch.calls + 1, self.edits + changes
        batch.changes, self._untested = batch.changes or changes, self._untested or changes
        self.tokens += self.contexts[-1][-1][1] if self.contexts[-1] else 0
        if self._last_call_at and 0 <= at - self._last_call_at <= LONGEST_CALL_SECONDS:
            self.gaps.append(at - self._last_call_at)
        self._last_call_at = at

    def result(self, checks: Iterable[Run], *, ok: bool) -> None:
        outcomes = {run.outcome for run in checks}
        self.failures += not (ok or outcomes)
        if self._untested and outcomes & {Outcome.FAILED, Outcome.PASSED}:
            self._untested = False
            if Outcome.FAILED in outcomes:
                self.stretches[-1].wrong_attempts += 1
            else:
                self.stretches.append(MeasuredBatch())

    def usage(self, tokens: int) -> None:
        if tokens > 0:
            self.contexts[-1].append((self.calls, tokens))

    def compaction(self) -> None:
        self.contexts.append([])

    def message(self) -> None:
        self._last_call_at = 0


def measure(paths: Iterable[PathName], progress: Callable[[int, int], object]) -> tuple[list[Measured], list[str]]:
    """The sessions, and what could not be read in folders. A path that was named and cannot be read is an error."""
    problems: list[str] = []
    found: dict[object, Measured] = {}
    sources = _sources(paths, problems)
    for done, (source, named) in enumerate(sources, 1):
        try:
            for origin, session in _in_store(source) if named and names_a_store(source) else _in_file(source, problems):
                if session.edits and session.calls > found.get(origin, Measured()).calls:
                    found[origin] = session  # Of a session and its copies or forks, the longest.
        except (InputError, StoreError) as error:
            if named:
                raise InputError(str(error) if names_a_store(source) else f"{source}: {error}") from error
            if not (isinstance(error, NotARun) and source.endswith(".json")):  # Agents keep settings beside runs.
                problems.append(f"{source}: {error}")
        progress(done, len(sources))
    return list(found.values()), problems


def _sources(paths: Iterable[PathName], problems: list[str]) -> list[tuple[str, bool]]:
    """Each once, and whether it was asked for by name."""
    sources: dict[str, tuple[str, bool]] = {}
    for path in (os.fspath(each) for each in paths):
        for each in files_under(Path(path)) if os.path.isdir(path) else [path]:
            if isinstance(each, OSError):
                problems.append(f"{each.filename}: {each.strerror or each}")
            else:
                sources.setdefault(os.path.realpath(each), (os.fspath(each), each is path))
    return list(sources.values())


def _in_file(path: str, problems: list[str]) -> Iterator[tuple[object, Measured]]:
    with closing(open_runs(Path(path))) as runs:
        for run in runs:
            sessions, reader = _sessions_of(run), run.reader
            if run.faults:  # Half a session would count as a short one.
                problems.append(f"{run.name}: {run.faults[0]}")
                continue
            origin = (reader.workspace, run.starts, reader.origin) if reader.workspace and run.starts else run.name
            yield from (((origin, name), session) for name, session in sessions.items())


def _sessions_of(run: Recording) -> dict[str, Measured]:
    """A client's file is one session, even where its id changes."""
    sessions: dict[str, Measured] = defaultdict(Measured)
    commands: dict[tuple[str, str], Command | None] = {}
    for line, event in run.events:
        if event.get("agent"):
            continue
        name = string(event, "session") if isinstance(run.reader, Events) else ""
        session, call, place = sessions[name], (name, string(event, "call")), Place(run.reader.root or NOMINAL_ROOT)
        match event.get("type"):
            case "tool_call":
                command = commands[call] = _command(event, place)
                writes = command and any(not path.startswith(place.temp) for path in (*command.writes, *command.bulk))
                at = moment_of(event.get("at"))
                changes = bool(writes) or event.get("kind") in ("write", "edit", "delete")
                session.call(at.timestamp() if at else 0, changes=changes)
            case "tool_result" if not (event.get("refused") or event.get("interrupted")):
                ok, output, command = bool(event.get("ok")), string(event, "output"), commands.pop(call, None)
                status = (0 if event.get("status_known", True) else None) if ok else 1
                session.result(read_results(command, status, clip(output, READ_CHARS), place) if command else (), ok=ok)
            case "usage" if isinstance(tokens := event.get("context_tokens"), int | float):
                session.usage(round(tokens))
            case "usage":
                run.note_fault(line, "context_tokens must be a number")
            case "session_start" if event.get("source") == Source.COMPACT:
                session.compaction()
            case "user_message":
                session.message()
    return sessions


def _command(call: Event, place: Place) -> Command | None:
    with suppress(InputError):  # It is too large to be read.
        return classify(string(call, "command"), place) if call.get("kind") == "shell" else None
    return None


def _in_store(store: str) -> Iterator[tuple[object, Measured]]:
    sessions: dict[object, Measured] = defaultdict(Measured)
    with view_of(store) as view:
        for scope in view.scopes:
            with view.dump(scope) as dump:
                for entry in dump.entries:
                    _take(entry.body.load(Decided), sessions[scope, entry.session])
    yield from sessions.items()


def _take(decided: Decided, session: Measured) -> None:
    match None if decided.envelope.agent else decided.envelope.event:
        case events.Call() as call:
            session.call(decided.envelope.at, changes=call.changes)
        case events.Result(ok=ok, interrupted=False):
            checked = (seen.answer for seen in decided.facts if isinstance(seen.answer, Checked))
            session.result((run for each in checked for run in each.runs), ok=ok)
        case events.Usage() as usage:
            session.usage(usage.tokens)
        case events.SessionStart(source=Source.COMPACT):
            session.compaction()
        case events.UserMessage():
            session.message()
