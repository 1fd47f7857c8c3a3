import os
import stat
import sys

import pytest

from batonpass.runtime.files import replace_file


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
