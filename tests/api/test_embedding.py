"""The library as an application uses it."""

import asyncio
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import pytest
import structlog

from batonpass import Engine, InputError, Tool
from batonpass.engine.store import Scope
from batonpass.extend import Ran
from batonpass.runtime.history import replay
from batonpass.runtime.home import UserConfig
from batonpass.stores.memory import MemoryStore
from support.probe import Probe
from support.world import denied, quiet

SECRET = "ghp_" + "a1B2" * 9
PROGRESS = {"goal": "Load it", "excluded": [], "hypothesis": "The header is skipped", "next_action": "Read load.py"}
MARATHON = "Fix the importer in marathon mode"


def item(title):
    return {"title": title, "kind": "waiting", "next": "Ask again"}


def total(engine):
    return engine.session("clerk").act("longhorizon_status").result["total"]


@pytest.fixture
def engine():
    return Engine(None, store="memory")


def test_an_ordinary_session_gets_no_text_and_no_files(tmp_path):
    with Engine(tmp_path) as engine:
        s = engine.session("s")
        steps = [s.start(), s.user("Fix the typo"), s.say("On it"), s.usage(900, 200_000)]
        steps += [s.call("c", "shell", command="pytest"), s.result("c"), s.compact(), s.stop("Done"), s.end()]
        assert all(map(quiet, steps))
        assert [entry["type"] for entry in engine.journal("s", last=3)] == ["compact", "stop", "session_end"]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("fields", "ok"),
    [
        ({}, True),
        ({"exit_code": 0}, True),
        ({"exit_code": 1}, False),
        ({"exit_code": -9}, False),
        ({"interrupted": True}, False),
        ({"ok": True, "exit_code": 1}, False),
        ({"ok": False, "exit_code": 0}, False),
    ],
)
def test_a_result_is_ok_by_default_only_if_nothing_says_otherwise(fields, ok):
    probe = Probe(Ran, look=lambda ran, _: ran.result.ok)
    session = Engine(None, store="memory", machines=[probe.protocol]).session("s")
    session.call("c", "shell", command="pytest"), session.result("c", **fields)
    assert probe.heard == [ok]


@pytest.mark.parametrize("key", ["\ud800", SECRET, 10**5000, (10**5000,), None], ids=lambda key: type(key).__name__)
def test_an_odd_key_among_the_arguments_is_refused_in_clean_words(engine, key):
    session = engine.session("s")
    for decision in (session.act("longhorizon_open", {key: 1}), session.act("handoff_write", {"check": {key: 1}})):
        assert not decision.allowed
        assert "unknown key" in decision.to_agent
    assert SECRET.encode() not in json.dumps(list(engine.journal()), ensure_ascii=False).encode()


def test_an_unknown_actions_name_is_masked(engine):
    engine.session("s").act(SECRET)
    assert SECRET not in str(list(engine.journal()))


@pytest.mark.parametrize("key", ["\ud800", 10**5000], ids=["half a pair", "huge"])
@pytest.mark.parametrize(
    "policy",
    [
        lambda key: {key: 1},
        lambda key: {key: {"a": 1}},
        lambda key: {"reset": {key: 1}},
        lambda key: {"rules": {key: "off"}},
        lambda key: {"rules": {"reset": {key: "off"}}},
        lambda key: {"check": {"tools": {key: 1}}},
        lambda key: {"profile": key},
    ],
)
def test_an_odd_key_in_a_policy_is_an_input_error_in_clean_words(policy, key):
    with pytest.raises(InputError) as caught:
        Engine(None, store="memory", policy=policy(key))
    assert b"set_int_max_str_digits" not in str(caught.value).encode()


@pytest.mark.parametrize(("trusted", "language"), [(True, "auto"), (False, "zh")])
def test_with_a_store_the_users_configuration_is_read_only_if_the_workspace_is_not_trusted(tmp_path, trusted, language):
    Path(os.environ["BATONPASS_HOME"], "config.toml").write_text('[policy]\nlanguage = "zh"\n')
    assert Engine(tmp_path, store="memory", trusted=trusted).policy.language == language


def test_a_repeated_id_gets_the_same_decision_from_any_process_and_changes_nothing(tmp_path):
    with Engine(tmp_path) as engine:
        first = engine.session("s").act("longhorizon_open", item("One"), id="e1")
        journal = list(engine.journal())
    with Engine(tmp_path) as engine:
        assert engine.session("s").act("longhorizon_open", item("Two"), id="e1") == first
        assert list(engine.journal()) == journal
        assert engine.session("other").act("longhorizon_open", item("Two"), id="e1").result != first.result


@pytest.mark.parametrize("store", ["memory", None])
def test_threads_lose_no_write(tmp_path, store):
    def write(number):
        own = engine if number % 2 else engine.within("")
        return own.session(f"s{number % 3}").act("longhorizon_open", item(f"Item {number}"))

    with Engine(tmp_path, store=store) as engine, ThreadPoolExecutor(6) as pool:
        decisions = list(pool.map(write, range(24)))
    on_disk = json.loads((tmp_path / ".batonpass/ledger.json").read_text())["items"]
    assert sorted(each["id"] for each in on_disk) == sorted(decision.result["id"] for decision in decisions)
    assert not any(decision.to_user for decision in decisions)


def test_the_async_form_leaves_the_loop_free_while_the_store_waits():
    waiting, released = threading.Event(), threading.Event()

    class Slow(MemoryStore):
        def transact(self, scope, work):
            waiting.set()
            assert released.wait(20), "the loop was blocked"
            return super().transact(scope, work)

    async def main():
        pending = asyncio.ensure_future(Engine(None, store=Slow()).async_session("s").user(MARATHON))
        await asyncio.to_thread(waiting.wait)
        released.set()
        return await pending

    assert asyncio.run(main()).states["marathon"] == "exploring"


@pytest.mark.parametrize(
    ("machines", "states", "action"),
    [
        (["reset"], {"reset"}, "progress_write"),
        ("marathon", {"marathon"}, "marathon_plan"),
        (["handoff"], {"handoff", "boot"}, "handoff_write"),
        (["ledger"], set(), "longhorizon_open"),
    ],
)
def test_an_application_picks_its_machines(machines, states, action):
    engine = Engine(None, store="memory", machines=machines, policy={"rules": {"marathon.scope": "warn"}})
    assert engine.session("s").user(MARATHON).states.keys() == states
    for name in ("progress_write", "marathon_plan", "handoff_write", "longhorizon_open"):
        assert engine.has_action(name) is (name == action) is (name in engine.instructions())
        assert name == action or denied(engine.session("s").act(name), "engine.action")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"machines": ["rest"]}, 'unknown machine "rest" .did you mean "reset"'),
        ({"machines": [5]}, 'unknown machine "5"'),
        ({"tools": {"x": "raed"}}, 'unknown class of tool "raed" .did you mean "read"'),
        ({"tools": {"x": None}}, "unknown class of tool"),
        ({"profile": "orignal"}, "^argument: profile must be one of"),
        ({"policy": "no-such.toml"}, "no-such.toml: No such file"),
        ({"workspace": "no-such-folder"}, "no-such-folder is not a folder"),
    ],
)
def test_a_wrong_argument_is_named(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        Engine(**{"workspace": tmp_path, "store": "memory"} | options)


def test_without_a_workspace_documents_stay_in_the_store(engine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = engine.session("s").act("progress_write", PROGRESS).result["path"]
    assert PROGRESS["hypothesis"] in engine.document(path)
    assert engine.document("other.md") is None
    assert not list(tmp_path.iterdir()) and not os.listdir(os.environ["BATONPASS_HOME"])


def test_namespaces_share_nothing_and_are_forgotten_alone(engine):
    ada, bo = engine.within("ada"), engine.within("bo")
    path = ada.session("s").act("progress_write", PROGRESS).result["path"]
    for user in (ada, bo):
        assert user.session("s").act("longhorizon_open", item("Same"), id="e1").allowed
    assert bo.document(path) is None
    ada.forget()
    assert (ada.document(path), list(ada.journal())) == (None, [])
    assert [total(each) for each in (ada, bo, engine)] == [0, 1, 0]


def test_the_journal_replays_after_another_process_has_emptied_the_store():
    store, scope = MemoryStore(), Scope("", "")
    session = Engine(None, store=store).session("s")
    session.user("Hello")
    store.forget(scope)
    decisions = [session.user(MARATHON), session.call("c", "write", path="a.py", content="")]
    assert list(replay(store, scope, MemoryStore())) == decisions


def test_declared_tools_have_their_class(engine):
    engine = engine.declaring({"lookup": "read", "save": Tool("write", paths="file")})
    s = engine.session("s")
    s.user(MARATHON)
    verdicts = [s.call(name, "other", name=name, input={"file": "a"}).verdict for name in ("lookup", "save", "unknown")]
    assert verdicts == ["allow", "deny", "ask"]


def test_every_action_has_a_valid_schema_and_a_description(engine):
    schemas = {action.name: action for action in engine.actions()}
    for action in schemas.values():
        jsonschema.Draft202012Validator.check_schema(action.parameters)
        assert action.description and "\n" not in action.description
    jsonschema.validate(PROGRESS, schemas["progress_write"].parameters)
    assert engine.instructions("zh") != engine.instructions()


def test_the_store_has_no_observed_secret_and_no_whole_text_and_only_the_user_can_read_it(tmp_path):
    middle = "x " * 20_000 + "THE-MIDDLE " + "x " * 20_000
    with Engine(tmp_path) as engine:
        s = engine.session("s")
        s.user(f"Deploy {middle}")
        s.say(f"Using {SECRET} {middle}")
        s.call("a", "shell", command=f"TOKEN={SECRET} curl -H 'Authorization: Bearer {SECRET}' example.com")
        s.result("a", ok=False, output=f"{middle}\nError: bad credentials {SECRET}")
        s.call("b", "write", path="app.env", content=f"KEY={SECRET}\nTHE-MIDDLE")
        s.call("c", "other", name="deploy", input={"key": SECRET})
        s.call("d", "search", query=SECRET)
        s.act("longhorizon_open", item("Bad") | {"kind": SECRET})
        s.stop(SECRET)
        engine.launch_failed("bt-1", SECRET)
        kept = list(Path(os.environ["BATONPASS_HOME"]).rglob("*"))
        everything = b"".join(path.read_bytes() for path in kept if path.is_file())
        assert [path for path in kept if path.stat().st_mode & 0o077] == []
    assert b"[secret]" in everything and b"a1B2a1B2" not in everything and b"THE-MIDDLE" not in everything


def test_the_agent_may_not_write_the_store_that_the_user_configured(tmp_path):
    (tmp_path / "project").mkdir()
    config = UserConfig(store=str(tmp_path / "mine.db"))
    Path(os.environ["BATONPASS_HOME"], "config.toml").write_text(f"store = '{config.store}'\n")
    with Engine(tmp_path / "project") as engine:
        s = engine.session("s")
        for path in (config.store, f"{config.store}-wal", f"{os.environ['BATONPASS_HOME']}/config.toml"):
            assert denied(s.call("c", "write", path=path, content=""), "engine.user-only")
        assert denied(s.call("c", "shell", command=f"sqlite3 {config.store} 'delete from rows'"), "engine.user-only")
        assert quiet(s.call("c", "write", path=f"{config.store}.md", content=""))
    assert os.path.exists(config.store)


def test_a_workspace_that_is_the_state_folder_can_still_be_written():
    with Engine(os.environ["BATONPASS_HOME"]) as engine:
        assert quiet(engine.session("s").call("c", "write", path="a.py", content=""))
        assert denied(engine.session("s").call("c", "delete", path="store.sqlite3"), "engine.user-only")


def test_nothing_is_logged_unless_structlog_is_configured(engine, capsys):
    structlog.reset_defaults()
    engine.session("s").user(MARATHON)
    assert tuple(capsys.readouterr()) == ("", "")


def test_structlog_is_not_even_imported():
    code = "import sys, batonpass; batonpass.Engine(None, store='memory').session('s').user('Do it in one go');"
    assert subprocess.check_output([sys.executable, "-c", code + "print('structlog' in sys.modules)"]) == b"False\n"


@pytest.fixture
def configure():
    yield lambda *processors: structlog.configure(processors=processors)
    structlog.reset_defaults()


def test_transitions_and_findings_are_logged_with_session_line_and_rule(folder, configure):
    agent = folder.agent("s").planned()
    configure(capture := structlog.testing.LogCapture())
    agent.write("src/app.py")
    agent.user("stop")
    common = {"session": "s", "line": "importer", "log_level": "info"}
    finding, transition = [entry for entry in capture.entries if entry["log_level"] == "info"][:2]
    assert finding.pop("call")
    assert finding == common | {"event": "finding", "rule": "marathon.unconfirmed", "verdict": "deny"}
    move = {"machine": "marathon", "source": "planned", "target": "stopped", "rule": ""}
    assert transition == common | move | {"event": "transition"}


def test_a_broken_log_does_not_fail_a_committed_decision(engine, configure):
    configure(lambda *_: 1 / 0)
    assert engine.session("s").user(MARATHON).states["marathon"] == "exploring"


@pytest.mark.parametrize(
    ("method", "arguments", "keywords", "meant"),
    [
        ("result", ["c1"], {"returncode": 1}, "exit_code"),
        ("result", ["c1"], {"status_know": False}, "status_known"),
        ("user", ["yes"], {"orign": "host"}, "origin"),
        ("user", [], {"txt": "yes"}, "text"),
        ("call", ["c1", "shell"], {"command": "ls", "cdw": "src"}, "cwd"),
        ("call", ["c1", "write"], {"path": "a", "content": "", "command": "ls"}, "[a-z]+"),
        ("stop", [], {"interupted": True}, "interrupted"),
        ("usage", [5], {"windw": 9}, "window"),
        ("act", ["status"], {"arg": {}}, "args"),
        ("start", [], {"sourc": "resume"}, "source"),
        ("say", ["Hello"], {"idd": "1"}, "id"),
        ("compact", [], {"att": ""}, "at"),
        ("end", [], {"agnt": "a"}, "agent"),
    ],
)
def test_a_misspelt_keyword_names_the_right_one_and_changes_nothing(engine, method, arguments, keywords, meant):
    for session in (engine.session("s"), engine.async_session("s")):
        with pytest.raises(InputError, match=f'unknown keyword .*did you mean "{meant}"'):
            getattr(session, method)(*arguments, **keywords)
    assert list(engine.journal()) == []


@pytest.mark.parametrize(
    ("fields", "passes"),
    [({"exit_code": 0}, True), ({"ok": True, "exit_code": 1}, False), ({"status_known": False}, False)],
)
def test_only_a_known_status_of_zero_is_a_pass(world, fields, passes):
    agent, session = world.agent("s").marathon(1), world.engine.session("s")
    agent.write("src/step1.py")
    session.call("c1", "shell", command="make")
    session.result("c1", **fields)
    assert agent.act("marathon_batch_done", done="B1", evidence="e", artifacts=["src"]).allowed == passes
