"""Publishing a document to a real folder."""

import os

import pytest

from batonpass.engine import documents
from batonpass.engine.codec import Record
from batonpass.engine.documents import Contents, Displaced, Document, Found, Publish, Unwritten, document_key
from batonpass.engine.text import md5
from batonpass.runtime.effects import LiveContext
from batonpass.runtime.workspaces.disk import DiskWorkspace
from batonpass.stores.memory import MemoryStore
from support.parts import SCOPE


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


@pytest.fixture
def site(root):
    return LiveContext(DiskWorkspace(str(root)), MemoryStore(), SCOPE, root.parent / "locks")


def publish(site, text, path="a.md", read_back=""):
    site.keep({document_key(path): Record(Document(text))})
    return Publish(path, read_back).run(site)


def files(root):
    return {file.relative_to(root).as_posix(): file.read_text() for file in root.rglob("*") if file.is_file()}


def test_a_document_is_written_replaced_and_removed(site, root):
    assert publish(site, "one", "新 folder/a.md") is None
    assert publish(site, "two", "新 folder/a.md") is None
    assert files(root) == {"新 folder/a.md": "two"}
    assert publish(site, None, "新 folder/a.md") is None
    assert Publish("never stored").run(site) is None
    assert files(root) == {}


def test_running_again_leaves_the_file_alone(site):
    publish(site, "one")
    stamp = site.workspace.stamp("a.md")
    assert (Publish("a.md").run(site), site.workspace.stamp("a.md")) == (None, stamp)


@pytest.mark.parametrize("text", ["two", None])
def test_an_edit_that_nobody_read_is_kept_as_a_copy(site, root, text):
    publish(site, "one")
    (root / "a.md").write_text("mine")
    copy = f"a.md.{md5(b'mine')[:8]}.edited"
    assert publish(site, text, read_back=md5(b"an earlier edit")) == Displaced("a.md", copy)
    assert files(root) == {copy: "mine"} | ({"a.md": text} if text else {})


def test_an_edit_that_was_read_back_and_an_old_revision_are_simply_replaced(site, root):
    publish(site, "one")
    (root / "a.md").write_text("mine")
    assert publish(site, "two", read_back=md5(b"mine")) is None
    (root / "a.md").write_text("one")
    assert publish(site, "three") is None
    assert files(root) == {"a.md": "three"}


def test_a_kind_of_document_may_refuse_to_displace_an_edit(site, root):
    class Polite(Publish):
        def make_way(self, site, outside):
            return False, Unwritten(self.path, outside.decode())

    (root / "a.md").write_text("mine")
    assert Polite("a.md").run(site) == Unwritten("a.md", "mine")
    assert files(root) == {"a.md": "mine"}


@pytest.mark.parametrize(
    ("size", "outcome", "left"),
    [
        (4, Displaced("a.md", f"a.md.{md5(b'xxxx')[:8]}.edited"), "new"),
        (5, Unwritten("a.md", "a file too large to keep a copy of is in the way"), "xxxxx"),
    ],
)
def test_a_file_too_large_to_copy_is_left(site, root, monkeypatch, size, outcome, left):
    monkeypatch.setattr(documents, "MAX_DOCUMENT_BYTES", 4)
    (root / "a.md").write_text("x" * size)
    assert publish(site, "new") == outcome
    assert files(root)["a.md"] == left


def test_a_replaced_file_keeps_its_mode(site, root):
    publish(site, "one")
    (root / "a.md").chmod(0o640)
    publish(site, "two")
    assert (root / "a.md").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("../out.md", "outside the workspace"),
        ("link/out.md", "outside the workspace"),
        ("folder", "not a regular file"),
        ("file/a.md", "File exists"),
        ("a\0.md", "NUL"),
    ],
)
def test_a_document_that_cannot_go_there_is_reported(site, root, path, cause):
    (root / "link").symlink_to(root.parent)
    (root / "folder").mkdir()
    (root / "file").touch()
    outcome = publish(site, "text", path)
    assert outcome.path == path and cause in outcome.error and "Errno" not in outcome.error
    assert not (root.parent / "out.md").exists()


def test_a_lock_folder_that_cannot_be_made_is_named(site, root):
    (root.parent / "locks").touch()
    assert "set BATONPASS_HOME" in publish(site, "text").error


def test_reading_tells_our_content_from_an_edit(site, root):
    assert Contents("a.md").fetch(site) == Found()
    publish(site, "one\n")
    assert Contents("a.md").fetch(site) == Found(md5(b"one\n"), "one\n", ours=True)
    (root / "a.md").write_bytes(b"one\r\n")
    assert Contents("a.md").fetch(site) == Found(md5(b"one\r\n"), "one\n", ours=False)


def test_what_cannot_be_read_gives_its_cause(site, root):
    os.mkfifo(root / "pipe")
    (root / "huge").write_bytes(b"x" * (documents.MAX_DOCUMENT_BYTES + 1))
    assert Contents("pipe").fetch(site) == Found(error="pipe: it is not a regular file")
    huge = Contents("huge").fetch(site)
    assert huge.digest and huge.error == "huge: larger than the limit of 16 MiB for a document"


def test_a_revision_and_an_authorship_that_an_earlier_version_stored_still_count(site, root):
    (root / "a.md").write_text("one")
    site.keep(
        {"document/a.md": Record(text='{"text":"two"}'), f"site/authored/a.md/{md5(b'one')}": Record(text="true")}
    )
    assert (Publish("a.md").run(site), files(root)) == (None, {"a.md": "two"})
