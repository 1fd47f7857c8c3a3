"""The ledger's file, as facts and an effect."""

from functools import lru_cache

from batonpass.engine.codec import Record
from batonpass.engine.decoding import MAX_DOCUMENT_BYTES
from batonpass.engine.documents import Publish, read_document
from batonpass.engine.events import Event
from batonpass.engine.facts import Fact
from batonpass.engine.records import Records
from batonpass.engine.text import md5
from batonpass.engine.values import frozen
from batonpass.engine.workspace import EffectContext
from batonpass.formats.ledger import Ledger, render_ledger
from batonpass.machines.ledger.index import all_entries, book_of
from batonpass.machines.ledger.state import FILE, NO_REVISION, File, Seen, seen_key

_NO_FILE = File()


def file_of(records: Records) -> File:
    return records.get(FILE, File) or _NO_FILE


@frozen
class LedgerStamp(Fact[str]):
    """One `stat`: all that an event pays while the file stays as it is."""

    answer = str
    path: str

    def fetch(self, context: EffectContext) -> str:
        return context.workspace.stamp(self.path)


stamp_of = lru_cache(maxsize=64)(LedgerStamp)  # The same object is found among the facts without a comparison.


@frozen
class Reading:
    stamp: str
    # What the store knew of the file just before. Other processes may move on before this reading is used.
    revision: int
    read_backs: int
    digest: str = ""  # Empty if there is no file.
    error: str = ""
    seen: Seen | None = None
    text: str | None = None  # Left out if the records already have all that it says.


@frozen
class LedgerContents(Fact[Reading]):
    answer = Reading
    path: str

    def fetch(self, context: EffectContext) -> Reading:
        before = context.read(file_of)
        stamp = context.workspace.stamp(self.path)  # Taken first, so that an edit during the read is noticed later.
        found = read_document(context, self.path)
        seen = context.read(lambda records: records.get(seen_key(self.path, found.digest), Seen))
        revision = before.revision if before.path == self.path else NO_REVISION
        text = None if seen and seen.read_backs == before.read_backs else found.text
        return Reading(stamp, revision, before.read_backs, found.digest, found.error, seen, text)


class LedgerOutcome(Event):
    __slots__ = ()


@frozen
class LedgerFiled(LedgerOutcome):
    """The file has been brought up to date."""


@frozen
class LedgerObstructed(LedgerOutcome):
    """The file was left alone, since it holds an edit that nobody has read."""


@frozen
class PublishLedger(Publish):
    """Renders the records as they are once the lock is held, so the order in which writers arrive does not matter."""

    def run(self, context: EffectContext) -> Event:
        return super().run(context) or LedgerFiled()

    def render(self, context: EffectContext) -> str:
        entries, book, file = context.read(lambda records: (all_entries(records), book_of(records), file_of(records)))
        text = render_ledger(Ledger(tuple(entry.item for entry in entries), file.extra))
        data = text.encode()
        if len(data) > MAX_DOCUMENT_BYTES:
            raise OSError(f"it would pass the limit of {MAX_DOCUMENT_BYTES >> 20} MiB; delete closed items from it")
        context.keep({seen_key(self.path, md5(data)): Record(Seen(book.revision, file.read_backs))})
        return text

    def make_way(self, context: EffectContext, outside: bytes) -> tuple[bool, Event]:
        return False, LedgerObstructed()
