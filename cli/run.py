"""`batonpass run`"""

import contextlib
import sys
from pathlib import Path

import click

from batonpass.cli.common import say, workspace_option
from batonpass.cli.hosting import host_choice, workspace_of


@click.command("run")
@click.argument("task")
@click.option("--host", type=host_choice, help="The client. By default your launcher, else the one set up here.")
@workspace_option
def command(task: str, host: str | None, workspace: Path | None) -> None:
    """Take a task through as many sessions as it needs, with one confirmation.

    The agent shows a plan card, and you confirm or adjust it here. When a context is spent, the next session starts
    by itself. Ctrl-C pauses. It exits 0 when the task is done, and 1 if work is left.

    \b
    batonpass run "Port the parser to the new API" --host claude
    batonpass run "resume line parser"
    """
    from batonpass.hosts.launch import launchers
    from batonpass.hosts.launch.run import Run
    from batonpass.hosts.launch.station import Station
    from batonpass.runtime.home import default_store, user_config
    from batonpass.stores import open_store

    folder, screen = workspace_of(workspace), Terminal()
    launcher = launchers.choose(host or "", user_config(), folder)
    with contextlib.closing(open_store(default_store())) as store:
        ending = Run(Station(folder, store, launcher, screen.say), screen, task).drive()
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
