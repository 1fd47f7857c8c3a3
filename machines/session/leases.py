"""Who may write where. A lease is never renewed by a write to its record: its holder's activity keeps it alive."""

from collections.abc import Iterable

from batonpass.engine.records import key
from batonpass.engine.text import Text, listed
from batonpass.engine.values import frozen
from batonpass.machines.coupling import SharedHandoffSettings
from batonpass.machines.records import PendingCall, Session
from batonpass.machines.turn import Turn

HOLDER = Text("session {session} (line “{line}”) holds {domains}", "会话 {session}（工作线“{line}”）正占用 {domains}")
EVERYTHING = Text("the whole workspace", "整个工作区")


@frozen
class Lease:
    line: str
    session: str
    domains: tuple[str, ...]
    taken_at: float

    def describe(self) -> Text:
        domains = EVERYTHING if "." in self.domains else listed(self.domains)
        return HOLDER.of(session=self.session, line=self.line, domains=domains)


def awake(turn: Turn, session: Session) -> bool:
    """It has had an event lately, or a call of its may still be running."""
    settings = turn.settings(SharedHandoffSettings)
    if turn.now - session.last_at < settings.lease_minutes * 60:
        return True
    pending_calls = turn.records.scan(key("flight", session.id, ""), PendingCall)
    return any(not pending.asked and turn.now - pending.at < settings.call_minutes * 60 for _, pending in pending_calls)


def is_live(turn: Turn, lease: Lease) -> bool:
    holder = turn.session if lease.session == turn.session.id else turn.session_named(lease.session)
    return holder.line == lease.line and lease.taken_at >= holder.awake_since and awake(turn, holder)


def live_leases(turn: Turn) -> list[Lease]:
    return [lease for _, lease in turn.records.scan("lease/", Lease) if is_live(turn, lease)]


def in_the_way(turn: Turn, paths: Iterable[str]) -> Lease | None:
    """Another session's live lease on any of these paths."""
    return next((lease for lease in _overlapping(turn, paths) if is_live(turn, lease)), None)


def line_domains(turn: Turn) -> tuple[str, ...]:
    line = turn.line
    return (line.domains or (".",)) if line and not line.finished else ()


def take(turn: Turn) -> None:
    """Lease the line's domains, unless somebody else has."""
    domains, record_key = line_domains(turn), key("lease", turn.session.line)
    if not domains or not turn.follows("handoff.lock"):
        return
    ours = turn.records.get(record_key, Lease)
    if ours and (ours.session, ours.domains) == (turn.session.id, domains) and is_live(turn, ours):
        return
    if in_the_way(turn, domains) is None:
        # A lapsed lease must go now, or a clock that jumps back would bring it to life beside ours.
        for lapsed in _overlapping(turn, domains):
            release(turn, lapsed.line)
        turn.records.put(
            record_key, Lease(turn.session.line, turn.session.id, domains, max(turn.now, turn.session.awake_since))
        )


def held(turn: Turn, session: str) -> bool:
    """That session took the lease of this line, and has not given it back."""
    lease = turn.records.get(key("lease", turn.session.line), Lease)
    return lease is not None and lease.session == session


def release(turn: Turn, line: str) -> None:
    turn.records.delete(key("lease", line))


def _overlapping(turn: Turn, paths: Iterable[str]) -> list[Lease]:
    wanted = list(paths)
    if not wanted:
        return []
    return [
        lease
        for _, lease in turn.records.scan("lease/", Lease)
        if lease.session != turn.session.id
        and any(turn.place.overlap(d, path) for d in lease.domains for path in wanted)
    ]
