"""Asks git without starting its helpers, and keeps files out of `git add -A` through its own exclude file."""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from batonpass.engine.workspace import Baseline
from batonpass.runtime.files import DRAFT_PREFIX, replace_file
from batonpass.runtime.workspaces.git_state import head_and_index

TIMEOUT_SECONDS = 8  # A hook has 20.
_QUIET = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false")
# Set when we run inside one of git's own hooks; they would point at another repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class Git:
    """Every answer is None where git cannot give one. Paths are relative to the workspace."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._said: tuple[object, dict[tuple[str, ...], str]] = None, {}  # By `_recall`, and in which state.
        self._upwards = [root, *(folder.as_posix() for folder in Path(root).parents)]

    @property
    def top(self) -> str:
        """The root of the worktree around the workspace; empty if there is none."""
        for folder in self._upwards:
            if os.access(f"{folder}/.git", os.F_OK):
                return folder
        return ""

    @property
    def present(self) -> bool:
        return bool(self.top)

    def head(self) -> str:
        return (self._recall("rev-parse", "--verify", "--quiet", "HEAD") or "").strip()

    def baseline(self) -> Baseline:
        head = self.head()
        upstream = head and self._line("rev-parse", "@{upstream}", "--abbrev-ref", "@{upstream}")
        return Baseline(head, "=".join(reversed(upstream.split())))

    def files(self) -> list[str] | None:
        listed = self._ask("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return None if listed is None else [path for path in listed.split("\0") if path]

    def committed(self, since: str) -> dict[str, str] | None:
        """The paths that differ between that commit and HEAD, with the blob that each had then."""
        rows = self._differences("diff-tree", "-r", "--end-of-options", since, "HEAD")
        return None if rows is None else {path: row[2] for path, row in rows.items()}

    def changed_since(self, commits: Collection[str]) -> dict[str, set[str]] | None:
        """For each commit, the paths that differ in HEAD. "" stands for the time before the first one."""
        if not (head := self.head()):
            return {commit: set() for commit in commits}
        changed: dict[str, set[str]] = {commit: set() for commit in commits}
        if "" in commits:
            if (names := self._ask("ls-tree", "-r", "-z", "--name-only", head)) is None:
                return None
            changed[""].update(names.split("\0"))
        if pairs := "".join(f"{commit} {head}\n" for commit in commits if commit not in ("", head)):
            raw = self._ask("diff-tree", "--stdin", "--always", "-r", "-z", "--no-renames", "--relative", given=pairs)
            if raw is None:
                return None
            # Each commit's id is followed by two fields for each path.
            fields, commit = iter(raw.split("\0")), ""
            for field in fields:
                if field.startswith(":"):
                    changed[commit].add(next(fields))
                else:
                    commit = field
        return changed

    def text(self, path: str, commit: str) -> str | None:
        return self._ask("cat-file", "blob", f"{commit}:./{path}")

    def line_changes(self, commit: str, paths: Iterable[str]) -> dict[str, tuple[int, int] | None] | None:
        specs = [f":(literal){path}" for path in paths]
        options = ("--numstat", "-z", "--no-renames", "--relative", "--diff-filter=a", "--end-of-options")
        raw = self._ask("diff-index", *options, commit, "--", *specs)
        if raw is None:
            return None
        rows = (row.split("\t", 2) for row in raw.split("\0") if row)
        return {path: None if added == "-" else (int(added), int(removed)) for added, removed, path in rows}

    def uncommitted(self) -> dict[str, str] | None:
        """The paths that may differ from HEAD, with the blob that each has there."""
        raw = self._ask("status", "--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--", ".")
        if raw is None:
            return None
        prefix = (self._recall("rev-parse", "--show-prefix") or "").strip("\r\n") if raw else ""
        blobs: dict[str, str] = {}
        for entry in filter(None, raw.split("\0")):
            fields = entry.split(" ", {"1": 8, "u": 10}.get(entry[0], 1))
            blobs.setdefault(fields[-1].removeprefix(prefix), fields[6] if entry[0] == "1" else "")
        return blobs

    def staged(self) -> dict[str, tuple[str, str]]:
        """The paths whose entry in the index differs from HEAD's, with the mode and blob of HEAD's and their own."""
        rows = self._differences("diff", "--cached", "--raw", "--no-abbrev") or {}
        return {path: (f"{row[0]} {row[2]}", f"{row[1]} {row[3]}") for path, row in rows.items() if row[4] != "U"}

    def restage(self, earlier: Mapping[str, str]) -> None:
        heads = {path: head for path, (head, _) in self.staged().items()} if earlier else {}
        folder = os.path.relpath(self._root, self.top or self._root).replace(os.sep, "/")
        entries = {posixpath.normpath(f"{folder}/{path}"): entry or heads.get(path) for path, entry in earlier.items()}
        if given := "".join(f"{entry}\t{path}\0" for path, entry in entries.items() if entry):
            self._ask("update-index", "-z", "--index-info", given=given)

    def matching(self, path: str, *which: str) -> list[str] | None:
        """The files of that kind, in the terms of `ls-files`, that a file, folder or glob names."""
        specs = (f":(literal){path}", f":(glob){path}", f":(glob){path}/**")
        listed = self._ask("ls-files", "-z", *which, "--", *specs)
        return None if listed is None else [name for name in listed.split("\0") if name]

    def common_folder(self) -> str:
        """The `.git` folder that all worktrees share; empty if there is none."""
        if (top := self.top) and os.path.isdir(f"{top}/.git"):
            return f"{top}/.git"
        name = self._line("rev-parse", "--git-common-dir")
        return name and os.path.join(self._root, name)

    def _differences(self, command: str, *arguments: str) -> dict[str, list[str]] | None:
        """For each path of a raw diff: its old and new mode, its old and new blob, and its status."""
        raw = self._recall(command, "-z", "--no-renames", "--relative", *arguments)
        if raw is None:
            return None
        fields = raw.split("\0")
        return {path: header[1:].split() for header, path in zip(fields[::2], fields[1::2], strict=False)}

    def _line(self, *arguments: str) -> str:
        return (self._ask(*arguments) or "").strip("\r\n")

    def _recall(self, *arguments: str) -> str | None:
        """For a question that only HEAD and the index decide: git is asked again once either has changed."""
        state = head_and_index(top) if (top := self.top) else None
        then, said = self._said
        if state is not None and state == then and arguments in said:
            return said[arguments]
        answer = self._ask(*arguments)
        if answer is not None and state is not None and state == head_and_index(top):
            self._said = state, (said if state == then else {}) | {arguments: answer}
        return answer

    def _ask(self, *arguments: str, given: str = "") -> str | None:
        if not self.present:
            return None
        import subprocess  # An ordinary session never asks.

        from batonpass.runtime.processes import command_for

        redirected = any(name in os.environ for name in _REDIRECTS)
        environment = {name: os.environ[name] for name in os.environ.keys() - _REDIRECTS} if redirected else None
        try:
            done = subprocess.run(
                command_for([*_QUIET, *arguments]),
                cwd=self._root,
                env=environment,
                input=given.encode(),
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
        return done.stdout.decode(errors="replace") if done.returncode == 0 else None


_ENGINE_FILES = (".marathon-*.json", ".batonpass/", f"{DRAFT_PREFIX}*", f"*.{'[0-9a-f]' * 8}.edited")


def exclude(root: str, paths: Iterable[str] = ()) -> None:
    """These paths of the workspace, and the engine's own files. A repository that cannot be written is left alone."""
    git = Git(root)
    if folder := git.common_folder():
        file = Path(folder, "info/exclude")
        with suppress(OSError):
            if more := exclusions(file.read_bytes() if file.exists() else b"", git.top, root, paths):
                file.parent.mkdir(exist_ok=True)
                with file.open("ab") as stream:
                    stream.write(more)


def include(root: str, path: str) -> None:
    _edit_exclusions(git := Git(root), lambda known: without_exclusion(known, git.top, root, path))


def include_engine_files(root: str) -> None:
    """Unless there are some, which would then show up as new files."""
    git, lines = Git(root), "".join(f"{pattern}\n" for pattern in _ENGINE_FILES).encode()
    if git.matching(".", "--others", "--ignored", *(f"--exclude={pattern}" for pattern in _ENGINE_FILES)) == []:
        _edit_exclusions(git, lambda known: re.sub(rb"(?m)^\n?" + re.escape(lines), b"", known))


def _edit_exclusions(git: Git, edit: Callable[[bytes], bytes]) -> None:
    if folder := git.common_folder():
        file = Path(folder, "info/exclude")
        with suppress(OSError):
            known = file.read_bytes()
            if (kept := edit(known)) != known:
                replace_file(file, kept)


def exclusions(known: bytes, top: str, root: str, paths: Iterable[str]) -> bytes:
    """What an exclude file that holds `known` still lacks."""
    wanted, lines = [*map(str.encode, _ENGINE_FILES), *_patterns(top, root, paths)], known.splitlines()
    new = [pattern for pattern in wanted if pattern not in lines]
    return b"\n" + b"\n".join(new) + b"\n" if new else b""


def without_exclusion(known: bytes, top: str, root: str, path: str) -> bytes:
    """The empty line that came with it goes with the last line of its block."""
    for ours in map(re.escape, _patterns(top, root, [path])):
        known = re.sub(rb"(?m)^\n%s\n(?=\n|\Z)|^%s(\n|\Z)" % (ours, ours), b"", known)
    return known


def _patterns(top: str, root: str, paths: Iterable[str]) -> list[bytes]:
    """The last character is escaped too, which tells our line from one that the user wrote for the same file."""
    names = (posixpath.relpath(posixpath.join(root, path), top) for path in paths)
    inside = (name for name in names if not name.startswith("../"))
    return [("/" + re.sub(r"[\\*?\[ ]|.$", r"\\\g<0>", name)).encode(errors="replace") for name in inside]
