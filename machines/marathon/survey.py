"""Compares the workspace's contents with those at the confirmation, whoever changed them and however."""

from fnmatch import fnmatchcase

from attrs import frozen

from batonpass.analysis.paths import manifests_of
from batonpass.engine.codec import Record
from batonpass.engine.effects import Effect
from batonpass.engine.facts import Fact
from batonpass.engine.records import Records, key
from batonpass.engine.text import digest
from batonpass.engine.workspace import EffectContext
from batonpass.machines.coupling import MarathonState
from batonpass.machines.facts import GitBaseline
from batonpass.machines.marathon.state import Marathon
from batonpass.machines.session import authors
from batonpass.machines.turn import Turn


@frozen
class Changes(Fact[dict[str, str]]):
    answer = dict[str, str]
    commit: str

    def fetch(self, context: EffectContext) -> dict[str, str] | None:
        return context.workspace.changes(self.commit, {})


@frozen
class Survey(authors.Watch):
    commit: str
    files: dict[str, str] | None  # Those that differed from the commit. Without a commit, see `ListFiles`.

    def was_uncommitted(self, path: str) -> bool:
        return self.files is None or path in self.files


@frozen
class ListFiles(Effect):
    """Without a commit every file is listed. That is stored once, and stays out of the journal."""

    line: str

    def run(self, context: EffectContext) -> None:
        wanted = context.read(lambda records: records.get(_key(self.line), Survey) and not _listing(records, self.line))
        if wanted and (files := context.workspace.changes("", {})) is not None:
            context.keep({_listing_key(self.line): Record(Survey(0, "", files))})


@frozen
class Differences(Fact[dict[str, str]]):
    """The files that differ from that line's survey, each with a word for its content now."""

    answer = dict[str, str]
    line: str

    def fetch(self, context: EffectContext) -> dict[str, str] | None:
        survey = context.read(lambda records: _listing(records, self.line))
        if survey is None or (then := survey.files) is None:
            return None
        now = context.workspace.changes(survey.commit, then)
        if now is None:
            return None
        paths = sorted(path for path in then.keys() | now.keys() if then.get(path) != now.get(path))
        return {path: now[path].partition(" ")[0] if path in now else "as committed" for path in paths}


def _key(line: str) -> str:
    return key(authors.SURVEYS, line)


def _listing_key(line: str) -> str:
    return key("site/listing", line)


def _listing(records: Records, line: str) -> Survey | None:
    survey = records.get(_key(line), Survey)
    return records.get(_listing_key(line), Survey) if survey and survey.files is None else survey


def head(turn: Turn) -> str:
    baseline = turn.facts[GitBaseline()]
    return baseline.head if baseline else ""


def taken(turn: Turn) -> Survey | None:
    return turn.records.get(_key(turn.session.line), Survey)


def take(turn: Turn) -> None:
    commit, line = head(turn), turn.session.line
    turn.records.put(_key(line), Survey(turn.now, commit, turn.facts[Changes(commit)] if commit else None))
    if turn.book.on_disk:
        turn.records.delete(_listing_key(line))
        if not commit:
            turn.perform(ListFiles(line))


def discard(marathon: Marathon, turn: Turn) -> None:
    """The marathon is over. Those beside it must still be able to tell its changes from their own."""
    if authors.is_watched(turn):
        authors.sign(turn, (path for path in changed(turn) or () if in_scope(marathon, path, turn)))
    turn.records.delete(_key(turn.session.line))
    turn.records.delete(_listing_key(turn.session.line))


def changed(turn: Turn) -> dict[str, str] | None:
    """Each file that differs from the survey, with its digest now. The engine's own documents do not count."""
    found = turn.facts[Differences(turn.session.line)] if taken(turn) else None
    return None if found is None else {path: now for path, now in found.items() if not is_document(path, turn)}


def in_scope(marathon: Marathon, path: str, turn: Turn) -> bool:
    return any(turn.place.within(marathon.scope, name) for name in (path, *manifests_of(path)))


def scope_digest(marathon: Marathon, turn: Turn) -> str:
    return digest(
        *(f"{path}={now}" for path, now in (changed(turn) or {}).items() if turn.place.within(marathon.scope, path))
    )


def strays(marathon: Marathon, turn: Turn) -> list[str]:
    """What changed outside the scope, and was not seen to be another session's work."""
    outside = [path for path in changed(turn) or () if not in_scope(marathon, path, turn)]
    if not outside:
        return []
    others = [other for _, other in turn.records.scan("marathon/", Marathon) if _works_beside(other, turn)]
    scopes = (scope for other in others for scope in other.scope)
    theirs = [scope for scope in scopes if not any(turn.place.overlap(scope, ours) for ours in marathon.scope)]
    explained = authors.left_by_others(turn, outside)
    return [path for path in outside if not turn.place.within(theirs, path) and path not in explained]


def _works_beside(other: Marathon, turn: Turn) -> bool:
    return other.confirmed and other.archive.line != turn.session.line and other.state is not MarathonState.STOPPED


def is_document(path: str, turn: Turn) -> bool:
    ours = path.startswith((".batonpass/", ".batonpass-tmp-")) or fnmatchcase(path, ".marathon-*")
    return ours or path in turn.book.document_files.values() or turn.published(path) is not None
