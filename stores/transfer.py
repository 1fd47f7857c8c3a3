"""Copying scopes whole: backup, restore, export, and moving between stores."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, cast
from uuid import uuid4

from batonpass.engine.errors import InputError, StoreError
from batonpass.engine.store import Scope
from batonpass.engine.values import frozen
from batonpass.stores import Location, is_postgres, open_store, sqlite_path
from batonpass.stores.common import Fence, overtaken, pack_entry
from batonpass.stores.sql import SqlStore
from batonpass.stores.sqlite import SqliteStore

_OLD_BYTES = "site/kept/"  # Copies of the user's files, for rolling back.


@frozen
class Checksum:
    records: int
    entries: int
    digest: str


def open_lasting(location: Location, *, create: bool) -> SqlStore:
    if location == "memory":
        raise InputError("store: a memory store ends with its process. Give a path or a URL.")
    if not (create or is_postgres(location) or os.path.exists(sqlite_path(location))):
        raise InputError(f"There is no store at {sqlite_path(location)}.")
    return cast(SqlStore, open_store(location))


def require_held(store: SqlStore, scope: Scope) -> None:
    if scope not in store.scopes():
        fence = store.fence(scope)
        raise fence.refusal() if fence else InputError(f"{store.name} holds no workspace {scope.workspace!r}.")


def backup(store: SqlStore, file: Path) -> list[Scope]:
    """Write every scope, each as of one moment, to a new file, which is itself a SQLite store."""
    if os.path.lexists(file):
        raise InputError(f"{file} already exists. Give the backup a new name.")
    scopes = store.scopes()
    with _scratch_file(file.parent) as draft:
        with closing(SqliteStore(draft)) as target:
            for scope in scopes:
                _copy(store, target, scope)
        os.replace(draft, file)
    return scopes


def restore(file: Path, store: SqlStore, *, only: Scope | None = None, replace: bool = False) -> list[Scope]:
    """Bring back a backup's scopes. Unless `replace`, nothing is done if the store holds any of them."""
    with _scratch_file() as copy:
        shutil.copyfile(file, copy)  # Opening a store may migrate it, and the backup must stay as it is.
        try:
            with closing(SqliteStore(copy)) as source:
                scopes = [scope for scope in source.scopes() if only in (None, scope)]
                for scope in scopes:
                    checksum(source, scope)  # Finds damage before anything is written.
        except StoreError as error:
            raise InputError(f"{file} is no usable backup. {str(error).replace(str(copy), str(file))}") from error
        if not scopes:
            raise InputError(f"{file} holds no workspace{'' if only is None else f' {only.workspace!r}'}.")
        if not replace:
            for scope in scopes:
                _check_restorable(store, scope)
        with closing(source):
            for scope in scopes:
                _copy(source, store, scope, replace=replace)
    return scopes


def _check_restorable(store: SqlStore, scope: Scope) -> None:
    if fence := store.fence(scope):
        raise fence.refusal()
    if scope in store.scopes():
        raise StoreError(
            f"{store.name} already holds the workspace {scope.workspace!r}. "
            "Nothing was changed. Use --replace to overwrite it."
        )


def export(store: SqlStore, scope: Scope, mask: Callable[[Any], Any]) -> Iterator[str]:
    """The scope's records and then its journal, one JSON object a line. It is for reading, and may be passed around."""
    with store.dump(scope) as contents:
        for key, record in contents.records:
            if not key.startswith(_OLD_BYTES):
                yield _line(scope, "row", key=mask(key), value=mask(_parse(record.text)))
        for entry in contents.entries:
            yield _line(
                scope,
                "entry",
                seq=entry.seq,
                at=entry.at,
                session=entry.session,
                event_id=entry.event_id,
                body=mask(_parse(entry.body.text)),
            )


def move(source: SqlStore, target: SqlStore, scope: Scope) -> Checksum:
    """Move a scope so that, wherever this is interrupted, at most one copy is live and running it again finishes.

    Fence the source, load the target behind a fence, compare, empty the source, and only then open the target.
    """
    fence = source.fence(scope)
    if fence is None or fence.stage == "leaving":
        fence = _hand_over(source, target, scope, fence)
    arrived = target.fence(scope)
    if fence.stage != "moved" or arrived is None or arrived.move != fence.move:
        raise fence.refusal()
    moved = checksum(target, scope)
    target.swap_fence(scope, arrived, None)
    return moved


def _hand_over(source: SqlStore, target: SqlStore, scope: Scope, unfinished: Fence | None) -> Fence:
    require_held(source, scope)
    target.check_vacant(scope)
    if (found := target.fence(scope)) and found.stage == "arriving" and found.other != source.name:
        raise found.refusal()  # That may be the only copy of what another store sent.
    attempt = uuid4().hex
    leaving, moved = Fence("leaving", target.name, attempt), Fence("moved", target.name, attempt)
    if not source.swap_fence(scope, unfinished, leaving):
        raise overtaken()
    try:
        with source.dump(scope) as contents:
            target.load(scope, contents, found, Fence("arriving", source.name, attempt))
        if checksum(source, scope) != checksum(target, scope):
            raise StoreError(f"The copy in {target.name} differs from the original, which stays in {source.name}.")
        if not source.swap_fence(scope, leaving, moved):
            raise overtaken()
    except BaseException:
        with suppress(StoreError):
            source.swap_fence(scope, leaving, None)
        raise
    return moved


def checksum(store: SqlStore, scope: Scope) -> Checksum:
    records = entries = 0
    with store.dump(scope) as contents:
        digest = sha256(b"%d" % contents.last_seq)
        for key, record in contents.records:
            digest.update(ascii((key, record.text)).encode())
            records += 1
        for entry in contents.entries:
            digest.update(ascii(pack_entry(entry)).encode())
            entries += 1
    return Checksum(records, entries, digest.hexdigest())


def _copy(source: SqlStore, target: SqlStore, scope: Scope, *, replace: bool = False) -> None:
    with source.dump(scope) as contents:
        target.load(scope, contents, None, None, replace=replace)


@contextmanager
def _scratch_file(parent: Path | None = None) -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(dir=parent, prefix=".batonpass-") as folder:
            yield Path(folder, "store.db").resolve()
    except OSError as error:
        raise InputError(f"{parent or error.filename}: {error.strerror}.") from error


def _parse(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return text  # An export is the way to rescue a damaged store, so it goes on.


def _line(scope: Scope, kind: str, **fields: object) -> str:
    line = json.dumps({"type": kind, **scope._asdict(), **fields}, ensure_ascii=False)
    return line.encode("utf-8", "backslashreplace").decode()  # A lone surrogate becomes its JSON escape.
