"""Writes an engine's events to a folder, a file for each session, in the form that `batonpass check` reads."""

import functools
import json
import os
import re
import threading
from collections.abc import Mapping
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from batonpass.analysis.failures import READ_CHARS
from batonpass.analysis.secrets import MASK, mask_data, mask_echoes, mask_secrets
from batonpass.engine.codec import converter
from batonpass.engine.errors import InputError
from batonpass.engine.events import Envelope
from batonpass.engine.inputs import key_text
from batonpass.engine.log import logger
from batonpass.engine.pipeline import MAX_OUTCOMES, OUTCOME_MARK
from batonpass.engine.store import Store
from batonpass.engine.text import clip, digest
from batonpass.engine.values import evolve
from batonpass.engine.verdicts import Decision
from batonpass.formats.recorded import LIVE, Declared, Live, Site, live_of
from batonpass.machines.events import Call, Result, Unlock
from batonpass.machines.records import Session, session_key
from batonpass.machines.rulebook import Rulebook
from batonpass.runtime.assembly import Assembly
from batonpass.runtime.home import PathName
from batonpass.stores.memory import MemoryStore

MAX_TEXT_CHARS = 1_000_000
MAX_OPEN_CALLS = 10_000
_IGNORE = "# Recordings by batonpass. They hold what users and agents wrote.\n*\n"
_IDS = ("session", "agent", "call", "id", "previous")
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)
_stores_in_memory: WeakKeyDictionary[Store, str] = WeakKeyDictionary()


class Recorder:
    """Records sessions for `batonpass check`. Pass it as `Engine(record=…)`.

    Each session gets a file in `folder`, with an event a line. A line also has the time, the workspace's root, and
    under `live` the verdict, the states and the tool's declared class. Messages, output and written files are
    recorded. Secrets in them are masked, unless `mask` is false.

    - The middle of an output over 200,000 characters, or of another text over 1,000,000, is left out.
    - Only the owner can read the files. Nothing deletes them, not even `Engine.forget`.
    - Threads and processes may share a file. On Windows or a network drive, keep each session in one thread.
    - A folder that holds nothing else is kept out of git, and the agent may not write to it. In a workspace without
      git, use `.batonpass/runs` or a folder outside, or a marathon takes the recordings for stray changes.
    - A folder that cannot be made raises `InputError` at once. A later fault is logged, and loses no decision. The
      next line notes the gap, and rules that depend on earlier events are then not checkable.
    """

    def __init__(self, folder: PathName, *, mask: bool = True) -> None:
        self._folder, self._mask = Path(folder).expanduser().absolute(), mask
        self._lock = threading.Lock()
        self._seals: dict[tuple[str, str, str], str] = {}  # Of the secrets in calls that have no result yet.
        self._failed: set[str] = set()  # The files that lack their latest event.
        if self._folder.suffix in (".json", ".jsonl", ".ndjson"):
            raise InputError(f"record: give a folder, not the file {self._folder}. Each session gets a file in it.")
        try:
            is_ours = self._prepare_folder()
        except OSError as error:
            raise InputError(f"record: cannot use the folder {self._folder}: {error.strerror}.") from None
        # In a folder that also holds other files, the agent may have work to do.
        self.guarded = (self._folder.as_posix(),) if is_ours else ()

    def add(self, parts: Assembly, envelope: Envelope, event: Mapping[str, Any], decision: Decision) -> None:
        """The decision is committed and must reach the caller, so nothing is raised from here."""
        if not (envelope.session or isinstance(envelope.event, Unlock)):
            return  # A successor's prompt stands for the tick that started it.
        site = _site_of(parts)
        label = re.sub(r"[^\w-]+", "-", self._id(envelope.session), flags=re.ASCII)[:48].strip("-") or "session"
        name = f"{label}-{digest(site.namespace, site.store, parts.book.place.root, envelope.session)}.jsonl"
        try:
            begins = not (self._folder / name).exists()
            gap = name in self._failed or (begins and _has_a_past(parts, envelope.session))
            live = evolve(live_of(decision), policy=policy_digest(parts.book), gap=gap, site=site)
            row = self._row(name, parts, envelope, event, evolve(live, tool=_declared(parts, event)))
            if begins:
                self._prepare_folder()
            # A failed write may have left half a line.
            self._append(name, "\n" * (name in self._failed) + json.dumps(row, ensure_ascii=False) + "\n")
            self._failed.discard(name)
        except Exception as error:
            if not self._failed:
                cause = clip(mask_secrets(f"{type(error).__name__}: {error}"), 300)
                logger(session=envelope.session).alert(f"batonpass: an event was not recorded ({cause}).")
            self._failed.add(name)

    def _prepare_folder(self) -> bool:
        """Says whether it holds only recordings. Such a folder is kept out of git."""
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        ignore = self._folder / ".gitignore"
        if not ignore.exists() and all(path.suffix == ".jsonl" for path in self._folder.iterdir()):
            ignore.write_text(_IGNORE, encoding="utf-8")
        return ignore.is_file() and ignore.read_bytes().split() == _IGNORE.encode().split()

    def _row(
        self, name: str, parts: Assembly, envelope: Envelope, event: Mapping[str, Any], live: Live
    ) -> dict[str, Any]:
        row: dict[str, Any] = _as_json(event)
        if isinstance(output := row.get("output"), str):
            row["output"] = clip(output, READ_CHARS)
        if self._mask:
            self._mask_echoes(name, envelope, row)
            row = mask_data(row) | {field: self._id(row[field]) for field in _IDS if isinstance(row.get(field), str)}
        at = datetime.fromtimestamp(envelope.at, timezone(timedelta(minutes=envelope.utc_offset_minutes)))
        return row | {"at": at.isoformat(), "workspace": parts.book.place.root, LIVE: converter.unstructure(live)}

    def _mask_echoes(self, name: str, envelope: Envelope, row: dict[str, Any]) -> None:
        """A password that only its command gives away may come back in the output."""
        event = envelope.event
        if isinstance(event, Call) and MASK[:-1] in event.key:
            with self._lock:
                self._seals[name, envelope.agent, event.id] = event.key
                if len(self._seals) > MAX_OPEN_CALLS:
                    del self._seals[next(iter(self._seals))]
        elif isinstance(event, Result) and self._seals:
            with self._lock:
                seals = self._seals.pop((name, envelope.agent, event.call), "")
            if seals and row.get("output"):
                row["output"] = mask_echoes(row["output"], seals)

    def _id(self, text: str) -> str:
        """Two ids that look like secrets must not become one."""
        return text if not self._mask or mask_secrets(text) == text else f"masked-{digest(text)}"

    def _append(self, name: str, text: str) -> None:
        """One write to a file in append mode, which those of other threads and processes cannot split."""
        data = text.encode("utf-8", "backslashreplace")  # Half a surrogate pair becomes its JSON escape.
        with open(os.open(self._folder / name, _APPEND, 0o600), "ab", buffering=0) as file:
            if file.write(data) != len(data):
                raise OSError("only a part of it was written")


def as_recorder(record: PathName | Recorder | None) -> Recorder | None:
    return record if record is None or isinstance(record, Recorder) else Recorder(record)


@functools.lru_cache(32)
def policy_digest(book: Rulebook) -> str:
    from batonpass import __version__

    policy = json.dumps(converter.unstructure(evolve(book.given_policy, observe=False)), sort_keys=True, default=str)
    return digest(__version__, policy, *book.rules)


def _site_of(parts: Assembly) -> Site:
    book, store = parts.book, parts.context.store
    name = _stores_in_memory.setdefault(store, os.urandom(6).hex()) if isinstance(store, MemoryStore) else ""
    place = book.place
    return Site(parts.context.scope.namespace, name, place.home, place.temp, place.ignores_case, book.on_disk)


def _has_a_past(parts: Assembly, session: str) -> bool:
    """It has taken more steps than its latest event and the outcomes of that event's effects."""
    context = parts.context
    stored = context.read(lambda records: records.get(session_key(session), Session))
    if stored is None or stored.step <= 1:
        return False
    latest = context.store.journal(context.scope, session=session, last=MAX_OUTCOMES)
    return stored.step > 1 + sum(OUTCOME_MARK in entry.event_id for entry in latest)


def _declared(parts: Assembly, event: Mapping[str, Any]) -> Declared | None:
    if event["type"] != "tool_call":
        return None
    tools, is_other = parts.classifier.tools, event["kind"] == "other"
    tool = tools.get(event["name"]) if is_other else tools.get(event.get("tool", "")) or tools.get(event["kind"])
    if tool is None:
        return None
    kind = tool.class_for(event.get("input" if is_other else "arguments"))
    return Declared(kind.name.lower(), tool.paths, tool.transient)


def _as_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key_text(name): _as_json(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    return value if isinstance(value, int | float | None) else clip(str(value), MAX_TEXT_CHARS)
