"""The engine that applications embed."""

import copy
import inspect
import os
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Self

from batonpass.engine.documents import Document, document_key, read_document
from batonpass.engine.errors import BatonpassError, InputError, StoreError
from batonpass.engine.events import Envelope
from batonpass.engine.inputs import json_schema
from batonpass.engine.log import logger
from batonpass.engine.machine import Protocol
from batonpass.engine.records import key
from batonpass.engine.store import Store, due_namespaces
from batonpass.engine.text import joined
from batonpass.engine.values import frozen
from batonpass.engine.verdicts import Decision, merged
from batonpass.engine.workspace import Workspace
from batonpass.formats.policy import Language, Policy
from batonpass.machines.records import PendingCall, session_key
from batonpass.machines.records import Session as StoredSession
from batonpass.machines.registry import Registry
from batonpass.machines.session.actions import Status
from batonpass.machines.session.heartbeat import note_tick_of_all
from batonpass.runtime import home
from batonpass.runtime.assembly import Assembly, as_tools, assemble, guarded_paths
from batonpass.runtime.effects import LiveContext, open_workspace
from batonpass.runtime.home import PathName, UserConfig
from batonpass.runtime.parsing import Moment, parse_event
from batonpass.runtime.policies import BROKEN, PolicySource, Watch
from batonpass.runtime.recorder import Recorder, as_recorder
from batonpass.runtime.session import Session
from batonpass.runtime.spans import submit_in_span
from batonpass.runtime.tools import Tool
from batonpass.runtime.workspaces.disk import DiskWorkspace
from batonpass.runtime.workspaces.remote import RemoteWorkspace
from batonpass.stores import open_store

if TYPE_CHECKING:
    from batonpass.runtime.queries import Queries


@frozen
class ActionSchema:
    """One of batonpass's actions, described as a tool for a model. An agent states plans and reports by actions."""

    name: str  # The tool's name, and what `Session.act` takes.
    description: str  # What the model is told of it.
    parameters: dict[str, Any]  # Its arguments, as a JSON Schema.


@frozen
class Launch:
    """An order to start a new session, with an empty history and `prompt` as its first message.

    Give the model the prompt, and the `to_agent` of `session.user(prompt)`. If you cannot, call `Engine.launch_failed`.
    """

    baton: str  # The id of the baton: the one ticket that starts this session.
    line: str  # The name of the task, which it keeps through all its sessions.
    prompt: str  # The new session's first message.
    namespace: str = ""  # Its session belongs in `engine.within(namespace)`.


class Engine:
    """Decides on the events of one workspace, the place where an agent works. It calls no model and runs no tool.

    It is safe from threads, and beside other processes on the same store. Use it in `with`, or call `close`.

    workspace: a folder, a `RemoteWorkspace`, or None for no files. With the last two, nothing touches this disk but
        the store.
    store: where states and the journal are kept: "memory", a SQLite file, a Postgres URL or a `Store`. By default the
        user's own.
    policy: the rules and settings, as a file or a mapping like one. By default the workspace's `batonpass.toml`.
    profile: the defaults that the policy starts from, "balanced" or "original".
    machines: some of "marathon", "reset", "handoff" and "ledger", and any `Protocol` of your own; by default all four.
        The policy's key `machines` adds to them.
    namespace: keeps users or tenants apart. See `within`.
    tools: by name, the class or the `Tool` of each tool whose calls have the kind `other`. An undeclared tool has
        unknown effects. The policy's `[tools]` adds to them.
    clock: gives the time in seconds. An event's own `at` comes first.
    trusted: if false, a workspace policy that gives consent, loosens a rule or loads code waits for `batonpass trust`.
    record: a folder, or a `Recorder`, that gets each session's events for `batonpass check`.

    The user's own configuration applies, unless you give a store and trust the workspace.

    If you have configured structlog, decisions, effects and store retries go to its logger `batonpass`, with
    `namespace`, `session`, `line`, `call` and `rule` where they are known.

    If you have set an OpenTelemetry tracer provider, each decision is a span such as `batonpass tool_call`, a child of
    the current one. Each finding is a span event `batonpass.finding`, with `batonpass.rule` and `batonpass.verdict`.
    No span holds a message, a command, a path, an argument or the text of an error. The attributes are:

    batonpass.verdict: `allow`, `ask` or `deny`. A refusal is no error.
    batonpass.state.NAME: the state of each machine and workflow afterwards.
    gen_ai.conversation.id, batonpass.agent, batonpass.namespace: the session, subagent and namespace.
    gen_ai.tool.call.id, gen_ai.tool.name, batonpass.class: a call's id, its tool or kind, and its class.
    batonpass.action: an action's name.
    error.type: the exception's class, if no decision could be made.
    """

    def __init__(
        self,
        workspace: PathName | RemoteWorkspace | Workspace | None = ".",
        *,
        store: PathName | Store | None = None,
        policy: PathName | Mapping[str, Any] | None = None,
        profile: str | None = None,
        machines: Iterable[str | Protocol] | None = None,
        namespace: str = "",
        tools: Mapping[str, Tool | str] | None = None,
        clock: Callable[[], float] = time.time,
        trusted: bool = True,
        record: PathName | Recorder | None = None,
    ) -> None:
        registry, declared = Registry(machines), as_tools(tools or {})
        self._clock, self._recorder = clock, as_recorder(record)
        # An application that brings its own store does not depend on the settings of whoever runs it.
        config = UserConfig() if store is not None and trusted else home.user_config()
        if isinstance(workspace, str | os.PathLike):
            workspace = DiskWorkspace(home.find_workspace(workspace or "."), config.document_folders)
        folder = workspace.root if isinstance(workspace, DiskWorkspace) else ""
        self._policies = PolicySource(folder, policy, profile, registry, config, trusted)
        self._watch = Watch()
        loaded = self._policies.load(self._watch)
        self._warning = loaded.warning  # For the next session that speaks.

        location = home.default_store(config) if store is None else store
        self._owns_store = isinstance(location, str | os.PathLike)
        opened = open_store(location) if isinstance(location, str | os.PathLike) else location
        files, scope = open_workspace(workspace, opened, namespace)
        locks = home.state_folder() / "locks" if folder and location != "memory" else None
        context = LiveContext(files, opened, scope, locks, config.notify)
        guarded = guarded_paths(location, is_the_users=store is None) + (
            self._recorder.guarded if self._recorder else ()
        )
        self._parts = assemble(loaded.registry.protocols, loaded.policy, context, declared, guarded, loaded.code)

    def send(self, event: Mapping[str, Any]) -> Decision:
        """Decide on one event in the format of `batonpass feed`. A malformed one raises `InputError`.

        Unknown keys are ignored. An event whose `id` was seen before gets the first decision, and changes nothing.
        """
        parts = self._current()
        envelope = parse_event(event, parts.book, parts.classifier, self._now, self._key_of)
        decision = submit_in_span(parts, envelope, event)
        if self._recorder:
            self._recorder.add(parts, envelope, event, decision)
        if (warning := self._warning) and event.get("session") and event["type"] != "session_end":
            self._warning = None
            return merged(decision, Decision(to_user=warning[self._language_of(event["session"])]))
        return decision

    async def asend(self, event: Mapping[str, Any]) -> Decision:
        """As `send`, in a worker thread, so that the event loop never waits for a disk or a lock."""
        import asyncio

        return await asyncio.to_thread(self.send, event)

    def session(self, id: str, agent: str = "") -> Session[Decision]:
        """The methods that send this session's events. With `agent`, they are those of that subagent.

        A subagent meets the same rules, and can approve nothing.
        """
        return Session(self.send, id, agent)

    def async_session(self, id: str, agent: str = "") -> Session[Awaitable[Decision]]:
        """As `session`, but each method is awaited, and runs in a worker thread."""
        return Session(self.asend, id, agent)

    def tick(self, line: str = "") -> list[Launch]:
        """Claim the sessions that are due to start, or only that of one line. Each is given to one caller only.

        Call it at least once a minute from the start, or the user is told that nothing will start the next session.
        """
        launches = self.send({"type": "tick", "line": line}).result["launch"]
        return [Launch(**launch, namespace=self._parts.context.scope.namespace) for launch in launches]

    def tick_all(self) -> list[Launch]:
        """As `tick`, for every namespace of this workspace. One that fails is logged, and left for the next call."""
        context, (now, _) = self._current().context, self._now()
        note_tick_of_all(context, now)
        launches: list[Launch] = []
        for namespace in due_namespaces(context.store, context.scope.workspace, now):
            try:
                launches += self.within(namespace).tick()
            except BatonpassError as error:  # Raising would lose the batons that are claimed already.
                logger(namespace=namespace).alert(f"The tick of the namespace {namespace!r} failed: {error}")
        return launches

    def launch_failed(self, baton: str, error: str) -> Decision:
        """Say that the session of a `Launch` could not be started. It is tried again, or the user is told."""
        return self.send({"type": "launch_failed", "baton": baton, "error": error})

    def actions(self) -> list[ActionSchema]:
        """Offer these to the model as tools, and pass their calls to `Session.act`."""
        return [
            ActionSchema(name, " ".join((inspect.getdoc(action) or "").split()), json_schema(action))
            for name, action in self._current().book.actions.items()
        ]

    def has_action(self, name: str) -> bool:
        return name in self._current().book.actions

    def instructions(self, language: str | None = None) -> str:
        """A short text for the system prompt that teaches an agent the actions. Only `machines` changes it."""
        *chosen, general = self._current().book.protocols
        texts = (protocol.teaching or "" for protocol in (general, *chosen))
        return joined(texts)[language or self.policy.language]

    def status(self) -> dict[str, Any]:
        """Lines, sessions, leases, notices and the ledger, as in `batonpass status`, but with nothing masked."""
        now, utc_offset_minutes = self._now()
        envelope = Envelope(Status(), now, utc_offset_minutes=utc_offset_minutes)
        return dict(self._current().pipeline.step(envelope, {}, commit=False).decision.result)

    def journal(self, session: str | None = None, last: int | None = None) -> Iterator[dict[str, Any]]:
        """What was decided and why, as in `batonpass log`: oldest first, with secrets masked."""
        from batonpass.runtime.history import describe_entry

        if last is not None and last < 0:
            raise InputError(f"last must be 0 or more, not {last}")
        context = self._parts.context
        return map(describe_entry, context.store.journal(context.scope, session=session, last=last))

    def document(self, path: str) -> str | None:
        """The text of a file that batonpass wrote, such as a handoff package, from the workspace or else the store."""
        context, book = self._parts.context, self._parts.book
        path = book.place.locate(path)
        path = book.document_files.get(path, path)
        stored = context.read(lambda records: records.get(document_key(path), Document))
        return read_document(context, path).text or (stored.text if stored else None)

    def within(self, namespace: str) -> Self:
        """This engine for another user or tenant. It is cheap, and shares the store's connections."""
        return self._view(self._parts.within(namespace))

    def declaring(self, tools: Mapping[str, Tool | str]) -> Self:
        """This engine, knowing the classes of these tools as well. It is cheap, and shares all state."""
        return self._view(self._parts.declaring(tools))

    def forget(self) -> None:
        """Delete all that the store has of this namespace in this workspace. Files stay."""
        self._parts.pipeline.forget()

    def close(self) -> None:
        """Close the store, unless it is a `Store` object that you passed in."""
        if self._owns_store:
            self._parts.context.store.close()

    @property
    def policy(self) -> Policy:
        return self._parts.book.policy

    @property
    def queries(self) -> "Queries":
        """For batonpass's own hosts."""
        from batonpass.runtime.queries import Queries

        return Queries(self._parts, self.status, self._language_of)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _now(self) -> Moment:
        now = self._clock()
        if self._clock is time.time:
            return now, time.localtime(now).tm_gmtoff // 60
        # A virtual clock stays in UTC, so that a simulation reads the same everywhere. What is no time raises here.
        return datetime.fromtimestamp(now, UTC).timestamp(), 0

    def _key_of(self, session: str, agent: str, call: str) -> str:
        pending = self._parts.context.read(
            lambda records: records.get(key("flight", session, agent, call), PendingCall)
        )
        return pending.call.key if pending else ""

    def _language_of(self, session: str) -> str:
        if self.policy.language is Language.AUTO:
            with suppress(StoreError):  # The decision is made, and must reach the caller.
                found = self._parts.context.read(lambda records: records.get(session_key(session), StoredSession))
                return found.language if found else ""
        return self.policy.language

    def _current(self) -> Assembly:
        """The parts, put together anew if the policy or its code has changed."""
        if self._watch.changed():
            watch = Watch()
            try:
                loaded = self._policies.load(watch)
            except InputError as error:
                self._warning = BROKEN.of(error=error)
            else:
                self._parts = self._parts.under(loaded.policy, loaded.registry.protocols, loaded.code)
                self._warning = loaded.warning
            self._watch = watch  # Last, so that no other thread decides under the old policy meanwhile.
        return self._parts

    def _view(self, parts: Assembly) -> Self:
        other = copy.copy(self)
        other._parts, other._owns_store = parts, False
        return other
