"""What an adapter must remember about a session from one hook to the next.

Hooks of one session reach different processes, so this is a file. Losing it costs a token reading, a call's result or a
pending notice, never a protocol's state. `guarded` is needed just when things fail, so it also has a marker file.
"""

import contextlib
import hashlib
import json
import os
import threading
import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from attrs import Factory, define
from cattrs.errors import BaseValidationError
from filelock import lock_descriptor, unlock_descriptor

from batonpass.engine.codec import converter
from batonpass.engine.text import Text, spoken
from batonpass.engine.verdicts import Decision
from batonpass.hosts.clients.tasks import Task
from batonpass.hosts.messages import paragraphs
from batonpass.hosts.state import files_of, state_file

LOCK_SECONDS = 15
_BUSY = "an earlier hook of this session has not finished"
_OPEN = os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0)


@define
class OpenCall:
    id: str
    tool: str
    digest: str  # Of the input, for clients whose calls have no id.
    agent: str = ""
    task: Task | None = None  # If it goes on in the background.
    question: str = ""  # The id of ours, while the client's own prompt asks the user about it.
    returned: bool = False  # Its hook has come, but did not say how it ended.
    output: str = ""  # What that hook had of it.
    runs_client: bool = False  # Its command names the client, so it may resume this very session.
    dialog: str = ""  # Its input as JSON, if it asks the user.


@define
class SetTimer:
    words: str  # A digest of its prompt.
    due: float


@define
class ProposedPlan:
    text: str = ""
    call: str = ""
    with_stop: bool = False  # No call shows it: the client does when the agent stops.
    shown: bool = False  # To a person, for a client that says so.
    awaited: bool = False  # The transcript has yet to give its answer.


@define
class Notes:
    session: str = ""
    host: str = ""
    workspace: str = ""  # Fixed by the first hook, wherever the agent goes later. See `moving` for the exceptions.
    inode: int = 0  # Of that folder, to know it under another name.
    language: str = ""
    guarded: bool = False  # Under a marathon or a baton.
    ended: bool = False
    process: str = ""  # The client's, if its start named one.
    released: bool = False  # The user switched its workspace off after the folder was gone.
    warned: bool = False  # The user knows that the engine is failing.
    fired_at: float = 0.0  # When its last hook came.
    arrivals: str = ""  # The last hooks, and how they came. See `routes`.

    calls: int = 0
    open: list[OpenCall] = Factory(list)
    refusal_lines: list[str] = Factory(list)  # Digests of the lines of the last refused stop's reason.
    timers: list[SetTimer] = Factory(list)
    resumed_by_agent: bool = False  # So the next prompt is the agent's own.
    forked_at: float = 0  # Earlier rows of its transcript are its parent's.
    parent_unknown: bool = False  # It is a fork, and we have yet to learn of which session.
    told_of_transcript: bool = False
    told_of_tools: str = ""  # The delivery of the hook that did so in this context.
    planning: bool = False
    plan_file: str = ""
    plan: ProposedPlan | None = None  # Until it is approved, or the user speaks.
    for_agent: str = ""  # Text that waits for a hook that can carry it.
    for_user: str = ""
    told: str = ""  # A digest of the last text for the user.

    transcript: str = ""  # The main agent's.
    offsets: dict[str, int] = Factory(dict)  # How far each transcript has been read.
    tokens: int | None = None
    window: int | None = None
    said_id: str = ""
    said: str = ""  # Waits for the next call: if a stop comes first, it is the stop's text.
    final: str = ""  # A digest of the last stop's text, which the transcript may bring late.

    def say(self, to_agent: Text | str = "", to_user: Text | str = "") -> None:
        self.for_agent = paragraphs(self.for_agent, spoken(to_agent, self.language))
        self.for_user = paragraphs(self.for_user, spoken(to_user, self.language))

    def tell_user(self, decision: Decision, routine: bool = False) -> None:
        """Each new engine repeats its warning about the policy, and without a resident every hook has a new one."""
        if decision.to_user:
            told, self.told = self.told, digest(decision.to_user)
            if not routine or decision.findings or told != self.told:
                self.for_user = paragraphs(self.for_user, decision.to_user)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def read_notes(session: str) -> Notes:
    """Without waiting for the lock."""
    notes = _load(state_file("sessions", session))
    notes.guarded = state_file("guarded", session).exists()
    return notes


def forget_notes(session: str) -> None:
    state_file("sessions", session).unlink(missing_ok=True)


def all_notes() -> list[Notes]:
    return [_load(path) for path in files_of("sessions")]


def notes_in(workspace: str, host: str) -> list[Notes]:
    return [notes for notes in all_notes() if (notes.workspace, notes.host) == (workspace, host)]


@contextlib.contextmanager
def editing(session: str, wait_seconds: float = LOCK_SECONDS) -> Iterator[Notes]:
    """Also makes a session's overlapping hooks wait for each other."""
    deadline, path = time.monotonic() + wait_seconds, state_file("sessions", session)
    with _in_turn(session, wait_seconds), open(os.open(path, _OPEN, 0o600), "r+b", buffering=0) as file:
        while not lock_descriptor(file.fileno(), blocking=False):
            if time.monotonic() > deadline:
                raise TimeoutError(_BUSY)
            time.sleep(0.002)
        saved = file.read()
        notes = _parse(saved)
        notes.session, was_guarded = session, notes.guarded
        try:
            yield notes
        finally:  # Else a transcript row that the engine cannot take would fail every later hook too.
            if notes.guarded != was_guarded:
                marker = state_file("guarded", session)
                marker.touch() if notes.guarded else marker.unlink(missing_ok=True)
            file.seek(0)
            # One write, padded over the old text: a new file for each hook would cost as much as the decision.
            file.write(json.dumps(converter.unstructure(notes)).encode().ljust(len(saved)))
            unlock_descriptor(file.fileno())


@contextlib.contextmanager
def _in_turn(session: str, wait_seconds: float) -> Iterator[None]:
    """Threads wait here. Asking for the file's lock again and again, they would slow down the one that has it."""
    if not (lock := _lock_of(session)).acquire(timeout=wait_seconds):
        raise TimeoutError(_BUSY)
    try:
        yield
    finally:
        lock.release()


@lru_cache(256)
def _lock_of(session: str) -> threading.Lock:
    return threading.Lock()


def _load(path: Path) -> Notes:
    try:
        with path.open("rb", buffering=0) as file:
            file.seek(1)  # On Windows the lock is on the first byte, and keeps readers from it.
            return _parse(b"{" + file.read())
    except OSError:
        return Notes()


def _parse(saved: bytes) -> Notes:
    try:
        return converter.structure(json.loads(saved), Notes)
    except (ValueError, TypeError, BaseValidationError):
        return Notes()
