"""The policy that runs are held to."""

from collections.abc import Mapping
from typing import Any

from attrs import frozen

from batonpass.engine.errors import InputError
from batonpass.engine.inputs import nearest
from batonpass.formats.policy import Policy
from batonpass.hosts.clients.common import mapping
from batonpass.machines.registry import Registry
from batonpass.runtime.home import PathName, UserConfig
from batonpass.runtime.policies import PolicySource
from batonpass.runtime.tools import Tool

PolicyName = PathName | Mapping[str, Any] | None


@frozen
class StandIn:
    """A recorded tool that stands for an action, when its arguments have these values."""

    tool: str
    arguments: dict[str, str]
    action: str

    def matches(self, tool: str, given: object) -> bool:
        same = (str(mapping(given).get(name)).lower() == value.lower() for name, value in self.arguments.items())
        return tool == self.tool and all(same)


@frozen
class Standard:
    policy: Policy
    tools: dict[str, Tool]
    stand_ins: tuple[StandIn, ...]  # The most specific first.


def load_standard(profile: str | None, policy: PolicyName) -> Standard:
    """Nothing comes from the user's own configuration, so that a check gives the same result on every machine."""
    loaded = PolicySource("", policy, profile, Registry(), UserConfig(), trusted=True).load().policy
    try:
        tools = {name: Tool(kind) for name, kind in loaded.check.tools.items()}
    except InputError as error:
        raise InputError(f"check.tools: {error}") from None
    stand_ins = (_stand_in(pattern, action) for pattern, action in loaded.check.actions.items())
    return Standard(loaded, tools, tuple(sorted(stand_ins, key=lambda each: -len(each.arguments))))


def _stand_in(pattern: str, action: str) -> StandIn:
    known = [action.name for protocol in Registry().protocols for action in protocol.actions]
    if action not in known:
        raise InputError(f'check.actions: unknown action "{action}"{nearest(action, known)}')
    tool, *conditions = pattern.split() or [""]
    if not tool or not all("=" in condition for condition in conditions):
        raise InputError(f'check.actions: write "tool" or "tool argument=value", not "{pattern}"')
    return StandIn(tool, {name: value for name, _, value in (each.partition("=") for each in conditions)}, action)
