"""A session's process: started by argument list in its workspace, with a log of its own."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from batonpass.engine.errors import InputError
from batonpass.engine.text import clip
from batonpass.hosts.launch.launchers import PROMPT, Launcher
from batonpass.hosts.state import folder_of

LOGS = "logs"
GRACE_SECONDS = 5
_READ_BYTES = 16_384


class Process:
    """It leads its own process group, so it outlives its starter and hears none of the terminal's keys."""

    def __init__(self, launcher: Launcher, workspace: str, prompt: str, label: str, extra: Sequence[str] = ()) -> None:
        """Raises `InputError` if it does not start. `label` goes into the log's name."""
        self._name = os.path.basename(launcher.command[0])
        # Only a baton's prompt is ever an argument. The engine writes its opening, so it cannot be taken for a flag.
        arguments = [prompt if word == PROMPT else word for word in launcher.command[1:]]
        try:
            descriptor, log = tempfile.mkstemp(".log", f"{time.strftime('%Y%m%d-%H%M%S')}-{label}-", folder_of(LOGS))
            self.log = Path(log)
            # Files, not pipes: the session depends on nobody to feed or to drain them.
            with open(descriptor, "wb") as output, tempfile.TemporaryFile() as given:
                given.write(b"" if PROMPT in launcher.command else prompt.encode(errors="replace"))
                given.seek(0)
                self._popen = subprocess.Popen(
                    [launcher.program(), *arguments, *extra],
                    cwd=workspace,
                    env=os.environ | {"PWD": workspace},
                    stdin=given,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
        except OSError as error:
            raise InputError(f"`{self._name}` did not start: {error}") from None

    @property
    def exit_code(self) -> int | None:
        """None while it runs."""
        return self._popen.poll()

    def opening(self) -> str:
        """The first part of what it printed."""
        return self._read(0)

    def outcome(self) -> str:
        """How it ended, with its last words."""
        code = self.exit_code or 0
        how = f"was ended by signal {-code}" if code < 0 else f"exited with {code}"
        last = " ".join(self._read(-_READ_BYTES).strip().splitlines()[-2:])
        return f"`{self._name}` {how}" + (f": {clip(last, 300)}" if last else "")

    def end(self) -> None:
        """First as Ctrl-C would, so that a client can save its conversation and end its own children."""
        for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM)):
            if self.exit_code is None:
                with contextlib.suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                    self._signal(number)
                    self._popen.wait(GRACE_SECONDS)

    def _signal(self, number: int) -> None:
        if sys.platform == "win32":
            self._popen.terminate()
        else:
            os.killpg(self._popen.pid, number)

    def _read(self, offset: int) -> str:
        try:
            with self.log.open("rb") as file:
                file.seek(offset if offset >= 0 else max(self.log.stat().st_size + offset, 0))
                return file.read(_READ_BYTES).decode(errors="replace")
        except OSError:
            return ""
