"""One throwaway user, project, network and model."""

import subprocess
import sys
import tempfile
from pathlib import Path

from attrs import frozen

import batonpass
from support.rig.clients import BIN, CLIENTS
from support.rig.isolation import SYSTEM_PATH, Network
from support.rig.model import Model, messages, text_of
from support.rig.script import say

TIMEOUT_SECONDS = 300


@frozen
class Turn:
    session: str
    output: str  # What the client printed.
    requests: list  # What the model was sent, one for each step.

    def before(self, step):
        """The whole conversation as the model saw it before that step."""
        return text_of(messages(self.requests[step]))

    @property
    def heard(self):
        return self.before(-1)


class Rig:
    program = Path(sys.executable).with_name("batonpass")

    def __init__(self, folder, host):
        self.host, self.client = host, CLIENTS[host]
        self.home, self.project, temp = (folder.resolve() / name for name in ("home", "project", "tmp"))
        for each in (self.home, self.project, temp):
            each.mkdir(parents=True)
        self._runtime = tempfile.TemporaryDirectory()  # A socket's path must be short.
        self._network = Network()
        self.model = Model(self._network.listener, self.project, self.client)
        self.url = f"http://127.0.0.1:{self.model.server_address[1]}"
        self.env = {
            "PATH": f"{BIN}:{self.client.program(host).parent}:{Path(sys.executable).parent}:{SYSTEM_PATH}",
            "HOME": self.home,
            "BATONPASS_HOME": self.home / "batonpass",
            "TMPDIR": temp,
            "XDG_RUNTIME_DIR": self._runtime.name,
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
        } | self.client.configure(self.home, self.project, self.url)
        self.run(["git", "init", "--quiet"], check=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._network.close()
        self.model.shutdown()
        self.model.server_close()
        self._runtime.cleanup()

    def kill_client(self, _request):
        """A step: the client dies while it waits for the model."""
        self._network.kill(lambda arguments: arguments[0] == bytes(self.client.program(self.host)))
        return say("Too late.")

    def start(self, argv, **options):
        """Starts a program in the project, inside the isolation. The options are those of `Popen`."""
        return subprocess.Popen(self._network.command(argv, self.env), **{"cwd": self.project} | options)

    def run(self, argv, input="", check=False, cwd=None):
        command = self._network.command(argv, self.env)
        done = subprocess.run(
            command,
            cwd=cwd or self.project,
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
        )
        assert not check or done.returncode == 0, f"{argv} exited {done.returncode}:\n{done.stdout}\n{done.stderr}"
        return done

    def batonpass(self, *arguments, input="", check=True):
        return self.run([self.program, *arguments], input, check)

    def install(self):
        """Installs batonpass, and does what it tells the user to do."""
        self.batonpass("install", self.host)
        self.client.review_hooks(self)

    def commit(self):
        self.run(["git", "add", "-A"], check=True)
        self.run(
            ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "All"],
            check=True,
        )

    def journal(self, kind, workspace=None):
        """What batonpass decided on the events of one type."""
        with batonpass.Engine(workspace or self.project, store=self.env["BATONPASS_HOME"] / "store.sqlite3") as engine:
            return [entry for entry in engine.journal() if entry["type"] == kind]

    def prompt(self, text, *steps, resume="", flags=(), cwd=None):
        """One headless turn of the client, in which the model takes these steps."""
        self.model.script(steps)
        first = len(self.model.requests)
        done = self.run(self.client.headless(text, resume, flags), check=True, cwd=cwd)
        session = self.client.session_in(done.stderr + done.stdout)
        return Turn(session, done.stdout + done.stderr, self.model.requests[first:])
