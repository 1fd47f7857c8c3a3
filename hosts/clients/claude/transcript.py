"""What the rows of a Claude Code transcript add to its hooks."""

from collections.abc import Iterator
from datetime import datetime

from batonpass.hosts.clients.claude.tools import INTERRUPTED, context_tokens, failure, is_running, success, task_ends
from batonpass.hosts.clients.common import Json, Outcome, count, mapping, string, text_of
from batonpass.hosts.clients.hook_events import (
    Compacted,
    Entry,
    Finished,
    ForkedFrom,
    Interrupted,
    Reading,
    Response,
    Said,
    TimerFired,
)

MARKS = (
    b'"assistant"',
    b'"tool_result"',
    b'"compact_boundary"',
    b'"scheduled_task_fire"',
    b'"enqueue"',
    INTERRUPTED.encode(),
)


def entries(row: Json) -> Iterator[Entry]:
    """Of a subagent's rows only the results count."""
    own = not row.get("isSidechain")
    message = mapping(row.get("message"))
    content = message.get("content")
    blocks = [mapping(block) for block in content] if isinstance(content, list) else [{"text": content}]
    text = "\n".join(filter(None, (string(block, "text") for block in blocks)))
    match row.get("type"):
        case "system" if own and row.get("subtype") == "compact_boundary":
            yield Compacted()
        case "system" if own and row.get("subtype") == "scheduled_task_fire":
            yield TimerFired()
        case "queue-operation" if row.get("operation") == "enqueue":
            yield from (Finished(*end) for end in task_ends(string(row, "content")))
        case "assistant" if own:
            usage = mapping(message.get("usage"))
            if parent := string(mapping(row.get("forkedFrom")), "sessionId") or string(row, "requestSessionId"):
                yield ForkedFrom(parent)
            tokens = context_tokens(usage)
            yield Reading(tokens, response=Response(_time_of(row), (tokens or 0) + count(usage, "output_tokens")))
            if text:
                yield Said(string(row, "uuid"), text)
        case "user":
            # Results come by hook first. These count only if that hook was lost.
            for block in blocks:
                if block.get("type") == "tool_result" and not is_running(_record(block, row)):
                    yield Finished(string(block, "tool_use_id"), _outcome(block, row))
            if own and text.startswith(INTERRUPTED):
                yield Interrupted(_time_of(row))


def _time_of(row: Json) -> float:
    try:
        return datetime.fromisoformat(string(row, "timestamp")).timestamp()
    except ValueError:
        return 0


def _record(block: Json, row: Json) -> object:
    return row.get("toolUseResult", text_of(block.get("content")))


def _outcome(block: Json, row: Json) -> Outcome | None:
    text = text_of(block.get("content"))
    if not block.get("is_error"):
        return success(_record(block, row))
    # Any other error may be a refusal, and a result would say that the user approved the call.
    outcome = failure(text)
    return None if outcome.exit_code is None else outcome
