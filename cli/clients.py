"""Commands that connect an agent client: `install`, `uninstall`, `doctor`, `hook` and `mcp`."""

from pathlib import Path

import click

from batonpass.cli.common import (
    dry_run_option,
    host_choice,
    project_option,
    say,
    show_changes,
    workspace_of,
    workspace_option,
)
from batonpass.cli.language import language_or_locale
from batonpass.hosts import NAMES, host_named


@click.command("install")
@click.argument("client", type=host_choice)
@project_option
@dry_run_option
def install_command(client: str, project: Path, dry_run: bool) -> None:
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
            say(caveat.en, fg="yellow")
        say(f"Next: {host.installation().still_to_do.en}\nThen `batonpass doctor` shows whether the hooks fire.")


@click.command("uninstall")
@click.argument("client", type=host_choice, required=False)
@project_option
@dry_run_option
def uninstall_command(client: str | None, project: Path, dry_run: bool) -> None:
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


@click.command("doctor")
@click.argument("client", type=host_choice, required=False)
@project_option
@click.option(
    "--live", is_flag=True, help="Start the client with a test prompt. The model gets it only if hooks do not fire."
)
def doctor_command(client: str | None, project: Path, live: bool) -> None:
    """Check that hooks really fire, and name the fix if not. Exits 1 if anything is wrong or not yet proven."""
    from batonpass.hosts.setup import doctor, messages

    language = language_or_locale(doctor.language_in(project))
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
            mark = messages.OK if check.ok else messages.FIX
            row = messages.ROW.of(mark=mark, subject=check.subject, detail=check.detail)
            say(row[language], fg=None if check.ok else "red")
    if not hosts:
        say(messages.NO_CLIENT.of(project=project, names="|".join(NAMES))[language], fg="red")
    click.get_current_context().exit(0 if healthy else 1)


# A usage error exits 2, which clients take for a refusal. So this command has none.
@click.command("hook", context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("words", nargs=-1, type=click.UNPROCESSED)
def hook_command(words: tuple[str, ...]) -> None:
    """Answer one hook of a client (claude, codex or gemini) on standard input, without a resident process."""
    from batonpass.hosts import NAMES

    if not (host := next((word for word in words if word in NAMES), None)):
        raise click.ClickException(f"usage: batonpass hook {'|'.join(NAMES)} < HOOK.json")
    from batonpass.hosts.hooks.oneshot import answer_stdin

    answer_stdin(host)


@click.command("mcp")
@click.option("--host", type=host_choice, help="Also take this client's `mcp_tool` hooks.")
@workspace_option
@click.option("--session", default="", metavar="ID", help="For calls that no hook ties to one. By default a new one.")
def mcp_command(host: str | None, workspace: Path | None, session: str) -> None:
    """Serve the actions as MCP tools on standard input and output."""
    from batonpass.hosts.mcp import serve

    serve(host or "", workspace_of(workspace), session)
