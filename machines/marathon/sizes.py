"""How many lines each changed file has gained and lost since the confirmation."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import StrEnum
from zlib import crc32

from batonpass.analysis.paths import Place
from batonpass.engine.codec import Record
from batonpass.engine.effects import Effect
from batonpass.engine.facts import Fact
from batonpass.engine.records import key
from batonpass.engine.values import frozen
from batonpass.engine.workspace import ABSENT, EffectContext, Workspace
from batonpass.machines.marathon import survey
from batonpass.machines.marathon.state import Marathon
from batonpass.machines.turn import Turn

MAX_FILE_BYTES = 1024 * 1024
MAX_KEPT_FILES = 2_000
MAX_KEPT_LINES = 200_000

Lines = Mapping[str, tuple[int, ...]]  # For each file, the checksums of its lines.


class How(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    DELETED = "deleted"


@frozen
class FileChange:
    path: str
    how: How = How.CHANGED
    lines: tuple[int, int] | None = None  # Added and removed. None if it is binary, too large, or its past unknown.
    before: str | None = None  # Its version at the confirmation; None if that was the commit's.


@frozen
class OldLines:
    files: dict[str, tuple[int, ...]]


@frozen
class KeepOldLines(Effect):
    """Of the scope's files whose text at the confirmation git does not have."""

    line: str
    scope: tuple[str, ...]

    def run(self, context: EffectContext) -> None:
        at_start = context.read(lambda records: survey.listing(records, self.line))
        place, files, room = Place(context.workspace.root, ""), {}, MAX_KEPT_LINES
        paths = [path for path in (at_start and at_start.files) or () if place.within(self.scope, path)]
        for path in paths[:MAX_KEPT_FILES]:
            if (lines := _lines(context.workspace, path)) is not None:
                if (room := room - len(lines)) < 0:
                    break
                files[path] = lines
        if files:
            context.keep({_key(self.line): Record(OldLines(files))})


@frozen
class Counted(Fact[tuple[FileChange, ...]]):
    answer = tuple[FileChange, ...]
    line: str
    paths: tuple[str, ...]

    def fetch(self, context: EffectContext) -> tuple[FileChange, ...] | None:
        at_start = context.read(lambda records: survey.listing(records, self.line))
        if at_start is None or at_start.files is None:
            return None
        before = {path: at_start.files.get(path) for path in self.paths}
        return tuple(count(context.workspace, at_start.commit, before, _kept(context, self.line)))


@frozen
class Recounted(Fact[tuple[FileChange, ...]]):
    """After a rollback: those of the files that still differ."""

    answer = tuple[FileChange, ...]
    line: str
    commit: str
    files: tuple[FileChange, ...]

    def fetch(self, context: EffectContext) -> tuple[FileChange, ...] | None:
        then = {file.path: file.before for file in self.files if file.before is not None}
        changed = survey.differences(context, survey.Survey(0, self.commit, then))
        before = {file.path: file.before for file in self.files if changed is None or file.path in changed}
        return tuple(count(context.workspace, self.commit, before, _kept(context, self.line)))


def keep_old_lines(marathon: Marathon, turn: Turn) -> None:
    at_start = survey.taken(turn)
    forget(turn)
    if turn.book.on_disk and at_start and at_start.files != {}:
        turn.perform(KeepOldLines(turn.session.line, marathon.scope))


def forget(turn: Turn) -> None:
    turn.records.delete(_key(turn.session.line))


def count(workspace: Workspace, commit: str, before: Mapping[str, str | None], kept: Lines) -> Iterator[FileChange]:
    """`before` has each path with what `FileChange.before` is to be."""
    clean = [path for path, version in before.items() if version is None]
    by_git = workspace.line_changes(commit, clean) if commit and clean else {}
    for path, version in before.items():
        if version is None and by_git is None:
            yield FileChange(path)
            continue
        in_commit = by_git is not None and path in by_git
        is_new = version == ABSENT or (version is None and not in_commit)
        how = How.DELETED if workspace.digest(path) == ABSENT else How.NEW if is_new else How.CHANGED
        if by_git and in_commit:
            yield FileChange(path, how, by_git[path])
        else:
            yield FileChange(path, how, _difference(() if is_new else kept.get(path), _lines(workspace, path)), version)


def _difference(old: tuple[int, ...] | None, new: tuple[int, ...] | None) -> tuple[int, int] | None:
    """A line that only moved does not count. That keeps it linear."""
    if old is None or new is None:
        return None
    return (Counter(new) - Counter(old)).total(), (Counter(old) - Counter(new)).total()


def _lines(workspace: Workspace, path: str) -> tuple[int, ...] | None:
    with suppress(OSError):
        data = workspace.read(path, MAX_FILE_BYTES) or b""
        if len(data) < MAX_FILE_BYTES and b"\0" not in data:
            return tuple(map(crc32, data.splitlines(keepends=True)))
    return None


def _kept(context: EffectContext, line: str) -> Lines:
    return (context.read(lambda records: records.get(_key(line), OldLines)) or OldLines({})).files


def _key(line: str) -> str:
    """Under the prefix that exports leave out."""
    return key("site/kept", "", line, "lines")
