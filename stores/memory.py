"""A store that lasts as long as its process. It never encodes a value."""

import threading
from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

from attrs import Factory, define

from batonpass.engine.codec import Record
from batonpass.engine.store import Commit, Entry, Scope, Snapshot, has_due_alarm
from batonpass.stores.common import repeated_event

T = TypeVar("T")


@define
class _ScopeData:
    """One scope, and its own snapshot."""

    records: dict[str, Record] = Factory(dict)
    sorted_keys: list[str] = Factory(list)
    journal: list[Entry] = Factory(list)
    by_event: dict[tuple[str, str], Entry] = Factory(dict)
    last_seq: int = 0

    def get(self, key: str) -> Record | None:
        return self.records.get(key)

    def scan(self, prefix: str, limit: int | None = None) -> list[tuple[str, Record]]:
        keys = self.sorted_keys
        start = bisect_left(keys, prefix)
        end = bisect_right(keys, prefix, start, key=lambda key: key[: len(prefix)])
        if limit is not None:
            end = min(end, start + limit)
        return [(key, self.records[key]) for key in keys[start:end]]

    def entry(self, session: str, event_id: str) -> Entry | None:
        return self.by_event.get((session, event_id))

    def apply(self, commit: Commit) -> None:
        if commit.entry is not None:
            self._append(commit.entry)  # First, because only this can fail.
        for key, record in commit.rows.items():
            if record is not None:
                if key not in self.records:
                    insort(self.sorted_keys, key)
                self.records[key] = record
            elif self.records.pop(key, None) is not None:
                del self.sorted_keys[bisect_left(self.sorted_keys, key)]

    def _append(self, entry: Entry) -> None:
        if (entry.session, entry.event_id) in self.by_event:
            raise repeated_event()
        self.last_seq += 1
        entry = Entry(entry.at, entry.session, entry.event_id, entry.body, self.last_seq)
        self.journal.append(entry)
        if entry.event_id:
            self.by_event[entry.session, entry.event_id] = entry

    def prune(self, before: float) -> int:
        count = len(self.journal)
        self.journal = [entry for entry in self.journal if entry.at >= before]
        self.by_event = {key: entry for key, entry in self.by_event.items() if entry.at >= before}
        return count - len(self.journal)

    def copy(self) -> "_ScopeData":
        return _ScopeData(
            self.records.copy(), self.sorted_keys.copy(), self.journal.copy(), self.by_event.copy(), self.last_seq
        )


class MemoryStore:
    def __init__(self) -> None:
        self._scopes: dict[Scope, _ScopeData] = {}
        self._lock = threading.RLock()

    def copy(self) -> "MemoryStore":
        """An independent store with the same contents. The two share their records, which never change."""
        twin = MemoryStore()
        with self._lock:
            twin._scopes = {scope: contents.copy() for scope, contents in self._scopes.items()}
        return twin

    def transact(self, scope: Scope, work: Callable[[Snapshot], tuple[Commit | None, T]]) -> T:
        with self._lock:
            contents = self._scopes.get(scope) or _ScopeData()
            commit, value = work(contents)
            if commit is not None:
                contents.apply(commit)
                self._scopes[scope] = contents
            return value

    def journal(
        self, scope: Scope, *, session: str | None = None, after: int = 0, last: int | None = None
    ) -> Iterator[Entry]:
        with self._lock:
            entries = self._scopes[scope].journal if scope in self._scopes else []
            # The list only grows (pruning replaces it), so these positions stay valid without the lock.
            positions = range(bisect_right(entries, after, key=lambda entry: entry.seq), len(entries))
        ordered = (entries[position] for position in (positions if last is None else reversed(positions)))
        matching = (entry for entry in ordered if session in (None, entry.session))
        return matching if last is None else reversed(list(islice(matching, last)))

    def scopes(self) -> list[Scope]:
        with self._lock:
            return sorted(scope for scope, contents in self._scopes.items() if contents.records or contents.journal)

    def due_namespaces(self, workspace: str, now: float) -> list[str]:
        with self._lock:
            due = (scope for scope, contents in self._scopes.items() if has_due_alarm(contents, now))
            return sorted(scope.namespace for scope in due if scope.workspace == workspace)

    def prune(self, scope: Scope, before: float) -> int:
        with self._lock:
            return self._scopes[scope].prune(before) if scope in self._scopes else 0

    def forget(self, scope: Scope) -> None:
        with self._lock:
            self._scopes.pop(scope, None)

    def close(self) -> None:
        """There is nothing to release."""
