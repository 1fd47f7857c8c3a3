"""Which program a new session is. Only the user's own configuration says so, never a workspace."""

import os
import shlex
import shutil
from pathlib import Path

from attrs import frozen

from batonpass.engine.errors import InputError
from batonpass.engine.inputs import nearest
from batonpass.hosts import NAMES, host_named
from batonpass.hosts.host import Host
from batonpass.hosts.workspaces import is_wired
from batonpass.runtime.home import UserConfig, config_file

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
        if not os.path.isabs(found := shutil.which(name) or ""):
            raise InputError(f"the program `{name}` is not on the PATH, or cannot be run")
        return found

    def check(self, workspace: str) -> None:
        """Raises `InputError` if a session would not start there, or would start unguarded."""
        if self.host:
            _check_hooks(self.host, Path(workspace))
        self.program()


def _check_hooks(host: Host, workspace: Path) -> None:
    if not is_wired(workspace, host.name):
        raise NotSetUp(
            f"{host.title} has no batonpass hooks in {workspace}. Run `batonpass install {host.name}` there. "
            f"{host.wiring().still_to_do}"
        )
    for obstacle in host.obstacles(workspace):
        raise InputError(obstacle)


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
    installed = [name for name in NAMES if is_wired(Path(workspace), name)]
    if not installed:
        raise NotSetUp(f"no client is set up in {workspace}. Run `batonpass install claude` (or codex, or gemini).")
    if len(installed) > 1:
        raise InputError(
            f"several clients are set up in {workspace}: {', '.join(installed)}. "
            f'Name one on the command line, or put launcher = "{installed[0]}" in {config_file()}'
        )
    return named(installed[0], config)
