"""Where facts are fetched and effects are run."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from attrs import field

from batonpass.engine.codec import Record
from batonpass.engine.records import Records
from batonpass.engine.store import Commit, Scope, Store
from batonpass.engine.text import digest
from batonpass.engine.values import evolve, frozen
from batonpass.engine.workspace import Workspace
from batonpass.runtime.workspaces.diskless import DisklessWorkspace
from batonpass.runtime.workspaces.remote import REMOTE, RemoteWorkspace
from batonpass.runtime.workspaces.sandbox import SandboxWorkspace

T = TypeVar("T")

LOCK_SECONDS = 20
NOTIFY_SECONDS = 10
# One for each scope, so that a slow sandbox holds up no other.
_IN_PROCESS: WeakValueDictionary[Scope, AbstractContextManager[object]] = WeakValueDictionary()
_CHOOSING = threading.Lock()


@frozen
class LiveContext:
    workspace: Workspace
    store: Store
    scope: Scope
    locks: Path | None = None  # Without a folder for lock files, only threads are kept apart.
    notify_command: tuple[str, ...] = ()
    payload: Mapping[str, Any] = field(factory=dict)

    def with_payload(self, payload: Mapping[str, Any]) -> "LiveContext":
        return evolve(self, payload=payload)

    def within(self, namespace: str) -> "LiveContext":
        scope, workspace = Scope(namespace, self.scope.workspace), self.workspace
        if isinstance(workspace, DisklessWorkspace):
            workspace = DisklessWorkspace(self.store, scope, workspace.root)
        elif isinstance(workspace, SandboxWorkspace):
            workspace = SandboxWorkspace(workspace.remote, namespace)
        return evolve(self, scope=scope, workspace=workspace)

    def read(self, query: Callable[[Records], T]) -> T:
        return self.store.transact(self.scope, lambda snapshot: (None, query(Records(snapshot))))

    def keep(self, records: Mapping[str, Record | None]) -> None:
        self.store.transact(self.scope, lambda _: (Commit(records), None))

    @contextmanager
    def lock(self, path: str) -> Iterator[None]:
        if self.locks is None:
            with _CHOOSING:
                lock = _IN_PROCESS.setdefault(self.scope, threading.RLock())
            with lock:
                yield
            return
        from filelock import FileLock

        try:
            self.locks.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.locks.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise OSError(f"its lock needs the folder {self.locks}: {error.strerror}; set BATONPASS_HOME") from error
        # A fixed number of files serves all documents, so that the folder does not grow.
        with FileLock(self.locks / digest(self.workspace.root, path)[:2], mode=0o600).acquire(LOCK_SECONDS, 0.002):
            yield

    def notify(self, text: str) -> None:
        if self.notify_command:
            import subprocess

            from batonpass.runtime.processes import command_for

            # The notice is in the inbox whatever happens to the command.
            with suppress(OSError, ValueError, subprocess.TimeoutExpired):
                command = command_for(self.notify_command)
                subprocess.run(command, input=text.encode(), capture_output=True, timeout=NOTIFY_SECONDS)


def open_workspace(given: Workspace | RemoteWorkspace | None, store: Store, namespace: str) -> tuple[Workspace, Scope]:
    if given is None:
        scope = Scope(namespace, "")
        return DisklessWorkspace(store, scope), scope
    if not isinstance(given, RemoteWorkspace):
        return given, Scope(namespace, given.root)
    scope = Scope(namespace, REMOTE + given.root)
    if given.files is None:
        return DisklessWorkspace(store, scope, given.root), scope
    return SandboxWorkspace(given, namespace), scope
