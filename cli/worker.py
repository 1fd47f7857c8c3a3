"""`batonpass worker`"""

import signal
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from batonpass.cli.serving import open_worker, serving_options, tell


@click.command("worker")
@serving_options
def command(launcher: str, workspaces: Sequence[Path], everywhere: bool, store: str, max_sessions: int) -> None:
    """Start a new session for each baton that falls due, until Ctrl-C.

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
    worker.roster.check()
    _on_first_signal(worker.stop)
    if location != default_store():
        tell("", f"A client's hooks use the store that {config_file()} names. It must be this one.")
    tell("", "Waiting for batons. Ctrl-C stops the worker, but not the sessions that it started.")
    if is_postgres(location):
        worker.listen(location)
    else:
        worker.poll()
    tell("", f"Stopped. Sessions still running: {len(worker.crew)}.")


def _on_first_signal(stop: Callable[[], None]) -> None:
    """A second one ends the process, which may be waiting for a server that is down."""

    def hear(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        threading.Thread(target=stop).start()  # This handler may have interrupted the holder of its lock.

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, hear)
