"""Whether a run of a check stands for the check that a card or a policy names."""

import posixpath

from batonpass.analysis.checks.model import Check, Kind, Outcome, Run
from batonpass.analysis.checks.tools import TOOLS
from batonpass.analysis.checks.weakening import is_test_file
from batonpass.analysis.paths import is_source_code, within
from batonpass.engine.facts import Fact
from batonpass.engine.values import evolve, frozen
from batonpass.engine.workspace import EffectContext, present_files
from batonpass.machines.facts import missing
from batonpass.machines.turn import Turn


@frozen
class Spread:
    """How many of the workspace's tests, or source files, lie in some folders and how many do not."""

    inside: int = 0
    outside: int = 0


@frozen
class SpreadOver(Fact[Spread]):
    answer = Spread
    folders: tuple[str, ...]
    of_tests: bool

    def fetch(self, context: EffectContext) -> Spread | None:
        if (files := present_files(context.workspace)) is None:
            return None
        wanted = is_test_file if self.of_tests else is_source_code
        counted = [path for path in files if wanted(path) and posixpath.basename(path) != "conftest.py"]
        inside = sum(within(self.folders, path) and path not in self.folders for path in counted)
        return Spread(inside, len(counted) - inside)


def stands_for(run: Run, wanted: Check, turn: Turn) -> bool:
    """The caller has found that the run's folder will do."""
    check = evolve(run.check, cwd=wanted.cwd)
    if (check.paths, check.options) == (wanted.paths, wanted.options):
        return check.covers(wanted)
    if run.outcome is not Outcome.PASSED:
        return False
    if check.kind is Kind.TEST and check.tool in TOOLS and not (wanted.paths or wanted.options or check.options):
        # `pytest tests` is all of `pytest` where every test is in that folder.
        spread = turn.facts[SpreadOver(_located(check.paths, run, turn), of_tests=True)] or Spread()
        return spread.inside > 0 == spread.outside and evolve(check, paths=()).covers(wanted)
    # A wider run has run those files only if they exist.
    return check.covers(wanted) and not (wanted.options or missing(turn, _located(wanted.paths, run, turn)))


def _located(paths: tuple[str, ...], run: Run, turn: Turn) -> tuple[str, ...]:
    return tuple(turn.place.locate(path.removesuffix("..."), run.check.cwd) for path in paths)
