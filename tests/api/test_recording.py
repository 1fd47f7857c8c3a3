"""What `Engine(record=…)` writes. How `check` judges it is in harness/check/test_guarded.py."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import MappingProxyType

import pytest

from batonpass import Engine, InputError, Recorder
from batonpass.harness.check import check_paths
from support.frameworks import MODES, runtime_class
from support.frameworks.common import Model
from support.frameworks.scenarios import SCENARIOS
from support.recordings import faults_of
from support.rig.script import call
from support.world import denied

SECRET = "ghp_" + "a1B2c3D4e5" * 4
ONCE = {"gate": {"once": {"deny": {"command": "make"}, "after": 1}}}


@pytest.fixture
def runs(tmp_path):
    return tmp_path / "runs"


def rows_in(folder):
    return [[json.loads(line) for line in path.read_bytes().splitlines()] for path in sorted(folder.glob("*.jsonl"))]


def speak_of_secrets(engine):
    session = engine.session(SECRET)
    session.user(f"Use {SECRET}")
    session.call("c", "shell", command="mysql --password=tiger1234 db")
    session.result("c", output="Access denied for tiger1234", exit_code=1)
    session.call("d", "other", name="login", input=MappingProxyType({"password": "lion5678", "args": (SECRET,)}))
    session.call("e", "write", path=".env", content=f"TOKEN={SECRET}")
    session.act("ask_user", {"question": f"Is it {SECRET}?"})


@pytest.mark.parametrize("mask", [True, False])
def test_secrets_are_masked_unless_the_application_says_otherwise(runs, mask):
    speak_of_secrets(Engine(None, store="memory", record=runs if mask else Recorder(runs, mask=False)))
    [file] = runs.glob("*.jsonl")
    assert [secret in file.name + file.read_text() for secret in (SECRET, "tiger1234", "lion5678")] == [not mask] * 3
    report = check_paths([runs])
    assert not report.problems and report.runs[0].calls == 3


@pytest.mark.skipif(os.name == "nt", reason="has no such modes")
@pytest.mark.parametrize(("git", "runs"), [(True, "runs"), (False, ".batonpass/runs")])
def test_recordings_are_private_and_out_of_git_and_of_the_agents_reach(make_world, tmp_path, git, runs):
    world = make_world(record=tmp_path / "project0" / runs, git=git)
    agent = world.agent().marathon(1)
    assert denied(agent.shell(f"rm {runs}/*.jsonl"), "engine.user-only") and not (
        git and world.git("status", "--short")
    )
    assert [path.stat().st_mode & 0o777 for path in (world.root / runs, *world.root.glob(f"{runs}/*.jsonl"))] == [
        0o700,
        0o600,
    ]
    assert agent.batch(1) and agent.shell("pytest") and agent.act("marathon_finish").states["marathon"] == "done"


def test_a_folder_that_holds_other_files_stays_the_agents(make_world, tmp_path):
    world = make_world(record=tmp_path / "project0/docs", git=False)
    assert world.agent().write("docs/notes.md") and not world.has("docs/.gitignore")


def test_namespaces_and_stores_in_memory_do_not_mix(runs):
    first, second = (Engine(None, store="memory", record=runs) for _ in range(2))
    for engine in (first, first.within("a"), first.within("b"), second):
        engine.session("../s").call("c", "shell", command="make")
        engine.session("../s").result("c")
    report = check_paths([runs], policy=ONCE)
    assert [run.rules["gate.once"] for run in report.runs] == ["passed"] * 4


WRITER = """
import sys
from concurrent.futures import ThreadPoolExecutor
from batonpass import Engine
session = Engine(None, store=sys.argv[1], record=sys.argv[2]).session("s")
def work(number):
    session.call(f"{sys.argv[3]}{number}", "write", path=f"{sys.argv[3]}{number}", content="word " * 5000)
    session.result(f"{sys.argv[3]}{number}")
list(ThreadPoolExecutor(4).map(work, range(12)))
"""


def test_threads_and_processes_write_whole_lines_to_a_sessions_one_file(runs, tmp_path):
    commands = [[sys.executable, "-c", WRITER, tmp_path / "s.db", runs, name] for name in "ab"]
    list(ThreadPoolExecutor().map(subprocess.check_call, commands))
    [rows] = rows_in(runs)
    calls = [row["call"] for row in rows]
    assert len(calls) == 48 and all(rows[calls.index(each)]["type"] == "tool_call" for each in calls)


def test_a_failing_recorder_loses_no_decision_and_the_gap_is_known(runs, capsys):
    engine = Engine(None, store="memory", record=runs, policy=ONCE)
    session = engine.session("s")
    session.user("Build it")
    [file] = runs.glob("*.jsonl")
    kept = file.rename(runs / "kept")
    file.mkdir()
    assert session.call("a", "shell", command="make") and not session.call("b", "shell", command="make")
    error = "PermissionError" if sys.platform == "win32" else "IsADirectoryError"
    assert capsys.readouterr().err.count(f"was not recorded ({error}") == 1
    file.rmdir(), kept.rename(file)
    session.call("c", "shell", command="make")
    report = check_paths([runs], policy=ONCE | {"language": "en"})
    assert not report.problems and report.runs[0].rules["gate.once"] == "not checkable"


def test_a_recording_that_begins_in_mid_session_says_so(make_world, runs):
    world = make_world(record=runs, git=False)
    agent = world.agent().marathon()
    shutil.rmtree(runs)
    assert agent.batch(1)
    [run] = check_paths([runs], policy=ONCE).runs
    assert (faults_of(run), run.rules["gate.once"]) == ([], "not checkable")


def test_odd_values_and_repeats_are_recorded_so_that_they_can_be_read(runs):
    engine = Engine(None, store="memory", record=runs)
    for _ in range(2):
        engine.session("会话").call("c", "other", name="t", input={"a": "\ud800\n\u2028", "b": {1}, "c": 1e999}, id="e")
    engine.tick()
    report = check_paths([runs])
    assert not report.problems and [run.calls for run in report.runs] == [1]


@pytest.mark.parametrize(("name", "cause"), [("run.jsonl", "give a folder"), ("file/runs", "cannot use the folder")])
def test_a_bad_place_is_refused_at_once(tmp_path, name, cause):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=cause):
        Engine(None, store="memory", record=tmp_path / name)


@pytest.mark.parametrize("adapter", MODES)
def test_what_an_adapter_enforced_passes_and_its_tools_are_known(adapter, make_world, runs):
    runtime = runtime_class(adapter)
    for scenario in SCENARIOS.values():
        world, model = make_world(record=runs), Model()
        running = runtime(world.engine, model, world.root, "sync")
        for turn in scenario.turns:
            model.steps = list(turn.steps)
            running.turn(turn.text, lambda question, words=scenario.approves: any(each in question for each in words))
    world = make_world(record=runs)
    runtime(world.engine, Model([call("deploy", {"target": "x"})]), world.root, "sync").turn("Ship", lambda _: True)
    report = check_paths([runs], policy=ONCE, fail_on="ask")
    assert (len(report.runs), report.problems, report.failed) == (len(SCENARIOS) + 1, (), [])
    never = {"gate": {"never": {"deny": {"tool": "deploy", "class": "risky"}}}}
    assert ("gate.never", "deny") in [
        fault for run in check_paths([runs], policy=never).runs for fault in faults_of(run)
    ]
