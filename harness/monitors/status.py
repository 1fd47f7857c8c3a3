"""Reads what `Engine.status` reports."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from itertools import product
from typing import Any

Status = Mapping[str, Any]

AT_WORK = ("running", "compacted", "verifying")
OVER = ("idle", "done", "stopped")


def line_in(status: Status, name: str) -> Status:
    return _first(status["lines"], "line", name)


def session_in(status: Status, session: str) -> Status:
    return _first(status["sessions"], "id", session)


def questions_of(status: Status, session: str) -> list[str]:
    """Those that wait or are parked, the latest last."""
    return [question["text"] for question in session_in(status, session).get("questions", ())]


def held_by(status: Status, session: str) -> str:
    return str(_first(status["lines"], "holder", session).get("line", "")) if session else ""


def marathon_of(line: Status) -> str:
    return str(line["states"].get("marathon", "idle")) if line else "idle"


def finished_batches(line: Status) -> int:
    return int(line.get("batches", "0/").partition("/")[0])


def within(domains: Iterable[str], path: str) -> bool:
    return any(_covers(domain, path) for domain in domains)


def overlap(domains: Iterable[str], others: Iterable[str]) -> bool:
    return any(_covers(a, b) or _covers(b, a) for a, b in product(domains, others))


def _covers(domain: str, path: str) -> bool:
    domain = domain.rstrip("/")
    return domain in (".", path) or path.startswith(f"{domain}/") or fnmatchcase(path, domain)


def _first(entries: Iterable[Status], field: str, value: str) -> Status:
    for entry in entries:
        if entry[field] == value:
            return entry
    return {}
