"""A workspace that is a folder."""

import glob
import hashlib
import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from batonpass.engine.workspace import ABSENT, FOLDER, UNREADABLE, Baseline
from batonpass.machines.paths import is_cache, is_outside
from batonpass.runtime import excludes
from batonpass.runtime.files import replace_file
from batonpass.runtime.git import Git

MAX_HASHED_BYTES = 64 * 1024 * 1024  # A larger file is known by its size and time.
SURVEY_SECONDS = 20
_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"  # What a first commit is compared with.
_NOT_SURVEYED = {".git", ".hg", ".svn", ".batonpass", "node_modules", ".venv", ".tox"}


def real_path(absolute: str) -> str:
    """Follows symlinks. A path through one that cannot be read, such as another user's in /proc, stays as it is."""
    try:
        return os.path.realpath(absolute)
    except (OSError, ValueError, RecursionError):
        return absolute


class DiskWorkspace:
    on_disk = True

    def __init__(self, root: str, document_folders: tuple[str, ...] = ()) -> None:
        self.root = root
        self._writable = [Path(os.path.realpath(os.path.expanduser(folder))) for folder in (root, *document_folders)]
        self._git = Git(root)

    def resolve(self, absolute: str) -> str:
        if absolute == self.root or "\0" in absolute:  # No file has such a name, and Python refuses to look.
            return absolute
        if os.name == "nt" or not absolute.startswith(self.root + "/") or "/.." in absolute:
            return real_path(absolute)
        # The root is resolved already, so only the names below it need a look.
        path = self.root
        for name in absolute[len(path) + 1 :].split("/"):
            path = f"{path}/{name}"
            if os.path.islink(path):
                return real_path(absolute)
        return absolute

    def digest(self, path: str) -> str:
        return self._hash(path, None)

    def stamp(self, path: str) -> str:
        try:
            found = os.stat(self._full(path))
        except (OSError, ValueError):
            return ABSENT
        return f"{found.st_ino}-{found.st_size}-{found.st_mtime_ns}-{found.st_ctime_ns}"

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

    def write(self, path: str, data: bytes) -> None:
        target = self._inside(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        self.exclude(())
        replace_file(target, data, locked=True)

    def remove(self, path: str) -> None:
        self._inside(path).unlink(missing_ok=True)

    def baseline(self) -> Baseline:
        return self._git.baseline()

    def changes(self, commit: str) -> dict[str, str] | None:
        deadline = time.monotonic() + SURVEY_SECONDS
        suspects = self._since(commit) if commit else dict.fromkeys(self._git.files() or self._walk(deadline), "")
        if suspects is None:
            return None
        changed = {}
        for path, blob in suspects.items():
            if time.monotonic() > deadline:
                return None
            now = self._hash(path, "sha256" if len(commit) == 64 else "sha1")
            if now != (blob if blob.strip("0") else ABSENT) and not is_cache(path):
                changed[path] = now
        return changed

    def committed(self, since: str) -> list[str] | None:
        paths = self._git.committed(since or _EMPTY_TREE)
        return None if paths is None else list(paths)

    def tracked(self, path: str) -> list[str]:
        return self._git.matching(path, "--cached", "--recurse-submodules") or []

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
        return top and f"{top} {self.stamp(f'{top}/.git/config')}"

    def exclude(self, paths: Iterable[str]) -> None:
        excludes.exclude(self.root, paths)

    def include(self, path: str) -> None:
        excludes.include(self.root, path)

    def ignores_case(self) -> bool:
        """Whether the file system finds a name in the other case too. Nothing is written to find out."""
        for folder in (self.root, os.path.dirname(self.root)):
            with suppress(OSError), os.scandir(folder) as entries:
                for name in (entry.name for entry in entries if entry.name.isascii()):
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

    def _walk(self, deadline: float) -> list[str]:
        paths = []
        for folder, folders, files in os.walk(self.root):
            folders[:] = [name for name in folders if name not in _NOT_SURVEYED and time.monotonic() < deadline]
            paths += [Path(folder, name).relative_to(self.root).as_posix() for name in files]
        return [path.encode(errors="replace").decode() for path in paths]

    def _hash(self, path: str, as_blob: str | None) -> str:
        """The md5, or with `as_blob` the id that git would give the file."""
        full = self._full(path)
        try:
            found = os.stat(full)
            if stat.S_ISDIR(found.st_mode):
                return FOLDER
            if not stat.S_ISREG(found.st_mode):
                return UNREADABLE
            with open(full, "rb") as file:
                if found.st_size > MAX_HASHED_BYTES:
                    return f"{found.st_size}-{found.st_mtime_ns}"
                header = b"blob %d\0" % found.st_size if as_blob else b""
                return hashlib.new(as_blob or "md5", header + file.read(), usedforsecurity=False).hexdigest()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return ABSENT
        except OSError:
            return UNREADABLE

    def _full(self, path: str) -> str:
        return os.path.join(self.root, os.path.expanduser(path) if path.startswith("~/") else path)

    def _inside(self, path: str) -> Path:
        if "\0" in path:
            raise OSError("its name holds a NUL character")
        target = Path(os.path.realpath(self._full(path)))
        if not any(target.is_relative_to(folder) for folder in self._writable):
            raise PermissionError(f"it leads outside the workspace, to {target}")
        return target
