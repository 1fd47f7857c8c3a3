"""Fails a test when a run broke the protocols."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from batonpass.engine.errors import InputError
from batonpass.engine.verdicts import Verdict
from batonpass.harness.check import check_run


def assert_conforms(
    run: str | os.PathLike[str] | Iterable[Mapping[str, Any]],
    *,
    profile: str | None = None,
    policy: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    fail_on: str = "deny",
) -> None:
    """`run` is a recording that `batonpass check` reads, or events in the format of `batonpass feed`."""
    __tracebackhide__ = True
    if fail_on not in ("warn", "ask", "deny"):
        raise InputError(f'fail_on must be "warn", "ask" or "deny", not {fail_on!r}')
    report = check_run(run, profile=profile, policy=policy)
    if report.fails(Verdict(fail_on)):
        raise AssertionError(f"The run does not conform:\n{report}")
