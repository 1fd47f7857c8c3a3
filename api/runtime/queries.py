"""What hosts may ask about a workspace, so that none of them reads the machines' records. Not a public interface."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from batonpass.engine.pipeline import Decided
from batonpass.engine.records import Records, key
from batonpass.engine.store import Alarm, Entry, Scope, Store
from batonpass.engine.text import Text
from batonpass.engine.values import frozen
from batonpass.engine.verdicts import Decision, OpenQuestion
from batonpass.formats.classes import cases_of
from batonpass.formats.wire import Power
from batonpass.formats.workflows import Limits, ToolClass
from batonpass.machines import events
from batonpass.machines.coupling import HandoffState, SupervisionSettings
from batonpass.machines.handoff.state import Handoff, HandoffSettings
from batonpass.machines.records import WORKSPACE_KEY, Line, Session, WorkspaceState, line_key, session_key
from batonpass.machines.session.calls import is_under_way
from batonpass.machines.session.heartbeat import all_are_ticked, starter_of
from batonpass.machines.session.lines import resume_phrase
from batonpass.machines.supervision import state as supervision
from batonpass.machines.supervision.state import Supervision
from batonpass.machines.workflows.matching import names_any
from batonpass.runtime.assembly import Assembly
from batonpass.runtime.history import describe_entry

if TYPE_CHECKING:
    from batonpass.runtime.work import Work

T = TypeVar("T")


@frozen
class SessionInfo:
    id: str
    started: bool  # The engine has had an event of it.
    ended: bool
    halted: bool  # By the user.
    line: str
    lost_line: str  # The one that another session took from it.
    consent: bool | None
    question: str  # The latest that waits for the user's answer.
    questions: tuple[OpenQuestion, ...] = ()  # All that wait, the latest last.


@frozen
class JournalEntry:
    """Only `summary` has its secrets masked."""

    seq: int
    type: str  # As in `Engine.journal`.
    agent: str
    summary: str
    decision: Decision
    call: str = ""  # The id in a call or a result.
    failed: bool = False  # Of a result.
    interrupted: bool = False  # Of a stop.
    text: str | None = None  # The agent's words, in a message or a stop.


@frozen
class OpenSession:
    id: str
    line: str
    states: Mapping[str, str]
    question: str
    last_at: str
    questions: tuple[OpenQuestion, ...] = ()


@frozen
class LineInfo:
    name: str
    holder: str
    states: Mapping[str, str]
    baton: str  # Until its successor arrives.
    finished: bool
    saved: bool  # It has an archive or a package to resume from.


@frozen
class Overview:
    """The parts of `Engine.status` that hosts act on."""

    switch: str
    language: str
    lines: tuple[LineInfo, ...]
    sessions: tuple[OpenSession, ...]  # The most recently active first.

    def session(self, id: str) -> OpenSession | None:
        return next((session for session in self.sessions if session.id == id), None)

    def line_of(self, session: str) -> LineInfo | None:
        return next((line for line in self.lines if line.holder == session), None)


class StoreQueries:
    """The questions that need no engine. They can be asked while the policy or the user's configuration is broken."""

    def __init__(self, store: Store, scope: Scope) -> None:
        self._store, self._scope = store, scope

    def namespace(self) -> str:
        return self._scope.namespace

    def power(self) -> Power:
        return (self._get(WORKSPACE_KEY, WorkspaceState) or WorkspaceState()).power

    def session(self, id: str) -> SessionInfo:
        """Blank for one that the store does not know."""
        found = self._get(session_key(id), Session) or Session(id)
        return SessionInfo(
            id,
            started=bool(found.step),
            ended=found.ended,
            halted=found.told_to_stop,
            line=found.line,
            lost_line=found.lost,
            consent=found.consent,
            question="".join(each.text for each in found.dialogue.unanswered[-1:]),
            questions=tuple(OpenQuestion(each.id, each.text) for each in found.dialogue.unanswered),
        )

    def open_question(self, session: str) -> str:
        found = self.session(session)
        return "" if found.ended else found.question

    def standing(self, session: str) -> list[Text]:
        """The parts of its status line."""
        from batonpass.runtime.standing import standing

        return self._read(lambda records: standing(records, session))

    def due_lines(self, now: float) -> list[str]:
        """Those with something for a tick to do, oldest first."""

        def due(records: Records, limit: int | None) -> list[str]:
            return [alarm.name for _, alarm in records.scan("alarm/", Alarm, limit) if alarm.due <= now]

        lines = self._read(lambda records: due(records, 1) and due(records, None))  # Mostly not even the first is due.
        return list(dict.fromkeys(lines)) if lines and self.power() is not Power.OFF else []

    def has_waiting_baton(self, line: str) -> bool:
        return (self._get(line_key(line), Line) or Line(line)).baton_waits

    def has_claimable_baton(self, line: str) -> bool:
        """Whether a tick could claim the line's baton, rather than announce it or report its claim as expired."""
        handoff = self._get(key("handoff", line), Handoff)
        return handoff is not None and handoff.state is HandoffState.NOTIFIED

    def has_starter(self, line: str, now: float) -> bool:
        own = self._read(lambda records: starter_of(records, line, now))
        return own is not None or all_are_ticked(self._store, self._scope, now)

    def wait_of(self, session: str) -> float:
        """When the session is to be resumed; 0 if it does not wait for that."""
        return (self._get(key(supervision.RECORDS, session), Supervision) or Supervision()).due

    def has_work_to_start(self, client: str) -> bool:
        """A baton waits, or a session of that client waits to be resumed."""

        def waits(records: Records) -> bool:
            sessions = (kept for _, kept in records.scan(key(supervision.RECORDS, ""), Supervision))
            resumes = any(kept.due and kept.client == client and not kept.attended for kept in sessions)
            return resumes or bool(records.keys(key("baton", ""), 1))

        return self.power() is not Power.OFF and self._read(waits)

    def successor(self, line: str, baton: str) -> str:
        """The session that this baton started, for as long as it holds the line."""
        holder = (self._get(line_key(line), Line) or Line(line)).holder
        return holder if (self._get(session_key(holder), Session) or Session(holder)).baton == baton else ""

    def awaits_successor(self, baton: str) -> bool:
        return self._get(key("baton", baton), str) is not None

    def journal(self, session: str | None = None, *, after: int = 0, last: int | None = None) -> Iterator[JournalEntry]:
        """Oldest first."""
        return map(_journal_entry, self._store.journal(self._scope, session=session, after=after, last=last))

    def described(self, *, after: int) -> Iterator[dict[str, Any]]:
        """The entries past that one, as in `Engine.journal`."""
        return map(describe_entry, self._store.journal(self._scope, after=after))

    def _get(self, key: str, kind: type[T]) -> T | None:
        return self._read(lambda records: records.get(key, kind))

    def _read(self, query: Callable[[Records], T]) -> T:
        return self._store.transact(self._scope, lambda snapshot: (None, query(Records(snapshot))))


class Queries(StoreQueries):
    """`Engine.queries`."""

    def __init__(
        self, parts: Assembly, status: Callable[[], dict[str, Any]], language_of: Callable[[str], str]
    ) -> None:
        super().__init__(parts.context.store, parts.context.scope)
        self._parts, self._status = parts, status
        self.language_of = language_of  # A session's.

    def root(self) -> str:
        """The workspace's absolute path."""
        return self._parts.classifier.place.root

    def tool_classes(self) -> dict[str, str]:
        """One whose class depends on its arguments may be risky."""
        tools = self._parts.classifier.tools
        return {name: "risky" if callable(tool.kind) else tool.kind for name, tool in tools.items()}

    def tool_class(self, tool: str) -> str:
        """The strictest that it may have, by the application or the policy."""
        cases = cases_of(self._parts.book.policy.tools, tool)
        given = {self.tool_classes().get(tool), *(case.class_.value for case in cases)}
        return next((kind.value for kind in reversed(ToolClass) if kind.value in given), "")

    def rule_on(self, tool: str) -> str:
        """The first gate or workflow that may refuse this tool by its name, or ask about it."""
        policy = self._parts.book.policy
        limits: list[tuple[str, Limits]] = [(f"gate.{name}", gate) for name, gate in policy.gate.items()]
        limits += [(f"workflow.{name}", at) for name, flow in policy.workflow.items() for at in flow.states.values()]
        patterns = ((rule, pattern) for rule, each in limits for pattern in (*each.deny, *each.ask))
        return next((rule for rule, pattern in patterns if names_any(pattern, [tool])), "")

    def minutes_between_sessions(self) -> float:
        return self._parts.book.policy.of(HandoffSettings).min_delay_minutes

    def silent_seconds(self) -> float:
        return self._parts.book.policy.of(SupervisionSettings).silent_minutes * 60

    def has_call_under_way(self, session: str, now: float) -> bool:
        return self._read(lambda records: is_under_way(records, session, now, self._parts.book.policy))

    def resume_phrase(self, line: str) -> Text:
        return resume_phrase(line)

    def work(self, *, brief: bool = False) -> "Work":
        """What was done on each line, with secrets masked. In `brief`, neither the files nor the journal are read."""
        from batonpass.runtime.work import gather

        return gather(self._parts, brief)

    def overview(self) -> Overview:
        status = self._status()
        lines = tuple(
            LineInfo(
                line["line"],
                line["holder"],
                line["states"],
                baton=line.get("baton", ""),
                finished=not line["resume"],
                saved=bool(line.get("archive") or line.get("package")),
            )
            for line in status["lines"]
        )
        sessions = tuple(
            OpenSession(
                each["id"],
                each["line"],
                each["states"],
                each["question"],
                each["last_at"],
                tuple(OpenQuestion(**one) for one in each["questions"]),
            )
            for each in status["sessions"]
        )
        return Overview(status["switch"], status["user_language"] or status["language"], lines, sessions)


def _journal_entry(entry: Entry) -> JournalEntry:
    decided = entry.body.load(Decided)
    event = decided.envelope.event
    details: dict[str, Any] = {}
    match event:
        case events.Call():
            details = {"call": event.id}
        case events.Result():
            details = {"call": event.call, "failed": not event.ok}
        case events.AgentMessage():
            details = {"text": event.text}
        case events.Stop():
            details = {"interrupted": event.interrupted, "text": event.message.text if event.message else None}
    shown = describe_entry(entry)
    return JournalEntry(entry.seq, shown["type"], shown["agent"] or "", shown["summary"], decided.decision, **details)
