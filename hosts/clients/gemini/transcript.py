"""What the rows of a Gemini CLI transcript add to its hooks. A message is written again whenever it changes."""

from collections.abc import Iterator

from batonpass.hosts.clients.common import Json, string, text_of
from batonpass.hosts.clients.gemini.tools import AFTER_SUMMARY, CANCELLED, context_tokens
from batonpass.hosts.clients.hook_events import Compacted, Entry, Interrupted, Reading, Said

MARKS = (b'"gemini"', b'"info"')


def entries(row: Json) -> Iterator[Entry]:
    match row.get("type"):
        case "gemini" if row.get("tokens"):
            yield Reading(context_tokens(row["tokens"]))
            if text := string(row, "content"):
                yield Said(string(row, "id"), text)
        case "gemini" if text_of(row.get("content")) == AFTER_SUMMARY:
            yield Compacted(announced=False)
        case "info" if text_of(row.get("content")) == CANCELLED:
            yield Interrupted()
