"""What an adapter must remember about a session from one hook to the next.

Hooks of one session reach different processes, so this is a file. It lies outside the store because `guarded` is
needed just when the store fails. Losing it costs a token reading or a pending notice, never a protocol's state.
"""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from attrs import Factory, define
from cattrs.errors import BaseValidationError
from filelock import FileLock

from batonpass.engine.codec import converter
from batonpass.engine.verdicts import Decision
from batonpass.hosts.moments import paragraphs
from batonpass.hosts.state import folder_of, replace_file, state_file

LOCK_SECONDS = 15


@define
class OpenCall:
    id: str
    tool: str
    digest: str  # Of the input, for clients whose calls have no id.
    agent: str = ""
    background: bool = False


@define
class Notes:
    session: str = ""
    host: str = ""
    workspace: str = ""  # Fixed by the first hook, wherever the agent goes later.
    guarded: bool = False  # Under a marathon or a baton.
    ended: bool = False
    warned: bool = False  # The user knows that the engine is failing.
    fired: dict[str, float] = Factory(dict)  # When each kind of hook last came, for `doctor`.

    calls: int = 0
    open: list[OpenCall] = Factory(list)
    refusal: str = ""  # A digest of the last refused stop's reason, which Gemini CLI sends back as a prompt.
    for_agent: str = ""  # Text that waits for a hook that can carry it.
    for_user: str = ""
    told: str = ""  # A digest of the last text for the user.

    offsets: dict[str, int] = Factory(dict)  # How far each transcript has been read.
    tokens: int | None = None
    window: int | None = None
    said_id: str = ""
    said: str = ""  # Waits for the next call: if a stop comes first, it is the stop's text.
    final: str = ""  # A digest of the last stop's text, which the transcript may bring late.

    def tell_user(self, decision: Decision, routine: bool = False) -> None:
        """Each new engine repeats its warning about the policy, and without a resident every hook has a new one."""
        if decision.to_user:
            told, self.told = self.told, digest(decision.to_user)
            if not routine or decision.findings or told != self.told:
                self.for_user = paragraphs(self.for_user, decision.to_user)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def read_notes(session: str) -> Notes:
    return _load(state_file("sessions", session))


def forget_notes(session: str) -> None:
    state_file("sessions", session).unlink(missing_ok=True)


def notes_in(workspace: str, host: str) -> list[Notes]:
    everywhere = (_load(path) for path in folder_of("sessions").glob("[!.]*") if not path.suffix)
    return [notes for notes in everywhere if (notes.workspace, notes.host) == (workspace, host)]


@contextlib.contextmanager
def editing(session: str, wait_seconds: float = LOCK_SECONDS) -> Iterator[Notes]:
    """Also puts a session's overlapping hooks in a row."""
    path = state_file("sessions", session)
    with FileLock(path.with_suffix(".lock"), timeout=wait_seconds).acquire(poll_interval=0.002):
        notes = _load(path)
        notes.session = session
        try:
            yield notes
        finally:  # Else a transcript row that the engine cannot take would fail every later hook too.
            replace_file(path, json.dumps(converter.unstructure(notes)).encode())


def _load(path: Path) -> Notes:
    try:
        return converter.structure(json.loads(path.read_bytes()), Notes)
    except (OSError, ValueError, TypeError, BaseValidationError):
        return Notes()
