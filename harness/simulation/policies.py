"""The policies that are compared: those that were given, or one for each value of a setting."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from batonpass.engine.errors import InputError
from batonpass.formats.policy import Profile, overlaid
from batonpass.harness.simulation.comparison import NO_POLICY
from batonpass.harness.simulation.world import GivenPolicy, Varied, load
from batonpass.runtime.home import PathName, read_toml


def named_policies(
    policies: Mapping[str, GivenPolicy] | Iterable[PathName], sweep: Mapping[str, Iterable[object]] | None
) -> dict[str, GivenPolicy]:
    if not isinstance(policies, Mapping):
        policies = {
            os.fspath(each): each for each in ([policies] if isinstance(policies, str | os.PathLike) else policies)
        }
    if not policies or NO_POLICY in policies:
        raise InputError(f"policies must have at least one, and none that is called {NO_POLICY!r}")
    named = {name: {"profile": given} if given in tuple(Profile) else given for name, given in policies.items()}
    if sweep is None:
        return named
    if len(named) != 1 or len(sweep) != 1:
        raise InputError("a sweep varies one setting of one policy")
    ((key, values),) = sweep.items()
    return _swept(next(iter(named.values())), key, values)


def _swept(base: GivenPolicy, key: str, values: Iterable[object]) -> dict[str, GivenPolicy]:
    load(base)  # So that its own mistakes are not put down to the sweep.
    written = base if isinstance(base, Mapping) else read_toml(Path(base))
    table, _, rest = key.partition(".")
    path = [table, rest] if table == "rules" else key.split(".")  # A rule's name has a dot of its own.
    policies: dict[str, GivenPolicy] = {}
    for value in values:
        name = value if isinstance(value, str) else json.dumps(value, default=str)
        setting: Any = value
        for part in reversed(path):
            setting = {part: setting}
        policy = Varied(overlaid(written, setting))
        policy.folder = "" if isinstance(base, Mapping) else str(Path(base).resolve().parent)
        try:
            load(policy)
        except InputError as error:
            raise InputError(f"sweep of {key} = {name}: {error}") from error
        policies[json.dumps(name) if name == NO_POLICY else name] = policy
    if len(policies) < 2:
        raise InputError(f"a sweep needs at least two different values of {key}")
    return policies
