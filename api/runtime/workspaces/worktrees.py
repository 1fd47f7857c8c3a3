"""The worktrees of a git repository, from git's own files. Every call may need them, so git is not started."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def worktrees_of(root: str) -> list[str]:
    """The main checkout's folder and then the others, `root` among them. Empty if there is only one."""
    try:
        common = _common_folder(root)
        linked = list(_linked(folder)) if os.access(folder := f"{common}/worktrees", os.F_OK) else []
    except (OSError, ValueError):
        return []
    # A bare repository stands in the place of the main checkout.
    return [_real(common.removesuffix("/.git")), *linked] if linked else []


def main_checkout(root: str) -> str:
    """`root` itself, unless it is a linked worktree."""
    with suppress(OSError, ValueError):
        if root and (common := _common_folder(root)).endswith("/.git"):
            return common.removesuffix("/.git")
    return root


def _common_folder(root: str) -> str:
    if not os.path.isfile(f"{root}/.git"):
        return f"{root}/.git"
    return _named_in(f"{_named_in(f'{root}/.git')}/commondir")


def _linked(folder: str) -> Iterator[str]:
    for name in sorted(os.listdir(folder)):
        with suppress(OSError, ValueError):
            if os.path.isfile(link := _named_in(f"{folder}/{name}/gitdir")):
                yield link.removesuffix("/.git")


def _named_in(file: str) -> str:
    name = os.fsdecode(Path(file).read_bytes()).removeprefix("gitdir:").strip()
    return _real(os.path.join(os.path.dirname(file), name))


def _real(path: str) -> str:
    return Path(os.path.realpath(path)).as_posix()
