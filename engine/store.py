"""The interface that every store implements: keyed records and a journal, changed together."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, Protocol, TypeVar, runtime_checkable

from batonpass.engine.codec import Record
from batonpass.engine.values import frozen

T = TypeVar("T")


class Scope(NamedTuple):
    """Whose data it is. It is part of every key in a store, and two scopes share nothing."""

    namespace: str  # The user or tenant; "" by default.
    workspace: str  # The workspace's root.


@frozen
class Entry:
    """One decision in the journal. The store assigns `seq`, which only grows within a scope."""

    at: float  # Its time, in seconds.
    session: str  # The session's id.
    event_id: str  # Empty, or unique within the session.
    body: Record  # The event and what was decided.
    seq: int = 0  # Its place in the journal.


@frozen
class Alarm:
    """A time at which the scope wants a `tick`. A store with a queue enqueues it in the same transaction."""

    name: str
    due: float


ALARMS = "alarm/"  # Each pending alarm is a record too, under its time.


def last_due_prefix(now: float) -> str:
    """The key of an alarm that is due starts with this, or sorts before it."""
    return f"{ALARMS}{now:017.3f}"


@frozen
class Commit:
    """All that one transaction changes. A `Store` applies it whole or not at all."""

    rows: Mapping[str, Record | None]  # The records by key. None deletes one.
    entry: Entry | None = None  # To be added to the journal.
    alarms: tuple[Alarm, ...] = ()
    durable: bool = False  # Must survive power loss, not only a killed process.


class Snapshot(Protocol):
    """One scope during a transaction, when no other writer can change it."""

    def get(self, key: str) -> Record | None:
        """The record with that key, if there is one."""

    def scan(self, prefix: str, limit: int | None = None) -> list[tuple[str, Record]]:
        """The records whose keys start with `prefix`, in code point order of their keys."""

    def entry(self, session: str, event_id: str) -> Entry | None:
        """The journal's entry for that event, if there is one."""


class Pauses(Protocol):
    """What a snapshot may add, so that a decision which needs a fact does not have to start again."""

    def pause(self, job: Callable[[], object]) -> bool:
        """Let other writers in, and run `job` meanwhile. Unless this says True, the transaction must be given up."""


class Store(Protocol):
    """Keeps each workspace's records and its journal. Implement it, and pass an instance as `Engine(store=…)`.

    It must be safe from threads, and raise a `StoreError` that names the cause of each fault. `StoreContract` tests
    it. `Engine.tick_all` costs a transaction for each namespace, unless the store also has a method
    `due_namespaces(workspace, now)` that lists those with an alarm that is due.
    """

    def transact(self, scope: Scope, work: Callable[[Snapshot], tuple[Commit | None, T]]) -> T:
        """Run `work` alone in its scope, apply its commit whole and at most once, and return its other value.

        `work` is pure, so a store may run it again. If it raises, nothing changes.
        """

    def journal(
        self, scope: Scope, *, session: str | None = None, after: int = 0, last: int | None = None
    ) -> Iterator[Entry]:
        """The entries past `after`, oldest first; with `last`, only that many of the newest."""

    def scopes(self) -> list[Scope]:
        """The scopes that hold anything."""

    def prune(self, scope: Scope, before: float) -> int:
        """Delete the journal entries older than `before`, and count them."""

    def forget(self, scope: Scope) -> None:
        """Delete the scope's records and journal."""

    def close(self) -> None:
        """Release its files and connections."""


@runtime_checkable
class FindsAlarms(Protocol):
    """What a store may add, so that idle namespaces cost no transaction."""

    def due_namespaces(self, workspace: str, now: float) -> list[str]:
        """Those of that workspace that hold an alarm which is due."""


def has_due_alarm(snapshot: Snapshot, now: float) -> bool:
    last = last_due_prefix(now)
    return any(key[: len(last)] <= last for key, _ in snapshot.scan(ALARMS, 1))


def due_namespaces(store: Store, workspace: str, now: float) -> list[str]:
    if isinstance(store, FindsAlarms):
        return store.due_namespaces(workspace, now)
    scopes = (scope for scope in store.scopes() if scope.workspace == workspace)
    return [scope.namespace for scope in scopes if store.transact(scope, lambda held: (None, has_due_alarm(held, now)))]
