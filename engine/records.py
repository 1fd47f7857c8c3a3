"""A typed view of a snapshot, with the changes of one decision laid over it."""

from functools import lru_cache
from typing import Any, TypeVar

from batonpass.engine.codec import Record
from batonpass.engine.store import Snapshot

T = TypeVar("T")

_UNREAD: Any = object()


@lru_cache(maxsize=2048)
def key(table: str, *parts: str) -> str:
    """A record's key. With "" as the last part, the prefix of all records below the others."""
    for part in parts:
        table += "/" + part.replace("%", "%25").replace("/", "%2F")
    return table


class Records:
    __slots__ = ("_snapshot", "_values", "changes")

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._values: dict[str, Any] = {}
        self.changes: dict[str, Record | None] = {}

    def get(self, record_key: str, kind: type[T]) -> T | None:
        """The record with that key as a value of that type, or None."""
        value: T | None = self._values.get(record_key, _UNREAD)
        if value is _UNREAD:
            record = self.changes[record_key] if record_key in self.changes else self._snapshot.get(record_key)
            value = self._values[record_key] = None if record is None else record.load(kind)
        return value

    def put(self, record_key: str, value: object) -> None:
        """Store a value. It is saved as JSON with the decision."""
        self._values[record_key] = value
        self.changes[record_key] = Record(value)

    def delete(self, record_key: str) -> None:
        """Remove the record, if there is one."""
        self._values[record_key] = self.changes[record_key] = None

    def scan(self, prefix: str, kind: type[T], limit: int | None = None) -> list[tuple[str, T]]:
        """The keys that start with `prefix`, in order, each with its value."""
        return [(record_key, record.load(kind)) for record_key, record in self._records(prefix, limit)]

    def keys(self, prefix: str, limit: int | None = None) -> list[str]:
        return [record_key for record_key, _ in self._records(prefix, limit)]

    def clear(self, prefix: str) -> None:
        for record_key in self.keys(prefix):
            self.delete(record_key)

    def rename(self, prefix: str, to: str) -> None:
        for record_key, record in self._records(prefix):
            self.delete(record_key)
            self.changes[to + record_key.removeprefix(prefix)] = record
            self._values.pop(to + record_key.removeprefix(prefix), None)

    def _records(self, prefix: str, limit: int | None = None) -> list[tuple[str, Record]]:
        changed = {record_key: record for record_key, record in self.changes.items() if record_key.startswith(prefix)}
        stored = self._snapshot.scan(prefix, limit and limit + len(changed))
        if not changed:
            return stored
        latest = {**dict(stored), **changed}
        return [(record_key, record) for record_key in sorted(latest) if (record := latest[record_key]) is not None][
            :limit
        ]
