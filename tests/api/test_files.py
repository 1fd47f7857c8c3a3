import os
import stat
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from batonpass.engine.workspace import ABSENT, NOTHING
from batonpass.runtime import files
from batonpass.runtime.files import replace_file
from batonpass.runtime.workspaces.disk import DiskWorkspace


def mode_of(status):
    return stat.S_IMODE(status.st_mode)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such modes")
def test_a_file_keeps_its_mode_and_its_draft_is_no_more_open(tmp_path, monkeypatch):
    settings, drafts = tmp_path / "settings.json", []
    settings.write_text("old")
    settings.chmod(0o640)
    monkeypatch.setattr(os, "fsync", lambda descriptor: drafts.append(mode_of(os.fstat(descriptor))))
    replace_file(settings, b"a key")
    assert (settings.read_bytes(), mode_of(settings.stat()), drafts) == (b"a key", 0o640, [0o600])


def test_a_write_that_fails_leaves_no_draft(tmp_path):
    (tmp_path / "folder/inside").mkdir(parents=True)
    with pytest.raises(OSError, match="folder"):
        replace_file(tmp_path / "folder", b"text")
    assert [path.name for path in tmp_path.iterdir()] == ["folder"]


def refuse_as_windows(monkeypatch, is_refused):
    def replace(draft, path):
        if is_refused():
            error = PermissionError(13, "Access is denied")
            error.winerror = 5
            raise error
        os.replace(draft, path)

    monkeypatch.setattr(Path, "replace", replace)


def test_a_file_is_replaced_once_its_reader_has_closed_it(tmp_path, monkeypatch):
    (path := tmp_path / "ledger.json").write_text("old")
    with path.open() as reader:
        if sys.platform != "win32":
            refuse_as_windows(monkeypatch, lambda: not reader.closed)
        monkeypatch.setattr(files, "time", SimpleNamespace(monotonic=lambda: 0, sleep=lambda _: reader.close()))
        replace_file(path, b"new")
        assert reader.closed and path.read_text() == "new"


def test_a_file_that_stays_open_is_left_as_it_was(tmp_path, monkeypatch):
    (path := tmp_path / "ledger.json").write_text("old")
    path.chmod(0o444)
    if sys.platform != "win32":
        refuse_as_windows(monkeypatch, lambda: True)
    monkeypatch.setattr(files, "time", SimpleNamespace(monotonic=count().__next__, sleep=lambda _: None))
    with path.open(), pytest.raises(PermissionError):
        replace_file(path, b"new")
    assert (path.read_text(), mode_of(path.stat()), list(tmp_path.iterdir())) == ("old", 0o444, [path])


def test_a_read_only_file_is_replaced_and_removed(tmp_path, monkeypatch):
    (path := tmp_path / "frozen.txt").write_text("old")
    path.chmod(0o444)
    if sys.platform != "win32":
        refuse_as_windows(monkeypatch, lambda: not path.stat().st_mode & stat.S_IWRITE)
    replace_file(path, b"new")
    assert (path.read_text(), mode_of(path.stat())) == ("new", 0o444)
    files.remove_file(path)
    assert not path.exists()


def test_a_name_that_windows_refuses_is_absent_and_not_unreadable(tmp_path, monkeypatch):
    def refuse(path, **_):
        error = OSError(22, "Invalid name")
        error.winerror = 123
        raise error

    workspace = DiskWorkspace(tmp_path.as_posix())
    with monkeypatch.context() as patch:
        for name in ("stat", "lstat") if sys.platform != "win32" else ():
            patch.setattr(os, name, refuse)
        found = workspace.digest("*.sql"), workspace.look(["*.sql"]).entries
    assert found == (ABSENT, {"*.sql": NOTHING})
