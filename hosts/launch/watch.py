"""Watches one process of a client, and says how it failed. What follows from that is the engine's to decide."""

import time
from datetime import UTC, datetime

from batonpass.engine.text import clip
from batonpass.formats.wire import Cause
from batonpass.hosts.clients.failures import Failure
from batonpass.hosts.launch.launchers import Process, WorkspaceLauncher

LOOK_SECONDS = 1
ERROR_CHARS = 300
_WORK = ("user_message", "tool_call", "action", "stop")


class Watch:
    def __init__(self, workspace: WorkspaceLauncher, prompt: str, label: str, extra: tuple[str, ...] = ()) -> None:
        """Starts the process. Raises `InputError` if it does not start."""
        self._workspace = workspace
        self._began_after = self._seen = self._last_entry(None)
        self._hung = False
        self.process: Process = workspace.start(prompt, label, extra)
        self._active_at = self._looked_at = time.monotonic()

    def end_if_hung(self, session: str) -> None:
        if (now := time.monotonic()) - self._looked_at < LOOK_SECONDS:
            return
        self._looked_at, queries = now, self._workspace.engine.queries
        latest = self._last_entry(session)
        # While batonpass is off, no event is recorded.
        if latest > self._seen or queries.has_call_under_way(session, time.time()) or not self._workspace.enforcing:
            self._seen, self._active_at = max(latest, self._seen), now
        elif now - self._active_at > queries.silent_seconds() and self.process.exit_code is None:
            self._hung = True
            self.process.kill()

    def failure(self, session: str = "") -> Failure | None:
        """Of a process that has ended. None if it ended its turn, or exited well without a hook."""
        code, host = self.process.exit_code or 0, self._workspace.launcher.host
        if self._hung:
            return Failure(Cause.HANG, "")
        entries = self._workspace.queries.journal(session, after=self._began_after) if session else ()
        work = [entry for entry in entries if entry.type in _WORK and not entry.agent]
        stopped = bool(work) and work[-1].type == "stop"
        if not code and (stopped or not work):
            return None
        if host:
            self.process.kill()  # A child that is left must not work on beside the restarted client.
        # After a turn that ended, or a signal, the last thing printed may be the agent's own words.
        if host and code > 0 and not (stopped and work[-1].decision.allowed):
            found = host.read_error(self.process.ending(), code, datetime.now(UTC))
            if found:
                return Failure(found.cause, clip(found.error, ERROR_CHARS), found.resets_at)
        return Failure(Cause.CRASH, self.process.outcome())

    def _last_entry(self, session: str | None) -> int:
        return max((entry.seq for entry in self._workspace.queries.journal(session, last=1)), default=0)
