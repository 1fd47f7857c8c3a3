"""Which session a new one continues. After a `/clear` or a fork it has a new id, and its hooks do not name the old."""

from batonpass.hosts.clients.hook_events import Ended, Hook, Response, Started
from batonpass.hosts.clients.host import Host
from batonpass.hosts.clients.transcripts import Reading, new_entries
from batonpass.hosts.hooks.notes import Notes, all_notes, editing, notes_in
from batonpass.hosts.state import leave, take

FRESH_SECONDS = 60
IDLE_SECONDS = 24 * 3600


def note_clearing(notes: Notes) -> None:
    leave("cleared", notes.host, notes.workspace, value=notes.session)


def note_end(notes: Notes) -> None:
    if notes.process:
        leave("cleared", notes.host, notes.workspace, notes.process, value=notes.session)


def ended_in(process: str, successor: Notes) -> str:
    """The session that this process of the client had before. The next one's first hook waits for a prompt."""
    return process and take("cleared", successor.host, successor.workspace, process, max_age_seconds=IDLE_SECONDS)


def pass_on_workspace(hook: Hook, project: str, notes: Notes) -> None:
    """The client still names the folder that it was started in, though the cleared session may have moved since."""
    match hook.events[0]:
        case Ended(cleared=True) if project:
            leave("cleared", notes.host, "workspace", project, value=notes.workspace)
        case Started("clear") if project and not notes.workspace:
            notes.workspace = take("cleared", notes.host, "workspace", project, max_age_seconds=FRESH_SECONDS)


def cleared_session(host: Host, successor: Notes) -> str:
    """Empty if it is in doubt: a wrong guess would take another session's work away from it."""
    if host.ends_before_clearing:
        return take("cleared", host.name, successor.workspace, max_age_seconds=FRESH_SECONDS)
    others = [
        notes.session
        for notes in notes_in(successor.workspace, host.name)
        if not notes.ended and notes.session != successor.session
    ]
    if len(others) != 1:
        return ""
    with editing(others[0]) as notes:
        notes.ended = True
    return others[0]


MAX_CANDIDATES = 40
HOOK_SECONDS = 30  # How long the fork's first hook may have taken to reach us.
ROUNDING_SECONDS = 1


def parent_by_response(host: Host, fork: str, response: Response) -> str:
    """The session whose last response is the one that the fork starts from."""
    earliest = response.at - HOOK_SECONDS
    since = [notes for notes in all_notes() if notes.host == host.name and notes.fired_at >= earliest]
    matches = [
        (last.tokens == response.tokens, last.at, notes.fired_at, notes.session)
        for notes in sorted(since, key=lambda notes: notes.fired_at)[:MAX_CANDIDATES]
        if notes.session != fork and (last := _last_response(host, notes))
        if earliest <= last.at <= response.at + ROUNDING_SECONDS
    ]
    return max(matches)[-1] if matches else ""


def _last_response(host: Host, notes: Notes) -> Response | None:
    entries = new_entries(host.decoder, notes.transcript, None)[0] if host.decoder else []
    return next((each.response for each in entries[::-1] if isinstance(each, Reading) and each.response), None)
