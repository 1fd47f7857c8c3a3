"""A private network namespace with nothing in it but loopback."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"

# Opens a port inside the namespace, hands it out, and keeps the namespace alive until the test hangs up.
_KEEPER = """
import socket, subprocess
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
test, port = socket.socket(fileno=0), socket.create_server(("127.0.0.1", 0))
socket.send_fds(test, [b"."], [port.fileno()])
test.recv(1)
"""


def _unshare():
    return ["unshare", "--net"] + ([] if os.geteuid() == 0 else ["--map-root-user"])


def why_unavailable():
    """Why this machine cannot isolate a client, or None."""
    for program in ("unshare", "nsenter", "ip"):
        if not shutil.which(program, path=SYSTEM_PATH):
            return f"needs Linux with util-linux and iproute2: there is no `{program}`"
    if subprocess.run([*_unshare(), "true"], env={"PATH": SYSTEM_PATH}, capture_output=True).returncode:
        return "needs root, or user namespaces, to make a private network"
    return None


class Network:
    """`listener` is the one port that programs inside can reach."""

    def __init__(self):
        self._line, theirs = socket.socketpair()
        with theirs:
            keeper = [*_unshare(), sys.executable, "-I", "-S", "-c", _KEEPER]
            self._keeper = subprocess.Popen(keeper, stdin=theirs, env={"PATH": SYSTEM_PATH})
        _, ports, _, _ = socket.recv_fds(self._line, 1, 1)
        if not ports:
            raise RuntimeError(why_unavailable() or "the private network did not start")
        self.listener = socket.socket(fileno=ports[0])
        self._name = os.readlink(f"/proc/{self._keeper.pid}/ns/net")
        assert self._name != os.readlink("/proc/self/ns/net")

    def command(self, argv, env):
        """The command line that runs `argv` inside, with no variables but `env`."""
        user = [] if os.geteuid() == 0 else ["--user", "--preserve-credentials"]
        variables = [f"{name}={value}" for name, value in env.items()]
        return ["nsenter", f"--target={self._keeper.pid}", "--net", *user, "env", "-i", *variables, *map(str, argv)]

    def kill(self, wanted=lambda _arguments: True):
        """Ends those processes that were started inside."""
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                inside = os.readlink(process / "ns/net") == self._name
                if inside and wanted((process / "cmdline").read_bytes().split(b"\0")):
                    os.kill(int(process.name), signal.SIGKILL)

    def close(self):
        self.kill()
        self._line.close()
        self._keeper.wait()
