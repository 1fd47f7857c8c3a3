"""Whether a command that the card names has passed, going by the runs that were seen; and if not, why."""

from collections.abc import Callable

from batonpass.analysis import commands
from batonpass.analysis.checks.model import Check, Kind, Outcome, Run
from batonpass.analysis.checks.results import checks_in
from batonpass.analysis.checks.spelling import checks_of
from batonpass.analysis.checks.tools import TOOLS
from batonpass.analysis.paths import is_outside
from batonpass.engine.text import Text
from batonpass.machines.facts import missing
from batonpass.machines.marathon import messages
from batonpass.machines.marathon.state import Marathon, Seen
from batonpass.machines.passes import Spread, SpreadOver, stands_for
from batonpass.machines.session.calls import pending_calls
from batonpass.machines.turn import Turn

Holds = Callable[[Seen], bool]  # Whether the files are still as that run found them.

_PROJECT_FILES = (
    *("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "package.json", "tsconfig.json", "deno.json"),
    *("go.mod", "Cargo.toml", "Gemfile", "composer.json", "*.csproj", "*.sln", "CTestTestfile.cmake"),
)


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
            return still_running(marathon, turn, wanted.tool) or cause(tries[-1] if tries else None, holds, wanted)
        found.append(standing[-1])
    return list(dict.fromkeys(found))


def failures_of(command: str, marathon: Marathon, turn: Turn) -> list[Seen]:
    """The failed last runs of that very command, or of a check in it. A wider or a narrower run does not tell."""
    wanted = (Check(Kind.OTHER, command), *known_checks(command, turn))
    failed = (each for each in marathon.evidence.seen if each.run.outcome is Outcome.FAILED)
    return [each for each in failed if any(each.run.check.covers(one) and one.covers(each.run.check) for one in wanted)]


def still_running(marathon: Marathon, turn: Turn, tool: str = "") -> Text | None:
    """A run of that tool, or of any check, that has no result yet."""
    for since, text in ((marathon.evidence.wrote_at, messages.STILL_RUNNING), (0, messages.STARTED_EARLY)):
        for call in pending_calls(turn, since):
            if any(tool in ("", check.tool) for part in call.command.parts for check in checks_of(part, turn.place)):
                return text.of(command=call.label)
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
    in_place = run.check.cwd == wanted.cwd or _may_be_the_project(run, wanted, alike, scope, turn)
    return in_place and stands_for(run, wanted, turn)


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
