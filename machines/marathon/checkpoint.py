"""Writes the archive, after reading back whatever was changed in it from outside."""

import posixpath
from itertools import count

from batonpass.engine.documents import Contents, Found
from batonpass.engine.errors import InputError
from batonpass.engine.text import md5
from batonpass.engine.values import evolve
from batonpass.formats.archive import Archive, archive_name, parse_archive, render_archive
from batonpass.formats.contract import Contract
from batonpass.machines.coupling import MarathonState
from batonpass.machines.marathon import messages
from batonpass.machines.marathon.card import located
from batonpass.machines.marathon.state import Marathon
from batonpass.machines.turn import Turn

_STATUS = {
    MarathonState.PAUSED: "paused",
    MarathonState.ASKING: "paused",
    MarathonState.HANDED_OFF: "handed_off",
    MarathonState.STOPPED: "stopped",
}


def read_archive(found: Found, path: str, known_finished: int = 0) -> Archive:
    if found.error:
        raise InputError(found.error)
    return parse_archive(found.text, path, known_finished)


def free_path(archive: Archive, turn: Turn) -> str:
    """The goal's file name, with a suffix if that would replace another marathon's work."""
    for suffix in count(1):
        name = archive_name(archive.contract.goal, suffix if suffix > 1 else 0)
        path = posixpath.normpath(f"{turn.book.archive_folder}/{name}")
        found = turn.facts[Contents(path)] or Found()
        if not (found.digest or found.error or turn.published(path)) or _is_spent_twin(found, path, archive):
            break
    return path


def _is_spent_twin(found: Found, path: str, archive: Archive) -> bool:
    try:
        other = read_archive(found, path)
    except InputError:
        return False
    return (other.contract.goal, other.line, other.finished) == (archive.contract.goal, archive.line, 0)


def save(marathon: Marathon, _: object, turn: Turn) -> Marathon:
    path = marathon.path
    found = turn.facts[Contents(path)] or Found()
    if (found.digest or found.error) and not found.ours and found.digest != marathon.read_back:
        try:
            theirs = read_archive(found, path, marathon.archive.finished)
            marathon = evolve(_merged(marathon, theirs, turn), read_back=found.digest)
        except InputError as error:
            if turn.first_time(str(error)):
                turn.notify(messages.UNREADABLE.of(error=error))
            return marathon
    status, time = _STATUS.get(marathon.state, "in_progress"), f"{turn.clock:%Y-%m-%d %H:%M}"
    text = render_archive(evolve(marathon.archive, status=status, time=time), turn.language)
    if md5(text.encode()) != found.digest:
        turn.publish(path, text, read_back=found.digest)
    return marathon


def _merged(marathon: Marathon, theirs: Archive, turn: Turn) -> Marathon:
    """An edit never undoes a finished batch, and a document cannot approve anything."""
    ours, last = marathon.archive, turn.published(marathon.path)
    written = parse_archive(last, marathon.path) if last else ours
    merged = with_progress_of(evolve(ours, extra=theirs.extra), theirs)
    if theirs.contract != written.contract:
        batches = ours.contract.batches[: ours.finished] + theirs.contract.batches[ours.finished :]
        merged = evolve(merged, contract=located(evolve(theirs.contract, batches=batches), turn))
    merged = evolve(merged, finished=min(merged.finished, len(merged.contract.batches)))
    if marathon.confirmed and (merged.finished > ours.finished or _asks_less(merged.contract, ours.contract, turn)):
        turn.notify(messages.EDITED.of(path=marathon.path))
        return evolve(marathon, archive=merged, confirmed=False, approved_risks=())
    return evolve(marathon, archive=merged)


def with_progress_of(archive: Archive, other: Archive) -> Archive:
    artifacts = tuple(dict.fromkeys(archive.artifacts + other.artifacts))
    evidence = max(archive.evidence, other.evidence, key=len)
    return evolve(archive, finished=max(archive.finished, other.finished), artifacts=artifacts, evidence=evidence)


def _asks_less(new: Contract, old: Contract, turn: Turn) -> bool:
    return (
        not all(turn.place.within(old.scope or (".",), path) for path in new.scope or (".",))
        or not set(old.constraints) <= set(new.constraints)
        or not set(old.acceptance) <= set(new.acceptance)
        or [batch.check for batch in new.batches] != [batch.check for batch in old.batches]
        or (new.goal, new.high_risk, new.limits) != (old.goal, old.high_risk, old.limits)
    )
