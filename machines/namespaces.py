"""Namespaces that share a folder each have their own documents in it."""

import posixpath
import re

from batonpass.engine.text import digest
from batonpass.engine.values import evolve
from batonpass.machines.settings import Policy


def own_folder(parent: str, namespace: str) -> str:
    """Different for different names, even on a file system that ignores case."""
    readable = re.sub(r"[^A-Za-z0-9_-]+", "_", namespace)[:32]
    return posixpath.join(parent, "namespaces", f"{readable}-{digest(ascii(namespace))}")


def own_policy(policy: Policy, namespace: str) -> Policy:
    if not namespace:
        return policy
    folder, name = posixpath.split(policy.ledger.path)
    return evolve(
        policy,
        ledger=evolve(policy.ledger, path=posixpath.join(own_folder(folder, namespace), name)),
        handoff=evolve(policy.handoff, folder=own_folder(policy.handoff.folder, namespace)),
        reset=evolve(policy.reset, root=own_folder(policy.reset.root, namespace)),
    )


def archive_folder(namespace: str) -> str:
    return own_folder(".batonpass", namespace) if namespace else "."
