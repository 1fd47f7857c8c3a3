"""What the stores share: how text is kept, and the errors that all can meet."""

from collections.abc import Sequence

from batonpass.engine.codec import Record
from batonpass.engine.errors import StoreError
from batonpass.engine.store import Entry

PAGE_ENTRIES = 500
PAST_ANY_TEXT = b"\xff"  # No UTF-8 holds this byte, so `prefix + PAST_ANY_TEXT` ends the range of a prefix.

# A format's version is the number of migrations applied. Each is a list of statements; a released one never changes.
Migrations = Sequence[Sequence[str]]
StoredEntry = tuple[float, bytes, bytes | None, bytes, int]


def pack(text: str) -> bytes:
    """Text as bytes that sort by code point. A database's own text type would refuse NUL or a lone surrogate."""
    return text.encode("utf-8", "surrogatepass")


def unpack(data: bytes) -> str:
    try:
        return str(data, "utf-8", "surrogatepass")
    except (UnicodeDecodeError, TypeError) as error:
        raise StoreError("The store is damaged: a value is not text. Run `batonpass store restore`.") from error


def unpack_record(data: bytes) -> Record:
    return Record(text=unpack(data))


def pack_entry(entry: Entry) -> StoredEntry:
    return entry.at, pack(entry.session), pack(entry.event_id) or None, pack(entry.body.text), entry.seq


def unpack_entry(stored: StoredEntry) -> Entry:
    at, session, event_id, body, seq = stored
    return Entry(at, unpack(session), unpack(event_id or b""), unpack_record(body), seq)


def repeated_event() -> StoreError:
    return StoreError("The journal already has an entry with this event id in this session.")


def newer_format(name: str, found: int, known: int) -> StoreError:
    return StoreError(
        f"The store {name} has format {found}, which is newer than this batonpass knows ({known}). Upgrade batonpass."
    )
