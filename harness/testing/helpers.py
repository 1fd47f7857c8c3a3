"""An assertion on recorded runs, and a clock for tests."""

import os
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from batonpass.engine.errors import InputError
from batonpass.engine.verdicts import Verdict
from batonpass.harness.check import RunReport, check_paths, check_run
from batonpass.harness.check.replay import Machines, PolicyName
from batonpass.runtime.home import PathName


def assert_conforms(
    run: PathName | Iterable[PathName] | Iterable[Mapping[str, Any]],
    *,
    profile: str | None = None,
    policy: PolicyName = None,
    machines: Machines = None,
    fail_on: str = "deny",
) -> None:
    """Fail with the findings if the policy would have denied something in a recorded run.

    run: a list of events in the format of `batonpass feed`, or what `batonpass check` reads: a file, a folder or a list
        of them. Runs of one workspace are replayed together.
    profile, policy, machines: as for `Engine`.
    fail_on: "ask" or "warn" makes it fail on milder findings too.

    It raises `InputError` if something is unreadable, or there is no run.
    """
    __tracebackhide__ = True
    if fail_on not in ("warn", "ask", "deny"):
        raise InputError(f'fail_on must be "warn", "ask" or "deny", not {fail_on!r}')
    given = [run] if isinstance(run, str | os.PathLike | Mapping) else list(run)
    reports = _checked(given, profile, policy, machines)
    if failed := [str(report) for report in reports if report.fails(Verdict(fail_on))]:
        which = "The run does" if len(reports) == 1 else f"Of {len(reports)} runs, these do"
        raise AssertionError("\n".join([f"{which} not conform:", *failed]))


def _checked(given: list[Any], profile: str | None, policy: PolicyName, machines: Machines) -> tuple[RunReport, ...]:
    if not given:
        raise InputError("no run found: there are no events and no paths")
    if not all(isinstance(item, str | os.PathLike) for item in given):
        return (check_run(given, profile=profile, policy=policy, machines=machines),)
    report = check_paths(given, profile=profile, policy=policy, machines=machines)
    if report.problems:
        raise InputError("; ".join(map(str, report.problems)))
    if not report.runs:
        raise InputError(f"no run found in {', '.join(map(str, given))}")
    return report.runs


class VirtualClock:
    """Time that passes only when a test says so. Give it to `Engine(clock=…)`."""

    def __init__(self, start: datetime = datetime(2026, 1, 5, 9, tzinfo=UTC)) -> None:
        self._now = start.timestamp()

    def __call__(self) -> float:
        return self._now

    def advance(self, *, seconds: float = 0, minutes: float = 0, hours: float = 0) -> None:
        """Move the time forward."""
        self._now += seconds + 60 * minutes + 3600 * hours
