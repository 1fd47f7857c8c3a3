"""Puts back what the unfinished batch changed, and says what it left."""

import posixpath
from base64 import b64decode
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from batonpass.analysis.paths import is_cache, is_outside
from batonpass.engine.effects import Effect
from batonpass.engine.facts import Fact
from batonpass.engine.text import Text, listed, md5
from batonpass.engine.values import evolve, frozen
from batonpass.engine.workspace import (
    ABSENT,
    FOLDER,
    NOTHING,
    UNOPENED,
    EffectContext,
    PathEntry,
    Workspace,
    folders_above,
)
from batonpass.machines.marathon import messages, survey, touched
from batonpass.machines.marathon.state import Marathon
from batonpass.machines.marathon.touched import PendingWrite, RolledBack, Touch
from batonpass.machines.turn import Turn

_NOT_WORTH_KEEPING = {ABSENT, FOLDER, md5(b"")}


def groups_of(touches: Iterable[Touch]) -> dict[str, str]:
    """For each path, one that stands for all that are restored together with it."""
    leader: dict[str, str] = {}

    def find(path: str) -> str:
        while (above := leader.setdefault(path, path)) != path:
            leader[path] = leader[above]
            path = above
        return path

    for touch in touches:
        for other in (touch.path, *touch.tied):
            leader[find(touch.path)] = find(other)
    return {path: find(path) for path in leader}


def undoable(
    touches: Sequence[Touch], stuck: set[str], now: Mapping[str, PathEntry], children: Callable[[str], Sequence[str]]
) -> list[Touch]:
    """The changed paths that can go back although those in `stuck` cannot, each folder before what it holds."""
    group = groups_of(touches)
    todo = {t.path: t for t in touches if t.path not in stuck and not t.is_as_before(now[t.path])}
    held = {path: children(path) for path, t in todo.items() if now[path].content == FOLDER != t.before}
    stuck = set(stuck)

    def will_be(path: str) -> str:
        return todo[path].before if path in todo else now[path].content

    def has_room(touch: Touch) -> bool:
        folder = posixpath.dirname(touch.path)
        if touch.before != ABSENT and folder and will_be(folder) != FOLDER:
            return False
        return all(
            is_cache(path) or (path in todo and todo[path].before == ABSENT) for path in held.get(touch.path, ())
        )

    while True:
        left = [touch for touch in touches if touch.path in stuck]
        groups = {group[touch.path] for touch in left}
        # A copy may be all that remains of what a path that is left once held.
        lost = {content for t in left for content in (t.before, t.theirs) if content != now[t.path].content}
        lost -= _NOT_WORTH_KEEPING
        more = [t.path for t in todo.values() if group[t.path] in groups or t.seen in lost or not has_room(t)]
        if not more:
            return sorted(todo.values(), key=lambda touch: touch.path.split("/"))
        stuck.update(more)
        for path in more:
            del todo[path]


SHORT_LIST = 50
_OWNER = 0o700

TIED = Text(
    "Left too, because they were moved or changed together with those: {paths}.",
    "以下内容与上述内容是一起移动或改动的，也未回滚：{paths}。",
)
UNSEEN = Text(
    "Changed since the marathon began, by a script or by someone else, and left as it is: {paths}.",
    "以下内容在长跑开始后被脚本或别人改过，保持现状：{paths}。",
)
FULL_LIST = Text("All that was not rolled back is listed in {path}.", "未回滚内容的完整清单在 {path}。")


@frozen
class Committed(Fact[list[str]]):
    """Only the journals of format 1 hold this question."""

    answer = list[str]
    since: str


@frozen
class RollBack(Effect):
    """Each step leaves a state that a second run knows for its own, and goes on from."""

    line: str
    touches: tuple[Touch, ...]
    left: tuple[str, ...]
    folder: str  # Where what is replaced is kept.
    pending: tuple[PendingWrite, ...] = ()

    def run(self, context: EffectContext) -> RolledBack:
        workspace, stuck = context.workspace, {touch.path for touch in self.touches}
        with suppress(OSError), context.lock(self.folder):
            stuck = _Restorer(context, self).restore()
        now = _entries(workspace, (touch.path for touch in self.touches))
        differing = {touch.path for touch in self.touches if not touch.is_as_before(now[touch.path])}
        group = groups_of(self.touches)
        held = {group[path] for path in differing & stuck}
        tied = {path for path in differing - stuck if group[path] in held}
        left = {*self.left, *(differing - tied), *self._unanswered(workspace)}
        changed = (t.path for t in self.touches if (t.before, t.before_mode) != (t.seen, t.seen_mode))
        restored = _names(set(changed) - differing - left)
        outcome = RolledBack(restored, _names(left), self.folder, _names(differing - left))
        if len(everything := _names(left | differing)) > SHORT_LIST:
            # A client cuts a long message short.
            with suppress(OSError):
                workspace.write(f"{self.folder}.txt", "".join(f"{path}\n" for path in everything).encode())
                return evolve(outcome, list_file=f"{self.folder}.txt")
        return outcome

    def _unanswered(self, workspace: Workspace) -> Iterable[str]:
        """Without a call's result, its changes cannot be told from those of others."""
        for write in self.pending:
            if sight := write.differences(workspace):
                yield from {*sight.entries, *sight.unlisted}.difference(write.touched)


class _Restorer:
    def __init__(self, context: EffectContext, order: RollBack) -> None:
        self._workspace, self._touches, self._folder = context.workspace, order.touches, order.folder
        paths = [touch.path for touch in order.touches]
        self._now = _entries(context.workspace, {name for path in paths for name in (path, *folders_above(path))})
        records = {touch.before: touched.kept_key(order.line, touch.before) for touch in order.touches}
        self._old = context.read(
            lambda stored: {digest: stored.get(record_key, str) for digest, record_key in records.items()}
        )
        self._caches: list[str] = []
        self._group = groups_of(order.touches)
        self._failed: set[str] = set()
        self._cleared: set[str] = set()
        self._placed: set[str] = set()

    def restore(self) -> set[str]:
        """Gives the paths that are left for a reason of their own."""
        changed = [touch for touch in self._touches if not touch.is_as_before(self._now[touch.path])]
        stuck = {touch.path for touch in self._touches if touch.disturbed or touch.unlisted}
        stuck |= {touch.path for touch in changed if not (self._is_ours(touch) and self._is_saved(touch))}
        stuck |= self._workspace.committed({t.path: (t.repository, t.head) for t in changed if t.path not in stuck})
        todo = undoable(self._touches, stuck, self._now, self._children)
        # Or the next commit would bring back what `git add` or `git mv` staged.
        self._workspace.restage({t.path: t.staged for t in todo if t.before != t.seen and t.before_mode is not None})
        for step, touches in (
            (self._open, todo),
            (self._clear, todo[::-1]),
            (self._place, todo),
            (self._close, todo[::-1]),
        ):
            for touch in touches:
                if self._group[touch.path] not in self._failed:
                    try:
                        step(touch)
                    except OSError:
                        self._failed.add(self._group[touch.path])
                        stuck.add(touch.path)
        self._take_back([touch.path for touch in todo if self._group[touch.path] in self._failed])
        done = [touch for touch in todo if self._group[touch.path] not in self._failed]
        self._return_caches(done)
        self._workspace.sync(touch.path for touch in done if self._before(touch).is_file)
        return stuck

    def _is_ours(self, touch: Touch) -> bool:
        """It is as the batch left it, or as a rollback that crashed did."""
        now = self._now[touch.path]
        if touch.is_as_seen(now) or (touch.before == now.content == FOLDER and now == self._opened(touch)):
            return True
        if now != NOTHING:
            return False
        kept = self._kept(touch.path)
        return touch.seen == FOLDER or touch.is_as_seen(_entries(self._workspace, [kept])[kept])

    def _is_saved(self, touch: Touch) -> bool:
        if is_outside(touch.path):
            return False
        if self._stays(touch) or touch.before == ABSENT or self._before(touch).is_link:
            return True
        if touch.before == FOLDER:
            return posixpath.basename(touch.path) not in UNOPENED
        return self._old[touch.before] is not None

    def _stays(self, touch: Touch) -> bool:
        """Only its mode has to change."""
        now = self._now[touch.path]
        return now.content == touch.before and now.names == 1

    def _before(self, touch: Touch) -> PathEntry:
        now = self._now[touch.path]
        unknown = now.mode if now.is_file else 0o600
        mode = unknown if touch.before_mode is None else touch.before_mode
        return NOTHING if touch.before == ABSENT else PathEntry(touch.before, mode)

    def _opened(self, touch: Touch) -> PathEntry:
        """A folder must be writable until all is back in it."""
        return PathEntry(FOLDER, self._before(touch).mode | _OWNER)

    def _kept(self, path: str) -> str:
        return f"{self._folder}/{path}"

    def _children(self, folder: str) -> Sequence[str]:
        return self._workspace.glob(folder, "*")

    def _open(self, touch: Touch) -> None:
        if touch.before == FOLDER and self._stays(touch):
            self._workspace.place(touch.path, self._opened(touch))
            self._placed.add(touch.path)

    def _clear(self, touch: Touch) -> None:
        path, now = touch.path, self._now[touch.path]
        if now == NOTHING or self._stays(touch):
            return
        if now.content == FOLDER:
            for cache in filter(is_cache, self._children(path)):
                self._workspace.move(cache, self._kept(cache))
                self._caches.append(cache)
            self._workspace.place(path, NOTHING)
        else:
            self._workspace.move(path, self._kept(path))
        self._cleared.add(path)

    def _place(self, touch: Touch) -> None:
        before = self._before(touch)
        if before.content == FOLDER:
            self._workspace.place(touch.path, self._opened(touch))
        elif before.is_file and not self._stays(touch):
            twins = (name for name, entry in _entries(self._workspace, touch.twins).items() if entry == before)
            self._workspace.place(touch.path, before, next(twins, None) or b64decode(self._old[touch.before] or ""))
        elif before != NOTHING:
            self._workspace.place(touch.path, before)
        self._placed.add(touch.path)

    def _close(self, touch: Touch) -> None:
        if touch.before == FOLDER and self._before(touch) != self._opened(touch):
            self._workspace.place(touch.path, self._before(touch))

    def _return_caches(self, done: list[Touch]) -> None:
        """Caches are never listed, so those of a folder that moved back go to the folder that holds the same files."""
        held: dict[str, set[tuple[str, str]]] = {}
        for touch in done if self._caches else ():
            folder, name = posixpath.split(touch.path)
            held.setdefault(folder, set()).add((name, touch.before or touch.seen))
        back = [touch.path for touch in done if (touch.before, touch.seen) == (FOLDER, ABSENT)]
        for cache in self._caches:
            folder, name = posixpath.split(cache)
            homes = [path for path in back if held.get(path) == held.get(folder)]
            homes = [path for path in homes if posixpath.basename(path) == posixpath.basename(folder)] or homes
            if len(homes) == 1:
                with suppress(OSError):
                    self._workspace.move(self._kept(cache), f"{homes[0]}/{name}")

    def _take_back(self, paths: list[str]) -> None:
        """A group that could not be finished returns to how the batch left it."""
        for path in reversed(paths):
            if path in self._placed and (path in self._cleared or self._now[path] == NOTHING):
                with suppress(OSError):
                    self._workspace.place(path, NOTHING)
        for path in paths:
            with suppress(OSError):
                now = self._now[path]
                if path in self._cleared and now.content != FOLDER:
                    self._workspace.move(self._kept(path), path)
                elif now != NOTHING and (path in self._cleared or path in self._placed):
                    self._workspace.place(path, now)


def roll_back(marathon: Marathon, turn: Turn) -> None:
    touches, pending = (
        [_with_unlisted(t) for t in touched.of_batch(marathon.number, turn)],
        touched.pending_writes(turn),
    )
    if touches or pending:
        left = tuple(touch.path for touch in touches if touch.unlisted)
        folder = f".batonpass/rolled-back/{turn.clock:%Y%m%d-%H%M%S}"
        turn.perform(RollBack(turn.session.line, tuple(touches), left, folder, tuple(pending)))
    _list_unseen_changes(pending, turn)


def _list_unseen_changes(pending: list[PendingWrite], turn: Turn) -> None:
    """No call named these: a script or a loop wrote them, or the user did."""
    expected = {path for write in pending for path in write.sight.entries}
    unseen = [path for path in survey.changed(turn) or () if not (path in expected or touched.touch_of(path, turn))]
    if unseen:
        turn.tell_both(UNSEEN.of(paths=listed(unseen, SHORT_LIST)))


def report(outcome: RolledBack, turn: Turn) -> None:
    if outcome.restored:
        turn.tell_both(messages.ROLLED_BACK.of(paths=listed(outcome.restored, SHORT_LIST), folder=outcome.folder))
    left = [path for path in outcome.left if not survey.is_document(path, turn)]
    for text, paths in ((messages.NOT_ROLLED_BACK, left), (TIED, outcome.tied)):
        if paths:
            turn.tell_user(text.of(paths=listed(paths, len(paths))))
            turn.tell_agent(text.of(paths=listed(paths, SHORT_LIST)))
    if outcome.list_file:
        turn.tell_both(FULL_LIST.of(path=outcome.list_file))
    turn.tell_user(messages.SCRIPTS_NOT_ROLLED_BACK)


def _with_unlisted(touch: Touch) -> Touch:
    """Format 1 listed no folder and no glob."""
    many = FOLDER in (touch.before, touch.seen) or (touch.seen == ABSENT and "*" in touch.path)
    return evolve(touch, unlisted=True) if many and touch.before_mode is None else touch


def _entries(workspace: Workspace, paths: Iterable[str]) -> dict[str, PathEntry]:
    wanted = dict.fromkeys(paths, NOTHING)
    sight = workspace.look(wanted) if wanted else None
    return wanted | sight.entries if sight else wanted


def _names(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(path.encode(errors="replace").decode() for path in paths))
