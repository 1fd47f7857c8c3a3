"""Replays recorded runs through the real machines, and reports what the policy would have said."""

# `runs` orders the files, `audit` decides what each event means, and `host` sends it to the engine in `replay`.
# `printed`, `documents`, `actions` and `batons` infer the actions of agents that follow the protocols as a prompt.
# `guarded` replays what an engine decided on live, from its recording or from its `journal`.

from batonpass.harness.check.journal import check_journal
from batonpass.harness.check.runs import check_paths, check_run
from batonpass.harness.reports import Report, RunReport

__all__ = ["Report", "RunReport", "check_journal", "check_paths", "check_run"]
