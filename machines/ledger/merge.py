"""Merges a file that was saved from outside with the records.

The file may have been edited from an old copy, and nothing in its format says which. So each item is compared with the
version that it was copied from, which its `updatedAt` gives away, and only what the editor changed is taken.
"""

from collections.abc import Mapping, Sequence
from itertools import count

from attrs import fields

from batonpass.engine.values import evolve, frozen
from batonpass.formats.ledger import Item
from batonpass.machines.ledger.state import ItemRecord, Version, state_of

VERSIONS_KEPT = 8


@frozen
class Merge:
    changes: Mapping[str, ItemRecord]  # By id. A blank entry is one that was removed.
    revision: int  # The file has the writes up to this one.
    complete: bool  # It lacks nothing that the records have.


def merge(entries: Sequence[ItemRecord], items: Sequence[Item], revision: int, *, exact: bool) -> Merge:
    """`revision` is the latest that the file can have been copied from; with `exact`, the very one."""
    ours = {entry.item.id: entry for entry in entries}
    proven = revision if exact else min(revision, _proven_revision(ours, items, revision))
    changes: dict[str, ItemRecord] = {}
    complete, position = True, 0
    new_positions = count(max((entry.position for entry in entries), default=0) + 1)
    for theirs in items:
        entry = ours.pop(theirs.id, None)
        merged = _merge_entry(entry, theirs, revision) if entry else ItemRecord(state_of(theirs), (Version(theirs),))
        position = merged.position if merged.position > position else next(new_positions)
        if merged is not entry or position != merged.position:
            changes[theirs.id] = evolve(merged, position=position)
        complete &= merged.item == theirs
    for item_id, lacking in ours.items():
        if lacking.revision <= proven:
            changes[item_id] = ItemRecord()
        else:
            complete = False
    return Merge(changes, proven, complete)


def _proven_revision(ours: Mapping[str, ItemRecord], items: Sequence[Item], latest: int) -> int:
    """A file that only lacks items has had them deleted. One that also differs may be older than what it lacks."""
    if all(item.id in ours and ours[item.id].item == item for item in items):
        return latest
    copied = (_copied(ours[item.id], item) or ours[item.id].versions[0] for item in items if item.id in ours)
    return max((version.revision for version in copied), default=0)


def _copied(entry: ItemRecord, theirs: Item) -> Version | None:
    return next((v for v in reversed(entry.versions) if v.item.updated_at_ms == theirs.updated_at_ms), None)


def _base(entry: ItemRecord, theirs: Item, revision: int) -> Item:
    """The version that the editor began with."""
    if copied := _copied(entry, theirs):
        return copied.item
    oldest = entry.versions[0].item
    if len(entry.versions) == VERSIONS_KEPT and theirs.updated_at_ms < oldest.updated_at_ms:
        return theirs
    return next((v.item for v in reversed(entry.versions) if v.revision <= revision), oldest)


def _merge_entry(entry: ItemRecord, theirs: Item, revision: int) -> ItemRecord:
    """Where both sides changed a field, the acknowledged write stands."""
    ours = entry.item
    if ours == theirs:
        return entry
    base = _base(entry, theirs, revision)
    untouched = (field.name for field in fields(Item) if getattr(ours, field.name) == getattr(base, field.name))
    item = evolve(ours, **{name: getattr(theirs, name) for name in untouched})
    return evolve(entry, state=state_of(item), versions=(*entry.versions[:-1], Version(item, entry.revision)))
