"""`batonpass install`"""

from pathlib import Path

import click

from batonpass.cli.common import say
from batonpass.cli.hosting import dry_run_option, host_choice, project_option, show_changes
from batonpass.hosts import host_named


@click.command("install")
@click.argument("client", type=host_choice)
@project_option
@dry_run_option
def command(client: str, project: Path, dry_run: bool) -> None:
    """Set up batonpass's hooks and tools for a client in this project. The rest of its settings stay as they are."""
    from batonpass.hosts.setup.installer import caveats, install

    host = host_named(client)
    changes = install(host, project, dry_run)
    show_changes(changes, dry_run)
    if not changes:
        say(f"Already set up for {host.title}.")
    if not dry_run:
        say(f"{host.title} may use batonpass's own tools without asking; no other permission is changed.")
        for caveat in caveats(host, project):
            say(caveat, fg="yellow")
        say(f"Next: {host.wiring().still_to_do}\nThen `batonpass doctor` shows whether the hooks fire.")
