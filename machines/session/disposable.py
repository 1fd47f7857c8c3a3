"""What may be deleted without a question: what tools can make again, and scratch files that are newer than the work."""

from itertools import chain

from batonpass.analysis.paths import Disposable, disposable_kind, is_glob, is_unlike_build_output
from batonpass.analysis.shell.model import Hazard, Risk
from batonpass.engine.facts import Fact
from batonpass.engine.values import frozen
from batonpass.engine.workspace import EffectContext
from batonpass.machines.coupling import SharedMarathonSettings
from batonpass.machines.turn import Turn

MAX_TRACKED = 200


@frozen
class Tracked(Fact[list[str]]):
    """The first of the files there that git tracks."""

    answer = list[str]
    path: str

    def fetch(self, context: EffectContext) -> list[str]:
        return context.workspace.tracked(self.path)[:MAX_TRACKED]


@frozen
class HoldsOlder(Fact[bool]):
    """It holds a file from before that time that no tool would make again."""

    answer = bool
    path: str
    than: float
    ignored: bool  # Whether all that git ignores counts, or only what is unlike a build's output.

    def fetch(self, context: EffectContext) -> bool:
        older = context.workspace.older(self.path, self.than, ignored=self.ignored)
        if not self.ignored:
            everything = context.workspace.older(self.path, self.than, ignored=True)
            older = chain(older, filter(is_unlike_build_output, everything))
        return any(disposable_kind(name) is not Disposable.GENERATED for name in older)


@frozen
class FileTime(Fact[float]):
    answer = float

    def fetch(self, context: EffectContext) -> float:
        return context.workspace.time()


def disposable_paths(risk: Risk, turn: Turn, began: float = 0) -> tuple[str, ...]:
    """Those of the paths that it deletes which nobody would miss. Scratch files must be newer than `began`."""
    deletes = risk.hazard is Hazard.DELETE and turn.settings(SharedMarathonSettings).free_cleanup
    return tuple(path for path in risk.paths if deletes and _is_disposable(path, began, turn))


def tracked(path: str, turn: Turn) -> list[str]:
    found = turn.facts[Tracked(path)]
    return found or []


def is_tidying(risk: Risk, turn: Turn) -> bool:
    return bool(risk.paths) and disposable_paths(risk, turn) == risk.paths


def _is_disposable(path: str, began: float, turn: Turn) -> bool:
    if turn.place.is_temp(path):
        folder, _, name = path.rpartition("/")
        everything = path in turn.place.temp or (folder in turn.place.temp and is_glob(name[:1]))
        return not (everything or _holds_older(path, began, turn, ignored=True))
    kind = disposable_kind(path)
    if kind is None or tracked(path, turn):
        return False
    return kind is Disposable.GENERATED or not _holds_older(path, began, turn, ignored=kind is Disposable.SCRATCH)


def _holds_older(path: str, began: float, turn: Turn, *, ignored: bool) -> bool:
    return bool(turn.facts[HoldsOlder(path, began or turn.facts[FileTime()] or 0, ignored)])
