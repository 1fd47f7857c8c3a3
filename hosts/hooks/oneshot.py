"""Answers one hook in a process of its own: `python -m batonpass.hosts.hooks.oneshot HOST [SOCKET]`.

This is the way when no resident answers. Given a socket's path, it then starts one for the next hook.
"""

import contextlib
import os
import subprocess
import sys

from batonpass.hosts.hooks.bridge import Bridge


def answer_stdin(host: str) -> None:
    project = os.environ.get(f"{host.upper()}_PROJECT_DIR", "")
    reply = Bridge(starts_workers=True).answer_bytes(host, sys.stdin.buffer.read(), project)
    sys.stdout.buffer.write(reply)
    sys.stdout.flush()


def start_resident(socket_path: str) -> None:
    nowhere = subprocess.DEVNULL
    resident = [sys.executable, "-E", "-P", "-m", "batonpass.hosts.hooks.resident", socket_path]
    with contextlib.suppress(OSError):
        subprocess.Popen(resident, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)


if __name__ == "__main__":
    answer_stdin(sys.argv[1])
    if path := "".join(sys.argv[2:3]):
        start_resident(path)
    os._exit(0)  # Without waiting for an engine that overran its deadline.
