"""Where PROGRESS files are, and which of them rules."""

import posixpath
import re
from datetime import datetime, timedelta

from batonpass.analysis.paths import safe_name
from batonpass.engine.documents import Found
from batonpass.engine.errors import InputError
from batonpass.engine.patterns import regex
from batonpass.engine.values import frozen
from batonpass.formats.progress import Progress, parse_progress
from batonpass.machines.facts import Documents
from batonpass.machines.reset.state import Note, ResetSettings
from batonpass.machines.turn import Turn

MAX_ID_CHARS = 60
_NAME = regex(r"(.+)-PROGRESS(?:-\d+)?\.md")


@frozen
class Saved:
    note: Note
    progress: Progress
    ours: bool


@frozen
class ProgressFiles:
    """The PROGRESS files that some names match."""

    paths: tuple[str, ...]
    readable: tuple[Saved, ...]  # The newest is last.
    errors: tuple[str, ...]


def as_id(name: str) -> str:
    """One file name, with nothing that a glob would read as a pattern."""
    return re.sub(r"[][*?]", "_", safe_name(name, MAX_ID_CHARS)) if name.strip() else ""


def progress_files(change: str, task: str, turn: Turn) -> ProgressFiles:
    """A name that is left out matches any."""
    found = (
        turn.facts[Documents(_folder("changes", turn), f"{change or '*'}/progress/{task or '*'}-PROGRESS*.md")] or {}
    )
    readable, errors = [], []
    for path in sorted(found, key=lambda path: path.removesuffix(".md")):
        name = _NAME.fullmatch(posixpath.basename(path))
        try:
            readable += [_read(path, name[1], found[path])] if name and task in ("", name[1]) else []
        except InputError as error:
            errors.append(str(error))
    # Names tell the time but not the day, so they decide only where a timestamp is missing.
    if all(saved.progress.timestamp for saved in readable):
        readable.sort(key=lambda saved: _written_at(saved.progress, turn))
    return ProgressFiles(tuple(found), tuple(readable), tuple(errors))


def free_path(change: str, task: str, taken: tuple[str, ...], turn: Turn) -> str:
    stem = posixpath.join(_folder("changes", turn), change, "progress", f"{task}-PROGRESS")
    path, moment = f"{stem}.md", turn.clock
    # The store also knows a file that is not written yet, or could not be.
    while path in taken or (turn.published(path) is not None and (taken or not _archived(change, path, turn))):
        path, moment = f"{stem}-{moment:%H%M%S}.md", moment + timedelta(seconds=1)
    return path


def is_archived(note: Note, turn: Turn) -> bool:
    return not progress_files(note.change, note.task, turn).paths and _archived(note.change, note.path, turn)


def _archived(change: str, path: str, turn: Turn) -> bool:
    return bool(turn.facts[Documents(_folder("archive", turn), f"{change}*/progress/{posixpath.basename(path)}")])


def _folder(name: str, turn: Turn) -> str:
    return turn.place.locate(posixpath.join(turn.settings(ResetSettings).root, name))


def _read(path: str, task: str, found: Found) -> Saved:
    if found.error:
        raise InputError(found.error)
    progress = parse_progress(found.text, path)
    note = Note(path, path.split("/")[-3], task, progress.goal, progress.hypothesis, progress.next_action)
    return Saved(note, progress, found.ours)


def _written_at(progress: Progress, turn: Turn) -> datetime:
    moment = datetime.fromisoformat(progress.timestamp)
    return moment if moment.tzinfo else moment.replace(tzinfo=turn.clock.tzinfo)
