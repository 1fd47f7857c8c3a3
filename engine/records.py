"""A typed view of a snapshot, with the changes of one decision laid over it."""

from functools import lru_cache
from typing import Any, TypeVar

from batonpass.engine.codec import Record
from batonpass.engine.store import Snapshot

T = TypeVar("T")


@lru_cache(maxsize=2048)
def key(table: str, *parts: str) -> str:
    """A row's key. With "" as the last part, the prefix of all rows below the others."""
    for part in parts:
        table += "/" + part.replace("%", "%25").replace("/", "%2F")
    return table


class Rows:
    __slots__ = ("_known", "_snapshot", "_values", "changes")

    def __init__(self, snapshot: Snapshot, known: dict[str, Record | None] | None = None) -> None:
        self._snapshot = snapshot
        self._known = known  # Records of earlier decisions, already decoded.
        self._values: dict[str, Any] = {}
        self.changes: dict[str, Record | None] = {}

    def get(self, row: str, kind: type[T]) -> T | None:
        value: T | None
        if row in self._values:
            value = self._values[row]
        else:
            record = self.changes[row] if row in self.changes else self._snapshot.get(row)
            value = self._values[row] = None if record is None else self._load(row, record, kind)
        return value

    def put(self, row: str, value: object) -> None:
        self._values[row] = value
        self.changes[row] = Record(value)

    def delete(self, row: str) -> None:
        self._values[row] = self.changes[row] = None

    def scan(self, prefix: str, kind: type[T], limit: int | None = None) -> list[tuple[str, T]]:
        return [(row, self._load(row, record, kind)) for row, record in self._records(prefix, limit)]

    def keys(self, prefix: str, limit: int | None = None) -> list[str]:
        return [row for row, _ in self._records(prefix, limit)]

    def clear(self, prefix: str) -> None:
        for row in self.keys(prefix):
            self.delete(row)

    def rename(self, prefix: str, to: str) -> None:
        for row, record in self._records(prefix):
            self.delete(row)
            self.changes[to + row.removeprefix(prefix)] = record
            self._values.pop(to + row.removeprefix(prefix), None)

    def _records(self, prefix: str, limit: int | None = None) -> list[tuple[str, Record]]:
        changed = {row: record for row, record in self.changes.items() if row.startswith(prefix)}
        stored = self._snapshot.scan(prefix, limit and limit + len(changed))
        if not changed:
            return stored
        latest = {**dict(stored), **changed}
        return [(row, record) for row in sorted(latest) if (record := latest[row]) is not None][:limit]

    def _load(self, row: str, record: Record, kind: type[T]) -> T:
        if self._known is not None and not record.loaded:
            earlier = self._known.get(row)
            if earlier is not None and earlier.text == record.text:
                record = earlier
            else:
                self._known[row] = record
        return record.load(kind)
