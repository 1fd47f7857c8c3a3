import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from batonpass.hosts.hooks import forward, startup
from batonpass.hosts.hooks.resident import Resident
from batonpass.hosts.setup.commands import hook_command
from batonpass.hosts.state import state_file
from batonpass.runtime.files import remove_file
from support.hooks import MARATHON, Reply

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no mode bits")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def address(monkeypatch):
    """Deleting the folder also retires a resident that a hook started."""
    with tempfile.TemporaryDirectory(dir=None if forward.WINDOWS else "/tmp", ignore_cleanup_errors=True) as folder:
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        monkeypatch.setenv("LOCALAPPDATA", folder)
        monkeypatch.delenv("BATONPASS_RESIDENT")
        monkeypatch.setattr(forward.system, "environ", os.environ if forward.WINDOWS else os.environb)
        yield Path(forward.address())


@pytest.fixture
def by_port(monkeypatch):
    """As on Windows."""
    monkeypatch.setattr(forward, "BY_PORT", True)


@pytest.fixture(params=["port"] if forward.WINDOWS else ["port", "socket"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(forward, "BY_PORT", request.param == "port")


@pytest.fixture
def serve(address):
    threads = []

    def start(**options):
        threads.append(threading.Thread(target=Resident(address, check_seconds=0.5, **options).serve, daemon=True))
        threads[-1].start()
        eventually(lambda: ask(address, {}) == b"+")
        return threads[-1]

    yield start
    remove_file(address)
    for thread in threads:
        thread.join(60)


def ask(path, payload):
    return forward.ask(str(path), forward.request("claude", os.urandom(8).hex(), json.dumps(payload).encode()))


def run_hook(payload):
    done = subprocess.run(hook_command("claude"), shell=True, input=json.dumps(payload), text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return Reply(json.loads(done.stdout or "{}"))


def test_the_first_hook_starts_a_resident(connect, address):
    client = connect("claude")
    address.touch()  # As a resident that was killed leaves it.
    assert run_hook(client.payload("UserPromptSubmit", prompt=MARATHON)).to_user
    write = client.payload("PreToolUse", tool_name="Bash", tool_input={"command": "touch a"}, tool_use_id="c1")
    assert b'"deny"' in ask(address, write)
    assert run_hook(write).verdict == "deny"


# Each process that loads the engine leaves a file in the given folder. None gives up waiting on a slow machine.
WATCHED_HOOK = """
import os, sys
from batonpass.hosts.hooks import oneshot, startup

folder, delivery, address = sys.argv[1:]
note = f"import os; open(os.path.join({folder!r}, str(os.getpid())), 'x').close()"
resident = "import runpy; runpy.run_module('batonpass.hosts.hooks.resident', run_name='__main__')"
startup.RESIDENT, startup.START_SECONDS = ("-c", f"{note}; {resident}"), 600
oneshot.answer_stdin("claude", delivery, address)
if "batonpass.hosts.hooks.bridge" in sys.modules:
    exec(note)
"""


def test_many_hooks_that_find_no_resident_start_one_engine(connect, address, tmp_path):
    client, engines = connect("claude"), tmp_path / "engines"
    engines.mkdir()

    def call(number):
        fields = {"tool_name": "Bash", "tool_input": {"command": f"ls {number}"}, "tool_use_id": f"c{number}"}
        hook = [sys.executable, "-c", WATCHED_HOOK, engines, f"d{number}", address]
        subprocess.run(hook, input=json.dumps(client.payload("PreToolUse", **fields)).encode(), check=True)

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(call, range(16)))
    assert len(list(engines.iterdir())) == 1
    assert len(client.journal("tool_call")) == 16


def test_a_resident_that_cannot_start_is_not_waited_for_again(address, monkeypatch):
    starts, start, now = [], startup._start, time.time()
    monkeypatch.setattr(startup, "RESIDENT", ("-I", "-S", "-c", "raise SystemExit(1)"))
    monkeypatch.setattr(startup, "_start", lambda path: starts.append(start(path)) or starts[-1])
    assert not startup.await_resident(str(address))

    now = time.time() + 1
    monkeypatch.setattr(startup, "time", types.SimpleNamespace(time=lambda: now, sleep=lambda _: pytest.fail("waited")))
    for seconds_later, started in ((0, 1), (startup.RETRY_SECONDS, 2), (1, 2), (startup.RETRY_SECONDS, 3)):
        now += seconds_later
        assert not startup.await_resident(str(address))
        startup.retry_if_due(str(address))
        assert len(starts) == started
    assert [each.wait() for each in starts] == [1] * 3


def test_a_resident_that_starts_after_all_ends_the_time_without_one(address, serve):
    Path(f"{address}.starting").touch()
    serve()
    assert not Path(f"{address}.starting").exists()


@pytest.mark.parametrize("killed", ["before the notes are saved", "before the answer is sent"])
def test_a_hook_that_comes_again_counts_once(client, killed):
    client.start()
    notes = state_file("sessions", client.session)

    def twice(event, **fields):
        payload, delivery, saved = json.dumps(client.payload(event, **fields)).encode(), event, notes.read_bytes()
        first = client.bridge.answer_bytes(client.name, payload, "", delivery)
        if killed == "before the notes are saved":
            notes.write_bytes(saved)
        client.replies.append(Reply(client.parse(client.bridge.answer_bytes(client.name, payload, "", delivery))))
        assert client.replies[-1].to_agent == Reply(client.parse(first)).to_agent
        return client.replies[-1]

    client.hook = twice
    assert client.prompt(MARATHON).to_agent
    client.run("ls")
    assert [len(client.journal(kind)) for kind in ("user_message", "tool_call", "tool_result")] == [1, 1, 1]


@posix_only
@pytest.mark.usefixtures("either_way")
def test_only_its_owner_can_reach_it(serve, address):
    serve()
    assert address.stat().st_mode & 0o077 == address.parent.stat().st_mode & 0o077 == 0


@pytest.mark.usefixtures("by_port")
def test_a_caller_without_the_key_gets_nothing(serve, address, connect):
    serve()
    client = connect("claude")
    prompt = json.dumps(client.payload("UserPromptSubmit", prompt=MARATHON)).encode()
    with socket.create_connection(("127.0.0.1", int.from_bytes(address.read_bytes()[-2:]))) as line:
        line.sendall(bytes(forward.KEY_BYTES))
        assert line.recv(100) == b""
    assert not client.journal("user_message")
    assert forward.ask(str(address), forward.request("claude", "d", prompt)).startswith(b"+{")


@pytest.mark.usefixtures("by_port")
def test_another_program_on_the_port_neither_sees_the_hook_nor_answers_it(address):
    key = os.urandom(forward.KEY_BYTES)
    with socket.create_server(("127.0.0.1", 0)) as other, ThreadPoolExecutor() as pool:
        address.write_bytes(key + os.urandom(forward.KEY_BYTES) + other.getsockname()[1].to_bytes(2))
        answer = pool.submit(ask, address, {"prompt": "private"})
        with other.accept()[0] as line:
            line.sendall(line.recv(1000))  # All that it knows.
            assert line.recv(1000) == b""
        assert answer.result() == b""


@posix_only
def test_a_folder_that_others_can_enter_is_not_used(address, monkeypatch):
    address.parent.chmod(0o755)
    monkeypatch.setenv("TMPDIR", spare := str(address.parent))
    assert Path(forward.address()).parents[1] == Path(spare)


def test_each_state_folder_has_its_own(address, monkeypatch):
    monkeypatch.setenv("BATONPASS_HOME", "/elsewhere")
    assert Path(forward.address()) != address


@pytest.mark.usefixtures("either_way")
def test_overlapping_hooks_lose_nothing(serve, address, connect):
    serve()
    client = connect("claude")

    def one_call(number):
        call = {"tool_name": "Bash", "tool_input": {"command": f"ls {number}"}, "tool_use_id": f"c{number}"}
        return [ask(address, client.payload(event, **call)) for event in ("PreToolUse", "PostToolUse")]

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(one_call, range(16))) == [[b"+", b"+"]] * 16
    assert len(client.journal("tool_result")) == 16


def test_a_second_resident_gives_way(serve, address):
    serve()
    Resident(address, check_seconds=0.02).serve()
    assert ask(address, {}) == b"+"


@pytest.mark.usefixtures("either_way")
def test_it_retires_when_idle(serve, address):
    serve(idle_seconds=1).join(60)
    assert not address.exists()


def test_it_retires_when_its_code_is_replaced(serve, address, tmp_path, monkeypatch):
    source, module = tmp_path / "part.py", types.ModuleType("batonpass.part")
    source.touch()
    module.__file__ = str(source)
    monkeypatch.setitem(sys.modules, module.__name__, module)
    thread = serve()
    source.unlink()
    thread.join(60)
    assert not address.exists()
