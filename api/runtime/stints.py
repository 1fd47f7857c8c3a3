"""What only the journal tells of a line: its sessions, its waits, and the files that its calls wrote."""

from collections.abc import Container, Iterable, Iterator, Mapping
from enum import StrEnum

import attrs
from attrs import define, field

from batonpass.analysis.paths import is_cache, is_glob, is_outside
from batonpass.engine.pipeline import Decided
from batonpass.engine.store import Entry
from batonpass.engine.values import frozen
from batonpass.engine.verdicts import Verdict
from batonpass.formats import wire
from batonpass.machines import events
from batonpass.machines.coupling import MARATHON_OVER, HandoffState, MarathonState
from batonpass.machines.facts import GitBaseline
from batonpass.machines.handoff.actions import WritePackage

SHORTEST_WAIT_SECONDS = 60


class Cause(StrEnum):
    USER = "user"
    NEW_SESSION = "new session"
    USAGE_LIMIT = "usage limit"
    SERVER_ERROR = "server error"
    CRASH = "crash"
    HANG = "hang"


_FAILURES = {
    wire.Cause.USAGE_LIMIT: Cause.USAGE_LIMIT,
    wire.Cause.SERVER_ERROR: Cause.SERVER_ERROR,
    wire.Cause.CRASH: Cause.CRASH,
    wire.Cause.HANG: Cause.HANG,
}


@frozen
class Wait:
    cause: Cause
    began: float
    ended: float


@attrs.frozen(order=True)
class _Moment:
    seq: int
    at: float
    session: str
    stops: bool
    by_user: bool
    failure: Cause | None  # Its client ended, and is to be started again.


@define
class _Stint:
    """One session's time on one piece of work."""

    session: str
    line: str = ""
    by_baton: bool = False
    planned: bool = False  # It is a marathon's.
    over: bool = False
    moments: list[_Moment] = field(factory=list)
    writing: dict[tuple[str, str], tuple[str, ...]] = field(factory=dict)
    written: set[str] = field(factory=set)
    context: int = 0
    tokens: int = 0
    commit: str = ""
    packaged_at: float = 0
    summary: str = ""

    def add(self, entry: Entry, decided: Decided) -> None:
        event, agent, decision = decided.envelope.event, decided.envelope.agent, decided.decision
        match event:
            case events.Usage():
                # A host may report one request with each of its calls.
                self.tokens += event.tokens if agent or event.tokens != self.context else 0
                self.context = self.context if agent else event.tokens
                return
            case events.Call() if event.changes:
                self.writing[agent, event.id] = event.command.writes
            case events.Result() if (paths := self.writing.pop((agent, event.call), ())) and event.ok:
                self.written.update(path for path in paths if not (is_outside(path) or is_cache(path) or is_glob(path)))
            case WritePackage() if decision.allowed:
                self.packaged_at = entry.at
        heads = (seen.answer.head for seen in decided.facts if isinstance(seen.fact, GitBaseline) and seen.answer)
        self.commit = self.commit or next(heads, "")
        for move in decided.moves:
            self.planned |= move.machine == "marathon" and move.source != move.target
            if move.machine == "marathon" and move.target in MARATHON_OVER and move.source not in MARATHON_OVER:
                self.over, self.summary = True, decision.to_user if move.target == MarathonState.DONE else ""
            self.over |= move.machine == "handoff" and move.target == HandoffState.IDLE and move.on == "WorkEnded"
        ends = isinstance(event, events.Stop | events.SessionEnd | events.ClientEnded) and decision.allowed
        stops = ends or decision.verdict is Verdict.ASK
        # The last of these if they reopen it.
        by_user = isinstance(event, events.UserMessage | events.Answer | events.PlanAnswered | events.SessionStart)
        failure = None
        if isinstance(event, events.ClientEnded) and "resume_at" in decision.result:
            failure = _FAILURES.get(event.cause)
        self.moments.append(_Moment(entry.seq, entry.at, self.session, stops, by_user, failure))


@frozen
class Stints:
    """Those of one line, taken together."""

    sessions: tuple[str, ...] = ()
    began: float = 0  # Zero if its first session was pruned.
    last_at: float = 0
    waits: tuple[Wait, ...] = ()
    tokens: int = 0
    written: frozenset[str] = frozenset()
    commit: str = ""  # The earliest HEAD that was seen.
    packaged_at: float = 0
    summary: str = ""  # Of a marathon that the last of them finished.


def read_stints(journal: Iterable[Entry], known: Mapping[str, Container[str]]) -> dict[str, Stints]:
    """`known` has the sessions that are known to have worked on each line. The journal names only some."""
    stints, present = list[_Stint](), dict[str, _Stint]()
    for entry in filter(lambda entry: entry.session, journal):
        decided = entry.body.load(Decided)
        event, stint = decided.envelope.event, present.get(entry.session)
        named = event.line if isinstance(event, WritePackage | events.BatonPrompt) and decided.decision.allowed else ""
        moves_on = stint and (
            isinstance(event, events.UserMessage) if stint.over else named and stint.line not in ("", named)
        )
        if stint is None or moves_on:
            stints.append(stint := _Stint(entry.session))
            present[entry.session] = stint
        if named and not stint.line:
            stint.line, stint.by_baton = named, isinstance(event, events.BatonPrompt)
        stint.add(entry, decided)
    stints = [stint for stint in stints if stint.moments]
    lines = {line: _on_line(line, known.get(line, ()), stints) for line in {*known, *(each.line for each in stints)}}
    return {line: _together(each) for line, each in sorted(lines.items()) if line and each}


def _on_line(line: str, sessions: Container[str], stints: list[_Stint]) -> list[_Stint]:
    found = list[_Stint]()
    for stint in stints:
        if stint.line == line or (not stint.line and stint.session in sessions):
            if not (found and found[-1].over):
                found.append(stint)
            elif stint.line:
                found = [stint]  # New work has taken the name.
            elif stint.planned:
                found.append(stint)
    return found


def _together(stints: list[_Stint]) -> Stints:
    moments = sorted(moment for stint in stints for moment in stint.moments)
    return Stints(
        tuple(dict.fromkeys(stint.session for stint in stints)),
        0 if stints[0].by_baton else moments[0].at,
        moments[-1].at,
        tuple(_waits(moments)),
        sum(stint.tokens for stint in stints),
        frozenset(path for stint in stints for path in stint.written),
        next((stint.commit for stint in stints if stint.commit), ""),
        max(stint.packaged_at for stint in stints),
        next((stint.summary for stint in reversed(stints) if stint.over), ""),
    )


def _waits(moments: list[_Moment]) -> Iterator[Wait]:
    """One that has not ended is left out."""
    since = None
    for moment in moments:
        if moment.stops and not moment.failure:
            since = since or moment
            continue
        if since and since.failure:
            yield Wait(since.failure, since.at, moment.at)
        elif since and moment.at - since.at >= SHORTEST_WAIT_SECONDS:
            if moment.session != since.session:
                yield Wait(Cause.NEW_SESSION, since.at, moment.at)
            elif moment.by_user:
                yield Wait(Cause.USER, since.at, moment.at)
        since = moment if moment.failure else None
