"""Runs the searches, side by side, and finds the rows that none of them took."""

import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import starmap
from typing import Any

from batonpass.engine.errors import InputError
from batonpass.engine.inputs import nearest
from batonpass.formats.policy import overlaid
from batonpass.harness.verification.bounds import bounded
from batonpass.harness.verification.groups import MOST_GROUPS, OwnRules
from batonpass.harness.verification.model import Model
from batonpass.harness.verification.models import MODELS
from batonpass.harness.verification.models.own import own_models
from batonpass.harness.verification.models.rules import RuleModels
from batonpass.harness.verification.report import SearchReport
from batonpass.harness.verification.search import Searched, search
from batonpass.machines.registry import Registry, own_rules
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
    """Without a policy or a profile, the machines as they ship. `only` names models, or what is the policy's own.

    Every row must be taken, unless a policy or `only` may be the reason that one is not.
    """
    began, as_shipped = time.monotonic(), policy is None and profile is None
    load = partial(load_policy, policy, profile, config=None if as_shipped else config)
    plan = _Plan(load, only, as_shipped)
    jobs = [(number, small) for number, model in enumerate(plan.models) for small in plan.policies(model)]
    processes = min(processes or os.cpu_count() or 1, len(jobs), MOST_PROCESSES)
    if processes > 1:
        with ProcessPoolExecutor(processes, initializer=_prepare, initargs=(load, only, as_shipped)) as pool:
            searches = tuple(pool.map(_search, jobs))
    else:
        searches = tuple(starmap(plan.search, jobs))
    rows = dict(_rows(plan, searches))
    untaken = tuple(name for name, taken in rows.items() if not taken)
    seconds = time.monotonic() - began
    return SearchReport(searches, len(rows), untaken, as_shipped and not only, seconds, plan.not_searched)


class _Plan:
    """Models and protocols hold functions, so each process makes its own."""

    def __init__(self, load: Callable[[], Loaded], only: Collection[str], as_shipped: bool) -> None:
        self.loaded, self.as_shipped = load(), as_shipped
        policy = self.loaded.policy
        # One that needs a policy of its own says nothing about the user's.
        built_in = [model for model in MODELS if as_shipped or not model.policy]
        models = [*(model for each in self.loaded.registry.custom for model in own_models(each, policy)), *built_in]
        rules = {name: name.partition(".")[2] for name in policy.own_rules}
        names = [*rules, *rules.values(), *(model.name for model in models)]
        for name in only:
            if name not in names:
                known = "; ".join([*rules, *(model.name for model in models)])
                raise InputError(f'there is no model "{name}"{nearest(name, names)}; the models are {known}')
        self.rules = [name for name, short in rules.items() if not only or name in only or short in only]
        self.models = [each for each in models if not only or each.name in only or (each.own and each.own.name in only)]
        self.not_searched: tuple[str, ...] = ()
        if self.rules:
            own = OwnRules(policy)
            alone = [(name,) for name in self.rules if name in own.rules]
            together = own.groups_about(self.rules)
            self.models[:0] = (
                each for group in alone + together[:MOST_GROUPS] for each in RuleModels(own, group).all()
            )
            self.not_searched = tuple(own.not_searched(self.rules, together))

    def policies(self, model: Model) -> Iterator[dict[str, Any]]:
        shipped = (self.loaded.registry.policy({"profile": name}) for name in model.profiles)
        for policy in shipped if self.as_shipped else [self.loaded.policy]:
            yield overlaid(bounded(policy, limits_calls=model.limits_calls), model.policy)

    def search(self, number: int, policy: dict[str, Any]) -> Searched:
        model, said = self.models[number], frozenset[tuple[str, str]]()
        for _ in range(MOST_ROUNDS):
            searched = search(model, policy, self.loaded.registry)
            said |= searched.said
            wider = own_models(model.own, self.loaded.policy, said) if model.own else ()
            if not (more := [each for each in wider if each.name == model.name and len(each.moves) > len(model.moves)]):
                break
            model = more[0]
        return searched


_plans: list[_Plan] = []  # That of this process, if it is one of a pool.


def _prepare(load: Callable[[], Loaded], only: Collection[str], as_shipped: bool) -> None:
    _plans[:] = [_Plan(load, only, as_shipped)]


def _search(job: tuple[int, dict[str, Any]]) -> Searched:
    return _plans[0].search(*job)


def _rows(plan: _Plan, searches: Sequence[Searched]) -> Iterator[tuple[str, bool]]:
    """Of the protocols that the models are about. Of a gate or a workflow, those that its author has written."""
    taken = {row for searched in searches for row in searched.rows}
    shipped = [model for model in plan.models if not model.is_made_up]
    built_in = Registry(name for model in shipped for name in model.machines).protocols if shipped else ()
    searched = {name for model in plan.models for name in model.rules}.intersection(plan.rules)
    rules = [each for each in own_rules(plan.loaded.policy) if each.rules[0].name in searched]
    for protocol in (*built_in, *(model.own for model in plan.models if model.own), *rules):
        for machine in protocol.machines:
            for position, (branch, name) in enumerate(machine.chart.branches.items()):
                if not (branch.minor and protocol in rules):
                    yield f"{machine.name}, row {position + 1}: {name}", (machine.name, position) in taken
