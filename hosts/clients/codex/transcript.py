"""What the rows of a Codex transcript add to its hooks: exit codes, failed patches, tokens."""

from collections.abc import Iterator

from batonpass.hosts.clients.codex.tools import PATCH_FAILED, command_result, context_tokens
from batonpass.hosts.clients.common import Json, Outcome, count, exited, mapping, string, text_of, unknown
from batonpass.hosts.clients.hook_events import Backgrounded, Compacted, Entry, Finished, ForkedFrom, Reading, Said

MARKS = (b'"token_', b'"task_started"', b'"item_completed"', b'_call_output"', b'"compacted"', b'"forked_from_id"')


def entries(row: Json) -> Iterator[Entry]:
    payload = mapping(row.get("payload"))
    match payload.get("type", row.get("type")):
        case "token_usage_record":
            yield Reading(context_tokens(payload.get("usage")))
        case "task_started":
            yield Reading(window=count(payload, "model_context_window") or None)
        case "token_count":
            yield Reading(window=count(mapping(payload.get("info")), "model_context_window") or None)
        case "session_meta" if parent := string(payload, "forked_from_id"):
            yield ForkedFrom(parent)
        case "compacted":
            yield Compacted()
        case "item_completed":
            yield from _completed(mapping(payload.get("item")))
        case "function_call_output" | "custom_tool_call_output":
            call, output = string(payload, "call_id"), text_of(payload.get("output"))
            if output.startswith(PATCH_FAILED):
                yield Finished(call, Outcome(False, output))
            elif command_result(output).process:
                yield Backgrounded(call)


def _completed(item: Json) -> Iterator[Entry]:
    call, status, code = string(item, "id"), item.get("status"), item.get("exit_code")
    match item.get("type"):
        case "AgentMessage":
            yield Said(call, text_of(item.get("content")))
        case "CommandExecution" | "FileChange" if status == "declined":
            yield Finished(call, None)
        case "CommandExecution" if isinstance(code, int):
            yield Finished(call, exited(code, string(item, "aggregated_output")))
        case "CommandExecution":
            yield Finished(call, unknown(string(item, "aggregated_output")))
        case "FileChange":
            yield Finished(call, Outcome(status == "completed", string(item, "stderr", "stdout")))
        case "McpToolCall":
            yield Finished(call, Outcome(status == "completed", text_of(item.get("error") or item.get("result"))))
