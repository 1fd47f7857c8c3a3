"""What the ledger keeps: a record per item, one for the counts, and one for what is known of the file."""

from enum import StrEnum

from batonpass.engine.records import key
from batonpass.engine.values import frozen
from batonpass.engine.workspace import ABSENT
from batonpass.formats.ledger import Item
from batonpass.formats.policy import location, setting

BOOK = "ledger/book"
FILE = "ledger/file"
NO_REVISION = -1


@frozen
class LedgerSettings:
    path: str = location(".batonpass/ledger.json", "The ledger's file.", file=True)
    readout_minutes: float = setting(60.0, "An unchanged readout is repeated after this long.", 1, harmless=True)


class Kind(StrEnum):
    TASK = "task"
    WAITING = "waiting"
    ISSUE = "issue"


class ItemState(StrEnum):
    UNKNOWN = "unknown"
    OPEN = "open"
    CLOSED = "closed"


class FileState(StrEnum):
    READABLE = "readable"
    UNREADABLE = "unreadable"


class BookState(StrEnum):
    KEPT = "kept"


@frozen
class Version:
    item: Item
    revision: int = 0  # The book's, at the action that wrote it; 0 if it came from the file.


@frozen
class ItemRecord:
    """An item, with what the file does not say of it."""

    state: ItemState = ItemState.UNKNOWN
    versions: tuple[Version, ...] = ()  # The latest few, to tell an edit from an old copy.
    position: int = 0  # Orders the file.
    owners: tuple[str, ...] = ()

    @property
    def item(self) -> Item:
        return self.versions[-1].item

    @property
    def revision(self) -> int:
        return self.versions[-1].revision

    @property
    def is_open(self) -> bool:
        return self.state is ItemState.OPEN

    @property
    def pushable(self) -> bool:
        return self.is_open and self.item.kind == Kind.TASK


@frozen
class Book:
    """All that a readout needs, so that it reads no item."""

    state: BookState = BookState.KEPT
    task: int = 0
    waiting: int = 0
    issue: int = 0
    oldest_ms: int = 0
    revision: int = 0  # Counts the writes by actions.
    last_position: int = 0

    @property
    def total(self) -> int:
        return self.task + self.waiting + self.issue


@frozen
class File:
    """The file as it was last seen."""

    state: FileState = FileState.READABLE
    path: str = ""
    stamp: str = ABSENT
    digest: str = ""  # Of the last content that was read, and so may be replaced.
    error: str = ""
    revision: int = NO_REVISION  # Writes up to this one have reached it.
    read_backs: int = 0  # Counts the outside edits.
    extra: str = ""  # Its unknown top-level fields.


@frozen
class Seen:
    """What a content of the file stood for, when it was written or read back."""

    revision: int
    read_backs: int


@frozen
class Shown:
    """The last readout that a context was given."""

    at: float
    text: str
    content: tuple[int, ...]


def item_key(item_id: str) -> str:
    return key("ledger/item", item_id)


def seen_key(path: str, digest: str) -> str:
    return key("site/ledger", path, digest)


def state_of(item: Item) -> ItemState:
    return ItemState.OPEN if item.closed_at_ms is None else ItemState.CLOSED
