"""Takes stored state to another workspace. Records name paths from the workspace's root, so they need no change."""

from contextlib import closing
from typing import NamedTuple

from batonpass.engine.codec import Record
from batonpass.engine.records import Records, key
from batonpass.engine.store import Commit, Scope, Snapshot
from batonpass.engine.values import evolve
from batonpass.machines.records import WORKSPACE_KEY, Line, Session, session_key
from batonpass.runtime.home import default_store
from batonpass.stores import open_store

# A line's other records are about the files of the old folder, such as their bytes for a rollback.
_PORTABLE = ("line", "marathon")


class _Moving(NamedTuple):
    records: dict[str, Record]
    own: set[str]  # Those that replace what the other workspace has.


def relocate(old: str, new: str, session: str, *, everything: bool, switch: bool) -> bool:
    """Moves a session's records, or with `everything` all that the new workspace lacks.

    `switch` takes the on/off switch along. A second run finishes one that broke off.
    Returns whether its marathon had written files in the old folder.
    """
    source, target = Scope("", old), Scope("", new)
    with closing(open_store(default_store())) as store:
        moving = store.transact(source, lambda snapshot: (None, _select(snapshot, session, everything, switch)))
        store.transact(target, lambda snapshot: (_add(snapshot, moving), None))
        return store.transact(source, lambda snapshot: (_clear(snapshot, moving, session), _wrote(snapshot, session)))


def _wrote(snapshot: Snapshot, id: str) -> bool:
    session = Records(snapshot).get(session_key(id), Session)
    return bool(session and session.line and dict(snapshot.scan(key("touch", session.line, ""))))


def _select(snapshot: Snapshot, id: str, everything: bool, switch: bool) -> _Moving:
    session, records = Records(snapshot).get(session_key(id), Session), dict(snapshot.scan(""))
    own: set[str] = set()
    if session:
        owners = {key("", each)[1:] for each in (id, session.task) if each}
        own = {name for name in records if _owner(name) in owners}
        own |= {key(table, session.line) for table in _PORTABLE} & records.keys()
    kept = records.keys() if everything else own | ({WORKSPACE_KEY} & records.keys() if switch else set())
    return _Moving({name: records[name] for name in kept}, own)


def _add(snapshot: Snapshot, moving: _Moving) -> Commit:
    added = dict(moving.records)
    for name in [name for name in added if name.startswith("line/")]:
        ours, there = added[name].load(Line), Records(snapshot).get(name, Line)
        if there and not there.finished and there.holder != ours.holder:  # Other work has that name here.
            added = {each: record for each, record in added.items() if _owner(each) != _owner(name)}
            if record := added.get(session_key(ours.holder)):
                added[session_key(ours.holder)] = Record(evolve(record.load(Session), line="", lost=ours.name))
    new = {name: record for name, record in added.items() if name in moving.own or snapshot.get(name) is None}
    return Commit(new, durable=True)


def _clear(snapshot: Snapshot, moving: _Moving, id: str) -> Commit:
    records = Records(snapshot)
    if (session := records.get(session_key(id), Session)) and session.line:
        for table in ("lease", "survey"):
            records.delete(key(table, session.line))
        records.clear(key("touch", session.line, ""))
    return Commit(records.changes | dict.fromkeys(moving.records.keys() - {WORKSPACE_KEY}))


def _owner(name: str) -> str:
    """The session, task or line that a record's key names first."""
    return name.partition("/")[2].partition("/")[0]
