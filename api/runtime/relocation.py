"""Takes stored state to another workspace. Records name paths from the workspace's root, so they need no change."""

from contextlib import closing
from typing import NamedTuple

from attrs import evolve

from batonpass.engine.codec import Record
from batonpass.engine.records import Records, key
from batonpass.engine.store import Commit, Scope, Snapshot
from batonpass.machines.records import WORKSPACE_KEY, Line, Session, session_key
from batonpass.runtime.home import default_store
from batonpass.stores import open_store

# A line's other rows are about the files of the old folder, such as their bytes for a rollback.
_PORTABLE = ("line", "marathon")


class _Cargo(NamedTuple):
    rows: dict[str, Record]
    own: set[str]  # Those that replace what the other workspace has.


def carry(old: str, new: str, session: str, *, everything: bool, switch: bool) -> None:
    """A session's rows, or with `everything` all that the new workspace lacks. A second run finishes a broken one."""
    source, target = Scope("", old), Scope("", new)
    with closing(open_store(default_store())) as store:
        cargo = store.transact(source, lambda snapshot: (None, _pack(snapshot, session, everything, switch)))
        store.transact(target, lambda snapshot: (_unpack(snapshot, cargo), None))
        store.transact(source, lambda snapshot: (_clear(snapshot, cargo, session), None))


def _pack(snapshot: Snapshot, name: str, everything: bool, switch: bool) -> _Cargo:
    session, rows = Records(snapshot).get(session_key(name), Session), dict(snapshot.scan(""))
    own: set[str] = set()
    if session:
        owners = {key("", each)[1:] for each in (name, session.task) if each}
        own = {row for row in rows if _owner(row) in owners}
        own |= {key(table, session.line) for table in _PORTABLE} & rows.keys()
    kept = rows.keys() if everything else own | ({WORKSPACE_KEY} & rows.keys() if switch else set())
    return _Cargo({row: rows[row] for row in kept}, own)


def _unpack(snapshot: Snapshot, cargo: _Cargo) -> Commit:
    carried = dict(cargo.rows)
    for row in [row for row in carried if row.startswith("line/")]:
        ours, there = carried[row].load(Line), Records(snapshot).get(row, Line)
        if there and not there.finished and there.holder != ours.holder:  # Other work has that name here.
            carried = {each: record for each, record in carried.items() if _owner(each) != _owner(row)}
            if record := carried.get(session_key(ours.holder)):
                carried[session_key(ours.holder)] = Record(evolve(record.load(Session), line="", lost=ours.name))
    new = {row: record for row, record in carried.items() if row in cargo.own or snapshot.get(row) is None}
    return Commit(new, durable=True)


def _clear(snapshot: Snapshot, cargo: _Cargo, name: str) -> Commit:
    rows = Records(snapshot)
    if (session := rows.get(session_key(name), Session)) and session.line:
        for table in ("lease", "survey"):
            rows.delete(key(table, session.line))
        rows.clear(key("touch", session.line, ""))
    return Commit(rows.changes | dict.fromkeys(cargo.rows.keys() - {WORKSPACE_KEY}))


def _owner(row: str) -> str:
    """The session, task or line that a row's key names first."""
    return row.partition("/")[2].partition("/")[0]
