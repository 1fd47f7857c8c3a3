import sys

import pytest

from batonpass.engine.errors import InputError, StoreError
from batonpass.stores import open_store


@pytest.mark.parametrize(
    "location", ["a b.db", "~/a b.db", "sqlite:///a%20b.db", "sqlite:///{folder}/a b.db", "SQLITE:///./a b.db"]
)
def test_the_spellings_of_one_file(location, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    open_store(location.format(folder=tmp_path)).close()
    assert (tmp_path / "a b.db").exists()


@pytest.mark.parametrize("location", ["", "a\0b", "sqlite:///", "sqlite://a.db", "mysql://me:secret@localhost/db"])
def test_a_location_that_names_no_store_is_refused(location):
    with pytest.raises(InputError, match="store: ") as refusal:
        open_store(location)
    assert "secret" not in str(refusal.value)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "batonpass.stores.postgres", None)
    with pytest.raises(StoreError, match=r"batonpass\[postgres\]"):
        open_store("postgres://localhost/db")
