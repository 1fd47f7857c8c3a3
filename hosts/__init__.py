"""Connects the engine to agent clients and frameworks.

A client's hook travels like this:

    batonpass_hook ─► resident, or oneshot ─┐
    mcp.server ─────────────────────────────┴► bridge ─► Host.read ─► conversation ─► engine ─► Host.reply

Each of `claude`, `codex` and `gemini` is a `Host`: it knows its client's formats, and nothing else does.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from batonpass.hosts.host import Host

NAMES = ("claude", "codex", "gemini")


def host_named(name: str) -> "Host":
    if name not in NAMES:
        from batonpass.engine.errors import InputError

        raise InputError(f"unknown host {name!r}: expected one of {', '.join(NAMES)}")
    host: Host = import_module(f"{__name__}.{name}").HOST
    return host
