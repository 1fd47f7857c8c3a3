"""The engine that applications embed."""

import copy
import inspect
import os
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from datetime import datetime, timedelta, timezone
from functools import cache
from pathlib import Path
from typing import Any, Self

from attrs import evolve, frozen

from batonpass.engine.codec import Record, converter
from batonpass.engine.documents import Document, document_key, read_document
from batonpass.engine.errors import InputError
from batonpass.engine.events import Envelope
from batonpass.engine.schema import json_schema
from batonpass.engine.store import Scope, Store
from batonpass.engine.text import Text, joined
from batonpass.engine.verdicts import Decision, merged
from batonpass.engine.workspace import Workspace
from batonpass.machines.catalog import known_rules, select
from batonpass.machines.paths import Place
from batonpass.machines.rulebook import Protocol, Rulebook
from batonpass.machines.session.actions import Status
from batonpass.machines.settings import Policy
from batonpass.machines.tools import Classifier, Tool
from batonpass.machines.understand import understand
from batonpass.runtime import home
from batonpass.runtime.disk import DiskWorkspace
from batonpass.runtime.diskless import DisklessWorkspace
from batonpass.runtime.history import describe_entry
from batonpass.runtime.home import PathName, UserConfig
from batonpass.runtime.pipeline import Pipeline, Settings
from batonpass.runtime.policies import BROKEN, PolicySource
from batonpass.runtime.session import Session
from batonpass.runtime.site import LiveSite
from batonpass.stores import is_postgres, open_store, sqlite_path


@frozen
class ActionSchema:
    """An action as a tool for a model."""

    name: str
    description: str
    parameters: dict[str, Any]


@frozen
class Launch:
    """A baton that is now the caller's to start: open a new session with this prompt as its first message."""

    baton: str
    line: str
    prompt: str


class Engine:
    """Decides on the events of one workspace. Safe from threads, and beside other processes on the same store.

    workspace: a folder, or None to keep documents in the store.
    store: "memory", a SQLite file, a URL or a `Store`; by default the user's own.
    policy: a file, or a mapping like one; by default the workspace's `batonpass.toml`.
    machines: some of "marathon", "reset", "handoff" and "ledger", and any `Protocol` of your own; by default all four.
    tools: the classes of your tools, by the `name` of a call whose kind is `other`.
    trusted: if false, a workspace policy that gives consent or loosens a rule waits for `batonpass trust`.
    config: the user's configuration; by default it is read only if no store is given.
    """

    def __init__(
        self,
        workspace: PathName | Workspace | None = ".",
        *,
        store: PathName | Store | None = None,
        policy: PathName | Mapping[str, Any] | None = None,
        profile: str | None = None,
        machines: Iterable[str | Protocol] | None = None,
        namespace: str = "",
        tools: Mapping[str, Tool | str] | None = None,
        clock: Callable[[], float] = time.time,
        trusted: bool = True,
        config: UserConfig | None = None,
    ) -> None:
        self._protocols = select(machines)
        self._tools = _as_tools(tools or {})
        self._clock = clock
        self._warning: Text | None = None  # About the policy, for the next session that speaks.
        # An application that brings its own store does not depend on the settings of whoever runs it.
        config = config or (home.user_config() if store is None else UserConfig())
        if isinstance(workspace, str | os.PathLike):
            workspace = DiskWorkspace(home.find_workspace(workspace or "."), config.document_folders)
        folder = workspace.root if isinstance(workspace, DiskWorkspace) else ""
        self._policies = PolicySource(folder, policy, profile, known_rules(self._protocols), config, trusted)
        self._policy_path = self._policies.path
        self._policy_stamp = self._stamp_of_policy()
        loaded = self._policies.load()

        location = home.default_store(config) if store is None else store
        self._owns_store = isinstance(location, str | os.PathLike)
        opened = open_store(location) if isinstance(location, str | os.PathLike) else location
        self._guarded = _guarded_paths(location, is_the_users=store is None)
        scope = Scope(namespace, workspace.root if workspace else "")
        locks = home.state_folder() / "locks" if folder and location != "memory" else None
        site = LiveSite(workspace or DisklessWorkspace(opened, scope), opened, scope, locks, config.notify)
        self._adopt(loaded.policy, site, loaded.warning)

    def send(self, event: Mapping[str, Any]) -> Decision:
        """Decide on one event in the format of `batonpass feed`. A malformed one raises `InputError`."""
        if self._policy_path and (stamp := self._stamp_of_policy()) != self._policy_stamp:
            self._reload(stamp)
        pipeline = self._pipeline
        decision = pipeline.submit(understand(event, pipeline.book, self._classifier, self._now), event)
        if (warning := self._warning) and event.get("session") and event["type"] != "session_end":
            self._warning = None
            return merged(decision, Decision(to_user=warning[self.policy.language]))
        return decision

    async def asend(self, event: Mapping[str, Any]) -> Decision:
        """As `send`, in a worker thread, so that the event loop never waits for a disk or a lock."""
        import asyncio

        return await asyncio.to_thread(self.send, event)

    def session(self, id: str, agent: str = "") -> Session[Decision]:
        """The events of that session, or of one of its subagents."""
        return Session(self.send, id, agent)

    def async_session(self, id: str, agent: str = "") -> Session[Awaitable[Decision]]:
        return Session(self.asend, id, agent)

    def tick(self, line: str = "") -> list[Launch]:
        """Claim the batons that are due, or only that of one line. Each is given to one caller only."""
        return [Launch(**launch) for launch in self.send({"type": "tick", "line": line}).result["launch"]]

    def launch_failed(self, baton: str, error: str) -> Decision:
        """Give a claimed baton back, to be tried again or reported."""
        return self.send({"type": "launch_failed", "baton": baton, "error": error})

    def actions(self) -> list[ActionSchema]:
        """Offer these to the model as tools, and pass their calls to `Session.act`."""
        return [
            ActionSchema(name, " ".join((inspect.getdoc(action) or "").split()), json_schema(action))
            for name, action in self._pipeline.book.actions.items()
        ]

    def has_action(self, name: str) -> bool:
        return name in self._pipeline.book.actions

    def instructions(self, language: str | None = None) -> str:
        """A short text for the system prompt that teaches an agent the actions. It never changes within a run."""
        *chosen, general = self._protocols
        texts = (protocol.teaching or "" for protocol in (general, *chosen))
        return joined(texts)[language or self.policy.language]

    def status(self) -> dict[str, Any]:
        """Lines, sessions, leases, notices and the ledger, as `batonpass status --format json` prints them."""
        now = self._now()
        offset = now.utcoffset()
        envelope = Envelope(
            Status(), now.timestamp(), utc_offset_minutes=round(offset.total_seconds() / 60) if offset else 0
        )
        return dict(self._pipeline.step(envelope, {}, commit=False).decision.result)

    def journal(self, session: str | None = None, last: int | None = None) -> Iterator[dict[str, Any]]:
        """What was decided and why, oldest first."""
        if last is not None and last < 0:
            raise InputError(f"last must be 0 or more, not {last}")
        site = self._pipeline.site
        return map(describe_entry, site.store.journal(site.scope, session=session, last=last))

    def document(self, path: str) -> str | None:
        """A document's text: the file's if there is one, else the store's."""
        site = self._pipeline.site
        path = self._pipeline.book.place.locate(path)
        stored = site.read(lambda rows: rows.get(document_key(path), Document))
        return read_document(site, path).text or (stored.text if stored else None)

    def within(self, namespace: str) -> Self:
        """This engine for another user or tenant. It is cheap, and shares the store's connections."""
        other, site = copy.copy(self), self._pipeline.site
        scope = Scope(namespace, site.scope.workspace)
        workspace = site.workspace if scope.workspace else DisklessWorkspace(site.store, scope)
        other._owns_store = False
        other._pipeline = Pipeline(self._pipeline.book, evolve(site, scope=scope, workspace=workspace), self._settings)
        return other

    def declaring(self, tools: Mapping[str, Tool | str]) -> Self:
        """This engine, knowing the classes of these tools as well. It is cheap, and shares all state."""
        other = copy.copy(self)
        other._owns_store, other._tools = False, self._tools | _as_tools(tools)
        other._classifier = evolve(self._classifier, tools=other._tools)
        return other

    def forget(self) -> None:
        """Delete all that the store has of this namespace in this workspace. Files stay."""
        self._pipeline.forget()

    def close(self) -> None:
        if self._owns_store:
            self._pipeline.site.store.close()

    @property
    def policy(self) -> Policy:
        return self._pipeline.book.policy

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _now(self) -> datetime:
        now = self._clock()
        # A virtual clock stays in UTC, so that a simulation reads the same everywhere.
        return datetime.fromtimestamp(now, _zone(time.localtime(now).tm_gmtoff if self._clock is time.time else 0))

    def _stamp_of_policy(self) -> tuple[int, int] | None:
        try:
            found = os.stat(self._policy_path) if self._policy_path else None
        except OSError:
            return None
        return (found.st_mtime_ns, found.st_size) if found else None

    def _reload(self, stamp: tuple[int, int] | None) -> None:
        self._policy_stamp = stamp
        try:
            loaded = self._policies.load()
        except InputError as error:
            self._warning = BROKEN.of(error=error)
        else:
            self._adopt(loaded.policy, self._pipeline.site, loaded.warning)

    def _adopt(self, policy: Policy, site: LiveSite, warning: Text | None) -> None:
        workspace = site.workspace
        place = _place(workspace)
        names = tuple(protocol.name for protocol in self._protocols[:-1])
        settings = Settings(converter.unstructure(policy), names, place.root, place.home, place.temp, workspace.on_disk)
        self._settings = Record(settings)
        looking = _looking(place, workspace)
        # A state folder that is the workspace itself cannot be guarded whole.
        paths = [path for path in map(looking.locate, self._guarded) if path != "."]
        guarded = tuple(path for path in paths if not any(path.startswith(f"{folder}/") for folder in paths))
        self._classifier = Classifier(looking, self._tools, guarded)
        self._pipeline = Pipeline(
            Rulebook(self._protocols, policy, place, on_disk=workspace.on_disk), site, self._settings
        )
        self._warning = warning


def _as_tools(tools: Mapping[str, Tool | str]) -> dict[str, Tool]:
    return {name: tool if isinstance(tool, Tool) else Tool(str(tool)) for name, tool in tools.items()}


@cache
def _zone(offset_seconds: int) -> timezone:
    return timezone(timedelta(seconds=offset_seconds))


def _place(workspace: Workspace) -> Place:
    if not isinstance(workspace, DiskWorkspace):
        return Place(workspace.root)
    temp = dict.fromkeys(
        Path(os.path.realpath(folder)).as_posix() for folder in (tempfile.gettempdir(), "/tmp", "/var/tmp")
    )
    return Place(workspace.root, Path(os.path.realpath(os.path.expanduser("~"))).as_posix(), tuple(temp))


def _looking(place: Place, workspace: Workspace) -> Place:
    """Calls are classified before the decision, where the disk may be looked at."""
    place = evolve(place, resolve=workspace.resolve)
    return evolve(place, is_folder=os.path.isdir) if isinstance(workspace, DiskWorkspace) else place


def _guarded_paths(store: PathName | Store, *, is_the_users: bool) -> list[str]:
    """What the agent may not write."""
    paths = [home.state_folder(), home.config_file()] if is_the_users else []
    if isinstance(store, str | os.PathLike) and store != "memory" and not is_postgres(store):
        paths += [Path(sqlite_path(store) + suffix).absolute() for suffix in ("", "-wal", "-shm")]
    return [path.as_posix() for path in paths]
