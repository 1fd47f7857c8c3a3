"""Namespaces that share a folder each have their own documents in it."""

import posixpath
import re

from attrs import evolve

from batonpass.engine.text import digest
from batonpass.machines.policy import Policy, each_setting


def own_folder(parent: str, namespace: str) -> str:
    """Different for different names, even on a file system that ignores case."""
    readable = re.sub(r"[^A-Za-z0-9_-]+", "_", namespace)[:32]
    return posixpath.join(parent, "namespaces", f"{readable}-{digest(ascii(namespace))}")


def own_policy(policy: Policy, namespace: str) -> Policy:
    if not namespace:
        return policy
    for name, field, path in each_setting(policy):
        if kind := field.metadata.get("path"):
            folder, file = posixpath.split(path) if kind == "file" else (path, "")
            own, table = posixpath.join(own_folder(folder, namespace), file).rstrip("/"), name.partition(".")[0]
            policy = evolve(policy, **{table: evolve(getattr(policy, table), **{field.name: own})})
    return policy


def archive_folder(namespace: str) -> str:
    return own_folder(".batonpass", namespace) if namespace else "."
