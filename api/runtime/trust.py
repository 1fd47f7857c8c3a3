"""A cloned repository cannot act for the user: a policy that loosens anything waits for `batonpass trust`."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from batonpass.engine.text import digest
from batonpass.engine.verdicts import Mode
from batonpass.formats.policy import Policy, each_setting
from batonpass.runtime.files import private_folder, replace_file
from batonpass.runtime.home import state_folder

_STRICTNESS = list(Mode)
_MEMOS = "policies"


def is_trusted(root: str, given: Mapping[str, Any]) -> bool:
    return recall(root, "trusted") == given


def trust_file(root: str) -> Path:
    """It changes with each `trust`."""
    return _memo(root, "trusted")


def loosened(policy: Policy, default: Policy) -> list[str]:
    """The keys in which `policy` asks less than `default`, or acts for the user."""
    names = [
        name
        for name, mode in policy.rules.items()
        if _STRICTNESS.index(mode) > _STRICTNESS.index(default.rules.get(name, Mode.ENFORCE))
    ]
    for (name, field, value), (_, _, usual) in zip(each_setting(policy), each_setting(default), strict=True):
        if value != usual and not field.metadata.get("harmless") and not _is_stricter(field.metadata, value, usual):
            names.append(name)
    return names


def _is_stricter(metadata: Mapping[str, Any], value: Any, usual: Any) -> bool:
    if isinstance(value, bool):
        return not value
    if isinstance(value, Mode):
        return _STRICTNESS.index(value) < _STRICTNESS.index(usual)
    if metadata.get("stricter") != "lower" or not value:
        return False
    if isinstance(value, tuple):
        return all(new <= old for new, old in zip(value, usual, strict=False))
    return bool(not usual or value < usual)


def remember(root: str, purpose: str, given: Mapping[str, Any]) -> None:
    private_folder(_MEMOS)
    replace_file(_memo(root, purpose), json.dumps(given).encode(), private=True)


def recall(root: str, purpose: str) -> dict[str, Any] | None:
    with suppress(OSError, TypeError, ValueError):
        return dict(json.loads(_memo(root, purpose).read_text(encoding="utf-8")))
    return None


def _memo(root: str, purpose: str) -> Path:
    return state_folder() / _MEMOS / f"{digest(root)}.{purpose}.json"
