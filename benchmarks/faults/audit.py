"""Compares the store and the files with what the writers were told. Each check yields its faults."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from rig import LEDGER, Json, Rig

from batonpass import InputError
from batonpass.engine.codec import Record
from batonpass.engine.documents import Document, document_key
from batonpass.engine.effects import OUTBOX
from batonpass.engine.pipeline import Decided
from batonpass.formats.archive import parse_archive
from batonpass.formats.ledger import parse_ledger
from batonpass.formats.package import parse_entry, parse_package
from batonpass.runtime.files import DRAFT_PREFIX
from batonpass.runtime.history import replay
from batonpass.stores.memory import MemoryStore
from batonpass.stores.sqlite import SqliteStore


def torn_documents(rig: Rig, whole: set[bytes]) -> Iterator[str]:
    handoffs = [file for file in rig.workspace.glob(".batonpass/handoff/*") if file.suffix == ".md"]
    for file in (*rig.workspace.glob(".marathon-*.json"), *handoffs, rig.workspace / LEDGER):
        try:
            if (data := file.read_bytes()) not in whole:
                parser_of(file)(data.decode(), file.name)
                whole.add(data)
        except FileNotFoundError:
            pass  # A finished marathon's archive is deleted.
        except (InputError, UnicodeDecodeError) as error:
            yield f"torn: {error}"


def parser_of(file: Path) -> Callable[[str, str], object]:
    if file.suffix == ".json":
        return parse_archive if file.name.startswith(".marathon-") else parse_ledger
    return parse_entry if "entry" in file.name else parse_package


def audit(rig: Rig, counts: Json) -> Iterator[str]:
    acks = [ack for file in sorted(rig.acks.glob("*/*.json")) if "event" in (ack := json.loads(file.read_text()))]
    counts["acknowledged events"] = len(acks)
    counts["finished marathons"] = sum(ack["states"]["marathon"] == "done" for ack in named(acks, "marathon_finish"))
    yield from audit_batons(acks, counts)
    yield from audit_ledger(rig, acks, counts)
    with closing(SqliteStore(rig.store_path)) as store:
        yield from audit_journal(rig, store, acks, counts)
        records = dict(store.transact(rig.scope, lambda stored: (None, stored.scan(""))))
    yield from (f"unfinished: {records[name].text}" for name in records if name.startswith(OUTBOX))
    yield from audit_files(rig, records)


def audit_journal(rig: Rig, store: SqliteStore, acks: list[Json], counts: Json) -> Iterator[str]:
    entries = list(store.journal(rig.scope))
    decisions = [entry.body.load(Decided).decision.as_dict() for entry in entries]
    journalled = {entry.event_id: decision for entry, decision in zip(entries, decisions, strict=True)}
    decided_at = {entry.event_id: entry.at for entry in entries}
    earlier = (decided_at.get(ack["event"]["id"], math.inf) < ack["sent_at"] - 1e-5 for ack in acks)
    counts["resent after their commit"] = sum(earlier)
    for ack in acks:
        kept = journalled.get(ack["event"]["id"])
        if kept is None or (kept["verdict"], kept["result"]) != (ack["verdict"], ack["result"]):
            yield f"lost or changed: {ack['event']}"
    again = [json.loads(json.dumps(each.as_dict())) for each in replay(store, rig.scope, MemoryStore())]
    if again != decisions:
        yield "the journal replays differently"


def audit_files(rig: Rig, records: dict[str, Record]) -> Iterator[str]:
    files = {file.relative_to(rig.workspace).as_posix(): file for file in rig.workspace.rglob("*") if file.is_file()}
    yield from (f"left behind: {path}" for path in files if DRAFT_PREFIX in path or path.endswith(".edited"))
    on_disk = {document_key(path): file.read_text(encoding="utf-8") for path, file in files.items()}
    for name in records:
        if name.startswith(document_key("")) and records[name].load(Document).text != on_disk.get(name):
            yield f"the file differs from the store: {name}"


def named(acks: list[Json], action: str) -> list[Json]:
    return [ack for ack in acks if ack["event"].get("name") == action]


def audit_batons(acks: list[Json], counts: Json) -> Iterator[str]:
    arrivals = [ack for ack in acks if ">" in ack["event"]["session"] and ack["event"]["type"] == "user_message"]
    by_line = {
        "batons": Counter(ack["event"]["session"] for ack in acks if "baton" in ack["result"]),
        "launches": Counter(launch["line"] for ack in acks for launch in ack["result"].get("launch", ())),
        "successors": Counter(
            ack["event"]["session"].partition(">")[2] for ack in arrivals if ack["states"]["boot"] == "verifying"
        ),
    }
    for what, lines in by_line.items():
        counts[what] = lines.total()
        yield from (f"{times} {what} on {line}" for line, times in lines.items() if times > 1)
    yield from (f"never launched: {line}" for line in by_line["batons"].keys() - by_line["launches"].keys())
    counts["rival successors halted"] = sum(ack["states"]["boot"] == "halted" for ack in arrivals)


def audit_ledger(rig: Rig, acks: list[Json], counts: Json) -> Iterator[str]:
    opened, closed = named(acks, "longhorizon_open"), named(acks, "longhorizon_close")
    counts["ledger writes"] = len(opened) + len(closed)
    items = json.loads((rig.workspace / LEDGER).read_text(encoding="utf-8"))["items"]
    if sorted(item["id"] for item in items) != sorted(ack["result"]["id"] for ack in opened):
        yield "the ledger's items are not those that were opened"
    if {item["id"] for item in items if item.get("closedAt")} != {ack["event"]["args"]["id"] for ack in closed}:
        yield "the ledger's closed items are not those that were closed"
