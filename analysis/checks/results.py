"""What came of each check in a command: from its own exit status where there is one, else from its summary."""

import re
import shlex
from collections.abc import Sequence

from attrs import astuple, evolve, frozen

from batonpass.analysis.checks.model import Check, Counts, Doubt, Kind, Outcome, Run
from batonpass.analysis.checks.spelling import checks_of, only_formats
from batonpass.analysis.checks.streams import View, could_print_a_summary, outputs_of, readers_of, view_of
from batonpass.analysis.checks.summaries import TASK_RUNNER, Reading, Summary, read_output
from batonpass.analysis.checks.tools import TOOLS
from batonpass.analysis.paths import Place, is_cache
from batonpass.analysis.shell.model import Command, Part
from batonpass.engine.text import clip

MAX_COMMAND_CHARS = 160
MAX_CHECKS = 16
# With these, a later package's summary is green whatever became of an earlier one, or the verdict stands above it.
_FAILS_UNSEEN = re.compile(r"-+(?:ws|workspaces|filter|F|no-bail|cov-fail-under)\b.*")
_SWAPS_FILES = {"stash", "checkout", "switch", "pull", "merge", "rebase", "reset", "revert", "cherry-pick", "am"}


def read_results(command: Command, status: int | None, output: str, place: Place) -> tuple[Run, ...]:
    """`status` is the whole command's, or None if the host did not tell it."""
    checks = {at: found for at, part in enumerate(command.parts) if (found := checks_of(part, place))}
    checks = dict(list(checks.items())[-MAX_CHECKS:])
    call = _Call(command, status, read_output(output), checks)
    runs = [(at, call.judge(at, check)) for at, found in checks.items() for check in found]
    if any(run.fault_found for _, run in runs):
        # That explains the status. The others may have passed, or never have started.
        runs = [(at, run) for at, run in runs if run.fault_found or run.outcome is not Outcome.FAILED]
    return tuple(evolve(run, overtaken=call.is_overtaken(at, place)) for at, run in runs)


def checks_in(command: Command, place: Place) -> list[Check]:
    """The checks that together are that command. Empty if it also asks for something else, as `grep -q` does."""
    parts = [part for part in command.parts if not (_is_harmless(part) or part.words[:1] in (("source",), (".",)))]
    found = [checks_of(part, place) for part in parts if checks_of(part, place) or not only_formats(part)]
    return [check for checks in found for check in checks] if all(found) and all(p.proven for p in parts) else []


def describe(part: Part) -> str:
    words = [*part.variables, *(shlex.quote(word) if re.search(r"[\s|&;<>()]", word) else word for word in part.words)]
    moved = part.cwd != "." and "--directory" not in part.words
    return clip(f"cd {shlex.quote(part.cwd)} && " * moved + " ".join(words), MAX_COMMAND_CHARS)


@frozen
class _Call:
    command: Command
    status: int | None
    reading: Reading
    checks: dict[int, list[Check]]  # By the place of their part.

    def judge(self, at: int, check: Check) -> Run:
        parts, reading = self.command.parts, self.reading
        summaries, shared = self._summaries_of(at)
        mixed = shared or self._others_could_print(at)
        view, (status, is_own) = view_of(at, parts, reading.lines), self._status_of(at)
        if status == 0 and _prints(check) and summaries and summaries[-1].form.is_total:
            summaries = summaries[-1:]  # Any before it was printed by one of its tests.
        complete = not mixed and (view is View.ALL or all(found.form.is_total for found in summaries))
        failed, ran = any(found.failed for found in summaries), check.kind is Kind.BUILD or _any_test_ran(summaries)
        run = Run(check, describe(parts[at]), Outcome.UNKNOWN, _counts(summaries) if complete else None)
        if status == 0:
            if failed and mixed:
                return evolve(run, doubt=Doubt.MIXED)
            if failed:
                return evolve(run, outcome=Outcome.FAILED, fault_found=True)
            if ran:
                return evolve(run, outcome=Outcome.PASSED)
            return evolve(run, outcome=Outcome.NOTHING) if complete else evolve(run, doubt=Doubt.FILTER)
        closed_at = max((found.end for found in summaries if _closes(found, check)), default=0)
        # After another check has begun, trouble may be that one's.
        in_trouble = (at == max(self.checks) or not closed_at) and reading.shows_trouble(closed_at)
        broke_off = in_trouble or (not summaries and reading.could_not_start)
        if failed or (broke_off and not mixed and (is_own or (not closed_at and self._alone_unexplained(at)))):
            return evolve(run, outcome=Outcome.FAILED, fault_found=failed or not reading.could_not_start)
        if status and (is_own or closed_at in (0, len(reading.text))):
            found_fault = is_own and ran and check.kind is not Kind.PROGRAM and not reading.could_not_start
            return evolve(run, outcome=Outcome.FAILED, fault_found=found_fault and status not in (126, 127))
        if doubt := self._doubt(at, check, summaries, view, mixed=mixed, closed=closed_at > 0 and not in_trouble):
            return evolve(run, doubt=doubt, counts=None)
        if ran:
            return evolve(run, outcome=Outcome.PASSED)
        return evolve(run, outcome=Outcome.NOTHING) if complete else evolve(run, doubt=Doubt.FILTER)

    def is_overtaken(self, at: int, place: Place) -> bool:
        parts = self.command.parts
        loggers = {later for check in self.checks for later in (check, *readers_of(check, parts))}
        for later, part in enumerate(parts[at + 1 :], at + 1):
            # A file that only takes a check's output changes no result.
            logs = outputs_of(part) if later in loggers else set()
            written = [path for path in part.writes if not (path in logs or place.is_temp(path) or is_cache(path))]
            if written or _swaps_files(part) or (only_formats(part) and later not in self.checks):
                return True
        return False

    def _doubt(
        self, at: int, check: Check, summaries: list[Summary], view: View, *, mixed: bool, closed: bool
    ) -> Doubt | None:
        part = self.command.parts[at]
        if self.status is None and part.proven and not closed:
            return Doubt.STATUS
        if view < View.END or part.hides_errors:
            return Doubt.FILTER
        if not closed:
            return Doubt.SUMMARY
        if mixed:
            return Doubt.MIXED
        closing = [found for found in summaries if _closes(found, check)][-1]
        if not closing.form.is_total and (self.command.time_limited or self.status is None):
            return Doubt.SUMMARY  # It may have been ended between two packages.
        unseen = any(map(_FAILS_UNSEEN.fullmatch, (*check.options, *check.extras))) or self._may_hide_earlier(closing)
        return Doubt.FILTER if unseen and view is not View.ALL else None

    def _may_hide_earlier(self, closing: Summary) -> bool:
        """Playwright lists its failures above its last line, so that a line of another kind must be in sight."""
        before = self.reading.text[: closing.start].rstrip("\n").rpartition("\n")[2]
        return closing.form.hides_earlier and not (closing.form.is_total and re.match(r"[✓✔·°[-]|Running ", before))

    def _status_of(self, at: int) -> tuple[int | None, bool]:
        """The status that bears on that part, and whether no other part can have caused it."""
        parts, part, status = self.command.parts, self.command.parts[at], self.status
        if part.status_echo:
            before, _, after = map(re.escape, part.status_echo.partition("$?"))
            shown = re.findall(rf"(?m)^{before}(\d{{1,3}}){after}$", self.reading.text)
            echoes = [later for later, other in enumerate(parts) if " ".join(other.words) == f"echo {part.status_echo}"]
            if not shown or len(shown) != len(echoes):
                return None, False
            number = sum(echo < at for echo in echoes)
            group = range(echoes[number - 1] if number else 0, echoes[number])
            status, suspects = int(shown[number]), [other for other in group if parts[other].status_echo]
        else:
            fallible = [other for other in range(len(parts)) if not _is_harmless(parts[other])]
            suspects = [other for other in fallible if parts[other].proven] or fallible
            if not (at in suspects if status else part.proven):
                return None, False
        return status, [other for other in suspects if not _is_harmless(parts[other])] == [at]

    def _summaries_of(self, at: int) -> tuple[list[Summary], bool]:
        """Those that it may have printed, and whether another check may have printed one of them."""
        claims = [(found, self._claimants(found)) for found in self.reading.summaries]
        mine = [(found, places) for found, places in claims if at in places]
        places = sorted({place for found, places in mine for place in places if found.form.tool != TASK_RUNNER})
        summaries = [found for found, _ in mine]
        closing = [found for found in summaries if found.form.closes and found.form.is_total]
        if len(places) > 1 and len(closing) == len(places):
            number = places.index(at)  # Each printed one, in turn.
            start = closing[number - 1].end if number else 0
            end = closing[number].end if at != places[-1] else len(self.reading.text)
            return [found for found in summaries if start <= found.start < end], False
        if len(self.checks) > 1 and at != max(self.checks) and self._status_of(at)[0] == 0:
            summaries = [found for found in summaries if found.form.tool != TASK_RUNNER]
        return summaries, len(places) > 1

    def _claimants(self, summary: Summary) -> list[int]:
        form = summary.form
        checks = [(at, check) for at, found in self.checks.items() for check in found]
        own = [at for at, check in checks if _is_its_own(summary, check)]
        unknown = [(at, check) for at, check in checks if not _prints(check)]
        alike = [at for at, check in unknown if form.kind and (check.kind is Kind.TEST) == (form.kind is Kind.TEST)]
        return sorted({*own, *(alike or ([] if own else [at for at, _ in unknown]))})

    def _others_could_print(self, at: int) -> bool:
        parts = self.command.parts
        explained = {later for place in self.checks for later in (place, *readers_of(place, parts))}
        filters = {later for later in explained - self.checks.keys() if parts[later].runs}
        others = (other for other in range(len(parts)) if other != at and other not in explained - filters)
        return any(could_print_a_summary(other, parts) for other in others)

    def _alone_unexplained(self, at: int) -> bool:
        """No other check is known to have failed, or could have printed the trouble in place of this one."""
        others = [other for other in self.checks if other != at and self._status_of(other)[0] != 0]
        return not any(found.failed for other in others for found in self._summaries_of(other)[0])


def _prints(check: Check) -> str:
    return TOOLS[check.tool].prints if check.tool in TOOLS else ""


def _is_its_own(summary: Summary, check: Check) -> bool:
    tool, own = summary.form.tool, _prints(check)
    if tool in ("cargo build", "dotnet build"):
        return bool(own) and own.split()[0] in (tool.split()[0], "nextest")
    return bool(own) and (tool == own or (not tool and check.kind is Kind.TEST) or (tool, own) == ("node", "mocha"))


def _closes(summary: Summary, check: Check) -> bool:
    """A linter's all-clear does not close a run of tests."""
    return summary.form.closes and (check.kind is not Kind.TEST or summary.form.kind in (Kind.TEST, None))


def _any_test_ran(summaries: Sequence[Summary]) -> bool:
    """True too where nothing speaks of tests."""
    tests = [found for found in summaries if found.form.kind is Kind.TEST]
    by_tool = ([found for found in tests if found.form.tool == tool] for tool in {found.form.tool for found in tests})
    return not tests or any(any(each.ran for each in [f for f in own if f.counts] or own) for own in by_tool)


def _counts(summaries: Sequence[Summary]) -> Counts | None:
    """Of its tests, if it has any."""
    tests = [found for found in summaries if found.form.kind is Kind.TEST]
    counted = [found for found in tests or summaries if found.counts]
    closing = [found for found in counted if found.form.closes] or counted
    columns = zip(*(astuple(found.counts) for found in closing if found.counts), strict=True)
    return Counts(*map(sum, columns)) if closing else None


def _is_harmless(part: Part) -> bool:
    filters = part.stdin.startswith("|") and part.words[:1] in (("tail",), ("head",), ("tee",), ("cat",))
    return filters or part.words[:1] in (("echo",), ("printf",), ("true",))


def _swaps_files(part: Part) -> bool:
    is_git = part.runs and part.words[:1] == ("git",)
    return is_git and not _SWAPS_FILES.isdisjoint(part.words[1:2]) and {"-b", "-c"}.isdisjoint(part.words)
