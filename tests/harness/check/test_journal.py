"""`check` on a store: which one, which policy, what is missing from it, and that it stays as it was."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from batonpass import Engine, InputError, StoreError
from batonpass.cli import batonpass
from batonpass.harness.check import check_journal, check_paths
from batonpass.runtime.home import default_store
from support.own_machines import policy_file
from support.postgres import postgres, postgres_url  # noqa: F401
from support.recordings import faults_of
from support.situations import FIXTURES

PROTECTED = {"gate": {"protected": {"deny": {"write": "docs/**"}}}}
ONCE = {"gate": {"once": {"deny": {"command": "make"}, "after": 1}}}


def cli(*arguments, status):
    result = CliRunner().invoke(batonpass, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if not path.name.endswith("-shm")}


@pytest.fixture
def gate(tmp_path):
    (tmp_path / "gate.toml").write_text('[gate.protected]\ndeny = { write = "docs/**" }\n')
    return tmp_path / "gate.toml"


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("*.sqlite3")), ids=lambda path: path.stem)
def test_a_store_of_each_format_is_checked_and_left_as_it_is(fixture, tmp_path):
    store = shutil.copy(fixture, tmp_path)
    before = sorted(tmp_path.iterdir()), files_in(tmp_path)
    report = check_journal(store)
    assert len(report.runs) > 30 and not report.problems and not any(map(faults_of, report.runs))
    [run] = check_journal(
        store, namespace="done", profile="original", policy={"gate": {"g": {"deny": {"command": "pytest"}}}}
    ).runs
    assert faults_of(run) == [("gate.g", "deny")] and run.findings[0].count == 3
    # Before format 3, what a check printed was not read.
    assert run.rules["marathon.evidence"] == ("not checkable" if fixture.stem < "format-3" else "passed")
    assert (sorted(tmp_path.iterdir()), files_in(tmp_path)) == before


def test_the_users_store_is_checked_for_this_workspace_while_it_is_in_use(make_world, monkeypatch, gate):
    here, elsewhere = (make_world(store=default_store()) for _ in range(2))
    here.agent("mine").write("docs/notes.md"), elsewhere.agent("theirs").write("docs/notes.md")
    monkeypatch.chdir(here.root / "src")
    assert "1 run, 1 call: 0 runs with a denial" in cli("check", "--journal", status=0)
    [run] = json.loads(cli("check", "--journal", "--policy", gate, "--format", "json", status=1))["runs"]
    [finding] = run["findings"]
    assert (run["format"], finding["rule"], finding["session"], finding["line"]) == (
        "journal",
        "gate.protected",
        "mine",
        1,
    )
    assert [run.path.rpartition("#")[2] for run in check_journal().runs] == ["mine"]
    assert "#theirs" in cli("check", "--journal", "--workspace", elsewhere.root, status=0)
    for name in (default_store(), f"sqlite:///{default_store()}"):
        assert "2 runs with a denial" in cli("check", name, "--policy", gate, status=1)
    assert here.agent("mine").read() and len(list(here.engine.journal())) == 4


def test_namespaces_and_sessions_are_chosen_and_a_wrong_one_is_named(tmp_path):
    with Engine(None, store=tmp_path / "state") as engine:
        for namespace, session in (("a", "1"), ("a", "2"), ("b", "1")):
            engine.within(namespace).session(session).user("Hello")
    store = tmp_path / "state"
    assert [run.path.rpartition("#")[2] for run in check_paths([store]).runs] == ["a/1", "a/2", "b/1"]
    assert "#a/2" in cli("check", "--journal", store, "--namespace", "a", "--session", "2", status=0)
    with pytest.raises(InputError, match=r'nothing with the namespace "c"\. It holds: a, b'):
        check_journal(store, namespace="c")
    with pytest.raises(InputError, match='no session "3"'):
        check_journal(store, session="3")


def test_each_event_is_held_to_the_policy_that_it_ran_under(folder):
    agent = folder.agent()
    agent.write("docs/before.md")
    folder.options["policy"] = PROTECTED | {"observe": True}
    folder.restart()
    agent.write("docs/after.md")
    [run] = check_journal(folder.options["store"]).runs
    assert [found.subject for found in run.findings] == ["write docs/after.md"] and run.denied


def test_after_pruning_only_rules_without_a_memory_judge_a_session_that_lost_events(folder):
    old = folder.agent("old").marathon()
    old.shell("make")
    cut = folder.now + 1
    old.batch(1), old.shell("make"), old.shell("git diff docs")
    new = folder.agent("new")
    new.shell("make"), new.shell("make")
    store = folder.options["store"]
    store.prune(store.scopes()[0], cut)
    old, new = check_journal(store, policy={"gate": ONCE["gate"] | {"diff": {"warn": {"command": "git diff"}}}}).runs
    assert faults_of(old) == [("gate.diff", "warn")] and faults_of(new) == [("gate.once", "deny")]
    assert old.rules["gate.once"] == old.rules["marathon.evidence"] == "not checkable"


def test_a_cleared_session_goes_on_with_what_its_predecessor_did(folder):
    agent = folder.agent()
    agent.shell("make")
    agent.cleared()[0].shell("make")
    assert list(map(faults_of, check_journal(folder.options["store"], policy=ONCE).runs)) == [
        [],
        [("gate.once", "deny")],
    ]


def test_no_code_is_loaded_on_a_stores_word(make_world, tmp_path):
    policy = policy_file(tmp_path, "TESTING")
    world = make_world(policy=policy, git=False)
    world.agent().write("src/app.py")
    [problem] = check_journal(world.options["store"]).problems
    assert 'the protocol "testing", which was not checked' in problem.message
    report = check_journal(world.options["store"], policy=policy)
    assert not report.problems and any(rule.startswith("testing.") for rule in report.runs[0].rules)


def test_a_damaged_entry_is_named_and_the_rest_is_checked(make_world, tmp_path):
    world = make_world(store=tmp_path / "s.db", git=False)
    agent = world.agent()
    agent.shell("make"), agent.shell("make"), agent.write("docs/a.md")
    with closing(sqlite3.connect(tmp_path / "s.db")) as db, db:
        db.execute("UPDATE journal SET body = x'7b' WHERE id = (SELECT min(id) FROM journal)")
    report = check_journal(tmp_path / "s.db", policy={"gate": ONCE["gate"] | PROTECTED["gate"]})
    assert "entry 1" in str(report.problems[0]) and faults_of(report.runs[0]) == [("gate.protected", "deny")]
    assert report.runs[0].rules["gate.once"] == "not checkable"


@pytest.mark.parametrize("command", [("log", "--format", "json"), ("store", "export")])
def test_a_printed_journal_gets_the_right_command(make_world, monkeypatch, command):
    world = make_world(store=default_store())
    world.agent().read()
    monkeypatch.chdir(world.root)
    world.put("printed.json", cli(*command, status=0))
    assert "`batonpass check --journal`" in cli("check", "printed.json", status=2)


def test_what_is_no_store_is_named_and_nothing_is_made(tmp_path):
    (tmp_path / "text.db").write_text("Not a database, but long enough to have a header. " * 9)
    with closing(sqlite3.connect(tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE t (a)")
    before = files_in(tmp_path)
    for name, cause in (("none.db", "no store at"), ("text.db", "cannot be read as"), ("other.db", "another program")):
        with pytest.raises((InputError, StoreError), match=cause) as error:
            check_journal(tmp_path / name)
        assert name in str(error.value)
    assert "another program" in cli("check", tmp_path / "other.db", status=2) and files_in(tmp_path) == before
    assert "no store at" in cli("check", "--journal", status=2)


@pytest.mark.parametrize("arguments", [(), ("a.jsonl", "--session", "s"), ("--journal", "a", "b")])
def test_options_that_do_not_fit_are_refused(arguments):
    assert "--journal" in cli("check", *arguments, status=2).splitlines()[-1]


def test_postgres_is_read_without_the_right_to_write(postgres_url, gate):  # noqa: F811
    reading = f"{postgres_url}{'&' if '?' in postgres_url else '?'}options=-cdefault_transaction_read_only%3Don"
    with pytest.raises(InputError, match="no store at postgresql://"):
        check_journal(postgres_url)
    with Engine(None, store=postgres_url) as engine:
        for name in "ab":
            engine.within(name).session("s").call("c", "write", path="docs/a.md", content="")
        assert "2 runs with a denial" in cli("check", reading, "--policy", gate, status=1)
