"""Runs the searches, side by side, and finds the rows that none of them took."""

import os
import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from batonpass.formats.policy import Policy, overlaid
from batonpass.harness.verification.bounds import bounded
from batonpass.harness.verification.model import Model
from batonpass.harness.verification.models import MODELS
from batonpass.harness.verification.report import Report
from batonpass.harness.verification.search import Searched, search
from batonpass.machines.registry import Registry

MOST_PROCESSES = 8


def verify(policy: Policy | None = None, *, only: Collection[str] = (), processes: int | None = None) -> Report:
    """Without a policy, the machines as they ship. `only` names some of the models.

    Every row must be taken, unless a policy or `only` may be the reason that one is not.
    """
    began = time.monotonic()
    jobs = [
        (model.name, small) for model in MODELS if model.name in only or not only for small in _policies(model, policy)
    ]
    processes = min(processes or os.cpu_count() or 1, len(jobs), MOST_PROCESSES)
    if processes > 1:
        with ProcessPoolExecutor(processes) as pool:
            searches = tuple(pool.map(_search, jobs))
    else:
        searches = tuple(map(_search, jobs))
    rows = dict(_rows(searches))
    untaken = tuple(name for name, taken in rows.items() if not taken)
    return Report(searches, len(rows), untaken, policy is None and not only, time.monotonic() - began)


def _policies(model: Model, given: Policy | None) -> Iterator[dict[str, Any]]:
    if given and model.policy:
        return  # It is about a policy other than the user's.
    for policy in [given] if given else [Registry().policy({"profile": name}) for name in model.profiles]:
        yield overlaid(bounded(policy, limits_calls=model.limits_calls), model.policy)


def _search(job: tuple[str, dict[str, Any]]) -> Searched:
    """A model holds functions, so it goes to another process by name."""
    name, policy = job
    return search(next(model for model in MODELS if model.name == name), policy)


def _rows(searches: Sequence[Searched]) -> Iterator[tuple[str, bool]]:
    taken = {row for searched in searches for row in searched.rows}
    for machine in (machine for protocol in Registry().protocols for machine in protocol.machines):
        for position, name in enumerate(machine.chart.branches.values()):
            yield f"{machine.name}, row {position + 1}: {name}", (machine.name, position) in taken
