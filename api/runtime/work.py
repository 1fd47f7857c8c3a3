"""Gathers what was done on each line, for `batonpass report` and `status --watch`. It changes nothing."""

from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from functools import partial
from math import inf
from typing import Any, TypeVar
from urllib.parse import unquote

from batonpass.analysis.checks.model import Outcome, Run
from batonpass.analysis.secrets import excerpt, mask_data
from batonpass.engine.documents import Document, document_key
from batonpass.engine.errors import InputError
from batonpass.engine.events import Envelope
from batonpass.engine.facts import Fact, Facts, Need
from batonpass.engine.records import Records, key
from batonpass.engine.store import Snapshot
from batonpass.engine.values import evolve, frozen
from batonpass.formats.package import Package, parse_package
from batonpass.formats.wire import Cause
from batonpass.machines.coupling import (
    MARATHON_AT_WORK,
    MARATHON_RECORDS,
    HandoffState,
    MarathonState,
    SupervisionSettings,
)
from batonpass.machines.handoff.package import path_of
from batonpass.machines.handoff.state import Handoff, HandoffSettings
from batonpass.machines.marathon import logbook, sizes, survey
from batonpass.machines.marathon.logbook import Logbook
from batonpass.machines.marathon.state import LOGBOOK_RECORDS, Marathon
from batonpass.machines.records import DialogueState, Ending, Line, Notice, Session, own_key
from batonpass.machines.session.actions import Status
from batonpass.machines.session.calls import is_under_way
from batonpass.machines.supervision.state import RECORDS as RESTARTS
from batonpass.machines.supervision.state import Supervision
from batonpass.machines.turn import Turn
from batonpass.runtime.assembly import Assembly
from batonpass.runtime.stints import Stints, Wait, read_stints

T = TypeVar("T")

LATEST_CHECKS = 3
MAX_WORDS = 2_000
_TOLD = (Outcome.PASSED, Outcome.FAILED)


class Standing(StrEnum):
    PLANNING = "planning"
    UNCONFIRMED = "unconfirmed"
    WORKING = "working"
    LEFT = "left"  # Its session has ended, or turned to other work.
    MOVING = "moving"  # A baton waits.
    LIMITED = "limited"  # It waits out a usage limit.
    RESTARTING = "restarting"
    SAVED = "saved"  # For a session that the user has to start.
    WAITING = "waiting"  # For an answer.
    PAUSED = "paused"
    STALLED = "stalled"
    OUT_OF_BUDGET = "out of budget"
    FAILED = "failed"
    TERMINATED = "terminated"
    DONE = "done"


@frozen
class LineWork:
    line: str
    standing: Standing
    is_marathon: bool
    book: Logbook  # For other work than a marathon, what the journal and the package tell.
    last_at: float = 0
    due: float = 0  # Of its baton, or its restart.
    patience: float = 0  # For how many seconds it may be silent.
    questions: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()  # Questions aside.
    last_words: str = ""
    checks: tuple[Run, ...] = ()  # The latest, in the open batch.
    package: Package | None = None
    waits: tuple[Wait, ...] = ()
    summary: str = ""  # As it was told at the end, where no logbook was kept.


@frozen
class Work:
    lines: tuple[LineWork, ...]  # The most recently active first.
    questions: tuple[str, ...]  # Of sessions without a line.
    notices: tuple[Notice, ...]  # The whole inbox.


def gather(parts: Assembly, brief: bool) -> Work:
    context = parts.context
    sessions = context.read(lambda records: [session for _, session in records.scan("session/", Session)])
    known = context.read(_sessions_by_line)
    stints = {} if brief else read_stints(context.store.journal(context.scope), known)
    lines = []
    for name in dict.fromkeys((*known, *stints)):
        stint = stints.get(name) or Stints()
        if found := _ask(parts, name, partial(_line, stint, brief)):
            lines.append(found if found.is_marathon else _with_written_files(found, stint, parts))
    free = (session for session in sessions if not (session.line or session.ended))
    work = Work(
        tuple(sorted(lines, key=lambda each: -each.last_at)),
        tuple(question.text for session in free for question in session.dialogue.unanswered),
        context.read(lambda records: tuple(notice for _, notice in records.scan("inbox/", Notice))),
    )
    return mask_data(work)


def _sessions_by_line(records: Records) -> dict[str, set[str]]:
    """A finished line's own record goes when its session turns to something else."""
    found = {line.name: {line.holder} for _, line in records.scan("line/", Line)}
    for record_key, book in records.scan(key(LOGBOOK_RECORDS, ""), Logbook):
        found.setdefault(unquote(record_key.partition("/")[2]), set()).update(book.sessions)
    return found


def _ask(parts: Assembly, line: str, question: Callable[[Turn], T]) -> T:
    """As a decision on that line would ask it, with the facts that it needs. Nothing is committed."""
    context, facts = parts.context, dict[Fact[Any], Any]()

    def attempt(snapshot: Snapshot) -> tuple[None, T]:
        turn = Turn(parts.book, Envelope(Status(), 0), Records(snapshot), Facts(facts))
        turn.session = Session("", line=line)
        return None, question(turn)

    while True:
        try:
            return context.store.transact(context.scope, attempt)
        except Need as need:
            facts.update({fact: fact.fetch(context) for fact in need.facts})


def _line(stints: Stints, brief: bool, turn: Turn) -> LineWork | None:
    name, records = turn.session.line, turn.records
    line = turn.line or Line(name, finished=True)
    marathon = records.get(key(MARATHON_RECORDS, name), Marathon) or Marathon()
    handoff = records.get(key("handoff", name), Handoff) or Handoff()
    book, package = logbook.of_line(name, records), None
    over = marathon.state in (MarathonState.DONE, MarathonState.STOPPED)
    # Other work may have taken the name of a marathon that has ended.
    reused = over and (not line.finished or stints.packaged_at > (book.ended if book else inf))
    is_marathon = marathon.state is not MarathonState.IDLE and not reused
    if not is_marathon:
        package = handoff.package or _last_package(turn)
        book = Logbook(excerpt(line.goal or (package.goal if package else ""), logbook.MAX_CHARS))
    elif not marathon.path and marathon.state is not MarathonState.DONE:
        book = Logbook(marathon.contract.goal or line.goal, batches=logbook.batches_of(marathon, Logbook()))
    elif not (over and book and book.ended):
        book = (logbook.in_brief if brief or over else logbook.as_it_stands)(marathon, turn)
    if line.finished and not (book.goal or line.ending or marathon.state is MarathonState.DONE):
        return None  # It was called off before it began, or pruned.
    if not book.began:  # No logbook was kept from its start.
        names = tuple(filter(None, dict.fromkeys((*stints.sessions, *book.sessions, line.holder))))
        book = evolve(book, began=stints.began, sessions=names, seconds=0, tokens=stints.tokens if stints.began else 0)
    holder = turn.session_named(line.holder or "".join(book.sessions[-1:]))
    notices = [notice for _, notice in turn.notices_of(name)]
    asked = [] if holder.line != name else [question.text for question in holder.dialogue.unanswered]
    asked += (notice.text for notice in notices if notice.topic.startswith("question"))
    questions = tuple(dict.fromkeys(mask_data(asked)))
    restart = (records.get(key(RESTARTS, holder.id), Supervision) if holder.line == name else None) or Supervision()
    standing = _standing(line, marathon if is_marathon else Marathon(), handoff, holder, bool(questions))
    if restart.due and not line.finished:
        standing = Standing.LIMITED if restart.cause is Cause.USAGE_LIMIT else Standing.RESTARTING
    in_call = is_under_way(records, holder.id, holder.last_at, turn.policy)
    minutes = turn.policy.of(SupervisionSettings).silent_minutes
    return LineWork(
        name,
        standing,
        is_marathon,
        book,
        book.ended or (line.finished and stints.last_at) or holder.last_at,
        handoff.baton.due if handoff.baton and handoff.state is HandoffState.NOTIFIED else restart.due,
        max(minutes, turn.policy.of(HandoffSettings).call_minutes if in_call else 0) * 60,
        questions,
        tuple(notice for notice in notices if not notice.topic.startswith("question")),
        excerpt((holder.line == name and records.get(own_key(holder.id, "last-words"), str)) or "", MAX_WORDS),
        tuple(seen.run for seen in marathon.evidence.seen if seen.fresh and seen.run.outcome in _TOLD)[-LATEST_CHECKS:],
        package,
        tuple(wait for wait in stints.waits if book.began <= wait.began < (book.ended or inf)),
        stints.summary if is_marathon and over and not book.ended else "",
    )


_STOPPED_SHORT = {
    Ending.STALLED: Standing.STALLED,
    Ending.OUT_OF_BUDGET: Standing.OUT_OF_BUDGET,
    Ending.FAILED: Standing.FAILED,
}


def _standing(line: Line, marathon: Marathon, handoff: Handoff, holder: Session, asks: bool) -> Standing:
    state, there = marathon.state, bool(line.holder) and not holder.ended
    if line.finished:
        return Standing.TERMINATED if state is MarathonState.STOPPED else Standing.DONE
    if line.ending in _STOPPED_SHORT:
        return _STOPPED_SHORT[line.ending]
    if line.baton_waits or handoff.baton:
        return Standing.MOVING
    if state is MarathonState.HANDED_OFF or (state is MarathonState.IDLE and handoff.state is HandoffState.FROZEN):
        return Standing.SAVED
    if state is MarathonState.PLANNED or (state is MarathonState.RESUMING and not marathon.confirmed):
        return Standing.UNCONFIRMED if there else Standing.LEFT
    # A client's own prompt holds the agent without a stop.
    held = holder.dialogue.state in (DialogueState.AWAITING_YES, DialogueState.AWAITING_ANSWER)
    if asks and (held or line.ending or state is MarathonState.ASKING):
        return Standing.WAITING
    if state in (MarathonState.PAUSED, MarathonState.ASKING) or (line.ending and state not in MARATHON_AT_WORK):
        return Standing.PAUSED
    if not there:
        return Standing.LEFT
    return Standing.PLANNING if state is MarathonState.EXPLORING else Standing.WORKING


def _last_package(turn: Turn) -> Package | None:
    """A chain that has ended has only the document left."""
    path = path_of(turn.session.line, turn)
    document = turn.records.get(document_key(path), Document)
    with suppress(InputError):
        return parse_package(document.text, path, turn.session.line) if document and document.text else None
    return None


def _with_written_files(work: LineWork, stints: Stints, parts: Assembly) -> LineWork:
    """No survey was taken, so these are the files that calls named, against the earliest commit that is known."""
    if not stints.sessions:
        return work
    workspace, commit = parts.context.workspace, stints.commit
    written = _ask(
        parts, work.line, lambda turn: [p for p in sorted(stints.written) if not survey.is_document(p, turn)]
    )
    paths, changed = written[: logbook.MAX_FILES], (commit and workspace.changes(commit, {})) or {}
    counted = sizes.count(workspace, commit, dict.fromkeys(path for path in paths if path in changed), {})
    known = {file.path: file for file in counted}
    files = tuple(known.get(path) or sizes.FileChange(path) for path in paths)
    return evolve(work, book=evolve(work.book, files=files, more_files=len(written) - len(paths), commit=commit))
