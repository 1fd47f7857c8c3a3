"""Whose work a file's content is, so that a marathon's scope gate can pass over what others did."""

from collections.abc import Iterable

from batonpass.engine.records import Records, key
from batonpass.engine.values import frozen
from batonpass.machines.facts import Digest
from batonpass.machines.records import Written
from batonpass.machines.turn import Turn

SURVEYS = "survey"  # One record for each marathon that has yet to pass its scope gate.
MAX_PATHS = 10_000


@frozen
class Watch:
    """A marathon wants to know who has written what since then."""

    at: float


def expired(records: Records, before: float) -> list[str]:
    needed_from = min([before, *(watch.at for _, watch in records.scan(key(SURVEYS, ""), Watch))])
    return [record_key for record_key, written in records.scan("written/", Written) if written.at < needed_from]


def is_watched(turn: Turn) -> bool:
    """Another line's marathon will ask."""
    return any(record_key != key(SURVEYS, turn.session.line) for record_key in turn.records.keys(key(SURVEYS, ""), 2))


def sign(turn: Turn, paths: Iterable[str]) -> None:
    signed = list(paths)[:MAX_PATHS]
    for path, digest in _digests(turn, signed).items():
        turn.records.put(key("written", path), Written(turn.session.line, turn.now, digest))


def left_by_others(turn: Turn, paths: Iterable[str]) -> set[str]:
    """Those that are still as another session left them."""
    signatures = {path: turn.records.get(key("written", path), Written) for path in paths}
    theirs = {path: found.digest for path, found in signatures.items() if found and found.line != turn.session.line}
    return {path for path, now in _digests(turn, list(theirs)).items() if now == theirs[path]}


def _digests(turn: Turn, paths: list[str]) -> dict[str, str | None]:
    found = turn.facts.each(Digest(path) for path in paths)
    return dict(zip(paths, found, strict=True))
