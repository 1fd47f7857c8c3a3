import json
import os
import subprocess
import sys
import tempfile
import threading
import time
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from batonpass.hosts import batonpass_hook
from batonpass.hosts.hooks.resident import Resident
from batonpass.hosts.setup.commands import hook_command
from support.hooks import MARATHON, Reply

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no resident")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def socket_path(monkeypatch):
    """Deleting the folder also retires a resident that a hook started."""
    import posix

    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        monkeypatch.delenv("BATONPASS_RESIDENT")
        monkeypatch.setattr(posix, "environ", os.environb)
        yield Path(os.fsdecode(batonpass_hook.socket_path()))


@pytest.fixture
def serve(socket_path):
    def start(**options):
        thread = threading.Thread(target=Resident(socket_path, check_seconds=0.02, **options).serve, daemon=True)
        thread.start()
        eventually(lambda: ask(socket_path, {}) == b"+")
        return thread

    return start


def ask(path, payload):
    return batonpass_hook.ask(bytes(path), "claude", json.dumps(payload).encode())


def run_hook(payload):
    done = subprocess.run(hook_command("claude"), shell=True, input=json.dumps(payload), text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return Reply(json.loads(done.stdout or "{}"))


def test_the_first_hook_is_answered_and_starts_a_resident_for_the_next(connect, socket_path):
    client = connect("claude")
    socket_path.touch()  # As a resident that was killed leaves it.
    assert run_hook(client.payload("UserPromptSubmit", prompt=MARATHON)).to_user
    write = client.payload("PreToolUse", tool_name="Bash", tool_input={"command": "touch a"}, tool_use_id="c1")
    eventually(lambda: b'"deny"' in ask(socket_path, write))
    assert run_hook(write).verdict == "deny"


def test_only_its_owner_can_reach_it(serve, socket_path):
    serve()
    assert socket_path.stat().st_mode & 0o077 == socket_path.parent.stat().st_mode & 0o077 == 0


def test_a_folder_that_others_can_enter_is_not_used(socket_path, tmp_path, monkeypatch):
    socket_path.parent.chmod(0o755)
    monkeypatch.setenv("TMPDIR", spare := str(socket_path.parent))
    assert Path(os.fsdecode(batonpass_hook.socket_path())).parents[1] == Path(spare)


def test_each_state_folder_has_its_own(socket_path, monkeypatch):
    monkeypatch.setenv("BATONPASS_HOME", "/elsewhere")
    assert batonpass_hook.socket_path() != bytes(socket_path)


def test_overlapping_hooks_lose_nothing(serve, socket_path, connect):
    serve()
    client = connect("claude")

    def one_call(number):
        call = {"tool_name": "Bash", "tool_input": {"command": f"ls {number}"}, "tool_use_id": f"c{number}"}
        return [ask(socket_path, client.payload(event, **call)) for event in ("PreToolUse", "PostToolUse")]

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(one_call, range(16))) == [[b"+", b"+"]] * 16
    assert len(client.journal("tool_result")) == 16


def test_a_second_resident_gives_way(serve, socket_path):
    serve()
    Resident(socket_path).serve()
    assert ask(socket_path, {}) == b"+"


def test_it_retires_when_idle(serve, socket_path):
    serve(idle_seconds=1).join(60)
    assert not socket_path.exists()


def test_it_retires_when_its_code_is_replaced(serve, socket_path, tmp_path, monkeypatch):
    source, module = tmp_path / "part.py", types.ModuleType("batonpass.part")
    source.touch()
    module.__file__ = str(source)
    monkeypatch.setitem(sys.modules, module.__name__, module)
    thread = serve()
    source.unlink()
    thread.join(60)
    assert not socket_path.exists()
