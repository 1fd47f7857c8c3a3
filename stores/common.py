"""What the stores share: how text is kept, what a move between stores needs, and the errors that all can meet."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from batonpass.engine.codec import Record
from batonpass.engine.errors import MissingExtra, StoreError, needs
from batonpass.engine.store import ALARMS, Entry, last_due_prefix
from batonpass.engine.values import frozen

PAGE_ENTRIES = 500
PAST_ANY_TEXT = b"\xff"  # No UTF-8 holds this byte, so `prefix + PAST_ANY_TEXT` ends the range of a prefix.

# A format's version is the number of migrations applied. Each is a list of statements; a released one never changes.
Migrations = Sequence[Sequence[str]]
StoredEntry = tuple[float, bytes, bytes | None, bytes, int]


@contextmanager
def needs_postgres() -> Iterator[None]:
    """Around imports of what that extra brings. Like every fault of a store, a missing one is a `StoreError`."""
    try:
        with needs("postgres"):
            yield
    except MissingExtra as error:
        raise StoreError(str(error)) from error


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


def due_keys(now: float) -> tuple[bytes, bytes]:
    """The range that holds the keys of the alarms which are due."""
    return pack(ALARMS), pack(last_due_prefix(now)) + PAST_ANY_TEXT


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


@frozen
class Dump:
    """All of a scope at one moment, records in key order. Each stream can be read once."""

    records: Iterable[tuple[str, Record]]
    entries: Iterable[Entry]
    last_seq: int


@frozen
class Fence:
    """Keeps transactions out of a scope that is being moved, or that has moved away."""

    stage: Literal["leaving", "arriving", "moved"]
    other: str  # The name of the store at the other end.
    move: str  # Tells one attempt from another.

    def refusal(self) -> StoreError:
        if self.stage == "moved":
            return StoreError(
                f"This workspace has moved to {self.other}. Use that store, "
                "or start afresh in this one with `batonpass store forget`."
            )
        return StoreError(
            f"This workspace is being moved {'to' if self.stage == 'leaving' else 'from'} {self.other}. "
            "If that was interrupted, run the same `batonpass store move` again."
        )


def overtaken() -> StoreError:
    return StoreError("Another move of this workspace is under way. Wait for it, then try again.")


def pack_fence(fence: Fence | None) -> bytes | None:
    return None if fence is None else pack(Record(fence).text)


def unpack_fence(data: bytes | None) -> Fence | None:
    return None if data is None else unpack_record(data).load(Fence)
