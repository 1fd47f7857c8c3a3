"""What a marathon's calls did to each path, with the old bytes, so that a batch can be rolled back.

Before a call, all that it names is listed. After it, each path that differs from that listing gets a `Touch`.
"""

import posixpath
from base64 import b64encode
from collections.abc import Callable, Iterable
from contextlib import suppress

from attrs import field

from batonpass.analysis import commands
from batonpass.analysis.paths import Place, is_cache, is_outside
from batonpass.analysis.shell.model import Hazard
from batonpass.engine.codec import Record
from batonpass.engine.effects import Effect, Keeping
from batonpass.engine.events import Event
from batonpass.engine.facts import Fact
from batonpass.engine.records import key
from batonpass.engine.text import md5
from batonpass.engine.values import evolve, frozen
from batonpass.engine.workspace import (
    ABSENT,
    FOLDER,
    NOTHING,
    UNREADABLE,
    EffectContext,
    PathEntry,
    Sight,
    Workspace,
    folders_above,
)
from batonpass.machines.events import Call
from batonpass.machines.marathon import survey
from batonpass.machines.marathon.state import Marathon
from batonpass.machines.turn import Turn

MAX_KEPT_BYTES = 8 * 1024 * 1024
MAX_KEPT_BYTES_PER_CALL = 64 * 1024 * 1024


@frozen
class Touch:
    path: str
    created: bool
    batch: int
    before: str  # The content of its entry: before that batch's first write,
    seen: str  # and when we last looked.
    shared: bool = False  # Somebody else has changed it since the marathon first did,
    disturbed: bool = False  # or since that batch did.
    head: str = ""  # The commit that HEAD was at, before that first write,
    repository: str = ""  # in this submodule or nested repository, if any.
    before_mode: int | None = None  # Format 1 kept no modes.
    seen_mode: int | None = None
    tied: tuple[str, ...] = ()  # It is restored only together with these paths, and with all that are tied to them.
    twins: tuple[str, ...] = ()  # Its other names, as hard links.
    theirs: str = ""  # The content that somebody else last left here.
    unlisted: bool = False  # A folder or glob whose files could not be listed.
    approved: bool = False  # The user said yes to the call that last changed it.
    staged: str = ""  # Its entry in git's index before that first write, if that was not HEAD's.
    moved_in: bool = False  # A move may have put something here that the marathon did not make.
    formatted: str = ""  # Outside the scope, only formatters have changed it since this commit.

    def is_as_before(self, entry: PathEntry) -> bool:
        return entry.content == self.before and self.before_mode in (None, entry.mode)

    def is_as_seen(self, entry: PathEntry) -> bool:
        return entry.content == self.seen and self.seen_mode in (None, entry.mode)


@frozen
class PendingWrite:
    """A call that has no result yet, and what its paths held before it."""

    batch: int
    head: str
    patterns: tuple[str, ...]
    sight: Sight
    touched: tuple[str, ...] = ()  # Those that the batch had changed already.
    approved: bool = False
    formats: dict[str, str] = field(factory=dict)  # What it may format outside the scope, each with its commit.

    def differences(self, workspace: Workspace) -> Sight | None:
        entries = self.sight.entries
        now = workspace.look(entries, [pattern for pattern in self.patterns if pattern not in self.sight.unlisted])
        if now is None:
            return None
        changed = {path: entry for path, entry in now.entries.items() if entry != entries.get(path, NOTHING)}
        return Sight(changed, self.sight.unlisted + now.unlisted)


@frozen
class Entries(Fact[dict[str, PathEntry]]):
    answer = dict[str, PathEntry]
    paths: tuple[str, ...]

    def fetch(self, context: EffectContext) -> dict[str, PathEntry] | None:
        sight = context.workspace.look(self.paths)
        return sight.entries if sight else None


@frozen
class BeforeWrite(Fact[Sight]):
    """All that the call being decided may change."""

    answer = Sight
    paths: tuple[str, ...]
    patterns: tuple[str, ...]
    home: str

    def fetch(self, context: EffectContext) -> Sight | None:
        return context.workspace.look((*self.paths, *self._links(context)), self.patterns, related=True)

    def _links(self, context: EffectContext) -> list[str]:
        """A call's paths are what its links lead to. Yet `sed -i`, `mv` and some editors replace the link itself."""
        workspace, sent = context.workspace, context.payload

        def up_to_last_name(absolute: str) -> str:
            folder, name = posixpath.split(absolute)
            return posixpath.join(workspace.resolve(folder), name)

        place = Place(workspace.root, self.home, resolve=up_to_last_name)
        place = evolve(place, is_folder=lambda path: workspace.digest(path) == FOLDER)
        cwd, command, path = sent.get("cwd") or ".", sent.get("command"), sent.get("path")
        if sent.get("kind") == "shell" and isinstance(command, str):
            named = commands.parse(command, place, cwd).writes
        else:
            named = (place.locate(path, cwd),) if isinstance(path, str) else ()
        inside = [path for path in named if not is_outside(path) and not is_cache(path)]
        # Where the file system ignores case, another spelling of the call's path is no second file.
        known = (*self.paths, *self.patterns)
        respelled = [path for path in inside if path not in known and path.lower() in map(str.lower, known)]
        sight = workspace.look(respelled) if respelled else None
        return [path for path in inside if not (sight and path in respelled) or sight.entries[path].is_link]


@frozen
class AfterWrite(Fact[Sight]):
    """Only what differs from the pending write in that record."""

    answer = Sight
    record_key: str

    def fetch(self, context: EffectContext) -> Sight | None:
        pending = context.read(lambda records: records.get(self.record_key, PendingWrite))
        return pending.differences(context.workspace) if pending else None


def kept_key(line: str, digest: str) -> str:
    """Exports leave out all records under this prefix, since they hold whole files."""
    return key("site/kept", line, digest)


@frozen
class KeepFiles(Keeping):
    """Runs before the reply that allows the write."""

    line: str
    digests: dict[str, str] = field(factory=dict)

    def records(self, context: EffectContext) -> dict[str, Record]:
        records = {kept_key(self.line, digest): (path, digest) for path, digest in self.digests.items()}
        kept: dict[str, Record] = {}
        room = MAX_KEPT_BYTES_PER_CALL
        lacking = context.read(
            lambda stored: [record_key for record_key in records if stored.get(record_key, str) is None]
        )
        for record_key in lacking:
            path, digest = records[record_key]
            with suppress(OSError):
                data = context.workspace.read(path, min(room, MAX_KEPT_BYTES))
                if data is not None and md5(data) == digest:
                    kept[record_key] = Record(b64encode(data).decode())
                    room -= len(data)
        return kept


@frozen
class KeepBytes(Effect):
    """`KeepFiles` as format 1 stored it."""

    line: str
    path: str
    digest: str

    def run(self, context: EffectContext) -> None:
        KeepFiles(self.line, {self.path: self.digest}).run(context)


@frozen
class RolledBack(Event):
    restored: tuple[str, ...]
    left: tuple[str, ...]
    folder: str
    tied: tuple[str, ...] = ()  # Left only because others were.
    list_file: str = ""  # Where a long list of what was left is saved.


def written_by(call: Call, turn: Turn) -> list[str]:
    return [path for path in turn.changed_paths(call) if not is_cache(path)] if call.changes else []


def touch_of(path: str, turn: Turn) -> Touch | None:
    return turn.records.get(key("touch", turn.session.line, path), Touch)


def of_batch(number: int, turn: Turn) -> list[Touch]:
    return [
        touch for _, touch in turn.records.scan(key("touch", turn.session.line, ""), Touch) if touch.batch == number
    ]


def pending_writes(turn: Turn) -> list[PendingWrite]:
    return [pending for _, pending in turn.records.scan(key("writing", turn.session.line, ""), PendingWrite)]


def _to_look_at(call: Call, turn: Turn) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The paths that stand only for themselves, and those that stand for all that they name."""
    paths, made = written_by(call, turn) if turn.book.on_disk else [], _only_made(call, turn)
    return tuple(path for path in paths if path in made), tuple(path for path in paths if path not in made)


def sight_before(call: Call, turn: Turn) -> Sight | None:
    named, patterns = _to_look_at(call, turn)
    return turn.facts[BeforeWrite(named, patterns, turn.place.home)] if named or patterns else None


def before_write(marathon: Marathon, call: Call, turn: Turn) -> None:
    if (sight := sight_before(call, turn)) is None:
        return
    _, patterns = _to_look_at(call, turn)
    touches = [touch for path in sight.entries if (touch := touch_of(path, turn))]
    for touch in touches:
        if not touch.is_as_seen(entry := sight.entries[touch.path]):
            _store(evolve(_seen(touch, entry), shared=True, disturbed=True, approved=False, theirs=entry.content), turn)
    ours = dict.fromkeys(touch.path for touch in touches if touch.batch == marathon.number)
    # The last batch's version is often committed only after that batch has closed.
    again = any(touch.path not in ours and touch.seen != FOLDER for touch in touches)
    pending = PendingWrite(marathon.number, survey.head(turn) if again else marathon.batch_head, patterns, sight)
    turn.records.put(_pending_key(call, turn), evolve(pending, touched=tuple(ours), approved=turn.approved))
    files = {path: entry.content for path, entry in sight.entries.items() if entry.is_file and not is_outside(path)}
    if files := {path: digest for path, digest in files.items() if path not in ours}:
        turn.perform(KeepFiles(turn.session.line, files))


def expect_formatting(call: Call, paths: Iterable[str], head: str, turn: Turn) -> None:
    """Their bytes are kept apart, so that the folder's other files cannot use up the room."""
    if pending := turn.records.get(_pending_key(call, turn), PendingWrite):
        entries = {path: entry for path in paths if (entry := pending.sight.entries.get(path, NOTHING)).is_file}
        commits = {path: ((touch := touch_of(path, turn)) and touch.formatted) or head for path in entries}
        turn.records.put(_pending_key(call, turn), evolve(pending, formats=pending.formats | commits))
        turn.perform(KeepFiles(turn.session.line, {path: entry.content for path, entry in entries.items()}))


def formatted_by(call: Call, turn: Turn) -> dict[str, str]:
    """The files outside the scope that this call has just formatted, each with the commit that has its old text."""
    pending = turn.records.get(_pending_key(call, turn), PendingWrite) if call.command.bulk else None
    now = turn.facts[AfterWrite(_pending_key(call, turn))] if pending and pending.formats else None
    return {path: commit for path, commit in pending.formats.items() if path in now.entries} if pending and now else {}


def after_write(call: Call, turn: Turn) -> bool | None:
    """Says whether it changed anything, if that is known."""
    record_key, named = _pending_key(call, turn), set(written_by(call, turn))
    pending = turn.records.get(record_key, PendingWrite)
    if pending is None:
        _look_again(named, turn)
        return None
    now = turn.facts[AfterWrite(record_key)]
    if now is None:
        return None
    turn.records.delete(record_key)
    changed = {
        path: entry for path, entry in now.entries.items() if path in named or not survey.is_document(path, turn)
    }
    changed = dict.fromkeys(now.unlisted, PathEntry(FOLDER)) | changed
    together = _together(pending.sight, changed, now.unlisted)
    tie = min(together, default="")
    moved = _homes_of_moved_files(call, pending, changed, turn)
    for path in moved.difference(changed):
        # The temp folder and caches are never looked at or rolled back, so the touch belongs to no batch.
        _store(Touch(path, False, 0, ABSENT, UNREADABLE, moved_in=True), turn)
    names: dict[int, list[str]] = {}
    for path, entry in pending.sight.entries.items():
        if entry.inode:
            names.setdefault(entry.inode, []).append(path)
    for path, entry in changed.items():
        old = pending.sight.entries.get(path, NOTHING)
        touch = _seen(_in_batch(path, pending, names.get(old.inode, []), turn), entry)
        touch = evolve(touch, approved=pending.approved or turn.approved)
        if path in pending.formats and entry.is_file:
            touch = evolve(touch, formatted=pending.formats[path])
        if path in moved:
            touch = evolve(touch, moved_in=True)
        if path in together and tie not in (path, *touch.tied):
            touch = evolve(touch, tied=(*touch.tied, tie))
        if path in now.unlisted:
            touch = evolve(touch, unlisted=True)
        if old.inode and old.inode == entry.inode and len(names[old.inode]) < old.names:
            touch = evolve(touch, disturbed=True)  # It also changed under a name that was not found.
        _store(touch, turn)
    return bool(changed)


def holds_moved_files(paths: Iterable[str], turn: Turn) -> bool:
    """A new name, even one in `build` or the temp folder, does not make the user's file the marathon's own."""
    touches = turn.records.scan(key("touch", turn.session.line, ""), Touch) if turn.session.line else ()
    moved = [touch.path for _, touch in touches if touch.moved_in and touch.seen != ABSENT]
    return any(turn.place.overlap(path, name) for path in paths for name in moved)


def as_approved(paths: Iterable[str], turn: Turn) -> set[str]:
    """Those that are still as a call left them that the user approved, or that needed no approval to format them."""
    return set(_still_as_seen(paths, lambda touch: touch.approved or bool(touch.formatted), turn))


def as_formatted(paths: Iterable[str], turn: Turn) -> list[str]:
    """Those outside the scope that hold nothing uncommitted but a formatter's changes."""
    return _still_as_seen(paths, lambda touch: bool(touch.formatted), turn)


def _still_as_seen(paths: Iterable[str], wanted: Callable[[Touch], bool], turn: Turn) -> list[str]:
    touches = [touch for path in paths if (touch := touch_of(path, turn)) and wanted(touch)]
    return [touch.path for touch, entry in _with_entries(touches, turn) if touch.is_as_seen(entry)]


def drop_old_bytes(turn: Turn, line: str) -> None:
    turn.records.clear(kept_key(line, ""))
    turn.records.clear(key("writing", line, ""))


def forget(turn: Turn) -> None:
    turn.records.clear(key("touch", turn.session.line, ""))
    drop_old_bytes(turn, turn.session.line)


def _only_made(call: Call, turn: Turn) -> set[str]:
    """The folders that only `mkdir` names. What they hold does not change."""
    if not commands.only_makes_folders(call):
        return set()
    by_mkdir, by_others = set[str](), set[str]()
    for part in call.command.parts:
        paths = (turn.place.locate(word, part.cwd) for word in part.words[1:])
        (by_mkdir if part.words[:1] == ("mkdir",) else by_others).update(paths)
    return by_mkdir - by_others


def _look_again(paths: Iterable[str], turn: Turn) -> None:
    """The call began in an earlier batch. What it wrote is still the marathon's own."""
    touches = [touch for path in sorted(paths) if (touch := touch_of(path, turn))]
    for touch, entry in _with_entries(touches, turn):
        _store(_seen(touch, entry), turn)


def _with_entries(touches: list[Touch], turn: Turn) -> list[tuple[Touch, PathEntry]]:
    entries = turn.facts[Entries(tuple(touch.path for touch in touches))] if touches else None
    return [(touch, entries[touch.path]) for touch in touches if entries and touch.path in entries]


def _homes_of_moved_files(call: Call, pending: PendingWrite, changed: dict[str, PathEntry], turn: Turn) -> set[str]:
    """Where the call may have moved files that the marathon did not make."""
    deleted = [path for risk in call.command.risks if risk.hazard is Hazard.DELETE for path in risk.paths]
    contents = set()
    for path, entry in changed.items():
        if entry == NOTHING and not turn.place.within(deleted, path):
            touch = touch_of(path, turn)
            if touch is None or not touch.created or touch.shared or touch.moved_in:
                contents.add(pending.sight.entries.get(path, NOTHING).content)
    contents -= {ABSENT, FOLDER}
    files = {path: entry.content for path, entry in changed.items() if entry.content not in (ABSENT, FOLDER)}
    if contents <= set(files.values()):
        return {path for path, content in files.items() if content in contents}
    unseen = (path for path in call.writes if turn.place.is_temp(path) or is_cache(path))
    return {*files, *unseen}.difference(deleted)


def _together(before: Sight, changed: dict[str, PathEntry], unlisted: tuple[str, ...]) -> set[str]:
    """The paths between which one call may have moved something."""
    if all(entry == NOTHING for entry in changed.values()):
        return set()
    gone = (before.entries.get(path, NOTHING) for path, entry in changed.items() if entry.content != FOLDER)
    if unlisted or any(entry.content == FOLDER for entry in gone):
        return set(changed)
    # A folder that was made on the way may have to stay, for the files that others put in it.
    return {path for path, entry in changed.items() if entry.content != FOLDER}


def _in_batch(path: str, pending: PendingWrite, names: list[str], turn: Turn) -> Touch:
    earlier, old = touch_of(path, turn), pending.sight.entries.get(path, NOTHING)
    if earlier and earlier.batch == pending.batch:
        return earlier
    heads = pending.sight.heads
    repository = next((folder for folder in folders_above(path) if folder in heads), "")
    return Touch(
        path,
        earlier.created if earlier else old.content == ABSENT,
        pending.batch,
        old.content,
        old.content,
        shared=bool(earlier and earlier.shared),
        head=heads.get(repository, pending.head),
        repository=repository,
        before_mode=old.mode,
        twins=tuple(name for name in names if name != path),
        staged=pending.sight.staged.get(path, ""),
        moved_in=bool(earlier and earlier.moved_in),
    )


def _seen(touch: Touch, entry: PathEntry) -> Touch:
    return evolve(touch, seen=entry.content, seen_mode=entry.mode, formatted="")


def _pending_key(call: Call, turn: Turn) -> str:
    return key("writing", turn.session.line, turn.session.id, turn.subagent, call.id)


def _store(touch: Touch, turn: Turn) -> None:
    turn.records.put(key("touch", turn.session.line, touch.path), touch)
