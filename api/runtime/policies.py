"""The one place where a policy and its protocols are loaded, trusted, and watched for changes."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import Any

from attrs import field

from batonpass.analysis.paths import is_outside
from batonpass.engine.errors import InputError
from batonpass.engine.machine import Protocol
from batonpass.engine.text import Text, listed
from batonpass.engine.values import evolve, frozen
from batonpass.formats.policy import POLICY_FILE, Policy, each_setting, overlaid
from batonpass.formats.workflows import MAX_RULES
from batonpass.machines.registry import Registry
from batonpass.runtime import trust
from batonpass.runtime.home import PathName, UserConfig, config_file, find_workspace, read_text, read_toml, user_config
from batonpass.runtime.imports import Digests, NotTrusted, digest_of, import_protocols
from batonpass.runtime.workspaces.worktrees import main_checkout

BROKEN = Text(
    "The policy cannot be used, so the last good one stays in force. {error}",
    "策略文件无法使用，继续沿用上一份可用的策略。{error}",
)
PARTLY_BROKEN = Text(
    "The policy cannot be used, apart from those of its gates and workflows that have no mistake. {error}",
    "策略文件无法使用，只有其中没有错误的 gate 和 workflow 生效。{error}",
)
UNTRUSTED = Text(
    "{path} gives consent or loosens rules ({keys}), so it is not in force, apart from any gates and workflows. "
    "Read it, then run `batonpass trust`.",
    "{path} 给出了同意或放宽了规则（{keys}），所以除其中的 gate 和 workflow 外尚未生效。"
    "请先查看，再运行 `batonpass trust`。",
)
UNTRUSTED_CODE = Text(
    "{path} loads Python code (machines: {names}), so it is not in force. Read both, then run `batonpass trust`.",
    "{path} 会加载 Python 代码（machines：{names}），所以尚未生效。请先查看两者，再运行 `batonpass trust`。",
)
CHANGED_CODE = Text(
    "{file} has changed since you trusted it, so {path} is not in force. Read it, then run `batonpass trust`.",
    "{file} 在你信任之后有改动，所以 {path} 暂不生效。请先查看，再运行 `batonpass trust`。",
)


@frozen
class Loaded:
    policy: Policy
    registry: Registry
    warning: Text | None = None  # Why the workspace's own policy is not the one in force.
    code: tuple[str, ...] = ()  # The files that the policy's `machines` are made of, and its own if it was named.
    error: InputError | None = None  # The cause, if the warning is about a policy that cannot be used.


def load_policy(
    policy: Mapping[str, Any] | PathName | None,
    profile: str | None = None,
    *,
    workspace: PathName = "",
    machines: Iterable[str | Protocol] | None = None,
    config: UserConfig | None = None,
    trusted: bool = True,
) -> Loaded:
    """The policy of a file or a mapping, else the workspace's own, with its `machines` added to those given.

    A result cannot be pickled: another process calls this again, with the same arguments. To open an `Engine`
    elsewhere under it, give `machines=registry.custom` among the others, and leave that key out of the policy.
    """
    source = PolicySource(os.fspath(workspace), policy, profile, Registry(machines), config or UserConfig(), trusted)
    return source.load(Watch())


def names_code(workspace: str) -> bool:
    """Whether loading the workspace's own policy would import anything. This imports nothing."""
    with suppress(InputError):
        return bool(_read_own(_own_file(workspace)).get("machines"))
    return False


def protocols_of(workspace: str) -> Registry:
    """Those that a client would run there, for work on what they have stored."""
    if not (workspace and names_code(workspace)) and not user_config().policy.get("machines"):
        return Registry()
    return load_policy(None, workspace=workspace, config=user_config(), trusted=False).registry


def _own_file(root: str) -> str:
    """A worktree without a policy has the main checkout's, which may not be committed yet."""
    own, inherited = f"{root}/{POLICY_FILE}", f"{main_checkout(root)}/{POLICY_FILE}"
    return inherited if not os.path.lexists(own) and os.path.lexists(inherited) else own


def _read_own(path: str) -> dict[str, Any]:
    if not os.path.lexists(path):
        return {}
    if not os.path.isfile(path):  # Opening a pipe would wait for ever.
        raise InputError(f"{path}: not a regular file")
    return read_toml(Path(path))


@frozen
class Watch:
    """The files that a policy was loaded from."""

    _stamps: dict[str, object] = field(factory=dict)

    def add(self, path: str) -> None:
        self._stamps.setdefault(path, _stamp(path))

    def changed(self) -> bool:
        for path, stamp in self._stamps.items():
            # Every event asks, mostly about files that are not there, and `stat` would raise for each.
            if (stamp is not None or os.access(path, os.F_OK)) and _stamp(path) != stamp:
                return True
        return False


def _stamp(path: str) -> object:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_mtime_ns, found.st_ctime_ns, found.st_size


@frozen
class PolicySource:
    root: str  # Empty without a folder.
    given: Mapping[str, Any] | PathName | None
    profile: str | None
    registry: Registry  # Before the policy adds to it.
    config: UserConfig
    trusted: bool

    @property
    def path(self) -> str | None:
        if self.given is None:
            return _own_file(self.root) if self.root else None
        return None if isinstance(self.given, Mapping) else os.fspath(self.given)

    def load(self, watch: Watch) -> Loaded:
        """`watch` learns of the files that were read, also when this fails."""
        if self.path:
            watch.add(self.path)
        roots = dict.fromkeys((self.root, main_checkout(self.root)) if self.root and self.given is None else ())
        for root in roots:
            watch.add(f"{root}/{POLICY_FILE}")
        base = self._base(watch)
        if self.trusted or self.given is not None:
            loaded = self._with_machines(base, self._read(), watch, shared=True)
            named = self.path and self.given is not None
            return evolve(loaded, code=(*loaded.code, os.path.abspath(self.path or ""))) if named else loaded
        for root in roots:
            watch.add(str(trust.trust_file(root)))
        written: Mapping[str, Any] = {}
        try:
            written = self._read()
            loaded = self._vetted(base, written, watch)
        except InputError as error:
            if not trust.recall(self.root, "good") and (sound := self._sound_rules(base, written)):
                return evolve(self._default(base, sound), warning=PARTLY_BROKEN.of(error=error), error=error)
            return evolve(self._last_good(base, watch), warning=BROKEN.of(error=error), error=error)
        if written != (trust.recall(self.root, "good") or {}):
            with suppress(OSError):
                trust.remember(self.root, "good", written)
        return loaded

    def grant_trust(self) -> Loaded:
        """Trust the policy and its code as they are now. That runs the code, to see what it imports."""
        watch, written = Watch(), self._read()
        loaded = self._with_machines(self._base(watch), written, watch)
        trust.remember(self.root, "code", {path: digest_of(path) for path in loaded.code})
        trust.remember(self.root, "trusted", written)
        return loaded

    def _base(self, watch: Watch) -> Loaded:
        """What holds without the policy. Each layer is checked under its own name, so that an error points at it."""
        if self.profile:
            self.registry.policy({"profile": self.profile}, "argument")
        registry = self.registry
        if self.config.policy:
            name = f"{config_file()}, under [policy]"
            with _named(name):
                names = self._machines(self.config.policy)
                registry = registry.adding(import_protocols(names, [str(config_file().parent)], watch.add))
            registry.policy(self.config.policy, name)
        return Loaded(Policy(), registry)

    def _read(self) -> Mapping[str, Any]:
        if isinstance(self.given, Mapping):
            return self.given
        if self.path is None:
            return {}
        return read_toml(Path(self.path)) if self.given else _read_own(self.path)

    def _sound_rules(self, base: Loaded, written: Mapping[str, Any]) -> dict[str, Any]:
        """In a fresh clone there is no last good policy, and one typo must not open every gate."""
        sound: dict[str, Any] = {}
        rules = [(kind, *each) for kind in ("gate", "workflow") for each in trust.table(written, kind).items()]
        for kind, name, rule in rules if len(rules) <= MAX_RULES else ():
            with suppress(InputError):
                base.registry.policy({kind: {name: rule}})
                sound.setdefault(kind, {})[name] = rule
        return sound

    def _last_good(self, base: Loaded, watch: Watch) -> Loaded:
        good = trust.recall(self.root, "good") or {}
        try:
            return self._vetted(base, good, watch)
        except InputError:  # It names the module that is broken.
            return evolve(self._default(base, good), code=tuple(trust.recall(self.root, "code") or ()))

    def _vetted(self, base: Loaded, written: Mapping[str, Any], watch: Watch) -> Loaded:
        with _named(self.path):
            names = self._machines(written)
        if (code := trust.trusted_code(self.root, written)) is not None:
            for path in code:
                watch.add(path)
            try:
                return self._with_machines(base, written, watch, trusted=code)
            except NotTrusted as error:
                warning = CHANGED_CODE.of(file=error.path, path=self.path)
                return evolve(self._default(base, written), warning=warning, code=tuple(code))
        if names:  # The other keys may belong to those protocols, so they cannot even be checked.
            return evolve(self._default(base, written), warning=UNTRUSTED_CODE.of(path=self.path, names=listed(names)))
        policy, default = self._build(base.registry, written), self._default(base, written)
        if keys := trust.loosened(policy, default.policy):
            return evolve(default, warning=UNTRUSTED.of(path=self.path, keys=listed(keys)))
        return evolve(base, policy=policy)

    def _default(self, base: Loaded, written: Mapping[str, Any]) -> Loaded:
        # Another profile is looser in some ways and stricter in others, so it stands unless the user chose one.
        kept = ("language",) if "profile" in self.config.policy else ("language", "profile")
        given = {key: written[key] for key in kept if key in written} | trust.tightening(written, self.config.policy)
        return evolve(base, policy=self._build(base.registry, given))

    def _with_machines(
        self,
        base: Loaded,
        written: Mapping[str, Any],
        watch: Watch,
        *,
        trusted: Digests | None = None,
        shared: bool = False,
    ) -> Loaded:
        folders = list(filter(None, [self.path and os.path.dirname(os.path.abspath(self.path)), self.root]))
        code: list[str] = []
        with _named(self.path):
            names = [name for name in self._machines(written) if name not in self._machines(self.config.policy)]
            for folder, name in product(folders, names):  # A module that is missing may yet be written.
                watch.add(os.path.join(folder, *name.partition(":")[0].split(".")) + ".py")
            try:
                protocols = import_protocols(names, folders, code.append, trusted=trusted, shared=shared)
            finally:
                for path in code:
                    watch.add(path)
            registry = base.registry.adding(protocols)
        try:
            return Loaded(self._build(registry, written), registry, code=tuple(code))
        except Exception as error:
            if isinstance(error, InputError) or not names:
                raise
            raise InputError(
                f"{self.path or 'policy'}: the settings of {', '.join(names)} failed: {error!r}"
            ) from error

    @staticmethod
    def _machines(layer: Mapping[str, Any]) -> list[str]:
        names = layer.get("machines") or []
        if not (
            isinstance(names, list | tuple) and all(isinstance(name, str) and name.isprintable() for name in names)
        ):
            raise InputError('machines must be a list of import paths, such as ["team:REVIEW"]')
        return list(names)

    def _build(self, registry: Registry, written: Mapping[str, Any]) -> Policy:
        name = self.path or "policy"
        # A workspace adds to the user's machines, and cannot take one away.
        machines = list(dict.fromkeys(self._machines(self.config.policy) + self._machines(written)))
        chosen = {"machines": machines, "profile": self.profile or None, "commands": self._commands(written)}
        policy = registry.policy(overlaid(overlaid(self.config.policy, written), chosen), name, self._text)
        for setting, attribute, value in each_setting(policy):
            if attribute.metadata.get("path") and not self._may_hold_documents(value):
                raise InputError(f"{name}: {setting} must be a path inside the workspace, not {value!r}")
        return policy

    def _commands(self, written: Mapping[str, Any]) -> dict[str, Any] | None:
        """The lists that both the user and the workspace have, joined."""
        own, theirs = trust.table(self.config.policy, "commands"), trust.table(written, "commands")
        return {kind: [*_listed(own[kind]), *_listed(theirs[kind])] for kind in own.keys() & theirs.keys()} or None

    def _text(self) -> str:
        with suppress(InputError):
            return read_text(Path(self.path)) if self.path and os.path.isfile(self.path) else ""
        return ""

    def _may_hold_documents(self, path: str) -> bool:
        if not path.strip():
            return False
        path = posixpath.normpath(path.replace("\\", "/"))
        if not is_outside(path):
            return path.split("/")[0] not in ("..", ".git") and "\0" not in path
        folders = (Path(folder).expanduser() for folder in self.config.document_folders)
        return any(Path(path).expanduser().is_relative_to(folder) for folder in folders)


def _listed(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


@contextmanager
def _named(file: str | None) -> Iterator[None]:
    try:
        yield
    except NotTrusted:
        raise
    except InputError as error:
        raise InputError(f"{file or 'policy'}: {error}") from error.__cause__


def trust_workspace(workspace: PathName) -> Loaded:
    """Trust the workspace's policy, and the code that it loads. Any change to either needs this again."""
    root = find_workspace(workspace)
    read_toml(Path(root, POLICY_FILE))  # Without one, there is nothing to trust.
    return PolicySource(root, None, None, Registry(), user_config(), trusted=True).grant_trust()
