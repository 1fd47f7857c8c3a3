"""Which session a fork came from, while it has no transcript that says so."""

from batonpass.hosts.clients.hook_events import Reading, Response
from batonpass.hosts.hooks.notes import Notes, all_notes
from batonpass.hosts.host import Host
from batonpass.hosts.tail import new_entries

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
    entries, _ = new_entries(host, notes.transcript, None)
    return next((each.response for each in entries[::-1] if isinstance(each, Reading) and each.response), None)
