"""SWE-agent's `.traj` files. They record no exit status."""

import re
import shlex
from collections.abc import Iterator

from batonpass.harness.recordings.reader import Event, Reader, Row
from batonpass.harness.recordings.tools import HARMLESS, editor_call, guessed
from batonpass.hosts.clients.common import (
    Fields,
    content_text,
    edit,
    objects_in,
    other,
    search,
    shell,
    string,
    unpacked,
)

MAX_SPLIT_CHARS = 200_000
_LINE_EDIT = re.compile(r"edit (\d{1,9}):(\d{1,9})[^\n]*\n(.*)", re.DOTALL)
_OWN_COMMAND = re.compile(
    r"(?:create|open|goto|scroll_(?:up|down)|search_(?:dir|file)|find_file|edit|insert|str_replace_editor|submit|exit_[a-z]+)(?!\S)"
)
_SHOWN_FILE = re.compile(r"\[File: ([^\n]{1,1000}) \(\d+ lines total\)\]")


class SweAgent(Reader):
    format = "swe-agent"
    tools = HARMLESS
    row_is_a_run = True

    @staticmethod
    def recognises(row: Row) -> bool:
        steps = row.get("trajectory")
        return isinstance(steps, list) and ("history" in row or any("action" in step for step in objects_in(steps)))

    def read(self, row: Row) -> Iterator[Event]:
        steps = objects_in(row.get("trajectory"))
        self.see_root(string(unpacked(steps[0].get("state")), "working_dir") if steps else "")
        prompts = (m for m in objects_in(row.get("history")) if m.get("role") == "user" and not m.get("is_demo"))
        yield from self.heard(content_text(next(prompts, {}).get("content")))
        open_file = action = ""
        for number, step in enumerate(steps, 1):
            action, output = string(step, "action").strip(), content_text(step.get("observation"))
            yield from self.said(string(step, "thought"))
            if action:
                shown = _SHOWN_FILE.search(output)
                open_file = shown[1] if shown else string(unpacked(step.get("state")), "open_file") or open_file
                fields = _call_fields(action, open_file or "n/a")
                yield self.called(f"c{number}", fields)
                yield self.returned(f"c{number}", guessed(fields, output))
            elif "action" not in step:
                self.skip("a step without an action", step)
        yield self.event("stop", interrupted=action != "submit")


def _call_fields(action: str, open_file: str) -> Fields:
    if lines := _LINE_EDIT.match(action):
        new = lines[3].removesuffix("end_of_edit").rstrip("\n")
        return edit(open_file, "", new) | {"lines": [int(lines[1]), int(lines[2])]}
    match _words(action) if _OWN_COMMAND.match(action) else []:
        case ["create", path] if path:
            return {"kind": "write", "path": path, "content": ""}
        case ["open", path, *_] if path:
            return {"kind": "read", "path": path}
        case ["goto" | "scroll_up" | "scroll_down", *_]:
            return {"kind": "read", "path": open_file}
        case ["search_dir" | "search_file" | "find_file", *words]:
            return search(" ".join(words), "")
        case ["edit", old, new, *_]:
            return edit(open_file, old, new)
        case ["insert", new, *_]:
            return edit(open_file, "", new)
        case ["str_replace_editor", command, path, *options] if path:
            given = {name.removeprefix("--"): value for name, value in zip(options[::2], options[1::2], strict=False)}
            return editor_call({**given, "command": command, "path": path})
        case [name] if name == "submit" or name.startswith("exit_"):
            return other("submit", {})
    return shell(action)


def _words(action: str) -> list[str]:
    try:
        return shlex.split(action) if len(action) <= MAX_SPLIT_CHARS else []
    except ValueError:
        return []
