"""Which session a `/clear` ended. The session that follows it has a new id, and no client names the old one."""

from batonpass.hosts.clients.hook_events import Ended, Hook, Started
from batonpass.hosts.hooks.notes import Notes, editing, notes_in
from batonpass.hosts.host import Host
from batonpass.hosts.state import leave, take

FRESH_SECONDS = 60


def note_clearing(notes: Notes) -> None:
    leave("cleared", notes.host, notes.workspace, value=notes.session)


def pass_on_workspace(hook: Hook, project: str, notes: Notes) -> None:
    """The client still names the folder that it was started in, though the cleared session may have moved since."""
    match hook.moments[0]:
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
