"""Keeps the engine loaded between hooks: `python -m batonpass.hosts.hooks.resident SOCKET`.

It holds no truth, so it may end at any time: the next hook is answered by `oneshot`, which starts another.
Its socket is in a folder that only its owner can enter.
"""

import contextlib
import os
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

from filelock import FileLock, Timeout

from batonpass.hosts.hooks.bridge import Bridge
from batonpass.hosts.state import Stamp, stamp_of
from batonpass.runtime.home import state_folder

IDLE_SECONDS = 900.0
CHECK_SECONDS = 2.0


class Resident:
    def __init__(self, path: Path, idle_seconds: float = IDLE_SECONDS, check_seconds: float = CHECK_SECONDS) -> None:
        self._path, self._idle_seconds, self._check_seconds = path, idle_seconds, check_seconds
        self._bridge = Bridge()
        self._sources: dict[str, Stamp | None] = {}

    def serve(self) -> None:
        """Returns at once if another resident has the socket, and else when it retires."""
        with contextlib.suppress(Timeout), FileLock(f"{self._path}.lock", timeout=1), ThreadPoolExecutor(16) as pool:
            self._path.unlink(missing_ok=True)
            with socket.socket(socket.AF_UNIX) as listener:
                self._is_current()
                listener.bind(str(self._path))
                self._path.chmod(0o600)
                listener.listen(64)
                listener.settimeout(self._check_seconds)
                try:
                    self._accept(listener, pool)
                finally:
                    self._path.unlink(missing_ok=True)

    def _accept(self, listener: socket.socket, pool: ThreadPoolExecutor) -> None:
        used = checked = time.monotonic()
        while time.monotonic() - used < self._idle_seconds:
            with contextlib.suppress(TimeoutError):
                pool.submit(self._answer, listener.accept()[0])
                used = time.monotonic()
            if time.monotonic() - checked >= self._check_seconds:
                if not (self._path.exists() and state_folder().exists() and self._is_current()):
                    return
                checked = time.monotonic()

    def _is_current(self) -> bool:
        """Whether the code that is loaded is still the code on disk."""
        modules = [module for name, module in sys.modules.copy().items() if name.partition(".")[0] == "batonpass"]
        stamps = {module.__file__: stamp_of(module.__file__) for module in modules if module.__file__}
        return all(self._sources.setdefault(source, stamp) == stamp for source, stamp in stamps.items())

    def _answer(self, client: socket.socket) -> None:
        with client, contextlib.suppress(OSError, ValueError):
            client.settimeout(10)
            request = b"".join(iter(lambda: client.recv(1 << 16), b""))
            host, project, payload = request.split(b"\0", 2)
            if self._bridge.needs_own_process(host.decode(), payload):
                return
            client.sendall(b"+" + self._bridge.answer_bytes(host.decode(), payload, os.fsdecode(project)))


if __name__ == "__main__":
    if os.environ.get("BATONPASS_HOME"):
        os.environ["BATONPASS_HOME"] = str(state_folder())
    import_module("batonpass.runtime.core")  # Now, and not while a hook waits.
    os.chdir("/")  # So that it keeps no project's folder in use.
    Resident(Path(sys.argv[1])).serve()
    os._exit(0)
