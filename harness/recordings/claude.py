"""Claude Code's transcripts, and its `stream-json` output."""

import re
from collections.abc import Iterator

from batonpass.harness.recordings.reader import Event, Reader, Row, content_text, rows_in
from batonpass.hosts.clients.claude import tools as dialect
from batonpass.hosts.clients.common import Outcome, mapping, refused, string, unfinished

_OTHER_ROWS = """
    agent-name ai-title api-request api-request-blob api-request-route api-request-shape atis-latch attachment
    call-started cost-state custom-title file-history-snapshot last-prompt mode permission-mode pr-link progress
    queue-operation rate_limit_event stream_event summary system tag tools-used
"""
_BOOKKEEPING = _OTHER_ROWS.split()
# The client says why it did not run a call in prose only, and in the first line.
_REFUSAL = re.compile(
    r"doesn't want to (?:proceed|take)|requested permissions? to|requires? approval|was blocked|hook (?:error|blocked)"
    r"|[Pp]ermission (?:to use|for this).*denied|Sibling tool call errored|Cancelled: parallel|^\[\w+\.[a-z-]+\] "
)


class Claude(Reader):
    format = "claude-code"
    tools = dialect.TOOLS
    shares_workspace = True
    marks_failures = True

    def __init__(self) -> None:
        super().__init__()
        self._cwd = ""
        self._rows: set[str] = set()
        self._first_row = ""
        self._request = ""
        self._background: set[str] = set()
        self._stop: Event | None = None  # Due, unless the agent turns out to go on.

    @staticmethod
    def recognises(row: Row) -> bool:
        # A session in which nothing was said leaves a file of bookkeeping.
        if row.get("type") in _BOOKKEEPING:
            return any(name in row for name in ("sessionId", "leafUuid", "messageId")) and "session" not in row
        in_session = any(name in row for name in ("sessionId", "session_id", "uuid"))
        return in_session and row.get("type") in ("user", "assistant") and isinstance(row.get("message"), dict)

    @property
    def origin(self) -> str:
        return self._first_row or super().origin

    def read(self, row: Row) -> Iterator[Event]:
        if self._is_repeat(row):
            return
        self._see(row)
        message = mapping(row.get("message"))
        match row.get("type"), row.get("subtype"):
            case "assistant", _:
                yield from self._assistant(message)
            case "user", _:
                yield from self._user(row, message)
            case "system", "compact_boundary" if not self.agent:
                yield from self.finish()
                yield from self.compacted()
            case ("system", "stop_hook_summary" | "turn_duration") | ("result", _):
                yield from self.finish()
            case "attachment", _ if mapping(row.get("attachment")).get("type") == "queued_command":
                yield from self._prompt(content_text(row["attachment"].get("prompt")), {**row, **row["attachment"]})
            case kind, _ if kind not in _BOOKKEEPING:
                self.skip(kind, row)

    def finish(self) -> Iterator[Event]:
        stop, self._stop = self._stop, None
        if stop:
            yield stop | {"background": bool(self._background)}

    def _is_repeat(self, row: Row) -> bool:
        """Resuming a session can write its rows again."""
        known = (name := string(row, "uuid")) in self._rows
        if name:
            self._rows.add(name)
            self._first_row = self._first_row or name
        return known

    def _see(self, row: Row) -> None:
        self.session = string(row, "sessionId", "session_id") or self.session
        sidechain = "sidechain" if row.get("isSidechain") else ""
        self.agent = (sidechain and string(row, "agentId")) or sidechain or string(row, "parent_tool_use_id")
        self.see_time(row.get("timestamp"))
        self.see_root(folder := string(row, "cwd"))
        self._cwd = folder if self.root and folder else self._cwd

    def _assistant(self, message: Row) -> Iterator[Event]:
        if message.get("model") == "<synthetic>":  # The client's own note, such as an API error.
            return
        # One request is written as a row for each of its blocks.
        if not (request := string(message, "id")) or request != self._request:
            yield from self.used(dialect.context_tokens(message.get("usage")))
        self._request = request
        content = message.get("content")
        yield from self.said(text := content_text(content))
        calls = [block for block in rows_in(content) if block.get("type") == "tool_use"]
        for block in calls:
            fields = dialect.call_fields(string(block, "name"), block.get("input"))
            yield self.called(string(block, "id"), {"cwd": self._cwd or ".", **fields})
        if not self.agent and (calls or text.strip()):
            goes_on = calls or message.get("stop_reason") in ("tool_use", "max_tokens", "pause_turn")
            self._stop = None if goes_on else self.event("stop")

    def _user(self, row: Row, message: Row) -> Iterator[Event]:
        results = [block for block in rows_in(message.get("content")) if block.get("type") == "tool_result"]
        details = mapping(row.get("toolUseResult") or row.get("tool_use_result"))
        permission = mapping(row.get("permissionDecision"))
        # A standing rule is the user's too, but nobody looked at this call.
        approved = string(permission, "source").startswith("user") and permission.get("reasonType") != "rule"
        for block in results:
            yield self.returned(string(block, "tool_use_id"), _outcome(block, details)) | {"approved": approved}
        if task := string(details, "backgroundTaskId") or (details.get("isAsync") and string(details, "agentId")):
            self._background.add(task)
        yield from self.heard(content_text(list(mapping(details.get("answers")).values())))
        yield from self._prompt(content_text(message.get("content")), row)

    def _prompt(self, text: str, row: Row) -> Iterator[Event]:
        if not text.strip() or self.agent:
            return
        if text.startswith(dialect.INTERRUPTED):
            self._stop = self.event("stop", interrupted=True)
        yield from self.finish()
        if text.lstrip().startswith("<command-"):  # What follows a slash command is the user's own.
            text = text.partition("<command-args>")[2].rpartition("</command-args>")[0] or text
        notice = _is_generated(row) or dialect.is_host_notice(text)
        if notice:
            self._background = {task for task in self._background if task not in text}
        yield from self.heard(text, human=not notice)


def _is_generated(row: Row) -> bool:
    """A timer's prompt, for one, is the agent's own text and has no tag around it."""
    return (
        bool(row.get("isMeta") or row.get("isCompactSummary") or row.get("isSynthetic"))
        or row.get("promptSource") == "system"
        or string(mapping(row.get("origin")), "kind") not in ("", "human")
        or row.get("commandMode") == "task-notification"
    )


def _outcome(block: Row, details: Row) -> Outcome:
    text = content_text(block.get("content"))
    if dialect.INTERRUPTED in text[:100]:
        return unfinished(text)
    outcome = dialect.outcome(text, details, is_error=bool(block.get("is_error")))
    unexplained = not (outcome.ok or outcome.unfinished) and outcome.exit_code is None
    return refused(text) if unexplained and _REFUSAL.search(text[:400].partition("\n")[0]) else outcome
