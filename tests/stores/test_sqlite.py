import multiprocessing
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from batonpass.engine.codec import Record
from batonpass.engine.errors import StoreError
from batonpass.engine.store import Commit
from batonpass.harness.store_contract import SCOPE, bodies, checked_count, count, entry, find, keys, read, write
from batonpass.stores import sql, sqlite
from batonpass.stores.sqlite import SqliteStore

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and processes")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "home" / "state" / "store.db"


@pytest.fixture
def store(path):
    with closing(SqliteStore(path, timeout_s=0.2)) as store:
        count(store)
        yield store


def on_connection(store, statement):
    return store._file.run(lambda db: db.execute(statement).fetchall())


def statements_of(store, action):
    statements = []
    store._file.run(lambda db: db.set_trace_callback(statements.append))
    action()
    store._file.run(lambda db: db.set_trace_callback(None))
    return statements


def add_migration(monkeypatch, *statements):
    monkeypatch.setattr(sqlite, "MIGRATIONS", (*sqlite.MIGRATIONS, statements))


@posix
def test_only_the_user_can_read_it(store, path):
    assert {folder.stat().st_mode & 0o777 for folder in path.parents[:2]} == {0o700}
    assert {file.stat().st_mode & 0o777 for file in path.parent.iterdir()} == {0o600}


def test_a_record_is_decoded_once_until_another_writer_comes(tmp_path):
    def read(store):
        return store.transact(SCOPE, lambda snapshot: (None, (snapshot.get("a"), snapshot.scan("a")[0][1])))

    with closing(SqliteStore(tmp_path / "s")) as store, closing(SqliteStore(tmp_path / "s")) as other:
        write(store, {"a": "x" * 50_000})
        first, scanned = read(store)
        assert first.loaded and first is scanned is read(store)[0]
        write(other, {"a": "y"})
        assert [record.load(str) for record in read(store)] == ["y", "y"]


def test_only_a_durable_commit_waits_for_the_disk(store):
    def settings(durable):
        commit = Commit({"a": Record(durable)}, durable=durable)
        statements = statements_of(store, lambda: store.transact(SCOPE, lambda _: (commit, None)))
        return [
            statement.split()[-1] for statement in statements if "synchronous" in statement or statement == "COMMIT"
        ]

    assert settings(durable=True) == ["FULL", "COMMIT", "NORMAL"]
    assert settings(durable=False) == ["COMMIT"]


def test_a_durable_commit_is_decided_again_if_another_writer_got_in(store, path, monkeypatch):
    def after_an_intruder(db, synced=sqlite.synced):
        with closing(SqliteStore(path)) as other:
            count(other)
        return synced(db)

    monkeypatch.setattr(sqlite, "synced", after_an_intruder)
    store.transact(SCOPE, lambda snapshot: (Commit({"seen": snapshot.get("count")}, durable=True), None))
    assert read(store, "seen") == Record(2)


def test_no_statement_of_an_event_reads_a_whole_table(store):
    def event():
        find(store, "s", "e")
        keys(store, "c")
        read(store, "unread")
        write(store, {"copy": None}, entry(event_id="e"))
        count(store)

    queries = [statement for statement in statements_of(store, event) if "WHERE" in statement]
    steps = [step[-1] for query in queries for step in on_connection(store, f"EXPLAIN QUERY PLAN {query}")]
    assert any("journal_events" in step for step in steps)
    assert [step for step in steps if "TEMP" in step or step.startswith("SCAN")] == []


def test_pruning_goes_through_every_batch(store, monkeypatch):
    monkeypatch.setattr(sql, "PRUNE_ENTRIES", 3)
    for number in range(20):
        write(store, {}, entry(number, at=9 if number in (4, 17) else 1))
    assert (store.prune(SCOPE, 5), bodies(store)) == (19, [4, 17])


def test_a_lock_that_is_never_released_times_out(store, path):
    with closing(sqlite3.connect(path)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError, match="stayed locked"):
            count(store)
        assert bodies(store) == [1]
    assert count(store) == 2


def test_a_full_store_loses_nothing_and_recovers(store):
    on_connection(store, "PRAGMA max_page_count = 20")
    with pytest.raises(StoreError, match="disk is full"):
        write(store, {"count": 7, "big": "x" * 200_000}, entry(7))
    assert count(store) == checked_count(store) == 2


@posix
def test_a_write_that_the_system_refuses_loses_nothing(store, path):
    script = """
import resource, sys
from batonpass.harness.store_contract import write
from batonpass.stores import open_store
store = open_store(sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
write(store, {"count": "x" * 400_000})"""
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert "StoreError" in done.stderr and "not full" in done.stderr.splitlines()[-1]
    assert count(store) == checked_count(store) == 2


def test_a_read_only_store_says_so(store):
    on_connection(store, "PRAGMA query_only = ON")  # File modes would not stop root.
    with pytest.raises(StoreError, match="is read-only"):
        count(store)
    assert count(store) == 2


def test_a_path_that_cannot_be_a_store_says_why(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="cannot be created"):
        SqliteStore(tmp_path / "file" / "store.db")
    with pytest.raises(StoreError, match="cannot be opened"):
        SqliteStore(tmp_path)


@pytest.mark.parametrize("damage", [lambda _: b"notes\n" * 99, lambda b: b[:5000], lambda b: b[:4096] + b[:4095:-1]])
def test_a_damaged_file_is_reported_and_left_alone(store, path, damage):
    store.close()
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(StoreError, match=r"damaged.*restore"):
        count(SqliteStore(path))
    assert path.read_bytes() == damaged


def test_another_programs_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "theirs.db")) as db:
        db.execute("CREATE TABLE records (x)")
    before = path.read_bytes()
    with pytest.raises(StoreError, match="another program's"):
        SqliteStore(path)
    assert path.read_bytes() == before


@posix
@pytest.mark.parametrize(("pattern", "kept"), [("*", 0), ("*.db", 0), ("*-wal", 1)])
def test_deletion_is_noticed_once(store, path, pattern, kept):
    for file in path.parent.glob(pattern):
        file.unlink()
    with pytest.raises(StoreError, match="deleted or replaced"):
        count(store)
    count(store)
    with closing(SqliteStore(path)) as other:
        assert checked_count(other) == kept + 1


@posix
def test_a_replacement_is_not_mixed_with_the_old_log(store, path, tmp_path):
    with closing(SqliteStore(tmp_path / "other.db")) as other:
        write(other, {"theirs": 1})
    os.replace(tmp_path / "other.db", path)
    with pytest.raises(StoreError, match="deleted or replaced"):
        count(store)
    assert keys(store) == ["theirs"]


@posix
def test_a_forked_child_goes_on_after_its_parent_closed(path):
    def child():
        count(store)
        halfway.wait(30)
        halfway.wait(30)
        count(store)

    context = multiprocessing.get_context("fork")
    halfway = context.Barrier(2)
    count(store := SqliteStore(path))
    (process := context.Process(target=child)).start()
    halfway.wait(30)
    count(store)
    store.close()
    halfway.wait(30)
    process.join()
    assert checked_count(store) == 4


def test_an_old_store_is_migrated_once_in_order_and_then_closed_to_old_code(store, path, monkeypatch):
    add_migration(monkeypatch, "CREATE TABLE notes (key)")
    add_migration(monkeypatch, "INSERT INTO notes SELECT key FROM records")
    for total in (2, 3):
        with closing(SqliteStore(path)) as newer:
            assert on_connection(newer, "SELECT key FROM notes ORDER BY key") == [(b"copy",), (b"count",)]
            assert count(newer) == total
    monkeypatch.undo()
    for old_code in (lambda: count(store), lambda: store.forget(SCOPE), lambda: SqliteStore(path)):
        with pytest.raises(StoreError, match=r"newer.*Upgrade"):
            old_code()


def test_a_migration_that_fails_leaves_the_old_format(store, path, monkeypatch):
    add_migration(monkeypatch, "DELETE FROM journal", "SELECT nothing_like_it")
    with pytest.raises(StoreError):
        SqliteStore(path)
    assert count(store) == checked_count(store) == 2
