"""A formatter that is given a folder runs unasked, and is judged by what it changed.

That holds only while git can give back every file that it can reach outside the scope.
"""

import shlex
from contextlib import suppress

from batonpass.analysis.checks.formatters import PYTHON_BLOCK, formats_python_blocks, formatted_endings, skips_ignored
from batonpass.analysis.paths import Disposable, disposable_kind, is_outside, is_run_output, within
from batonpass.analysis.shell.model import Hazard
from batonpass.engine.effects import Effect
from batonpass.engine.facts import Fact
from batonpass.engine.text import listed
from batonpass.engine.values import evolve, frozen
from batonpass.engine.workspace import ABSENT, EffectContext, Workspace
from batonpass.machines.coupling import MARATHON_AT_WORK, Ran
from batonpass.machines.events import Call
from batonpass.machines.marathon import messages, survey, touched
from batonpass.machines.marathon.state import Marathon, MarathonSettings
from batonpass.machines.marathon.touched import MAX_KEPT_BYTES, MAX_KEPT_BYTES_PER_CALL
from batonpass.machines.turn import Turn

MAX_NAMED = 100


@frozen
class Reach:
    """The files that a formatter can change."""

    outside: tuple[str, ...] = ()  # Those outside the scope,
    uncommitted: tuple[str, ...] = ()  # and of these, the ones that git could not give back.
    too_large: bool = False  # Their bytes cannot all be kept for a rollback.
    barred: tuple[str, ...] = ()  # The constraints' paths that hold one.
    head: str = ""


@frozen
class Reached(Fact[Reach]):
    answer = Reach
    folder: str
    endings: tuple[str, ...]
    python_blocks: bool
    skips_ignored: bool
    scope: tuple[str, ...]
    constrained: tuple[str, ...]

    def fetch(self, context: EffectContext) -> Reach | None:
        workspace = context.workspace
        head = baseline.head if (baseline := workspace.baseline()) else ""
        if (changed := workspace.changes(head, {})) is None:
            return None
        tracked = set(workspace.tracked("."))
        files = {path for path in (*tracked, *changed) if changed.get(path) != ABSENT}
        if not self.skips_ignored:
            if (sight := workspace.look((), [self.folder])) is None or sight.unlisted:
                return None
            files.update(path for path, entry in sight.entries.items() if entry.is_file)
        reached = [path for path in sorted(files) if within([self.folder], path) and self._takes(path, workspace)]
        made = {path for path in reached if path not in tracked and _is_made(path, ignored=path not in changed)}
        outside = [path for path in reached if not (path in made or within(self.scope, path))]
        sizes = [len(_bytes(path, workspace)) for path in outside]
        folded = [path.lower() for path in reached]  # The file system may ignore case.
        return Reach(
            tuple(outside),
            tuple(path for path in outside if path in changed or path not in tracked),
            max(sizes, default=0) >= MAX_KEPT_BYTES or sum(sizes) > MAX_KEPT_BYTES_PER_CALL,
            tuple(barred for barred in self.constrained if any(within([barred.lower()], path) for path in folded)),
            head,
        )

    def _takes(self, path: str, workspace: Workspace) -> bool:
        if path.endswith(self.endings) or path == self.folder:
            return True
        return self.python_blocks and path.endswith(".md") and bool(PYTHON_BLOCK.search(_bytes(path, workspace)))


@frozen
class ReachesBeyond(Fact[bool]):
    """Only the journals of format 3 hold this question."""

    answer = bool
    folder: str
    suffixes: tuple[str, ...]
    scope: tuple[str, ...]


@frozen
class KeepCopies(Effect):
    """Somebody may have edited a file while the formatter's call ran, which cannot be told from its work."""

    paths: tuple[str, ...]
    folder: str

    def run(self, context: EffectContext) -> None:
        for path in self.paths:
            copy = f"{self.folder}/{path}.bak"
            with suppress(OSError):
                if context.workspace.digest(copy) == ABSENT:
                    context.workspace.write(copy, _bytes(path, context.workspace))


def _is_made(path: str, *, ignored: bool) -> bool:
    kind = disposable_kind(path)
    return kind is Disposable.GENERATED or (ignored and kind is Disposable.OUTPUT) or is_run_output(path)


def _bytes(path: str, workspace: Workspace) -> bytes:
    with suppress(OSError):
        return workspace.read(path, MAX_KEPT_BYTES) or b""
    return b""


def reach_of(marathon: Marathon, call: Call, folder: str, turn: Turn) -> Reach | None:
    """None if more than formatters write that path, or its files cannot be listed."""
    command = call.command
    if folder not in command.bulk or is_outside(folder):
        return None
    if not (endings := formatted_endings(command, folder, turn.place)):
        return None
    constrained = tuple(path for constraint in marathon.contract.constraints for path in constraint.paths)
    habits = formats_python_blocks(command, folder), skips_ignored(command, folder)
    return turn.facts[Reached(folder, endings, *habits, marathon.scope, constrained)]


def free_folders(marathon: Marathon, call: Call, turn: Turn) -> dict[str, Reach]:
    """Those that the call may format unasked, as in `ruff format .`."""
    if not (call.command.bulk and marathon.path and turn.settings(MarathonSettings).free_cleanup):
        return {}
    found = {}
    for folder in call.command.bulk:
        if reach := reach_of(marathon, call, folder, turn):
            outside = (path for path in reach.outside if not survey.in_scope(marathon, path, turn))
            reach = evolve(reach, outside=tuple(path for path in outside if not survey.is_document(path, turn)))
            if not reach.outside or (marathon.state in MARATHON_AT_WORK and _can_be_undone(reach, call, turn)):
                found[folder] = reach
    return found


def _can_be_undone(reach: Reach, call: Call, turn: Turn) -> bool:
    sight = touched.sight_before(call, turn) if reach.head and not reach.too_large else None
    if sight is None or sight.unlisted:
        return False
    uncommitted, nested = {*reach.uncommitted, *sight.staged}, tuple(f"{folder}/" for folder in sight.heads)
    unsaved = [path for path in reach.outside if path in uncommitted or path.startswith(nested)]
    return len(touched.as_formatted(unsaved, turn)) == len(unsaved)


def restored_by(call: Call, turn: Turn) -> set[str]:
    """The files outside the scope that hold nothing but a formatter's changes, and that git is to put back."""
    reverted = [path for risk in call.command.risks if risk.hazard is Hazard.REVERT for path in risk.paths]
    if not reverted:
        return set()
    writes = [path for part in call.command.parts for path in part.writes]
    return set(touched.as_formatted((path for path in reverted if writes.count(path) == 1), turn))


def note_call(marathon: Marathon, call: Call, turn: Turn) -> None:
    if turn.envelope.event is not call:  # The host's own prompt approved it, and it has run.
        return
    if restored := restored_by(call, turn):
        turn.perform(KeepCopies(tuple(sorted(restored)), f".batonpass/rolled-back/{turn.clock:%Y%m%d-%H%M%S}"))
    for reach in free_folders(marathon, call, turn).values():
        if paths := [path for path in reach.outside if path not in call.command.writes]:
            touched.expect_formatting(call, paths, reach.head, turn)


def tell_strays(_: Marathon, ran: Ran, turn: Turn) -> None:
    """It comes before the call's changes are noted."""
    strays = touched.formatted_by(ran.call, turn)
    named: dict[str, list[str]] = {}
    for path, commit in list(strays.items())[:MAX_NAMED]:
        named.setdefault(commit, []).append(path)
    # From a commit, since the same call may have staged or committed them.
    steps = [shlex.join(["git", "checkout", commit[:12], "--", *paths]) for commit, paths in named.items()]
    if steps:
        turn.tell_agent(messages.FORMATTED_OUTSIDE.of(paths=listed(strays), command=" && ".join(steps)))
