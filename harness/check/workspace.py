"""A workspace as far as its recordings show it. The real disk is never read."""

import posixpath
import re
from fnmatch import fnmatchcase

from attrs import define, field, frozen

from batonpass.analysis.paths import is_glob, within
from batonpass.analysis.shell.model import Hazard
from batonpass.engine.text import digest, md5
from batonpass.engine.workspace import ABSENT, Unversioned
from batonpass.machines.events import Call


@frozen
class _Written:
    version: str  # Stands in for a digest. Equal versions mean equal contents.
    made: bool  # Its first write was no edit, so it may have created the file.


class RecordedWorkspace(Unversioned):
    def __init__(self, root: str, *, on_disk: bool = True) -> None:
        self.root, self.on_disk = root, on_disk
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
                version = call.edit.new if call.edit and call.edit.whole else digest(earlier.version, call.key)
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


ITEM_ID = re.compile(r"\blh-[0-9a-f]{8}\b")
MD5 = re.compile(r"(?<![0-9A-Za-z])[0-9a-fA-F]{32}(?![0-9A-Za-z])")


@define
class Scheduled:
    """A baton that was handed to a host's scheduler."""

    line: str
    prompt: str
    session: str
    live: bool = True


@define
class RecordedFiles:
    """What the agents of a workspace keep outside the engine: their own documents, ids and scheduled sessions."""

    texts: dict[str, str | None] = field(factory=dict)  # None for a document whose text is unknown.
    packages: dict[str, str] = field(factory=dict)  # The line of each package file.
    tasks: dict[str, dict[str, str]] = field(factory=dict)  # The ids of each PROGRESS file, by its name.
    saved: list[str] = field(factory=list)  # The PROGRESS files that the replay has written.
    items: dict[str, str] = field(factory=dict)  # A ledger item's recorded id, and its id in the replay.
    unnamed_items: list[str] = field(factory=list)  # Those whose recorded id has not been seen.
    scheduled: list[Scheduled] = field(factory=list)
    fingerprints: dict[str, set[str]] = field(factory=dict)  # What the md5 of each line's package may be.

    def with_recorded_ids(self, text: str) -> str:
        return ITEM_ID.sub(lambda ours: next((k for k, v in self.items.items() if v == ours[0]), ours[0]), text)

    def saw_md5(self, line: str, output: str) -> None:
        self.fingerprints.setdefault(line, set()).update(found.lower() for found in MD5.findall(output[:2_000]))
