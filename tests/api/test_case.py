"""One file under several names, where the file system ignores case. On Linux the engine is told that it does."""

import sys
import tomllib
import unicodedata

import pytest

from batonpass.runtime.workspaces.disk import DiskWorkspace
from support.world import asked, denied, quiet, rules

KEEP = [{"text": "Keep it", "paths": ["src/b.py", "src/*.sql", "src/café"]}]
GATE = """
[gate.frozen]
deny = { write = "Migrations/*.sql" }
"""


@pytest.fixture(autouse=True)
def ignoring_case(monkeypatch):
    if sys.platform == "linux":
        monkeypatch.setattr(DiskWorkspace, "ignores_case", lambda _: True)


def held(agent, path):
    return rules(agent.tool("write", path=str(path), content="x"), "deny")


def test_a_constraint_holds_under_every_name(folder):
    agent = folder.agent().marathon(constraints=KEEP)
    names = ["src/B.py", "SRC\\b.PY", "src/new.SQL", unicodedata.normalize("NFD", "src/CAFÉ/a")]
    names += [str(folder.root / "src/b.py").upper()]
    if sys.platform == "win32":
        full = (folder.root / "src/B.py").as_posix()
        names += ["src/b.py.", "src/b.py::$DATA", f"/{full[0].lower()}{full[2:]}", full[2:], f"\\\\?\\{full}"]
    assert {name: held(agent, name) for name in names} == {name: {"marathon.constraint"} for name in names}


def test_a_script_that_breaks_a_constraint_in_another_case_is_found_out(folder):
    agent = folder.agent().marathon(constraints=KEEP)
    agent.shell("python src/app.py", effect=lambda: folder.put("src/NEW.SQL", "drop"))
    agent.write("src/step1.py"), agent.shell("pytest")
    assert "src/NEW.SQL" in (decision := agent.report("src/step1.py")).to_agent and not decision.allowed


def test_the_scope_holds_under_every_name(folder):
    agent = folder.agent().marathon(scope=["SRC/App.py", "Docs/*.MD"])
    assert all(quiet(agent.tool("write", path=path, content="x")) for path in ("src/APP.py", "docs/new.md"))
    assert asked(agent.tool("write", path="SRC/util.py", content="x"), "marathon.scope")


@pytest.mark.parametrize("path", ["BatonPass.TOML", ".Claude/Settings.Local.json", ".MCP.json"])
def test_the_rules_and_hooks_are_guarded_under_every_name(folder, path):
    assert asked(folder.agent().marathon(scope=["."]).tool("write", path=path, content="x"), "marathon.high-risk")


@pytest.mark.parametrize("command", ["touch MIGRATIONS/2.SQL", "rm -r migrations", "sed -i s/a/b/ migrations/*"])
def test_a_gate_holds_under_every_name(make_world, command):
    world = make_world(policy=tomllib.loads(GATE), git=False)
    world.put("migrations/1.SQL", "a")
    assert denied(world.agent().shell(command), "gate.frozen")


def test_a_file_has_the_name_that_it_has_on_disk(tmp_path):
    (root := tmp_path.resolve()).joinpath("Src").mkdir()
    (root / "Src/App.py").touch()
    workspace = DiskWorkspace(root.as_posix())
    found = [workspace.resolve(f"{root.as_posix()}/{path}") for path in ("SRC/app.PY", "src/New.py")]
    assert [path.replace("\\", "/") for path in found] == [f"{root.as_posix()}/Src/{n}" for n in ("App.py", "New.py")]


@pytest.mark.skipif(sys.platform == "linux", reason="the file system must really ignore case")
def test_a_file_that_was_written_under_two_names_is_rolled_back(folder):
    agent = folder.agent().marathon(1)
    assert all(agent.write(path).allowed for path in ("SRC/App.py", "src/APP.PY", "src/New/a.py", "src/new/A.py"))
    agent.user("terminate")
    assert sorted(path.name for path in (folder.root / "src").iterdir()) == ["app.py", "util.py"]
    assert folder.get("src/app.py") == "size = 1\n"
