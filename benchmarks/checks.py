"""Measures how the results of checks are read in recorded sessions, for each subfolder of FOLDER.

Usage: python benchmarks/checks.py [--show] FOLDER

The truth never comes from the reader:
  as run    A check that ran alone, with its exit status, which is the truth.
  tail -N   The same, read again with status 0 and only the last N lines.
  tail/tee  A check that really ran behind `tail` or `tee`. The crude patterns below label it.
  filtered  The same behind any other filter. Its green runs are not counted: they are meant to be unknown.
A green run behind a pipe is counted only if the crude patterns see its summary.
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from batonpass.analysis.checks.model import Outcome
from batonpass.analysis.checks.results import read_results
from batonpass.analysis.failures import without_colour
from batonpass.analysis.paths import Place
from batonpass.analysis.shell.walk import classify
from batonpass.engine.errors import InputError
from batonpass.harness.recordings import files_under, open_runs

TAILS = (5, 20, 100)
CHECK = re.compile(
    r"(?:cd \S+ && )?(?:\w+=\S+ )*(?:npx |bunx |uv run |python3? -m )?"
    r"(?:go (?:test|vet|build)|golangci-lint run|pytest|vitest|jest|tsc|eslint|biome (?:check|lint)"
    r"|cargo (?:test|check)|(?:bun|npm|pnpm|yarn|mise|make)(?: run)? (?:test|lint|build|typecheck|check))"
    r"""(?:[^|;&\n'"<>]|'[^']*'|"[^"]*"|2>&1)*(?P<filters>\|[^;&\n]*)?"""
)
RED = re.compile(
    r"(?m)^(?:\[\S+\] )?\s*(?:FAIL\b|--- FAIL|\(fail\)|panic:|[1-9]\d* (?:fail|issues:|errors?$)|Found [1-9]\d* error)"
    r"|error TS\d|\b[1-9]\d* failed|exited with code [1-9]|ERROR task failed|\([1-9]\d* errors?,|^\S+\.go:\d+:\d+: "
)
GREEN = re.compile(r"(?m)^(?:\[\S+\] )?\s*(?:ok\s+\S+\s+\S+$|Ran [1-9]\d* tests|0 issues|Checked \d+ f)|\b\d+ passed")
ONLY_TAIL = re.compile(r"(?:\| *(?:tail|tee)\b[^|]*)+")


class Case(NamedTuple):
    way: str
    fails: bool
    command: str
    status: int
    output: str


def cases_of(command: str, status: int, output: str) -> Iterator[Case]:
    found, output = CHECK.fullmatch(command.strip()), without_colour(output)
    if not found or re.search(r"--help|--version|-list\b", command) or "in background with ID" in output:
        return
    if filters := found["filters"]:
        is_tail = ONLY_TAIL.fullmatch(filters)
        if RED.search(output) or (is_tail and GREEN.search(output)):
            yield Case("tail/tee" if is_tail else "filtered", bool(RED.search(output)), command, status, output)
        return
    yield Case("as run", status != 0, command, status, output)
    lines = re.sub(r"\AExit code \d+\n?", "", output).rstrip().split("\n")
    for count in TAILS:
        end = "\n".join(lines[-count:])
        if status or GREEN.search(end):
            yield Case(f"tail -{count}", status != 0, f"{command.strip()} 2>&1 | tail -{count}", 0, end)


def cases_in(path: Path) -> Iterator[tuple[Case, Place]]:
    for recording in open_runs(path):
        for _, event in recording.events:
            result = event.get("result") if event.get("kind") == "shell" else None
            if result and result.get("status_known", True) and (result["ok"] or result.get("exit_code")):
                for case in cases_of(event["command"], result.get("exit_code") or 0, result["output"]):
                    yield case, Place(recording.reader.root or "/project")


def cases_under(folder: Path) -> Iterator[tuple[Case, Place]]:
    for path in (path for path in files_under(folder) if isinstance(path, Path)):
        try:
            yield from cases_in(path)
        except InputError as error:
            print(f"left out {path.name}: {error}", file=sys.stderr)


def outcome_of(case: Case, place: Place) -> Outcome | None:
    runs = read_results(classify(case.command, place), case.status, case.output, place)
    worst_first = (Outcome.FAILED, Outcome.UNKNOWN, Outcome.NOTHING, Outcome.PASSED)
    return min((run.outcome for run in runs), key=worst_first.index, default=None)


def report(name: str, way: str, seen: Counter[tuple[bool, Outcome | None]]) -> None:
    def share(fails: bool, outcome: Outcome) -> str:
        total = sum(count for (truth, _), count in seen.items() if truth is fails)
        return f"{seen[fails, outcome]}/{total} ({seen[fails, outcome] / total:.0%})" if total else "-"

    print(
        f"{name:18} {way:10} failures seen {share(True, Outcome.FAILED):16} green accepted "
        f"{share(False, Outcome.PASSED):17} failure as pass {seen[True, Outcome.PASSED]}, "
        f"green as failure {seen[False, Outcome.FAILED]}"
    )


def measure(folder: Path, *, show: bool) -> None:
    tallies = defaultdict[tuple[str, str], Counter[tuple[bool, Outcome | None]]](Counter)
    for project in sorted(path for path in folder.iterdir() if path.is_dir()):
        for case, place in cases_under(project):
            outcome = outcome_of(case, place)
            for name in (project.name, "(all)"):
                tallies[name, case.way][case.fails, outcome] += 1
            if show and outcome is not (Outcome.FAILED if case.fails else Outcome.PASSED):
                print(f"{case.way}, {'red' if case.fails else 'green'} read as {outcome}: {case.command[-150:]}")
                print(*(f"    {line[:120]}" for line in case.output.rstrip().split("\n")[-6:]), sep="\n")
    for (name, way), seen in sorted(tallies.items()):
        report(name, way, seen)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--show", action="store_true", help="print each case that is not read as its truth")
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    measure(arguments.folder, show=arguments.show)
