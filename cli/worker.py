"""`batonpass worker`"""

import signal
import threading
from collections.abc import Sequence
from pathlib import Path

import click

from batonpass.cli.serving import open_worker, serving_options, tell


@click.command("worker")
@serving_options
def command(launcher: str, workspaces: Sequence[Path], everywhere: bool, store: str) -> None:
    """Start a new session for each baton that falls due, until Ctrl-C.

    A session gets the permissions that you set for its client, and no more. Several workers may serve the same
    workspace: each baton goes to one.

    \b
    batonpass worker
    batonpass worker --all --launcher codex --store postgresql://db.example.com/batonpass
    """
    from batonpass.runtime.home import config_file, default_store
    from batonpass.stores import is_postgres

    location, stop = store or default_store(), threading.Event()
    worker = open_worker(launcher, workspaces, everywhere, location)
    worker.check()
    for number in (signal.SIGINT, signal.SIGTERM):
        # From a thread, because the handler may have interrupted the holder of the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    if location != default_store():
        tell("", f"A client's hooks use the store that {config_file()} names. It must be this one.")
    tell("", "Waiting for batons. Ctrl-C stops the worker, but not the sessions that it started.")
    if is_postgres(location):
        worker.listen(location, stop)
    else:
        worker.poll(stop)
    tell("", f"Stopped. Sessions still running: {worker.running}.")
