import json
import time
from contextlib import closing

import pytest
from click.testing import CliRunner

from batonpass.cli.store import store_command as command
from batonpass.engine.errors import InputError, StoreError
from batonpass.engine.store import Scope
from batonpass.harness.store_contract import bodies, entry, write
from batonpass.runtime.home import default_store, find_workspace
from batonpass.stores import open_store

DAY_S = 86400


@pytest.fixture
def scope(tmp_path, monkeypatch):
    (workspace := tmp_path / "我的 shop").mkdir()
    monkeypatch.chdir(workspace)
    monkeypatch.setenv("BATONPASS_HOME", str(tmp_path / "home"))
    return Scope("", find_workspace(None))


@pytest.fixture
def store(scope):
    with closing(open_store(default_store())) as store:
        for days in (40, 2):
            write(store, {"a": "接续"}, entry(days, at=time.time() - days * DAY_S), scope)
        yield store


def run(*arguments, status=0, answer=None):
    result = CliRunner().invoke(command, list(map(str, arguments)), input=answer, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_backup_forget_and_restore(store, scope):
    assert "1 workspace " in run("backup", "saved.db")
    run("forget", answer="n\n", status=1)
    assert bodies(store, scope) == [40, 2]
    run("forget", answer="y\n")
    assert store.scopes() == []
    run("restore", "saved.db")
    assert bodies(store, scope) == [40, 2]


def test_export_takes_one_workspace_or_all(store):
    write(store, {"b": 1}, scope=Scope("tenant", "elsewhere"))
    assert [json.loads(line)["type"] for line in run("export").splitlines()] == ["row", "entry", "entry"]
    assert len(run("export", "--all").splitlines()) == 4


@pytest.mark.parametrize(("age", "left"), [("30d", [2]), (" 1.5 D", []), ("8w", [40, 2])])
def test_prune(store, scope, age, left):
    assert f"Pruned {2 - len(left)} " in run("prune", "--older-than", age)
    assert bodies(store, scope) == left


@pytest.mark.parametrize("age", ["30", "-1d", "soon", "", "9" * 400 + "d"])
def test_prune_refuses_an_unclear_age(store, scope, age):
    assert "--older-than" in run("prune", "--older-than", age, status=2)
    assert bodies(store, scope) == [40, 2]


def test_move_to_postgres_and_back(store, scope, postgres_url):
    assert "1 record and 2 journal entries" in run("move", "--to", postgres_url)
    with pytest.raises(StoreError, match="has moved to postgresql://"):
        run("export")
    run("move", "--from", postgres_url)
    assert bodies(store, scope) == [40, 2]


def test_a_workspace_whose_folder_is_gone_can_be_forgotten(store, scope, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "我的 shop").rmdir()
    run("forget", "--yes", "--workspace", "我的 shop")
    assert store.scopes() == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["backup", "saved.db", "--store", "typo.db"], "no store at"),
        (["backup", "no/such/saved.db"], r"no[/\\]such"),
        (["move", "--to", "memory"], "ends with its process"),
        (["forget", "--yes", "--workspace", "typo"], "holds no workspace"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(store, scope, arguments, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        run(*arguments)
    assert (bodies(store, scope), list((tmp_path / "我的 shop").iterdir())) == ([40, 2], [])
