"""Runs the searches, side by side, and finds the rows that none of them took."""

import os
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

from batonpass.engine.errors import InputError
from batonpass.engine.inputs import nearest
from batonpass.formats.policy import overlaid
from batonpass.harness.verification.bounds import bounded
from batonpass.harness.verification.model import Model
from batonpass.harness.verification.models import MODELS
from batonpass.harness.verification.models.own import own_models
from batonpass.harness.verification.report import SearchReport
from batonpass.harness.verification.search import Searched, search
from batonpass.machines.registry import Registry
from batonpass.runtime.home import PathName, UserConfig
from batonpass.runtime.policies import Loaded, load_policy

MOST_PROCESSES = 8
MOST_ROUNDS = 5  # Of searching a user's protocol again, with the commands that its refusals have named.


def verify(
    policy: Mapping[str, Any] | PathName | None = None,
    profile: str | None = None,
    *,
    only: Collection[str] = (),
    config: UserConfig | None = None,
    processes: int | None = None,
) -> SearchReport:
    """Without a policy or a profile, the machines as they ship. `only` names models, or protocols of the policy's own.

    Every row must be taken, unless a policy or `only` may be the reason that one is not.
    """
    began, as_shipped = time.monotonic(), policy is None and profile is None
    load = partial(load_policy, policy, profile, config=None if as_shipped else config)
    loaded = load()
    # One that needs a policy of its own says nothing about the user's.
    models = _chosen([model for model in _models(loaded) if as_shipped or not model.policy], only)
    jobs = [(model.name, small) for model in models for small in _policies(model, loaded, as_shipped)]
    processes = min(processes or os.cpu_count() or 1, len(jobs), MOST_PROCESSES)
    if processes > 1:
        with ProcessPoolExecutor(processes) as pool:
            searches = tuple(pool.map(partial(_search, load), jobs))
    else:
        searches = tuple(_search(load, job) for job in jobs)
    rows = dict(_rows(models, searches))
    untaken = tuple(name for name, taken in rows.items() if not taken)
    return SearchReport(searches, len(rows), untaken, as_shipped and not only, time.monotonic() - began)


def _models(loaded: Loaded, said: Collection[tuple[str, str]] = ()) -> list[Model]:
    return [*(model for each in loaded.registry.custom for model in own_models(each, loaded.policy, said)), *MODELS]


def _chosen(models: list[Model], only: Collection[str]) -> list[Model]:
    names = [model.name for model in models]
    for name in only:
        if name not in names:
            raise InputError(f'there is no model "{name}"{nearest(name, names)}; the models are {"; ".join(names)}')
    return [model for model in models if not only or model.name in only or (model.own and model.own.name in only)]


def _policies(model: Model, loaded: Loaded, as_shipped: bool) -> Iterator[dict[str, Any]]:
    shipped = (loaded.registry.policy({"profile": name}) for name in model.profiles)
    for policy in shipped if as_shipped else [loaded.policy]:
        yield overlaid(bounded(policy, limits_calls=model.limits_calls), model.policy)


def _search(load: "partial[Loaded]", job: tuple[str, dict[str, Any]]) -> Searched:
    """Models and protocols hold functions, so another process makes them anew."""
    (name, policy), loaded = job, load()
    said: frozenset[tuple[str, str]] = frozenset()
    searched, moves = None, 0
    for _ in range(MOST_ROUNDS):
        model = next(model for model in _models(loaded, said) if model.name == name)
        if len(model.moves) == moves:
            break
        searched, moves = search(model, policy, loaded.registry), len(model.moves)
        said |= searched.said
    assert searched
    return searched


def _rows(models: Sequence[Model], searches: Sequence[Searched]) -> Iterator[tuple[str, bool]]:
    """Of the protocols that the models are about."""
    taken = {row for searched in searches for row in searched.rows}
    built_in = [name for model in models if not model.own for name in model.machines]
    protocols = [*(Registry(built_in).protocols if built_in else ()), *(model.own for model in models if model.own)]
    for machine in (machine for protocol in protocols for machine in protocol.machines):
        for position, name in enumerate(machine.chart.branches.values()):
            yield f"{machine.name}, row {position + 1}: {name}", (machine.name, position) in taken
