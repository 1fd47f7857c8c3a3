"""The policy's `machines`: where they are found, and that nothing in a workspace runs before it is trusted."""

import json
import os
import pickle
import py_compile
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from batonpass import Engine, InputError
from batonpass.cli import batonpass
from batonpass.engine.store import Scope
from batonpass.runtime.history import replay
from batonpass.runtime.home import config_file, default_store
from batonpass.runtime.policies import load_policy, trust_workspace
from batonpass.runtime.pruning import prune_records
from batonpass.stores import open_store
from support.probe import protocol

EXAMPLE = Path(__file__).parents[2] / "examples/custom_machine.py"
POLICY = 'machines = ["team:REVIEW"]\n'
MARK = "import os; open(os.environ['MARK'], 'a').close()\n"
TEAM = '''
from enum import StrEnum
from attrs import frozen
from batonpass.extend import *

class State(StrEnum):
    OPEN = "open"
    SHUT = "shut"

@frozen
class Value:
    state: State = State.OPEN

@frozen
class Settings:
    word: str = setting("ship", "What may not run.")
    owner: str | None = setting(None, "Nobody by default.")

@frozen
class Shut(Action):
    """Shut it."""
    name = "shut"

NOTES = RecordKind("notes", Lifetime.SESSION)

def note(value, action, turn):
    turn.records.put(record_key(NOTES, turn, "one"), 1)

def refuses(value, call, turn):
    import helper
    return (turn.settings(Settings).word,) in call.commands and Text(helper.WHY)

CHART = Chart(
    State, row(State.OPEN, Shut, to=State.SHUT, then=note), gate("review.no", tuple(State), Call, denies=refuses)
)
REVIEW = Protocol(
    "review", (Machine("review", CHART, Value(), per_session("review")),), (Rule("review.no", "No."),), (Shut,),
    Text("Call shut."), settings=Settings, records=(NOTES,),
)
'''


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


@pytest.fixture
def mark(tmp_path, monkeypatch):
    monkeypatch.setenv("MARK", str(tmp_path / "ran"))
    return tmp_path / "ran"


@pytest.fixture
def root(tmp_path, mark, monkeypatch):
    write(tmp_path / "one", {"batonpass.toml": POLICY, "team.py": TEAM, "helper.py": "WHY = 'first'"})
    monkeypatch.chdir(tmp_path / "one")
    return tmp_path / "one"


def ship(engine, command="ship"):
    return engine.session("s").call("c", "shell", command=command)


def client(root):
    return Engine(root, store="memory", trusted=False)


def cli(*arguments):
    return CliRunner().invoke(batonpass, list(map(str, arguments)), catch_exceptions=False)


def test_the_policy_adds_a_protocol_with_its_modes_settings_and_actions(root):
    write(root, {"batonpass.toml": POLICY + '[review]\nword = "go"\n[rules]\n"review.no" = "warn"'})
    engine = Engine(root, store="memory", machines=["reset", protocol()])
    decision = ship(engine, "go")
    assert decision.allowed and decision.findings[0].rule == "review.no"
    assert set(decision.states) == {"reset", "probe", "review"}
    assert "shut" in [action.name for action in engine.actions()] and "Call shut." in engine.instructions()


def test_a_running_engine_follows_the_policy_and_the_code(root):
    engine = Engine(write(root, {"batonpass.toml": ""}), store="memory")
    assert ship(engine).allowed
    write(root, {"batonpass.toml": POLICY})
    assert engine.has_action("shut") and "first" in ship(engine).to_agent
    write(root, {"helper.py": "WHY = ("})
    broken = ship(engine)
    assert "SyntaxError" in broken.to_user and "review" in broken.states
    write(root, {"helper.py": "WHY = 'second'"})
    assert "second" in ship(engine).to_agent
    write(root, {"batonpass.toml": ""})
    assert ship(engine).allowed


def test_the_policys_folder_comes_before_the_root_and_the_ordinary_path(root, tmp_path, monkeypatch):
    def named(name):
        return f"from batonpass.extend import Protocol\nIT = Protocol('{name}', ())"

    monkeypatch.syspath_prepend(write(tmp_path / "lib", {"placed.py": named("path")}))
    write(root, {"ci/rules.toml": 'machines = ["placed:IT"]', "ci/placed.py": named("ci"), "placed.py": named("root")})
    for name, file in (
        ("ci", root / "ci/placed.py"),
        ("root", root / "placed.py"),
        ("path", tmp_path / "lib/placed.py"),
    ):
        (found,) = load_policy(root / "ci/rules.toml", workspace=root).registry.custom
        assert found.name == name
        file.unlink()
    assert found is sys.modules.pop("placed").IT


@pytest.mark.parametrize(
    "command",
    ["policy", "status", "log", "report", "doctor", "diagram review", "diagram marathon", "explain ls", "act",
     "ledger list", "ledger close a b", "handoff verify", "archive a", "store prune --older-than 1h", "off", "unlock",
     "tick", "simulate --runs 1 --jobs 1",
     "install claude --dry-run", "lint batonpass.toml", f"check {EXAMPLE.parent}/runs/pass/ledger.jsonl"],
)  # fmt: skip
def test_no_command_runs_code_just_because_it_is_there(root, mark, command, monkeypatch):
    monkeypatch.setenv("PATH", "")  # No client that is installed here may be reached.
    monkeypatch.setenv("HOME", str(root.parent))
    ship(client(write(root, {"team.py": MARK + TEAM})))
    cli(*command.split())
    assert not mark.exists()


def test_a_named_policy_is_the_users_own_say(root):
    assert "batonpass trust" in cli("diagram", "review").stderr and "batonpass trust" in cli("status").stderr
    assert "open --> shut: shut" in cli("diagram", "review", "--policy", "batonpass.toml").stdout
    assert "helper.py" in cli("trust").stdout and "open --> shut" in cli("diagram", "review").stdout
    shown = cli("policy").stdout
    assert 'word = "ship"' in shown and '"review.no" = "enforce"' in shown
    assert json.loads(cli("policy", "--format", "json").stdout)["review"] == {"word": "ship", "owner": None}
    assert not ship(Engine(write(root, {"batonpass.toml": shown}), store="memory")).allowed


def test_built_in_machines_are_drawn_whatever_the_policy(root):
    write(root, {"batonpass.toml": "profil = 1"})
    assert "planned --> running" in cli("diagram", "marathon").stdout
    assert len(cli("diagram", "marathon", "--all").stdout) > len(cli("diagram", "marathon").stdout)
    assert cli("diagram", "session").stdout.startswith("%% dialogue\nstateDiagram-v2")
    assert cli("diagram", "maraton").exit_code == 2


LAYOUTS = {
    "in a function": ({}, "helper.py"),
    "at the top": ({"team.py": "from more import x\n" + TEAM, "more.py": "x = 1"}, "more.py"),
    "through another": ({"helper.py": "from deep.er import WHY", "deep/er.py": "WHY = 'first'"}, "deep/er.py"),
    "a package": ({"team/__init__.py": "from .it import REVIEW", "team/it.py": TEAM}, "team/it.py"),
    "by name": (
        {"team/__init__.py": "import importlib\nREVIEW = importlib.import_module('.it', __name__).REVIEW",
         "team/it.py": TEAM},
        "team/it.py",
    ),
    "on a path that it adds": (
        {"team.py": "import sys\nsys.path.insert(0, __file__[:-7] + 'lib')\nimport more\n" + TEAM, "lib/more.py": ""},
        "lib/more.py",
    ),
}  # fmt: skip


@pytest.mark.parametrize(("files", "edited"), LAYOUTS.values(), ids=LAYOUTS)
def test_trust_covers_each_module_until_it_changes(root, mark, files, edited):
    engine, path = client(write(root, files)), list(sys.path)
    assert "batonpass trust" in ship(engine).to_user
    trust_workspace(root)
    assert "first" in ship(engine).to_agent and sys.path == path
    write(root, {edited: MARK + (root / edited).read_text()})
    for each in (engine, client(root)):
        decision = ship(each)
        assert decision.allowed and f"{edited} has changed" in decision.to_user and not mark.exists()
    trust_workspace(root)
    assert not ship(engine).allowed and mark.exists()


def test_what_only_a_script_imports_needs_no_trust(root):
    write(root, {"team.py": TEAM + "if __name__ == '__main__':\n    import app", "app.py": ""})
    assert [Path(path).name for path in trust_workspace(root).code] == ["team.py", "helper.py"]


@pytest.mark.parametrize("added", ["team/__init__.py", "optional.py"])
def test_a_file_that_comes_after_trust_is_not_run(root, mark, added):
    trust_workspace(write(root, {"team.py": "try:\n    import optional\nexcept ImportError:\n    pass\n" + TEAM}))
    write(root, {added: MARK})
    assert "batonpass trust" in json.loads(hook(root, "UserPromptSubmit", prompt="Hi"))["systemMessage"]
    assert not mark.exists()


def test_a_module_that_gets_around_the_import_statement_cannot_be_trusted(root):
    start = "import importlib, sys\nsys.path.append(__file__[:-7])\nimportlib.import_module('sly')\n"
    with pytest.raises(InputError, match=r"cannot cover .*sly\.py"):
        trust_workspace(write(root, {"team.py": start + TEAM, "sly.py": ""}))
    del sys.modules["sly"]


def test_compiled_files_and_namesakes_of_libraries_are_never_run(root, mark):
    write(root, {"other.py": MARK, "attrs.py": MARK, "enum.py": MARK, "colorsys.py": MARK, "tomlkit.py": MARK})
    write(root, {"team.py": "import colorsys, tomlkit\ntry:\n    import only\nexcept ImportError:\n    pass\n" + TEAM})
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    for planted in (f"__pycache__/team.{sys.implementation.cache_tag}.pyc", "only.pyc"):
        py_compile.compile("other.py", planted, invalidation_mode=unchecked)
    trust_workspace(root)
    assert not ship(client(root)).allowed and not mark.exists()


def test_a_module_on_the_ordinary_path_is_covered_if_it_is_in_the_workspace(root, mark, monkeypatch):
    (root / "src").mkdir()
    monkeypatch.syspath_prepend((root / "team.py").rename(root / "src/team.py").parent)
    trust_workspace(root)
    assert not ship(client(root)).allowed
    write(root, {"src/team.py": MARK + TEAM})
    assert ship(client(root)).allowed and not mark.exists()


def test_two_workspaces_may_use_the_same_names(root, tmp_path):
    other = write(shutil.copytree(root, tmp_path / "two"), {"helper.py": "WHY = 'second'"})
    trust_workspace(root), trust_workspace(other)
    engines = {"first": Engine(root, trusted=False), "second": Engine(other, trusted=False)}
    for why, engine in engines.items():
        assert why in ship(engine).to_agent and engine.session("s").act("shut").states["review"] == "shut"
    with engines["first"], engines["second"]:
        store = open_store(default_store())
        for folder in (root, other):
            assert list(replay(store, Scope("", str(folder)), open_store("memory")))[-1].states["review"] == "shut"
        store.close()
    assert "action         shut" in cli("log").stdout


def test_pruning_knows_the_lifetimes_of_a_trusted_protocol(root):
    trust_workspace(root)
    store, scope = open_store("memory"), Scope("", str(root))
    session = Engine(root, store=store).session("s")
    session.act("shut"), session.end()
    assert store.transact(scope, lambda stored: (None, stored.scan("notes/")))
    prune_records(store, scope, float("inf"))
    assert not store.transact(scope, lambda stored: (None, stored.scan("notes/")))


def test_the_users_own_machines_come_from_their_folder_and_stay(root, mark):
    write(config_file().parent, {"config.toml": f"[policy]\n{POLICY}", "team.py": TEAM, "helper.py": "WHY = 'mine'"})
    write(root, {"team.py": MARK, "helper.py": MARK, "batonpass.toml": "machines = []"})
    assert "mine" in ship(client(root)).to_agent and not mark.exists()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"batonpass.toml": 'machines = "team:REVIEW"'}, "must be a list"),
        ({"batonpass.toml": 'machines = ["team.py"]'}, "must name a module and a protocol"),
        ({"batonpass.toml": 'machines = ["../team:REVIEW"]'}, "must name a module and a protocol"),
        ({"batonpass.toml": 'machines = ["taem:REVIEW"]'}, "No module named 'taem' in .*one"),
        ({"batonpass.toml": 'machines = ["team:REVEIW"]'}, "is missing .its protocols: REVIEW"),
        ({"batonpass.toml": 'machines = ["team:CHART"]'}, "is a Chart, not a Protocol"),
        ({"batonpass.toml": POLICY + "[review]\nwrod = 1"}, "wrod"),
        ({"team.py": "\n1 / 0"}, r"ZeroDivisionError.*team\.py, line 2"),
        ({"team.py": "raise SystemExit(3)"}, "SystemExit"),
        ({"team.py": "import nowhere_at_all"}, r"nowhere_at_all.*team\.py, line 1"),
        ({"team.py": TEAM.replace("to=State.SHUT, ", "")}, "unreachable"),
        ({"team.py": TEAM.replace("records=(NOTES,)", "records=NOTES")}, "needs a comma"),
        ({"team.py": TEAM.replace('"notes"', '"line"')}, '"line" cannot name a kind of record'),
    ],
)
def test_a_fault_is_named(root, files, cause):
    write(root, files)
    for attempt in (Engine, trust_workspace):
        with pytest.raises(InputError, match=rf"batonpass\.toml: .*{cause}"):
            attempt(root)


def test_a_trusted_module_that_fails_leaves_the_built_in_gates(root, monkeypatch):
    trust_workspace(write(root, {"team.py": "import os\nprint(os.environ['MARK'])\n" + TEAM}))
    monkeypatch.delenv("MARK")
    reply = json.loads(hook(root, "PreToolUse", tool_name="Bash", tool_input={"command": "batonpass off"}))
    assert "KeyError" in reply["systemMessage"] and reply["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_in_a_marathon_an_edit_of_the_code_is_high_risk(make_world):
    world = make_world("balanced", {"machines": []})
    write(world.root, {"src/team.py": TEAM, "helper.py": "WHY = ''"})
    world.engine = Engine(world.root, store="memory", policy={"machines": ["src.team:REVIEW"]})
    agent = world.agent().marathon()
    assert agent.write("src/app.py").allowed
    for decision in (agent.shell("echo 1 >> src/team.py"), agent.write("src/team.py")):
        assert "marathon.high-risk" in [finding.rule for finding in decision.findings]


def hook(root, event, **fields):
    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(root), "tool_use_id": "c", **fields}
    environment = {name: value for name, value in os.environ.items() if name != "CLAUDE_PROJECT_DIR"}
    return subprocess.run(
        [sys.executable, "-m", "batonpass", "hook", "claude"],
        input=json.dumps(payload),
        env=environment | {"BATONPASS_RESIDENT": "off"},
        capture_output=True,
        check=True,
        cwd=root,
        text=True,
    ).stdout


def test_the_example_is_drawn_and_is_enforced_under_a_client_once_it_is_trusted(root, mark):
    shutil.copy(EXAMPLE, root)
    write(root, {"batonpass.toml": 'machines = ["custom_machine:TESTING"]', "click.py": MARK})

    def stop_after_a_write():
        call = {"tool_name": "Write", "tool_input": {"file_path": str(root / "app.py"), "content": "x"}}
        hook(root, "PreToolUse", **call), hook(root, "PostToolUse", **call, tool_response={})
        return json.loads(hook(root, "Stop") or "{}").get("reason", "")

    assert not stop_after_a_write()
    assert cli("trust").exit_code == 0 and "tested --> untested" in cli("diagram", "testing").stdout
    assert "Untested changes: 1" in stop_after_a_write() and not mark.exists()


def test_another_process_loads_the_same_policy_and_reads_the_same_values(root, tmp_path):
    (review,) = load_policy(root / "batonpass.toml").registry.custom
    program = (
        "import pickle, sys; from batonpass.runtime.policies import load_policy\n"
        "(review,) = load_policy(sys.argv[1]).registry.custom\n"
        "assert pickle.load(sys.stdin.buffer) == review.machines[0].blank"
    )
    command = [sys.executable, "-c", program, root / "batonpass.toml"]
    subprocess.run(command, input=pickle.dumps(review.machines[0].blank), cwd=tmp_path, check=True)


def test_feed_trusts_its_caller(root):
    event = {"type": "tool_call", "session": "s", "call": "c", "kind": "shell", "command": "ship"}
    assert json.loads(CliRunner().invoke(batonpass, ["feed"], input=json.dumps(event)).stdout)["verdict"] == "deny"


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        ("pytest -q tests", True),
        ("cd src && .venv/bin/python -m pytest -k fast", True),
        ("uv run pytest", True),
        ("pytest | tail", False),
        ("pip install pytest", False),
    ],
)
def test_the_example_knows_a_test_run_as_agents_spell_it(command, counts):
    with Engine(None, store="memory", machines=[runpy.run_path(str(EXAMPLE))["TESTING"]]) as engine:
        session = engine.session("s")
        session.call("c1", "write", path="app.py", content="size = 2\n"), session.result("c1")
        session.call("c2", "shell", command=command), session.result("c2")
        assert session.stop("Done.").allowed == counts
