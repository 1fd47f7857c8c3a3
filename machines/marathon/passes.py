"""Whether a command that the card names has passed, going by the runs that were seen; and if not, why."""

import posixpath
from collections.abc import Callable

from attrs import evolve, frozen

from batonpass.analysis import commands
from batonpass.analysis.checks.model import Check, Kind, Outcome, Run
from batonpass.analysis.checks.results import checks_in
from batonpass.analysis.checks.spelling import checks_of
from batonpass.analysis.checks.tools import TOOLS
from batonpass.analysis.checks.weakening import is_test_file
from batonpass.analysis.paths import is_outside, is_source_code, within
from batonpass.engine.facts import Fact
from batonpass.engine.text import Text
from batonpass.engine.workspace import EffectContext, present_files
from batonpass.machines.facts import missing
from batonpass.machines.marathon import messages
from batonpass.machines.marathon.state import Marathon, Seen
from batonpass.machines.session.calls import pending_calls
from batonpass.machines.turn import Turn

Holds = Callable[[Seen], bool]  # Whether the files are still as that run found them.

_PROJECT_FILES = (
    *("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "package.json", "tsconfig.json", "deno.json"),
    *("go.mod", "Cargo.toml", "Gemfile", "composer.json", "*.csproj", "*.sln", "CTestTestfile.cmake"),
)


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


def passes_of(command: str, marathon: Marathon, holds: Holds, turn: Turn) -> list[Seen] | Text:
    """The runs by which that command has passed, or why it has not."""
    seen = marathon.evidence.seen
    whole = next((each for each in reversed(seen) if each.run.check == Check(Kind.OTHER, command)), None)
    if whole and whole.run.outcome is Outcome.PASSED and holds(whole):
        return [whole]
    found = []
    for wanted in wanted_by(command, turn):
        alike = [each for each in seen if each.run.check.tool == wanted.tool]
        standing = [
            each for each in alike if not each.run.doubt and _stands_for(each.run, wanted, alike, marathon.scope, turn)
        ]
        if not (standing and standing[-1].run.outcome is Outcome.PASSED and holds(standing[-1])):
            # Another run of the tool is worth naming only if it was made since the last change.
            tries = [
                each
                for each in alike
                if each in standing or holds(each) or (each.fresh and each.run.doubt) or each.run.overtaken
            ]
            return still_running(turn, wanted.tool) or cause(tries[-1] if tries else None, holds, wanted)
        found.append(standing[-1])
    return list(dict.fromkeys(found))


def still_running(turn: Turn, tool: str = "") -> Text | None:
    """A run of that tool, or of any check, that has no result yet."""
    for call in pending_calls(turn):
        if any(tool in ("", check.tool) for part in call.command.parts for check in checks_of(part, turn.place)):
            return messages.STILL_RUNNING.of(command=call.label)
    return None


def cause(last: Seen | None, holds: Holds, wanted: Check | None = None) -> Text:
    """Why the last run of a tool does not count."""
    if last is None:
        return messages.NEVER_RAN
    run = last.run
    if run.outcome is not Outcome.PASSED:
        return why_not(run)
    if run.overtaken or not holds(last) or wanted is None:
        return (messages.OVERTAKEN if run.overtaken else messages.STALE).of(command=run.command)
    return (messages.ELSEWHERE if run.check.cwd != wanted.cwd else messages.NARROWED).of(command=run.command)


def why_not(run: Run) -> Text:
    text = messages.DOUBTS[run.doubt] if run.doubt else messages.OUTCOMES[run.outcome]
    return text.of(command=run.command)


def known_checks(command: str, turn: Turn) -> list[Check]:
    return checks_in(commands.named(command, turn.place), turn.place)


def wanted_by(command: str, turn: Turn) -> list[Check]:
    return known_checks(command, turn) or [Check(Kind.OTHER, command)]


def _stands_for(run: Run, wanted: Check, alike: list[Seen], scope: tuple[str, ...], turn: Turn) -> bool:
    check = run.check
    if check.cwd != wanted.cwd:
        if not _may_be_the_project(run, wanted, alike, scope, turn):
            return False
        check = evolve(check, cwd=".")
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


def _may_be_the_project(run: Run, wanted: Check, alike: list[Seen], scope: tuple[str, ...], turn: Turn) -> bool:
    """A card that names no folder may mean a project inside the workspace. A part of the project does not do."""
    folder = run.check.cwd
    others = [each for each in alike if each.run.check.cwd != folder and not is_outside(each.run.check.cwd)]
    at_root = max((each.most_tests for each in others if each.run.check.cwd == "."), default=0)
    contradicted = any(each.run.fault_found for each in others) or (run.counts and run.counts.passed < at_root)
    if (
        wanted.cwd != "."
        or contradicted
        or is_outside(folder)
        or not any(turn.place.overlap(folder, top) for top in scope)
    ):
        return False
    if len(missing(turn, wanted.paths)) < len(wanted.paths):  # Its files are at the root.
        return False
    markers = tuple(f"{folder}/{name}" for name in _PROJECT_FILES)
    if wanted.tool not in TOOLS or len(missing(turn, markers)) < len(markers):
        return True  # A task runner finds the project's file by itself, or fails.
    return not (turn.facts[SpreadOver((folder,), wanted.kind is Kind.TEST)] or Spread()).outside
