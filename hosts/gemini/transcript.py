"""What the rows of a Gemini CLI transcript add to its hooks. A message is written again whenever it changes."""

from collections.abc import Iterator

from batonpass.hosts.host import Json
from batonpass.hosts.moments import Compacted, Entry, Interrupted, Reading, Said
from batonpass.hosts.output import text_of
from batonpass.runtime.dialects.common import string
from batonpass.runtime.dialects.gemini import AFTER_SUMMARY, CANCELLED, context_tokens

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
