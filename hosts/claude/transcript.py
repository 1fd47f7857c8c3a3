"""What the rows of a Claude Code transcript add to its hooks."""

from collections.abc import Iterator

from batonpass.hosts.claude.outcomes import failure, success
from batonpass.hosts.host import Json
from batonpass.hosts.moments import Compacted, Entry, Finished, Interrupted, Reading, Said
from batonpass.hosts.output import text_of
from batonpass.runtime.dialects.claude import INTERRUPTED, context_tokens
from batonpass.runtime.dialects.common import mapping, string
from batonpass.runtime.dialects.outcomes import Outcome

MARKS = (b'"assistant"', b'"tool_result"', b'"compact_boundary"', INTERRUPTED.encode())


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
        case "assistant" if own:
            yield Reading(context_tokens(message.get("usage")))
            if text:
                yield Said(string(row, "uuid"), text)
        case "user":
            # Results come by hook first. These count only if the MCP server that takes those hooks is down.
            for block in blocks:
                if block.get("type") == "tool_result":
                    yield Finished(string(block, "tool_use_id"), _outcome(block, row))
            if own and text.startswith(INTERRUPTED):
                yield Interrupted()


def _outcome(block: Json, row: Json) -> Outcome | None:
    text = text_of(block.get("content"))
    if not block.get("is_error"):
        return success(row.get("toolUseResult", text))
    # Any other error may be a refusal, and a result would say that the user approved the call.
    outcome = failure(text)
    return None if outcome.exit_code is None else outcome
