"""Sessions side by side: locks, and a line that has moved on."""

from batonpass.engine.events import Refused
from batonpass.engine.text import Text
from batonpass.machines import coupling, leases, lines
from batonpass.machines.events import Call
from batonpass.machines.handoff import messages
from batonpass.machines.handoff.state import Handoff
from batonpass.machines.turn import Turn


def changes_the_workspace(call: Call, turn: Turn) -> bool:
    """A change with no known path, such as a push, counts; a scratch file does not."""
    return call.changes and bool(turn.changed_paths(call) or not call.command.writes)


def is_superseded(_: Handoff, call: Call, turn: Turn) -> Text | None:
    line = turn.line_named(turn.session.lost) if turn.session.lost and not call.reads_only else None
    if line is None or line.finished or not line.holder:
        return None
    paths = turn.changed_paths(call)
    unknown_reach = call.command.runs or not call.command.writes
    if unknown_reach or any(turn.place.overlap(domain, path) for domain in line.domains or (".",) for path in paths):
        return messages.SUPERSEDED.of(line=line.name, phrase=lines.resume_phrase(line.name))
    return None


def is_locked(_: Handoff, call: Call, turn: Turn) -> Text | None:
    if call.reads_only:
        return None
    lease = leases.in_the_way(turn, turn.changed_paths(call)) if call.changes else None
    # A marathon or a baton works only under its own lease; a session with a user may go on beside the lock.
    if lease is None and turn.session.line and not coupling.booting(turn):
        needs_lease = turn.session.unattended or (changes_the_workspace(call, turn) and coupling.in_marathon(turn))
        lease = leases.in_the_way(turn, leases.line_domains(turn)) if needs_lease else None
    return messages.LOCKED.of(holder=lease.describe()) if lease else None


def writes_on_a_line(_: Handoff, call: Call, turn: Turn) -> bool:
    return bool(turn.session.line) and changes_the_workspace(call, turn)


def take_lease(_: Handoff, __: object, turn: Turn) -> None:
    leases.take(turn)


def baton_was_locked_out(_: Handoff, refused: Refused, turn: Turn) -> bool:
    return "handoff.lock" in refused.rules and turn.session.unattended


def start_or_report(_: Handoff, __: object, turn: Turn) -> None:
    """A marathon sees to its own lease."""
    if coupling.in_marathon(turn):
        return
    lease = leases.in_the_way(turn, leases.line_domains(turn))
    if lease is None:
        leases.take(turn)
    elif turn.enforces("handoff.lock") and turn.first_time("locked out"):
        line = turn.session.line
        report = messages.LOST_LOCK.of(line=line, holder=lease.describe(), phrase=lines.resume_phrase(line))
        turn.notify(report)
        turn.tell_agent(report)
        turn.let_stop()
