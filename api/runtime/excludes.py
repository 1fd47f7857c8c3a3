"""Keeps files out of `git add -A` through the repository's own exclude file, which is never committed."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from batonpass.runtime.files import DRAFT_PREFIX, replace_file
from batonpass.runtime.git import Git

_ENGINE_FILES = (".marathon-*.json", ".batonpass/", f"{DRAFT_PREFIX}*", f"*.{'[0-9a-f]' * 8}.edited")


def exclude(root: str, paths: Iterable[str] = ()) -> None:
    """These paths of the workspace, and the engine's own files. A repository that cannot be written is left alone."""
    git = Git(root)
    if folder := git.common_folder():
        file, wanted = Path(folder, "info/exclude"), [*map(str.encode, _ENGINE_FILES), *_patterns(git.top, root, paths)]
        with suppress(OSError):
            known = file.read_bytes().splitlines() if file.exists() else []
            if new := [pattern for pattern in wanted if pattern not in known]:
                file.parent.mkdir(exist_ok=True)
                with file.open("ab") as stream:
                    stream.write(b"\n" + b"\n".join(new) + b"\n")


def include(root: str, path: str) -> None:
    git = Git(root)
    if folder := git.common_folder():
        file, ours = Path(folder, "info/exclude"), _patterns(git.top, root, [path])
        with suppress(OSError):
            known = file.read_bytes().splitlines(keepends=True)
            if (kept := [line for line in known if line.rstrip(b"\n") not in ours]) != known:
                replace_file(file, b"".join(kept))


def _patterns(top: str, root: str, paths: Iterable[str]) -> list[bytes]:
    """The last character is escaped too, which tells our line from one that the user wrote for the same file."""
    names = (posixpath.relpath(posixpath.join(root, path), top) for path in paths)
    inside = (name for name in names if not name.startswith("../"))
    return [("/" + re.sub(r"[\\*?\[ ]|.$", r"\\\g<0>", name)).encode(errors="replace") for name in inside]
