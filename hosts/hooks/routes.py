"""Counts a hook once when several installations bring it: a project's, the team's, the user's and a plugin's.

The first copy is answered, and the others pass in silence. Clients obey the strictest of their hooks, so the first
answer stands. The same input twice by one route is two hooks, as when an agent stops twice with the same words.
"""

import time

from batonpass.hosts.clients import hook_events
from batonpass.hosts.clients.common import Json
from batonpass.hosts.hooks.notes import Notes, digest

KEPT = 64  # More than the calls that a client makes at once.
QUIET_SECONDS = 60  # A client waits no longer for a hook, so no copy is still on its way.


def is_copy(notes: Notes, hook: hook_events.Hook, payload: Json) -> bool:
    """Call it once for each hook, before `notes.fired_at` is renewed."""
    route = hook.delivery.rpartition(".")[0]
    content = digest({name: value for name, value in payload.items() if name != "timestamp"})
    noted = notes.arrivals.split() if time.time() - notes.fired_at < QUIET_SECONDS else []
    recent = [each.split(",") for each in noted]  # Each hook's content, and the routes that have brought it.
    original = next((each for each in recent if each[0] == content and route not in each), None)
    if original:
        original.append(route)
    elif isinstance(hook.events[0], hook_events.Ended):
        recent = [[content, route]]  # The session may be resumed with other routes.
    else:
        recent.append([content, route])
    notes.arrivals = " ".join(map(",".join, recent[-KEPT:]))
    return bool(original)
