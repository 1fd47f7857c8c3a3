"""Drops the records that pile up beside the journal, once nothing can depend on them."""

import os
from collections.abc import Container, Iterator
from urllib.parse import unquote

from batonpass.engine.documents import Document, authored_key, document_key
from batonpass.engine.effects import OUTBOX
from batonpass.engine.machine import Lifetime, RecordKind
from batonpass.engine.records import Records, key
from batonpass.engine.store import Commit, Scope, Snapshot, Store
from batonpass.engine.text import md5
from batonpass.engine.workspace import Workspace
from batonpass.machines.records import Line, Session, session_key
from batonpass.machines.registry import Registry
from batonpass.runtime.policies import protocols_of
from batonpass.runtime.workspaces.disk import DiskWorkspace
from batonpass.runtime.workspaces.diskless import DisklessWorkspace
from batonpass.runtime.workspaces.remote import REMOTE

_AUTHORED = "site/authored/"


def prune_records(store: Store, scope: Scope, before: float, registry: Registry | None = None) -> int:
    """Delete them, and say how many. Lifetimes are by default those of the protocols in force in the workspace."""
    folder = "" if scope.workspace.startswith(REMOTE) else scope.workspace
    kinds = [kind for protocol in (registry or protocols_of(folder)).known for kind in protocol.records]
    revisions = _old_revisions(store, scope)

    def prune(snapshot: Snapshot) -> tuple[Commit | None, int]:
        records = Records(snapshot)
        _drop_sessions(records, kinds, before)
        expired = [record_key for kind in kinds if kind.expired for record_key in kind.expired(records, before)]
        for record_key in (*expired, *_unless_current(records, revisions)):
            records.delete(record_key)
        return Commit(records.changes) if records.changes else None, sum(
            snapshot.get(record_key) is not None for record_key in records.changes
        )

    return store.transact(scope, prune)


def _drop_sessions(records: Records, kinds: list[RecordKind], before: float) -> None:
    sessions = [session for _, session in records.scan("session/", Session)]
    spent = {session.id: session for session in sessions if _is_spent(records, kinds, session, before)}
    in_use = {_task_of(session) for session in sessions if session.id not in spent}
    in_use |= {line.task for _, line in records.scan("line/", Line)}
    tasks = {_task_of(session) for session in spent.values()} - in_use
    # One pass over each table: a scan for each session would make this quadratic.
    for kind in kinds:
        if kind.lifetime is not Lifetime.WORKSPACE:
            _drop_owned(records, kind.name, spent if kind.lifetime is Lifetime.SESSION else tasks)
    for name in spent:
        records.delete(session_key(name))


def _is_spent(records: Records, kinds: list[RecordKind], session: Session, before: float) -> bool:
    """A client can reopen a session that has ended, so one that still has work or a gate on it stays."""
    if not session.ended or session.last_at >= before or session.line or session.lost or session.baton:
        return False
    owners = {Lifetime.SESSION: session.id, Lifetime.TASK: _task_of(session), Lifetime.WORKSPACE: ""}
    return not (session.question or any(kind.in_use(records, owners[kind.lifetime]) for kind in kinds if kind.in_use))


def _task_of(session: Session) -> str:
    return session.task or session.id


def _drop_owned(records: Records, table: str, owners: Container[str]) -> None:
    for record_key in records.keys(key(table, "")):
        if unquote(record_key.split("/")[1]) in owners:
            records.delete(record_key)


def _old_revisions(store: Store, scope: Scope) -> dict[str, str]:
    """The marks of documents' revisions that are not on disk, with their paths. Each would count as an edit now."""
    if scope.workspace.startswith(REMOTE):
        return {}
    workspace: Workspace = DiskWorkspace(scope.workspace) if scope.workspace else DisklessWorkspace(store, scope)
    marks, busy = store.transact(scope, lambda stored: (None, (stored.scan(_AUTHORED), stored.scan(OUTBOX, 1))))
    if busy or (scope.workspace and not os.path.isdir(scope.workspace)):
        return {}  # A write is under way, or the files are on another machine.
    paths = {record_key: unquote(record_key.split("/")[2]) for record_key, _ in marks}
    present = {authored_key(path, workspace.digest(path) or "") for path in set(paths.values())}
    return {record_key: path for record_key, path in paths.items() if record_key not in present}


def _unless_current(records: Records, revisions: dict[str, str]) -> Iterator[str]:
    documents = {path: records.get(document_key(path), Document) for path in set(revisions.values())}
    current = {authored_key(path, md5(kept.text.encode())) for path, kept in documents.items() if kept and kept.text}
    return (record_key for record_key in revisions if record_key not in current)
