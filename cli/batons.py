"""Commands that start sessions: `run`, `worker` and `tick`."""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from batonpass.cli.common import host_choice, say, workspace_of, workspace_option
from batonpass.hosts import NAMES
from batonpass.hosts.launch import MAX_SESSIONS

if TYPE_CHECKING:
    from batonpass.hosts.launch.worker import Worker

_OPTIONS = (
    click.option(
        "--launcher",
        default="",
        metavar="NAME",
        help=f"{', '.join(NAMES)}, or one from your configuration. By default yours, else the client set up here.",
    ),
    click.option(
        "--workspace",
        "workspaces",
        multiple=True,
        type=click.Path(file_okay=False, exists=True, path_type=Path),
        help="By default the one that you are in. Give it again for several.",
    ),
    click.option(
        "--all", "everywhere", is_flag=True, help="Every workspace that the store knows and this machine has."
    ),
    click.option("--store", default="", metavar="PATH|URL", help="By default the one that you use."),
    click.option(
        "--max-sessions",
        type=click.IntRange(min=1),
        default=MAX_SESSIONS,
        show_default=True,
        metavar="N",
        help="The most sessions that it has running. Further batons wait, unclaimed.",
    ),
)


def serving_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def open_worker(
    launcher: str, workspaces: Sequence[Path], everywhere: bool, location: str, max_sessions: int
) -> "Worker":
    """Its store is closed when the command ends."""
    from batonpass.hosts.launch.worker import Worker
    from batonpass.stores import open_store

    if everywhere and workspaces:
        raise click.UsageError("Give --all or --workspace, not both.")
    named = [] if everywhere else list(dict.fromkeys(map(workspace_of, workspaces))) or [workspace_of(None)]
    store = click.get_current_context().with_resource(contextlib.closing(open_store(location)))
    return Worker(store, named, launcher, tell, max_sessions)


def tell(workspace: str, text: str) -> None:
    """A reader that has gone away must not come between a claim and its start."""
    with contextlib.suppress(OSError):
        where = f"{os.path.basename(workspace)}: " if workspace else ""
        say(f"{time.strftime('%Y-%m-%d %H:%M:%S')}  {where}" + text.replace("\n", "\n" + " " * 21))


@click.command("run")
@click.argument("task")
@click.option("--host", type=host_choice, help="The client. By default your launcher, else the one set up here.")
@workspace_option
def run_command(task: str, host: str | None, workspace: Path | None) -> None:
    """Take a task through as many sessions as it needs, with one confirmation.

    The agent shows a plan card, and you confirm or adjust it here. When a context is spent, the next session starts
    by itself. A usage limit is waited out, and a client that fails is restarted. Ctrl-C pauses. It exits 0 when the
    task is done, and 1 if work is left.

    \b
    batonpass run "Port the parser to the new API" --host claude
    batonpass run "resume line parser"
    """
    from batonpass.hosts.launch import launchers
    from batonpass.hosts.launch.launchers import WorkspaceLauncher
    from batonpass.hosts.launch.run import Run
    from batonpass.runtime.home import default_store, user_config
    from batonpass.stores import open_store

    folder, screen = workspace_of(workspace), Terminal()
    launcher = launchers.choose(host or "", user_config(), folder)
    with contextlib.closing(open_store(default_store())) as store:
        ending = Run(WorkspaceLauncher(folder, store, launcher, screen.say), screen, task).drive()
    click.get_current_context().exit(int(ending))


class Terminal:
    def heading(self, text: str) -> None:
        say(f"\n{text}", bold=True)

    def say(self, text: str) -> None:
        say(f"\n{text}")

    def step(self, text: str) -> None:
        say(f"  {text}", dim=True)

    def ask(self, label: str) -> str:
        if sys.stdin.isatty() and sys.platform != "win32":
            import termios

            with contextlib.suppress(ImportError):
                import readline  # noqa: F401  (Importing it gives `input` line editing.)
            # What was typed before the question was shown is no answer to it.
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
        click.echo()
        return input(f"{label} > ")


@click.command("worker")
@serving_options
@click.option("--until-idle", is_flag=True, help="Leave when no session runs and none waits to be started.")
def worker_command(
    launcher: str, workspaces: Sequence[Path], everywhere: bool, store: str, max_sessions: int, until_idle: bool
) -> None:
    """Start a new session for each baton that falls due, and restart those that fail, until Ctrl-C.

    A session gets the permissions that you set for its client, and no more. Several workers may serve the same
    workspace: each baton goes to one.

    \b
    batonpass worker
    batonpass worker --all --launcher codex --store postgresql://db.example.com/batonpass
    """
    from batonpass.runtime.home import config_file, default_store
    from batonpass.stores import is_postgres

    location = store or default_store()
    worker = open_worker(launcher, workspaces, everywhere, location, max_sessions)
    worker.served.check()
    _on_first_signal(worker.stop)
    if location != default_store():
        tell("", f"A client's hooks use the store that {config_file()} names. It must be this one.")
    tell("", "Waiting for batons. Ctrl-C stops the worker, but not the sessions that it started.")
    if until_idle:
        worker.served.discover()
        worker.until_idle()
    else:
        worker.listen(location) if is_postgres(location) else worker.poll()
        worker.leave()
    tell("", f"Stopped. Sessions still running: {len(worker.pool)}.")


def _on_first_signal(stop: Callable[[], None]) -> None:
    """A second one ends the process, which may be waiting for a server that is down."""

    def hear(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        threading.Thread(target=stop).start()  # This handler may have interrupted the holder of its lock.

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, hear)


@click.command("tick")
@serving_options
def tick_command(launcher: str, workspaces: Sequence[Path], everywhere: bool, store: str, max_sessions: int) -> None:
    """Start the batons that are due now, and exit: a worker for cron, to be run every minute.

    It prints nothing if nothing is due, and exits 1 if a session could not be started. It does not count the
    sessions of earlier ticks against --max-sessions.

    \b
    * * * * *  batonpass tick --all
    """
    from batonpass.runtime.home import default_store

    if not open_worker(launcher, workspaces, everywhere, store or default_store(), max_sessions).once():
        click.get_current_context().exit(1)
