"""The virtual workspace answers as a git worktree does."""

import pytest

from batonpass.harness.virtual import VirtualWorkspace
from batonpass.runtime.workspaces.disk import DiskWorkspace
from support.world import FILES


def test_it_answers_like_a_real_one(world):
    real, virtual = DiskWorkspace(str(world.root)), VirtualWorkspace(FILES)
    starts = real.baseline().head, virtual.baseline().head
    world.put("src/deep/new.py", "new\n")
    virtual.put("src/deep/new.py", "new\n")
    world.commit()
    virtual.commit()
    for each in (real, virtual):
        each.write("src/app.py", b"changed\n")
        each.write(".marathon-x.json", b"{}")
        each.remove("docs/notes.md")

    def answers(workspace, start):
        patterns = [(".", ".marathon-*.json"), ("src", "**"), ("src", "*.py"), (".", "src/*/*.py"), ("nowhere", "*")]
        return (
            [workspace.digest(path) for path in ("src", "src/app.py", "docs/notes.md", f"{workspace.root}/README.md")],
            [workspace.glob(*pattern) for pattern in patterns],
            {path: bool(digest) for path, digest in workspace.changes(start, {}).items()},
            workspace.committed(dict.fromkeys(("src/app.py", "src/deep/new.py"), ("", start))),
            {path: entry.content for path, entry in workspace.look(["absent"], ["src"], related=True).entries.items()},
            (workspace.read("src/app.py", 3), workspace.read("absent", 3)),
        )

    assert answers(virtual, starts[1]) == answers(real, starts[0])


def test_a_copy_is_independent():
    first = VirtualWorkspace(FILES)
    second = first.copy()
    second.put("README.md", None)
    second.unwritable.add("src")
    second.commit()
    assert first.text("README.md") == "hello\n" and first.baseline() != second.baseline()
    first.write("src/app.py", b"")
    for path in ("src/app.py", "../outside"):
        with pytest.raises(PermissionError):
            second.write(path, b"")
