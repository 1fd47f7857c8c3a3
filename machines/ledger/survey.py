"""The ledger as it stands once its file is taken into account.

Gates judge before anything moves, so they look through a `Survey`; `read_back` then makes the same survey the rows.
"""

from collections.abc import Mapping
from functools import lru_cache

from attrs import field

from batonpass.engine.errors import InputError
from batonpass.engine.records import Records
from batonpass.engine.values import evolve, frozen
from batonpass.formats.ledger import parse_ledger
from batonpass.machines.ledger import index, messages
from batonpass.machines.ledger.disk import (
    LedgerContents,
    LedgerObstructed,
    LedgerOutcome,
    PublishLedger,
    Reading,
    file_of,
    stamp_of,
)
from batonpass.machines.ledger.merge import merge
from batonpass.machines.ledger.state import (
    NO_REVISION,
    File,
    FileState,
    ItemRecord,
    LedgerSettings,
    Seen,
    item_key,
    seen_key,
)
from batonpass.machines.turn import Turn

_parse = lru_cache(maxsize=1)(parse_ledger)  # Several gates ask about one edit.


@frozen
class Survey:
    records: Records
    file: File
    changes: Mapping[str, ItemRecord] = field(factory=dict)
    lacking: bool = False  # The file has to be written again.

    def entry(self, item_id: str) -> ItemRecord:
        return self.changes.get(item_id) or index.entry_of(self.records, item_id)

    def listed(self, *prefixes: str) -> list[ItemRecord]:
        ids = {item_id for prefix in prefixes for item_id in index.ids_under(self.records, prefix)}
        found = [self.entry(item_id) for item_id in ids - self.changes.keys()]
        found += [entry for entry in self.changes.values() if set(prefixes) & set(index.prefixes(entry))]
        return sorted(found, key=lambda entry: entry.position)


def may_have_changed(turn: Turn) -> bool:
    stamp = turn.facts[stamp_of(turn.settings(LedgerSettings).path)]
    return stamp not in (None, file_of(turn.records).stamp) or isinstance(turn.envelope.event, LedgerOutcome)


def survey(turn: Turn) -> Survey:
    records, path, known = turn.records, turn.settings(LedgerSettings).path, file_of(turn.records)
    reading = turn.facts[LedgerContents(path)] if may_have_changed(turn) else None
    if reading is None or reading.read_backs != known.read_backs:
        return Survey(records, known)  # A reading from before the last read-back would undo it.
    try:
        return _take_in(records, path, known, reading)
    except InputError as error:
        return Survey(records, evolve(known, state=FileState.UNREADABLE, stamp=reading.stamp, error=str(error)))


def _take_in(records: Records, path: str, known: File, reading: Reading) -> Survey:
    if reading.error:
        raise InputError(reading.error)
    book, seen = index.book_of(records), reading.seen
    file = evolve(known, state=FileState.READABLE, path=path, stamp=reading.stamp, error="", digest=reading.digest)
    if not reading.digest:
        # `git clean` takes the file too, so its absence closes nothing.
        return Survey(records, evolve(file, revision=NO_REVISION), lacking=book.total > 0 and file.stamp != known.stamp)
    if seen and reading.text is None:
        # Merely behind, it has a writer on the way. Set back or just repaired, it has none.
        orphaned = seen.revision < reading.revision or bool(known.error)
        revision = seen.revision if orphaned else max(seen.revision, known.revision)
        return Survey(records, evolve(file, revision=revision), lacking=orphaned and revision < book.revision)
    ledger = _parse(reading.text or "", path)
    merged = merge(index.all_entries(records), ledger.items, (seen or reading).revision, exact=seen is not None)
    revision = book.revision if merged.complete else merged.revision
    file = evolve(file, revision=revision, read_backs=known.read_backs + 1, extra=ledger.extra)
    return Survey(records, file, merged.changes, lacking=not merged.complete)


# The guards and steps of the file's chart.


def malformed(_: File, __: object, turn: Turn) -> bool:
    return bool(survey(turn).file.error)


def read_back(known: File, event: object, turn: Turn) -> File:
    found, records = survey(turn), turn.records
    file = found.file
    if found.changes:
        index.reindex(records, [(index.entry_of(records, item_id), entry) for item_id, entry in found.changes.items()])
    for item_id, entry in found.changes.items():
        if entry.versions:
            records.put(item_key(item_id), entry)
        else:
            records.delete(item_key(item_id))
    if file.read_backs != known.read_backs:
        records.put(seen_key(file.path, file.digest), Seen(file.revision, file.read_backs))
    if found.lacking or isinstance(event, LedgerObstructed):
        publish(file, turn)
    if found.lacking and file.revision < known.revision and file.path == known.path:
        turn.notify(messages.PUT_BACK.of(path=file.path))
    return file


def tell_the_user(known: File, event: object, turn: Turn) -> File:
    file = read_back(known, event, turn)
    turn.notify(messages.UNREADABLE.of(error=file.error))
    return file


def publish(file: File, turn: Turn) -> None:
    if not file.error:
        turn.perform(PublishLedger(turn.settings(LedgerSettings).path, file.digest))
