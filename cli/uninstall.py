"""`batonpass uninstall`"""

from pathlib import Path

import click

from batonpass.cli.common import say
from batonpass.cli.hosting import dry_run_option, host_choice, project_option, show_changes
from batonpass.hosts import NAMES, host_named


@click.command("uninstall")
@click.argument("client", type=host_choice, required=False)
@project_option
@dry_run_option
def command(client: str | None, project: Path, dry_run: bool) -> None:
    """Take batonpass out of a client's settings, or out of all. Stored state and documents stay."""
    from batonpass.hosts.setup.installer import uninstall

    hosts = [host_named(name) for name in ([client] if client else NAMES)]
    changes = [change for host in hosts for change in uninstall(host, project, dry_run=True)]
    if not dry_run:
        for host in hosts:
            uninstall(host, project)
    show_changes(changes, dry_run)
    if not changes:
        say("batonpass is not set up here.")
