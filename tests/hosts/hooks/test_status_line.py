"""The command that `install` writes, run by a shell as the client would."""

import json
import os
import subprocess
import sys

import pytest

from batonpass.hosts.hooks import status_line
from batonpass.hosts.hooks.notes import read_notes
from support.hooks import CARD

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It needs a POSIX shell.")
AWKWARD = """printf '%s\\n' "it's é" $(grep -c session_id) # ; ours=; input=$(cat); """


@pytest.fixture
def files(project, tmp_path):
    folders = {"user": tmp_path / "home", "project": project, "local": project}
    names = {"local": "settings.local.json"}
    return {source: folder / ".claude" / names.get(source, "settings.json") for source, folder in folders.items()}


def set_own(file, command, **more):
    file.parent.mkdir(parents=True, exist_ok=True)
    settings = {"statusLine": {"type": "command", "command": command, **more}}
    file.write_text(json.dumps(settings, indent=2, ensure_ascii=False))


def shown(file, gone=False, flags=()):
    command = json.loads(file.read_text())["statusLine"]["command"]
    command = command.replace("batonpass_hook.py", "gone.py") if gone else command
    client = ["sh", "-c", 'sh -c "$COMMAND"; exit $?', "claude", *flags]
    payload = json.dumps({"session_id": "s1", "context_window": {"used_percentage": 42}})
    env = os.environ | {"COMMAND": command, "CLAUDE_PROJECT_DIR": os.getcwd()}
    return subprocess.run(client, input=payload, env=env, capture_output=True, text=True, check=True).stdout.strip()


def test_it_follows_the_work_and_is_empty_before_and_after(connect, cli):
    client = connect("claude")

    def line():
        return status_line.line(read_notes("s1"), client.bridge.engines, {})

    client.prompt("Look around.")
    assert line() == ""
    client.prompt("Marathon mode: add the greeting")
    assert line() == "batonpass · being planned"
    batches = [{"summary": "Write\x1b[2J it,\nall", "deliverable": "src/hello.txt"}] * 2
    assert client.act("marathon_plan", **CARD | {"batches": batches}).allowed
    client.stop()
    assert line() == "batonpass · the plan waits for your yes"
    client.think(50_000, window=200_000)
    client.prompt("confirm")
    assert line().startswith("batonpass · batch 1/2: Write") and "\x1b" not in line()
    assert line().endswith("it, all · under way · context 25%")
    client.act("ask_user", question="Tabs?")
    assert "· waits for your answer ·" in line()
    cli("off")
    assert line() == ""
    cli("on")
    client.prompt("用空格，继续")
    assert "第 1/2 批" in line()
    client.prompt("terminate")
    assert line() == ""


def test_theirs_shows_from_wherever_the_client_would_take_it(files, cli, connect):
    cli("install", "claude")
    assert shown(files["local"]) == ""
    set_own(files["user"], AWKWARD)
    assert shown(files["local"]) == shown(files["local"], gone=True) == "it's é\n1"
    set_own(files["project"], "echo team")
    assert shown(files["local"], gone=True) == "team"
    connect("claude").marathon()
    assert shown(files["local"]) == "team\nbatonpass · batch 1/1: Write it · under way · context 42%"
    set_own(files["project"], "echo broken; exit 1")
    assert shown(files["local"]).startswith("batonpass")


def test_a_projects_command_is_not_run_where_the_client_would_not(files, cli, project):
    set_own(files["user"], "echo mine")
    set_own(files["project"], "touch ran")
    cli("install", "claude")
    cli("install", "claude", "--user")
    assert shown(files["user"]) == shown(files["user"], gone=True) == "mine"
    assert shown(files["local"], flags=["--setting-sources", "user,local"]) == "mine"
    assert shown(files["local"], flags=["--setting-sources=local"]) == ""
    shown(files["local"], flags=["--setting-sources=local"], gone=True)
    assert not (project / "ran").exists()


def test_one_in_the_same_file_goes_inside_ours_and_comes_back(files, cli):
    set_own(files["user"], "echo hidden")
    set_own(files["local"], AWKWARD, padding=2)
    before = files["local"].read_text()
    cli("install", "claude")
    installed = files["local"].read_text()
    assert json.loads(installed)["statusLine"]["padding"] == 2
    assert shown(files["local"]) == shown(files["local"], gone=True) == "it's é\n1"
    cli("install", "claude")
    assert files["local"].read_text() == installed
    cli("uninstall", "claude")
    assert files["local"].read_text() == before
