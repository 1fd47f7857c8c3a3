"""Checks files and folders. The runs of one workspace are replayed together, in the order of time."""

import heapq
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import chain, count
from pathlib import Path
from typing import Any

from attrs import field, frozen

from batonpass.analysis.paths import is_outside
from batonpass.engine.errors import InputError, StoreError
from batonpass.engine.verdicts import Verdict
from batonpass.formats.recorded import Site
from batonpass.harness.check.audit import RunAudit
from batonpass.harness.check.guarded import Shared
from batonpass.harness.check.journal import check_journal
from batonpass.harness.check.replay import CheckPolicy, Machines, PolicyName, Replay, load_check_policy
from batonpass.harness.check.workspace import RecordedFiles
from batonpass.harness.recordings import NotARun, Recording, files_under, open_runs
from batonpass.harness.recordings.reader import Events, moment_of
from batonpass.harness.reports import Problem, Report, RunReport
from batonpass.runtime.home import PathName
from batonpass.stores.reading import names_a_store

_Workspace = tuple[Replay, RecordedFiles, Shared]


@frozen(order=True)
class _Timed:
    """A run that waits for the others of its workspace."""

    starts: float
    position: int
    path: Path
    root: str
    site: Site = field(order=False)


def check_run(
    run: PathName | Iterable[Mapping[str, Any]],
    *,
    profile: str | None = None,
    policy: PolicyName = None,
    machines: Machines = None,
) -> RunReport:
    """Replay one run, from a file or as events in the format of `feed`. What is unreadable raises `InputError`."""
    if isinstance(run, str | os.PathLike):
        report = check_paths([run], profile=profile, policy=policy, machines=machines)
    else:
        checker = _Checker(load_check_policy(profile, policy, machines), "", together=False)
        checker.alone(0, Recording("events", Events(), enumerate(run, 1)))
        report = checker.report(Verdict.DENY)
    if report.problems:
        raise InputError("; ".join(map(str, report.problems)))
    if len(report.runs) != 1:
        raise InputError(f"{run} holds {len(report.runs)} runs, not one; use check_paths")
    return report.runs[0]


def check_paths(
    paths: Iterable[PathName],
    *,
    profile: str | None = None,
    policy: PolicyName = None,
    machines: Machines = None,
    fail_on: Verdict | str = Verdict.DENY,
    workspace: str = "",
    together: bool = True,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Report:
    """Replay recorded runs under a policy, as `batonpass check` does. What is unreadable is among the `problems`.

    paths: files and folders of runs, or stores as for `check_journal`.
    profile, policy, machines: as for `Engine`.
    fail_on: the mildest verdict that fails a run: "deny", "ask" or "warn".
    workspace: the root of the runs that name none.
    together: the runs of one workspace are replayed together, in the order of time.
    progress: is told how many files of how many are done.
    """
    # A recording may come from another system, whose absolute paths are not this one's.
    root = workspace if not workspace or is_outside(workspace.replace("\\", "/")) else os.path.abspath(workspace)
    machines = None if machines is None else tuple(machines)
    checker = _Checker(load_check_policy(profile, policy, machines), root, together)
    is_store = {path: names_a_store(path) for path in paths}
    for store in filter(is_store.get, is_store):
        try:
            checker.add(check_journal(store, workspace=root or None, profile=profile, policy=policy, machines=machines))
        except (InputError, StoreError) as error:
            checker.add(Report((), (Problem("store", str(error)),)))
    files = list(checker.find(Path(path) for path in is_store if not is_store[path]).values())
    waiting = (checker.start(position, path, named) for position, (path, named) in enumerate(files))
    for done, _ in enumerate(chain(filter(None, waiting), checker.finish_workspaces()), 1):
        progress(done, len(files))
    return checker.report(Verdict(fail_on))


class _Checker:
    def __init__(self, policy: CheckPolicy, workspace: str, together: bool) -> None:
        self._policy, self._workspace, self._together = policy, workspace, together
        self._runs: list[tuple[int, RunReport]] = []
        self._problems: list[Problem] = []
        self._workspaces: dict[tuple[str, Site], list[_Timed]] = {}
        self._openings: set[tuple[str, Site, float | None, str]] = set()

    def add(self, report: Report) -> None:
        self._runs += ((-1, run) for run in report.runs)
        self._problems += report.problems

    def find(self, paths: Iterable[Path]) -> dict[str, tuple[Path, bool]]:
        """Each file once, and whether it was asked for by name."""
        files: dict[str, tuple[Path, bool]] = {}
        for path in paths:
            for found in files_under(path) if os.path.isdir(path) else [path]:
                if isinstance(found, OSError):
                    self._problems.append(Problem(str(found.filename), found.strerror or str(found)))
                else:
                    files.setdefault(os.path.realpath(found), (found, found is path))
        return files

    def start(self, position: int, path: Path, named: bool) -> bool:
        """Checks the file now, or queues it with its workspace. Returns whether it is done."""
        try:
            with closing(open_runs(path)) as runs:
                for run in runs:
                    run.reader.see_root(self._workspace)
                    if self._together and run.reader.workspace and run.starts and not self._is_copy(run):
                        timed = _Timed(run.starts, position, path, run.reader.root, run.reader.site)
                        self._workspaces.setdefault((run.reader.workspace, timed.site), []).append(timed)
                        return False
                    self.alone(position, run)
        except InputError as error:
            # Agents keep their settings and indexes beside their runs.
            if named or not (isinstance(error, NotARun) and path.suffix == ".json"):
                self._problems.append(Problem(str(path), str(error)))
        return True

    def alone(self, position: int, run: Recording) -> None:
        for _ in self._replay(position, run, self._start(run.reader.root, run.reader.site)):
            pass

    def finish_workspaces(self) -> Iterator[None]:
        """Yields as each run ends. A file is opened only when its time has come, so few are open at once."""
        for members in self._workspaces.values():
            workspace, order = self._start(members[0].root, members[0].site), count()
            queue = [(run.starts, next(order), self._reopen(run, workspace)) for run in sorted(members)]
            while queue:
                _, rank, steps = heapq.heappop(queue)
                if (at := next(steps, None)) is None:
                    yield
                else:
                    heapq.heappush(queue, (at, rank, steps))

    def report(self, fail_on: Verdict) -> Report:
        runs = tuple(run for _, run in sorted(self._runs, key=lambda pair: pair[0]))
        return Report(runs, tuple(self._problems), fail_on)

    def _start(self, root: str, site: Site) -> _Workspace:
        return Replay(self._policy, root, site), RecordedFiles(), Shared()

    def _is_copy(self, run: Recording) -> bool:
        """A copy or a fork repeats another run's events, so replaying them together would double each event."""
        opening = (run.reader.workspace, run.reader.site, run.starts, run.reader.origin)
        known = opening in self._openings
        self._openings.add(opening)
        return known

    def _reopen(self, timed: _Timed, workspace: _Workspace) -> Generator[float, None, None]:
        try:
            with closing(open_runs(timed.path)) as runs:
                yield from self._replay(timed.position, next(runs), workspace, timed.starts)
        except InputError as error:
            self._problems.append(Problem(str(timed.path), str(error)))

    def _replay(self, position: int, run: Recording, workspace: _Workspace, at: float = 0) -> Iterator[float]:
        """Given `at`, it yields each event's time before replaying it, so that runs can be interleaved."""
        audit = RunAudit(run, *workspace)
        for line, event in run.events:
            if at:
                moment = moment_of(event.get("at"))
                yield (at := moment.timestamp() if moment else at)
            audit.take(line, event)
        report = audit.close()
        if (report.events or not run.faults) and not run.calls_missed:
            self._runs.append((position, report))
        self._problems += (Problem(run.name, fault) for fault in run.faults)
