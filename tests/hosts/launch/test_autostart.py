"""With consent, a client's hook starts a worker. The only client on the PATH is the fake one."""

import json
import subprocess
import sys

import pytest

from batonpass.hosts.hooks.bridge import Bridge
from batonpass.runtime.home import state_folder
from support.hooks import Claude

OWN = {"launcher": "own", "launchers": {"own": [sys.executable, "-m", "support.fake_client"]}}


@pytest.fixture
def desk(desk, monkeypatch):
    monkeypatch.delenv("BATONPASS_WORKER")
    desk.script([], [])
    return desk


def handing_on(desk, line="docs", real=True):
    """The stop hook of a session that has registered a baton."""
    client = Claude(Bridge(), desk.project, line)
    if real:
        client.transcript = desk.folder / f".claude/{line}.jsonl"
        client.transcript.parent.mkdir(exist_ok=True)
        client.transcript.touch()
    client.prompt("Write the notes. Continue automatically in a new session.")
    (desk.project / "notes.txt").write_text("draft")
    package = {"line": line, "artifacts": ["notes.txt"], "check": {"command": "cat notes.txt", "expect": "draft"}}
    package |= {"unfinished": ["The rest"], "next": ["Edit notes.txt"], "decisions": [], "do_not_redo": []}
    client.act("handoff_write", **package, rollback="Delete it")
    client.act("baton_register", line=line, delay_minutes=0.02)
    return json.dumps(client.payload("Stop"))


def notice_after(hook):
    command = [sys.executable, "-m", "batonpass", "hook", "claude"]
    return json.loads(subprocess.run(command, input=hook, text=True, capture_output=True).stdout)["systemMessage"]


def worker_logs():
    return list(state_folder().glob("hosts/logs/*-worker-*"))


@pytest.mark.parametrize(("config", "real"), [({}, True), (OWN, False)])
def test_one_worker_starts_the_successors_and_leaves(desk, config, real):
    desk.configure(**config)
    for hook in [handing_on(desk, line, real) for line in ("docs", "more")]:
        assert "you need do nothing" in notice_after(hook)
    (log,) = worker_logs()
    desk.wait_until(lambda: "Stopped." in log.read_text())
    assert len(desk.starts) == 2 and "need do nothing" not in desk.baton("later")


@pytest.mark.parametrize("obstacle", ["switched off", "no real client", "no program"])
def test_otherwise_the_notice_says_only_how_to_go_on(desk, monkeypatch, obstacle):
    if obstacle == "switched off":
        monkeypatch.setenv("BATONPASS_WORKER", "off")
    if obstacle == "no program":
        (desk.folder / "bin/claude").unlink()
    notice = notice_after(handing_on(desk, real=obstacle != "no real client"))
    assert "do nothing" not in notice and notice.count("resume line docs") == 1 and not worker_logs()


def test_the_resident_leaves_it_to_the_hooks_own_process(desk):
    hook, bridge = handing_on(desk).encode(), Bridge()
    assert bridge.needs_own_process("claude", hook)
    bridge.answer_bytes("claude", hook)
    desk.cli("tick")
    assert not worker_logs() and not bridge.needs_own_process("claude", hook)
