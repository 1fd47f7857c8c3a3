"""`batonpass doctor`"""

from pathlib import Path

import click

from batonpass.cli.common import say
from batonpass.cli.hosting import host_choice, project_option
from batonpass.hosts import NAMES, host_named


@click.command("doctor")
@click.argument("client", type=host_choice, required=False)
@project_option
@click.option(
    "--live", is_flag=True, help="Start the client with a test prompt. The model gets it only if hooks do not fire."
)
def command(client: str | None, project: Path, live: bool) -> None:
    """Check that hooks really fire, and name the fix if not. Exits 1 if anything is wrong or not yet proven."""
    from batonpass.hosts.setup import doctor

    hosts = (
        [host_named(client)] if client else [h for h in map(host_named, NAMES) if doctor.installed_around(h, project)]
    )
    sections = {"batonpass": doctor.check_engine(project)}
    sections |= {host.title: doctor.check_host(host, project, live) for host in hosts}
    healthy = bool(hosts)
    for title, checks in sections.items():
        say(title, bold=True)
        for check in checks:
            healthy &= check.ok
            say(f"  {'ok ' if check.ok else 'FIX'}  {check.subject}: {check.detail}", fg=None if check.ok else "red")
    if not hosts:
        say(f"No client is set up in {project}. Run `batonpass install {'|'.join(NAMES)}`.", fg="red")
    click.get_current_context().exit(0 if healthy else 1)
