"""A real `batonpass feed` on a disk that is full or read-only, and on a store that is locked, damaged or deleted."""

import json
import os
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from batonpass import Engine, StoreError
from batonpass.stores.sqlite import SqliteStore

PROGRESS = {"goal": "Load it", "excluded": [], "hypothesis": "The header is skipped", "next_action": "Read load.py"}
LEDGER = ".batonpass/ledger.json"
UNSHARE = ["unshare", "--mount", *(["--map-root-user"] if sys.platform == "linux" and os.geteuid() else [])]
DISK_BYTES = 4 * 2**20
MOUNT = f'mount -t tmpfs -o size={DISK_BYTES} tmpfs "$0" && exec "$@"'


class Feed:
    def __init__(self, process):
        self.process = process

    def send(self, type, **fields):
        self.process.stdin.write(json.dumps({"type": type, "session": "s", **fields}) + "\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def open(self, title, **fields):
        args = {"title": title, "kind": "issue", "next": "Look into it"}
        return self.send("action", name="longhorizon_open", args=args, id=title, **fields)

    def sees(self, path):
        """That path in the feed's own mount namespace."""
        return Path(f"/proc/{self.process.pid}/root{path}")

    def remount(self, disk, mode):
        user = ["--user", "--preserve-credentials"] if os.geteuid() else []
        enter = ["nsenter", "--target", str(self.process.pid), "--mount", *user]
        subprocess.run([*enter, "mount", "-o", f"remount,bind,{mode}", disk], check=True)


@contextmanager
def feeding(workspace, wrapper=()):
    command = [*wrapper, sys.executable, "-m", "batonpass", "feed", "--workspace", workspace]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, encoding="utf-8", **pipes) as process:
        yield Feed(process)
        assert "Traceback" not in process.communicate()[1]


@pytest.fixture
def disk(tmp_path):
    """Where a small disk is mounted, for the feed alone."""
    if sys.platform != "linux" or subprocess.run([*UNSHARE, "sh", "-c", MOUNT, tmp_path, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    return tmp_path


def on_small_disk(disk):
    return feeding(disk, [*UNSHARE, "sh", "-c", MOUNT, disk])


def fill(folder, but_bytes=0):
    room = os.statvfs(folder)
    assert room.f_blocks * room.f_frsize <= DISK_BYTES, "this is not the small disk"
    with open(folder / "filler", "ab") as filler:
        filler.write(b"x" * max(room.f_bavail * room.f_frsize - but_bytes, 0))


def titles(workspace):
    return [item["title"] for item in json.loads((workspace / LEDGER).read_text())["items"]]


def test_a_disk_that_fills_at_any_point_of_an_event_loses_nothing(disk, monkeypatch):
    monkeypatch.setenv("BATONPASS_HOME", str(disk / "home"))
    with on_small_disk(disk) as feed:
        assert feed.open("first")["verdict"] == "allow"
        inside, opened, outcomes = feed.sees(disk), ["first"], set()
        for room in range(0, 120_000, 8192):
            fill(inside, room)
            reply = feed.open(title := f"with {room} bytes left")
            assert titles(inside) in (opened, [*opened, title])
            if "error" in reply:
                assert "disk is full" in reply["error"] and titles(inside) == opened
            else:
                assert title in titles(inside) or "disk is full" in reply["to_user"] or "No space" in reply["to_user"]
            outcomes.add("refused" if "error" in reply else "postponed" if reply["to_user"] else "done")
            (inside / "filler").unlink()
            count = feed.send("action", name="longhorizon_status")["result"]["total"]
            assert count == len(opened) + ("error" not in reply)
            assert feed.open(title)["verdict"] == "allow"
            feed.send("session_start")
            opened.append(title)
            assert titles(inside) == opened
        assert outcomes == {"refused", "postponed", "done"}


@pytest.mark.parametrize(("fault", "cause"), [("full", "No space left"), ("read-only", "Read-only file system")])
def test_a_workspace_that_cannot_be_written_loses_nothing_and_the_user_is_told(disk, fault, cause):
    with on_small_disk(disk) as feed:
        feed.open("before")
        inside = feed.sees(disk)
        fill(inside) if fault == "full" else feed.remount(disk, "ro")
        during = feed.open("during")
        assert during["verdict"] == "allow" and cause in during["to_user"] and LEDGER in during["to_user"]
        assert feed.open("during") == during
        saved = feed.send("action", name="progress_write", args=PROGRESS)
        assert cause in saved["to_user"] and PROGRESS["hypothesis"] in saved["to_user"]
        assert titles(inside) == ["before"] and not list(inside.rglob(".batonpass-tmp-*"))
        (inside / "filler").unlink() if fault == "full" else feed.remount(disk, "rw")
        feed.open("after")
        assert titles(inside) == ["before", "during", "after"]


@pytest.fixture
def store():
    return Path(os.environ["BATONPASS_HOME"], "store.sqlite3")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not delete a store that is open")
def test_a_deleted_store_is_reported_once_and_the_files_bring_the_ledger_back(tmp_path, store):
    with feeding(tmp_path) as feed:
        feed.open("before")
        store.unlink()
        assert "deleted or replaced" in feed.open("after")["error"]
        assert feed.open("after")["verdict"] == "allow"
    assert titles(tmp_path) == ["before", "after"]


def test_after_a_deleted_store_a_marathon_resumes_from_its_archive(make_world, store):
    world = make_world(git=False, store=store)
    world.agent().marathon().batch(1)
    world.engine.close()
    store.unlink()
    world.restart()
    agent = world.agent()
    assert agent.user("resume the marathon").states["marathon"] == "resuming"
    assert "B2" in agent.user("yes").to_agent


def test_after_a_deleted_store_a_batons_prompt_starts_nothing_and_the_line_resumes_by_hand(make_world, store):
    world = make_world(git=False, store=store)
    world.agent().baton()
    (launch,) = world.launches(after_minutes=6)
    world.engine.close()
    store.unlink()
    world.restart()
    assert world.agent().user(launch["prompt"]).states["boot"] == "halted"
    assert world.agent().user("resume line importer").states["boot"] == "verifying"


def test_a_damaged_store_is_named_and_left_as_it_is(tmp_path, store):
    with Engine(tmp_path) as engine:
        engine.session("s").user("Hello")
    store.write_bytes(damaged := store.read_bytes()[:4096].ljust(store.stat().st_size, b"\xa5"))
    command = [sys.executable, "-m", "batonpass", "feed", "--workspace", tmp_path]
    done = subprocess.run(command, input='{"type": "tick"}', capture_output=True, text=True)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert f"{store} is damaged" in json.loads(done.stdout)["error"] and store.read_bytes() == damaged


def test_a_damaged_row_fails_only_the_session_that_it_belongs_to(tmp_path, store):
    with Engine(tmp_path) as engine:
        engine.session("unlucky").user("Hello")
    store.write_bytes(store.read_bytes().replace(b'{"id":"unlucky"', b'{"id"?"unlucky"'))
    with Engine(tmp_path) as engine:
        with pytest.raises(StoreError, match="damaged: a stored Session"):
            engine.session("unlucky").user("Hello")
        assert engine.session("lucky").user("Hello").allowed


def test_a_store_that_another_process_has_locked_refuses_and_then_takes_the_same_event(tmp_path, store):
    hold = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('BEGIN IMMEDIATE'); input('held\\n')"
    item = {"title": "Review", "kind": "issue", "next": "Ask"}
    with closing(SqliteStore(store, timeout_s=0.1)) as impatient:
        session = Engine(tmp_path, store=impatient).session("s")
        with subprocess.Popen(
            [sys.executable, "-c", hold, store], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as holder:
            holder.stdout.readline()
            with pytest.raises(StoreError, match="stayed locked by another writer"):
                session.act("longhorizon_open", item, id="e1")
            holder.kill()
        assert not (tmp_path / LEDGER).exists()
        assert session.act("longhorizon_open", item, id="e1").allowed
    assert titles(tmp_path) == ["Review"]


@pytest.mark.parametrize("folder", ["project0", "elsewhere"])
def test_a_symlink_that_cannot_be_read_is_taken_as_it_stands(world, tmp_path, monkeypatch, folder):
    def refuse(path):
        raise PermissionError(13, "Permission denied", path)

    (tmp_path / folder).mkdir(exist_ok=True)
    (link := tmp_path / folder / "link").symlink_to("/")
    monkeypatch.setattr(os, "readlink", refuse)
    assert world.agent().shell(f"ls {link}/notes").allowed
