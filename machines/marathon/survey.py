"""Compares the workspace's contents with those at the confirmation, whoever changed them and however."""

from fnmatch import fnmatchcase

from batonpass.analysis.paths import is_disposable, is_document_or_data, is_run_output, manifests_of
from batonpass.engine.codec import Record
from batonpass.engine.effects import Effect
from batonpass.engine.facts import Fact
from batonpass.engine.records import Records, key
from batonpass.engine.text import digest
from batonpass.engine.values import frozen
from batonpass.engine.workspace import EffectContext
from batonpass.machines.coupling import MarathonState
from batonpass.machines.facts import GitBaseline
from batonpass.machines.marathon.state import Digests, Marathon
from batonpass.machines.session import authors, leases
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
        wanted = context.read(lambda records: records.get(_key(self.line), Survey) and not listing(records, self.line))
        if wanted and (files := context.workspace.changes("", {})) is not None:
            context.keep({_listing_key(self.line): Record(Survey(0, "", files))})


@frozen
class Differences(Fact[dict[str, str]]):
    """The files that differ from that line's survey, each with a word for its content now."""

    answer = dict[str, str]
    line: str

    def fetch(self, context: EffectContext) -> dict[str, str] | None:
        return differences(context, context.read(lambda records: listing(records, self.line)))


def differences(context: EffectContext, survey: Survey | None) -> dict[str, str] | None:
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


def constrained_key(line: str) -> str:
    return key("site/constrained", line)


def originals_key(line: str) -> str:
    """Under the prefix that exports leave out, since it holds whole files."""
    return key("site/kept", "", line)


def _forget_files(turn: Turn) -> None:
    for record_key in (_listing_key, constrained_key, originals_key):
        turn.records.delete(record_key(turn.session.line))


def listing(records: Records, line: str) -> Survey | None:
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
        _forget_files(turn)
        if not commit:
            turn.perform(ListFiles(line))


def discard(marathon: Marathon, turn: Turn) -> None:
    """The marathon is over. Those beside it must still be able to tell its changes from their own."""
    if authors.is_watched(turn):
        authors.sign(turn, (path for path in changed(turn) or () if in_scope(marathon, path, turn)))
    turn.records.delete(_key(turn.session.line))
    _forget_files(turn)


def changed(turn: Turn) -> dict[str, str] | None:
    """Each file that differs from the survey, with its digest now. The engine's own documents do not count."""
    found = turn.facts[Differences(turn.session.line)] if taken(turn) else None
    return None if found is None else {path: now for path, now in found.items() if not is_document(path, turn)}


def in_scope(marathon: Marathon, path: str, turn: Turn) -> bool:
    return any(turn.place.within(marathon.scope, name) for name in (path, *manifests_of(path)))


def digests(marathon: Marathon, turn: Turn) -> Digests:
    inside = {
        path: now
        for path, now in (changed(turn) or {}).items()
        if turn.place.within(marathon.scope, path) and not is_run_output(path)
    }
    code = (path for path in inside if not (is_document_or_data(path) or is_disposable(path)))
    return Digests(*(digest(*(f"{path}={inside[path]}" for path in paths)) for paths in (inside, code)))


def at_batch_start(marathon: Marathon) -> Digests:
    return marathon.batch_began or Digests(digest(), digest())


def strays(marathon: Marathon, turn: Turn) -> list[str]:
    """What changed outside the scope, and was not seen to be another session's work."""
    return not_by_others(marathon, [path for path in changed(turn) or () if not in_scope(marathon, path, turn)], turn)


def not_by_others(marathon: Marathon, paths: list[str], turn: Turn) -> list[str]:
    """Without the files that another session left as they are, and those that another line has for itself."""
    if not paths:
        return []
    others = [other for _, other in turn.records.scan("marathon/", Marathon) if _works_beside(other, turn)]
    leased = (lease.domains for lease in leases.live_leases(turn) if lease.line != turn.session.line)
    domains = (domain for held in (*(other.scope for other in others), *leased) for domain in held)
    theirs = [domain for domain in domains if not any(turn.place.overlap(domain, ours) for ours in marathon.scope)]
    explained = authors.left_by_others(turn, paths)
    return [path for path in paths if not turn.place.within(theirs, path) and path not in explained]


def _works_beside(other: Marathon, turn: Turn) -> bool:
    return other.confirmed and other.archive.line != turn.session.line and other.state is not MarathonState.STOPPED


def is_document(path: str, turn: Turn) -> bool:
    ours = path.startswith((".batonpass/", ".batonpass-tmp-")) or fnmatchcase(path, ".marathon-*")
    return ours or path in turn.book.document_files.values() or turn.published(path) is not None
