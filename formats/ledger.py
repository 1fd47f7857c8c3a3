"""The ledger file, in the format of dsh-longhorizon."""

import json
from typing import Any

from batonpass.engine.values import frozen
from batonpass.formats.jsonfile import JsonFile, pack, unpack

VERSION = 1
KINDS = ("task", "waiting", "issue")

_OPTIONAL = ("refs", "blockedBy", "closedAt", "closeNote")
_KEYS = frozenset(("id", "title", "kind", "openedAt", "updatedAt", "next", *_OPTIONAL))
_LATEST_MS = 8_640_000_000_000_000  # The end of time in JavaScript.
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


@frozen
class Item:
    id: str
    title: str
    kind: str
    opened_at_ms: int
    updated_at_ms: int
    next: str
    refs: tuple[str, ...] = ()
    blocked_by: str | None = None
    closed_at_ms: int | None = None
    close_note: str | None = None
    extra: str = ""  # Unknown fields, as JSON text.
    omitted: tuple[str, ...] = ()  # Optional keys that the file left out; they stay out while they are empty.


@frozen
class Ledger:
    items: tuple[Item, ...] = ()
    extra: str = ""


def render_ledger(ledger: Ledger) -> str:
    """One item a line: a diff shows what changed, and `json` only uses its fast encoder without indentation."""
    rows = ",\n".join(f"    {_encode(_item_json(item))}" for item in ledger.items)
    members = [f'"version": {VERSION}', f'"items": [\n{rows}\n  ]' if rows else '"items": []']
    members += (f"{_encode(key)}: {_encode(value)}" for key, value in unpack(ledger.extra).items())
    return "{\n  " + ",\n  ".join(members) + "\n}\n"


def _item_json(item: Item) -> dict[str, Any]:
    members = {
        "id": item.id,
        "title": item.title,
        "kind": item.kind,
        "openedAt": item.opened_at_ms,
        "updatedAt": item.updated_at_ms,
        "next": item.next,
        "refs": item.refs,
        "blockedBy": item.blocked_by,
        "closedAt": item.closed_at_ms,
        "closeNote": item.close_note,
    }
    for key in item.omitted:
        if members[key] in (None, ()):
            del members[key]
    return members | unpack(item.extra) if item.extra else members


def parse_ledger(text: str, name: str) -> Ledger:
    """Refuses the whole file for one malformed item, since rewriting it would lose that item."""
    file = JsonFile(text, name)
    version, rows = file.root.get("version", VERSION), file.root.get("items")
    if version != VERSION or version is True:
        raise file.error(f"must be {VERSION}", "version")
    if not isinstance(rows, list):
        raise file.error("must be an array", "items")
    items: dict[str, Item] = {}
    for index, row in enumerate(rows):
        if not isinstance(row, dict):
            raise file.error("must be an object", "items", index)
        if flaw := _flaw(row):
            key, expected = flaw
            raise file.error(f"must be {expected}" if key in row else "is missing", "items", index, key)
        if row["id"] in items:
            raise file.error("is also the id of an earlier item", "items", index, "id")
        items[row["id"]] = _item(row)
    unknown = {key: value for key, value in file.root.items() if key not in ("version", "items")}
    return Ledger(tuple(items.values()), pack(unknown))


def _flaw(row: dict[str, Any]) -> tuple[str, str] | None:
    """The first malformed key, and what it should hold."""
    for key in ("id", "title", "next"):
        if not isinstance(row.get(key), str):
            return key, "a string"
    if not row["id"].strip():
        return "id", "more than spaces"
    if row.get("kind") not in KINDS:
        return "kind", "task, waiting or issue"
    for key in ("openedAt", "updatedAt", "closedAt"):
        if not (_is_time(time := row.get(key)) or (time is None and key in _OPTIONAL)):
            return key, "a whole number of milliseconds since 1970"
    if not isinstance(refs := row.get("refs", []), list) or (refs and not all(isinstance(ref, str) for ref in refs)):
        return "refs", "an array of strings"
    for key in ("blockedBy", "closeNote"):
        if (note := row.get(key)) is not None and not isinstance(note, str):
            return key, "a string or null"
    return None


def _is_time(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= _LATEST_MS and value % 1 == 0


def _item(row: dict[str, Any]) -> Item:
    usual, closed_at = row.keys() == _KEYS, row.get("closedAt")
    return Item(
        id=row["id"],
        title=row["title"],
        kind=row["kind"],
        opened_at_ms=int(row["openedAt"]),
        updated_at_ms=int(row["updatedAt"]),
        next=row["next"],
        refs=tuple(row.get("refs", ())),
        blocked_by=row.get("blockedBy"),
        closed_at_ms=None if closed_at is None else int(closed_at),
        close_note=row.get("closeNote"),
        extra="" if usual else pack({key: value for key, value in row.items() if key not in _KEYS}),
        omitted=() if usual else tuple(key for key in _OPTIONAL if key not in row),
    )
