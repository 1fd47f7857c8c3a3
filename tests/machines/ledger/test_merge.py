"""An outside save, merged with the rows. An item is written `title/next@updatedAt`; its title's initial is its id."""

import re

import pytest

from batonpass.formats.ledger import Item
from batonpass.machines.ledger.merge import VERSIONS_KEPT, merge
from batonpass.machines.ledger.state import ItemRecord, ItemState, Version


def item(written):
    title, step, updated = re.split("[/@]", written)
    return Item(title[0].lower(), title, "task", 0, int(updated), step)


def entry(position, *versions):
    """Here the revision of each version is its time."""
    return ItemRecord(
        ItemState.OPEN, tuple(Version(each, each.updated_at_ms) for each in map(item, versions)), position
    )


A, B = entry(1, "a/x@1", "a/y@2", "a/z@3"), entry(2, "b/x@4")


def merged(saved, revision, exact=False, entries=(A, B)):
    outcome = merge(entries, [*map(item, saved.split())], revision, exact=exact)
    after = {each.item.id: each for each in entries} | outcome.changes
    items = [each.item for each in sorted(after.values(), key=lambda each: each.position) if each.versions]
    return " ".join(f"{i.title}/{i.next}@{i.updated_at_ms}" for i in items), outcome.revision, outcome.complete


@pytest.mark.parametrize(
    ("saved", "revision", "exact", "outcome"),
    [
        pytest.param("b/x@4 a/z@3", 4, False, ("b/x@4 a/z@3", 4, True), id="reordered"),
        pytest.param("a/z@3", 4, False, ("a/z@3", 4, True), id="deleted"),
        pytest.param("a/z@3", 3, False, ("a/z@3 b/x@4", 3, False), id="never had the newest"),
        pytest.param("A/z@3", 4, False, ("A/z@3 b/x@4", 3, False), id="edited, perhaps before the newest"),
        pytest.param("A/z@3", 4, True, ("A/z@3", 4, True), id="edited, surely after the newest"),
        pytest.param("A/w@1 b/x@4", 4, False, ("A/z@3 b/x@4", 4, False), id="both changed a field"),
        pytest.param("c/x@9", 4, False, ("a/z@3 b/x@4 c/x@9", 0, False), id="another ledger"),
        pytest.param("a/w@9 b/x@4", 4, False, ("a/w@9 b/x@4", 4, True), id="a tool's edit"),
        pytest.param("a/w@9", 3, False, ("a/w@9 b/x@4", 1, False), id="a tool's edit of the version filed last"),
        pytest.param("A/w@9", 2, False, ("A/z@3 b/x@4", 1, False), id="a tool's edit that a write overtook"),
        pytest.param("A/w@9", 0, False, ("A/z@3 b/x@4", 0, False), id="a tool's edit of an item never filed"),
        pytest.param("a/w@0 b/x@4", 4, False, ("a/w@0 b/x@4", 4, True), id="a tool with a slow clock"),
    ],
)
def test_merge(saved, revision, exact, outcome):
    assert merged(saved, revision, exact) == outcome


@pytest.mark.parametrize(("saved", "kept"), [("a/old@1", "a/x@9"), ("a/new@20", "a/new@20")])
def test_a_copy_older_than_every_kept_version_changes_nothing(saved, kept):
    busy = entry(1, *(f"a/x@{time}" for time in range(2, 2 + VERSIONS_KEPT)))
    assert merged(saved, 9, entries=[busy])[0] == kept


def test_an_edit_replaces_the_latest_version_and_is_no_write_of_ours():
    changes = merge([A, B], [item("A/z@3"), B.item, item("c/x@9")], 4, exact=False).changes
    assert changes == {
        "a": entry(1, "a/x@1", "a/y@2", "A/z@3"),
        "c": ItemRecord(ItemState.OPEN, (Version(item("c/x@9")),), 3),
    }
