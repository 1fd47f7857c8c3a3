"""The SQLite store's format, and one scope's part of it."""

from collections.abc import Callable, Iterable
from sqlite3 import Connection
from typing import TypeVar, cast

from batonpass.engine.codec import Record
from batonpass.engine.store import Commit, Entry, Scope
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

R = TypeVar("R", bound=Record | None)

# An entry's id is its scope's id followed by its seq. That keeps each journal together and in order with no index
# and no counter, either of which would add a page to every commit.
SEQ_BITS = 36
MAX_SEQ = (1 << SEQ_BITS) - 1
_CACHE_CHARS = 2_000_000
_CHARS_PER_RECORD = 500  # Stands for what an entry costs beside its text.
_EMPTY_PREFIXES = 8

MIGRATIONS: Migrations = (
    (
        """CREATE TABLE scopes (
            id INTEGER PRIMARY KEY AUTOINCREMENT, namespace BLOB NOT NULL, workspace BLOB NOT NULL,
            seq_floor INTEGER NOT NULL DEFAULT 0, fence BLOB, UNIQUE (namespace, workspace))""",
        "CREATE TABLE records (scope INTEGER NOT NULL, key BLOB NOT NULL, value BLOB NOT NULL, UNIQUE (scope, key))",
        """CREATE TABLE journal (
            id INTEGER PRIMARY KEY, at REAL NOT NULL, session BLOB NOT NULL, event_id BLOB, body BLOB NOT NULL)""",
        "CREATE UNIQUE INDEX journal_events ON journal (id >> 36, session, event_id) WHERE event_id IS NOT NULL",
    ),
    (),  # Formats 2 and 3 have the same tables. Their records differ, and are upgraded as they are read.
    (),
)

_ENTRIES = f"SELECT at, session, event_id, body, id & {MAX_SEQ} FROM journal"
_ENTRY = f"{_ENTRIES} WHERE id >> {SEQ_BITS} = ? AND session = ? AND event_id = ?"
_IN_SPAN = "WHERE id > ?1 AND id <= ?2 AND (?3 IS NULL OR session = ?3)"
_GET = "SELECT value FROM records WHERE scope = ? AND key = ?"
_PUT = "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT (scope, key) DO UPDATE SET value = excluded.value"
_LAST_ID = "max(?1, coalesce((SELECT max(id) FROM journal WHERE id > ?1 AND id <= ?2), 0))"
_APPEND = "INSERT INTO journal VALUES (?, ?, ?, ?, ?)"


def occupied_scopes(db: Connection) -> list[Scope]:
    found = db.execute(f"""
        SELECT namespace, workspace FROM scopes WHERE EXISTS (SELECT 1 FROM records WHERE scope = scopes.id)
        OR EXISTS (SELECT 1 FROM journal WHERE id > scopes.id << {SEQ_BITS} AND id < (scopes.id + 1) << {SEQ_BITS})""")
    return sorted(Scope(*map(unpack, names)) for names in found)


def due_namespaces(db: Connection, workspace: str, now: float) -> list[str]:
    query = """SELECT namespace FROM scopes WHERE workspace = ? AND fence IS NULL
        AND EXISTS (SELECT 1 FROM records WHERE scope = scopes.id AND key >= ? AND key < ?)"""
    return sorted(unpack(name) for (name,) in db.execute(query, (pack(workspace), *due_keys(now))))


Between = Callable[[Connection, Scope, Callable[[], object]], "SqliteTables | None"]


class SqliteTables:
    """One scope, for as long as no one else writes to it. Until it is first written it has id 0, which owns nothing.

    It is the one cache of records: those that it read or wrote cost the next event no query and no decoding.
    """

    def __init__(self, db: Connection, scope: Scope, between: "Between | None" = None) -> None:
        self._db, self._scope, self.between = db, scope, between
        self._cursor = db.cursor()  # For the writes of every event.
        self._commits = 0
        self._names = pack(scope.namespace), pack(scope.workspace)
        found = db.execute("SELECT id, seq_floor, fence FROM scopes WHERE namespace = ? AND workspace = ?", self._names)
        row: tuple[int, int, bytes | None] = found.fetchone() or (0, 0, None)
        self._id, self._seq_floor, fence = row
        self.fence = unpack_fence(fence)
        self._known: dict[str, Record | None] = {}
        self._known_chars = 0
        self._last_id = 0  # Of the entry that it appended last.
        self._empty_prefixes: tuple[str, ...] = ()  # No key starts with one of these.

    def get(self, key: str) -> Record | None:
        if key in self._known:
            return self._known[key]
        row = self._db.execute(_GET, (self._id, pack(key))).fetchone()
        return self._remember(key, None if row is None else unpack_record(row[0]))

    def scan(self, prefix: str, limit: int | None = None) -> list[tuple[str, Record]]:
        if prefix in self._empty_prefixes:
            return []
        stored = self._records(pack(prefix), -1 if limit is None else limit)
        found = [(key, self._known.get(key) or self._remember(key, record)) for key, record in stored]
        if not found and limit:  # "Is there any?" is what ordinary events ask.
            self._empty_prefixes = (prefix, *self._empty_prefixes[: _EMPTY_PREFIXES - 1])
        return found

    def entry(self, session: str, event_id: str) -> Entry | None:
        stored = self._db.execute(_ENTRY, (self._id, pack(session), pack(event_id))).fetchone()
        return None if stored is None else unpack_entry(stored)

    def pause(self, job: Callable[[], object]) -> bool:
        commits = self._commits
        return bool(self.between and self.between(self._db, self._scope, job) is self and self._commits == commits)

    def apply(self, commit: Commit) -> None:
        if not self._id:
            self._register()
        self._commits += 1
        execute, known = self._cursor.execute, self._known
        for key, record in commit.rows.items():
            if record is not None:
                execute(_PUT, (self._id, pack(key), pack(record.text)))
                if key.startswith(self._empty_prefixes):
                    self._empty_prefixes = tuple(each for each in self._empty_prefixes if not key.startswith(each))
            elif known.get(key, True):
                execute("DELETE FROM records WHERE scope = ? AND key = ?", (self._id, pack(key)))
            self._remember(key, record)
        if (entry := commit.entry) is not None:
            self._last_id = (self._last_id or (self._id << SEQ_BITS) + self.last_seq()) + 1
            event_id = pack(entry.event_id) if entry.event_id else None
            execute(_APPEND, (self._last_id, entry.at, pack(entry.session), event_id, pack(entry.body.text)))

    def last_seq(self) -> int:
        last_id: int = self._db.execute(f"SELECT {_LAST_ID}", self._span(self._seq_floor)).fetchone()[0]
        return last_id & MAX_SEQ

    def page(self, session: bytes | None, after: int, until: int) -> list[StoredEntry]:
        query = f"{_ENTRIES} {_IN_SPAN} ORDER BY id LIMIT {PAGE_ENTRIES}"
        return self._db.execute(query, (*self._span(after, until), session)).fetchall()

    def seq_before_last(self, session: bytes | None, after: int, last: int) -> int:
        query = f"SELECT id & {MAX_SEQ} FROM journal {_IN_SPAN} ORDER BY id DESC LIMIT 1 OFFSET ?4"
        row = self._db.execute(query, (*self._span(after), session, min(last, MAX_SEQ))).fetchone()
        return after if row is None else int(row[0])

    def prune(self, before: float, after: int, until: int) -> int:
        self._keep_seq(self.last_seq())
        query = "DELETE FROM journal WHERE id > ? AND id <= ? AND at < ?"
        return self._db.execute(query, (*self._span(after, until), before)).rowcount

    def first_seq(self, after: int) -> int | None:
        query = f"SELECT id & {MAX_SEQ} FROM journal WHERE id > ? AND id <= ? ORDER BY id LIMIT 1"
        row = self._db.execute(query, self._span(after)).fetchone()
        return None if row is None else int(row[0])

    def dump(self) -> Dump:
        entries = self._db.execute(f"{_ENTRIES} {_IN_SPAN} ORDER BY id", (*self._span(0), None))
        return Dump(self._records(b"", -1), map(unpack_entry, entries), self.last_seq())

    def load(self, contents: Dump) -> None:
        self._register()
        self._db.executemany(_PUT, ((self._id, pack(key), pack(record.text)) for key, record in contents.records))
        self._db.executemany(
            f"INSERT INTO journal VALUES ({self._id << SEQ_BITS} + ?5, ?1, ?2, ?3, ?4)",
            map(pack_entry, contents.entries),
        )
        self._keep_seq(contents.last_seq)

    def set_fence(self, fence: Fence | None) -> None:
        self._register()
        self._db.execute("UPDATE scopes SET fence = ? WHERE id = ?", (pack_fence(fence), self._id))

    def empty(self) -> None:
        self._db.execute("DELETE FROM records WHERE scope = ?", (self._id,))
        self._db.execute("DELETE FROM journal WHERE id > ? AND id <= ?", self._span(0))

    def forget(self) -> None:
        self.empty()
        self._db.execute("DELETE FROM scopes WHERE id = ?", (self._id,))

    def _remember(self, key: str, record: R) -> R:
        known = self._known
        if record is not None:
            self._known_chars += len(record.text)
        if key not in known:
            self._known_chars += _CHARS_PER_RECORD
        elif (old := known[key]) is not None:
            self._known_chars -= len(old.text)
        known[key] = record
        if self._known_chars > _CACHE_CHARS:
            self._known, self._known_chars = {}, 0
        return record

    def _records(self, prefix: bytes, limit: int) -> Iterable[tuple[str, Record]]:
        query = "SELECT key, value FROM records WHERE scope = ? AND key >= ? AND key < ? ORDER BY key LIMIT ?"
        found = self._db.execute(query, (self._id, prefix, prefix + PAST_ANY_TEXT, limit))
        return ((unpack(key), unpack_record(value)) for key, value in found)

    def _register(self) -> None:
        if not self._id:
            added = self._db.execute("INSERT INTO scopes (namespace, workspace) VALUES (?, ?)", self._names)
            self._id = cast(int, added.lastrowid)

    def _keep_seq(self, seq: int) -> None:
        """Go on from `seq` even if its entry is gone."""
        self._db.execute("UPDATE scopes SET seq_floor = ? WHERE id = ?", (seq, self._id))

    def _span(self, after: int, until: int = MAX_SEQ) -> tuple[int, int]:
        base = self._id << SEQ_BITS
        return base + min(max(after, 0), MAX_SEQ), base + min(until, MAX_SEQ)
