"""A cloned repository cannot act for the user: a policy that loosens anything waits for `batonpass trust`."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from batonpass.engine.errors import InputError
from batonpass.engine.inputs import structure
from batonpass.engine.text import digest
from batonpass.engine.verdicts import Mode
from batonpass.formats.classes import ToolCase
from batonpass.formats.policy import POLICY_FILE, Policy, each_setting
from batonpass.formats.workflows import ToolClass
from batonpass.runtime.files import private_folder, replace_file
from batonpass.runtime.home import state_folder
from batonpass.runtime.workspaces.worktrees import main_checkout, worktrees_of

_STRICTNESS = list(Mode)
_rank = list(ToolClass).index
_MEMOS = "policies"


def trusted_code(root: str, given: Mapping[str, Any]) -> dict[str, Any] | None:
    """The digests of the policy's modules; None if it is not trusted. A worktree shares the main checkout's trust."""
    if recall(root, "trusted") == given:
        return recall(root, "code") or {}
    # Any folder can name a repository as its own, as an unpacked archive may. The repository must name it back.
    if recall(main := main_checkout(root), "trusted") != given or root not in worktrees_of(main):
        return None
    code = recall(main, "code") or {}
    folder = Path(root if os.path.lexists(f"{root}/{POLICY_FILE}") else main)  # The modules lie beside the policy.
    inside = {path: str(folder / Path(path).relative_to(main)) for path in code if Path(path).is_relative_to(main)}
    return {inside.get(path, path): known for path, known in code.items()}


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
    # The default has taken over all of these that only tighten.
    for name in ("gate", "workflow", "tools"):
        given, usual = getattr(policy, name), getattr(default, name)
        names += [f"{name}.{key}" for key in given if given[key] != usual.get(key)]
    return names


def tightening(written: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """What a workspace's policy adds that needs no trust. It may not replace a rule of the user's `own` policy."""
    added = {
        kind: {name: rule for name, rule in table(written, kind).items() if name not in table(own, kind)}
        for kind in ("gate", "workflow")
    }
    # Another class could take a tool out of reach of one of the user's rules.
    least = ToolClass.FORBIDDEN if any(table(own, kind) for kind in ("tools", "gate", "workflow")) else ToolClass.WRITE
    tools = {name: each for name, each in table(written, "tools").items() if _is_at_least(each, least)}
    commands = {kind: each for kind, each in table(written, "commands").items() if kind in ("risky", "forbidden")}
    return added | {"tools": tools, "commands": commands}


def table(policy: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    return found if isinstance(found := policy.get(name), Mapping) else {}


def _is_at_least(entry: object, least: ToolClass) -> bool:
    try:
        cases = structure(entry, tuple[ToolCase, ...])
    except InputError:
        return True  # It is kept, so that the policy's error names it.
    may_fall_through = not cases or bool(cases[-1].if_)
    return all(_rank(case.class_) >= _rank(least) for case in cases) and not (
        may_fall_through and least is ToolClass.FORBIDDEN
    )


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
