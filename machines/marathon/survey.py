"""Compares the workspace's contents with those at the confirmation, whoever changed them and however."""

from fnmatch import fnmatchcase

from attrs import frozen

from batonpass.engine.facts import Fact
from batonpass.engine.rows import key
from batonpass.engine.text import digest
from batonpass.engine.workspace import Site
from batonpass.machines import authors
from batonpass.machines.facts import GitBaseline
from batonpass.machines.marathon.state import Marathon, State
from batonpass.machines.paths import manifests_of
from batonpass.machines.turn import Turn


@frozen
class Changes(Fact[dict[str, str]]):
    answer = dict[str, str]
    commit: str

    def fetch(self, site: Site) -> dict[str, str] | None:
        return site.workspace.changes(self.commit)


@frozen
class Survey:
    at: float
    commit: str
    files: dict[str, str] | None  # Those that differed from the commit.


def _row(line: str) -> str:
    return key(authors.SURVEYS, line)


def head(turn: Turn) -> str:
    baseline = turn.facts[GitBaseline()]
    return baseline.head if baseline else ""


def taken(turn: Turn) -> Survey | None:
    return turn.rows.get(_row(turn.session.line), Survey)


def take(turn: Turn) -> None:
    commit = head(turn)
    turn.rows.put(_row(turn.session.line), Survey(turn.now, commit, turn.facts[Changes(commit)]))


def discard(marathon: Marathon, turn: Turn) -> None:
    """The marathon is over. Those beside it must still be able to tell its changes from their own."""
    if authors.is_watched(turn):
        authors.sign(turn, (path for path in changed(turn) or () if in_scope(marathon, path, turn)))
    turn.rows.delete(_row(turn.session.line))


def changed(turn: Turn) -> dict[str, str] | None:
    """Each file that differs from the survey, with its digest now. The engine's own documents do not count."""
    survey = taken(turn)
    now = turn.facts[Changes(survey.commit)] if survey and survey.files is not None else None
    if survey is None or survey.files is None or now is None:
        return None
    paths = sorted(path for path in {*survey.files, *now} if survey.files.get(path) != now.get(path))
    return {path: now.get(path, "as committed") for path in paths if not _is_document(path, turn)}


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
    others = [other for _, other in turn.rows.scan("marathon/", Marathon) if _works_beside(other, turn)]
    scopes = (scope for other in others for scope in other.scope)
    theirs = [scope for scope in scopes if not any(turn.place.overlap(scope, ours) for ours in marathon.scope)]
    explained = authors.left_by_others(turn, outside)
    return [path for path in outside if not turn.place.within(theirs, path) and path not in explained]


def _works_beside(other: Marathon, turn: Turn) -> bool:
    return other.confirmed and other.archive.line != turn.session.line and other.state is not State.STOPPED


def _is_document(path: str, turn: Turn) -> bool:
    ours = path.startswith((".batonpass/", ".batonpass-tmp-")) or fnmatchcase(path, ".marathon-*")
    return ours or path == turn.policy.ledger.path or turn.published(path) is not None
