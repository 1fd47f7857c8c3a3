"""Replays recorded runs through the real machines, and reports what the policy would have said.

`runs` orders the files, `audit` decides what each event stands for, and `seat` puts it before the machines in `replay`.
`printed`, `papers`, `actions` and `batons` understand agents that follow the protocols without calling the actions.
"""

from batonpass.harness.check.runs import check_paths, check_run
from batonpass.harness.reports import Report, RunReport

__all__ = ["Report", "RunReport", "check_paths", "check_run"]
