"""The files that a marathon has written, with their old bytes, so that a batch can be rolled back."""

from base64 import b64decode, b64encode

from attrs import frozen

from batonpass.engine.codec import Record
from batonpass.engine.effects import Effect
from batonpass.engine.events import Event
from batonpass.engine.facts import Fact
from batonpass.engine.rows import key
from batonpass.engine.text import md5
from batonpass.engine.values import evolve
from batonpass.engine.workspace import ABSENT, FOLDER, UNREADABLE, Site
from batonpass.machines.events import Call
from batonpass.machines.facts import Digest
from batonpass.machines.marathon import survey
from batonpass.machines.marathon.state import Marathon
from batonpass.machines.paths import is_cache, is_outside
from batonpass.machines.turn import Turn

MAX_KEPT_BYTES = 8 * 1024 * 1024
MAX_PATHS_PER_CALL = 200


@frozen
class Touch:
    path: str
    created: bool
    batch: int
    before: str  # Digests: before that batch's first write,
    seen: str  # and when we last looked.
    shared: bool = False  # Somebody else has changed it since the marathon first did,
    disturbed: bool = False  # or since that batch did.
    head: str = ""  # The commit that HEAD was at, before that first write.


@frozen
class Committed(Fact[list[str]]):
    answer = list[str]
    since: str

    def fetch(self, site: Site) -> list[str] | None:
        return site.workspace.committed(self.since)


def _kept_key(line: str, digest: str) -> str:
    return key("site/kept", line, digest)


@frozen
class KeepBytes(Effect):
    """Runs before the reply that allows the write."""

    line: str
    path: str
    digest: str

    def run(self, site: Site) -> None:
        try:
            data = site.workspace.read(self.path, MAX_KEPT_BYTES)
        except OSError:
            return
        if data is not None and md5(data) == self.digest:
            site.keep({_kept_key(self.line, self.digest): Record(b64encode(data).decode())})


@frozen
class RolledBack(Event):
    restored: tuple[str, ...]
    left: tuple[str, ...]
    folder: str


@frozen
class RollBack(Effect):
    line: str
    touches: tuple[Touch, ...]
    left: tuple[str, ...]
    folder: str  # Where what is replaced is kept.

    def run(self, site: Site) -> RolledBack:
        restored = tuple(touch.path for touch in self.touches if self._restore(site, touch))
        failed = tuple(touch.path for touch in self.touches if touch.path not in restored)
        return RolledBack(restored, self.left + failed, self.folder)

    def _restore(self, site: Site, touch: Touch) -> bool:
        workspace = site.workspace
        old = site.read(lambda rows: rows.get(_kept_key(self.line, touch.before), str))
        try:
            with site.lock(touch.path):
                current = workspace.read(touch.path, MAX_KEPT_BYTES)
                digest = ABSENT if current is None else md5(current)
                if digest != touch.seen or (old is None and touch.before != ABSENT):
                    return digest == touch.before  # True when this effect has run before.
                if current is not None:
                    workspace.write(f"{self.folder}/{touch.path}", current)
                if old is None:
                    workspace.remove(touch.path)
                else:
                    workspace.write(touch.path, b64decode(old))
        except OSError:
            return False
        return True


def written_by(call: Call, turn: Turn) -> list[str]:
    return [path for path in turn.changed_paths(call) if not is_cache(path)] if call.changes else []


def touch_of(path: str, turn: Turn) -> Touch | None:
    return turn.rows.get(key("touch", turn.session.line, path), Touch)


def before_write(marathon: Marathon, call: Call, turn: Turn) -> None:
    for path, digest in _digests(call, turn):
        touch = touch_of(path, turn) or Touch(path, digest == ABSENT, 0, digest, digest)
        by_others = digest != touch.seen
        touch = evolve(touch, seen=digest, shared=touch.shared or by_others, disturbed=touch.disturbed or by_others)
        if touch.batch != marathon.number:
            # The last batch's version is often committed only after that batch has closed.
            head = survey.head(turn) if touch.batch else marathon.batch_head
            touch = evolve(touch, batch=marathon.number, before=digest, disturbed=False, head=head)
            if digest not in (ABSENT, FOLDER, UNREADABLE) and not is_outside(path):
                turn.perform(KeepBytes(turn.session.line, path, digest))
        _store(touch, turn)


def after_write(call: Call, turn: Turn) -> None:
    for path, digest in _digests(call, turn):
        if touch := touch_of(path, turn):
            _store(evolve(touch, seen=digest), turn)


def roll_back(marathon: Marathon, turn: Turn) -> None:
    touches = [
        touch
        for _, touch in turn.rows.scan(key("touch", turn.session.line, ""), Touch)
        if touch.batch == marathon.number and (touch.before, touch.seen) != (ABSENT, FOLDER)
    ]
    if not touches:
        return
    since = turn.facts.each(Committed(touch.head) for touch in touches)
    committed = {touch.path for touch, paths in zip(touches, since, strict=True) if touch.path in (paths or ())}
    now = turn.facts.each(Digest(touch.path) for touch in touches)
    # A glob or a folder shows no change in its digest, though the files in it may have changed.
    changed = [t for t, digest in zip(touches, now, strict=True) if digest != t.before or _is_many(t)]
    left = tuple(t.path for t in changed if t.disturbed or t.path in committed or is_outside(t.path) or _is_many(t))
    folder = f".batonpass/rolled-back/{turn.clock:%Y%m%d-%H%M%S}"
    turn.perform(RollBack(turn.session.line, tuple(t for t in changed if t.path not in left), left, folder))


def drop_old_bytes(turn: Turn, line: str) -> None:
    turn.rows.clear(_kept_key(line, ""))


def forget(turn: Turn) -> None:
    turn.rows.clear(key("touch", turn.session.line, ""))
    drop_old_bytes(turn, turn.session.line)


def _is_many(touch: Touch) -> bool:
    return touch.before == FOLDER or (touch.seen == ABSENT and "*" in touch.path)


def _digests(call: Call, turn: Turn) -> list[tuple[str, str]]:
    paths = written_by(call, turn)[:MAX_PATHS_PER_CALL] if turn.book.on_disk else []
    found = turn.facts.each(Digest(path) for path in paths)
    return [(path, digest) for path, digest in zip(paths, found, strict=True) if digest is not None]


def _store(touch: Touch, turn: Turn) -> None:
    turn.rows.put(key("touch", turn.session.line, touch.path), touch)
