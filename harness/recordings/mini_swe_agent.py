"""mini-swe-agent's trajectories: commands in fenced blocks, or as tool calls."""

import re
from collections.abc import Iterator

from batonpass.harness.recordings.reader import Event, Reader, Row, content_text, rows_in, unpacked
from batonpass.runtime.dialects.common import count, mapping, shell, string
from batonpass.runtime.dialects.outcomes import Outcome, exited

_OPENING = re.compile(r"```(?:bash|mswea_bash_command)[ \t]*\r?\n")
_RETURN_CODE = re.compile(r'<returncode>(-?\d{1,9})</returncode>\s*|"returncode": ?(-?\d{1,9})')


class MiniSweAgent(Reader):
    format = "mini-swe-agent"
    row_is_a_run = True

    @staticmethod
    def recognises(row: Row) -> bool:
        named = string(row, "trajectory_format").startswith("mini-swe-agent")
        return isinstance(row.get("messages"), list) and (named or "exit_status" in mapping(row.get("info")))

    def read(self, row: Row) -> Iterator[Event]:
        info = mapping(row.get("info"))
        self.see_root(string(mapping(mapping(info.get("config")).get("environment")), "cwd"))
        waiting: list[tuple[str, str]] = []
        started = False
        for number, message in enumerate(rows_in(row.get("messages"))):
            extra, text = mapping(message.get("extra")), content_text(message.get("content"))
            self.see_time(extra.get("timestamp") or message.get("timestamp"))
            role = message.get("role")
            if role == "assistant":
                yield from self.used(count(mapping(mapping(extra.get("response")).get("usage")), "prompt_tokens"))
                yield from self.said(text)
                waiting = [(name or f"c{number}", command) for name, command in _commands(message, extra, text)]
                started = True
            elif role in ("user", "tool", "exit") and waiting:
                name, command = waiting.pop(0)
                yield self.called(name, shell(command))
                yield self.returned(name, _outcome(extra, text))
            elif role == "user":
                yield from self.heard(text, human=not started)
            elif role not in ("system", "tool", "exit"):
                self.skip(role)
        yield from (self.called(name, shell(command)) for name, command in waiting)
        yield self.event("stop", interrupted=info.get("exit_status") != "Submitted")


def _commands(message: Row, extra: Row, text: str) -> list[tuple[str, str]]:
    """Each with its id, if it has one."""
    if actions := rows_in(extra.get("actions")):
        return [(string(action, "tool_call_id"), string(action, "command")) for action in actions]
    if calls := rows_in(message.get("tool_calls")):
        arguments = (unpacked(mapping(call.get("function")).get("arguments")) for call in calls)
        return [(string(call, "id"), string(given, "command")) for call, given in zip(calls, arguments, strict=True)]
    blocks = [block.partition("\n```") for block in _OPENING.split(text)[1:]]
    closed = [command.strip() for command, fence, _ in blocks if fence]
    # The agent runs nothing unless there is exactly one block.
    return [("", closed[0])] if len(closed) == 1 else []


def _outcome(extra: Row, text: str) -> Outcome:
    if type(code := extra.get("returncode")) is int:
        return exited(code, string(extra, "raw_output") or text)
    if status := _RETURN_CODE.search(text[:400]):
        output = text[status.end() :].removeprefix("<output>\n").removesuffix("</output>")
        return exited(int(status[1] or status[2]), output)
    return Outcome(not (text.startswith("The last command") and "timed out" in text), text)
