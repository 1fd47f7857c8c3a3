"""Watches one process of a client, and says how it failed. What follows from that is the engine's to decide."""

import time
from datetime import UTC, datetime

from batonpass.engine.text import clip
from batonpass.formats.prompt import is_resume
from batonpass.formats.wire import Cause
from batonpass.hosts.clients.failures import Failure
from batonpass.hosts.launch.launchers import Process, WorkspaceLauncher

LOOK_SECONDS = 1
ERROR_CHARS = 300
SAME_CHARS = 60  # Enough of an error to find it among the agent's own words.
_WORK = ("user_message", "tool_call", "action", "stop")


class Watch:
    def __init__(self, workspace: WorkspaceLauncher, prompt: str, label: str, extra: tuple[str, ...] = ()) -> None:
        """Starts the process. Raises `InputError` if it does not start."""
        self._workspace = workspace
        self._began_after = self._seen = self._last_entry(None)
        self._session, self._hung, self._restarts = "", False, is_resume(prompt)
        self.process: Process = workspace.start(prompt, label, extra)
        self._active_at = self._looked_at = time.monotonic()

    def end_if_hung(self, session: str) -> None:
        """`session` is empty before it arrives, and may be so again once it has left its line."""
        self._session = session = session or self._session
        if (now := time.monotonic()) - self._looked_at < LOOK_SECONDS:
            return
        self._looked_at, queries = now, self._workspace.engine.queries
        latest = self._last_entry(session) if session else 0
        # While batonpass is off, no event is recorded.
        if latest > self._seen or queries.has_call_under_way(session, time.time()) or not self._workspace.enforcing:
            self._seen, self._active_at = max(latest, self._seen), now
        elif now - self._active_at > queries.silent_seconds():
            self.end_as_hung()

    def end_as_hung(self) -> None:
        if self.process.exit_code is None:
            self._hung = True
            self.process.kill()

    def failure(self, session: str = "") -> Failure | None:
        """Of a process that has ended. None if it ended its turn, or was no restart and exited well without a hook."""
        code, host = self.process.exit_code or 0, self._workspace.launcher.host
        entries = list(self._workspace.queries.journal(session, after=self._began_after)) if session else []
        if self._hung:
            waited = host.read_error(self.process.ending(), code, datetime.now(UTC)) if host else None
            if waited and waited.resets_at:  # It was waiting out a limit by itself.
                return waited
            return Failure(Cause.HANG, "" if entries else "it ran no hook")
        work = [entry for entry in entries if entry.type in _WORK and not entry.agent]
        stop = work[-1] if work and work[-1].type == "stop" else None
        # After a turn that ended, or a signal, the last thing printed may be the agent's own words.
        readable = code >= 0 and not (stop and stop.decision.allowed)
        found = host.read_error(self.process.ending(), code, datetime.now(UTC)) if host and readable else None
        if found and not code and stop and found.error[:SAME_CHARS] in (stop.text or ""):
            found = None
        if not (code or found) and (stop or not (work or self._restarts)):
            return None
        if host:
            self.process.kill()  # A child that is left must not work on beside the restarted client.
        if found:
            return Failure(found.cause, clip(found.error, ERROR_CHARS), found.resets_at)
        return Failure(Cause.CRASH, self.process.outcome())

    def _last_entry(self, session: str | None) -> int:
        return max((entry.seq for entry in self._workspace.queries.journal(session, last=1)), default=0)
