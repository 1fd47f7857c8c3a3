"""Files that the engine writes, and that people may edit."""

from urllib.parse import unquote

from batonpass.engine.codec import Record
from batonpass.engine.decoding import MAX_DOCUMENT_BYTES, decode_text
from batonpass.engine.effects import Effect
from batonpass.engine.errors import InputError
from batonpass.engine.events import Event
from batonpass.engine.facts import Fact
from batonpass.engine.records import key
from batonpass.engine.text import md5
from batonpass.engine.values import frozen
from batonpass.engine.workspace import EffectContext, Unreachable


@frozen
class Document:
    """The latest revision, in the store. Without text, the file is to be removed."""

    text: str | None = None


def document_key(path: str) -> str:
    return key("document", path)


def authored_key(path: str, digest: str) -> str:
    """This record exists if the engine ever wrote that content there: such content is not an outside edit."""
    return key("site/authored", path, digest)


def unasked_key(path: str) -> str:
    """This record exists while the document is one that nobody asked for."""
    return key("unasked", path)


def keep_out_of_git(context: EffectContext) -> None:
    """For a repository that may be newer than the documents."""
    written, unasked = context.read(lambda records: (records.keys("site/authored/", 1), records.keys(unasked_key(""))))
    if written:
        context.workspace.exclude([unquote(record_key.removeprefix(unasked_key(""))) for record_key in unasked])


def authored(context: EffectContext, path: str, digest: str) -> bool:
    return bool(context.read(lambda records: records.get(authored_key(path, digest), bool)))


@frozen
class Found:
    digest: str = ""  # Empty if there is no file.
    text: str = ""
    ours: bool = False
    error: str = ""


def read_document(context: EffectContext, path: str) -> Found:
    """A file that is out of reach counts as none. `Publish` looks again before it replaces anything."""
    return Contents(path).fetch(context) or Found()


@frozen
class Contents(Fact[Found]):
    answer = Found
    path: str

    def fetch(self, context: EffectContext) -> Found | None:
        path = self.path
        try:
            data = context.workspace.read(path, MAX_DOCUMENT_BYTES + 1)
        except Unreachable:
            return None
        except OSError as error:
            return Found(error=f"{path}: {error.strerror or error}")
        if data is None:
            return Found()
        digest = md5(data)
        try:
            return Found(digest, decode_text(data, path), authored(context, path, digest))
        except InputError as error:
            return Found(digest, error=str(error))


@frozen
class Unwritten(Event):
    path: str
    error: str


@frozen
class Displaced(Event):
    """An outside edit was in the way, and was kept as `copy`."""

    path: str
    copy: str


@frozen
class Publish(Effect):
    """Bring a file up to its latest revision."""

    path: str
    read_back: str = ""  # The digest of outside content that the decision took into account.

    def run(self, context: EffectContext) -> Event | None:
        try:
            with context.lock(self.path):
                return self._replace(context)
        except OSError as error:
            return Unwritten(self.path, error.strerror or str(error))

    def render(self, context: EffectContext) -> str | None:
        document = context.read(lambda records: records.get(document_key(self.path), Document))
        return document.text if document else None

    def make_way(self, context: EffectContext, outside: bytes) -> tuple[bool, Event]:
        """Deal with an edit that nobody has read; say whether the file may now be replaced."""
        copy = f"{self.path}.{md5(outside)[:8]}.edited"
        context.workspace.write(copy, outside)
        return True, Displaced(self.path, copy)

    def _replace(self, context: EffectContext) -> Event | None:
        text = self.render(context)
        data = None if text is None else text.encode()
        if context.read(lambda records: records.get(unasked_key(self.path), bool)):
            context.workspace.exclude([self.path])
        else:
            context.workspace.include(self.path)
        current = context.workspace.read(self.path, MAX_DOCUMENT_BYTES + 1)
        if current == data:
            return None
        outcome = None
        if current is not None and (seen := md5(current)) != self.read_back and not authored(context, self.path, seen):
            if len(current) > MAX_DOCUMENT_BYTES:
                raise OSError("a file too large to keep a copy of is in the way")
            free, outcome = self.make_way(context, current)
            if not free:
                return outcome
        if data is None:
            context.workspace.remove(self.path)
            return outcome
        if not authored(context, self.path, md5(data)):
            context.keep({authored_key(self.path, md5(data)): Record(True)})
        context.workspace.write(self.path, data)
        return outcome
