"""Tells from git's own files whether HEAD or the index may have changed, which is far cheaper than starting git."""

import os

_BRANCH = b"ref: refs/heads/"
_CHECKSUM_BYTES = 32


def head_and_index(top: str) -> object:
    """A value that changes with HEAD's commit, the index and the repository's settings. None if it cannot be told."""
    try:
        own = common = f"{top}/.git"
        if not os.path.isdir(own):  # A worktree or a submodule.
            own = os.path.join(top, os.fsdecode(_line(own).removeprefix(b"gitdir: ")))
            common = os.path.join(own, os.fsdecode(_line(f"{own}/commondir")))
        head = commit = _line(f"{own}/HEAD")
        if head.startswith(_BRANCH):
            commit = _line(f"{common}/{os.fsdecode(head.removeprefix(b'ref: '))}")
        # A branch may name another, and with a reftable HEAD names none.
        if not head or commit.startswith(b"ref:") or head == _BRANCH + b".invalid":
            return None
        return top, head, commit, _ending(f"{own}/index"), _stamp(f"{common}/packed-refs"), _stamp(f"{common}/config")
    except (OSError, ValueError):
        return None


def _line(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(4096).strip()
    except FileNotFoundError:
        return b""


def _stamp(path: str) -> tuple[int, ...]:
    """git replaces these files by renaming, so the inode changes even where times are coarse."""
    try:
        found = os.stat(path)
    except FileNotFoundError:
        return ()
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _ending(path: str) -> object:
    """An index ends with the checksum of its content."""
    if not (stamp := _stamp(path)):
        return None
    with open(path, "rb", buffering=0) as file:
        file.seek(-_CHECKSUM_BYTES, os.SEEK_END)
        return stamp, file.read()
