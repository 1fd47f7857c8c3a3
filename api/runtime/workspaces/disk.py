"""A workspace that is a folder."""

import glob
import os
import posixpath
import stat
import time
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from batonpass.analysis.paths import is_outside
from batonpass.analysis.secrets import mask_secrets
from batonpass.engine.values import evolve
from batonpass.engine.workspace import ABSENT, FOLDER, UNREADABLE, Baseline, PathEntry, Sight, folders_above
from batonpass.runtime.files import remove_file, replace_file, sync_files
from batonpass.runtime.workspaces import entries, git, listing
from batonpass.runtime.workspaces.git import Git


def real_path(absolute: str) -> str:
    """Follows symlinks. A path through one that cannot be read, such as another user's in /proc, stays as it is."""
    try:
        return os.path.realpath(absolute)
    except (OSError, ValueError, RecursionError):
        return absolute


def _as_on_disk(path: str, root: str) -> str:
    """The names below the root as the disk spells them, so that one file has one name in the records."""
    if _folded(path[: len(root) + 1]) != _folded(root + "/"):
        return path
    spelled = root
    for name in path[len(root) + 1 :].split("/"):
        with suppress(OSError):
            if name not in (names := os.listdir(spelled)):
                name = {_folded(each): each for each in names}.get(_folded(name), name)
        spelled += f"/{name}"
    return spelled


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _holds_a_secret(data: bytes) -> bool:
    text = data.decode(errors="replace")
    return mask_secrets(text) != text


def _stamp(full: str) -> str:
    try:
        if not os.access(full, os.F_OK):  # Every event asks for files that are seldom there, and raising is slow.
            return ABSENT
        found = os.stat(full)
    except (OSError, ValueError):
        return ABSENT
    return f"{found.st_ino}-{found.st_size}-{found.st_mtime_ns}-{found.st_ctime_ns}"


_joined = lru_cache(maxsize=64)(os.path.join)


class DiskWorkspace:
    on_disk = True

    def __init__(self, root: str, document_folders: tuple[str, ...] = ()) -> None:
        self.root = root
        self._writable = [Path(os.path.realpath(os.path.expanduser(folder))) for folder in (root, *document_folders)]
        self._git = Git(root)

    def resolve(self, absolute: str) -> str:
        if absolute == self.root or "\0" in absolute:  # No file has such a name, and Python refuses to look.
            return absolute
        if os.name == "nt":  # It gives each name as it is on disk. A path without a drive is on the workspace's.
            return real_path(os.path.join(self.root, absolute))
        if self._ignores_case:
            return _as_on_disk(real_path(absolute), self.root)
        if not absolute.startswith(self.root + "/") or "/.." in absolute:
            return real_path(absolute)
        # The root is resolved already, so only the names below it need a look.
        path = self.root
        for name in absolute[len(path) + 1 :].split("/"):
            path = f"{path}/{name}"
            if os.path.islink(path):
                return real_path(absolute)
        return absolute

    def digest(self, path: str) -> str:
        full = self._full(path)
        try:
            found = os.stat(full)
            if stat.S_ISDIR(found.st_mode):
                return FOLDER
            return entries.digest_of(full, found) if stat.S_ISREG(found.st_mode) else UNREADABLE
        except (OSError, ValueError) as error:
            return ABSENT if entries.means_absent(error) else UNREADABLE

    def stamp(self, path: str) -> str:
        return _stamp(_joined(self.root, path) if path[:1] != "~" else self._full(path))

    def read(self, path: str, most_bytes: int) -> bytes | None:
        full = self._full(path)
        if not os.path.exists(full):
            return None
        if not os.path.isfile(full):
            raise OSError("it is not a regular file")
        with suppress(FileNotFoundError), open(full, "rb") as file:
            return file.read(min(most_bytes, os.fstat(file.fileno()).st_size + 65_536))
        return None

    def glob(self, folder: str, pattern: str) -> list[str]:
        if "\0" in folder + pattern:
            return []
        found = glob.glob(pattern, root_dir=self._full(folder), recursive=True, include_hidden=True)
        return sorted(Path(folder, path).as_posix() for path in found)

    def has_match(self, pattern: str) -> bool:
        return bool(self.glob(".", pattern))

    def write(self, path: str, data: bytes) -> None:
        target = self._inside(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        self.exclude(())
        replace_file(target, data, locked=True, private=not target.exists() and _holds_a_secret(data))

    def remove(self, path: str) -> None:
        remove_file(self._inside(path))

    def look(self, paths: Iterable[str], patterns: Iterable[str] = (), *, related: bool = False) -> Sight:
        sight = entries.Look(self.root, self._ignores_case).at(paths, patterns, related=related)
        if not related:
            return sight
        folders = (path for path, entry in sight.entries.items() if entry.content == FOLDER and not is_outside(path))
        heads = {path: Git(self._full(path)).head() for path in folders if self._has_git(path)}
        staged = {path: entry for path, (_, entry) in self._git.staged().items() if path in sight.entries}
        return evolve(sight, heads=heads, staged=staged)

    def place(self, path: str, entry: PathEntry, source: bytes | str | None = None) -> None:
        entries.place(self._itself(path), entry, self._itself(source) if isinstance(source, str) else source)

    def move(self, path: str, to: str) -> None:
        target = self._itself(to)
        if not target.parent.is_dir():
            self.exclude(())
            for folder in reversed(list(folders_above(to))):
                # A file that its folder hid from other users stays hidden.
                self._inside(folder).mkdir(0o700 if "/" in folder else 0o777, exist_ok=True)
        entries.move(self._itself(path), target)

    def sync(self, paths: Iterable[str]) -> None:
        sync_files(map(self._full, paths))

    def baseline(self) -> Baseline:
        return self._git.baseline()

    def changes(self, commit: str, known: Mapping[str, str]) -> dict[str, str] | None:
        if not commit:
            listed = self._git.files()
            # An outer repository may ignore the whole workspace.
            unknown = listed is None or (not listed and self._git.top != self.root)
            paths = listing.walk(self.root) if unknown else listed or ()
            return listing.versions(self.root, ((path, ABSENT) for path in paths), known, "sha1")
        blobs = self._since(commit)
        algorithm = "sha256" if len(commit) == 64 else "sha1"
        return None if blobs is None else listing.versions(self.root, blobs.items(), known, algorithm)

    def committed(self, paths: Mapping[str, tuple[str, str]]) -> set[str]:
        repositories: dict[str, dict[str, str]] = {}
        for path, (repository, commit) in paths.items():
            now = self._nested_repository(path)
            repositories.setdefault(now, {})[path] = commit if now == repository else ""
        found: set[str] = set()
        for folder, since in repositories.items():
            changed = Git(self._full(folder)).changed_since(set(since.values()))
            start = len(folder) + 1 if folder else 0
            found.update(path for path, commit in since.items() if changed is None or path[start:] in changed[commit])
        return found

    def committed_text(self, path: str, commit: str) -> str | None:
        return self._git.text(path, commit)

    def line_changes(self, commit: str, paths: Iterable[str]) -> dict[str, tuple[int, int] | None] | None:
        return self._git.line_changes(commit, paths)

    def restage(self, earlier: Mapping[str, str]) -> None:
        self._git.restage(earlier)

    def tracked(self, path: str) -> list[str]:
        folder = self._nested_repository(path)
        inside = f"{folder}/" if folder else ""
        found = Git(self._full(folder)).matching(path.removeprefix(inside), "--cached", "--recurse-submodules")
        return [inside + name for name in found or ()]

    def older(self, path: str, than: float, *, ignored: bool) -> Iterator[str]:
        listed = None if ignored or is_outside(path) else self._git.matching(path, "--others", "--exclude-standard")
        for name in self._files_at(path) if listed is None else listed:
            with suppress(OSError):
                if os.lstat(self._full(name)).st_ctime <= than:
                    yield name

    def time(self) -> float:
        return time.time()

    def repository(self) -> str:
        top = self._git.top
        return top and f"{top} {_stamp(f'{top}/.git/config')}"

    def exclude(self, paths: Iterable[str]) -> None:
        git.exclude(self.root, paths)

    def include(self, path: str) -> None:
        git.include(self.root, path)

    @cached_property
    def _ignores_case(self) -> bool:
        return self.ignores_case()

    def ignores_case(self) -> bool:
        """Whether the file system finds a name in the other case too. Nothing is written to find out."""
        for folder in (self.root, os.path.dirname(self.root)):
            with suppress(OSError), os.scandir(folder) as items:
                for name in (entry.name for entry in items if entry.name.isascii()):
                    if (other := name.swapcase()) != name:
                        return os.path.lexists(f"{folder}/{other}") and other not in os.listdir(folder)
        return False

    def _files_at(self, path: str) -> Iterator[str]:
        for found in dict.fromkeys((path, *glob.iglob(path, root_dir=self.root, recursive=True, include_hidden=True))):
            if os.path.islink(self._full(found)) or not os.path.isdir(self._full(found)):
                yield found
                continue
            for folder, _, names in os.walk(self._full(found)):
                yield from (Path(folder, name).as_posix().removeprefix(f"{self.root}/") for name in names)

    def _since(self, commit: str) -> dict[str, str] | None:
        uncommitted, committed = self._git.uncommitted(), self._git.committed(commit)
        return None if uncommitted is None or committed is None else uncommitted | committed

    def _nested_repository(self, path: str) -> str:
        """The folder of the nearest one above that path; empty if there is none inside the workspace."""
        return next(filter(self._has_git, folders_above(path)), "")

    def _has_git(self, folder: str) -> bool:
        return os.path.lexists(self._full(f"{folder}/.git"))

    def _itself(self, path: str) -> Path:
        """The entry at a path, even if it is a link."""
        return self._inside(posixpath.dirname(path) or ".") / posixpath.basename(path)

    def _full(self, path: str) -> str:
        return os.path.join(self.root, os.path.expanduser(path) if path.startswith("~/") else path)

    def _inside(self, path: str) -> Path:
        if "\0" in path:
            raise OSError("its name holds a NUL character")
        target = Path(os.path.realpath(self._full(path)))
        if not any(target.is_relative_to(folder) for folder in self._writable):
            raise PermissionError(f"it leads outside the workspace, to {target}")
        return target
