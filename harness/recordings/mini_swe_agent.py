"""mini-swe-agent's trajectories: commands in fenced blocks, or as tool calls of the Chat or the Responses API."""

import re
from collections.abc import Iterator

from batonpass.harness.recordings.reader import Event, Reader, Row
from batonpass.hosts.clients.common import (
    Outcome,
    content_text,
    count,
    exit_code_of,
    exited,
    mapping,
    objects_in,
    refused,
    shell,
    string,
    unpacked,
)

_OPENING = re.compile(r"```(?:bash|mswea_bash_command)[ \t]*\r?\n")
_TAGGED = re.compile(r"<mswea_bash_command>([^<]*+(?:<(?!/?mswea_bash_command>)[^<]*+)*+)</mswea_bash_command>")
_TYPED = re.compile(r"The user added a new task: |Interrupted by user: ")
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
        started = own_command = False
        for number, given in enumerate(objects_in(row.get("messages"))):
            message = _as_chat(given)
            extra, text = mapping(message.get("extra")), content_text(message.get("content"))
            self.see_time(extra.get("timestamp") or message.get("timestamp"))
            role = message.get("role")
            if role == "assistant":
                yield from (self.called(name, shell(command)) for name, command in waiting)
                usage = mapping(mapping(extra.get("response") or given).get("usage"))
                yield from self.used(count(usage, "prompt_tokens") or count(usage, "input_tokens"))
                yield from self.said(text)
                commands = enumerate(_commands(message, extra, text))
                waiting = [(name or f"c{number}.{place}", command) for place, (name, command) in commands if command]
                started = True
            elif role in ("user", "tool", "exit") and waiting:
                names = [name for name, _ in waiting]
                answered = message.get("tool_call_id")
                name, command = waiting.pop(names.index(answered) if answered in names else 0)
                yield self.called(name, shell(command))
                yield self.returned(name, _outcome(extra, text))
            elif role == "user" and (own_command or extra.get("actions")):  # One that the user ran, or its result.
                own_command = not own_command
            elif role == "tool" or (role == "user" and started and _RETURN_CODE.search(text[:400])):
                self.skip("a result without its call", {"role": "tool"})
            elif role == "user":
                typed = _TYPED.match(text) if extra.get("interrupt_type") else None
                yield from self.heard(text[typed.end() :] if typed else text, human=bool(typed) or not started)
                started = True
            elif role not in ("system", "exit"):
                self.skip(role or message.get("type"), message)
        yield from (self.called(name, shell(command)) for name, command in waiting)
        yield self.event("stop", interrupted=info.get("exit_status") != "Submitted")


def _as_chat(message: Row) -> Row:
    """An item of the Responses API, as the Chat API would have it."""
    if message.get("type") == "function_call_output":
        return {**message, "role": "tool", "content": message.get("output"), "tool_call_id": message.get("call_id")}
    if message.get("object") != "response":
        return message
    items = objects_in(message.get("output"))
    content = [item.get("content") for item in items if item.get("type") == "message"]
    calls = [{"id": item.get("call_id"), "function": item} for item in items if item.get("type") == "function_call"]
    return {**message, "role": "assistant", "content": content, "tool_calls": calls}


def _commands(message: Row, extra: Row, text: str) -> list[tuple[str, str]]:
    """Each with its id, if it has one."""
    if actions := objects_in(extra.get("actions")):
        return [(string(action, "tool_call_id"), string(action, "command")) for action in actions]
    if calls := objects_in(message.get("tool_calls")):
        arguments = (unpacked(mapping(call.get("function")).get("arguments")) for call in calls)
        return [(string(call, "id"), string(given, "command")) for call, given in zip(calls, arguments, strict=True)]
    blocks = [block.partition("\n```") for block in _OPENING.split(text)[1:]]
    closed = [command.strip() for command, fence, _ in blocks if fence] or _TAGGED.findall(text)
    # The agent runs nothing unless there is exactly one block.
    return [("", closed[0])] if len(closed) == 1 else []


def _outcome(extra: Row, text: str) -> Outcome:
    if extra.get("exception_info") == "action was not executed" or re.match("Commands? not executed", text):
        return refused(text)
    if (code := exit_code_of(extra.get("returncode"))) is not None:
        return exited(code, string(extra, "raw_output") or text)
    if status := _RETURN_CODE.search(text[:400]):
        output = text[status.end() :].removeprefix("<output>\n").removesuffix("</output>")
        return exited(int(status[1] or status[2]), output)
    return Outcome(not (text.startswith("The last command") and "timed out" in text), text)
