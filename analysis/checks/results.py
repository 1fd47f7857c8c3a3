"""What came of each check in a command: from its own exit status where there is one, else from its summary."""

import re
import shlex
from collections.abc import Sequence
from functools import cached_property

from attrs import astuple

from batonpass.analysis.checks.forms import TASK_RUNNER
from batonpass.analysis.checks.model import Check, Counts, Doubt, Kind, Outcome, Run
from batonpass.analysis.checks.sharing import Share, Sharing
from batonpass.analysis.checks.spelling import checks_of, only_formats
from batonpass.analysis.checks.streams import View, is_harmless, outputs_of, view_of
from batonpass.analysis.checks.summaries import Summary, read_output
from batonpass.analysis.checks.tools import SKIPS_TESTS, prints
from batonpass.analysis.paths import Place, is_cache
from batonpass.analysis.shell.model import Command, Part
from batonpass.engine.text import clip
from batonpass.engine.values import evolve, frozen

MAX_COMMAND_CHARS = 160
MAX_CHECKS = 16
_NOT_STARTED = (126, 127)  # The shell's statuses.
_SWAPS_FILES = {"stash", "checkout", "switch", "pull", "merge", "rebase", "reset", "revert", "cherry-pick", "am"}

# With these options, a run can fail although its last summary is green.
_GOES_ON = r"(npm|mvn) .* --?(ws|workspaces|filter|F|r|recursive|no-bail|Dmaven\.test\.failure\.ignore|fn|fail-never)\b"
_COVERAGE = r" --(cov|coverage)\b"
_FAILS_ON_WARNINGS = r" --(deny-warnings|warnings|error-on-warnings|fail-on-\S+)\b"
_WARNINGS = r"\b[1-9]\d* warning|OK, but "
# npm shows the script that it runs, but says nothing if a step of it fails.
_SILENT_STEP = r"(?m)^> .*&& (test|\[|grep|cmp|git diff) "


def read_results(command: Command, status: int | None, output: str, place: Place) -> tuple[Run, ...]:
    """`status` is the whole command's, or None if the host did not tell it."""
    found = [(at, checks) for at, part in enumerate(command.parts) if (checks := checks_of(part, place))]
    call = Sharing(command.parts, dict(found[-MAX_CHECKS:]), status, read_output(output))
    runs = [
        evolve(_Case(call, at, check, command.may_be_cut_short).run(), overtaken=_is_overtaken(call, at, place))
        for at, checks in call.checks.items()
        for check in checks
    ]
    if any(run.fault_found for run in runs):
        # That explains the status. The others may have passed, or never have started.
        return tuple(run for run in runs if run.fault_found or run.outcome is not Outcome.FAILED)
    return tuple(runs)


def checks_in(command: Command, place: Place) -> list[Check]:
    """The checks that together are that command. Empty if it also asks for something else, as `grep -q` does."""
    parts = [part for part in command.parts if not (is_harmless(part) or part.words[:1] in (("source",), (".",)))]
    found = [checks_of(part, place) for part in parts if checks_of(part, place) or not only_formats(part)]
    return [check for checks in found for check in checks] if all(found) and all(p.proven for p in parts) else []


def describe(part: Part) -> str:
    words = [*part.variables, *(shlex.quote(word) if re.search(r"[\s|&;<>()]", word) else word for word in part.words)]
    moved = part.cwd != "." and "--directory" not in part.words
    return clip(f"cd {shlex.quote(part.cwd)} && " * moved + " ".join(words), MAX_COMMAND_CHARS)


@frozen
class _Case:
    """One check, run by the part at `at`."""

    call: Sharing
    at: int
    check: Check
    may_be_cut_short: bool

    def run(self) -> Run:
        run = Run(self.check, describe(self.part), Outcome.FAILED, _counts(self.summaries) if self.is_whole else None)
        if self.has_failed:
            return evolve(run, fault_found=self.found_a_fault)
        if doubt := self.doubt():
            return evolve(run, outcome=Outcome.UNKNOWN, doubt=doubt, counts=None)
        return evolve(run, outcome=Outcome.PASSED if self.ran else Outcome.NOTHING)

    @property
    def has_failed(self) -> bool:
        if self.share.status == 0:
            return self.says_failed and not self.share.mixed
        return self.says_failed or self.broke_off or self.ended_badly

    @property
    def found_a_fault(self) -> bool:
        if any(found.failed and found.form.tool != TASK_RUNNER for found in self.summaries):
            return True
        if self.call.reading.could_not_start or self.share.status in _NOT_STARTED:
            return False
        return (
            self.says_failed
            or self.broke_off
            or (self.share.owns_status and self.ran and self.check.kind is not Kind.PROGRAM)
        )

    def doubt(self) -> Doubt | None:
        """Why it cannot be taken as green, although it is not known to have failed."""
        if self.share.status != 0 and (doubt := self.doubt_without_status()):
            return doubt
        if self.says_failed:
            return Doubt.MIXED
        return None if self.ran or self.is_whole else Doubt.FILTER

    def doubt_without_status(self) -> Doubt | None:
        closing = None if self.in_trouble else self.closing
        if not closing and self.call.status is None and self.part.proven:
            return Doubt.STATUS
        if self.view < View.END or self.part.hides_errors:
            return Doubt.FILTER
        if not closing or re.search(_SILENT_STEP, self.call.reading.text):
            return Doubt.SUMMARY
        if self.share.mixed or self.may_read_an_old_log:
            return Doubt.MIXED
        if not closing.form.is_total and (self.may_be_cut_short or self.call.status is None):
            return Doubt.SUMMARY  # It may have been ended between two packages.
        return Doubt.FILTER if self.may_fail_unseen(closing) else None

    def may_fail_unseen(self, closing: Summary) -> bool:
        reading, typed = self.call.reading, " ".join(self.part.words)
        if re.search(_FAILS_ON_WARNINGS, typed) and re.search(_WARNINGS, reading.text[closing.start :]):
            return True
        if self.view is View.ALL:
            return False
        if re.match(_GOES_ON, " ".join((self.check.tool, *self.check.options))):
            return True
        above = closing.form.above or ("." if re.search(_COVERAGE, typed) else "")  # The verdict on coverage is there.
        return not re.match(above, reading.line_above(closing))

    @property
    def may_read_an_old_log(self) -> bool:
        """In `build && test > log; tail log`, the tests may never have started."""
        earlier = self.call.parts[: self.at]
        may_stop = any(part.runs and part.words[:1] not in (("source",), (".",)) for part in earlier)
        return may_stop and self.part.stdout[:1] not in ("", "|")

    @property
    def broke_off(self) -> bool:
        """Trouble shows that no summary accounts for, and it is this check's."""
        shows = self.in_trouble or (not self.summaries and self.call.reading.could_not_start)
        others = (share for at, share in self.call.shares.items() if at != self.at and share.status != 0)
        is_unexplained = not any(found.failed for share in others for found in share.summaries)
        return shows and not self.share.mixed and (self.share.owns_status or (not self.closing and is_unexplained))

    @property
    def ended_badly(self) -> bool:
        """The status is its own, or nothing shows that a later part ran."""
        later_output = self.closing and self.closing.end < len(self.call.reading.text)
        return bool(self.share.status) and (self.share.owns_status or not later_output)

    @cached_property
    def in_trouble(self) -> bool:
        if not self.closing:
            return self.call.reading.shows_trouble()
        # After another check has begun, trouble may be that one's.
        return self.at == max(self.call.checks) and self.call.reading.shows_trouble(self.closing.end)

    @cached_property
    def summaries(self) -> list[Summary]:
        found = self.share.summaries
        if self.share.status == 0 and prints(self.check) and found and found[-1].form.is_total:
            return found[-1:]  # Any before it was printed by one of its tests.
        return found

    @cached_property
    def closing(self) -> Summary | None:
        """A linter's all-clear does not close a run of tests."""
        kinds = (Kind.TEST, None) if self.check.kind is Kind.TEST else (*Kind, None)
        return next((found for found in self.summaries[::-1] if found.form.closes and found.form.kind in kinds), None)

    @property
    def says_failed(self) -> bool:
        return any(found.failed for found in self.summaries)

    @property
    def ran(self) -> bool:
        told_to_skip = any(map(SKIPS_TESTS.fullmatch, self.check.options))
        return self.check.kind is Kind.BUILD or (_anything_ran(self.summaries) and not told_to_skip)

    @property
    def is_whole(self) -> bool:
        """Its summaries speak for all of the run, and for nothing else."""
        return not self.share.mixed and (self.view is View.ALL or all(found.form.is_total for found in self.summaries))

    @cached_property
    def view(self) -> View:
        return view_of(self.at, self.call.parts, self.call.reading.lines)

    @property
    def share(self) -> Share:
        return self.call.shares[self.at]

    @property
    def part(self) -> Part:
        return self.call.parts[self.at]


def _of_tests(summaries: Sequence[Summary]) -> Sequence[Summary]:
    """All of them, if none speaks of tests."""
    return [found for found in summaries if found.form.kind is Kind.TEST] or summaries


def _anything_ran(summaries: Sequence[Summary]) -> bool:
    """A tool's counts outweigh its other lines: Go says `ok` of a package whose tests were all skipped."""
    deciding = _of_tests(summaries)
    counting = {found.form.tool for found in deciding if found.counts}
    return not deciding or any(found.ran for found in deciding if found.counts or found.form.tool not in counting)


def _counts(summaries: Sequence[Summary]) -> Counts | None:
    counted = [found for found in _of_tests(summaries) if found.counts]
    closing = [found for found in counted if found.form.closes] or counted
    columns = zip(*(astuple(found.counts) for found in closing if found.counts), strict=True)
    return Counts(*map(sum, columns)) if closing else None


def _is_overtaken(call: Sharing, at: int, place: Place) -> bool:
    for later, part in enumerate(call.parts[at + 1 :], at + 1):
        # A file that only takes a check's output changes no result.
        logs = outputs_of(part) if later in call.checks or later in call.readers else set()
        written = [path for path in part.writes if not (path in logs or place.is_temp(path) or is_cache(path))]
        if written or _swaps_files(part) or (only_formats(part) and later not in call.checks):
            return True
    return False


def _swaps_files(part: Part) -> bool:
    is_git = part.runs and part.words[:1] == ("git",)
    return is_git and not _SWAPS_FILES.isdisjoint(part.words[1:2]) and {"-b", "-c"}.isdisjoint(part.words)
