"""Keeps the engine loaded between hooks: `python -m batonpass.hosts.hooks.resident ADDRESS`.

It holds no truth, so it may end at any time: the next hook starts another. `forward` describes its address.
"""

import contextlib
import hmac
import os
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

from filelock import FileLock, Timeout

from batonpass.hosts.hooks import forward, startup
from batonpass.hosts.hooks.bridge import Bridge
from batonpass.hosts.state import Stamp, stamp_of
from batonpass.runtime.files import remove_file, replace_file
from batonpass.runtime.home import state_folder

IDLE_SECONDS = 900.0
CHECK_SECONDS = 2.0
MAX_CALLERS = 256


class Resident:
    def __init__(self, path: Path, idle_seconds: float = IDLE_SECONDS, check_seconds: float = CHECK_SECONDS) -> None:
        self._path, self._idle_seconds, self._check_seconds = path, idle_seconds, check_seconds
        self._bridge = Bridge()
        self._sources: dict[str, Stamp | None] = {}
        self._callers_key, self._own_key = os.urandom(forward.KEY_BYTES), os.urandom(forward.KEY_BYTES)

    def serve(self) -> None:
        """Returns soon if another resident has the address, and else when it retires."""
        lock = FileLock(f"{self._path}.lock", timeout=2 * self._check_seconds)  # The other may be about to retire.
        with contextlib.suppress(Timeout), ThreadPoolExecutor(MAX_CALLERS) as pool, lock:
            self._is_current()
            with self._listen() as listener:
                startup.mark_started(str(self._path))
                listener.settimeout(self._check_seconds)
                try:
                    self._accept(listener, pool)
                finally:
                    remove_file(self._path)

    def _listen(self) -> socket.socket:
        if forward.BY_PORT:
            listener = socket.create_server(("127.0.0.1", 0), backlog=MAX_CALLERS)
            port = listener.getsockname()[1].to_bytes(2)
            replace_file(self._path, self._callers_key + self._own_key + port, mode=0o600, locked=True, sync=False)
        else:
            self._path.unlink(missing_ok=True)
            listener = socket.create_server(str(self._path), family=socket.AF_UNIX, backlog=MAX_CALLERS)
            self._path.chmod(0o600)
        return listener

    def _accept(self, listener: socket.socket, pool: ThreadPoolExecutor) -> None:
        used = checked = time.monotonic()
        is_current = pool.submit(self._is_current)  # In the pool, since on Windows it takes as long as several hooks.
        while time.monotonic() - used < self._idle_seconds:
            with contextlib.suppress(TimeoutError):
                pool.submit(self._answer, listener.accept()[0])
                used = time.monotonic()
            if is_current.done() and not is_current.result():
                return
            if time.monotonic() - checked >= self._check_seconds:
                if not (self._path.exists() and state_folder().exists()):
                    return
                checked = time.monotonic()
                if is_current.done():
                    is_current = pool.submit(self._is_current)

    def _is_current(self) -> bool:
        """Whether the code that is loaded is still the code on disk."""
        modules = [module for name, module in sys.modules.copy().items() if name.partition(".")[0] == "batonpass"]
        stamps = {module.__file__: stamp_of(module.__file__) for module in modules if module.__file__}
        return all(self._sources.setdefault(source, stamp) == stamp for source, stamp in stamps.items())

    def _answer(self, client: socket.socket) -> None:
        with client, contextlib.suppress(OSError):
            client.settimeout(10)
            if forward.BY_PORT:
                if not hmac.compare_digest(client.recv(forward.KEY_BYTES), self._callers_key):
                    return
                client.sendall(self._own_key)
            client.sendall(self._reply(b"".join(iter(lambda: client.recv(1 << 16), b""))))

    def _reply(self, request: bytes) -> bytes:
        with contextlib.suppress(ValueError):
            *fields, payload = request.split(b"\0", 3)
            host, project, delivery = map(os.fsdecode, fields)
            if not self._bridge.needs_own_process(host, payload):
                return forward.ANSWERED + self._bridge.answer_bytes(host, payload, project, delivery)
        return forward.DECLINED


if __name__ == "__main__":
    import_module("batonpass.runtime.core")  # Before it listens, so that a broken installation is a failed start.
    Resident(Path(sys.argv[1])).serve()
    os._exit(0)
