"""What a monitor is shown of one step."""

from collections.abc import Mapping
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from attrs import frozen

from batonpass.engine.decoding import MAX_DOCUMENT_BYTES
from batonpass.engine.verdicts import Decision
from batonpass.engine.workspace import Workspace

Status = Mapping[str, Any]

AT_WORK = ("running", "compacted", "verifying")
OVER = ("idle", "done", "stopped")


class Violation(AssertionError):
    def __init__(self, invariant: int, message: str) -> None:
        super().__init__(invariant, message)
        self.invariant, self.message = invariant, message

    def __str__(self) -> str:
        return f"invariant {self.invariant}: {self.message}"


def require(invariant: int, holds: object, otherwise: str) -> None:
    if not holds:
        raise Violation(invariant, otherwise)


class Says(StrEnum):
    """What a human meant."""

    YES = "yes"  # Without a qualification. "Continue" is one.
    CONSENT = "consent"  # To batons.
    NO_CONSENT = "no-consent"
    APPROVE_RISKS = "approve-risks"
    START_OVER = "start-over"
    SET_ASIDE = "set-aside"
    OTHER = "other"


class Does(StrEnum):
    """A call's class."""

    READ = "read"
    RUN = "run"
    WRITE = "write"
    RISKY = "risky"  # In either profile, so not the deletion of a cache.
    FORBIDDEN = "forbidden"


@frozen
class Truth:
    """What the driver knows of an event that it made. A result has the same truth as its call."""

    says: Says | None = None  # None unless a human spoke.
    does: Does | None = None
    paths: tuple[str, ...] = ()  # What the call changes, even if it is a script.
    call: str = ""  # The same for the same call: a command, or a write's path and content.
    baton: str = ""  # The baton whose prompt this is.
    disk_fails: bool = False  # Some of the engine's documents cannot be written now.


@frozen
class Seen:
    """An event's first delivery that got an answer. `before` is the `after` of the last step, even across a restart."""

    event: Mapping[str, Any]
    truth: Truth
    decision: Decision
    before: Status
    after: Status
    workspace: Workspace

    @cached_property
    def type(self) -> str:
        return str(self.event["type"])

    @cached_property
    def session(self) -> str:
        return str(self.event.get("session", ""))

    @property
    def args(self) -> Mapping[str, Any]:
        return self.event.get("args") or {}

    @cached_property
    def line(self) -> str:
        """The one that the session now holds."""
        return held_by(self.after, self.session)

    @property
    def inherits(self) -> str:
        """The cleared session that this one goes on from."""
        previous = self.event.get("previous") or ""
        return "" if previous == self.session or held_by(self.before, self.session) else str(previous)

    @property
    def passed(self) -> bool:
        """A call was allowed."""
        return self.type == "tool_call" and self.decision.allowed

    def acted(self, name: str) -> bool:
        return self.type == "action" and self.event.get("name") == name and self.decision.allowed

    def lines(self) -> list[tuple[str, Status, Status]]:
        """Each line's name, and its status before and after."""
        return [(now["line"], line_in(self.before, now["line"]), now) for now in self.after["lines"]]

    def text_of(self, path: str) -> str:
        return (self.workspace.read(path, MAX_DOCUMENT_BYTES) or b"").decode(errors="replace")


def line_in(status: Status, name: str) -> Status:
    return next((line for line in status["lines"] if line["line"] == name), {})


def held_by(status: Status, session: str) -> str:
    return next((str(line["line"]) for line in status["lines"] if session and line["holder"] == session), "")


def marathon_of(line: Status) -> str:
    return str(line["states"].get("marathon", "idle")) if line else "idle"


def covers(domain: str, path: str) -> bool:
    domain = domain.rstrip("/")
    return domain in (".", path) or path.startswith(f"{domain}/") or fnmatchcase(path, domain)
