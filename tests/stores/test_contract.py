from functools import partial

import pytest

from batonpass.harness.store_contract import (
    SCOPE,
    StoreContract,
    VolatileStoreContract,
    checked_count,
    count,
    entry,
    find,
    keys,
    write,
)
from batonpass.stores import open_store


class TestMemory(VolatileStoreContract):
    @pytest.fixture
    def opener(self):
        return partial(open_store, "memory")

    def test_a_copy_goes_its_own_way(self, store):
        count(store)
        twin = store.copy()
        write(twin, {"count": None, "new": 1}, entry(event_id="e"))
        assert (keys(twin), keys(store), find(store, "s", "e")) == (["copy", "new"], ["copy", "count"], None)
        twin.prune(SCOPE, 9)
        assert checked_count(store) == 1

    def test_values_are_never_encoded(self, store):
        value = object()
        write(store, {"a": value}, entry(value))
        assert store.transact(SCOPE, lambda snapshot: (None, snapshot.get("a").load(object))) is value


class TestSqlite(StoreContract):
    @pytest.fixture
    def opener(self, tmp_path):
        return partial(open_store, tmp_path / "状态 #1?" / "state.db")


class TestPostgres(StoreContract):
    @pytest.fixture
    def opener(self, postgres_url):
        return partial(open_store, postgres_url)
