"""Connects the engine to agent clients and frameworks.

Each package in `clients` is a `Host`: it knows its client's formats, and nothing else does. `hooks` answers their
hooks, `mcp` serves the actions, `setup` writes both into a client's settings, and `launch` starts successors.
`frameworks` guards agents that run in the caller's own process. Questions about state go to `Engine.queries`.

Clients' settings name `batonpass_hook` and `mcp`, so those two never move.
"""

from importlib import import_module

TYPE_CHECKING = False  # `batonpass-hook` loads this module for every hook, and `typing` would slow it down.
if TYPE_CHECKING:
    from batonpass.hosts.clients.host import Host

# The packages in `clients`. A new client is registered here.
NAMES = ("claude", "codex", "gemini", "copilot", "opencode", "codebuddy")


def host_named(name: str) -> "Host":
    if name not in NAMES:
        from batonpass.engine.errors import InputError

        raise InputError(f"unknown host {name!r}: expected one of {', '.join(NAMES)}")
    host: Host = import_module(f"{__name__}.clients.{name}").HOST
    return host


def all_hosts() -> list["Host"]:
    return [host_named(name) for name in NAMES]
