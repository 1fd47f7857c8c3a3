"""What every store must do, as a pytest suite.

    class TestMyStore(StoreContract):
        @pytest.fixture
        def opener(self, tmp_path):
            return functools.partial(MyStore, tmp_path / "state")

Each call of `opener` opens the same data, which is empty when the test begins. Other processes call it too, so it
must be picklable. A store that keeps nothing beyond its process subclasses `VolatileStoreContract` instead.
"""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from hashlib import shake_128
from multiprocessing.queues import SimpleQueue
from typing import Any

import pytest

from batonpass.engine.codec import Record
from batonpass.engine.errors import StoreError
from batonpass.engine.store import Alarm, Commit, Entry, Scope, Snapshot, Store

Opener = Callable[[], Store]

SCOPE = Scope("", "/projects/shop")
_LONG = shake_128(b"").hexdigest(5000)  # Does not compress.
_AWKWARD_TEXTS = {
    "nul": "a\0b",
    "sql": "%_\\'\"; DROP TABLE --",
    "wide": "接续 🏃 e\u0301\U0010ffff",
    "lone-surrogate": "\udcff\ud800",
    "long": _LONG,
}


def entry(body: object = 0, *, at: float = 1.0, session: str = "s", event_id: str = "") -> Entry:
    return Entry(at, session, event_id, Record(body))


def write(store: Store, rows: Mapping[str, object], journal: Entry | None = None, scope: Scope = SCOPE) -> None:
    records = {key: None if value is None else Record(value) for key, value in rows.items()}
    store.transact(scope, lambda _: (Commit(records, journal), None))


def read(store: Store, key: str, scope: Scope = SCOPE) -> Record | None:
    return store.transact(scope, lambda snapshot: (None, snapshot.get(key)))


def keys(store: Store, prefix: str = "", limit: int | None = None, scope: Scope = SCOPE) -> list[str]:
    return store.transact(scope, lambda snapshot: (None, [key for key, _ in snapshot.scan(prefix, limit)]))


def find(store: Store, session: str, event_id: str, scope: Scope = SCOPE) -> Entry | None:
    return store.transact(scope, lambda snapshot: (None, snapshot.entry(session, event_id)))


def bodies(store: Store, scope: Scope = SCOPE, **selection: Any) -> list[int]:
    return [found.body.load(int) for found in store.journal(scope, **selection)]


def count(store: Store, scope: Scope = SCOPE) -> int:
    """Add one to two records and journal the total. A lost, torn or repeated commit shows in `checked_count`."""

    def work(snapshot: Snapshot) -> tuple[Commit, int]:
        total = (snapshot.get("count") or Record(0)).load(int) + 1
        rows = {"count": Record(total), "copy": Record(total)}
        return Commit(rows, entry(total), durable=total % 7 == 0), total

    return store.transact(scope, work)


def checked_count(store: Store, scope: Scope = SCOPE) -> int:
    totals = bodies(store, scope)
    assert totals == list(range(1, len(totals) + 1))
    assert read(store, "count", scope) == read(store, "copy", scope) == Record(len(totals))
    return len(totals)


class VolatileStoreContract:
    """As `StoreContract`, for a store that keeps nothing beyond its process."""

    @pytest.fixture
    def store(self, opener: Opener) -> Iterator[Store]:
        with closing(opener()) as store:
            yield store

    def test_reading_leaves_it_empty(self, store: Store) -> None:
        assert (read(store, "a"), keys(store), find(store, "s", "e"), bodies(store)) == (None, [], None, [])
        assert store.prune(SCOPE, 1e12) == 0
        store.forget(SCOPE)
        assert store.scopes() == []

    def test_rows_are_written_replaced_and_deleted(self, store: Store) -> None:
        write(store, {"a": 1, "b": 2, "": 3})
        assert read(store, "a") == Record(1)
        write(store, {"a": {"x": [1]}, "b": None, "never-there": None})
        assert [read(store, key) for key in ("a", "b", "")] == [Record({"x": [1]}), None, Record(3)]
        assert keys(store) == ["", "a"]

    def test_a_row_may_grow_large(self, store: Store) -> None:
        for value in ("small", _LONG * 100, "small again"):
            write(store, {"a": value})
            assert read(store, "a") == Record(value)

    def test_a_scan_is_by_exact_prefix_in_code_point_order(self, store: Store) -> None:
        ends = ["", "\0", "%", "A", "_", "a", "a/b", "z", "é", "\ud800", "\uffff", "🏃", "\U0010ffff", "\U0010ffffa"]
        names = [start + end for start in ("j", "k/", "K/", "k0", _LONG) for end in ends]
        write(store, dict.fromkeys(reversed(names), 1))
        for prefix in ("", "k/", "k/%", "k/_", "k/\0", "k/\U0010ffff", "none", _LONG, _LONG + "a"):
            expected = sorted(name for name in names if name.startswith(prefix))
            assert [keys(store, prefix, limit) for limit in (None, 2, 0)] == [expected, expected[:2], []]

    @pytest.mark.parametrize("text", _AWKWARD_TEXTS.values(), ids=_AWKWARD_TEXTS)
    def test_any_text_can_stand_anywhere(self, store: Store, text: str) -> None:
        scope = Scope(text, text)
        write(store, {text: text, text + "2": 2}, entry(text, session=text, event_id=text), scope)
        write(store, {text + "2": None}, entry(session=text + "2", event_id=text), scope)
        [stored] = store.journal(scope, session=text)
        assert (stored.session, stored.event_id, stored.body.load(str)) == (text, text, text)
        assert find(store, text, text, scope) == stored
        assert (read(store, text, scope), read(store, text + "2", scope)) == (Record(text), None)
        assert store.scopes() == [scope]

    def test_scopes_share_nothing(self, store: Store) -> None:
        scopes = [Scope("a", "bc"), Scope("ab", "c"), Scope("", "abc"), Scope("a", "BC")]
        for number, scope in enumerate(scopes):
            write(store, {"a": number}, entry(number, event_id="e"), scope)
        store.forget(scopes[0])
        assert store.prune(scopes[1], 2.0) == 1
        assert [read(store, "a", scope) for scope in scopes] == [None, Record(1), Record(2), Record(3)]
        assert [bodies(store, scope) for scope in scopes] == [[], [], [2], [3]]
        assert sorted(store.scopes()) == sorted(scopes[1:])

    def test_a_forgotten_scope_starts_afresh(self, store: Store) -> None:
        write(store, {"a": 1}, entry(1, event_id="e"))
        store.forget(SCOPE)
        write(store, {"b": 2}, entry(2, event_id="e"))
        assert (keys(store), bodies(store)) == (["b"], [2])

    def test_work_that_raises_changes_nothing(self, store: Store) -> None:
        def work(snapshot: Snapshot) -> tuple[Commit, None]:
            raise ZeroDivisionError(snapshot.get("count"))

        count(store)
        with pytest.raises(ZeroDivisionError):
            store.transact(SCOPE, work)
        assert count(store) == checked_count(store) == 2

    def test_a_repeated_event_id_undoes_its_whole_commit(self, store: Store) -> None:
        write(store, {"a": 1}, entry(1, event_id="e"))
        with pytest.raises(StoreError, match="event id"):
            write(store, {"a": None, "b": 2}, entry(2, event_id="e"))
        assert (read(store, "a"), read(store, "b")) == (Record(1), None)
        assert (keys(store), bodies(store)) == (["a"], [1])

    def test_an_event_id_belongs_to_its_session_and_an_empty_one_is_none(self, store: Store) -> None:
        for session, event_id in [("a", "bc"), ("ab", "c"), ("b", "bc"), ("a", ""), ("a", "")]:
            write(store, {}, entry(session=session, event_id=event_id))
        assert [find(store, "a", "bc"), find(store, "ab", "c"), find(store, "b", "bc")] == [*store.journal(SCOPE)][:3]
        assert (find(store, "a", ""), find(store, "a", "c")) == (None, None)

    def test_the_journal_is_selected_by_session_position_and_count(self, store: Store) -> None:
        for number in range(6):
            write(store, {}, entry(number, at=1.7e9 + 0.123456 - number, session=["", "b"][number % 2]))
        third = list(store.journal(SCOPE))[2]
        assert third.at == 1.7e9 + 0.123456 - 2
        assert bodies(store, session="") == [0, 2, 4]
        assert bodies(store, after=third.seq) == bodies(store, after=third.seq, last=5) == [3, 4, 5]
        assert bodies(store, session="b", last=2) == [3, 5]
        assert bodies(store, last=0) == bodies(store, session="c") == []

    def test_a_long_journal_can_be_read_while_it_is_written(self, store: Store) -> None:
        for _ in range(510):
            count(store)
        reading = iter(store.journal(SCOPE))
        first = next(reading)
        with ThreadPoolExecutor(1) as other:
            assert other.submit(count, store).result(timeout=30) == 511
        assert [found.body.load(int) for found in (first, *reading)][:510] == list(range(1, 511))
        assert bodies(store, last=505) == list(range(7, 512))

    def test_pruning_goes_by_time_and_never_reuses_a_seq(self, store: Store) -> None:
        for at in (5, 1, 3, 2):
            write(store, {"a": 1}, entry(at, at=at, event_id=str(at)))
        newest = max(found.seq for found in store.journal(SCOPE))
        assert store.prune(SCOPE, 3) == 2
        assert (bodies(store), keys(store), find(store, "s", "1")) == ([5, 3], ["a"], None)
        assert store.prune(SCOPE, 9) == 2
        write(store, {}, entry(7, event_id="1"))
        assert bodies(store, after=newest) == [7]

    def test_a_commit_may_set_alarms(self, store: Store) -> None:
        commit = Commit({"a": Record(1)}, alarms=(Alarm("x\0", -1.0), Alarm("x\0", 4e9)), durable=True)
        assert store.transact(SCOPE, lambda _: (commit, "done")) == "done"
        assert keys(store) == ["a"]

    def test_racing_threads_take_turns(self, store: Store) -> None:
        with ThreadPoolExecutor(8) as threads:
            totals = sorted(threads.map(count, [store] * 120))
        assert totals == list(range(1, 121))
        assert checked_count(store) == 120


class StoreContract(VolatileStoreContract):
    """The tests for your own `Store`: ordering, awkward text, rollback, races, reopening and crashes.

    Subclass it in pytest, and give it a fixture `opener`: a picklable function that opens the same data each time it is
    called, such as `functools.partial(MyStore, tmp_path / "state")`.
    """

    def test_it_is_the_same_when_opened_again(self, opener: Opener) -> None:
        with closing(opener()) as store:
            write(store, {"a": 1}, entry(1, event_id="e"))
            before = list(store.journal(SCOPE))
        with closing(opener()) as store:
            assert (read(store, "a"), [find(store, "s", "e")]) == (Record(1), before)
            write(store, {}, entry(2))
            assert bodies(store, after=before[0].seq) == [2]

    def test_one_handle_sees_what_another_did(self, store: Store, opener: Opener) -> None:
        with closing(opener()) as other:
            assert [count(store), count(other), count(store)] == [1, 2, 3]
            other.forget(SCOPE)
            count(other, Scope("", "elsewhere"))
            assert [count(store), count(other)] == [1, 2]

    def test_a_prefix_that_was_empty_may_fill(self, store: Store, opener: Opener) -> None:
        with closing(opener()) as other:
            for prefix, writer in (("own/", store), ("other/", other)):
                assert keys(store, prefix, 1) == []
                write(writer, {f"{prefix}a": 1})
                assert keys(store, prefix, 1) == [f"{prefix}a"]

    def test_racing_processes_create_it_and_take_turns(self, opener: Opener) -> None:
        with multiprocessing.get_context("spawn").Pool(3) as processes:
            totals = processes.starmap(_count_often, [(opener, 40)] * 3, chunksize=1)
        assert sorted(total for some in totals for total in some) == list(range(1, 121))
        with closing(opener()) as store:
            assert checked_count(store) == 120

    def test_a_crash_inside_a_transaction_frees_the_scope(self, store: Store, opener: Opener) -> None:
        child = multiprocessing.get_context("spawn").Process(target=_count_then_crash, args=[opener])
        child.start()
        child.join()
        assert child.exitcode == _CRASHED
        assert count(store) == checked_count(store) == 2

    def test_a_killed_writer_loses_nothing_that_it_acknowledged(self, store: Store, opener: Opener) -> None:
        context = multiprocessing.get_context("spawn")
        acknowledged: SimpleQueue[int | None] = context.SimpleQueue()
        child = context.Process(target=_count_forever, args=[opener, acknowledged])
        child.start()
        try:
            totals = list(iter(acknowledged.get, None))
        finally:
            child.kill()
            child.join()
        assert len(totals) == 30 < count(store) == checked_count(store)


_CRASHED = 9


def _count_often(opener: Opener, times: int) -> list[int]:
    with closing(opener()) as store:
        return [count(store) for _ in range(times)]


def _count_then_crash(opener: Opener) -> None:
    store = opener()
    count(store)
    store.transact(SCOPE, lambda _: os._exit(_CRASHED))


def _count_forever(opener: Opener, acknowledged: "SimpleQueue[int | None]") -> None:
    try:
        store = opener()
        for _ in range(30):
            acknowledged.put(count(store))
    finally:
        acknowledged.put(None)
    while True:
        count(store)
