"""Commands that connect an agent client: `install`, `uninstall`, `doctor`, `hook` and `mcp`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, cast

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

if TYPE_CHECKING:
    from batonpass.hosts.setup.commands import Form


def _form(**flags: bool) -> "Form":
    chosen = [name for name, given in flags.items() if given]
    if len(chosen) > 1:
        raise click.UsageError(f"give only one of {', '.join(f'--{name}' for name in flags)}")
    return cast("Form", chosen[0] if chosen else "project")


@click.command("install")
@click.argument("client", type=host_choice)
@click.option("--user", is_flag=True, help="For all your projects.")
@click.option("--team", is_flag=True, help="In files that you commit. They have no path of this machine.")
@click.option("--plugin", is_flag=True, help="Write the client's plugin or extension, and say how to add it.")
@project_option
@dry_run_option
def install_command(client: str, project: Path, dry_run: bool, **flags: bool) -> None:
    """Set up batonpass's hooks and tools for a client in this project. The rest of its settings stay as they are."""
    from batonpass.hosts.setup import messages, plugins
    from batonpass.hosts.setup.commands import PORTABLE, PROGRAM
    from batonpass.hosts.setup.installation import form_in
    from batonpass.hosts.setup.installer import caveats, install, sharing_with
    from batonpass.runtime.processes import find_program

    host, form, language = host_named(client), _form(**flags), language_or_locale("")
    if form == "project" and any(form_in(each, project) == "team" for each in (host, *sharing_with(host, project))):
        form = "team"
        say(messages.KEEPS_TEAM[language])
    changes, installation = install(host, project, dry_run, form), host.installation(form)
    show_changes(changes, dry_run)
    if not changes and form != "plugin":
        say(messages.ALREADY.of(client=host.title)[language])
    if dry_run:
        return
    if form == "plugin":
        _say_commands(messages.ADD_PLUGIN.of(client=host.title)[language], plugins.add_commands(host))
    else:
        say(messages.OWN_TOOLS.of(client=host.title)[language])
    if form == "team" and changes:
        say(messages.COMMIT[language])
    for caveat in caveats(host, project, form):
        say(caveat[language], fg="yellow")
    if form in PORTABLE and not find_program(PROGRAM):
        say(messages.PROGRAM_MISSING[language], fg="yellow")
    say(messages.NEXT.of(to_do=installation.still_to_do)[language])
    first = messages.FIRST_TASK.of(command=installation.first_words)[language]
    _say_commands(messages.TRY.of(client=host.title)[language], [first])


def _say_commands(heading: str, commands: Iterable[str]) -> None:
    say(heading)
    for command in commands:
        say(f"  {command}", bold=True)


@click.command("uninstall")
@click.argument("client", type=host_choice, required=False)
@click.option("--user", is_flag=True, help="Undo `install --user`.")
@click.option("--team", is_flag=True, help="The same as without: a project has your form or the team's.")
@click.option("--plugin", is_flag=True, help="Delete what `install --plugin` wrote, and say how to remove the plugin.")
@project_option
@dry_run_option
def uninstall_command(client: str | None, project: Path, dry_run: bool, **flags: bool) -> None:
    """Take batonpass out of a client's settings, or out of all. Stored state and documents stay."""
    from batonpass.hosts.setup import messages, plugins
    from batonpass.hosts.setup.installation import forms_beyond
    from batonpass.hosts.setup.installer import uninstall

    hosts = [host_named(name) for name in ([client] if client else NAMES)]
    form, language = _form(**flags), language_or_locale("")
    changes = uninstall(hosts, project, dry_run, form)
    show_changes(changes, dry_run)
    if not changes:
        say(messages.NOTHING_TO_REMOVE[language])
    for host in () if dry_run else hosts:
        for other in forms_beyond(host, project):
            commands = (
                plugins.plugin_of(host).remove if other == "plugin" else [f"batonpass uninstall {host.name} --user"]
            )
            _say_commands(messages.STILL_THERE.of(client=host.title, how=messages.FORMS[other])[language], commands)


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
    hosts = [host_named(client)] if client else [h for h in map(host_named, NAMES) if doctor.is_set_up(h, project)]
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
    """Answer one hook of a client on standard input, without a resident process."""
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
