import itertools
import json
from contextlib import ExitStack, closing

import pytest
from attrs import evolve

from batonpass.analysis.secrets import mask_data
from batonpass.engine.errors import InputError, StoreError
from batonpass.engine.store import Scope
from batonpass.harness.store_contract import SCOPE, bodies, checked_count, count, entry, find, keys, write
from batonpass.stores import open_store, transfer

OTHER = Scope("tenant", "/work/other")
AWKWARD = "\0\t\\N\n接续\ud800" + "k" * 9000


@pytest.fixture
def new_store(tmp_path):
    numbers = itertools.count()
    with ExitStack() as stores:
        yield lambda url=None: stores.enter_context(closing(open_store(url or tmp_path / f"{next(numbers)}.db")))


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, new_store):
    return new_store(request.getfixturevalue("postgres_url") if request.param == "postgres" else None)


def is_live(store):
    try:
        return bool(keys(store))
    except StoreError:
        return False


def test_a_workspace_goes_there_and_back_whole(store, new_store):
    local = new_store()
    count(local, OTHER)
    for at in (1, 5.000001, 1):
        write(local, {AWKWARD: AWKWARD, "": at}, entry(AWKWARD, at=at, session=AWKWARD, event_id=AWKWARD * (at > 1)))
    local.prune(SCOPE, 2)
    before = list(transfer.export(local, SCOPE, mask_data))

    moved = transfer.move(local, store, SCOPE)
    assert (moved.records, moved.entries, local.scopes()) == (2, 1, [OTHER])
    assert list(transfer.export(store, SCOPE, mask_data)) == before
    assert find(store, AWKWARD, AWKWARD).seq == 2
    with pytest.raises(StoreError, match="has moved to"):
        count(local)

    transfer.move(store, local, SCOPE)
    assert (list(transfer.export(local, SCOPE, mask_data)), is_live(store)) == (before, False)
    count(local)
    assert bodies(local, after=3) == [1]


def test_a_move_never_overwrites(store, new_store):
    source = new_store()
    count(source)
    write(store, {}, entry(7))
    for target in (store, new_store(source.name)):
        with pytest.raises(StoreError, match="already holds"):
            transfer.move(source, target, SCOPE)
    assert (count(source), bodies(store)) == (2, [7])


def test_a_copy_that_differs_never_goes_live(new_store, monkeypatch):
    source, target = new_store(), new_store()
    count(source)
    load = target.load
    monkeypatch.setattr(target, "load", lambda scope, contents, *rest: load(scope, evolve(contents, entries=[]), *rest))
    with pytest.raises(StoreError, match="differs"):
        transfer.move(source, target, SCOPE)
    assert (count(source), is_live(target)) == (2, False)


@pytest.mark.parametrize("writes_before_crash", range(4))
def test_a_move_that_crashes_leaves_no_second_copy_and_can_be_finished(new_store, monkeypatch, writes_before_crash):
    source, target, writes = new_store(), new_store(), itertools.count()
    count(source)

    def crashing(write):
        def attempt(*arguments):
            if next(writes) >= writes_before_crash:
                raise SystemExit
            return write(*arguments)

        return attempt

    for store in (source, target):
        monkeypatch.setattr(store, "_write", crashing(store._write))
    with pytest.raises(SystemExit):
        transfer.move(source, target, SCOPE)
    monkeypatch.undo()
    assert (is_live(source), is_live(target)) == (writes_before_crash == 0, False)
    transfer.move(source, target, SCOPE)
    assert (is_live(source), checked_count(target)) == (False, 1)


def test_the_leftover_of_an_abandoned_move_never_goes_live(new_store, monkeypatch):
    source, abandoned, target = new_store(), new_store(), new_store()
    count(source)
    monkeypatch.setattr(transfer, "checksum", lambda store, _: store.name)
    with pytest.raises(StoreError, match="differs"):
        transfer.move(source, abandoned, SCOPE)
    monkeypatch.undo()
    transfer.move(source, target, SCOPE)
    with pytest.raises(StoreError, match="has moved to"):
        transfer.move(source, abandoned, SCOPE)
    assert (is_live(abandoned), is_live(target)) == (False, True)


def test_a_dump_is_of_one_moment_and_holds_up_no_writer(store):
    count(store)
    with store.dump(SCOPE) as contents:
        count(store)
        assert [record.text for _, record in contents.records] == ["1", "1"]
        assert len(list(contents.entries)) == contents.last_seq == 1


def test_a_backup_restores_only_where_it_destroys_nothing_unless_told(store, tmp_path):
    count(store)
    count(store, OTHER)
    file = tmp_path / "backups" / "monday.db"
    file.parent.mkdir()
    assert transfer.backup(store, file) == [SCOPE, OTHER]
    saved = file.read_bytes()
    count(store, OTHER)
    store.forget(SCOPE)

    with pytest.raises(InputError, match="already exists"):
        transfer.backup(store, file)
    with pytest.raises(StoreError, match="--replace"):
        transfer.restore(file, store)
    assert store.scopes() == [OTHER]
    transfer.restore(file, store, only=SCOPE)
    assert (checked_count(store), checked_count(store, OTHER)) == (1, 2)
    transfer.restore(file, store, replace=True)
    assert checked_count(store, OTHER) == 1
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], saved)


@pytest.mark.parametrize("damage", [lambda _: b"", lambda _: b'{"type": "row"}\n' * 50, lambda data: data[:-4096]])
def test_a_damaged_backup_replaces_nothing(new_store, tmp_path, damage):
    count(store := new_store())
    transfer.backup(store, file := tmp_path / "backup")
    file.write_bytes(damage(file.read_bytes()))
    count(store)
    with pytest.raises(InputError, match=r"holds no workspace|no usable backup"):
        transfer.restore(file, store, replace=True)
    assert checked_count(store) == 2


def test_an_export_is_json_lines_whatever_the_text(new_store):
    write(store := new_store(), {AWKWARD: [AWKWARD]}, entry({"a": 1}, event_id="e"))
    where = {"namespace": "", "workspace": SCOPE.workspace}
    assert [json.loads(line.encode()) for line in transfer.export(store, SCOPE, mask_data)] == [
        {"type": "row", **where, "key": AWKWARD, "value": [AWKWARD]},
        {"type": "entry", **where, "seq": 1, "at": 1.0, "session": "s", "event_id": "e", "body": {"a": 1}},
    ]
