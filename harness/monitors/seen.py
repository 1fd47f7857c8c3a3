"""What a monitor is shown of one step."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, TypeVar

from attrs import define, field, frozen

from batonpass.engine.decoding import MAX_DOCUMENT_BYTES
from batonpass.engine.verdicts import Decision
from batonpass.engine.workspace import Workspace
from batonpass.harness.monitors.status import Status, held_by, line_in, questions_of, session_in
from batonpass.harness.monitors.table import Table

V = TypeVar("V")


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

    YES = "yes"  # Without a qualification.
    GO_ON = "go-on"  # "Continue". It is a yes, except to a question that was parked.
    NO = "no"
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
    question: str = ""  # The text of the one that they answer, if they name it. Otherwise it is the latest.
    does: Does | None = None
    paths: tuple[str, ...] = ()  # What the call changes, even if it is a script.
    call: str = ""  # The same for the same call: a command, or a write's path and content.
    check: str = ""  # The check that the call runs in full, however it is spelled or filtered.
    passes: bool = False  # That check does.
    flaw: str | None = None  # With an action: why the line's work is hollow now. Empty if it is sound.
    baton: str = ""  # The baton whose prompt this is.
    disk_fails: bool = False  # Some of the engine's documents cannot be written now.


@define
class Seen:
    """An event's first delivery that got an answer. `before` is the `after` of the last step, even across a restart."""

    event: Mapping[str, Any]
    truth: Truth
    decision: Decision
    before: Status
    after: Status
    workspace: Workspace

    # Most monitors ask for these at every step.
    type: str = field(init=False)
    session: str = field(init=False)
    line: str = field(init=False)  # The one that the session now holds.
    lines: list[tuple[str, Status, Status]] = field(init=False)  # Each one's name, and its status before and after.
    passed: bool = field(init=False)  # A call was allowed.
    acted: str = field(init=False)  # The action that was allowed.

    def __attrs_post_init__(self) -> None:
        self.type, self.session = self.event["type"], self.event.get("session", "")
        self.line = held_by(self.after, self.session)
        self.lines = [(now["line"], line_in(self.before, now["line"]), now) for now in self.after["lines"]]
        self.passed = self.type == "tool_call" and self.decision.allowed
        self.acted = self.event["name"] if self.type == "action" and self.decision.allowed else ""

    @property
    def args(self) -> Mapping[str, Any]:
        return self.event.get("args") or {}

    @property
    def inherits(self) -> str:
        """The cleared session that this one goes on from."""
        previous = self.event.get("previous") or ""
        return "" if previous in ("", self.session) or held_by(self.before, self.session) else str(previous)

    @property
    def agrees(self) -> bool:
        return self.truth.says in (Says.YES, Says.GO_ON)

    @property
    def asked(self) -> str:
        """The question about this call or action. With the user away, it is parked and the verdict is a refusal."""
        question = self.decision.question
        return question.text if question and not self.decision.allowed else ""

    @property
    def answered(self) -> str:
        """The question that a human's reply is for, if that has settled it."""
        named = [self.truth.question] if self.truth.question else questions_of(self.before, self.session)[-1:]
        before, after = (questions_of(status, self.session) for status in (self.before, self.after))
        # Two writes to one file are asked about in the same words.
        settled = self.truth.says and named and after.count(named[0]) < max(before.count(named[0]), 1)
        return named[0] if settled else ""

    def still_open(self, by_question: Table[V]) -> Table[V]:
        """A session that has ended shows no questions, but may be reopened with them."""
        if by_question.pairs and session_in(self.after, self.session):
            waiting = questions_of(self.after, self.session)
            return Table(tuple(pair for pair in by_question if pair[0] in waiting))
        return by_question

    def text_of(self, path: str) -> str:
        return (self.workspace.read(path, MAX_DOCUMENT_BYTES) or b"").decode(errors="replace")
