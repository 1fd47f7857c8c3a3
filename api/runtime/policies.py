"""Finds the policy in force, and notices when its file changes."""

import os
import posixpath
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from attrs import frozen

from batonpass.analysis.paths import is_outside
from batonpass.engine.errors import InputError
from batonpass.engine.text import Text, listed
from batonpass.formats.policy import POLICY_FILE, Policy, each_setting, overlaid
from batonpass.machines.registry import Registry
from batonpass.runtime import trust
from batonpass.runtime.home import PathName, UserConfig, config_file, read_toml

BROKEN = Text(
    "The policy cannot be used, so the last good one stays in force. {error}",
    "策略文件无法使用，继续沿用上一份可用的策略。{error}",
)
UNTRUSTED = Text(
    "{path} gives consent or loosens rules ({keys}), so it is not in force. Read it, then run `batonpass trust`.",
    "{path} 给出了同意或放宽了规则（{keys}），所以尚未生效。请先查看，再运行 `batonpass trust`。",
)


@frozen
class Loaded:
    policy: Policy
    warning: Text | None = None


@frozen
class PolicySource:
    root: str  # Empty without a folder.
    given: Mapping[str, Any] | PathName | None
    profile: str | None
    registry: Registry
    config: UserConfig
    trusted: bool

    @cached_property
    def path(self) -> str | None:
        if self.given is None:
            return f"{self.root}/{POLICY_FILE}" if self.root else None
        return None if isinstance(self.given, Mapping) else os.fspath(self.given)

    def stamp(self) -> object:
        """It changes when the file does."""
        try:
            found = os.stat(path) if (path := self.path) else None
        except OSError:
            return None
        return (found.st_mtime_ns, found.st_size) if found else None

    def load(self) -> Loaded:
        # Each layer is checked under its own name, so that an error points at the right place.
        if self.profile:
            self.registry.policy({"profile": self.profile}, "argument")
        if self.config.policy:
            self.registry.policy(self.config.policy, f"{config_file()}, under [policy]")
        if self.trusted or self.given is not None:
            return Loaded(self._build(self._read()))
        try:
            written = self._read()
            loaded = self._vetted(written)
        except InputError as error:
            return Loaded(self._vetted(trust.recall(self.root, "good") or {}).policy, BROKEN.of(error=error))
        if written != (trust.recall(self.root, "good") or {}):
            with suppress(OSError):
                trust.remember(self.root, "good", written)
        return loaded

    def _read(self) -> Mapping[str, Any]:
        if isinstance(self.given, Mapping):
            return self.given
        path = self.path
        if path is None or not (self.given or os.path.lexists(path)):
            return {}
        if not (self.given or os.path.isfile(path)):  # Opening a pipe would wait for ever.
            raise InputError(f"{path}: not a regular file")
        return read_toml(Path(path))

    def _vetted(self, written: Mapping[str, Any]) -> Loaded:
        policy = self._build(written)
        # Another profile is looser in some ways and stricter in others, so it stands unless the user chose one.
        kept = ("language",) if "profile" in self.config.policy else ("language", "profile")
        default = self._build({name: written[name] for name in kept if name in written})
        keys = trust.loosened(policy, default)
        if not keys or trust.is_trusted(self.root, written):
            return Loaded(policy)
        return Loaded(default, UNTRUSTED.of(path=self.path, keys=listed(keys)))

    def _build(self, written: Mapping[str, Any]) -> Policy:
        name = self.path or "policy"
        chosen = {"profile": self.profile} if self.profile else {}
        policy = self.registry.policy(overlaid(overlaid(self.config.policy, written), chosen), name)
        for setting, field, value in each_setting(policy):
            if field.metadata.get("path") and not self._may_hold_documents(value):
                raise InputError(f"{name}: {setting} must be a path inside the workspace, not {value!r}")
        return policy

    def _may_hold_documents(self, path: str) -> bool:
        if not path.strip():
            return False
        path = posixpath.normpath(path.replace("\\", "/"))
        if not is_outside(path):
            return path.split("/")[0] not in ("..", ".git") and "\0" not in path
        folders = (Path(folder).expanduser() for folder in self.config.document_folders)
        return any(Path(path).expanduser().is_relative_to(folder) for folder in folders)
