"""Finds open items by age, title and owner, so that no look-up reads the whole ledger."""

from collections.abc import Iterable

from batonpass.analysis.intent import fold
from batonpass.engine.records import Records, key
from batonpass.engine.text import digest
from batonpass.engine.values import evolve
from batonpass.machines.ledger.state import BOOK, Book, ItemRecord, item_key

_BY_AGE = "ledger/age/"
_EMPTY = Book()
_NO_ENTRY = ItemRecord()


def book_of(records: Records) -> Book:
    return records.get(BOOK, Book) or _EMPTY


def entry_of(records: Records, item_id: str) -> ItemRecord:
    return records.get(item_key(item_id), ItemRecord) or _NO_ENTRY


def all_entries(records: Records) -> list[ItemRecord]:
    """Closed ones too, in the file's order."""
    return sorted((entry for _, entry in records.scan(item_key(""), ItemRecord)), key=lambda entry: entry.position)


def open_entries(records: Records) -> list[ItemRecord]:
    found = (entry_of(records, item_id) for item_id in ids_under(records, _BY_AGE))
    return sorted(found, key=lambda entry: entry.position)


def by_title(title: str) -> str:
    """Case, width and spacing do not make another title."""
    return key("ledger/title", digest(*fold(title).split()), "")


def by_owner(owner: str) -> str:
    return key("ledger/owner", owner, "")


def ids_under(records: Records, prefix: str) -> list[str]:
    return [item_id for _, item_id in records.scan(prefix, str)]


def prefixes(entry: ItemRecord) -> list[str]:
    """Where an entry is listed."""
    if not entry.is_open:
        return []
    owners = entry.owners if entry.pushable else ()
    return [f"{_BY_AGE}{entry.item.opened_at_ms:016}/", by_title(entry.item.title), *map(by_owner, owners)]


def reindex(records: Records, changes: Iterable[tuple[ItemRecord, ItemRecord]]) -> None:
    """Bring the listings and the book up to date with these entries, each given before and after."""
    book = book_of(records)
    counts = {"task": book.task, "waiting": book.waiting, "issue": book.issue}
    revision, position = book.revision, book.last_position
    for before, after in changes:
        if before.is_open:
            counts[before.item.kind] -= 1
            for prefix in prefixes(before):
                records.delete(prefix + digest(before.item.id))
        if after.is_open:
            counts[after.item.kind] += 1
            for prefix in prefixes(after):
                records.put(prefix + digest(after.item.id), after.item.id)
        if after.versions:
            revision, position = max(revision, after.revision), max(position, after.position)
    oldest = next((int(record_key.split("/")[-2]) for record_key, _ in records.scan(_BY_AGE, str, 1)), 0)
    task, waiting, issue = counts.values()
    counted = evolve(book, task=task, waiting=waiting, issue=issue, oldest_ms=oldest)
    records.put(BOOK, evolve(counted, revision=revision, last_position=position))
