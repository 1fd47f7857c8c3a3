"""A workspace of which only the recording speaks. Today's disk is never read."""

import posixpath
from fnmatch import fnmatchcase

from attrs import frozen

from batonpass.analysis.paths import is_glob, within
from batonpass.analysis.shell.model import Hazard
from batonpass.engine.text import digest, md5
from batonpass.engine.workspace import ABSENT, Unversioned
from batonpass.machines.events import Call


@frozen
class _Written:
    version: str  # In place of a digest: the same only where the contents surely are.
    made: bool  # Or else replaced whole by its first write: a recording does not tell.


class RecordedWorkspace(Unversioned):
    on_disk = True

    def __init__(self, root: str) -> None:
        self.root = root
        self._documents: dict[str, bytes] = {}
        self._written: dict[str, _Written] = {}

    def saw_succeed(self, call: Call) -> None:
        removed = [path for risk in call.command.risks if risk.hazard is Hazard.DELETE for path in risk.paths]
        if removed:
            for path in [path for path in self._written if within(removed, path)]:
                del self._written[path]
        for path in call.command.writes:
            if path not in removed and not is_glob(path):
                earlier = self._written.get(path) or _Written("", call.tool != "edit")
                version = call.key if call.tool == "write" else digest(earlier.version, call.key)
                self._written[path] = _Written(version, earlier.made)

    def was_made(self, path: str) -> bool:
        return path in self._written and self._written[path].made

    def resolve(self, absolute: str) -> str:
        return absolute

    def digest(self, path: str) -> str | None:
        if path in self._documents:
            return md5(self._documents[path])
        return self._written[path].version if path in self._written else None

    def stamp(self, path: str) -> str:
        return ABSENT  # Nothing changes the engine's documents from outside.

    def read(self, path: str, most_bytes: int) -> bytes | None:
        return self._documents[path][:most_bytes] if path in self._documents else None

    def glob(self, folder: str, pattern: str) -> list[str]:
        return sorted(path for path in self._documents if fnmatchcase(path, posixpath.normpath(f"{folder}/{pattern}")))

    def write(self, path: str, data: bytes) -> None:
        self._documents[path] = data

    def remove(self, path: str) -> None:
        self._documents.pop(path, None)
