"""Stand-ins for a remote sandbox's file API."""

import hashlib
import subprocess

from support.world import Agent


class DictFiles:
    def __init__(self, files=(), digests=True):
        self.files, self.digests = dict(files), digests
        self.calls = []
        self.fails = lambda number: False

    def _called(self, method, path):
        self.calls.append((method, path))
        if self.fails(len(self.calls)):
            raise RuntimeError("502 Bad Gateway")

    def list(self, path):
        self._called("list", path)
        found = {name: data for name, data in self.files.copy().items() if f"{name}/".startswith(f"{path}/")}
        return {name: hashlib.md5(data).hexdigest() if self.digests else "" for name, data in found.items()}

    def read(self, path):
        self._called("read", path)
        if path not in self.files:
            raise FileNotFoundError(path)
        return self.files[path]

    def write(self, path, data):
        self._called("write", path)
        self.files[path] = data

    def remove(self, path):
        self._called("remove", path)
        del self.files[path]


class ShellFiles:
    """Over a sandbox that can only run commands."""

    def _run(self, script, path, data=b""):
        done = subprocess.run(["sh", "-c", script, "sh", path], input=data, capture_output=True)
        if done.returncode == 44:
            raise FileNotFoundError(path)
        done.check_returncode()
        return done.stdout

    def list(self, path):
        rows = self._run('[ ! -e "$1" ] || find "$1" -name .git -prune -o -type f -exec md5sum {} +', path)
        return {row[34:]: row[:32] for row in rows.decode().splitlines()}

    def read(self, path):
        return self._run('[ -e "$1" ] || exit 44; cat "$1"', path)

    def write(self, path, data):
        self._run('mkdir -p "$(dirname "$1")" && cat > "$1"', path, data)

    def remove(self, path):
        self._run('rm "$1"', path)


class Elsewhere:
    """As much of a world as an agent needs. What it writes goes to the sandbox, if there is one."""

    def __init__(self, engine, files=None):
        self.engine, self.files, self.numbers = engine, files, iter(range(1, 10**6))

    def send(self, type, **fields):
        return self.engine.send({"type": type, **fields})

    def put(self, path, content):
        if self.files:
            self.files.files[path if path.startswith("/") else f"/testbed/{path}"] = content.encode()

    def agent(self, name="s"):
        return Agent(self, name)
