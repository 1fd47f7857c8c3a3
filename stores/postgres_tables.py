"""The Postgres store's format, and one scope's part of it."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any

from batonpass.engine.codec import Record
from batonpass.engine.store import ALARMS, Alarm, Commit, Entry, Scope
from batonpass.stores.common import (
    PAGE_ENTRIES,
    PAST_ANY_TEXT,
    Dump,
    Fence,
    Migrations,
    StoredEntry,
    due_keys,
    pack,
    pack_entry,
    pack_fence,
    unpack,
    unpack_entry,
    unpack_fence,
    unpack_record,
)
from batonpass.stores.postgres_queue import digest, enqueue, queue_name
from batonpass.stores.postgres_server import Connection

_HEAD_BYTES = 512  # A key is indexed by this much of it, and by a hash of the whole if it is longer.
_MAX_SEQ = 2**63 - 1

MIGRATIONS: Migrations = (
    (
        """CREATE TABLE batonpass.scopes (
            id bytea PRIMARY KEY, namespace bytea NOT NULL, workspace bytea NOT NULL,
            last_seq bigint NOT NULL, fence bytea) WITH (fillfactor = 50)""",
        """CREATE TABLE batonpass.records (
            scope bytea, head bytea, hash bytea, key bytea NOT NULL, value bytea NOT NULL,
            PRIMARY KEY (scope, head, hash)) WITH (fillfactor = 70)""",
        """CREATE TABLE batonpass.journal (
            scope bytea, event bytea, at float8 NOT NULL, session bytea NOT NULL, event_id bytea, body bytea NOT NULL,
            seq bigint, PRIMARY KEY (scope, seq))""",
        "CREATE UNIQUE INDEX journal_events ON batonpass.journal (event, scope) WHERE event IS NOT NULL",
        """CREATE TABLE batonpass.receipts (
            writer uuid PRIMARY KEY, token uuid NOT NULL, since timestamptz NOT NULL DEFAULT now())
            WITH (fillfactor = 50)""",
        "CREATE INDEX receipts_since ON batonpass.receipts (since)",
    ),
    (),  # Formats 2 and 3 have the same tables. Their records differ, and are upgraded as they are read.
    (),
)

_OPEN = "SELECT version, last_seq, fence FROM batonpass.store_format LEFT JOIN batonpass.scopes ON id = %b"
_GET = """SELECT key, value FROM unnest(%b::bytea[]) AS wanted (head),
    LATERAL (SELECT key, value FROM batonpass.records WHERE scope = %b AND head = wanted.head OFFSET 0) AS found"""
_SCAN = """SELECT key, value FROM batonpass.records
    WHERE scope = %b AND head >= %b AND head < %b AND key >= %b AND key < %b ORDER BY head, key LIMIT %s"""
_PUT = """INSERT INTO batonpass.records VALUES (%b, %b, %b, %b, %b)
    ON CONFLICT (scope, head, hash) DO UPDATE SET value = excluded.value"""
_DELETE = "DELETE FROM batonpass.records WHERE scope = %b AND head = %b AND hash = %b"
_SAVE_SCOPE = """INSERT INTO batonpass.scopes VALUES (%b, %b, %b, %s, %b)
    ON CONFLICT (id) DO UPDATE SET last_seq = excluded.last_seq, fence = excluded.fence"""
_ENTRIES = "SELECT at, session, event_id, body, seq FROM batonpass.journal"
_IN_SPAN = "WHERE scope = %b AND seq > %s AND seq <= %s AND coalesce(session = %b, true)"


def occupied_scopes(db: Connection) -> list[Scope]:
    found = db.execute("""SELECT namespace, workspace FROM batonpass.scopes
        WHERE EXISTS (SELECT FROM batonpass.records WHERE scope = id OFFSET 0)
        OR EXISTS (SELECT FROM batonpass.journal WHERE scope = id OFFSET 0)""")
    return sorted(Scope(*map(unpack, names)) for names in found)


def due_namespaces(db: Connection, workspace: str, now: float) -> list[str]:
    query = """SELECT namespace FROM batonpass.scopes WHERE workspace = %b AND fence IS NULL
        AND EXISTS (SELECT FROM batonpass.records WHERE scope = id AND head >= %b AND head < %b OFFSET 0)"""
    return sorted(unpack(name) for (name,) in db.execute(query, [pack(workspace), *due_keys(now)]))


class PostgresTables:
    """One scope within one transaction, which `begin` starts. The `likely` records come in the same round trip."""

    def __init__(self, db: Connection, scope: Scope, begin: Sequence[str], likely: Sequence[str] = ()) -> None:
        self._db = db
        self._scope = scope
        self._id = digest(*scope)
        self._fetched: dict[bytes, bytes | None] = {}
        self.keys_read: list[str] = []
        with db.pipeline():
            for statement in begin:
                db.execute(statement, prepare=False)
            opened = db.execute(_OPEN, [self._id])
            if likely:
                self._fetch([pack(key) for key in likely])
        [(self.version, last_seq, fence)] = opened
        self._last_seq: int = last_seq or 0
        self.fence = unpack_fence(fence)

    def get(self, key: str) -> Record | None:
        self.keys_read.append(key)
        if (packed := pack(key)) not in self._fetched:
            self._fetch([packed])
        value = self._fetched[packed]
        return None if value is None else unpack_record(value)

    def scan(self, prefix: str, limit: int | None = None) -> list[tuple[str, Record]]:
        start = pack(prefix)
        head = start[:_HEAD_BYTES]
        found = self._db.execute(_SCAN, [self._id, head, head + PAST_ANY_TEXT, start, start + PAST_ANY_TEXT, limit])
        return [(unpack(key), unpack_record(value)) for key, value in found]

    def entry(self, session: str, event_id: str) -> Entry | None:
        query = f"{_ENTRIES} WHERE event = %b AND scope = %b"
        stored = self._db.execute(query, [digest(session, event_id), self._id]).fetchone()
        return None if stored is None else unpack_entry(stored)

    def apply(self, commit: Commit) -> None:
        for key, record in commit.rows.items():
            if record is None:
                self._db.execute(_DELETE, self._address(key)[:-1])
            else:
                self._db.execute(_PUT, (*self._address(key), pack(record.text)))
        if commit.entry is not None:
            self._last_seq += 1
            self._db.execute(
                "INSERT INTO batonpass.journal VALUES (%b, %b, %b, %b, %b, %b, %s)",
                (*self._journal_row(commit.entry)[:-1], self._last_seq),
            )
        for alarm in commit.alarms:
            enqueue(self._db, queue_name(self._scope), alarm.due)
        self._save_scope()

    def first_seq(self, after: int) -> int | None:
        query = f"SELECT seq FROM batonpass.journal {_IN_SPAN} ORDER BY seq LIMIT 1"
        row = self._db.execute(query, [self._id, after, _MAX_SEQ, None]).fetchone()
        return None if row is None else int(row[0])

    def last_seq(self) -> int:
        return self._last_seq

    def seq_before_last(self, session: bytes | None, after: int, last: int) -> int:
        query = f"SELECT seq FROM batonpass.journal {_IN_SPAN} ORDER BY seq DESC LIMIT 1 OFFSET %s"
        row = self._db.execute(query, [self._id, after, self._last_seq, session, min(last, _MAX_SEQ)]).fetchone()
        return after if row is None else int(row[0])

    def page(self, session: bytes | None, after: int, until: int) -> list[StoredEntry]:
        query = f"{_ENTRIES} {_IN_SPAN} ORDER BY seq LIMIT {PAGE_ENTRIES}"
        return self._db.execute(query, [self._id, after, until, session]).fetchall()

    def prune(self, before: float, after: int, until: int) -> int:
        query = f"DELETE FROM batonpass.journal {_IN_SPAN} AND at < %s"
        return self._db.execute(query, [self._id, after, until, None, before]).rowcount

    def dump(self) -> Dump:
        rows = self._stream("rows", "SELECT key, value FROM batonpass.records WHERE scope = %b ORDER BY head, key")
        entries = self._stream("entries", f"{_ENTRIES} WHERE scope = %b ORDER BY seq")
        return Dump(
            ((unpack(key), unpack_record(value)) for key, value in rows), map(unpack_entry, entries), self._last_seq
        )

    def load(self, contents: Dump) -> None:
        with self._db.cursor().copy("COPY batonpass.records FROM STDIN") as copy:
            for key, record in contents.records:
                copy.write_row((*self._address(key), pack(record.text)))
        with self._db.cursor().copy("COPY batonpass.journal FROM STDIN") as copy:
            for entry in contents.entries:
                copy.write_row(self._journal_row(entry))
        self._last_seq = contents.last_seq
        self.apply(Commit({}, alarms=tuple(record.load(Alarm) for _, record in self.scan(ALARMS))))

    def set_fence(self, fence: Fence | None) -> None:
        self.fence = fence
        self._save_scope()

    def empty(self) -> None:
        self._db.execute("DELETE FROM batonpass.records WHERE scope = %b", [self._id])
        self._db.execute("DELETE FROM batonpass.journal WHERE scope = %b", [self._id])

    def forget(self) -> None:
        self.empty()
        self._db.execute("DELETE FROM batonpass.scopes WHERE id = %b", [self._id])

    def _fetch(self, keys: list[bytes]) -> None:
        found = self._db.execute(_GET, [[key[:_HEAD_BYTES] for key in keys], self._id]).fetchall()
        self._fetched |= dict.fromkeys(keys) | dict(found)

    def _stream(self, name: str, query: str) -> Iterator[Any]:
        with self._db.cursor(name) as cursor:
            cursor.itersize = PAGE_ENTRIES
            yield from cursor.execute(query, [self._id])

    def _address(self, key: str) -> tuple[bytes, bytes, bytes, bytes]:
        packed = pack(key)
        return self._id, packed[:_HEAD_BYTES], sha256(packed).digest() if len(packed) > _HEAD_BYTES else b"", packed

    def _journal_row(self, entry: Entry) -> tuple[object, ...]:
        return self._id, digest(entry.session, entry.event_id) if entry.event_id else None, *pack_entry(entry)

    def _save_scope(self) -> None:
        self._db.execute(_SAVE_SCOPE, (self._id, *map(pack, self._scope), self._last_seq, pack_fence(self.fence)))
