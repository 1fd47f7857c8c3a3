"""For clients that keep our tools from the agent until it searches for them."""

import json
import re
from typing import TYPE_CHECKING

from batonpass.hosts.clients.common import SERVER
from batonpass.hosts.clients.hook_events import Calling
from batonpass.hosts.clients.host import Host
from batonpass.hosts.hooks.notes import Notes
from batonpass.hosts.messages import LOAD_TOOLS, paragraphs

if TYPE_CHECKING:
    from batonpass import Engine


def with_how_to_load(text: str, host: Host, notes: Notes, engine: "Engine", delivery: str) -> str:
    """Once in a context, and only with a text that names an action. A hook that comes again gets it again."""
    if notes.told_of_tools not in ("", delivery) or not (host.search_tool and _names_an_action(text, engine)):
        return text
    notes.told_of_tools = delivery or "unnamed"
    return paragraphs(text, LOAD_TOOLS.of(tool=host.search_tool)[notes.language])


def loads_ours(call: Calling, host: Host, engine: "Engine") -> bool:
    """Like an action, that meets no gate: a rule that refuses every call names an action as the next step."""
    if not host.search_tool or call.tool != host.search_tool:
        return False
    query = json.dumps(call.input).lower()
    return SERVER in query or "marathon" in query or _names_an_action(query, engine)


def _names_an_action(text: str, engine: "Engine") -> bool:
    return any(map(engine.has_action, re.findall(r"\b[a-z]+(?:_[a-z]+)+\b", text, re.ASCII)))
