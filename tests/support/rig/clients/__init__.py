"""One module for each client in `batonpass.hosts.NAMES`, with its `CLIENT`. See `base.Client`."""

from importlib import import_module

from batonpass.hosts import NAMES
from support.rig.clients.base import BIN

CLIENTS = {name: import_module(f"{__name__}.{name}").CLIENT for name in NAMES}

__all__ = ["BIN", "CLIENTS", "having"]


def having(feature):
    """The names of the clients that have this attribute of `Client`, for a test's `host`."""
    return [name for name, client in CLIENTS.items() if getattr(client, feature)]
