"""A workspace with no folder: documents stay in the store, and all else is unknown."""

import posixpath
from fnmatch import fnmatchcase
from urllib.parse import unquote

from batonpass.engine.codec import Record
from batonpass.engine.documents import Document, document_key
from batonpass.engine.records import Records, key
from batonpass.engine.store import Commit, Scope, Store
from batonpass.engine.text import md5
from batonpass.engine.workspace import ABSENT, NOMINAL_ROOT, Unversioned


class DisklessWorkspace(Unversioned):
    on_disk = False

    def __init__(self, store: Store, scope: Scope, root: str = NOMINAL_ROOT) -> None:
        self.root = root
        self._store, self._scope = store, scope

    def resolve(self, absolute: str) -> str:
        return absolute

    def digest(self, path: str) -> str | None:
        text = self._text(path)
        return None if text is None else md5(text.encode())

    def stamp(self, path: str) -> str:
        return ABSENT  # Nothing can change a document from outside.

    def read(self, path: str, most_bytes: int) -> bytes | None:
        text = self._text(path)
        return None if text is None else text.encode()[:most_bytes]

    def glob(self, folder: str, pattern: str) -> list[str]:
        prefix = document_key("")
        records = self._store.transact(self._scope, lambda snapshot: (None, Records(snapshot).scan(prefix, Document)))
        paths = (
            unquote(record_key.removeprefix(prefix)) for record_key, document in records if document.text is not None
        )
        return [path for path in paths if fnmatchcase(path, posixpath.normpath(f"{folder}/{pattern}"))]

    def write(self, path: str, data: bytes) -> None:
        self._keep(path, Record(Document(data.decode(errors="replace"))))

    def remove(self, path: str) -> None:
        self._keep(path, None)

    def _keep(self, path: str, record: Record | None) -> None:
        self._store.transact(self._scope, lambda _: (Commit({key("site/file", path): record}), None))

    def _text(self, path: str) -> str | None:
        def find(records: Records) -> Document | None:
            return records.get(document_key(path), Document) or records.get(key("site/file", path), Document)

        document = self._store.transact(self._scope, lambda snapshot: (None, find(Records(snapshot))))
        return document.text if document else None
