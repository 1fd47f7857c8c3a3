"""Starts a session: which program, its process, and the workspace that it runs in.

Only the user's own configuration names the program, never a workspace.
"""

import contextlib
import os
import shlex
import signal
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path

from attrs import frozen

from batonpass import Decision, Engine
from batonpass.engine.errors import InputError
from batonpass.engine.inputs import nearest
from batonpass.engine.log import logger
from batonpass.engine.store import Scope, Store
from batonpass.engine.text import clip
from batonpass.formats.wire import Power
from batonpass.hosts import NAMES, host_named, workspaces
from batonpass.hosts.clients.failures import Failure
from batonpass.hosts.clients.host import Host
from batonpass.hosts.setup.commands import PORTABLE, PROGRAM
from batonpass.hosts.setup.installation import forms_for
from batonpass.hosts.setup.messages import PROGRAM_MISSING
from batonpass.hosts.state import folder_of
from batonpass.hosts.workspaces import KeptEngine, has_hooks_for
from batonpass.runtime.core import Launch
from batonpass.runtime.home import NO_LINE, UserConfig, config_file
from batonpass.runtime.processes import KILL, ProcessTree, command_for, find_program
from batonpass.runtime.queries import StoreQueries

PROMPT = "{prompt}"


class NotSetUp(InputError):
    """A workspace has no hooks for the client."""


@frozen
class Launcher:
    name: str
    command: tuple[str, ...]
    host: Host | None = None  # None for a command that is wholly the user's.

    def __str__(self) -> str:
        return shlex.join(self.command)

    def program(self) -> str:
        """Found before the session moves to its workspace, where a clone could have put one of the same name."""
        name = os.path.expanduser(self.command[0])
        if os.path.dirname(name) and not os.path.isabs(name):
            raise InputError(f"{config_file()}: launchers.{self.name} needs a full path or a bare name, not {name}")
        if not (found := find_program(name)):
            raise InputError(f"the program `{name}` is not on the PATH, or cannot be run")
        return found

    def check(self, workspace: str) -> None:
        """Raises `InputError` if a session would not start there, or would start unguarded."""
        if self.host:
            _check_hooks(self.host, Path(workspace))
        self.program()


def _check_hooks(host: Host, workspace: Path) -> None:
    if not (forms := forms_for(host, workspace)):
        raise NotSetUp(
            f"{host.title} has no batonpass hooks in {workspace}. Run `batonpass install {host.name}` there. "
            f"{host.installation().still_to_do.en}"
        )
    if all(form in PORTABLE for form in forms) and not find_program(PROGRAM):
        raise InputError(PROGRAM_MISSING.en)
    for obstacle in host.obstacles(workspace):
        raise InputError(obstacle.en)


def named(name: str, config: UserConfig) -> Launcher:
    """Under a client's name, the user's list is the program and their own options."""
    command = config.launchers.get(name, (name,) if name in NAMES else None)
    if command is None:
        known = [*NAMES, *config.launchers]
        raise InputError(f'unknown launcher "{name}"{nearest(name, known)}. Launchers are listed in {config_file()}')
    if not command or not command[0] or any("\0" in word for word in command):
        raise InputError(f"{config_file()}: launchers.{name} must be a program and its arguments")
    if any(PROMPT in word and word != PROMPT for word in command) or command[0] == PROMPT:
        raise InputError(f"{config_file()}: in launchers.{name}, {PROMPT} must be an argument of its own")
    if name not in NAMES or PROMPT in command:
        return Launcher(name, command)
    host = host_named(name)
    return Launcher(name, (*command, *(word for word in host.command_line.turn if word not in command)), host)


def choose(given: str, config: UserConfig, workspace: str) -> Launcher:
    """The one given, else the user's default, else the only client that is set up in the workspace."""
    if name := given or config.launcher:
        return named(name, config)
    installed = [name for name in NAMES if has_hooks_for(Path(workspace), name)]
    installed = installed or [name for name in NAMES if forms_for(host_named(name), Path(workspace))]
    if not installed:
        raise NotSetUp(f"no client is set up in {workspace}. Run `batonpass install {'|'.join(NAMES)}`.")
    if len(installed) > 1:
        raise InputError(
            f"several clients are set up in {workspace}: {', '.join(installed)}. "
            f'Name one on the command line, or put launcher = "{installed[0]}" in {config_file()}'
        )
    return named(installed[0], config)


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
        variables = launcher.host.command_line.variables if launcher.host else {}
        prompt = prompt.replace("\n", launcher.host.command_line.line_break) if launcher.host else prompt
        try:
            descriptor, log = tempfile.mkstemp(".log", f"{time.strftime('%Y%m%d-%H%M%S')}-{label}-", folder_of(LOGS))
            self.log = Path(log)
            # Files, not pipes: the session depends on nobody to feed or to drain them.
            with open(descriptor, "wb") as output, tempfile.TemporaryFile() as given:
                given.write(b"" if PROMPT in launcher.command else prompt.encode(errors="replace"))
                given.seek(0)
                self._popen = ProcessTree(
                    command_for([launcher.program(), *arguments, *extra]),
                    cwd=workspace,
                    env={**variables, **os.environ, "PWD": workspace},
                    stdin=given,
                    stdout=output,
                    stderr=output,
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

    def ending(self) -> str:
        """The last part of what it printed."""
        return self._read(-_READ_BYTES)

    def outcome(self) -> str:
        """How it ended, with its last words."""
        code = self.exit_code or 0
        how = f"was ended by signal {-code}" if code < 0 else f"exited with {code}"
        last = " ".join(self.ending().strip().splitlines()[-2:])
        return f"`{self._name}` {how}" + (f": {clip(last, 300)}" if last else "")

    def end(self) -> None:
        """First as Ctrl-C would, so that a client can save its conversation and end its own children."""
        for number in (signal.SIGINT, signal.SIGTERM, KILL):
            if self.exit_code is None:
                self._signal(number)

    def kill(self) -> None:
        """With all that is left of its group. A client would record a gentler signal as the user's interrupt."""
        self._signal(KILL)

    def _signal(self, number: int) -> None:
        self._popen.signal_all(number)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._popen.wait(GRACE_SECONDS)

    def _read(self, offset: int) -> str:
        try:
            with self.log.open("rb") as file:
                file.seek(offset if offset >= 0 else max(self.log.stat().st_size + offset, 0))
                return file.read(_READ_BYTES).decode(errors="replace")
        except OSError:
            return ""


@frozen
class Resume:
    session: str
    line: str
    prompt: str


@frozen
class Reopening:
    flag: str
    session: str
    briefing: str = ""  # For an agent that has lost its history.


class WorkspaceLauncher:
    """Safe from threads. `tell` gets each notice that its own events bring."""

    def __init__(self, root: str, store: Store, launcher: Launcher, tell: Callable[[str], None]) -> None:
        self.root, self.launcher, self.tell = root, launcher, tell
        self.scope = Scope("", root)
        self.queries = StoreQueries(store, self.scope)
        self._kept = KeptEngine(root, store)

    @property
    def engine(self) -> Engine:
        """Under the policy that the hooks have now: with an older one, a tick could take a consent for lapsed."""
        return self._kept.current()

    @property
    def enforcing(self) -> bool:
        return self.queries.power() is Power.ON and not self.engine.policy.observe

    def claim(self, line: str, attended: bool = False) -> Launch | None:
        """The line's baton, if it is due. For a user who is waiting, an `attended` one is due sooner."""
        return workspaces.claim_baton(self.engine, line, self.tell, launcher=str(self.launcher), attended=attended)

    def start(self, prompt: str, label: str, extra: tuple[str, ...] = ()) -> Process:
        """Raises `InputError` if the session would be unguarded, or does not start."""
        self.launcher.check(self.root)
        return Process(self.launcher, self.root, prompt, label, extra)

    def give_back(self, launch: Launch, failure: Failure) -> None:
        logger(line=launch.line).warning("launch failed", workspace=self.root, baton=launch.baton, error=failure.error)
        self._send(type="launch_failed", baton=launch.baton, **failure.fields())

    def report(self, session: str, failure: Failure, attended: bool = False) -> Decision:
        """The session's process has failed. It did not say that it is gone, so its lock would stay."""
        logger(session=session).warning("client failed", workspace=self.root, cause=failure.cause.value)
        if not self.queries.session(session).ended:
            self._send(type="session_end", session=session)
        fields = {"client": self.client, "attended": attended, **failure.fields()}
        return self._send(type="client_ended", session=session, **fields)

    def claim_resume(self, session: str = "") -> Resume | None:
        """That session, or else any of this client, if its wait is over. It is then the caller's to start."""
        wanted = {"resume": session} if session else {"client": self.client, "launcher": str(self.launcher)}
        orders = self._send(type="tick", line=NO_LINE, **wanted).result.get("resume", ())
        return next((Resume(order["session"], order["line"], order["prompt"]) for order in orders), None)

    def reopen(self, session: str) -> Reopening:
        """If the client has kept nothing of the session, a new one goes on as it, as after a clear."""
        assert self.launcher.host is not None
        command_line, by_agent = self.launcher.host.command_line, ("agent_message", "tool_call", "action", "stop")
        if command_line.keeps_unanswered or any(entry.type in by_agent for entry in self.queries.journal(session)):
            return Reopening(command_line.resume, session)
        heir = str(uuid.uuid4())
        decision = self.engine.send({"type": "session_start", "session": heir, "source": "clear", "previous": session})
        return Reopening(command_line.choose_id, heir, decision.to_agent)

    @property
    def client(self) -> str:
        """Empty for a command that is wholly the user's, whose sessions cannot be resumed."""
        return self.launcher.host.name if self.launcher.host else ""

    def _send(self, **event: object) -> Decision:
        decision = self.engine.send(event)
        if decision.to_user:
            self.tell(decision.to_user)
        return decision

    def awaits(self, launch: Launch) -> bool:
        """Whether the baton is still waiting for its successor."""
        return self.queries.awaits_successor(launch.baton)
