"""Decides which of a batch's changes can be undone at no cost to anybody."""

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence

from batonpass.engine.text import md5
from batonpass.engine.workspace import ABSENT, FOLDER, PathEntry
from batonpass.machines.marathon.touched import Touch
from batonpass.machines.paths import is_cache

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
