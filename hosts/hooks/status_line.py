"""Answers the command that `setup/status_line.py` writes, with two shell variables: `ours` and `theirs`."""

import os
import shlex
from functools import lru_cache
from pathlib import Path

from batonpass.engine.text import Text, joined
from batonpass.formats.terminal import STEERING
from batonpass.hosts.clients.common import Json, count, mapping, string, unpacked
from batonpass.hosts.hooks.notes import Notes, read_notes
from batonpass.hosts.setup.files import peek
from batonpass.hosts.setup.status_line import KEY, MARK, own_command
from batonpass.hosts.workspaces import Engines
from batonpass.runtime.processes import process_field

CONTEXT = Text("context {size}", "上下文 {size}")
FAILING = Text("not working: run `batonpass doctor`", "出错了：请运行 `batonpass doctor`")


def is_request(payload: bytes) -> bool:
    return payload.startswith(f"{MARK}\0".encode())


def answer(request: bytes, engines: Engines) -> bytes:
    _, client, given, *below = request.split(b"\0")
    payload = unpacked(given.decode(errors="replace"))
    session = string(payload, "session_id", "sessionId")
    ours = line(read_notes(session), engines, payload) if session else ""
    theirs = _inherited(client.decode(), session, [os.fsdecode(each).partition("=")[::2] for each in below if each])
    script = f"ours={shlex.quote(ours)}" + (f" theirs={shlex.quote(theirs)}" if theirs else "")
    return script.encode(errors="replace")


def line(notes: Notes, engines: Engines, payload: Json) -> str:
    """Empty while there is nothing to say."""
    if not notes.workspace or notes.released:
        return ""
    try:
        queries = engines[notes.workspace].queries
        parts, language = queries.standing(notes.session), queries.language_of(notes.session)
    except Exception:  # The user's own line must show all the same.
        parts, language = [FAILING] if notes.guarded else [], notes.language
    text = joined(["batonpass", *parts, _context(notes, payload)], " · ")[language] if parts else ""
    return STEERING.sub(" ", text)


def _context(notes: Notes, payload: Json) -> Text | str:
    """The client's own figure is the later one."""
    percent = mapping(payload.get("context_window")).get("used_percentage")
    if not isinstance(percent, int | float):
        window = notes.window or count(mapping(payload.get("context_window")), "context_window_size")
        if not (notes.tokens and window):
            return CONTEXT.of(size=f"{notes.tokens / 1000:.0f}k") if notes.tokens else ""
        percent = 100 * notes.tokens / window
    return CONTEXT.of(size=f"{percent:.0f}%")


def _inherited(client: str, session: str, files: list[tuple[str, ...]]) -> str:
    """The command that the client would run if ours were not there."""
    for source, path in files:
        if command := own_command(peek(Path(path)).get(KEY)):
            sources = _setting_sources(client, session)
            if sources is None or source in sources:
                return command
    return ""


@lru_cache(64)
def _setting_sources(process: str, _session: str) -> list[str] | None:
    """The only ones that the client loads, if it was told so. It may have been told not to trust the project's."""
    _, flag, rest = process_field(process, "args").rpartition(" --setting-sources")
    return "".join(rest[1:].split()[:1]).split(",") if flag else None
